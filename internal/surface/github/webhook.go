package github

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/surface/desk"
)

// MaxPayload is far more than any event has that Belay acts on.
const MaxPayload = 4 << 20

// events are those.
const events = "issues issue_comment pull_request pull_request_review check_suite status"

// ErrSignature says that a delivery is not GitHub's, or that the two sides have different secrets.
var ErrSignature = errors.New("X-Hub-Signature-256 is missing or wrong; give the webhook the secret that the server has as GITHUB_WEBHOOK_SECRET")

// What has become of a delivery.
const (
	Accepted = "accepted"
	Repeated = "repeated"
	Ignored  = "ignored"
)

// Receive takes a delivery. What it accepts is on the disk when it returns.
func (s *Surface) Receive(ctx context.Context, event, signature string, body []byte) (outcome string, err error) {
	mac := hmac.New(sha256.New, s.secret)
	mac.Write(body)
	if !hmac.Equal([]byte(signature), fmt.Appendf(nil, "sha256=%x", mac.Sum(nil))) {
		return "", ErrSignature
	}
	if form, ok := strings.CutPrefix(string(body), "payload="); ok { // a repository's webhook sends a form unless told otherwise
		text, _ := url.QueryUnescape(form)
		body = []byte(text)
	}
	return s.take(ctx, event, body)
}

func (s *Surface) take(ctx context.Context, event string, body []byte) (outcome string, err error) {
	var p payload
	if !slices.Contains(strings.Fields(events), event) {
		return Ignored, nil
	} else if err := json.Unmarshal(body, &p); err != nil {
		return "", fmt.Errorf("%w: that is no payload of GitHub's: %w", belay.ErrInvalid, err)
	}
	entry := s.entry(event, p)
	if entry.Kind == "" {
		return Ignored, nil
	}
	entry.User = s.settings.User
	fresh, err := s.desk.Accept(ctx, entry)
	if !fresh {
		return Repeated, err
	}
	return Accepted, err
}

// post is an issue, a pull request, a comment or a review.
type post struct {
	ID          int64
	Number      int
	Title, Body string
	State       string
	User        ghapi.User
	Updated     string    `json:"updated_at"`
	Pull        *struct{} `json:"pull_request"`
}

// payload has what is needed of any event.
type payload struct {
	Action     string
	Sender     ghapi.User
	Repository struct {
		Name    string `json:"full_name"`
		Default string `json:"default_branch"`
	}
	Issue, Comment, Review post
	Pull                   post `json:"pull_request"`
	Label                  struct{ Name string }
	Suite                  struct {
		ID         int64
		SHA        string `json:"head_sha"`
		Conclusion string
	} `json:"check_suite"`
	// These are a commit's status.
	SHA, State, Context, Description string
}

// entry says what an event asks for, if anything. Its key comes from what is
// signed, which the delivery's id is not, and so is the same by whichever way it arrives.
func (s *Surface) entry(event string, p payload) desk.Entry {
	repo, ok := ghapi.ParseRepo(p.Repository.Name)
	if !ok || !s.settings.Serves(string(repo)) {
		return desk.Entry{}
	}
	subject := p.Issue
	if strings.HasPrefix(event, "pull_request") {
		subject, subject.Pull = p.Pull, &struct{}{}
	}
	r := request{Thread: thread{repo, subject.Number, subject.Pull != nil}, Subject: subject, By: p.Sender.Login, Default: p.Repository.Default}
	var key string
	switch event + " " + p.Action {
	case "check_suite completed":
		if failed(p.Suite.Conclusion) {
			return failure{Repo: repo, SHA: p.Suite.SHA, Suite: p.Suite.ID}.entry()
		}
	case "status ":
		if p.State == "failure" || p.State == "error" {
			return failure{Repo: repo, SHA: p.SHA, Context: p.Context, Description: p.Description}.entry()
		}
	case "issue_comment created":
		if r.Text = p.Comment.Body; s.calls(r.Text) {
			key = fmt.Sprint("comment ", p.Comment.ID)
		}
	case "issues opened", "pull_request opened":
		if r.Text, r.Opened = subject.Body, true; s.calls(r.Text) {
			key = "opened"
		}
	case "issues labeled", "pull_request labeled":
		if strings.EqualFold(p.Label.Name, s.settings.Label) {
			key = "labeled " + subject.Updated
		}
	case "pull_request_review submitted": // a single comment on a line is a review too
		r.Text, r.Review, r.Approves = p.Review.Body, p.Review.ID, strings.EqualFold(p.Review.State, "approved")
		key = fmt.Sprint("review ", p.Review.ID)
	}
	if key == "" || p.Sender.Type == "Bot" {
		return desk.Entry{}
	}
	return desk.Entry{Kind: kindRequest, Key: r.Thread.String() + " " + key, Lane: r.Thread.String(), Body: r}
}

// calls reports whether a text mentions Belay, outside of quotes and code. Belay's own never does.
func (s *Surface) calls(text string) bool {
	if strings.Contains(text, ghapi.MarkPrefix) {
		return false
	}
	name, fenced := "@"+strings.ToLower(s.settings.Mention), false
	inName := func(r rune) bool {
		return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || strings.ContainsRune("@-_/", r)
	}
	for line := range strings.Lines(strings.ToLower(text)) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			fenced = !fenced
		} else if !fenced && !strings.HasPrefix(line, ">") {
			for i, part := range strings.Split(line, "`") {
				for word := range strings.FieldsFuncSeq(part, func(r rune) bool { return !inName(r) }) {
					if i%2 == 0 && word == name {
						return true
					}
				}
			}
		}
	}
	return false
}
