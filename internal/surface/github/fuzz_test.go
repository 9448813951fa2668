package github

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/ghapi"
)

func FuzzOnlyAPersonInAServedRepositoryAsks(f *testing.F) {
	f.Add("issue_comment", `{"action":"created","sender":{"type":"User"},"repository":{"full_name":"acme/site"},"issue":{"number":1},"comment":{"body":"@belay go"}}`)
	f.Add("status", `{"state":"failure","sha":"a","repository":{"full_name":"acme/site"}}`)
	s := &Surface{settings: config.Hub{Mention: "belay", Label: "belay", Repositories: []string{"acme/site"}}}
	f.Fuzz(func(t *testing.T, event, body string) {
		var p payload
		if json.Unmarshal([]byte(body), &p) != nil {
			return
		}
		entry := s.entry(event, p)
		r, asks := entry.Body.(request)
		if entry.Kind != "" && (entry.Key == "" || !strings.HasPrefix(strings.ToLower(p.Repository.Name), "acme/site")) || asks && (p.Sender.Type == "Bot" || r.By != p.Sender.Login) {
			t.Fatalf("it has become %+v", entry)
		} else if s.calls(ghapi.Quote(p.Comment.Body)) || s.calls(ghapi.Inert(p.Comment.Body)) {
			t.Fatal("what Belay repeats of it would call Belay")
		}
	})
}
