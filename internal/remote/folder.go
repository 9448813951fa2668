package remote

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/copies"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
	"github.com/belay/belay/internal/workspace"
)

// Link joins this machine's folders with their copies on one server.
type Link struct {
	*Conn
	// Data is this machine's data folder.
	Data string
	// Notice is told what the user should know, though nothing has failed.
	Notice func(string)

	asked sync.Map // by task, the paths that the user was last asked to consent to
}

func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:copies.KeySize]
}

// path names something that is kept for this server.
func (l *Link) path(elem ...string) string {
	return filepath.Join(append([]string{l.Data, "remote", digest(l.URL)}, elem...)...)
}

// keep returns a small file's text, and gives it one first if it has none.
func keep(file, text string) (string, error) {
	err := secret.Rewrite(file, func() ([]byte, error) {
		if kept, _ := os.ReadFile(file); len(kept) > 0 {
			text = string(kept)
			return nil, nil
		}
		return []byte(text), nil
	})
	return text, err
}

// key names a project's copy. Two machines that have a folder at the same path get a copy each.
func (l *Link) key(root string) (string, error) {
	machine, err := keep(l.path("machine"), rand.Text())
	if err != nil {
		return "", err
	}
	key := digest(machine + root)
	_, err = keep(l.path("folders", key), root)
	return key, err
}

