//go:build github

package github

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"
)

// records are what the hub holds besides git's.
type records struct {
	pulls      []*pull
	comments   map[int][]object    // by issue or pull request
	reviews    map[string][]object // their comments, by id
	deliveries []object            // the newest first
	hookURL    string
	lastID     int
}

type pull struct {
	number                               int
	title, body, state, head, base, repo string
}

// firstPull leaves room for issues, which are counted along.
const firstPull = 100

func (h *hub) id() int { h.lastID++; return h.lastID }

func (h *hub) describe(p *pull) object {
	sha := h.git("rev-parse", "-q", "--verify", "refs/heads/"+p.head)
	if p.repo != "acme/app" {
		sha = h.git("rev-parse", fmt.Sprintf("refs/pull/%d/head", p.number))
	}
	return object{
		"number": p.number, "html_url": fmt.Sprintf("%s/acme/app/pull/%d", h.URL, p.number), "state": p.state, "title": p.title, "body": p.body,
		"head": object{"ref": p.head, "sha": sha, "repo": object{"full_name": p.repo}}, "base": object{"ref": p.base, "repo": object{"full_name": "acme/app"}},
	}
}

func (h *hub) addPull(p pull) *pull {
	p.number, p.state = firstPull+len(h.pulls), "open"
	h.pulls = append(h.pulls, &p)
	return &p
}

func (h *hub) addComment(number int, login, body string) object {
	id := h.id()
	comment := object{"id": id, "body": body, "user": object{"login": login}, "html_url": fmt.Sprintf("%s/acme/app/issues/%d#issuecomment-%d", h.URL, number, id)}
	h.comments[number] = append(h.comments[number], comment)
	return comment
}

func invalid(message string) (int, any) {
	return http.StatusUnprocessableEntity, object{"message": "Validation Failed", "errors": []object{{"resource": "PullRequest", "code": "custom", "message": message}}}
}

func (h *hub) routes() {
	h.route("GET ~/installation", "jwt", "", func(call) (int, any) { return 200, object{"id": 7} })
	h.route("POST /app/installations/7/access_tokens", "jwt", "repositories permissions", func(c call) (int, any) {
		asked, _ := c.body["permissions"].(object)
		if fmt.Sprint(c.body["repositories"]) != "[app]" || len(asked) == 0 {
			h.T.Errorf("a token is not scoped: %v", c.body)
		}
		token := "ghs_" + rand.Text()
		h.minted[token] = map[string]string{}
		for scope, level := range asked {
			h.minted[token][scope] = fmt.Sprint(level)
		}
		return 201, object{"token": token, "expires_at": time.Now().Add(time.Hour).UTC().Format(time.RFC3339)}
	})
	h.route("GET ~/collaborators/{username}/permission", "metadata:read", "", func(c call) (int, any) {
		if permission := map[string]string{"ada": "write", "eve": "read"}[c.PathValue("username")]; permission != "" {
			return 200, object{"permission": permission, "role_name": permission}
		}
		return 404, object{"message": "Not Found"}
	})
	h.pullRoutes()
	h.checkRoutes()
	h.route("GET ~/issues/{issue_number}/comments", "issues:read pull_requests:read", "since", func(c call) (int, any) { return 200, c.page(h.comments[c.number("issue_number")]) })
	h.route("POST ~/issues/{issue_number}/comments", "issues:write pull_requests:write", "body", func(c call) (int, any) {
		return 201, h.addComment(c.number("issue_number"), "belay", c.text("body"))
	})
	h.route("GET ~/hooks", "repository_hooks:read", "", func(c call) (int, any) {
		return 200, c.page([]object{{"id": 1, "config": object{"url": "https://ci.example.org/"}}, {"id": 2, "config": object{"url": h.hookURL}}})
	})
	for hook, needs := range map[string]string{"/app/hook": "jwt", "~/hooks/2": "repository_hooks:read"} {
		h.route("GET "+hook+"/deliveries", needs, "", func(c call) (int, any) {
			var items []object
			for _, d := range h.deliveries {
				items = append(items, object{"id": d["id"], "event": d["event"], "status_code": d["status_code"], "delivered_at": d["delivered_at"]})
			}
			return 200, c.page(items)
		})
		h.route("GET "+hook+"/deliveries/{delivery_id}", needs, "", func(c call) (int, any) {
			return 200, h.deliveries[slices.IndexFunc(h.deliveries, func(d object) bool { return d["id"] == c.number("delivery_id") })]
		})
	}
}

