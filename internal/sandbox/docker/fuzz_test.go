package docker

import (
	"bytes"
	"encoding/binary"
	"io"
	"testing"
	"testing/iotest"
)

func FuzzFramesAddUpToWhatWasPrinted(f *testing.F) {
	f.Add([]byte("one\ntwo\n"), []byte{3, 0, 1, 9})
	f.Fuzz(func(t *testing.T, printed, sizes []byte) {
		var sent []byte
		at := 0
		for _, size := range sizes {
			n := min(int(size), len(printed)-at)
			sent = append(binary.BigEndian.AppendUint32(append(sent, 1, 0, 0, 0), uint32(n)), printed[at:at+n]...)
			at += n
		}
		if got, err := io.ReadAll(&frames{r: iotest.HalfReader(bytes.NewReader(sent))}); err != nil || !bytes.Equal(got, printed[:at]) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}
