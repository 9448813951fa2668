// Package egress is the only way out of a sandbox: an HTTP proxy that asks before
// each host, keeps private addresses out of reach, and puts secrets into the
// requests for the hosts that they are bound to.
//
// It reads HTTPS only for those hosts. To any other it is a blind tunnel.
package egress

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
	"time"

	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/secret"
)

const (
	// maxConns keeps a sandbox from using up the host's descriptors.
	maxConns = 1024
	// dialTimeout bounds a lookup, a dial or a handshake.
	dialTimeout = 30 * time.Second
)

// Config is what a proxy needs. Its functions are called concurrently.
type Config struct {
	// Admit is asked before anything is done for a tunnel or a plain request, DNS included.
	// It may block until ctx ends. Its error refuses the request, with status 403 and
	// the error's text. named is as in policy.Reachable.
	Admit func(ctx context.Context, a policy.Action) (named bool, err error)
	// Refused, if set, hears of an admitted host that has no reachable address.
	Refused func(a policy.Action, why string)
	// Internal is as in policy.Reachable.
	Internal []string

	// Secrets need Value and CA. A value is read once, at the first request to one of its hosts.
	Secrets []secret.Secret
	Value   func(name string) (string, error)
	CA      *Authority

	// Inspect has the proxy read HTTPS for every host, and so verify it on the client's behalf.
	Inspect bool

	// Own, if set, picks the hosts that stand for a sandbox's own servers, which DialOwn reaches. Nobody is asked for those.
	Own     func(policy.Action) bool
	DialOwn func(ctx context.Context, port int) (net.Conn, error)

	// Getenv, if set, gives the user's HTTPS_PROXY, HTTP_PROXY, ALL_PROXY and NO_PROXY,
	// in either case, and SSL_CERT_FILE and SSL_CERT_DIR.
	Getenv func(string) string
	// Lookup, if set, replaces the system's resolver.
	Lookup func(ctx context.Context, host string) ([]netip.Addr, error)
}

// Proxy serves the connections that a sandbox's commands make to their HTTP proxy.
type Proxy struct {
	config   Config
	dial     dialFunc
	upstream func() func(*url.URL) (*url.URL, error)
	trust    func() *tls.Config
	// Connections to private addresses are pooled apart, so that a secret that may
	// go there in clear never takes one that was made when the name led elsewhere.
	public, private *http.Transport
	values          values

	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	mu      sync.Mutex // orders serving.Add before serving.Wait
	serving sync.WaitGroup
	slots   chan struct{}
}

// New returns a proxy. It does no I/O and starts no goroutine.
func New(config Config) *Proxy {
	if config.Getenv == nil {
		config.Getenv = func(string) string { return "" }
	}
	if config.Lookup == nil {
		config.Lookup = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	p := &Proxy{
		config:   config,
		dial:     new(net.Dialer).DialContext,
		upstream: sync.OnceValue(func() func(*url.URL) (*url.URL, error) { return upstreamFrom(config.Getenv) }),
		trust:    sync.OnceValue(func() *tls.Config { return &tls.Config{RootCAs: roots(config.Getenv)} }),
		values:   values{read: config.Value, known: map[string]string{}},
		slots:    make(chan struct{}, maxConns),
	}
	p.public, p.private = p.newTransport(), p.newTransport()
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

// ServeConn serves conn until it ends, and closes it. If conn has no CloseWrite
// method, its Close must end only the writing side, as a yamux stream's does.
func (p *Proxy) ServeConn(conn net.Conn) {
	client := newStream(conn)
	defer shut(client)
	p.mu.Lock()
	if p.ctx.Err() != nil {
		p.mu.Unlock()
		return
	}
	p.serving.Add(1)
	p.mu.Unlock()
	defer p.serving.Done()
	defer closeWhenDone(p.ctx, client)()

	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
		serveHTTP(client, p.handle)
	default:
		refuse(client, refusal(http.StatusServiceUnavailable, "the sandbox has %d connections open already", maxConns))
	}
}

// Close ends every connection, and returns when they have ended.
func (p *Proxy) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.serving.Wait()
	p.public.CloseIdleConnections()
	p.private.CloseIdleConnections()
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) error {
	if r.Method == http.MethodConnect {
		return p.connect(w, r)
	}
	if r.URL.Scheme != "http" && r.URL.Scheme != "https" {
		return refusal(http.StatusBadRequest, "this is a proxy: it takes CONNECT, and whole http and https URLs")
	}
	to, err := p.route(p.ctx, r.URL.Scheme, r.URL.Host)
	if err != nil {
		return err
	}
	return p.relay(w, r, to)
}
