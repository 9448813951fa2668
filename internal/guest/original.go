package guest

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/belay/belay/internal/tree"
)

// Original is a folder that has a Mirror.
type Original struct {
	// Root is nil for an empty one.
	Root *os.Root
	// Skip, if set, leaves entries out.
	Skip func(name string, info fs.FileInfo) bool
	// Instead has the content to send for some paths, or nil to send nothing.
	Instead map[string][]byte
	// Kept lists paths that stay as the copy has them, if it does.
	Kept []string
	// Seed lets the copy go its own way: it gets only what has changed here.
	Seed bool
	// Fixed, if set, names a folder whose files go by their content, so that a new time is no change.
	Fixed string

	weight *atomic.Int64
	// settle waits for a file that was only just saved to have a stamp. Without one it would be sent again next time.
	settle bool
}

// Weight is how long a file takes to copy, as a number of bytes that take as long.
func Weight(size int64) int64 { return size + 32<<10 }

// Push makes a folder of the guest's Platform.Store a copy of o.
func (c *Client) Push(ctx context.Context, folder string, o Original) error {
	o.weight = c.weight
	return c.exchange(ctx, request{Push: &push{folder, rawPaths(o.Kept), o.Seed}}, func(w *wire) error {
		if err := o.answer(ctx, w); err != nil {
			return err
		}
		return w.receive(&struct{}{})
	})
}

// Pull makes m a copy of the regular files in a folder of the guest's store.
func (c *Client) Pull(ctx context.Context, folder string, m *Mirror) error {
	return c.exchange(ctx, request{Pull: folder}, func(w *wire) error {
		if err := errors.Join(m.survey(push{}, w.putTouch), w.finish(nil)); err != nil {
			return err
		}
		defer m.leave()
		return w.getTouches(func(t Touch, content io.Reader) error {
			if !t.Harmless() {
				return nil
			}
			return m.take(t, content)
		})
	})
}

// Harmless reports whether the host may take a difference from a stranger: it makes no link, and its name is fit.
func (t Touch) Harmless() bool {
	return (t.Kind != Written || tree.Regular(t.Mode)) && tree.Unfit(string(t.Path)) == ""
}

// lead answers a Pull. A folder that a command has done away with is made anew.
func (s *Server) lead(ctx context.Context, w *wire, folder string) error {
	if err := tree.Reclaim(s.platform.Store, folder); err != nil {
		return err
	}
	root, err := s.platform.Store.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	return Original{Root: root, Skip: func(_ string, info fs.FileInfo) bool { return info.Mode()&fs.ModeSymlink != 0 }}.answer(ctx, w)
}

// answer reads what a Mirror holds, and sends what it takes to make that a copy.
func (o Original) answer(ctx context.Context, w *wire) error {
	held, err := w.getHeld()
	if err != nil {
		return err
	}
	return o.differ(ctx, held, w)
}

// getHeld reads a survey, as the stamp of each path.
func (w *wire) getHeld() (map[string]string, error) {
	held := map[string]string{}
	return held, w.getTouches(func(t Touch, _ io.Reader) error {
		held[string(t.Path)] = t.Stamp
		return nil
	})
}

func (o Original) differ(ctx context.Context, held map[string]string, w *wire) error {
	var surveyed map[string]string
	if o.settle {
		surveyed = maps.Clone(held)
	}
	wanted, err := o.compare(ctx, held)
	if err != nil {
		return err
	} else if o.settle && slices.ContainsFunc(wanted, func(t Touch) bool { return t.Stamp == "" }) {
		time.Sleep(tree.Tick)
		o.settle = false
		return o.differ(ctx, surveyed, w)
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(held))) { // a folder after what is in it
		if held[name] != keptStamp {
			if err := w.putTouch(Touch{Kind: Gone, Path: []byte(name)}, nil); err != nil {
				return err
			}
		}
	}
	for _, t := range wanted {
		if o.weight != nil {
			o.weight.Add(Weight(t.size))
		}
		if err := errors.Join(ctx.Err(), o.send(t, w.putTouch)); err != nil {
			return err
		}
	}
	return w.finish(nil)
}

// compare returns what the copy lacks, and leaves in held what it has to lose.
func (o Original) compare(ctx context.Context, held map[string]string) (wanted []Touch, err error) {
	want := func(t Touch) {
		name := string(t.Path)
		stamp := held[name]
		if stamp != t.Stamp || stamp == "" {
			wanted = append(wanted, t)
		}
		if t.Kind == Written || strings.HasPrefix(stamp, string(Folder)) { // a file is replaced in one step
			delete(held, name)
		}
	}
	if o.Root == nil {
		return nil, nil
	}
	err = tree.Walk(o.Root, ".", func(name string, info fs.FileInfo) error {
		_, replaced := o.Instead[name]
		switch mode := tree.Mode(info); {
		case replaced || held[name] == keptStamp || o.Skip != nil && o.Skip(name, info):
			return fs.SkipDir
		case info.IsDir():
			want(Touch{Kind: Folder, Path: []byte(name), Mode: uint32(info.Mode().Perm()), Stamp: folderStamp(info)})
		case mode != 0 && o.Fixed != "" && tree.Within(name, o.Fixed):
			want(Touch{Kind: Written, Path: []byte(name), Mode: mode, Time: info.ModTime(), Stamp: fmt.Sprint(info.Size()), size: info.Size()})
		case mode != 0:
			want(Touch{Kind: Written, Path: []byte(name), Mode: mode, Time: info.ModTime(), Stamp: o.stamp(info), size: info.Size()})
		}
		return ctx.Err()
	})
	for name, content := range o.Instead {
		if content != nil && held[name] != keptStamp {
			want(Touch{Kind: Written, Path: []byte(name), Mode: tree.TextMode, Stamp: fmt.Sprintf("%x", sha256.Sum256(content))})
		}
	}
	return wanted, err
}

// stamp changes with a file. It is empty if a change could go unnoticed.
func (o Original) stamp(info fs.FileInfo) string {
	changed := tree.ChangeTime(info)
	if o.Seed { // a fork's copy of a seed is no change to it
		changed = info.ModTime()
	} else if tree.Racy(changed) {
		return ""
	}
	return fmt.Sprintf("%o %x %x", tree.Mode(info), info.Size(), changed.UnixNano())
}

func folderStamp(info fs.FileInfo) string {
	return fmt.Sprintf("%s %o", Folder, info.Mode().Perm()|0o700)
}

func (o Original) send(t Touch, visit Visit) error {
	if content, ok := o.Instead[string(t.Path)]; ok || t.Kind == Folder {
		return visit(t, bytes.NewReader(content))
	}
	content, err := tree.Open(o.Root, string(t.Path), t.Mode)
	if tree.Absent(err) || errors.Is(err, fs.ErrPermission) {
		return visit(Touch{Kind: Gone, Path: t.Path}, nil)
	} else if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	return visit(t, io.LimitReader(content, max(t.size, 4096))) // a file that keeps growing must not hold this up
}
