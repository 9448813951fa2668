package patch

import (
	"bufio"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"sync"
)

const (
	// Git's base 85 has other digits than encoding/ascii85.
	digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~"
	// A line starts with the letter for the number of bytes that it holds.
	lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
)

// deflaters are used again, as each takes a megabyte to make.
var deflaters = sync.Pool{New: func() any {
	z, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // the level is valid
	return z
}}

// writeLiteral writes one direction of a binary patch: all of a file, deflated.
func writeLiteral(p *bufio.Writer, f *File) error {
	fmt.Fprintf(p, "literal %d\n", f.size())
	text, z := &base85{w: p}, deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(z)
	z.Reset(text)
	if err := cmp.Or(f.writeTo(z), z.Close(), text.flush()); err != nil {
		return err
	}
	return p.WriteByte('\n')
}

// base85 writes bytes as the lines of a binary patch.
type base85 struct {
	w    *bufio.Writer
	line [len(lengths)]byte
	n    int
}

func (b *base85) Write(data []byte) (done int, err error) {
	for done < len(data) && err == nil {
		n := copy(b.line[b.n:], data[done:])
		if done, b.n = done+n, b.n+n; b.n == len(b.line) {
			err = b.flush()
		}
	}
	return done, err
}

func (b *base85) flush() error {
	if b.n == 0 {
		return nil
	}
	clear(b.line[b.n:])
	text := append(b.w.AvailableBuffer(), lengths[b.n-1])
	for i := 0; i < b.n; i += 4 {
		n := binary.BigEndian.Uint32(b.line[i:])
		text = append(text, digits[n/(85*85*85*85)], digits[n/(85*85*85)%85], digits[n/(85*85)%85], digits[n/85%85], digits[n%85])
	}
	b.n = 0
	_, err := b.w.Write(append(text, '\n'))
	return err
}
