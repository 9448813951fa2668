// Package saved reads text as editors save it: UTF-8 with or without a byte order mark, or UTF-16 with one.
package saved

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func decoder() transform.Transformer { return unicode.BOMOverride(unicode.UTF8.NewDecoder()) }

// Text returns it as UTF-8 with no mark. What is malformed becomes U+FFFD.
func Text(data []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), data) // it replaces, and never fails
	return text
}

// Reader is Text for a stream.
func Reader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }
