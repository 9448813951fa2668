package guest

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/belay/belay/internal/guest/files"
)

// Listener is a TCP port that one of the guest's commands listens on.
type Listener struct {
	Port int `json:"port"`
	// Command is the Run that it descends from, or "" if that cannot be run again.
	Command string `json:"command,omitempty"`

	address netip.AddrPort
}

const (
	// maxListeners is how many ports are told of, the lowest first.
	maxListeners = 16
	// maxCommand is the longest command that is remembered for its ports.
	maxCommand = 4 << 10
)

// socket is a listening socket of a family.
type socket struct {
	address netip.AddrPort
	family  uint64
}

// remember notes which command a family runs.
func (s *shells) remember(f family, command string) {
	if len(command) <= maxCommand {
		s.commands.Store(f.id(), command)
	}
}

// listeners looks only when asked, so a task that nobody previews pays for one look, as it stops.
func (s *shells) listeners() map[int]Listener {
	byPort := map[int]Listener{}
	for _, found := range listening(s.config.Clan) {
		command, _ := s.commands.Load(found.family)
		l := Listener{Port: int(found.address.Port()), address: found.address}
		if l.Command, _ = command.(string); byPort[l.Port].Port == 0 {
			byPort[l.Port] = l
		}
	}
	return byPort
}

func (s *Server) ports() []Listener {
	return slices.SortedFunc(maps.Values(s.shells.listeners()), func(a, b Listener) int { return a.Port - b.Port })
}

// dial joins a stream to a command's port. It reaches no other: neither the
// guest's own relays nor, where the network is the host's, the host's servers.
func (s *Server) dial(w *wire, stream io.ReadWriteCloser, port int) error {
	l, ok := s.shells.listeners()[port]
	if !ok {
		return &files.Error{Code: "not_listening", Message: fmt.Sprintf("nothing in the sandbox listens on port %d", port)}
	}
	conn, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(l.address)) // an unspecified address stands for the loopback
	if err != nil && l.address.Addr() == netip.IPv6Unspecified() {           // which takes IPv4 too, and a container often has no other
		conn, err = net.DialTCP("tcp4", nil, &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	}
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if w.send(struct{}{}) == nil {
		splice(conn, stream) // the host sends nothing before that answer, so w holds none of it
	}
	return nil
}

// Listeners lists the ports that commands listen on, in order.
func (c *Client) Listeners(ctx context.Context) ([]Listener, error) {
	ctx, cancel := context.WithTimeout(ctx, grace)
	defer cancel()
	all, err := call[[]Listener](ctx, c, request{Ports: true})
	all = slices.DeleteFunc(all, func(l Listener) bool { return l.Port < 1 || l.Port > 65535 || len(l.Command) > maxCommand })
	return all[:min(len(all), maxListeners)], err
}

// Dial connects to a port that a command listens on.
func (c *Client) Dial(ctx context.Context, port int) (net.Conn, error) {
	return c.open(ctx, request{Dial: port}, &struct{}{})
}

// open sends a request after whose answer the stream is a connection.
func (c *Client) open(ctx context.Context, req request, answer any) (net.Conn, error) {
	stream, err := c.mux.OpenStream()
	if err != nil {
		return nil, lost(err)
	}
	conn := dialed{stream, newWire(stream)}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err = conn.w.send(req); err == nil {
		err = conn.w.receive(answer)
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// Done is closed when the connection has ended.
func (c *Client) Done() <-chan struct{} { return c.mux.CloseChan() }

// dialed is a stream that is past its frames.
type dialed struct {
	net.Conn
	w *wire
}

func (d dialed) Read(p []byte) (int, error) { return d.w.r.Read(p) }

// Close also ends a Read, which a stream's own leaves waiting for the other side.
func (d dialed) Close() error {
	_ = d.SetReadDeadline(time.Now())
	return d.Conn.Close()
}
