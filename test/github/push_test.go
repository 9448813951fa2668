//go:build github

package github

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestFromAPromptToAPullRequest(t *testing.T) {
	h := start(t)
	h.Sh(`mkdir ../spy; printf '#!/bin/sh\necho "$@" >> "$HOME/commands"; exec %s "$@"' "$(command -v git)" > ../spy/git; chmod +x ../spy/git`)
	h.Env = append(h.Env, "PATH="+h.Home+"/spy:"+os.Getenv("PATH"))
	h.Model.Add(rig.Bash(`env; cat .git/config; sed -i s/1/one/ a.txt; rm gone.txt; echo x > 'new "file"'; chmod +x new*; ln -s a.txt link`), modeltest.Say("Fixes #1, @ada."))
	out := h.Belay(0, "run", "Spell the numbers out", "--repo", "acme/app", "--pr", "--verify", "grep one a.txt")
	p, task := h.only(), h.Show()
	rig.Equal(t, task.Upstream.PullRequest, h.URL+"/acme/app/pull/100")
	rig.Equal(t, p.title+" "+p.head+" "+p.base, "Spell the numbers out belay/spell-the-numbers-out-"+task.ID+" main")
	rig.Contains(t, out.Stderr+h.Belay(0, "show", "last").Stdout, task.Upstream.PullRequest)
	rig.Contains(t, p.body, "**Verified.**", h.git("rev-parse", p.head), "`grep one a.txt`: exit status 0", task.Receipt.Snapshot[:12])
	rig.Equal(t, h.git("diff", "--summary", "main", p.head), " delete mode 100644 gone.txt\n create mode 120000 link\n create mode 100755 \"new \\\"file\\\"\""[1:])
	rig.Lacks(t, p.body+h.git("log", p.head), "#1", "@ada")
	rig.Equal(t, task.Unapplied, false)

	// A later turn updates the same one, and can take back what an earlier one did.
	h.with(func() { h.pulls[0].body = "Ada's note\n" + p.body + "\nBob's note" })
	h.next(0, "Keep that file", "echo old > gone.txt; sed -i s/one/one!/ a.txt")
	rig.Equal(t, h.git("log", "--format=%s", "main.."+p.head), "Keep that file\nSpell the numbers out")
	rig.Equal(t, h.git("show", p.head+":gone.txt"), "old")
	rig.Contains(t, h.only().body, "Ada's note\n", "**Verified.**", h.git("rev-parse", p.head), "\nBob's note")
	rig.Equal(t, strings.Count(h.only().body, "Verified"), 1)

	// It starts from what others have pushed, and meets what they push meanwhile.
	h.commit(p.head, p.head, "sed -i s/one!/one?/ a.txt")
	h.Model.Add(rig.Bash("sed -i 's/one?/one??/' a.txt"), rig.Meanwhile(func() { h.commit(p.head, p.head, "sed -i s/9/nine/ a.txt") }, modeltest.Say("Done.")))
	h.Belay(0, "send", "last", "More doubt")
	h.Belay(0, "resume", "last")
	rig.Equal(t, h.git("show", p.head+":a.txt"), "one??\n2\n3\n4\n5\n6\n7\n8\nnine")
	rig.Equal(t, h.git("log", "-3", "--format=%s", p.head), "More doubt\ntheirs\ntheirs")
	rig.Contains(t, h.only().body, "**Verified.**", h.git("rev-parse", p.head))

	h.with(func() { h.pulls[0].state = "closed" })
	tip := h.git("rev-parse", p.head)
	rig.Contains(t, h.next(1, "Again", "echo 10 >> a.txt").Stderr, "is closed", "--push")
	rig.Equal(t, h.git("rev-parse", h.only().head), tip)
	h.Belay(0, "resume", "last", "--push", "second")
	rig.Equal(t, h.Show().Upstream.Number, 101)
	rig.Equal(t, h.git("show", "second:a.txt"), "one??\n2\n3\n4\n5\n6\n7\n8\nnine\n10")
	h.Belay(0, "fork", "last")
	rig.Equal(t, h.Show().Push.Wanted(), false)
	rig.Contains(t, h.Read("../commands"), " push ")
	h.keepsTokens(out.Stdout, out.Stderr, h.Read("../commands"))
}

