package rig

import (
	"net/http"
	"strings"
)

// Invite has the owner add a member, and returns their id and the server as they see it.
func (s *Server) Invite(name string) (id string, theirs *Server) {
	s.r.T.Helper()
	made := JSON[struct {
		User struct{ ID string }
		Link string
	}](s, http.StatusCreated, "POST /admin/users", Object{"name": name, "groups": []string{}})
	user := *s
	user.Token = ""
	resp := user.Request("GET "+strings.TrimPrefix(made.Link, s.URL), nil)
	s.r.Check(resp.Body.Close())
	session, _, _ := strings.Cut(resp.Header.Get("Set-Cookie"), ";")
	user.Token = JSON[struct{ Secret string }](&user, http.StatusCreated, "POST /tokens", Object{"name": "all", "scopes": []string{"read", "write", "manage"}},
		"Cookie", session, "Sec-Fetch-Site", "same-origin").Secret
	return made.User.ID, &user
}
