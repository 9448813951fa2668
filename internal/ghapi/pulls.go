package ghapi

import (
	"context"
	"fmt"
	"net/url"
	"strings"
)

// User is a person, or a bot.
type User struct{ Login, Type string }

// Pull is a pull request.
type Pull struct {
	Number             int
	URL                string `json:"html_url"`
	State, Title, Body string
	Head, Base         struct {
		Ref, SHA string
		// Repo is empty if it was a fork that has been deleted.
		Repo struct {
			Name Repo `json:"full_name"`
		}
	}
}

// Open reports whether it is neither closed nor merged.
func (p Pull) Open() bool { return p.State == "open" }

// The marks around the part of a description that a task keeps up to date.
func marks(id string) (begin, end string) { return Mark("task " + id), Mark("end " + id) }

// FindPull returns the open pull request of a branch, or else a closed one that
// a task has opened or knows by its number. It returns nil if there is neither.
func (a Access) FindPull(ctx context.Context, repo Repo, branch, id string, number int) (found *Pull, err error) {
	owner, _ := repo.Split()
	begin, _ := marks(id)
	for p, err := range List[Pull](ctx, a, "/repos/"+string(repo)+"/pulls", url.Values{"head": {owner + ":" + branch}, "state": {"all"}}) {
		switch {
		case err != nil:
			return nil, err
		case p.Head.Ref != branch || !strings.EqualFold(string(p.Head.Repo.Name), string(p.Base.Repo.Name)):
		case p.Open():
			return &p, nil
		case p.Number == number || strings.Contains(p.Body, begin):
			found = &p
		}
	}
	return found, nil
}

// OpenPull opens a task's pull request. GitHub refuses a second open one of a branch with status 422.
func (a Access) OpenPull(ctx context.Context, repo Repo, branch, base, id, title, text string) (p *Pull, err error) {
	begin, end := marks(id)
	err = a.Do(ctx, "POST /repos/"+string(repo)+"/pulls", map[string]string{"head": branch, "base": base, "title": title, "body": begin + "\n" + text + "\n" + end}, &p)
	return p, err
}

// Describe replaces a task's part of a description, or adds it. What people have written around that stays.
func (a Access) Describe(ctx context.Context, repo Repo, p Pull, id, text string) error {
	begin, end := marks(id)
	before, rest, found := strings.Cut(p.Body, begin)
	_, after, _ := strings.Cut(rest, end)
	if !found && before != "" {
		before += "\n\n"
	}
	body := before + begin + "\n" + text + "\n" + end + after
	if body == p.Body || len([]rune(body)) > MaxText { // nothing of theirs is cut to make room
		return nil
	}
	return a.Do(ctx, fmt.Sprintf("PATCH /repos/%s/pulls/%d", repo, p.Number), map[string]string{"body": body}, nil)
}