func TestAnExistingTaskInTheUsersFolder(t *testing.T) {
	for _, where := range []string{"here", "on a server"} {
		t.Run(where, func(t *testing.T) {
			h := start(t)
			if where != "here" {
				h.Env = append(h.Env, h.Serve().Variables()...)
			}
			h.Sh("git remote add origin " + h.URL + `/acme/app.git
				echo private > unpushed.txt; git add -A; git commit -qm unpushed; sed -i s/9/draft/ a.txt
				printf '#!/bin/sh\ntouch "$HOME/ran"' > .git/hooks/pre-push; chmod +x .git/hooks/pre-push`)
			h.turn("sed -i s/1/one/ a.txt")
			h.Belay(0, "run", "go", "--verify", "true", "--apply")
			rig.Equal(t, h.count("/"), 0)
			h.Belay(0, "resume", "last", "--pr")
			p := h.only()
			rig.Equal(t, h.git("diff", "--numstat", "main", p.head), "1\t1\ta.txt")
			rig.Equal(t, h.git("log", "--format=%an %s", "main.."+p.head), "Test go")
			rig.Contains(t, p.body, "**Not verified on this branch.**")
			rig.Equal(t, h.Read("../ran"), rig.Absent)

			h.commit(p.head, p.head, "sed -i s/one/uno/ a.txt")
			rig.Contains(t, h.next(1, "In German", "sed -i s/one/eins/ a.txt").Stderr, "other changes", "a.txt")
			rig.Equal(t, h.git("log", "-1", "--format=%s", p.head), "theirs")
		})
	}
}

func TestAnAppThroughAServer(t *testing.T) {
	h := start(t).asApp()
	s := h.Serve()
	h.turn("env; echo new > b.txt")
	made := rig.JSON[belay.Task](s, 201, "POST /tasks", object{"prompt": "go", "repository": "acme/app", "pull_request": true})
	rig.Equal(t, s.Settled(made.ID, belay.Done).Upstream.PullRequest, h.URL+"/acme/app/pull/100")
	rig.Contains(t, h.only().body, "**Not verified.**")
	h.with(func() {
		rig.Contains(t, fmt.Sprint(h.minted), ":map[contents:read]", ":map[contents:write]", ":map[contents:read pull_requests:write]")
		rig.Equal(t, len(h.minted), 3)
	})
	rig.Contains(t, s.Call(200, "GET /metrics", nil), fmt.Sprintf(`belay_github_quota_remaining{credential="app:acme"} %d`, 5000-h.count("/api/")))

	h.Env = append(h.Env, s.Variables()...)
	h.turn("echo new > c.txt")
	rig.Contains(t, h.Belay(0, "run", "again", "--repo", "acme/app", "--pr").Stderr, "/pull/101")
	h.keepsTokens(s.Stop().Stderr)
}

func TestAUserOfAServerHasOnlyTheirOwnToken(t *testing.T) {
	h := start(t)
	h.Write("../belay/team.yaml", "internal: ["+strings.TrimPrefix(h.URL, "http://")+"]\n")
	ada := invite(h.Serve())
	order := object{"prompt": "go", "repository": "acme/app", "pull_request": true}
	rig.Contains(t, ada.Call(422, "POST /tasks", order), "public repository")
	ada.Call(200, "PUT /secrets/GITHUB_TOKEN", object{"value": usersToken, "hosts": []string{strings.TrimPrefix(h.URL, "http://")}})
	h.turn("echo new > b.txt")
	ada.Settled(rig.JSON[belay.Task](ada, 201, "POST /tasks", order).ID, belay.Done)
	rig.Equal(t, h.git("log", "-1", "--format=%an", h.only().head), "Belay")
}

