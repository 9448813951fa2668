package egress

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"time"
)

// stagger is the head start of each address over the next (RFC 8305).
const stagger = 250 * time.Millisecond

type dialFunc func(ctx context.Context, network, address string) (net.Conn, error)

// open connects to the route's host, directly or through the user's proxy.
func (p *Proxy) open(ctx context.Context, to route) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	if to.via != nil {
		return p.openVia(ctx, to.via, to.action.Subject)
	}
	_, port := to.action.Target()
	if to.own {
		return p.config.DialOwn(ctx, port)
	}
	return dialFirst(ctx, p.dial, to.addrs, port)
}

// secure starts TLS on conn and verifies that the peer is host. If that fails, it closes conn.
func (p *Proxy) secure(ctx context.Context, conn net.Conn, host string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	config := p.trust().Clone()
	config.ServerName = host
	client := tls.Client(conn, config)
	if err := client.HandshakeContext(ctx); err != nil {
		shut(conn)
		return nil, err
	}
	return client, nil
}

// dialFirst returns a connection to whichever address answers first, so that a
// dead address, or a network without IPv6, costs only a moment.
func dialFirst(ctx context.Context, dial dialFunc, addrs []netip.Addr, port int) (net.Conn, error) {
	if len(addrs) == 0 {
		return nil, errors.New("the host has no address")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type result struct {
		conn net.Conn
		err  error
	}
	results := make(chan result)
	var winner net.Conn
	var failure error
	for running := 0; running > 0 || len(addrs) > 0; {
		if len(addrs) > 0 {
			address := netip.AddrPortFrom(addrs[0], uint16(port)).String()
			addrs, running = addrs[1:], running+1
			go func() {
				conn, err := dial(ctx, "tcp", address)
				results <- result{conn, err}
			}()
		}
		select {
		case <-time.After(stagger):
		case r := <-results:
			running--
			switch {
			case r.err != nil:
				failure = cmp.Or(failure, r.err)
			case winner != nil:
				shut(r.conn)
			default:
				winner, addrs = r.conn, nil
				cancel()
			}
		}
	}
	if winner == nil {
		return nil, failure
	}
	return winner, nil
}