// Origin returns the folder of this machine that a project on the server is a
// copy of, or "". Whatever the server says, it is one that was sent there.
func (l *Link) Origin(copied string) string {
	key := path.Base(path.Dir(strings.ReplaceAll(copied, `\`, "/")))
	if len(key) != copies.KeySize || !tree.Local(key) {
		return ""
	}
	root, _ := os.ReadFile(l.path("folders", key))
	return string(root)
}

// Extent is how much of a project is sent.
type Extent int

// Bare only makes sure that there is a copy, and Settings sends what says how tasks work there.
const (
	Bare Extent = iota
	Settings
	Whole
)

var settings = []string{".belay", config.ServersFile, ".agents", ".claude", "skills-lock.json", ".gitignore", "AGENTS.md", "CLAUDE.md"}

func (e Extent) picks(name string) bool {
	return e == Whole || e == Settings && slices.ContainsFunc(settings, func(top string) bool { return tree.Within(name, top) })
}

// Send brings the copy of a project up to date, and returns its path on the server.
func (l *Link) Send(ctx context.Context, root string, extent Extent) (string, error) {
	done, err := l.takeTurn(ctx, root)
	if err != nil {
		return "", err
	}
	defer done()
	return l.send(ctx, root, extent)
}

// Sends reports whether a folder of a project is in its copy.
func Sends(ctx context.Context, root, dir string) bool {
	p, err := project.Open(root)
	if err != nil {
		return false
	}
	defer func() { _ = p.Close() }()
	if dir == "." || !p.IgnoreRules().Ignored(dir, true) {
		return true
	}
	tracked, _ := p.Tracked(ctx, []string{dir})
	return len(tracked) > 0
}

// takeTurn waits for any apply to a project, and settles those that were cut short.
func (l *Link) takeTurn(ctx context.Context, root string) (done func(), err error) {
	if done, err = workspace.TakeTurn(ctx, store.Local{}, l.Data, root); err == nil {
		if err = l.settleAll(ctx, root); err != nil {
			done()
		}
	}
	return done, err
}

func (l *Link) send(ctx context.Context, root string, extent Extent) (string, error) {
	key, err := l.key(root)
	if data, _ := filepath.EvalSymlinks(l.Data); err != nil {
		return "", err
	} else if tree.Within(data, root) && extent == Whole {
		return "", fmt.Errorf("Belay's data, %s, lies inside the project; set BELAY_HOME to a folder outside it", l.Data) //nolint:staticcheck // a name
	}
	p, err := project.Open(root)
	if err != nil {
		return "", err
	}
	defer func() { _ = p.Close() }()
	unsent, err := p.Unsent(ctx)
	if err != nil {
		return "", err
	}
	name := filepath.Base(root)
	if !copies.FitName(name) {
		name = "project"
	}
	at := Path("/copies/%s/%s/", key, name)
	files := guest.Original{Root: p.Root, Skip: func(name string, info fs.FileInfo) bool {
		// Without its settings, ignored or not, a task would be held to less.
		return unsent(name, info) && name != config.ProjectFile && name != path.Dir(config.ProjectFile)
	}}
	if extent == Whole {
		if files.Instead, err = p.StandIns(unsent); err != nil {
			return "", err
		}
	}
	copied, err := l.push(ctx, at+string(copies.Files), files, extent.picks)
	if err != nil || extent != Whole {
		return copied, err
	}
	// Git touches an object, or its whole pack, whenever it would store that again.
	history := guest.Original{Fixed: "objects", Skip: func(name string, info fs.FileInfo) bool {
		return !project.InHistory(name) || info.Mode()&fs.ModeSymlink != 0
	}}
	if p.Repo != nil {
		var dir string
		dir, history.Instead = p.History()
		if history.Root, err = os.OpenRoot(dir); err != nil {
			return "", err
		}
		defer func() { _ = history.Root.Close() }()
	}
	return l.push(ctx, at+string(copies.History), history, nil)
}

// push sends the differences between one part of a copy and its original.
func (l *Link) push(ctx context.Context, at string, o guest.Original, only func(string) bool) (string, error) {
	var survey bytes.Buffer
	if err := l.Copy(ctx, &survey, "GET "+at); err != nil {
		return "", err
	}
	copied, err := Call[struct{ Dir task.Path }](ctx, l.Conn, "PATCH "+at, Body(func(w io.Writer) error {
		held, err := gzip.NewReader(bytes.NewReader(survey.Bytes()))
		if err != nil {
			return guest.ErrGarbled
		}
		zip, _ := gzip.NewWriterLevel(&telling{Writer: w, notice: l.Notice}, gzip.BestSpeed) // a valid level
		if err := o.Answer(ctx, held, zip, only); err != nil {
			return err
		}
		return zip.Close()
	}))
	return string(copied.Dir), err
}

// telling says why it takes long, once much has been written.
type telling struct {
	io.Writer
	notice func(string)
	size   int
}

func (t *telling) Write(p []byte) (int, error) {
	const much = 16 << 20
	if t.size < much && t.size+len(p) >= much {
		t.notice("Sending the folder to the server. From now on only its differences are sent.")
	}
	t.size += len(p)
	return t.Writer.Write(p)
}

// Upload sends files and folders as a batch, and returns its name, which is "" for none.
func (l *Link) Upload(ctx context.Context, paths []string) (batch string, err error) {
	taken := map[string]string{}
	for _, source := range paths {
		abs, err := filepath.Abs(source)
		name := filepath.Base(abs)
		if other, ok := taken[name]; ok {
			return "", fmt.Errorf("cannot upload both %s and %s, which have the same name; rename one", other, source)
		} else if taken[name] = source; batch == "" {
			batch = rand.Text()
		}
		if err == nil {
			err = l.upload(ctx, batch, abs)
		}
		if err != nil {
			return "", fmt.Errorf("cannot upload %s: %w", source, err)
		}
	}
	return batch, nil
}

func (l *Link) upload(ctx context.Context, batch, source string) error {
	name, sent := filepath.Base(source), 0
	source, err := filepath.EvalSymlinks(source)
	if data, _ := filepath.EvalSymlinks(l.Data); err != nil {
		return err
	} else if data != "" && tree.Within(data, source) {
		return errors.New("it holds Belay's own data")
	}
	err = filepath.WalkDir(source, func(file string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() {
			return err
		}
		sent++
		return l.Do(ctx, Path("PUT /uploads/%s?name=%s", batch, name+filepath.ToSlash(file[len(source):])), Body(func(w io.Writer) error {
			f, err := os.Open(file)
			if err != nil {
				return err
			}
			_, err = io.Copy(w, f)
			return errors.Join(err, f.Close())
		}))
	})
	if err == nil && sent == 0 {
		return errors.New("it is neither a file nor a folder with files")
	}
	return err
}
