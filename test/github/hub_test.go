//go:build github

package github

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay/test/rig"
)

type object = map[string]any

const (
	usersToken = "ghp_TheUsersOwnToken0123456789abcdefghij"
	appID      = 4242
)

var appKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// hub is an Enterprise Server with one private repository, acme/app, after
// GitHub's OpenAPI description. Whatever that does not provide for fails the test.
type hub struct {
	*rig.Rig
	URL, root string
	mux       *http.ServeMux

	sync.Mutex
	// intercept, if set, takes each request, and may pass it on.
	intercept func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc)
	requests  []string
	minted    map[string]map[string]string // the permissions of installation tokens
	remaining int
	records
}

func newHub(r *rig.Rig) *hub {
	h := &hub{Rig: r, root: filepath.Join(r.Home, "hub"), mux: http.NewServeMux(), minted: map[string]map[string]string{}, remaining: 5000}
	h.comments, h.reviews = map[int][]object{}, map[string][]object{}
	site := httptest.NewServer(h)
	r.T.Cleanup(site.Close)
	h.URL = site.URL
	h.routes()
	h.mux.HandleFunc("/acme/app.git/", h.serveGit)
	h.mux.HandleFunc("/", func(w http.ResponseWriter, req *http.Request) {
		if strings.Contains(req.URL.Path, "/acme/app/") {
			r.T.Errorf("GitHub has no %s %s", req.Method, req.URL.Path)
		}
		refuse(w, http.StatusNotFound, "Not Found")
	})
	r.Sh("git clone -q --bare . ../hub/acme/app.git && git -C ../hub/acme/app.git config receive.denyNonFastForwards true")
	return h
}

// git runs in the repository.
func (h *hub) git(args ...string) string {
	out, _ := exec.Command("git", append([]string{"-c", "safe.directory=*", "-C", filepath.Join(h.root, "acme/app.git")}, args...)...).Output() // failure is the answer no
	return strings.TrimSpace(string(out))
}

func (h *hub) with(do func()) {
	h.Lock()
	defer h.Unlock()
	do()
}

func (h *hub) divert(to func(http.ResponseWriter, *http.Request, http.HandlerFunc)) {
	h.with(func() { h.intercept = to })
}

func (h *hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // so that it has arrived, whatever becomes of its sender
	r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
	h.Lock()
	intercept := h.intercept
	h.requests = append(h.requests, r.Method+" "+r.URL.Path)
	h.Unlock()
	if intercept == nil {
		h.mux.ServeHTTP(w, r)
	} else {
		intercept(w, r, h.mux.ServeHTTP)
	}
}

// count says how many requests there have been whose method and path have some text.
func (h *hub) count(text string) (n int) {
	h.with(func() { n = strings.Count(strings.Join(h.requests, "\n")+"\n", text) })
	return n
}

// allows reports whether a token has a permission such as contents:write.
func (h *hub) allows(token, needs string) bool {
	scope, level, _ := strings.Cut(needs, ":")
	has, known := h.minted[token]
	return token == usersToken || known && (scope == "metadata" || has[scope] == level || has[scope] == "write")
}

func (h *hub) serveGit(w http.ResponseWriter, r *http.Request) {
	needs, allowed := "contents:read", false
	if strings.Contains(r.URL.String(), "git-receive-pack") {
		needs = "contents:write"
	}
	_, token, _ := r.BasicAuth()
	if h.with(func() { allowed = h.allows(token, needs) }); !allowed {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	}
	git, _ := exec.LookPath("git")
	(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Stderr: io.Discard, Env: []string{"GIT_PROJECT_ROOT=" + h.root, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=x", "HOME=" + os.TempDir()}}).ServeHTTP(w, r)
}

func isAppsJWT(token string) bool {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return false
	}
	decode := func(part string) []byte { data, _ := base64.RawURLEncoding.DecodeString(part); return data }
	var said struct {
		Alg           string
		Iat, Exp, Iss int64
	}
	sum, now := sha256.Sum256([]byte(parts[0]+"."+parts[1])), time.Now().Unix()
	return cmp.Or(json.Unmarshal(decode(parts[0]), &said), json.Unmarshal(decode(parts[1]), &said), rsa.VerifyPKCS1v15(&appKey().PublicKey, crypto.SHA256, sum[:], decode(parts[2]))) == nil &&
		said.Alg == "RS256" && said.Iss == appID && said.Iat <= now && now < said.Exp && said.Exp <= now+600
}

func refuse(w http.ResponseWriter, status int, message string, details ...object) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(object{"message": message, "errors": details})
}

// call is a request that has passed the checks.
type call struct {
	*http.Request
	w    http.ResponseWriter
	body object
}

func (c call) number(name string) int { n, _ := strconv.Atoi(c.PathValue(name)); return n }

func (c call) text(field string) string { text, _ := c.body[field].(string); return text }

// page is part of a list. It gives fewer than are asked for, as GitHub may, so that every list has pages.
func (c call) page(list []object) []object {
	const size = 2
	query := c.URL.Query()
	from, _ := strconv.Atoi(query.Get("cursor"))
	if from+size < len(list) {
		query.Set("cursor", fmt.Sprint(from+size))
		c.w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next", <http://%[1]s%[2]s>; rel="first"`, c.Host, c.URL.Path, query.Encode()))
	}
	return append([]object{}, list[min(from, len(list)):min(from+size, len(list))]...)
}

// route adds an operation. needs lists the permissions of which it takes any one, or is "jwt". takes lists its parameters and fields.
func (h *hub) route(pattern, needs, takes string, serve func(call) (status int, body any)) {
	method, path, _ := strings.Cut(pattern, " ")
	h.mux.HandleFunc(method+" /api/v3"+strings.Replace(path, "~", "/repos/acme/app", 1), func(w http.ResponseWriter, r *http.Request) {
		h.Lock()
		defer h.Unlock()
		c := call{Request: r, w: w}
		if method != http.MethodGet && json.NewDecoder(r.Body).Decode(&c.body) != nil || r.UserAgent() == "" ||
			r.Header.Get("Accept") != "application/vnd.github+json" || r.Header.Get("X-GitHub-Api-Version") != "2022-11-28" {
			h.T.Errorf("%s is malformed", pattern)
		}
		given := object{}
		for name := range r.URL.Query() {
			given[name] = true
		}
		for _, fields := range []object{given, c.body} {
			for name := range fields {
				if !slices.Contains(strings.Fields(takes+" per_page cursor"), name) {
					h.T.Errorf("%s takes no %s", pattern, name)
				}
			}
		}
		h.remaining--
		w.Header().Set("X-RateLimit-Remaining", fmt.Sprint(h.remaining))
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		switch {
		case needs == "jwt" && !isAppsJWT(token), needs != "jwt" && !h.allows(token, "metadata:read"):
			refuse(w, http.StatusUnauthorized, "Bad credentials")
		case needs != "jwt" && !slices.ContainsFunc(strings.Fields(needs), func(one string) bool { return h.allows(token, one) }):
			refuse(w, http.StatusForbidden, "Resource not accessible by integration")
		case len([]rune(c.text("body"))) > 65536:
			refuse(w, http.StatusUnprocessableEntity, "Validation Failed", object{"message": "body is too long (maximum is 65536 characters)"})
		default:
			status, body := serve(c)
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		}
	})
}
