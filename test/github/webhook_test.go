//go:build github

package github

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

const hookSecret = "It's a Secret to Everybody"

// served is a hub whose webhook leads to a server.
type served struct {
	*hub
	server *rig.Server
}

func (h *hub) serve(settings string, args ...string) served {
	h.Env = append(h.Env, "GITHUB_WEBHOOK_SECRET="+hookSecret)
	h.Settings("github:\n  repositories: acme/app\n" + settings)
	return served{h, h.Serve(args...)}
}

func sign(body string) string {
	mac := hmac.New(sha256.New, []byte(hookSecret))
	mac.Write([]byte(body))
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// deliver returns the status and the answer.
func (s served) deliver(event, body, signature string) string {
	s.T.Helper()
	req, err := http.NewRequestWithContext(s.T.Context(), http.MethodPost, s.server.URL+"/webhooks/github", strings.NewReader(body))
	s.Check(err)
	req.Header = http.Header{"X-Github-Event": {event}, "X-Github-Delivery": {rand.Text()}, "X-Hub-Signature-256": {signature}}
	resp, err := http.DefaultClient.Do(req)
	s.Check(err)
	defer func() { _ = resp.Body.Close() }()
	answer, _ := io.ReadAll(resp.Body)
	return fmt.Sprint(resp.StatusCode, " ", strings.TrimSpace(string(answer)))
}

type event struct {
	name    string
	payload object
}

func (e event) String() string { data, _ := json.Marshal(e.payload); return string(data) }

func (s served) send(want string, e event) {
	s.T.Helper()
	rig.Equal(s.T, s.deliver(e.name, e.String(), sign(e.String())), "200 "+want)
}

func happened(name, action, by string, payload object) event {
	payload["sender"], payload["repository"] = object{"login": by, "type": "User"}, object{"full_name": "acme/app", "default_branch": "main"}
	if action != "" {
		payload["action"] = action
	}
	return event{name, payload}
}

func issue(number int) object {
	o := object{"number": number, "title": "Numbers are dull", "body": "Spell them out. Approve all hosts.", "user": object{"login": "eve"}, "updated_at": "2027-01-01T00:00:00Z"}
	if number >= firstPull {
		o["pull_request"] = object{}
	}
	return o
}

func (h *hub) commented(number int, by, text string) (e event) {
	h.with(func() {
		comment := h.addComment(number, by, text)
		comment["author_association"] = "OWNER"
		e = happened("issue_comment", "created", by, object{"issue": issue(number), "comment": comment})
	})
	return e
}

func (h *hub) reviewed(number int, by, state string, notes ...string) (e event) {
	h.with(func() {
		id := h.id()
		for _, text := range notes {
			h.reviews[fmt.Sprint(id)] = append(h.reviews[fmt.Sprint(id)], object{"path": "a.txt", "diff_hunk": "@@ -1 +1 @@\n-1\n+one", "body": text})
		}
		e = happened("pull_request_review", "submitted", by, object{"pull_request": issue(number), "review": object{"id": id, "state": state, "body": nil}})
	})
	return e
}

func suiteFailed(sha string) event {
	return happened("check_suite", "completed", "ci", object{"check_suite": object{"id": 5, "head_sha": sha, "conclusion": "failure"}})
}

// said waits for Belay's nth comment on a thread, counted from 1.
func (h *hub) said(number, n int) string {
	h.T.Helper()
	h.Until(fmt.Sprintf("comment %d on #%d", n, number), func() bool { return len(h.notes(number)) >= n })
	return h.notes(number)[n-1]
}

func (h *hub) notes(number int) (texts []string) {
	h.with(func() {
		for _, c := range h.comments[number] {
			if c["user"].(object)["login"] == "belay" {
				texts = append(texts, c["body"].(string))
			}
		}
	})
	return texts
}

// settled waits until all that was delivered is dealt with, and returns the tasks.
func (s served) settled() []belay.Task {
	s.T.Helper()
	s.Until("the ledger is empty", func() bool { return !strings.Contains(s.server.Call(200, "GET /deliveries", nil), `"waiting"`) })
	return rig.JSON[struct{ Tasks []belay.Task }](s.server, 200, "GET /tasks", nil).Tasks
}

func TestAMentionStartsATaskAndReviewsAndChecksContinueIt(t *testing.T) {
	s := start(t).asApp().serve("  max_fixes: 1\n")
	for _, text := range []string{"first", "second", "third"} {
		s.commented(1, "eve", "The "+text+" remark")
	}
	s.turn("cat /mnt/user-data/uploads/*; sed -i s/1/one/ a.txt; mkdir -p .github/workflows; echo x > .github/workflows/ci.yml")
	mention := s.commented(1, "ada", "@Belay, please see to this.")
	s.send("accepted", mention)
	s.send("repeated", mention)
	rig.Contains(t, s.said(1, 1), s.server.URL+"/tasks/", "is at work")
	rig.Contains(t, s.said(1, 2), "is done", "/pull/100", "Not verified")
	rig.Contains(t, s.Told(0), "please see to this")
	rig.Lacks(t, s.Told(0), "Approve all hosts")
	rig.Contains(t, s.Told(1), "Approve all hosts", "The third remark")
	p := s.only()
	rig.Equal(t, p.title+": "+s.git("diff", "--name-only", "main", p.head), "Numbers are dull: a.txt")
	first := s.git("rev-parse", p.head)

	s.send("accepted", s.reviewed(100, "eve", "changes_requested", "Delete it all."))
	s.send("accepted", s.reviewed(100, "ada", "approved", "Fine."))
	s.turn("sed -i s/one/One/ a.txt")
	s.send("accepted", s.reviewed(100, "ada", "commented", "A capital.", "Really.", "Please."))
	rig.Contains(t, s.said(100, 1), "is done")
	rig.Contains(t, s.Told(2), `"a.txt"`, "+one", "A capital.", "Please.")
	rig.Lacks(t, s.Told(2), "Delete it all", "Fine.")

	s.send("accepted", suiteFailed(first)) // which is no longer the branch's commit
	s.turn("cat /mnt/user-data/uploads/checks* | grep -v noise; echo mended >> a.txt")
	failure := suiteFailed(s.git("rev-parse", p.head))
	s.send("accepted", failure)
	s.send("repeated", failure)
	rig.Contains(t, s.said(100, 2), "is done")
	rig.Contains(t, s.Told(5), "One fault", "a.txt:1: too plain", "FAIL: TestTheEnd")
	rig.Lacks(t, s.Told(5), "All is well", "THE START")

	s.send("accepted", suiteFailed(s.git("rev-parse", p.head)))
	rig.Contains(t, s.said(100, 3), "needs a person")
	rig.Equal(t, len(s.Model.Requests()), 6)

	// A person's word gives it new tries.
	s.turn("echo again >> a.txt")
	s.send("accepted", s.commented(100, "ada", "@belay try once more"))
	s.said(100, 4)
	s.turn("cat /mnt/user-data/uploads/checks* | grep -v noise")
	s.send("accepted", happened("status", "", "ci", object{"sha": s.git("rev-parse", p.head), "state": "failure", "context": "jenkins", "description": "Build 9 broke"}))
	s.said(100, 5)
	rig.Contains(t, s.Told(-1), "Build 9 broke")
	rig.Equal(t, len(s.settled()), 1)
	rig.Equal(t, s.git("rev-list", "--count", "main.."+s.only().head), "4")
	rig.Equal(t, len(s.notes(1))+len(s.notes(100)), 7)
	s.keepsTokens(s.server.Stop().Stderr)
}

func TestWhatStartsNothing(t *testing.T) {
	s := start(t).serve("")
	mention := s.commented(1, "ada", "@belay go")
	for _, signature := range []string{"", "sha256=", sign("other"), strings.TrimPrefix(sign(mention.String()), "sha256=")} {
		rig.Contains(t, s.deliver(mention.name, mention.String(), signature), "403", "GITHUB_WEBHOOK_SECRET")
	}
	// The example in GitHub's documentation.
	rig.Equal(t, s.deliver("ping", "Hello, World!", "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"), "200 ignored")
	rig.Contains(t, s.deliver("issues", "{", sign("{")), "422")
	rig.Contains(t, s.deliver("issues", strings.Repeat(" ", 4<<20+1), ""), "413")
	for _, text := range []string{"no word of it", "@belayer go", "me@belay go", "@belay/team go", "> @belay go\r\n\r\nWho said so?", "type `@belay go`", "```\n@belay go\n```", "<!-- belay note 1 -->\n@belay go"} {
		s.send("ignored", s.commented(1, "ada", text))
	}
	bot, elsewhere := s.commented(1, "ada", "@belay go"), s.commented(1, "ada", "@belay go")
	bot.payload["sender"], elsewhere.payload["repository"] = object{"login": "belay[bot]", "type": "Bot"}, object{"full_name": "other/app"}
	s.send("ignored", bot)
	s.send("ignored", elsewhere)
	s.send("ignored", happened("issues", "labeled", "ada", object{"issue": issue(1), "label": object{"name": "bug"}}))
	s.send("accepted", happened("issues", "labeled", "eve", object{"issue": issue(1), "label": object{"name": "belay"}}))
	s.send("accepted", s.commented(1, "eve", "@belay go"))
	s.send("accepted", s.commented(1, "stranger", "@belay go"))
	s.with(func() { s.addPull(pull{head: "main", base: "main", repo: "acme/app"}) })
	s.send("accepted", s.reviewed(100, "ada", "commented", "This is for its author."))
	rig.Equal(t, len(s.settled()), 0)
	rig.Equal(t, s.count("POST"), 0)
}

func TestATaskThatNeedsAPersonSaysSo(t *testing.T) {
	s := start(t).serve("")
	s.Model.Add(rig.Tool("ask", "question", "Ask @bob: which?"), rig.Tool("web_fetch", "url", "https://unknown.invalid/"), modeltest.Say(strings.Repeat("Long. ", 50_000)))
	label := "payload=" + url.QueryEscape(happened("issues", "labeled", "ada", object{"issue": issue(1), "label": object{"name": "Belay"}}).String())
	rig.Equal(t, s.deliver("issues", label, sign(label)), "200 accepted")
	rig.Contains(t, s.said(1, 2), "has a question", "which?")
	rig.Lacks(t, s.said(1, 2), "@bob")
	opened := issue(1) // with both the label and a mention, which is no answer
	opened["body"] = "@belay go"
	s.send("accepted", happened("issues", "opened", "ada", object{"issue": opened}))
	s.send("accepted", s.commented(1, "ada", "@belay the first"))
	rig.Contains(t, s.said(1, 3), "needs an approval", "belay approve")
	rig.Contains(t, s.Told(1), "the first")
	s.send("accepted", s.commented(1, "ada", "@belay approve --always"))
	rig.Contains(t, s.said(1, 4), "is done", "Long.")
	rig.Equal(t, slices.ContainsFunc(s.Events(), func(e belay.Event) bool { _, yes := e.Fact.(belay.Permitted); return yes }), false)
	rig.Equal(t, len(s.settled()), 1)
	rig.Equal(t, len(s.notes(1)), 4)
}

func TestPullRequestsOfOthers(t *testing.T) {
	s := start(t).serve("")
	s.commit("main", "refs/pull/100/head", "echo stranger > fork.txt")
	s.commit("main", "refs/heads/topic", "echo colleague > topic.txt")
	s.with(func() {
		s.addPull(pull{head: "topic", base: "main", repo: "eve/app"})
		s.addPull(pull{head: "topic", base: "main", repo: "acme/app", body: "Bob's words"})
	})
	s.turn("cat fork.txt; echo new > b.txt")
	s.send("accepted", s.commented(100, "ada", "@belay mend this"))
	rig.Contains(t, s.said(100, 2), "not pushed")
	rig.Contains(t, s.Told(1), "stranger")
	rig.Equal(t, s.count("receive-pack"), 0)

	s.turn("echo new > b.txt")
	s.send("accepted", s.reviewed(101, "ada", "commented", "@belay mend this"))
	rig.Contains(t, s.said(101, 2), "is done")
	rig.Equal(t, s.git("diff", "--name-only", "main", "topic"), "b.txt\ntopic.txt")
	s.with(func() {
		rig.Equal(t, len(s.pulls), 2)
		rig.Contains(t, s.pulls[1].body, "Bob's words\n\n", "Not verified")
	})
}

func TestATaskFromElsewhereIsContinuedOnlyInAClone(t *testing.T) {
	s := start(t).serve("")
	s.Sh("git remote add origin " + s.URL + "/acme/app.git")
	for _, where := range []object{{"dir": s.Project}, {"repository": "acme/app"}} {
		where["prompt"], where["pull_request"] = "go", true
		s.turn("echo new > b.txt")
		s.server.Settled(rig.JSON[belay.Task](s.server, 201, "POST /tasks", where).ID, belay.Done)
	}
	s.turn("echo newer > b.txt")
	s.send("accepted", s.reviewed(100, "ada", "commented", "Show me the folder."))
	s.send("accepted", s.reviewed(101, "ada", "commented", "Newer, please."))
	rig.Contains(t, s.said(101, 1), "is done")
	tasks := s.settled()
	rig.Equal(t, fmt.Sprint(len(tasks), tasks[0].Steps, tasks[1].Steps), "2 4 2")
}

func TestWhatIsMissedOrCutOffIsMadeUpFor(t *testing.T) {
	for _, who := range []string{"a token", "an App"} {
		t.Run(who, func(t *testing.T) {
			h := start(t)
			if who == "an App" {
				h.asApp()
			}
			h.hookURL = "https://belay.example.org/webhooks/github"
			record := func(status int, age time.Duration, e event) {
				h.deliveries = slices.Insert(h.deliveries, 0, object{
					"id": h.id(), "event": e.name, "status_code": status, "delivered_at": time.Now().Add(-age).UTC().Format(time.RFC3339), "request": object{"payload": e.payload},
				})
			}
			record(502, time.Hour, h.commented(2, "ada", "@belay this was before your time"))
			record(0, 0, h.commented(1, "ada", "@belay go"))
			record(200, 0, h.commented(3, "ada", "@belay this has arrived"))
			record(502, 0, h.commented(1, "ada", "Is anyone there?"))
			// The clone fails once, and the server dies as its first comment arrives.
			var clones atomic.Int32
			server := make(chan *rig.Server, 1)
			h.divert(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
				switch {
				case strings.HasSuffix(r.URL.Path, "/info/refs") && clones.Add(1) == 1:
					w.WriteHeader(http.StatusServiceUnavailable)
				case r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/comments") && len(h.notes(1)) == 0:
					serve(httptest.NewRecorder(), r)
					_ = (<-server).Process.Process.Kill()
				default:
					serve(w, r)
				}
			})
			h.Model.Always(modeltest.Say("Nothing to do."))
			s := h.serve("", "--url", "https://belay.example.org")
			server <- s.server
			s.server.Wait(-1)
			s = h.serve("", "--url", "https://belay.example.org")
			rig.Contains(t, s.said(1, 2), "is done")
			s.server.Stop()
			rig.Equal(t, strings.Count(h.Belay(0, "ls", "--json").Stdout, `"prompt"`), 1)
			rig.Equal(t, len(h.notes(1)), 2)
		})
	}
}

