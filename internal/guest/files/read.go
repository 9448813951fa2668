package files

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"
	"unicode/utf8"
)

const maxLines = 2000

// ReadArgs are the arguments of the read tool.
type ReadArgs struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty"` // the first line, counted from 1
	Limit  int    `json:"limit,omitempty"`  // the most lines to return
}

// Read returns a page of a text file's numbered lines or of a folder's
// entries, or an image small enough to send.
func (t Tools) Read(ctx context.Context, args ReadArgs) (Result, error) {
	return t.run(args.Path, func(path string) (Result, error) {
		if args.Offset < 0 || args.Limit < 0 {
			return Result{}, fail("bad_argument", "Lines count from 1. For the end of a file use `tail` in bash.",
				"offset and limit cannot be negative")
		}
		first, out := max(args.Offset, 1), &page{limit: min(cmp.Or(args.Limit, maxLines), maxLines)}
		info, err := regular(path)
		if errors.Is(err, syscall.EISDIR) {
			return readFolder(path, first, out)
		} else if err != nil {
			return Result{}, err
		}
		f, err := open(path, os.O_RDONLY)
		if err != nil {
			return Result{}, err
		}
		defer func() { _ = f.Close() }()

		r := bufio.NewReaderSize(decode(cancellable{ctx, bufio.NewReaderSize(f, chunkSize)}), chunkSize)
		head, err := r.Peek(sniffSize)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return Result{}, err
		case isImage(head):
			return ReadPicture(path)
		case isBinary(head):
			return Result{}, errBinary
		}
		return readLines(r, info.Size(), first, out)
	})
}

func readLines(r *bufio.Reader, size int64, first int, out *page) (Result, error) {
	n, cut := 0, false
	for !out.full {
		line, err := r.ReadSlice('\n')
		if len(line) > 0 {
			n++
		}
		if len(line) > 0 && n >= first {
			line = chomp(line)
			if !out.add(strconv.Itoa(n) + "\t" + clip(line, lineWidth)) {
				break
			}
			cut = cut || utf8.RuneCount(line) > lineWidth
		}
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = r.ReadSlice('\n')
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return Result{}, err
		}
	}
	if cut {
		out.note(fmt.Sprintf("Lines that end in […] were cut at %d characters. Use search or bash for the rest.", lineWidth))
	}
	switch {
	case n == 0:
		out.note("The file is empty.")
	case n < first:
		return Result{}, pastEnd(first, n)
	case out.full:
		out.note(fmt.Sprintf("The file has %d bytes and goes on. Read on with offset=%d.", size, n))
	}
	return out.result(), nil
}

func readFolder(path string, first int, out *page) (Result, error) {
	entries, err := os.ReadDir(path)
	switch {
	case err != nil:
		return Result{}, err
	case len(entries) == 0:
		out.note("The folder is empty.")
	case len(entries) < first:
		return Result{}, pastEnd(first, len(entries))
	}
	for i := first - 1; i < len(entries) && !out.full; i++ {
		name := printable(entries[i].Name())
		if entries[i].IsDir() {
			name += "/"
		}
		if !out.add(name) {
			out.note(fmt.Sprintf("The folder has %d entries. Read on with offset=%d.", len(entries), i+1))
		}
	}
	return out.result(), nil
}

func pastEnd(offset, last int) error {
	return fail("bad_argument", "Give a smaller offset.", "offset %d is past the last line, %d", offset, last)
}

// cancellable is a reader that fails once its context is done.
type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := c.ctx.Err(); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
