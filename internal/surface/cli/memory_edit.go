package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/saved"
)

func (a *app) editMemory() *cobra.Command {
	var flags entryFlags
	return flags.register(&cobra.Command{
		Use: "edit [ENTRY [TEXT]]", Short: "Correct an entry, or open the whole file in $EDITOR", Args: arguments(0, 2),
		RunE: a.with(func(ctx context.Context, c belay.Client, args []string) error {
			m, e := c.Memory(".", false), flags.entry("")
			switch {
			case len(args) > 0 && flags.user:
				return fmt.Errorf("%w: an entry stays in its file; to move it, add it with --user and delete the old one", belay.ErrInvalid)
			case len(args) > 0:
				return a.editEntry(ctx, m, args, e)
			case e.Kind != "" || e.Expires != "":
				return fmt.Errorf("%w: --kind and --expires are for one entry; name it", belay.ErrInvalid)
			}
			draft, err := m.Draft(e.Scope)
			if err == nil {
				err = inEditor(draft, func(file string) error { return m.Revise(e.Scope, draft, file) })
			}
			if err != nil {
				return err
			}
			return a.listMemory(m)
		}),
	})
}

func (a *app) editEntry(ctx context.Context, m belay.Memory, args []string, e belay.Entry) error {
	old, err := m.Find(args[0])
	switch {
	case err != nil:
	case len(args) == 2:
		if e.Text, err = readText(ctx, args[1]); err == nil {
			e, err = m.Correct(old.ID, e)
		}
	case e.Kind != "" || e.Expires != "":
		e.Text = old.Text
		e, err = m.Correct(old.ID, e)
	default:
		err = inEditor(old.Text+"\n", func(file string) error {
			data, err := os.ReadFile(file)
			if err == nil {
				data = saved.Text(data)
			}
			if e.Text = string(data); err == nil {
				e, err = m.Correct(old.ID, e)
			}
			return err
		})
	}
	return a.showEntry(e, err)
}

// inEditor lets the person edit a copy of a text. The copy has a folder of its
// own, so that an editor's backups go with it, unless it cannot be saved.
func inEditor(text string, save func(file string) error) error {
	dir, err := os.MkdirTemp("", "belay-memory-")
	if err != nil {
		return err
	}
	file := filepath.Join(dir, "memory.md")
	if err = os.WriteFile(file, []byte(text), 0o600); err == nil {
		err = runEditor(file)
	}
	if err == nil {
		if err = save(file); err != nil {
			return fmt.Errorf("%w\nNothing was changed. Your version is in %s", err, file)
		}
	}
	return errors.Join(err, os.RemoveAll(dir))
}

// runEditor has no context, since Ctrl-C is the editor's to handle.
func runEditor(file string) error {
	editor := strings.TrimSpace(cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR")))
	cmd := exec.Command("sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "sh", file)
	if runtime.GOOS == "windows" {
		words := strings.Fields(cmp.Or(editor, "notepad"))
		cmd = exec.Command(words[0], append(words[1:], file)...)
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("the editor failed (%w), so nothing was changed; $EDITOR names the one to use", err)
	}
	return nil
}
