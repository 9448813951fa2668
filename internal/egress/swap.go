package egress

import (
	"bytes"
	"context"
	"encoding/base64"
	"html"
	"io"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/belay/belay/internal/secret"
)

// maxSwapBody is the largest request body that is searched for placeholders.
const maxSwapBody = 1 << 20

// values reads each secret once, since a keyring is slow and may ask the user.
type values struct {
	read  func(name string) (string, error)
	mu    sync.Mutex
	known map[string]string
}

func (v *values) get(ctx context.Context, name string) (string, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if value, ok := v.known[name]; ok {
		return value, nil
	}
	if err := ctx.Err(); err != nil {
		return "", err // or Close would wait while each queued request tried a mute keyring
	}
	value, err := v.read(name)
	if err == nil {
		v.known[name] = value
	}
	return value, err
}

func (p *Proxy) secretsFor(to route) (bound []secret.Secret) {
	for _, s := range p.config.Secrets {
		if s.BoundTo(to.action.Target()) && !to.own {
			bound = append(bound, s)
		}
	}
	return bound
}

// addSecrets puts the values that are bound to the route's host in place of their
// placeholders in r. It returns the screen that takes them out of the response, or nil.
func (p *Proxy) addSecrets(r *http.Request, to route) (*screen, error) {
	bound := p.secretsFor(to)
	if bound == nil {
		return nil, nil
	}
	if to.scheme == "http" && !to.private() {
		return nil, refuseInClear(r, bound)
	}
	swaps, placeholders := map[string]string{}, map[string]string{} // each the inverse of the other
	for _, s := range bound {
		value, err := p.values.get(p.ctx, s.Name)
		if err != nil {
			return nil, err
		}
		placeholders[value], swaps[s.Placeholder] = s.Placeholder, value
	}
	err := rewrite(r, func(text string, escape escaper) string {
		for placeholder, value := range swaps {
			if strings.Contains(text, placeholder) {
				text = strings.ReplaceAll(text, placeholder, escape(value))
			}
		}
		return text
	})
	return newScreen(r, placeholders), err
}

// refuseInClear returns an error if r asks for a secret to be sent unencrypted.
func refuseInClear(r *http.Request, bound []secret.Secret) error {
	var found string
	err := rewrite(r, func(text string, _ escaper) string {
		for _, s := range bound {
			if strings.Contains(text, s.Placeholder) {
				found = s.Name
			}
		}
		return text
	})
	if found != "" {
		return refusal(http.StatusForbidden, "the secret %s is not sent over plain HTTP: use https", found)
	}
	return err
}

// An escaper spells a value as one part of a request needs it.
type escaper func(string) string

func verbatim(s string) string { return s }

// rewrite passes each part of r that may hold a placeholder through edit.
func rewrite(r *http.Request, edit func(text string, escape escaper) string) error {
	for _, lines := range r.Header {
		for i, line := range lines {
			lines[i] = edit(line, verbatim)
			if scheme, encoded, _ := strings.Cut(line, " "); strings.EqualFold(scheme, "Basic") {
				plain, err := base64.StdEncoding.DecodeString(strings.TrimSpace(encoded))
				if edited := edit(string(plain), verbatim); err == nil && edited != string(plain) {
					lines[i] = basic(edited)
				}
			}
		}
	}
	r.URL.RawPath = edit(r.URL.EscapedPath(), url.PathEscape)
	r.URL.Path = edit(r.URL.Path, verbatim)
	r.URL.RawQuery = edit(r.URL.RawQuery, url.QueryEscape)

	escape := bodyEscaper(r.Header)
	if escape == nil || r.ContentLength == 0 || r.ContentLength > maxSwapBody {
		return nil
	}
	head, err := io.ReadAll(io.LimitReader(r.Body, maxSwapBody+1))
	switch {
	case err != nil:
		return refusal(http.StatusBadRequest, "read the request's body: %w", err)
	case len(head) > maxSwapBody:
		r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(head), r.Body))
	default:
		text := edit(string(head), escape)
		r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(strings.NewReader(text)), int64(len(text)), nil
	}
	r.Header.Del("Expect") // reading the body answered it
	return nil
}

// bodyEscaper returns nil for a body that is not text.
func bodyEscaper(h http.Header) escaper {
	switch kind, _, _ := mime.ParseMediaType(h.Get("Content-Type")); {
	case h.Get("Content-Encoding") != "":
		return nil
	case kind == "application/json" || strings.HasSuffix(kind, "+json"):
		return secret.EscapeJSON
	case kind == "application/x-www-form-urlencoded":
		return url.QueryEscape
	case strings.HasSuffix(kind, "/xml") || strings.HasSuffix(kind, "+xml"):
		return html.EscapeString
	case strings.HasPrefix(kind, "text/"):
		return verbatim
	}
	return nil
}
