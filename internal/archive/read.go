package archive

import (
	"archive/tar"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// ErrUnfit marks what is the archive's fault.
var ErrUnfit = errors.New("the archive cannot be read")

func unfit(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrUnfit, fmt.Sprintf(format, args...))
}

// Read unpacks one task after the other into dir, which it empties in between, and hands each to take.
func Read(from io.Reader, dir string, take func(id string) error) error {
	zip, err := gzip.NewReader(from)
	if err != nil {
		return unfit("it is no file that `belay export` has written")
	}
	entries := tar.NewReader(zip)
	if h, err := entries.Next(); err != nil || h.Name != first {
		return unfit("it is no file that `belay export` has written")
	} else if got := short(entries); got != format {
		return unfit("it has format %q, and this Belay knows %s; upgrade Belay", got, format)
	}
	for next, err := entries.Next(); ; {
		var id string
		if err == nil {
			id, err = unpack(entries, next, dir)
		}
		if err == nil && id == "" {
			_, err = io.Copy(io.Discard, zip) // for its checksum
		} else if err == nil {
			next, err = entries.Next() // which lies past the task's own checksum
		}
		if damaged(err) {
			return unfit("it is cut short or damaged; export it again")
		} else if err != nil || id == "" {
			return err
		} else if err := errors.Join(take(id), tree.RemoveAll(dir)); err != nil {
			return err
		}
	}
}

func damaged(err error) bool {
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	signs := []error{io.EOF, io.ErrUnexpectedEOF, gzip.ErrChecksum, gzip.ErrHeader, tar.ErrHeader, tar.ErrFieldTooLong}
	return corrupt || slices.ContainsFunc(signs, func(sign error) bool { return errors.Is(err, sign) })
}

func short(r io.Reader) string {
	text, _ := io.ReadAll(io.LimitReader(r, 64)) // the next entry fails too
	return string(text)
}

// unpack returns the id of the task that it has unpacked, from the entry h on, or "" at the end.
func unpack(entries *tar.Reader, h *tar.Header, dir string) (id string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer func() { _ = root.Close() }()
	for err == nil {
		switch {
		case h.Name == last:
			return "", nil
		case h.Name == closes:
			if id = short(entries); !IsID(id) {
				return "", unfit("%q is no task's id", id)
			}
			return id, nil
		case !tree.Local(path.Clean(h.Name)):
			return "", unfit("it names the file %q", h.Name)
		case h.Typeflag == tar.TypeDir:
			err = root.MkdirAll(h.Name, 0o755)
		case h.Typeflag == tar.TypeSymlink && strings.Count(h.Name, "/") > 0:
			err = tree.Put(root, h.Name, task.ModeSymlink, strings.NewReader(h.Linkname), false)
		default:
			err = tree.Put(root, h.Name, task.ModeFile|uint32(h.Mode&0o777), entries, false)
		}
		if err == nil {
			h, err = entries.Next()
		}
	}
	return "", err
}

// IsID reports whether a text can be a task's id.
func IsID(text string) bool { return len(text) == 8 && strings.Trim(text, "0123456789abcdef") == "" }
