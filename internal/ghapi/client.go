package ghapi

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Client is a site, and who Belay is there.
type Client struct {
	Site
	// App, if set, takes the place of Token.
	App   *App
	Token string
	// HTTP defaults to http.DefaultClient.
	HTTP *http.Client
	// User names whose credentials these are, if not the machine's owner's.
	User string
	// Passing is set for a token that is used only now, so that nothing is kept about it.
	Passing bool
}

// Known reports whether there are any credentials.
func (c Client) Known() bool { return c.App != nil || c.Token != "" }

// Access is a token, and the way to use it.
type Access struct {
	Token string

	client Client
	quota  *quota
	forget func() // set if another token can be had
}

// Error is a request that has failed. It has no token in it.
type Error struct {
	// Status is 0 if there was no answer, or a limit was reached.
	Status  int
	Message string
	// Passing is set if it is worth trying again, and Until if not before then.
	Passing bool
	Until   time.Time
}

func (e *Error) Error() string { return e.Message }

// StatusOf returns the status with which GitHub has refused a request, or 0.
func StatusOf(err error) int {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Status
	}
	return 0
}

// Limits on one request.
const (
	patience  = time.Minute
	maxAnswer = 32 << 20
)

// Do makes a request such as "GET /user". Either body may be nil.
func (a Access) Do(ctx context.Context, route string, in, out any) error {
	method, path, _ := strings.Cut(route, " ")
	_, err := a.send(ctx, method, a.client.API+path, in, decodeInto(out))
	return err
}

// Read makes a request whose answer is no JSON.
func (a Access) Read(ctx context.Context, path string, read func(io.Reader) error) error {
	_, err := a.send(ctx, http.MethodGet, a.client.API+path, nil, read)
	return err
}

func decodeInto(out any) func(io.Reader) error {
	return func(r io.Reader) error {
		if out == nil {
			return nil
		}
		return json.NewDecoder(io.LimitReader(r, maxAnswer)).Decode(out)
	}
}

// List yields the items of a list, from all of its pages.
func List[T any](ctx context.Context, a Access, path string, query url.Values) iter.Seq2[T, error] {
	return Pages(ctx, a, path, query, func(page []T) []T { return page })
}

// Pages is List for one whose pages are objects.
func Pages[P, T any](ctx context.Context, a Access, path string, query url.Values, items func(P) []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		next := strings.TrimSuffix(a.client.API+path+"?per_page=100&"+query.Encode(), "&")
		for seen := map[string]bool{"": true}; !seen[next]; {
			var page P
			seen[next] = true
			header, err := a.send(ctx, http.MethodGet, next, nil, decodeInto(&page))
			if next = nextPage(header); next != "" && !a.within(next) {
				err = fmt.Errorf("GitHub's next page lies outside %s, and is not sent the token; name the site as it names itself", a.client.API)
			}
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, item := range items(page) {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// within reports whether an address is one of the API's, and so may be sent the token.
func (a Access) within(address string) bool {
	return strings.HasPrefix(strings.ToLower(address), strings.ToLower(a.client.API)+"/")
}

func nextPage(h http.Header) string {
	for link := range strings.SplitSeq(h.Get("Link"), "<") {
		if address, about, _ := strings.Cut(link, ">"); strings.Contains(about, `rel="next"`) {
			return address
		}
	}
	return ""
}

func (a Access) send(ctx context.Context, method, address string, in any, read func(io.Reader) error) (http.Header, error) {
	leave, err := a.quota.enter(ctx, method)
	if err != nil {
		return nil, err
	}
	defer leave()
	var body []byte
	if in != nil {
		if body, err = json.Marshal(in); err != nil {
			return nil, err
		}
	}
	timed, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	req, err := http.NewRequestWithContext(timed, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{
		"Accept": {"application/vnd.github+json"}, "X-Github-Api-Version": {"2022-11-28"}, "User-Agent": {"belay"},
		"Authorization": {"Bearer " + a.Token}, "Content-Type": {"application/json"},
	}
	web := *cmp.Or(a.client.HTTP, http.DefaultClient)
	web.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if next.Method != method || len(via) > 5 { // a write must not pass for done because a read was
			return http.ErrUseLastResponse
		} else if !a.within(next.URL.String()) {
			next.Header.Del("Authorization")
		}
		return nil
	}
	resp, err := web.Do(req)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), unreached(err))
	}
	defer func() { _ = resp.Body.Close() }()
	var message string
	if resp.StatusCode >= http.StatusMultipleChoices {
		message = a.complaint(resp.Body)
	}
	if err := a.quota.note(resp.StatusCode, resp.Header, message, time.Now()); err != nil {
		return nil, err
	} else if resp.StatusCode >= http.StatusMultipleChoices {
		revoked := resp.StatusCode == http.StatusUnauthorized && a.forget != nil
		if revoked {
			a.forget()
		}
		message = fmt.Sprintf("GitHub answers %s %s with %s%s", method, req.URL.Path, resp.Status, message)
		return nil, &Error{Status: resp.StatusCode, Message: message, Passing: revoked || resp.StatusCode >= http.StatusInternalServerError}
	} else if err := read(resp.Body); err != nil {
		_, odd := errors.AsType[*json.UnmarshalTypeError](err)
		return nil, &Error{Message: "GitHub's answer cannot be read: " + err.Error(), Passing: !odd}
	}
	return resp.Header, nil
}

// unreached leaves the address out, as one that was redirected to may be signed.
func unreached(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return &Error{Message: "GitHub's certificate is not trusted; name your authority's with SSL_CERT_FILE: " + err.Error()}
	}
	_, network := errors.AsType[net.Error](err)
	broken := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || strings.HasPrefix(err.Error(), "http") || strings.HasPrefix(err.Error(), "stream error")
	return &Error{Message: "GitHub cannot be reached: " + err.Error(), Passing: network || broken}
}

func (a Access) complaint(body io.Reader) string {
	var said struct {
		Message string
		Errors  []struct{ Message, Field, Code string }
	}
	_ = json.NewDecoder(io.LimitReader(body, 1<<20)).Decode(&said) // the status says enough
	text := ": " + said.Message
	for _, e := range said.Errors {
		text += ": " + cmp.Or(e.Message, e.Field+" is "+e.Code)
	}
	if a.Token != "" {
		text = strings.ReplaceAll(text, a.Token, "[the token]")
	}
	return fmt.Sprintf("%.500s", strings.TrimSuffix(text, ": "))
}
