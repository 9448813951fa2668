package server

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/belay/belay/internal/version"
)

// bundle has the workbench under dist/app, if that has been built.
//
//go:embed dist
var bundle embed.FS

// pagePolicy lets the workbench run only its own scripts, and load nothing from elsewhere.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; " +
	"media-src 'self' blob:; connect-src 'self'; frame-src 'self'; worker-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// NoWorkbench says what a program lacks unless HasWorkbench, and the cure.
const NoWorkbench = "This program was built without the workbench, as by `go install`. All else works. " +
	"To have it, install a release from " + version.Releases + ", or run `make build` with Node.js in Belay's source."

// HasWorkbench reports whether the workbench was built into this program.
func HasWorkbench() bool {
	_, err := fs.Stat(bundle, "dist/app/index.html")
	return err == nil
}

const unbuilt = `<!doctype html>
<html lang="en"><title>Belay</title><h1>Belay is running</h1>
<p>` + NoWorkbench + `
<p>The API is described in <a href="/openapi.json">/openapi.json</a>.
`

// fallback answers what no route does: with a file of the workbench, with its page, which has routes of its own, or with an error.
func (s *Server) fallback(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/api/") || r.Method != http.MethodGet && r.Method != http.MethodHead {
		s.fail(w, r, nil, s.noRoute(w, r))
		return
	}
	name := path.Join("dist/app", r.URL.Path)
	packed, notPacked := bundle.Open(name + ".gz")
	if info, err := fs.Stat(bundle, name); notPacked == nil || err == nil && !info.IsDir() {
		if strings.HasPrefix(r.URL.Path, "/assets/") { // their names have their hashes
			w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
		}
		w.Header().Set("Content-Security-Policy", s.framing(r, pagePolicy))
		if notPacked == nil {
			serveCompressed(w, r, name, packed)
		} else {
			http.ServeFileFS(w, r, bundle, name)
		}
		return
	} else if strings.HasPrefix(r.URL.Path, "/assets/") {
		s.fail(w, r, nil, s.noRoute(w, r))
		return
	}
	page, err := bundle.ReadFile("dist/app/index.html")
	if err != nil {
		page = []byte(unbuilt)
	}
	w.Header().Set("Content-Security-Policy", s.framing(r, pagePolicy))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = w.Write(page)
}

func (s *Server) noRoute(w http.ResponseWriter, r *http.Request) error {
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		if _, pattern := s.mux.Handler(&http.Request{Method: method, Host: r.Host, URL: r.URL}); pattern != "/" {
			allowed = append(allowed, method)
		}
	}
	if allowed == nil {
		return refuse(http.StatusNotFound, "no_route", "there is no such route; /openapi.json lists them")
	}
	w.Header().Set("Allow", strings.Join(allowed, ", "))
	return refuse(http.StatusMethodNotAllowed, "no_route", "this route takes %s", strings.Join(allowed, " or "))
}
