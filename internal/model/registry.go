package model

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"maps"
	"math"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/model/wire"
)

// Registry knows the providers and their models. It is safe for concurrent use.
type Registry struct {
	settings config.Models
	getenv   func(string) string
	http     *http.Client
	permit   func(ref string) error // see Fence
}

// NewRegistry does no I/O. Keys, URLs and proxies come from getenv.
func NewRegistry(settings config.Models, getenv func(string) string) *Registry {
	proxy := sync.OnceValue(func() func(*url.URL) (*url.URL, error) {
		env := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToLower(name))) }
		return (&httpproxy.Config{HTTPProxy: env("HTTP_PROXY"), HTTPSProxy: env("HTTPS_PROXY"), NoProxy: env("NO_PROXY")}).ProxyFunc()
	})
	return &Registry{settings: settings, getenv: getenv, http: &http.Client{
		Transport: &http.Transport{
			Proxy:               func(req *http.Request) (*url.URL, error) { return proxy()(req.URL) },
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSHandshakeTimeout: 15 * time.Second,
			IdleConnTimeout:     5 * time.Minute,
			MaxIdleConnsPerHost: 32,
			DisableCompression:  true, // it would hold events back
			ForceAttemptHTTP2:   true,
			// Pings find a connection that died while a laptop slept.
			HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		},
		// A redirect would carry the key to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Close drops the connections that are kept for later requests.
func (r *Registry) Close() { r.http.CloseIdleConnections() }

// Open returns the model PROVIDER/NAME, with retries. It uses no network.
func (r *Registry) Open(ref string) (Model, Info, error) {
	c, info, err := r.open(ref)
	if err != nil {
		return nil, Info{}, err
	}
	return WithRetry(c, r.settings.Retry), info, nil
}

func (r *Registry) open(ref string) (*client, Info, error) {
	p, name, err := r.resolve(ref)
	if err = cmp.Or(err, r.check(ref)); err != nil {
		return nil, Info{}, err
	}
	way, err := p.route(name)
	if err != nil {
		return nil, Info{}, err
	}
	if way.url.Scheme == "https" {
		go loadRoots()
	}
	f := r.profile(p, name, 0)
	maps.Copy(way.body, r.settings.Overrides[ref].Extra)
	c := &client{
		ref: ref, price: f.Price, provider: p, route: way, http: r.http, ids: map[string]bool{},
		options: wire.Options{Format: way.format, Origin: ref, Extra: way.body, Reasons: f.reasons, PadReasoning: p.padReasoning},
		ceiling: f.ceiling, efforts: f.efforts,
		idle: cmp.Or(max(r.settings.Retry.IdleTimeout, 0), p.idle()),
	}
	if f.ceiling > 0 || way.format == wire.Anthropic { // else the server knows best
		c.output = f.MaxOutput
	}
	if !f.Images {
		c.options.Blind = math.MaxInt
	}
	return c, f.Info, nil
}

// loadRoots has the system's certificates parsed before a handshake needs them.
var loadRoots = sync.OnceFunc(func() { _, _ = x509.SystemCertPool() }) // the handshake reports a failure

func (r *Registry) resolve(ref string) (*provider, string, error) {
	providerName, name, _ := strings.Cut(ref, "/")
	var names []string
	for _, p := range r.providers() {
		if p.name == providerName && name != "" {
			return p, name, nil
		}
		names = append(names, p.name)
	}
	cure := "write PROVIDER/NAME, where the provider is one of " + strings.Join(names, ", ")
	if meant := r.meant(ref, names); meant != "" {
		cure = "perhaps you meant " + meant + ", as PROVIDER/NAME; `belay models` lists those that you can use"
	}
	return nil, "", &Error{Kind: Invalid, Cause: fmt.Sprintf("there is no model %q", ref), Cure: cure}
}
