package pod

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/rand/v2"
	"net"
	"testing"

	"golang.org/x/sync/errgroup"
)

// brittle breaks once it has passed so many bytes on, and loses the rest of that write.
type brittle struct {
	net.Conn
	left int
}

func (b *brittle) Write(p []byte) (int, error) {
	if b.left -= len(p); b.left >= 0 {
		return b.Conn.Write(p)
	}
	_, _ = b.Conn.Write(p[:max(0, len(p)+b.left)])
	return len(p), b.Close()
}

func TestALinkLosesAndRepeatsNothingAsItsCarriersBreak(t *testing.T) {
	for seed := range byte(20) {
		source := rand.NewChaCha8([32]byte{seed})
		links, sent := [2]*Link{NewLink(), NewLink()}, [2][]byte{make([]byte, 1<<20), make([]byte, 1<<19)}
		var all errgroup.Group
		for i, l := range links {
			_, _ = source.Read(sent[i])
			all.Go(func() error {
				_, err := io.CopyBuffer(l, struct{ io.Reader }{bytes.NewReader(sent[i])}, make([]byte, 1000+int(seed)*5000))
				return err
			})
		}
		for i, l := range links {
			all.Go(func() error {
				got := make([]byte, len(sent[1-i]))
				_, err := io.ReadFull(l, got)
				if !bytes.Equal(got, sent[1-i]) {
					t.Errorf("seed %d: end %d has read something else than was written", seed, i)
				}
				return err
			})
		}
		go func() {
			for random := rand.New(source); !links[0].Closed(); {
				here, there := net.Pipe()
				links[1].Carry(&brittle{there, random.IntN(4 * frameSize)})
				<-links[0].Carry(&brittle{here, random.IntN(4 * frameSize)})
			}
		}()
		if err := all.Wait(); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		_, _ = links[0].Close(), links[1].Close()
	}
}

func TestWhatIsWrittenBeforeCloseArrives(t *testing.T) {
	here, there := net.Pipe()
	ours, theirs := NewLink(), NewLink()
	ours.Carry(here)
	theirs.Carry(there)
	_, _ = io.WriteString(ours, "last words")
	_ = ours.Close()
	if got, err := io.ReadAll(theirs); string(got) != "last words" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestNonsenseEndsALink(t *testing.T) {
	for _, h := range []header{{Size: frameSize + 1}, {Offset: 1}, {Offset: -1}, {Received: 1}, {Received: -1}} {
		here, there := net.Pipe()
		l := NewLink()
		broken := l.Carry(here)
		if err := binary.Write(there, binary.BigEndian, h); err != nil {
			t.Fatal(err)
		}
		if <-broken; !l.Closed() {
			t.Errorf("%+v was taken", h)
		}
	}
}
