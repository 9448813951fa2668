package pod

import (
	"archive/tar"
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/belay/belay/internal/tree"
)

// pack writes the folders, files and links that can be read. Commands may be changing them.
func pack(store *os.Root, to io.Writer) error {
	buffer := bufio.NewWriterSize(to, frameSize)
	w := tar.NewWriter(buffer)
	for _, folder := range Folders() {
		err := tree.Walk(store, folder, func(name string, info fs.FileInfo) error {
			h := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime(), Format: tar.FormatPAX}
			switch {
			case info.IsDir():
				h.Typeflag = tar.TypeDir
				return w.WriteHeader(h)
			case info.Mode().IsRegular():
				return packFile(store, w, h, info)
			}
			if h.Linkname, _ = store.Readlink(name); h.Linkname == "" {
				return nil
			}
			h.Typeflag = tar.TypeSymlink
			return w.WriteHeader(h)
		})
		if err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), buffer.Flush())
}

func packFile(store *os.Root, w *tar.Writer, h *tar.Header, info fs.FileInfo) error {
	f, err := tree.Open(store, h.Name, tree.Mode(info))
	if err != nil {
		return nil //nolint:nilerr // it is a cache
	}
	defer func() { _ = f.Close() }()
	h.Size = info.Size()
	if err := w.WriteHeader(h); err != nil {
		return err
	}
	_, err = io.CopyN(w, io.MultiReader(f, zeros{}), h.Size) // it may have shrunk
	return err
}

type zeros struct{}

func (zeros) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func unpack(store *os.Root, from io.Reader) error {
	for r := tar.NewReader(bufio.NewReaderSize(from, frameSize)); ; {
		h, err := r.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case h.Typeflag == tar.TypeDir:
			err = store.MkdirAll(h.Name, h.FileInfo().Mode().Perm()|0o700)
		case h.Typeflag == tar.TypeSymlink:
			err = store.Symlink(h.Linkname, h.Name)
		default:
			err = errors.Join(tree.Put(store, h.Name, tree.Mode(h.FileInfo()), r, false), store.Chtimes(h.Name, h.ModTime, h.ModTime))
		}
		if err != nil {
			return err
		}
	}
}
