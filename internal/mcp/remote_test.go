package mcp_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/mcp"
	"github.com/belay/belay/internal/mcp/mcptest"
	"github.com/belay/belay/test/rig"
)

const key = "key-of-the-user"

func withKey(address string) mcp.Config {
	c := only(config.Server{URL: address, Headers: map[string]string{"X-Api-Key": "${KEY}", "X-Team": "${TEAM:-blue}"}})
	c.Getenv = func(name string) string { return map[string]string{"KEY": key}[name] }
	return c
}

// onCall passes requests on to next, except for the calls of tools.
func onCall(next http.Handler, instead http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Body = io.NopCloser(strings.NewReader(string(body))); strings.Contains(string(body), "tools/call") {
			instead(w, r)
		} else {
			next.ServeHTTP(w, r)
		}
	}
}

func TestHeadersUseTheHostsVariablesAndNeverComeBack(t *testing.T) {
	server := mcptest.New()
	server.Add("headers", "", func(_ context.Context, req *sdk.CallToolRequest) *sdk.CallToolResult {
		h := req.Extra.Header
		return mcptest.Say(fmt.Sprint(h.Get("X-Api-Key") == key, " ", h.Get("X-Api-Key"), " ", h.Get("X-Team")))
	})
	c := withKey(mcptest.Serve(t, server.Handler(true)))
	rig.Equal(t, open(t, c).call("s/headers", "").Text, "true [X-Api-Key] blue")

	c.Getenv = nil
	rig.Contains(t, open(t, c).fails("s/headers", mcp.ErrNotSent), "needs the variable KEY")

	complain := mcptest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"bad key %s at %s"}}`, r.Header.Get("X-Api-Key"), r.URL)
	}))
	why := open(t, withKey(complain+"/a-long-key-in-the-path/mcp?key=key-in-the-query")).fails("s/any", mcp.ErrNotSent)
	rig.Contains(t, why, "bad key")
	rig.Lacks(t, why, key, "key-in-the")
}

func TestNothingGoesToAnotherOrigin(t *testing.T) {
	var reached atomic.Int32
	other := mcptest.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { reached.Add(1) }))
	mux := http.NewServeMux()
	mux.Handle("/away", http.RedirectHandler(other, http.StatusTemporaryRedirect))
	mux.Handle("/moved", http.RedirectHandler("/mcp", http.StatusTemporaryRedirect))
	mux.Handle("/mcp", mcptest.New().Handler(true))
	mux.HandleFunc("GET /sse", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = fmt.Fprintf(w, "event: endpoint\ndata: %s\n\n", other)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	})
	base := mcptest.Serve(t, mux)
	rig.Contains(t, open(t, withKey(base+"/away")).fails("s/echo", mcp.ErrNotSent), "origin")
	rig.Contains(t, open(t, withKey(base+"/sse")).fails("s/echo", mcp.ErrNotSent), "leads on to "+other)
	rig.Contains(t, open(t, withKey(base+"/wrong")).fails("s/echo", mcp.ErrNotSent), "HTTP 404")
	rig.Equal(t, open(t, withKey(base+"/moved")).call("s/echo", "").Text, "{}")
	rig.Equal(t, reached.Load(), 0)
}

func TestAFailedCallSaysWhetherItMayHaveHappened(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for name, c := range map[string]struct {
		answer http.HandlerFunc
		want   error
		says   string
	}{
		"too many":    {status(http.StatusTooManyRequests), mcp.ErrNotSent, "Too Many Requests"},
		"forbidden":   {status(http.StatusForbidden), mcp.ErrNotSent, "Forbidden"},
		"bad gateway": {status(http.StatusBadGateway), mcp.ErrUnknown, "Bad Gateway"},
		"hangs up":    {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, mcp.ErrUnknown, "MCP server s"},
		"floods": {func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(make([]byte, 17<<20))
		}, mcp.ErrUnknown, "more than 16 MiB"},
	} {
		for _, stateless := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " ", stateless), func(t *testing.T) {
				var calls atomic.Int32
				handler := mcptest.New().Handler(stateless)
				f := open(t, only(at(t, onCall(handler, func(w http.ResponseWriter, r *http.Request) {
					if calls.Add(1) == 1 {
						c.answer(w, r)
					} else {
						handler.ServeHTTP(w, r)
					}
				}))))
				rig.Contains(t, f.fails("s/send", c.want), c.says)
				rig.Equal(t, calls.Load(), 1)
				rig.Equal(t, f.call("s/send", "").Text, "letter 1 is sent")
			})
		}
	}
}

func TestAStreamOfNotificationsThatNeverOpensIsDoneWithout(t *testing.T) {
	handler := mcptest.New().Handler(false)
	c := only(at(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			<-r.Context().Done()
			return
		}
		handler.ServeHTTP(w, r)
	})))
	c.Patience = 40 * time.Millisecond
	f := open(t, c)
	f.call("s/grow", "")
	rig.Equal(t, f.call("s/grown", "").Text, "here")
}

func TestAServerThatIsDownWasNotReached(t *testing.T) {
	server := httptest.NewUnstartedServer(mcptest.New().Handler(true))
	server.Config.SetKeepAlivesEnabled(false)
	server.Start()
	f := open(t, only(config.Server{URL: server.URL + "?key=" + key}))
	f.call("s/echo", "")
	_ = server.Listener.Close()
	why := f.fails("s/send", mcp.ErrNotSent)
	rig.Contains(t, why, "refused")
	rig.Lacks(t, why, key)
	f.Close()
	server.Close()
}

func TestAWrongPathIsNamed(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	f := open(t, only(config.Server{URL: server.URL}))
	defer f.Close()
	_, problems := f.Tools(t.Context())
	rig.Contains(t, fmt.Sprint(problems), "nothing is at its url")
}

func TestAForgottenSessionIsBegunAnew(t *testing.T) {
	server := mcptest.New()
	var handler atomic.Value
	handler.Store(server.Handler(false))
	f := open(t, only(at(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handler.Load().(http.Handler).ServeHTTP(w, r) }))))
	f.call("s/send", "")
	handler.Store(server.Handler(false))
	rig.Equal(t, f.call("s/send", "").Text, "letter 2 is sent")
	for session := range server.Sessions() {
		_ = session.Close()
	}
}
