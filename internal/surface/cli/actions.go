package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/task"
)

func (a *app) actions() *cobra.Command {
	var folder string
	cmd := &cobra.Command{
		Use: "actions ID", Short: "List what a task has done in its browser and on its desktop", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			t, err := c.Task(ctx, args[0])
			if err != nil {
				return err
			}
			receipts, err := c.Actions(ctx, t.ID)
			if err == nil && folder != "" {
				err = a.savePictures(ctx, c, t, receipts, folder)
			}
			if err != nil {
				return err
			}
			return a.result(receipts, func() { a.receipts(receipts) })
		}),
	}
	cmd.Flags().StringVar(&folder, "save", "", "write the screenshots to `FOLDER`, those of pending requests too")
	return cmd
}

func (a *app) receipts(list []belay.ActionReceipt) {
	if len(list) == 0 {
		a.err.line("It has done nothing in a browser or on a desktop.")
		return
	}
	rows := [][]styled{{{dim, "N"}, {dim, "TIME"}, {dim, "WHERE"}, {dim, "OUTCOME"}, {dim, "ACTION"}}}
	for i, r := range list {
		rows = append(rows, []styled{{dim, fmt.Sprint(i + 1)}, {"", r.Time.Local().Format("15:04:05")}, {"", r.Surface}, {"", string(r.Outcome)}, {"", r.Summary}})
	}
	a.out.table(rows)
}

// savePictures names each file after its action's number, or its request.
func (a *app) savePictures(ctx context.Context, c belay.Client, t belay.Task, receipts []belay.ActionReceipt, folder string) error {
	err, saved := os.MkdirAll(folder, 0o777), 0
	save := func(name string, picture *task.Image) string {
		if picture == nil || err != nil {
			return ""
		}
		var data []byte
		name = filepath.Join(folder, filepath.Base(name+"."+path.Base(picture.MediaType)))
		if data, err = c.Screenshot(ctx, t.ID, picture.Blob); err == nil {
			err, saved = os.WriteFile(name, data, 0o666), saved+1
		}
		return name
	}
	for i, r := range receipts {
		save(fmt.Sprintf("%04d", i+1), r.Picture)
	}
	for _, p := range t.Pending {
		if name := save(p.ID, p.Picture); name != "" && err == nil {
			a.err.line("The target of %s is marked in %s.", p.ID, name)
		}
	}
	if err == nil {
		a.err.line("Wrote %s to %s.", count(saved, "screenshot"), folder)
	}
	return err
}

func (a *app) profiles() *cobra.Command {
	cmd := &cobra.Command{
		Use: "profiles", Short: "List the signed-in browser profiles that you have kept", Args: arguments(0, 0),
		RunE: a.with(func(ctx context.Context, c belay.Client, _ []string) error {
			list, err := c.Profiles(ctx)
			return errors.Join(err, a.result(list, func() {
				rows := [][]styled{{{dim, "NAME"}, {dim, "SIZE"}, {dim, "SAVED"}}}
				for _, p := range list {
					rows = append(rows, []styled{{bold, p.Name}, {"", humanize.IBytes(uint64(p.Size))}, {"", humanize.Time(p.Saved)}})
				}
				if len(list) > 0 {
					a.out.table(rows)
				} else if err == nil {
					a.err.line("No profiles are kept. You can keep one when you hand a task's browser back.")
				}
			}))
		}),
	}
	cmd.AddCommand(&cobra.Command{
		Use: "forget NAME", Short: "Delete a profile", Args: arguments(1, 1),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			if err := c.ForgetProfile(ctx, args[0]); err != nil {
				return err
			}
			return a.result(map[string]string{"forgotten": args[0]}, func() {
				a.err.line("Forgot %s. Tasks that began with it keep their copies until `belay rm`.", args[0])
			})
		}),
	})
	return cmd
}
