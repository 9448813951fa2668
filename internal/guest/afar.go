package guest

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
)

// A Mirror and its Original need no connection that goes both ways. Over HTTP,
// Survey writes one message, Answer reads it and writes another, and Take reads that.

// OpenMirror is NewMirror for a copy whose ledger is kept in store, under a name.
func OpenMirror(root, store *os.Root, name string) *Mirror {
	m := NewMirror(root)
	m.ledger = readLedger(store, name)
	return m
}

// Survey writes what the copy holds, aside from the kept paths. A nil Mirror holds nothing.
func (m *Mirror) Survey(to io.Writer, kept ...string) (err error) {
	w := &wire{w: bufio.NewWriter(to)}
	if m != nil {
		err = m.survey(push{Kept: rawPaths(kept)}, w.putTouch)
	}
	if err != nil {
		return err
	}
	return w.finish(nil)
}

// Answer reads a survey, and writes the differences. If only is set, the paths
// that it does not pick stay as the copy has them.
func (o Original) Answer(ctx context.Context, survey io.Reader, to io.Writer, only func(name string) bool) error {
	w := &wire{r: bufio.NewReader(survey), w: bufio.NewWriter(to)}
	held, err := w.getHeld()
	if err != nil {
		return cutShort(err)
	}
	if skip := o.Skip; only != nil {
		maps.DeleteFunc(held, func(name, _ string) bool { return !only(name) })
		o.Skip = func(name string, info fs.FileInfo) bool { return !only(name) || skip != nil && skip(name, info) }
	}
	o.settle = true // a task at work on the copy would take a file that comes again for one that the user has saved
	return o.differ(ctx, held, w)
}

// Admit judges a difference before it is carried out. It returns the content to
// write, or nil to pass the difference over.
type Admit func(t Touch, content io.Reader) (io.Reader, error)

// Take carries out the differences, and says how many there were.
func (m *Mirror) Take(differences io.Reader, admit Admit) (taken int, err error) {
	defer m.leave()
	err = (&wire{r: bufio.NewReader(differences)}).getTouches(func(t Touch, content io.Reader) error {
		content, err := admit(t, content)
		if err != nil || content == nil {
			return err
		}
		taken++
		return m.take(t, content)
	})
	return taken, cutShort(err)
}

// ErrGarbled says that a survey or a list of differences has ended early, or is none.
var ErrGarbled = errors.New("the list of files was cut short, or is malformed")

func cutShort(err error) error {
	if errors.Is(err, ErrLost) {
		return ErrGarbled
	}
	return err
}
