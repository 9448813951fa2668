package pod

import (
	"bytes"
	"testing"
)

// However the bytes of a stream are repeated by its carriers, each arrives once and in order.
func FuzzFrames(f *testing.F) {
	f.Add([]byte{0, 0, 5, 2, 1, 5, 9, 0, 1, 0, 3, 2})
	f.Fuzz(func(t *testing.T, plan []byte) {
		stream := make([]byte, 512)
		for i := range stream {
			stream[i] = byte(i)
		}
		l := NewLink()
		defer func() { _ = l.Close() }()
		_, _ = l.Write([]byte("sent"))
		var got []byte
		for ; len(plan) >= 3; plan = plan[3:] {
			h := header{Offset: int64(int8(plan[0])), Received: int64(int8(plan[1]))}
			news, ok := l.accept(h, stream[plan[0]:][:plan[2]])
			if got = append(got, news...); !bytes.HasPrefix(stream, got) || ok && h.Received > int64(len("sent")) {
				t.Fatalf("after %+v it has %v", h, got)
			}
		}
	})
}
