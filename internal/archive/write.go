// Package archive reads and writes the file that carries tasks between installations: a
// tar in gzip, which has for each task with its subagents
//
//	project/KIND/NAME/...  its project, if that is one of Belay's own and has not come before
//	uploads/..., blobs/DIGEST
//	events/ID              its events, one JSON object a line
//	task                   which closes it, and holds its id
//
// after a first entry, which gives the format, and before a last one, "end".
package archive

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/belay/belay/internal/tree"
)

// The entries that stand by themselves. The first holds the format.
const (
	first  = "belay-archive"
	closes = "task"
	last   = "end"
	format = "1"
)

// Writer writes one.
type Writer struct {
	to  io.Writer
	zip *gzip.Writer
	tar *tar.Writer
}

// NewWriter begins an archive.
func NewWriter(to io.Writer) (*Writer, error) {
	zip, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // a valid level
	w := &Writer{to, zip, tar.NewWriter(zip)}
	return w, w.Text(first, format)
}

// File adds a file of the current task.
func (w *Writer) File(name string, size int64, content io.Reader) error {
	return w.add(&tar.Header{Name: name, Size: size, Mode: 0o600}, content)
}

// Text is File for text.
func (w *Writer) Text(name, text string) error {
	return w.File(name, int64(len(text)), strings.NewReader(text))
}

func (w *Writer) add(h *tar.Header, content io.Reader) error {
	h.Format = tar.FormatGNU // which takes any bytes for a name
	if err := w.tar.WriteHeader(h); err != nil || h.Typeflag == tar.TypeDir || h.Typeflag == tar.TypeSymlink {
		return err
	}
	_, err := io.Copy(w.tar, content)
	return err
}

// Folder adds a folder with all in it, if there is one.
func (w *Writer) Folder(name, dir string) error {
	root, err := os.OpenRoot(dir)
	if tree.Absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := w.add(&tar.Header{Name: name, Typeflag: tar.TypeDir, Mode: 0o755}, nil); err != nil {
		return err
	}
	return tree.Walk(root, ".", func(file string, info fs.FileInfo) (err error) {
		h := &tar.Header{Name: path.Join(name, file), Mode: int64(info.Mode().Perm()), ModTime: info.ModTime()}
		switch mode := tree.Mode(info); {
		case info.IsDir():
			h.Typeflag = tar.TypeDir
		case mode == 0:
			return nil
		case tree.Regular(mode):
			f, err := root.Open(file)
			if h.Size = info.Size(); err != nil {
				return err
			}
			return errors.Join(w.add(h, f), f.Close())
		default:
			if h.Linkname, err = root.Readlink(file); err != nil {
				return err
			}
			h.Typeflag = tar.TypeSymlink
		}
		return w.add(h, nil)
	})
}

// Task closes the current task, and with it a member of the gzip. Its checksum lets a reader notice damage before it takes the task.
func (w *Writer) Task(id string) error {
	defer w.zip.Reset(w.to)
	return errors.Join(w.Text(closes, id), w.tar.Flush(), w.zip.Close())
}

// Close ends the archive. One that was not closed is refused.
func (w *Writer) Close() error { return errors.Join(w.Text(last, ""), w.tar.Close(), w.zip.Close()) }
