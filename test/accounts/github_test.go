package accounts

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"golang.org/x/oauth2"

	"github.com/belay/belay/test/rig"
)

// octocat is someone with an account at GitHub.
type octocat struct {
	id          int
	login       string
	orgs, teams []string
}

// gitHub is an Enterprise Server, as its documentation describes it.
type gitHub struct {
	sync.Mutex
	visitor octocat
	codes   map[string]url.Values // the requests that they were given for
	tokens  map[string][]string   // their scopes
}

func (g *gitHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	g.Lock()
	defer g.Unlock()
	switch query := r.URL.Query(); r.Method + " " + r.URL.Path {
	case "GET /login/oauth/authorize":
		if query.Get("client_id") != "app" || query.Get("code_challenge_method") != "S256" {
			http.NotFound(w, r)
			return
		}
		code := rand.Text()
		g.codes[code] = query
		http.Redirect(w, r, query.Get("redirect_uri")+"?"+url.Values{"code": {code}, "state": {query.Get("state")}}.Encode(), http.StatusFound)
	case "POST /login/oauth/access_token":
		// It answers with a form unless asked otherwise, and with status 200 even to a wrong request.
		w.Header().Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
		_, _ = io.WriteString(w, g.exchange(r).Encode())
	default:
		g.api(w, r)
	}
}

func (g *gitHub) exchange(r *http.Request) url.Values {
	asked := g.codes[r.PostFormValue("code")]
	delete(g.codes, r.PostFormValue("code"))
	switch {
	case r.PostFormValue("client_id") != "app" || r.PostFormValue("client_secret") != "the-apps-secret":
		return url.Values{"error": {"incorrect_client_credentials"}}
	case asked == nil || asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.PostFormValue("code_verifier")):
		return url.Values{"error": {"bad_verification_code"}}
	case asked.Get("redirect_uri") != r.PostFormValue("redirect_uri"):
		return url.Values{"error": {"redirect_uri_mismatch"}}
	}
	token := "gho_" + rand.Text()
	g.tokens[token] = strings.Fields(asked.Get("scope"))
	return url.Values{"access_token": {token}, "token_type": {"bearer"}, "scope": {strings.Join(g.tokens[token], ",")}}
}

func (g *gitHub) api(w http.ResponseWriter, r *http.Request) {
	scopes, known := g.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
	list, needs := []object{}, "read:org"
	switch path := strings.TrimPrefix(r.URL.Path, "/api/v3"); {
	case !known || r.UserAgent() == "" || path == r.URL.Path:
		w.WriteHeader(http.StatusUnauthorized)
		return
	case path == "/user":
		_ = json.NewEncoder(w).Encode(object{"id": g.visitor.id, "login": g.visitor.login, "name": nil, "email": nil})
		return
	case path == "/user/emails":
		list, needs = []object{{"email": "old@example.org", "primary": false, "verified": true}, {"email": g.visitor.login + "@example.org", "primary": true, "verified": true}}, "user:email"
	case path == "/user/orgs":
		for i, org := range g.visitor.orgs {
			list = append(list, object{"id": i, "login": org})
		}
	case path == "/user/teams":
		for i, team := range g.visitor.teams {
			org, slug, _ := strings.Cut(team, "/")
			list = append(list, object{"id": i, "name": "A Team", "slug": slug, "organization": object{"login": org}})
		}
	}
	if !slices.Contains(scopes, needs) {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	size, _ := strconv.Atoi(r.URL.Query().Get("per_page"))
	page, _ := strconv.Atoi(r.URL.Query().Get("page"))
	size, page = min(cmp.Or(size, 30), 100), cmp.Or(page, 1)
	if page*size < len(list) {
		w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?per_page=%d&page=%d>; rel="next"`, r.Host, r.URL.Path, size, page+1))
	}
	_ = json.NewEncoder(w).Encode(list[min(len(list), (page-1)*size):min(len(list), page*size)])
}

func TestSigningInWithGitHub(t *testing.T) {
	t.Parallel()
	g := &gitHub{codes: map[string]url.Values{}, tokens: map[string][]string{}}
	site := httptest.NewServer(g)
	defer site.Close()
	r := rig.New(t, nil)
	r.Env = append(r.Env, "APP_SECRET=the-apps-secret")
	app := "github:\n  url: " + site.URL + "\n  client_id: app\n  client_secret_env: APP_SECRET\n"
	m := newTeam(r, app+"  allow: {users: Ada, organizations: acme, teams: other/ops}\n")
	m.groups(object{"name": "admins", "role": "admin"}, object{"name": "github:Other/ops", "role": "viewer"})
	rig.Contains(t, m.as("").Call(200, "GET /sign-in", nil), `"name":"GitHub","url":"`+m.owner.URL+`/auth/github"`)
	signIn := func(who octocat, page string) *browser {
		t.Helper()
		g.Lock()
		g.visitor = who
		g.Unlock()
		b := m.browser()
		rig.Equal(t, b.visit(m.owner.URL+"/auth/github?next=/tasks"), page)
		return b
	}
	const notAllowed = "/sign-in?error=not_allowed"
	var many []string
	for i := range 150 {
		many = append(many, fmt.Sprint("org", i))
	}
	ada := signIn(octocat{1, "ada", []string{"admins"}, nil}, "/tasks")
	rig.Contains(t, ada.fetch(200, "GET /me", ""), `"email":"ada@example.org","role":"member"`)
	bob := m.as(signIn(octocat{2, "bob", append(many, "Acme"), nil}, "/tasks").token())
	rig.Contains(t, signIn(octocat{3, "cy", []string{"other"}, []string{"Other/ops"}}, "/tasks").fetch(200, "GET /me", ""), `"role":"viewer"`)
	signIn(octocat{4, "eve", []string{"other", "ada"}, []string{"mine/ops", "mine/acme"}}, notAllowed).fetch(401, "GET /me", "")
	rig.Contains(t, m.owner.Call(200, "GET /admin/audit", nil), "not_allowed: eve@example.org")

	id := rig.JSON[struct{ User string }](bob, 200, "GET /me", nil).User
	rig.Contains(t, signIn(octocat{2, "renamed", []string{"acme"}, nil}, "/tasks").fetch(200, "GET /me", ""), id)
	signIn(octocat{2, "renamed", nil, nil}, notAllowed)
	bob.Call(401, "GET /me", nil)
	m.owner.Call(200, "PATCH /admin/users/"+id, object{"disabled": true})
	signIn(octocat{2, "renamed", []string{"acme"}, nil}, "/sign-in?error=disabled")

	// An answer counts only in the browser that has asked, and only with its own code.
	asker, second := m.browser(), m.browser()
	answer, own := asker.hop(asker.hop(m.owner.URL+"/auth/github")), second.hop(second.hop(m.owner.URL+"/auth/github"))
	rig.Equal(t, second.visit(answer), "/sign-in?error=state")
	code, _, _ := strings.Cut(answer, "&state")
	_, state, _ := strings.Cut(own, "&state")
	rig.Equal(t, second.visit(code+"&state"+state), "/sign-in?error=provider")

	token := ada.token()
	m.owner.Stop()
	m = newTeam(r, app)
	m.as(token).Call(401, "GET /me", nil)
	signIn(octocat{1, "ada", []string{"acme"}, nil}, notAllowed)
}
