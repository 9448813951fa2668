package rig

import (
	"net/http"
	"net/http/cookiejar"
)

// Invite adds a user, and returns the server as a token of theirs sees it.
func (s *Server) Invite(name string) *Server {
	s.r.T.Helper()
	return s.SignIn(JSON[struct{ Link string }](s, 201, "POST /admin/users", map[string]any{"name": name}).Link)
}

// SignIn follows a link, and returns the server as a new token of that user's sees it.
func (s *Server) SignIn(link string) *Server {
	s.r.T.Helper()
	jar, err := cookiejar.New(nil)
	s.r.Check(err)
	resp, err := (&http.Client{Jar: jar}).Get(link)
	s.r.Check(err)
	s.r.Check(resp.Body.Close())
	user := *s
	user.Token = ""
	user.Token = JSON[struct{ Secret string }](&user, 201, "POST /tokens", map[string]any{"name": "all", "scopes": []string{"read", "write", "manage"}},
		"Cookie", jar.Cookies(resp.Request.URL)[0].String(), "Sec-Fetch-Site", "same-origin").Secret
	return &user
}