func TestAnyGitURLGetsABranch(t *testing.T) {
	h := start(t)
	// Neither what the repository holds nor what the task writes is run by the host.
	h.Sh(`git config --global filter.x.clean 'touch "$HOME/ran"'; git config --global core.hooksPath hooks`)
	h.commit("main", "refs/heads/side", `mkdir hooks; printf '#!/bin/sh\ntouch "$HOME/ran"' > post; chmod +x post`)
	url := "file://" + h.root + "/acme/app.git"
	h.turn("mkdir -p hooks; cp post hooks/pre-push; cp post hooks/reference-transaction; echo '* filter=x' > .gitattributes")
	rig.Contains(t, h.Belay(0, "run", "go", "--repo", url+"#side", "--pr", "--push", "topic/x").Stderr, "No pull request is opened")
	rig.Equal(t, h.git("log", "--format=%s", "topic/x"), "go\ntheirs\nstart")
	rig.Equal(t, h.Read("../ran"), rig.Absent)
	rig.Equal(t, h.count("/"), 0)
	rig.Contains(t, h.Belay(1, "resume", "last", "--push", "side/x").Stderr, "in the way")
}

func TestARewindIsTakenBackByANewCommit(t *testing.T) {
	h := start(t)
	h.turn("echo first > b.txt")
	rig.Contains(t, h.Belay(0, "run", "go", "--repo", "acme/app").Stderr, "--pr")
	h.Belay(0, "resume", "last", "--pr")
	h.next(0, "more", "echo second > b.txt; echo x > c.txt")
	rig.Contains(t, fmt.Sprint(h.Belay(0, "rewind", "last", "2")), "pushed")
	h.Belay(0, "resume", "last")
	head := h.only().head
	rig.Equal(t, h.git("rev-list", "--count", "main.."+head)+h.git("diff", head+"~2", head), "3")
}

func TestNoChangesMakeNoBranch(t *testing.T) {
	h := start(t)
	h.Model.Add(modeltest.Say("All is well."))
	h.Belay(0, "run", "look", "--repo", "acme/app", "--pr")
	rig.Equal(t, h.git("branch"), "* main")
	rig.Equal(t, h.count("POST /api"), 0)
}

func TestWhatCannotWorkIsRefusedAtOnce(t *testing.T) {
	h := start(t)
	for want, args := range map[string]string{
		"nowhere to push":      "--pr",
		"no git URL":           "--repo app",
		"has a login":          "--repo https://x:" + usersToken + "@example.invalid/a.git",
		"not found":            "--repo acme/other",
		"no valid name":        "--repo acme/app --push a..b",
		"stays out":            "--repo acme/app --pr --env GITHUB_TOKEN",
		"each attempt":         "--pr --attempts 2 --verify true",
		"the token is wrong":   "GITHUB_TOKEN=ghp_wrong --repo acme/app",
		"is no token":          "GITHUB_TOKEN=“ghp_x” --repo acme/app",
		"has no key":           "GITHUB_APP_ID=1 --repo acme/app",
		"is private":           "GITHUB_TOKEN= --repo acme/app",
		"begins with https://": "GH_HOST=http://example.invalid --repo acme/app",
	} {
		words := strings.Fields(args)
		run := h.Command(rig.Program, append([]string{"run", "go"}, words...)...)
		if strings.Contains(words[0], "=") {
			run.Env, run.Args = append(run.Env, words[0]), append(run.Args[:3], words[1:]...)
		}
		h.Check(run.Start())
		out := run.Wait(2)
		rig.Contains(t, out.Stderr, want)
		rig.Lacks(t, out.Stderr, usersToken, "ghp_wrong", "goroutine")
		if left, _ := filepath.Glob(h.BelayHome + "/data/folders/*"); left != nil {
			t.Fatalf("%s has left %s: %s", args, left, out.Stderr)
		}
	}
	h.Sh("git remote add origin " + h.URL + "/acme/app.git")
	h.Env = append(h.Env, "GITHUB_TOKEN=")
	rig.Contains(t, h.Belay(2, "run", "go", "--pr").Stderr, "set GITHUB_TOKEN")
	rig.Equal(t, h.Belay(0, "ls", "--json").Stdout, "[]\n")
}

