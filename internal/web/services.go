package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/wait"
)

const (
	searxngURL = "SEARXNG_URL"
	// A service that limits the rate is asked so many times. Brave's cheapest plan takes one query a second.
	searchAttempts = 4
)

// A service is a search engine's API.
type service struct {
	name, base, keyVar string
	request            func(ctx context.Context, base *url.URL, key, query string) (*http.Request, error)
}

func (s Searcher) service(provider string) service {
	switch provider {
	case "brave":
		return service{"Brave", "https://api.search.brave.com", config.BraveKey, braveRequest}
	case "tavily":
		return service{"Tavily", "https://api.tavily.com", config.TavilyKey, tavilyRequest}
	}
	return service{"SearXNG", s.env(searxngURL), "", searxngRequest}
}

func searxngRequest(ctx context.Context, base *url.URL, _, query string) (*http.Request, error) {
	// A word that begins with !! would be answered with a redirect to another site.
	return newRequest(ctx, base, "/search", url.Values{"q": {strings.ReplaceAll(query, "!!", "! !")}, "format": {"json"}}, nil)
}

func braveRequest(ctx context.Context, base *url.URL, key, query string) (*http.Request, error) {
	params := url.Values{"q": {query}, "count": {strconv.Itoa(maxHits)}, "text_decorations": {"false"}, "result_filter": {"web"}}
	return newRequest(ctx, base, "/res/v1/web/search", params, nil, "X-Subscription-Token", key)
}

func tavilyRequest(ctx context.Context, base *url.URL, key, query string) (*http.Request, error) {
	body, _ := json.Marshal(map[string]any{"query": query, "max_results": maxHits}) // these always encode
	return newRequest(ctx, base, "/search", nil, bytes.NewReader(body), "Authorization", "Bearer "+key, "Content-Type", "application/json")
}

// newRequest makes a GET, or with a body a POST. header has names and values in turn.
func newRequest(ctx context.Context, base *url.URL, path string, params url.Values, body io.Reader, header ...string) (*http.Request, error) {
	u := *base
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), path) + path // users give it with or without
	u.RawQuery = strings.Trim(params.Encode()+"&"+u.RawQuery, "&")
	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, u.String(), body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	if password, ok := u.User.Password(); ok {
		request.SetBasicAuth(u.User.Username(), password)
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	return request, nil
}

func (s Searcher) ask(ctx context.Context, provider, query string) ([]Hit, error) {
	v := s.service(provider)
	key := s.env(v.keyVar)
	if v.keyVar != "" && key == "" {
		return nil, fail("no_search", "Tell the user to set it.", "the settings choose %s for search, but %s is not set", v.name, v.keyVar)
	}
	base, err := url.Parse(cmp.Or(s.Settings.URL, v.base))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, fail("no_search", "Tell the user to set search.url or "+searxngURL+".", "%s needs a URL that begins with http:// or https://", v.name)
	}
	for attempt := 1; ; attempt++ {
		request, err := v.request(ctx, base, key, query)
		if err != nil {
			return nil, err
		}
		r, err := send(s.Models.Client(), request)
		switch {
		case err != nil:
			return nil, fail("search_failed", "Try once more. If it fails again, tell the user.", "%s cannot be reached: %w", v.name, err)
		case r.status == http.StatusOK:
			return v.hits(r.body)
		case r.status != http.StatusTooManyRequests || attempt == searchAttempts:
			return nil, v.refusal(r)
		}
		seconds, err := strconv.Atoi(r.header.Get("Retry-After"))
		if err != nil {
			seconds = attempt
		} else if seconds > 10 {
			return nil, v.refusal(r)
		}
		if !wait.For(ctx, time.Duration(seconds)*time.Second) {
			return nil, ctx.Err()
		}
	}
}

// hits reads the answer of any service, since they differ only in a few names.
func (v service) hits(body []byte) (hits []Hit, err error) {
	type result struct {
		Title, URL, Content, Description, Age, PublishedDate string
	}
	var answer struct {
		Results      []result
		Web          struct{ Results []result }
		Unresponsive [][]string `json:"unresponsive_engines"`
	}
	if json.Unmarshal(body, &answer) != nil {
		return nil, fail("search_failed", "Tell the user to check the service's URL.", "%s did not answer with search results", v.name)
	}
	for _, r := range answer.Results {
		date, _, _ := strings.Cut(r.PublishedDate, "T")
		hits = append(hits, Hit{Title: r.Title, URL: r.URL, Snippet: r.Content, Date: date})
	}
	for _, r := range answer.Web.Results {
		hits = append(hits, Hit{Title: html.UnescapeString(r.Title), URL: r.URL, Snippet: html.UnescapeString(r.Description), Date: r.Age})
	}
	if len(hits) == 0 && len(answer.Unresponsive) > 0 {
		return nil, fail("search_failed", "Try other words, or again later.", "%s found nothing, and some of its engines failed: %v", v.name, answer.Unresponsive)
	}
	return hits, nil
}

func (v service) refusal(r response) error {
	code, suggestion := "search_failed", "Try once more. If it fails again, tell the user."
	switch {
	case r.status == http.StatusTooManyRequests:
		code, suggestion = "rate_limited", "Do other work before you search again. If it lasts, tell the user."
	case r.status == http.StatusPaymentRequired, r.status == 432, r.status == 433: // the last two are Tavily's
		suggestion = "Tell the user that their plan with " + v.name + " is used up."
	case r.status == http.StatusForbidden && v.keyVar == "":
		suggestion = "Tell the user to add json to search.formats in SearXNG's settings.yml."
	case v.keyVar != "" && (r.status == http.StatusUnauthorized || r.status == http.StatusForbidden || bytes.Contains(r.body, []byte("SUBSCRIPTION_TOKEN_INVALID"))):
		suggestion = "Tell the user to check " + v.keyVar + "."
	case r.status == http.StatusBadRequest, r.status == http.StatusUnprocessableEntity:
		suggestion = "Search for fewer words."
	case r.status < http.StatusInternalServerError:
		suggestion = "Tell the user to check the service's URL."
	}
	return fail(code, suggestion, "%s answered %s", v.name, strings.TrimSpace(fmt.Sprint(r.status, " ", http.StatusText(r.status))))
}
