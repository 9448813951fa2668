package signin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/surface/account"
)

// gitHubGroup begins the names of its groups. Anyone can found an organization,
// so one must never pass for a group of another provider's.
const gitHubGroup = "github:"

type gitHub struct {
	settings config.GitHub
	client   oauth2.Config
	site     ghapi.Site
}

func newGitHub(settings config.GitHub, client oauth2.Config) gitHub {
	site := ghapi.SiteAt(settings.URL)
	client.Scopes = []string{"read:org", "user:email"}
	client.Endpoint = oauth2.Endpoint{AuthURL: site.Web + "/login/oauth/authorize", TokenURL: site.Web + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams}
	return gitHub{settings, client, site}
}

func (gitHub) Name() string { return "GitHub" }

func (g gitHub) Page(_ context.Context, a Attempt) (string, error) {
	return g.client.AuthCodeURL(a.State, oauth2.S256ChallengeOption(a.Verifier)), nil
}

// gitHubItem has what is needed of a user, an email address, an organization or a team.
type gitHubItem struct {
	ID                 int64
	Login, Slug, Email string
	Primary, Verified  bool
	Organization       struct{ Login string }
}

func (g gitHub) Identify(ctx context.Context, a Attempt, code string) (p account.Person, err error) {
	token, err := g.client.Exchange(ctx, code, oauth2.VerifierOption(a.Verifier))
	if err != nil {
		return p, err
	}
	web, _ := ctx.Value(oauth2.HTTPClient).(*http.Client)
	api, err := ghapi.Client{Site: g.site, Token: token.AccessToken, HTTP: web, Passing: true}.Itself()
	if err != nil {
		return p, err
	}
	var user gitHubItem
	if err := api.Do(ctx, "GET /user", nil, &user); err != nil {
		return p, err
	} else if user.ID == 0 {
		return p, errors.New("GitHub names no user")
	}
	p = account.Person{Provider: "github", Subject: fmt.Sprint(g.site.API, " ", user.ID), Name: user.Login}
	err = errors.Join(
		each(ctx, api, "/user/emails", func(e gitHubItem) {
			if e.Primary && e.Verified {
				p.Email = e.Email
			}
		}),
		each(ctx, api, "/user/orgs", func(org gitHubItem) { p.Groups = append(p.Groups, gitHubGroup+strings.ToLower(org.Login)) }),
		each(ctx, api, "/user/teams", func(team gitHubItem) {
			p.Groups = append(p.Groups, gitHubGroup+strings.ToLower(team.Organization.Login+"/"+team.Slug))
		}))
	return p, err
}

func each(ctx context.Context, api ghapi.Access, path string, visit func(gitHubItem)) error {
	for item, err := range ghapi.List[gitHubItem](ctx, api, path, nil) {
		if err != nil {
			return err
		}
		visit(item)
	}
	return nil
}

func (g gitHub) Admits(p account.Person) bool {
	allow := g.settings.Allow
	return strings.HasPrefix(p.Subject, g.site.API+" ") && (listed(allow.Users, p.Name) || slices.ContainsFunc(p.Groups, func(group string) bool {
		return listed(slices.Concat(allow.Organizations, allow.Teams), strings.TrimPrefix(group, gitHubGroup))
	}))
}