func (h *hub) pullRoutes() {
	h.route("GET ~/pulls", "pull_requests:read", "head state", func(c call) (int, any) {
		var list []object
		for _, p := range slices.Backward(h.pulls) {
			owner, _, _ := strings.Cut(p.repo, "/")
			if query := c.URL.Query(); query.Get("head") == owner+":"+p.head && (p.state == "open" || query.Get("state") == "all") {
				list = append(list, h.describe(p))
			}
		}
		return 200, c.page(list)
	})
	h.route("POST ~/pulls", "pull_requests:write", "title head base body", func(c call) (int, any) {
		head, base := c.text("head"), c.text("base")
		switch ahead := h.git("rev-list", "--count", "refs/heads/"+base+"..refs/heads/"+head); {
		case ahead == "" || ahead == "0" || c.text("title") == "":
			return invalid("No commits between " + base + " and " + head)
		case slices.ContainsFunc(h.pulls, func(p *pull) bool { return p.head == head && p.base == base && p.state == "open" }):
			return invalid("A pull request already exists for acme:" + head + ".")
		}
		return 201, h.describe(h.addPull(pull{title: c.text("title"), body: c.text("body"), head: head, base: base, repo: "acme/app"}))
	})
	h.route("GET ~/pulls/{pull_number}", "pull_requests:read", "", func(c call) (int, any) { return 200, h.describe(h.pulls[c.number("pull_number")-firstPull]) })
	h.route("PATCH ~/pulls/{pull_number}", "pull_requests:write", "body", func(c call) (int, any) {
		p := h.pulls[c.number("pull_number")-firstPull]
		p.body = c.text("body")
		return 200, h.describe(p)
	})
	h.route("GET ~/pulls/{pull_number}/reviews/{review_id}/comments", "pull_requests:read", "", func(c call) (int, any) { return 200, c.page(h.reviews[c.PathValue("review_id")]) })
}

// checkRoutes has every suite fail in the same way.
func (h *hub) checkRoutes() {
	h.route("GET ~/check-suites/{check_suite_id}/check-runs", "checks:read", "", func(c call) (int, any) {
		run := func(id int, name, conclusion, app string, output object) object {
			return object{"id": id, "name": name, "conclusion": conclusion, "app": object{"slug": app}, "output": output}
		}
		return 200, object{"total_count": 3, "check_runs": c.page([]object{
			run(1, "spelling", "success", "other", object{"title": "All is well", "summary": nil, "text": nil, "annotations_count": 0}),
			run(2, "lint", "failure", "other", object{"title": "One fault", "summary": "See the line", "text": nil, "annotations_count": 1}),
			run(3, "test", "failure", "github-actions", object{"title": nil, "summary": nil, "text": nil, "annotations_count": 0}),
		})}
	})
	h.route("GET ~/check-runs/{check_run_id}/annotations", "checks:read", "", func(call) (int, any) {
		return 200, []object{{"path": "a.txt", "start_line": 1, "message": "too plain"}}
	})
	h.route("GET ~/actions/jobs/{job_id}/logs", "actions:read", "", func(c call) (int, any) {
		c.w.Header().Set("Location", h.URL+"/storage/log?signature=x")
		return 302, nil
	})
	h.mux.HandleFunc("GET /storage/log", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			h.T.Error("the token has followed a redirect")
		}
		_, _ = io.WriteString(w, "THE START\n"+strings.Repeat("noise\n", 100_000)+"FAIL: TestTheEnd\n")
	})
}