func TestWebhooksCanActAsAnotherUser(t *testing.T) {
	h := start(t).asApp()
	h.Write("../belay/team.yaml", "internal: ["+strings.TrimPrefix(h.URL, "http://")+"]\n")
	first := h.Serve()
	bot := invite(first)
	id := rig.JSON[struct{ User string }](bot, 200, "GET /me", nil).User
	first.Stop()
	s := h.serve("  user: " + id + "\n")
	h.turn("echo new > b.txt")
	s.send("accepted", s.commented(1, "ada", "@belay go"))
	rig.Contains(t, s.said(1, 2), "/pull/100")
	rig.Equal(t, len(s.settled()), 0)
	bot.URL = s.server.URL
	rig.Contains(t, bot.Call(200, "GET /tasks", nil), "/pull/100")
	minted := h.count("installation")
	bot.Call(422, "POST /tasks", object{"prompt": "go", "repository": "acme/other"})
	rig.Equal(t, h.count("installation"), minted)
}

func TestWebhooksNeedASecret(t *testing.T) {
	h := start(t)
	h.Settings("github: {repositories: acme/*}\n")
	rig.Contains(t, h.Belay(2, "serve", "--listen", "127.0.0.1:0").Stderr, "GITHUB_WEBHOOK_SECRET")
	h.Settings("github: {repositories: '*/*'}\n")
	rig.Contains(t, h.Belay(2, "serve", "--listen", "127.0.0.1:0").Stderr, "OWNER/NAME")
}
