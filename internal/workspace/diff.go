package workspace

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/patch"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
)

// Diff writes changes as a patch that git apply takes.
func Diff(ctx context.Context, out io.Writer, blobs *blob.Store, changes []task.Change) error {
	w := bufio.NewWriterSize(out, 64<<10)
	if err := eachFile(ctx, blobs, changes, "", func(_ task.FileChange, before, after *patch.File) error { return patch.Write(w, before, after) }); err != nil {
		return err
	}
	return w.Flush()
}

// FileDiff is a change to one file, line by line. A rename is one change.
type FileDiff struct {
	task.FileChange
	Added   int  `json:"added"`
	Removed int  `json:"removed"`
	Binary  bool `json:"binary,omitempty"`
	// OldMode and NewMode are git's, such as 100644. They are set if the mode has changed.
	OldMode string       `json:"old_mode,omitempty"`
	NewMode string       `json:"new_mode,omitempty"`
	Hunks   []patch.Hunk `json:"hunks,omitempty"`
	// Large is set if the hunks were left out for their size.
	Large bool `json:"large,omitempty"`
	// Before and After are the whole texts, if those were asked for and it is not Large.
	Before *string `json:"before,omitempty"`
	After  *string `json:"after,omitempty"`
}

// How many bytes of hunks FileDiffs returns: for a file among others, and in all.
const (
	shownOfFile = 128 << 10
	shownInAll  = 4 << 20
)

// FileDiffs describes changes, or only that of one path. With whole, it adds their texts.
func FileDiffs(ctx context.Context, blobs *blob.Store, changes []task.Change, only task.Path, whole bool) ([]FileDiff, error) {
	list, room := []FileDiff{}, shownInAll
	err := eachFile(ctx, blobs, changes, only, func(c task.FileChange, before, after *patch.File) error {
		d, was, now, size := FileDiff{FileChange: c}, cmp.Or(before, &patch.File{}), cmp.Or(after, &patch.File{}), 0
		if before != nil && after != nil && was.Mode != now.Mode {
			d.OldMode, d.NewMode = fmt.Sprintf("%o", was.Mode), fmt.Sprintf("%o", now.Mode)
		}
		if d.Binary = was.Binary() || now.Binary(); !d.Binary {
			d.Hunks = patch.Hunks(was.Data, now.Data)
			d.Added, d.Removed = patch.Stat(d.Hunks)
		}
		for _, h := range d.Hunks {
			for _, line := range h.Lines {
				size += len(line)
			}
		}
		if size > room || size > shownOfFile && only == "" {
			d.Hunks, d.Large, size = nil, true, 0
		}
		if texts := len(was.Data) + len(now.Data); whole && !d.Binary && !d.Large {
			if d.Large = size+texts > room; !d.Large {
				d.Before, d.After, size = new(string(was.Data)), new(string(now.Data)), size+texts
			}
		}
		list, room = append(list, d), room-size
		return nil
	})
	return list, err
}

// load returns nil for a file that is absent. One that is too large to compare by lines, or large and plainly binary, is left unread.
func load(content project.Content, name task.Path, f task.File) (*patch.File, error) {
	if !f.Exists() {
		return nil, nil
	}
	r, size, err := content(f)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	const sample = 256 << 10
	file, data := &patch.File{Path: string(name), Mode: f.GitMode()}, bytes.NewBuffer(make([]byte, 0, min(size, sample)+bytes.MinRead))
	if _, err := data.ReadFrom(io.LimitReader(r, sample)); err != nil {
		return nil, err
	}
	if size > maxMerge || size > sample && bytes.IndexByte(data.Bytes(), 0) >= 0 {
		file.Size, file.Open = size, func() (io.ReadCloser, error) {
			r, _, err := content(f)
			return r, err
		}
		return file, nil
	}
	data.Grow(max(0, int(size)-data.Len()) + bytes.MinRead)
	_, err = data.ReadFrom(r)
	file.Data = data.Bytes()
	return file, err
}

// eachFile visits the two versions of each changed file, or only of one.
func eachFile(ctx context.Context, blobs *blob.Store, changes []task.Change, only task.Path, visit func(c task.FileChange, before, after *patch.File) error) error {
	described, bases, renamed := task.Describe(changes), map[task.Path]task.File{}, task.PathSet{}
	for i, c := range changes {
		bases[c.Path], renamed[described[i].From] = c.Base, true
	}
	for i, c := range changes {
		from := c.Path
		if described[i].From != "" {
			from = described[i].From
		}
		if renamed[c.Path] || only != "" && c.Path != only {
			continue
		}
		before, err := load(content(ctx, blobs), from, bases[from])
		if err != nil {
			return err
		}
		after, err := load(content(ctx, blobs), c.Path, c.New)
		if err != nil {
			return err
		}
		if err := visit(described[i], before, after); err != nil {
			return err
		}
	}
	return nil
}
