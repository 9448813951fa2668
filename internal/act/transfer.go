package act

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
)

// MaxFile is the size limit of what is moved out of a sandbox.
const MaxFile = 256 << 20

// Copy copies a file from one sandbox to another, and returns the digest of what has arrived.
func Copy(ctx context.Context, to Sandbox, target string, from Sandbox, source string) (string, error) {
	r, w := io.Pipe()
	sum, read := sha256.New(), make(chan error, 1)
	go func() {
		err := from.Get(ctx, source, Bounded(io.MultiWriter(sum, w)))
		read <- err
		_ = w.Close()
	}()
	err := to.Put(ctx, target, r)
	_ = r.CloseWithError(err)
	err = cmp.Or(<-read, err)
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}

// Bounded is a writer that fails after MaxFile bytes.
func Bounded(w io.Writer) io.Writer { return &bounded{w, MaxFile} }

type bounded struct {
	io.Writer
	left int
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.left -= len(p); b.left < 0 {
		return 0, fmt.Errorf("it is larger than the limit of %d MiB", MaxFile>>20)
	}
	return b.Writer.Write(p)
}
