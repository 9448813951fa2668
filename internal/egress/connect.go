package egress

import (
	"bufio"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
)

const (
	established  = "HTTP/1.1 200 Connection established\r\n\r\n"
	tlsHandshake = 0x16 // the first byte of a ClientHello
)

// connect serves a CONNECT request. It returns an error only if it has not answered.
func (p *Proxy) connect(w http.ResponseWriter, r *http.Request) error {
	if r.URL.User != nil || r.URL.Path != "" || r.URL.Port() == "" {
		return refusal(http.StatusBadRequest, "CONNECT takes a host and a port, and nothing else")
	}
	to, err := p.route(p.ctx, "https", r.URL.Host)
	if err != nil {
		return err
	}
	client, err := hijack(w)
	if err != nil {
		return err
	}
	if p.secretsFor(to) != nil || p.config.Inspect && !to.own {
		return p.intercept(client, to)
	}
	server, err := p.open(p.ctx, to)
	if err != nil {
		return err
	}
	_, _ = io.WriteString(client, established) // if this fails, so does the splice
	_ = splice(p.ctx, client, server)          // either side sees a failure as the end of the tunnel
	return nil
}

// intercept plays the route's host to client, so as to relay its requests one by one.
func (p *Proxy) intercept(client net.Conn, to route) error {
	if p.config.CA == nil {
		return errors.New("a secret is bound to this host, but the proxy has no certificate authority")
	}
	host, _ := to.action.Target()
	leaf, err := p.config.CA.issue(host)
	if err != nil {
		return err
	}
	_, _ = io.WriteString(client, established) // if this fails, so does the read
	in := bufio.NewReader(client)
	first, _ := in.Peek(1)
	client = unread(client, in)
	if len(first) == 1 && first[0] == tlsHandshake {
		client = tls.Server(client, &tls.Config{Certificates: []tls.Certificate{leaf}, NextProtos: []string{"http/1.1"}})
	} else {
		to.scheme = "http" // Node's fetch tunnels plain HTTP too
	}
	serveHTTP(client, func(w http.ResponseWriter, r *http.Request) error {
		// A front end that serves many sites picks one by this header.
		if asked, err := ActionFor(to.scheme, r.Host); err != nil || asked != to.action || r.Method == http.MethodConnect {
			return refusal(http.StatusMisdirectedRequest, "this connection takes only requests whose Host is %s", to.action.Subject)
		}
		return p.relay(w, r, to)
	})
	return nil
}
