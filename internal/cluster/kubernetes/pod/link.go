package pod

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

const (
	// pulse is how often an idle carrier is sent a frame, and silence how long one may bring none.
	pulse, silence = 10 * time.Second, time.Minute
	// farewell is how long a closed link keeps its carrier, for what is left to send.
	farewell = 2 * time.Second

	frameSize = 64 << 10
	// backlog bounds what is kept for a peer that acknowledges nothing.
	backlog = 64 << 20
)

// header begins each frame. Offset is that of its data in all that was ever written, and Received acknowledges the peer's.
type header struct {
	Offset, Received int64
	Size             uint32
	Last             bool
}

// Link is a connection that outlasts its carriers. An exec goes through the API server and
// the kubelet, and ends when either restarts. So each end keeps what it has
// written until that is acknowledged, and sends it again over the next.
type Link struct {
	in   *io.PipeReader
	feed *io.PipeWriter
	turn sync.Mutex // of the carriers

	mu       sync.Mutex
	changed  *sync.Cond
	unacked  []byte
	acked    int64
	received int64
	carrier  io.Closer
	expiry   *time.Timer
	closed   bool
}

// NewLink returns one that waits for its first carrier.
func NewLink() *Link {
	l := &Link{}
	l.in, l.feed = io.Pipe()
	l.changed, l.expiry = sync.NewCond(&l.mu), time.AfterFunc(Grace, func() { _ = l.Close() })
	return l
}

// OutlastsOutages tells package guest to keep no time of its own.
func (*Link) OutlastsOutages() {}

func (l *Link) Read(p []byte) (int, error) { return l.in.Read(p) }

// Write does not wait for a carrier.
func (l *Link) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.unacked) > backlog && !l.closed {
		l.changed.Wait()
	}
	if l.closed {
		return 0, net.ErrClosed
	}
	l.unacked = append(l.unacked, p...)
	l.changed.Broadcast()
	return len(p), nil
}

// Close ends the link at both ends. The peer still gets what was written, if there is a carrier.
func (l *Link) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if carrier := l.carrier; carrier != nil && !l.closed {
		time.AfterFunc(farewell, func() { _ = carrier.Close() })
	}
	l.closed = true
	l.expiry.Stop()
	l.changed.Broadcast()
	return l.feed.Close()
}

// Closed reports whether the link needs no more carriers.
func (l *Link) Closed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.closed
}

// Settle waits until the link has no carrier. After Close, the peer has then heard of that.
func (l *Link) Settle() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.carrier != nil {
		l.changed.Wait()
	}
}

// Carry begins to run the link over a connection, in place of any other. The channel
// is closed, like the connection, when that has broken or the link has ended.
func (l *Link) Carry(conn io.ReadWriteCloser) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	old, closed, done := l.carrier, l.closed, make(chan struct{})
	if !closed {
		l.carrier = conn
		l.expiry.Stop()
		l.changed.Broadcast()
	}
	go func() {
		defer close(done)
		if !closed {
			l.carry(conn, old)
		}
		_ = conn.Close()
	}()
	return done
}

func (l *Link) carry(conn io.ReadWriteCloser, old io.Closer) {
	if old != nil {
		_ = old.Close()
	}
	l.turn.Lock()
	defer l.turn.Unlock()
	go l.send(conn)
	if err := l.receive(conn); errors.Is(err, errOver) {
		_ = l.Close()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.carrier == conn {
		if l.carrier = nil; !l.closed {
			l.expiry.Reset(Grace)
		}
		l.changed.Broadcast()
	}
}

var errOver = errors.New("the peer has closed the link, or talks nonsense")

func (l *Link) receive(conn io.ReadWriteCloser) error {
	deaf := time.AfterFunc(silence, func() { _ = conn.Close() })
	defer deaf.Stop()
	r, buf := bufio.NewReader(conn), make([]byte, frameSize)
	for {
		var h header
		if err := binary.Read(r, binary.BigEndian, &h); err != nil {
			return err
		} else if h.Size > frameSize {
			return errOver
		}
		if _, err := io.ReadFull(r, buf[:h.Size]); err != nil {
			return err
		}
		deaf.Reset(silence)
		news, ok := l.accept(h, buf[:h.Size])
		if len(news) > 0 {
			_, _ = l.feed.Write(news) // nobody reads a closed link
		}
		if !ok || h.Last {
			return errOver
		}
	}
}

// accept returns the part of a frame that no earlier carrier has brought.
func (l *Link) accept(h header, data []byte) (news []byte, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if h.Offset < 0 || h.Offset > l.received || h.Received < l.acked || h.Received > l.acked+int64(len(l.unacked)) {
		return nil, false
	}
	l.unacked, l.acked = l.unacked[h.Received-l.acked:], h.Received
	news = data[min(l.received-h.Offset, int64(len(data))):]
	l.received += int64(len(news))
	l.changed.Broadcast()
	return news, true
}

func (l *Link) send(conn io.ReadWriteCloser) {
	due := true
	beat := time.AfterFunc(pulse, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		due = true
		l.changed.Broadcast()
	})
	defer beat.Stop()
	var frame []byte
	for h := (header{}); !h.Last; beat.Reset(pulse) {
		l.mu.Lock()
		h.Offset += int64(h.Size)
		for l.carrier == conn && !due && !l.closed && h.Offset >= l.acked+int64(len(l.unacked)) && l.received-h.Received < frameSize {
			l.changed.Wait()
		}
		if l.carrier != conn {
			l.mu.Unlock()
			return
		}
		h.Offset, h.Received, due = max(h.Offset, l.acked), l.received, false
		rest := l.unacked[h.Offset-l.acked:]
		h.Size, h.Last = uint32(min(len(rest), frameSize)), l.closed && len(rest) <= frameSize
		frame, _ = binary.Append(frame[:0], binary.BigEndian, h) // its size is fixed
		frame = append(frame, rest[:h.Size]...)
		l.mu.Unlock()
		if _, err := conn.Write(frame); err != nil {
			_ = conn.Close()
			return
		}
	}
}
