//go:build browser

package browser

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/act/acttest"
)

// rig is a real Chromium whose proxy is the test's server, so that it can reach nothing else.
// That server is localhost and every name under .test.
type rig struct {
	*testing.T
	*driver
	place act.Place
	// view is the latest, and note came with it.
	view, note string

	mu       sync.Mutex
	handlers map[string]http.HandlerFunc
	strays   []string
}

func start(t *testing.T) *rig {
	r := &rig{T: t, place: acttest.Unconfined(t), handlers: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		r.mu.Lock()
		handler := r.handlers[req.URL.Path]
		if host := req.URL.Hostname(); host != "localhost" && !strings.HasSuffix(host, ".test") {
			r.strays, handler = append(r.strays, req.Host+req.URL.Path), nil
		}
		r.mu.Unlock()
		if handler == nil {
			handler = http.NotFound
		}
		handler(w, req)
	}))
	r.place.Proxy = server.Listener.Addr().String()
	r.reopen(nil)
	t.Cleanup(func() {
		r.check(r.Close(false))
		server.CloseClientConnections()
		server.Close()
		if len(r.strays) > 0 {
			t.Errorf("Chromium has asked for %q by itself", r.strays)
		}
	})
	return r
}

func (r *rig) reopen(saved []byte) {
	r.Helper()
	r.place.Saved = saved
	p := usual()
	p.load, p.answer, p.request = 3*p.load, 6*p.answer, 12*p.request // for a busy machine
	d, err := open(r.Context(), r.place, p)
	r.check(err)
	r.driver, _ = d.(*driver)
}

// impatient runs a step that waits in vain.
func (r *rig) impatient(change func(*patience), step func()) {
	was := r.patience
	r.locked(func() { change(&r.patience) })
	defer r.locked(func() { r.patience = was })
	step()
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) route(path string, handler http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.handlers[path] = handler
}

func (r *rig) serve(path, html string) {
	r.route(path, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_, _ = io.WriteString(w, "<!doctype html>"+html)
	})
}

// visit serves a page and opens it.
func (r *rig) visit(html string) {
	r.Helper()
	r.serve("/", html)
	r.do("open", "url", "http://localhost/")
}

func (r *rig) plan(tool string, args ...any) (act.Action, error) {
	object := params{}
	for i := 0; i < len(args); i += 2 {
		object[fmt.Sprint(args[i])] = args[i+1]
	}
	raw, err := json.Marshal(object)
	r.check(err)
	return r.Plan(r.Context(), tool, raw)
}

func (r *rig) try(tool string, args ...any) (act.Outcome, error) {
	action, err := r.plan(tool, args...)
	if err != nil {
		return act.Outcome{}, err
	}
	return r.Do(r.Context(), action)
}

func (r *rig) do(tool string, args ...any) act.Outcome {
	r.Helper()
	began := time.Now()
	o, err := r.try(tool, args...)
	r.Log(tool, args, time.Since(began).Round(time.Millisecond))
	if refusal, ok := errors.AsType[*act.Refusal](err); ok {
		r.Fatalf("%s %v: %+v", tool, args, *refusal)
	}
	r.check(err)
	r.view, r.note = o.View, o.Note
	return o
}

func (r *rig) refuses(code, tool string, args ...any) {
	r.Helper()
	o, err := r.try(tool, args...)
	r.refusal(code, o, err)
}

func (r *rig) refusal(code string, o act.Outcome, err error) {
	r.Helper()
	refusal, ok := errors.AsType[*act.Refusal](err)
	if !ok || refusal.Code != code {
		r.Fatalf("want the refusal %s, got %#v\n%s\n%s", code, err, o.Note, o.View)
	}
	if r.note = refusal.Suggestion; refusal.View != "" {
		r.view = refusal.View
	}
}

// ref is that of the first element in the view with a name.
func (r *rig) ref(name string) string {
	r.Helper()
	match := regexp.MustCompile(`(?m)^ *(e\d+) \S+ "` + regexp.QuoteMeta(name) + `"`).FindStringSubmatch(r.view)
	if match == nil {
		r.Fatalf("no element %q in:\n%s", name, r.view)
	}
	return match[1]
}

func (r *rig) press(name string) act.Outcome {
	r.Helper()
	return r.do("click", "ref", r.ref(name))
}

// meanwhile runs a script as the page's own.
func (r *rig) meanwhile(script string) {
	r.Helper()
	var result struct{ ExceptionDetails json.RawMessage }
	r.check(r.ask(r.Context(), r.current(), "Runtime.evaluate", params{"expression": script, "awaitPromise": true}, &result))
	if result.ExceptionDetails != nil {
		r.Fatalf("%s", result.ExceptionDetails)
	}
}

func (r *rig) has(parts ...string) {
	r.Helper()
	for _, part := range parts {
		if !strings.Contains(r.note+"\n"+r.view, part) {
			r.Fatalf("want %q in:\n%s\n%s", part, r.note, clip(r.view, 3000))
		}
	}
}

func (r *rig) lacks(parts ...string) {
	r.Helper()
	for _, part := range parts {
		if strings.Contains(r.note+"\n"+r.view, part) {
			r.Fatalf("want no %q in:\n%s\n%s", part, r.note, clip(r.view, 3000))
		}
	}
}

// out is where a test's page says what has happened to it.
const out = `<p id=out></p><script>const say = text => document.getElementById("out").append(text + ";")</script>`
