package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/server"
)

// forUser lets an operator run a command on the home of one of a server's users.
func (a *app) forUser(cmd *cobra.Command) *cobra.Command {
	var user string
	cmd.Flags().StringVar(&user, "user", "", "work on the tasks of the server's user with this `ID`")
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if user == "" {
			return run(cmd, args)
		}
		home, err := server.HomeOf(cmd.Context(), a.options, user)
		if err != nil {
			return err
		}
		a.options.Home = home
		return run(cmd, args)
	}
	return cmd
}

func (a *app) export() *cobra.Command {
	var file string
	cmd := a.forUser(&cobra.Command{
		Use: "export [ID...]", Short: "Write tasks, or all of them, to an archive", Args: arguments(0, -1),
		RunE: a.with(func(ctx context.Context, c belay.Client, ids []string) error {
			if file == "" && term.IsTerminal(int(os.Stdout.Fd())) {
				return fmt.Errorf("%w: name the archive, as in -o tasks.tar.gz", belay.ErrInvalid)
			} else if file == "" {
				return c.Export(ctx, ids, os.Stdout)
			} else if info, err := os.Stat(file); err == nil && !info.Mode().IsRegular() { // the rename would replace a device
				return fmt.Errorf("%w: %s is no plain file; name one, as in -o tasks.tar.gz, or leave -o out for stdout", belay.ErrInvalid, file)
			}
			// An earlier archive is replaced only by a whole one.
			part, err := os.CreateTemp(filepath.Dir(file), ".belay-export-")
			if err != nil {
				return fmt.Errorf("%w: cannot write %s: %w", belay.ErrInvalid, file, errors.Unwrap(err))
			}
			defer func() { _ = os.Remove(part.Name()) }()
			if err := errors.Join(c.Export(ctx, ids, part), part.Sync(), part.Close()); err != nil {
				return err
			} else if err := os.Rename(part.Name(), file); err != nil {
				return err
			}
			return a.result(map[string]string{"archive": file}, func() { a.out.line("Wrote %s.", file) })
		}),
	})
	cmd.Flags().StringVarP(&file, "output", "o", "", "write to `FILE`, and not to stdout")
	return cmd
}

func (a *app) importTasks() *cobra.Command {
	var dir string
	cmd := a.forUser(&cobra.Command{
		Use: "import FILE", Short: "Add the tasks of an archive that you trust", Args: arguments(1, 1),
		Long: "Add the tasks of an archive. A FILE of - is stdin.\nA task brings its terms and approvals along, so import only what you trust.",
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) (err error) {
			local, here := c.(*belay.Local)
			from := os.Stdin
			if !here {
				return fmt.Errorf("%w: tasks are imported where the data is; run this on the server, or `belay logout` first", belay.ErrInvalid)
			} else if args[0] != "-" {
				if from, err = os.Open(args[0]); err != nil {
					return fmt.Errorf("%w: %w", belay.ErrInvalid, err)
				}
				defer func() { _ = from.Close() }()
			}
			arrivals, err := local.Import(ctx, from, dir)
			if err != nil && len(arrivals.Imported) == 0 {
				return err
			}
			return errors.Join(err, a.result(arrivals, func() {
				a.out.line("Imported %s; %d were here already.", count(len(arrivals.Imported), "task"), len(arrivals.Present))
			}))
		}),
	})
	cmd.Flags().StringVar(&dir, "project", "", "the `FOLDER` that their project is in on this machine")
	return cmd
}
