package server

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"html"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay"
)

// entrance is the one path of a preview's origin that is not the sandbox's. A ticket follows it.
const entrance = "/.belay/enter/"

// How long a request waits for a sandbox to wake. A page is then told so, and asks again.
const (
	pagePatience = 2 * time.Second
	wakePatience = time.Minute
)

var previewHost = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d{1,5})-([0-9a-f]{8})\.`) })

//go:embed notice.html
var noticePage string

// show answers a request for what a task has made, and reports whether it was one. None of these gets near the API.
func (s *Server) show(w http.ResponseWriter, r *http.Request) bool {
	if name := previewHost().FindStringSubmatch(r.Host); name != nil && r.Host != s.auth.url.Host {
		r.Pattern = "preview"
		s.preview(w, r, name[2], name[1])
	} else if strings.HasPrefix(r.URL.Path, viewPrefix) {
		r.Pattern = viewPrefix
		s.fail(w, r, nil, s.showOutput(w, r))
	} else {
		return false
	}
	return true
}

func (s *Server) preview(w http.ResponseWriter, r *http.Request, id, port string) {
	origin, site := s.originOf(r), r.Header.Get("Sec-Fetch-Site")
	if ticket, ok := strings.CutPrefix(r.URL.Path, entrance); ok {
		if p := s.usePass(r.Context(), ticket, origin, true); p != nil {
			secret, err := s.issuePass(r.Context(), p.sight)
			if err != nil {
				s.fail(w, r, nil, err)
				return
			}
			http.SetCookie(w, p.cookie(secret))
			// After a redirect, the request would still be one from another site.
			w.Header().Set("Refresh", "0; url="+origin+p.path)
			notice(w, http.StatusOK, "", "")
			return
		}
		r.URL, site = &url.URL{Path: "/"}, "spent"
	}
	// Previews in one workbench share a jar of cookies, so one could otherwise make requests with another's.
	if from := r.Header.Get("Origin"); site == "same-origin" || site == "none" || site == "" && (from == "" || from == origin) {
		for _, cookie := range r.CookiesNamed(sight{origin: origin}.cookie("").Name) {
			if p := s.usePass(r.Context(), cookie.Value, origin, false); p != nil {
				s.relay(w, r, p)
				return
			}
		}
	}
	signIn := fmt.Sprintf("%s/previews/%s/%s?path=%s", s.auth.url, id, port, url.QueryEscape(r.URL.RequestURI()))
	if site == "none" && r.Method == http.MethodGet { // typed, or a bookmark
		http.Redirect(w, r, signIn, http.StatusSeeOther)
		return
	}
	notice(w, http.StatusUnauthorized, "This preview needs you to sign in", fmt.Sprintf("Open it from its task in the workbench: %s/tasks/%s", s.auth.url, id))
}

// relay passes a request on to the sandbox.
func (s *Server) relay(w http.ResponseWriter, r *http.Request, p *pass) {
	r, end := within(r, p.until, s.stopping)
	defer end()
	if !upgrades(r) { // a tab that is left open tries its WebSocket again and again, which is no use of the preview
		patience := wakePatience
		if r.Header.Get("Sec-Fetch-Mode") == "navigate" && r.Method == http.MethodGet {
			patience = pagePatience
		}
		r = r.WithContext(context.WithValue(r.Context(), patienceKey{}, patience))
		p.home.Client().KeepAwake(p.task)
	}
	own := w.Header().Clone()
	clear(w.Header())
	p.proxy(s.log, func(w http.ResponseWriter, r *http.Request, err error) {
		maps.Copy(w.Header(), own)
		s.unreachable(w, r, p.port, err)
	}).ServeHTTP(w, r)
}

// patienceKey marks a request that may wake the sandbox, with how long it waits for that.
type patienceKey struct{}

func (of sight) connect() *http.Transport {
	return &http.Transport{
		MaxIdleConnsPerHost: 8, IdleConnTimeout: 30 * time.Second, DisableCompression: true, MaxResponseHeaderBytes: 256 << 10,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			c := of.home.Client()
			conn, err := c.Dial(ctx, of.task, of.port)
			patience, wakes := ctx.Value(patienceKey{}).(time.Duration)
			if err == nil || !wakes {
				return conn, err
			}
			wait, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			if err := c.Wake(wait, of.task, of.port); err != nil {
				return nil, err
			}
			return c.Dial(ctx, of.task, of.port)
		},
	}
}

func (s *Server) unreachable(w http.ResponseWriter, r *http.Request, port int, err error) {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		w.Header().Set("Refresh", "0")
		notice(w, http.StatusServiceUnavailable, "Waking the sandbox…", fmt.Sprintf("The command that served port %d is being started again.", port))
	case errors.Is(err, belay.ErrElsewhere):
		w.Header().Set("Refresh", "5")
		notice(w, http.StatusServiceUnavailable, "The sandbox is on another machine", err.Error())
	case errors.Is(err, belay.ErrBusy):
		w.Header().Set("Refresh", "2")
		notice(w, http.StatusServiceUnavailable, "The task is at work", fmt.Sprintf("Nothing listens on port %d just now. This page will try again.", port))
	case errors.Is(err, belay.ErrNotFound):
		notice(w, http.StatusNotFound, "The task has been removed", "")
	case errors.Is(err, belay.ErrNotServing):
		notice(w, http.StatusBadGateway, fmt.Sprintf("Nothing listens on port %d", port), strings.TrimPrefix(err.Error(), belay.ErrNotServing.Error()+": "))
	default:
		if r.Context().Err() == nil {
			s.log.Info("a preview failed", "error", err)
		}
		notice(w, http.StatusBadGateway, fmt.Sprintf("Port %d gives no answer", port), "It may not speak HTTP, or its sandbox could not start. Load the page again, or try it in the task's terminal.")
	}
}

// notice is a page of the server's own in a preview's place. It can do nothing, so any page may frame it.
func notice(w http.ResponseWriter, status int, title, text string) {
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = strings.NewReplacer("{title}", html.EscapeString(title), "{text}", html.EscapeString(text)).WriteString(w, noticePage)
}
