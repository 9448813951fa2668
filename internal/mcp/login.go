package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/secure"
)

// loginTimeout is how long a person may take in the browser.
const loginTimeout = 10 * time.Minute

// LoginOptions say how a person logs in.
type LoginOptions struct {
	// Visit sends them to a page. If their browser is on another machine, it may wait,
	// until ctx ends, and return the address that the browser was led to in the end.
	Visit func(ctx context.Context, page string) (ledTo string)
	// NoKeyring keeps the tokens in a file even where there is a keyring.
	NoKeyring bool
}

// remote returns the route to a server that can have a login.
func (c Config) remote(name string) (*remote, error) {
	server := c.Servers[name]
	if err := server.Check(name); err != nil {
		return nil, err
	} else if server.URL == "" {
		return nil, errors.New("only a server at a URL has a login; give this one its key with `belay secret set`")
	}
	r := newRemote(c.orDefault(), name)
	return r, r.resolve()
}

// LoggedIn reports whether a server has a login. It leaves the keyring alone.
func (c Config) LoggedIn(name string) bool {
	r, err := c.remote(name)
	if err != nil {
		return false
	}
	kept, _ := secret.Open(c.Logins).List() // what cannot be read is no login
	for _, s := range kept {
		if s.Name == r.grantName() {
			return true
		}
	}
	return false
}

// Logout forgets a server's login.
func (c Config) Logout(ctx context.Context, name string) error {
	r, err := c.remote(name)
	if err == nil {
		err = r.exclusively(ctx, func() error { return secret.Open(c.Logins).Remove(r.grantName()) })
	}
	if errors.Is(err, secret.ErrNotFound) {
		return about(name, errors.New("it has no login"))
	} else if err != nil {
		return about(name, err)
	}
	return nil
}

// Login gets a person's consent by OAuth, and returns where the tokens are kept.
func (c Config) Login(ctx context.Context, name string, opts LoginOptions) (where string, err error) {
	r, err := c.remote(name)
	if err != nil {
		return "", about(name, err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, loginTimeout, fmt.Errorf("nobody logged in within %s", loginTimeout))
	defer cancel()
	g, err := r.authorize(ctx, opts)
	if err == nil {
		err = r.exclusively(ctx, func() error {
			where, err = r.save(g)
			return err
		})
	}
	if ctx.Err() != nil && err != nil {
		return "", context.Cause(ctx)
	} else if err != nil {
		return "", about(name, errors.New(r.hide(err.Error(), true)))
	}
	return where, nil
}

func (r *remote) authorize(ctx context.Context, opts LoginOptions) (*grant, error) {
	settings := r.config.Servers[r.name].OAuth
	if !secure.URL(r.address) {
		return nil, errors.New("its url is not https, so a token would travel in clear")
	} else if r.headers.Get("Authorization") != "" {
		return nil, errors.New("its settings have an Authorization header, which takes the place of a login")
	}
	req, challenge, web, err := r.challenge(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = challenge.Body.Close() }()
	back, err := listen(settings.CallbackPort)
	if err != nil {
		return nil, err
	}
	defer back.close()

	g, missed := &grant{NoKeyring: opts.NoKeyring}, []string(nil)
	if old, _ := r.grant(); old != nil { // a login mends one that cannot be read
		missed = old.Scopes
	}
	flow := &auth.AuthorizationCodeHandlerConfig{
		RedirectURL: back.address, Client: web, RequestRefreshToken: true, AcceptUnadvertisedIss: true,
		ScopeFilter: func(discovered []string) []string {
			if settings.Scopes != nil {
				return settings.Scopes
			}
			return union(discovered, missed)
		},
		AuthorizationCodeFetcher: func(ctx context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			page, err := url.Parse(args.URL)
			if err != nil || page.Scheme != "https" && page.Scheme != "http" {
				return nil, errors.New("its page for logging in is no web page")
			}
			g.Resource = page.Query().Get("resource")
			return back.await(ctx, page, opts.Visit)
		},
		NewTokenSource: func(_ context.Context, c *oauth2.Config, token *oauth2.Token) (oauth2.TokenSource, error) {
			g.Token, g.Scopes, g.ClientID, g.ClientSecret = token, c.Scopes, c.ClientID, c.ClientSecret
			g.TokenURL, g.AuthStyle = c.Endpoint.TokenURL, c.Endpoint.AuthStyle
			return oauth2.StaticTokenSource(token), nil
		},
	}
	if err := r.identify(flow); err != nil {
		return nil, err
	}
	handler, err := auth.NewAuthorizationCodeHandler(flow)
	if err == nil {
		err = handler.Authorize(ctx, req, challenge)
	}
	if err != nil && g.Resource == "" && settings.ClientID == "" {
		err = fmt.Errorf("%w. If it uses OAuth but registers no clients by itself, give `oauth: {client_id: ...}` in its settings", err)
	}
	return g, err
}

// identify says who the client is: the one that the user has registered, or else a new one.
func (r *remote) identify(flow *auth.AuthorizationCodeHandlerConfig) error {
	settings := r.config.Servers[r.name].OAuth
	id, errID := expand(settings.ClientID, r.config.Getenv, func(string, string) {})
	key, errKey := r.expand(settings.ClientSecret)
	if id == "" {
		flow.DynamicClientRegistrationConfig = &auth.DynamicClientRegistrationConfig{Metadata: &oauthex.ClientRegistrationMetadata{
			ClientName: "Belay", RedirectURIs: []string{flow.RedirectURL}, TokenEndpointAuthMethod: "none",
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"},
		}}
	} else if flow.PreregisteredClient = (&oauthex.ClientCredentials{ClientID: id}); key != "" {
		flow.PreregisteredClient.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: key}
	}
	return cmp.Or(errID, errKey)
}