func TestOutagesAndRateLimitsOnlyDelay(t *testing.T) {
	h := start(t)
	var (
		pushes, pulls atomic.Int32
		notBefore     atomic.Int64
	)
	h.divert(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if time.Now().UnixNano() < notBefore.Load() {
			t.Errorf("%s came during a rate limit", r.URL)
		}
		switch {
		case strings.HasSuffix(r.URL.Path, "receive-pack") && pushes.Add(1) == 1:
			w.WriteHeader(http.StatusBadGateway)
		case r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/pulls") && pulls.Add(1) == 1:
			serve(httptest.NewRecorder(), r) // and its answer is lost
			notBefore.Store(time.Now().Add(2 * time.Second).UnixNano())
			w.Header().Set("Retry-After", "2")
			refuse(w, http.StatusForbidden, "You have exceeded a secondary rate limit.")
		default:
			serve(w, r)
		}
	})
	h.turn("echo new > b.txt")
	rig.Contains(t, h.Belay(0, "run", "go", "--repo", "acme/app", "--pr").Stderr, "cannot be reached", "rate limit", "/pull/100")
	rig.Equal(t, h.git("rev-list", "--count", "main.."+h.only().head), "1")
	rig.Equal(t, pulls.Load(), 1)
}

// Every event of a push lies between two of its requests, so this is a kill on either side of each.
func TestNoKillOpensASecondPullRequest(t *testing.T) {
	t.Parallel()
	for _, at := range []string{"GET /api/v3/repos/acme/app/pulls", "POST /acme/app.git/git-receive-pack", "POST /api/v3/repos/acme/app/pulls", "PATCH /api/v3/repos/acme/app/pulls/100"} {
		for _, when := range []string{"before", "after", "in flight"} {
			if when != "before" && strings.HasPrefix(at, "GET") || when == "in flight" && strings.HasPrefix(at, "PATCH") {
				continue
			}
			t.Run(when+" "+at, func(t *testing.T) {
				h := start(t)
				commits := "1"
				args := []string{"run", "go", "--repo", "acme/app", "--pr"}
				if h.turn("echo new > b.txt"); strings.HasPrefix(at, "PATCH") {
					h.Belay(0, args...)
					h.turn("echo newer > b.txt")
					h.Belay(0, "send", "last", "more")
					commits, args = "2", []string{"resume", "last"}
				}
				run, started := h.Command(rig.Program, args...), make(chan *exec.Cmd, 1)
				var late atomic.Pointer[http.Request]
				h.divert(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
					if r.Method+" "+r.URL.Path != at {
						serve(w, r)
						return
					} else if held := late.Swap(nil); held != nil { // it overtakes its own repeat
						serve(httptest.NewRecorder(), held)
					}
					cmd, first := <-started
					if !first {
						serve(w, r)
						return
					} else if close(started); when == "after" {
						serve(httptest.NewRecorder(), r)
					} else if when == "in flight" {
						late.Store(r.Clone(t.Context()))
					}
					_ = cmd.Process.Kill()
					panic(http.ErrAbortHandler)
				})
				h.Check(run.Start())
				started <- run.Cmd
				run.Wait(-1)
				h.Belay(0, "resume", "last")
				p := h.only()
				rig.Equal(t, h.git("rev-list", "--count", "main.."+p.head), commits)
				rig.Equal(t, h.Show().Upstream, belay.Upstream{Branch: p.head, Commit: h.git("rev-parse", p.head), Exact: true, PullRequest: h.URL + "/acme/app/pull/100", Number: 100})
			})
		}
	}
}

func TestAPullRequestThatIsClosedAfterAKillIsNotOpenedAgain(t *testing.T) {
	h := start(t)
	h.turn("echo new > b.txt")
	started := make(chan *exec.Cmd, 1)
	h.divert(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
		if serve(w, r); r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/pulls") {
			_ = (<-started).Process.Kill() // the answer is not yet flushed
		}
	})
	run := h.Start("run", "go", "--repo", "acme/app", "--pr")
	started <- run.Cmd
	run.Wait(-1)
	h.with(func() { h.pulls[0].state = "closed" })
	rig.Contains(t, h.Belay(1, "resume", "last").Stderr, "/pull/100 is closed")
	h.only()
}
