package accounts

import (
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/belay/belay/test/rig"
)

func TestALinkSignsInOnce(t *testing.T) {
	t.Parallel()
	m := newTeam(rig.New(t, nil), "")
	b := m.browser()
	b.fetch(401, "GET /me", "")
	for method, dest := range map[string]string{"HEAD": "", "GET": "image"} { // neither uses it up
		resp, _ := b.send(method, m.owner.Link, "", "Sec-Fetch-Dest", dest)
		rig.Equal(t, resp.StatusCode, 403)
	}
	resp, _ := b.send("GET", m.owner.Link+"&next=/tasks/1", "")
	cookie := resp.Cookies()[0]
	rig.Equal(t, resp.Header.Get("Location"), "/tasks/1")
	rig.Equal(t, cookie.HttpOnly && cookie.SameSite == http.SameSiteStrictMode, true)
	rig.Contains(t, b.fetch(200, "GET /me", ""), `"role":"owner"`)
	rig.Equal(t, m.browser().visit(m.owner.Link), "/sign-in?error=link")
	m.as(cookie.Value).Call(401, "GET /me", nil)

	for _, next := range []string{"//elsewhere.example", `/\elsewhere.example`, "https://elsewhere.example", "/\t/elsewhere.example", `/a/../\elsewhere.example`} {
		link := rig.JSON[made](m.owner, 200, "POST /sign-in/link", nil).Link
		resp, _ := m.browser().send("GET", link+"&next="+url.QueryEscape(next), "")
		rig.Equal(t, resp.Header.Get("Location"), "/")
	}

	token := b.token()
	m.owner.Stop()
	stored := m.Dump("team/accounts.db")
	rig.Contains(t, stored, "credentials")
	rig.Lacks(t, stored, cookie.Value, token, hex.EncodeToString([]byte(cookie.Value)), hex.EncodeToString([]byte(token)))
	m.owner = m.Serve("--listen", strings.TrimPrefix(m.owner.URL, "http://"))
	b.fetch(204, "POST /sign-out", "")
	m.as("").Call(401, "GET /me", nil, "Cookie", cookie.Name+"="+cookie.Value, "Sec-Fetch-Site", "same-origin")
	m.as(token).Call(200, "GET /me", nil)
}

func TestACookieCountsOnlyInOurOwnPages(t *testing.T) {
	t.Parallel()
	m := newTeam(rig.New(t, nil), "")
	b, us := m.invite("Ada").browser, m.owner.URL
	const preview = "http://127.0.0.1:5173" // only ever a header's value
	for _, c := range []struct {
		status  int
		headers []string
	}{
		{200, []string{"Sec-Fetch-Site", "same-origin"}},
		{200, []string{"Sec-Fetch-Site", "none"}},
		{200, []string{"Referer", us + "/tasks"}},
		{200, []string{"Origin", us, "Upgrade", "websocket"}},
		{403, nil},
		{403, []string{"Sec-Fetch-Site", "same-site"}},
		{403, []string{"Sec-Fetch-Site", "cross-site", "Referer", us + "/"}},
		{403, []string{"Referer", preview + "/"}},
		{403, []string{"Origin", preview, "Upgrade", "websocket"}},
		{403, []string{"Origin", "null", "Sec-Fetch-Site", "same-origin"}},
		{401, []string{"Sec-Fetch-Site", "same-origin", "Cookie", "belay-" + us[strings.LastIndex(us, ":")+1:] + "=planted"}},
	} {
		if resp, text := b.send("GET", us+"/api/v1/me", "", c.headers...); resp.StatusCode != c.status {
			t.Errorf("with %q: %d %s", c.headers, resp.StatusCode, text)
		}
	}
}

func TestATokenCannotOutgrowOrOutliveItsMaker(t *testing.T) {
	t.Parallel()
	m := newTeam(rig.New(t, nil), "")
	ada := m.invite("Ada")
	ada.Call(403, "POST /tokens", object{"name": "more", "scopes": []string{"admin"}})
	for _, bad := range []object{{"name": "", "scopes": []string{"read"}}, {"name": "a", "scopes": []string{}}, {"name": "a", "scopes": []string{"read"}, "days": 9999}} {
		ada.Call(422, "POST /tokens", bad)
	}
	type token struct{ ID, Secret, Expires string }
	parent := rig.JSON[token](ada.Server, 201, "POST /tokens", object{"name": "parent", "scopes": []string{"read", "manage"}, "days": 1})
	holder := m.as(parent.Secret)
	holder.Call(403, "POST /tokens", object{"name": "more", "scopes": []string{"write"}})
	child := rig.JSON[token](holder, 201, "POST /tokens", object{"name": "child", "scopes": []string{"read"}, "days": 300})
	rig.Equal(t, child.Expires, parent.Expires)
	b := m.browser()
	b.visit(rig.JSON[made](holder, 200, "POST /sign-in/link", nil).Link)
	rig.Contains(t, b.fetch(200, "GET /me", ""), `"scopes":["read","manage"]`)
	rig.Lacks(t, ada.Call(200, "GET /tokens", nil), parent.Secret)

	stream := m.as(child.Secret).Watch("/inbox")
	ada.browser.fetch(204, "DELETE /tokens/"+parent.ID, "")
	ends(t, stream)
	holder.Call(401, "GET /me", nil)
	m.as(child.Secret).Call(401, "GET /me", nil)
	b.fetch(401, "GET /me", "")
	ada.Call(404, "DELETE /tokens/"+parent.ID, nil)
}