// challenge asks the server without a token, since its refusal says where to
// log in. It also returns the client for what follows.
func (r *remote) challenge(ctx context.Context) (*http.Request, *http.Response, *http.Client, error) {
	web := &http.Client{Transport: r.config.HTTP, Timeout: errand}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(c httptrace.GotConnInfo) {
		// The library keeps a bare transport off private addresses, where a server of the user's own network has its login.
		if at, ok := c.Conn.RemoteAddr().(*net.TCPAddr); ok && at.IP.IsPrivate() {
			web.Transport = struct{ http.RoundTripper }{r.config.HTTP}
		}
	}})
	method, body := http.MethodPost, io.Reader(strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`))
	if r.config.Servers[r.name].Type == "sse" {
		method, body = http.MethodGet, nil
	}
	req, err := http.NewRequestWithContext(ctx, method, r.address.String(), body)
	if err != nil {
		return nil, nil, nil, err
	}
	req.Header = r.headers.Clone()
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("Accept", "application/json, text/event-stream")
	resp, err := r.config.HTTP.RoundTrip(req)
	if err != nil {
		return nil, nil, nil, err
	}
	_ = resp.Body.Close()
	// A server may answer this much to anyone. Its metadata is then at the well-known places.
	return req, &http.Response{StatusCode: http.StatusUnauthorized, Header: resp.Header, Body: http.NoBody}, web, nil
}

// A callback is where the browser comes back to.
type callback struct {
	address  string
	listener net.Listener
}

func listen(port int) (*callback, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fmt.Errorf("wait for the browser: %w", err)
	}
	host := listener.Addr().String()
	if port != 0 { // a client that people register by hand has this spelling
		host = fmt.Sprint("localhost:", port)
	}
	return &callback{"http://" + host + "/callback", listener}, nil
}

func (c *callback) close() { _ = c.listener.Close() }

// await returns the first answer that belongs to this login. Any web page can send others.
func (c *callback) await(ctx context.Context, page *url.URL, visit func(context.Context, string) string) (*auth.AuthorizationResult, error) {
	ctx, cancel := context.WithCancel(ctx)
	answers, visited := make(chan url.Values), make(chan string, 1)
	ours := func(answer url.Values) bool { return answer.Get("state") == page.Query().Get("state") }
	server := &http.Server{ReadHeaderTimeout: errand, Handler: http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !ours(req.URL.Query()) {
			http.Error(w, "This is not the login that Belay waits for.", http.StatusBadRequest)
			return
		}
		const text = "Belay has the answer. Close this page, and go back to the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(text)))
		_, _ = io.WriteString(w, text)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- req.URL.Query():
		case <-ctx.Done():
		}
	})}
	go func() { _ = server.Serve(c.listener) }()
	go func() {
		defer close(visited)
		if ledTo := strings.TrimSpace(visit(ctx, page.String())); ledTo != "" {
			visited <- ledTo
		}
	}()
	defer func() {
		cancel()
		<-visited // it may have the terminal to put back
		_ = server.Close()
	}()
	for pasted := visited; ; pasted = nil {
		select {
		case answer := <-answers:
			return codeIn(answer)
		case ledTo, ok := <-pasted:
			if address, err := url.Parse(ledTo); ok && err == nil && ours(address.Query()) {
				return codeIn(address.Query())
			} else if ok {
				return nil, errors.New("that is not the address which this login led to; it begins with " + c.address)
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func codeIn(answer url.Values) (*auth.AuthorizationResult, error) {
	if answer.Get("code") == "" {
		return nil, fmt.Errorf("the login was refused: %.300s", strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description")))
	}
	return &auth.AuthorizationResult{Code: answer.Get("code"), State: answer.Get("state"), Iss: answer.Get("iss")}, nil
}
