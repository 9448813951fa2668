package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpguts"

	"github.com/belay/belay/internal/secret"
)

var errTooLarge = fmt.Errorf("it sent a message of more than %d MiB", maxMessage>>20)

// remote is the route to a server at a URL. It is the http.RoundTripper of its own requests.
type remote struct {
	config Config
	name   string
	// These are set by resolve.
	address *url.URL
	headers http.Header
	// oldStyle is set if a POST was refused as a server of the old transport would refuse it.
	oldStyle atomic.Bool
	// absent is set if the last answer was that there is no such page.
	absent atomic.Bool

	mu sync.Mutex
	// credentials and private map what is hidden to its stand-in. The second may be
	// ordinary words, and so is hidden only in failures.
	credentials, private map[string]string
}

func newRemote(c Config, name string) *remote {
	return &remote{config: c, name: name, headers: http.Header{}, credentials: map[string]string{}, private: map[string]string{}}
}

// resolve fills in the variables of the server's address and headers.
func (r *remote) resolve() error {
	server := r.config.Servers[r.name]
	address, err := r.expand(server.URL)
	if err != nil {
		return err
	}
	if r.address, err = url.Parse(address); err != nil || r.address.Host == "" || r.address.Scheme != "https" && r.address.Scheme != "http" {
		return errors.New("its url is not one of https:// or http://")
	}
	// Some services put a key in the address.
	for _, part := range strings.Split(r.address.EscapedPath(), "/") {
		if len(part) >= 20 {
			r.keep(r.private, part, "…")
		}
	}
	for _, values := range r.address.Query() {
		r.keep(r.private, values[0], "…")
	}
	for name, value := range server.Headers {
		if value, err = r.expand(value); err != nil {
			return err
		} else if value = strings.TrimSpace(value); !httpguts.ValidHeaderFieldValue(value) {
			return fmt.Errorf("its header %s has a line break or a control character", name)
		}
		r.headers.Set(name, value)
		lower, hidden := strings.ToLower(name), r.private
		if slices.ContainsFunc([]string{"auth", "key", "token", "secret", "cookie"}, func(word string) bool { return strings.Contains(lower, word) }) {
			hidden = r.credentials
		}
		r.keep(hidden, value[strings.LastIndexByte(value, ' ')+1:], "["+name+"]")
	}
	return nil
}

func (r *remote) expand(text string) (string, error) {
	return expand(text, r.config.Getenv, func(value, name string) { r.keep(r.private, value, "${"+name+"}") })
}

func (r *remote) keep(hidden map[string]string, value, standIn string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	hidden[value] = standIn
}

func (r *remote) hide(text string, failure bool) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	hidden := maps.Clone(r.credentials)
	if failure {
		maps.Copy(hidden, r.private)
	}
	return secret.NewRedactor(hidden).String(text)
}

func (r *remote) connect(ctx context.Context, client *sdk.Client) (peer *sdk.ClientSession, err error) {
	if err := r.resolve(); err != nil {
		return nil, err
	}
	if r.config.Servers[r.name].Type != "sse" {
		web := &http.Client{Transport: impatient{r, r.config.Patience / 4}}
		peer, err = client.Connect(ctx, &sdk.StreamableClientTransport{Endpoint: r.address.String(), HTTPClient: web, MaxEventSize: maxMessage}, nil)
		if err == nil || !r.oldStyle.Load() {
			return peer, err
		}
	}
	peer, errOld := client.Connect(ctx, &sdk.SSEClientTransport{Endpoint: r.address.String(), HTTPClient: &http.Client{Transport: r}, MaxEventSize: maxMessage}, initializing)
	if _, unreached := errors.AsType[*url.Error](errOld); errOld != nil && !unreached {
		if r.absent.Load() {
			return nil, errors.New("nothing is at its url (HTTP 404); check the path, which often ends in /mcp or /sse")
		}
		return nil, cmp.Or(err, errOld)
	}
	return peer, errOld
}

// impatient does without the optional stream of notifications if that does not open,
// as behind a proxy that buffers. The library would wait for it without end.
type impatient struct {
	http.RoundTripper
	wait time.Duration
}

func (t impatient) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet || req.Header.Get("Last-Event-ID") != "" {
		return t.RoundTripper.RoundTrip(req)
	}
	ctx, cancel := context.WithCancel(req.Context())
	timer := time.AfterFunc(t.wait, cancel)
	resp, err := t.RoundTripper.RoundTrip(req.WithContext(ctx))
	if !timer.Stop() && err != nil {
		return &http.Response{StatusCode: http.StatusMethodNotAllowed, Body: http.NoBody}, nil //nolint:nilerr // that is how a server says that it has none
	}
	return resp, err
}

// RoundTrip adds the credentials. It sends nothing to another origin, whether a redirect or the server's own words lead there.
func (r *remote) RoundTrip(req *http.Request) (*http.Response, error) {
	if origin(req.URL) != origin(r.address) {
		return nil, fmt.Errorf("it leads on to %s; if that is right, change its url", origin(req.URL))
	}
	d := deliveryOf(req.Context())
	var connected atomic.Bool
	req = req.Clone(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) }, // again, if a kept connection took no byte
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	for name, values := range r.headers {
		if req.Header[name] == nil {
			req.Header[name] = values
		}
	}
	connected.Store(true) // unless the transport says otherwise
	resp, err := r.send(req)
	if err != nil {
		if _, refused := errors.AsType[refusal](err); connected.Load() && !refused {
			d.sent.Add(1)
		}
		return nil, err
	}
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	if kind != "text/event-stream" || resp.StatusCode >= 300 {
		resp.Body = http.MaxBytesReader(nil, resp.Body, maxMessage)
	}
	if r.absent.Store(resp.StatusCode == http.StatusNotFound); req.Method == http.MethodPost {
		r.oldStyle.Store(slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed}, resp.StatusCode))
	}
	switch status := resp.StatusCode; {
	case req.Method != http.MethodPost:
	case status < 300 || status >= 500 || status == http.StatusFound || status == http.StatusSeeOther:
		d.sent.Add(1)
	case (status == http.StatusNotFound || status == http.StatusBadRequest) && req.Header.Get("Mcp-Session-Id") != "":
		d.broken.Store(true) // the first is how a server should say that it has forgotten the session, and the second how many do
	default:
		d.refused.Store(true)
	}
	return resp, nil
}

// explain leaves out the library's wrapping, which quotes the address.
func (r *remote) explain(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	} else if strings.Contains(err.Error(), "request body too large") { // the library keeps only the words
		return errTooLarge
	}
	return err
}

func (*remote) close() {}

func origin(u *url.URL) string {
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
}
