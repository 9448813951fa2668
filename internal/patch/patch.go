// Package patch compares versions of a file: it writes patches that git
// applies, counts changed lines and merges three ways. Content is bytes in
// any encoding, and a line ends after each newline.
package patch

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A File is one version of a file.
type File struct {
	Path string // relative and slash-separated
	Mode uint32 // as in git: 0o100644, 0o100755, or 0o120000 for a symlink
	Data []byte // the content, or a symlink's target

	// Open, if set, stands in for Data, of Size bytes. Such a file is never held whole, and counts as binary.
	Open func() (io.ReadCloser, error)
	Size int64
}

func (f *File) size() int64 { return f.Size + int64(len(f.Data)) }

// Binary reports whether a file has no lines to compare.
func (f *File) Binary() bool { return f.Open != nil || isBinary(f.Data) }

func (f *File) writeTo(w io.Writer) error {
	if f.Open == nil {
		_, err := w.Write(f.Data)
		return err
	}
	r, err := f.Open()
	if err != nil {
		return err
	}
	_, err = io.Copy(w, r)
	return errors.Join(err, r.Close())
}

const (
	typeBits     = 0o170000
	contextLines = 3
)

// Write writes one file's part of a git patch, and nothing if the versions are
// equal. A nil version is absent, and paths that differ are a rename.
func Write(w io.Writer, before, after *File) error {
	p := bufio.NewWriter(w) // its first error sticks
	var err error
	if before != nil && after != nil && before.Mode&typeBits != after.Mode&typeBits {
		// Git has no header for a change of type.
		err = errors.Join(writeFile(p, before, nil), writeFile(p, nil, after))
	} else if before != nil || after != nil {
		err = writeFile(p, before, after)
	}
	return cmp.Or(err, p.Flush())
}

func writeFile(p *bufio.Writer, before, after *File) error {
	var from, to File
	var header, mode string
	switch {
	case before == nil:
		from.Path, to = after.Path, *after
		header = fmt.Sprintf("new file mode %o\n", to.Mode)
	case after == nil:
		from, to.Path = *before, before.Path
		header = fmt.Sprintf("deleted file mode %o\n", from.Mode)
	case before.Mode != after.Mode:
		from, to = *before, *after
		header = fmt.Sprintf("old mode %o\nnew mode %o\n", from.Mode, to.Mode)
	default:
		from, to = *before, *after
		mode = fmt.Sprintf(" %o", to.Mode)
	}
	if from.Path != to.Path {
		header += fmt.Sprintf("rename from %s\nrename to %s\n", quote(from.Path), quote(to.Path))
	}
	oldID, err := blobID(before)
	newID, newErr := blobID(after)
	same := from.size()+to.size() == 0 || bytes.Equal(oldID, newID)
	if err = cmp.Or(err, newErr); err != nil || same && header == "" {
		return err
	}
	fmt.Fprintf(p, "diff --git %s %s\n%s", quote("a/"+from.Path), quote("b/"+to.Path), header)
	switch {
	case same:
	case from.Binary() || to.Binary():
		fmt.Fprintf(p, "index %x..%x%s\nGIT binary patch\n", oldID, newID, mode)
		if err := writeLiteral(p, &to); err != nil {
			return err
		}
		return writeLiteral(p, &from)
	default:
		fmt.Fprintf(p, "index %.4x..%.4x%s\n", oldID, newID, mode)
		fmt.Fprintf(p, "--- %s\n+++ %s\n", label("a/", before), label("b/", after))
		writeHunks(p, lines(from.Data), lines(to.Data))
	}
	return nil
}

// blobID is git's name for f's content, and zero for an absent file.
func blobID(f *File) ([]byte, error) {
	if f == nil {
		return make([]byte, sha1.Size), nil
	}
	h := sha1.New()
	h.Write(fmt.Appendf(nil, "blob %d\x00", f.size()))
	err := f.writeTo(h)
	return h.Sum(nil), err
}

func label(prefix string, f *File) string {
	switch {
	case f == nil:
		return "/dev/null"
	case strings.Contains(f.Path, " "):
		return quote(prefix+f.Path) + "\t" // or patch(1) would end the name at the space
	default:
		return quote(prefix + f.Path)
	}
}

// quote puts a name in git's C-style quotes if it needs them. Printable
// characters of any script stay readable.
func quote(name string) string {
	var q []byte
	for rest := name; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch i := strings.IndexRune("\"\\\t\n\r", r); {
		case i >= 0:
			q = append(q, '\\', `"\tnr`[i])
		case r != utf8.RuneError && unicode.IsPrint(r):
			q = append(q, rest[:size]...)
		default:
			for _, b := range []byte(rest[:size]) {
				q = fmt.Appendf(q, `\%03o`, b)
			}
		}
		rest = rest[size:]
	}
	if len(q) == len(name) {
		return name
	}
	return `"` + string(q) + `"`
}

func writeHunks(p *bufio.Writer, a, b []string) {
	for h := range hunks(a, b) {
		fmt.Fprintf(p, "@@ -%s +%s @@\n", lineRange(h.OldStart-1, h.OldStart-1+h.OldLines), lineRange(h.NewStart-1, h.NewStart-1+h.NewLines))
		for _, line := range h.Lines {
			if p.WriteString(line); !strings.HasSuffix(line, "\n") {
				p.WriteString("\n\\ No newline at end of file\n")
			}
		}
	}
}

func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return strconv.Itoa(end)
	default:
		return fmt.Sprintf("%d,%d", start+1, end-start)
	}
}
