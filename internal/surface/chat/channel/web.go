package channel

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/belay/belay/internal/secure"
)

// Outcome says what has come of a request that failed.
type Outcome int

const (
	// Unknown may have taken effect. So may an error that is no *Error.
	Unknown Outcome = iota
	// Later has had no effect, and is worth trying again. A token that is turned away is such, since it can be mended.
	Later
	// Refused has had no effect, and never will.
	Refused
)

// Error is a request's failure.
type Error struct {
	Outcome Outcome
	// Wait is how long the service asks to be left alone.
	Wait time.Duration
	Text string
}

func (e *Error) Error() string { return e.Text }

// OutcomeOf says what has come of a request, and how long to wait before the next.
func OutcomeOf(err error) (Outcome, time.Duration) {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Outcome, e.Wait
	}
	return Unknown, 0
}

// Web makes requests of a service, and errors that are free of its secrets.
type Web struct {
	Service string
	Secrets []string
	// Agent is the User-Agent, for a service that insists on one of its own form.
	Agent string
}

// Fail makes an error. It wraps none, since those would still have the secrets.
func (w Web) Fail(o Outcome, format string, args ...any) *Error {
	text := fmt.Sprintf(format, args...)
	for _, secret := range w.Secrets {
		text = strings.NewReplacer(secret, "[token]", url.QueryEscape(secret), "[token]").Replace(text)
	}
	return &Error{Outcome: o, Text: fmt.Sprintf("%s: %.500s", w.Service, text)}
}

// Status makes the error for an answer that is no success, by its status and its Retry-After.
func (w Web) Status(r *http.Response, said string) *Error {
	e := w.Fail(Refused, "%s (HTTP %d)", said, r.StatusCode)
	switch code := r.StatusCode; {
	case code == http.StatusTooManyRequests, code == http.StatusServiceUnavailable, code == http.StatusUnauthorized, code/100 == 3:
		e.Outcome = Later
	case code/100 != 4:
		e.Outcome = Unknown
	}
	if seconds, err := strconv.ParseFloat(r.Header.Get("Retry-After"), 64); err == nil && seconds > 0 {
		e.Wait = time.Duration(min(seconds, 3600) * float64(time.Second))
	}
	return e
}

// Body is what a request carries.
type Body struct {
	Type    string
	Size    int64
	Content io.Reader
}

// JSON is a body of plain data.
func JSON(value any) Body {
	data, _ := json.Marshal(value)
	return Body{"application/json; charset=utf-8", int64(len(data)), bytes.NewReader(data)}
}

// Form is a body of fields.
func Form(fields url.Values) Body {
	text := fields.Encode()
	return Body{"application/x-www-form-urlencoded", int64(len(text)), strings.NewReader(text)}
}

// Multipart is a body of fields and a file, which is not held in memory.
func Multipart(fields map[string]string, field string, file *Upload) Body {
	var frame bytes.Buffer // which takes any write
	form := multipart.NewWriter(&frame)
	for name, value := range fields {
		_ = form.WriteField(name, value)
	}
	_, _ = form.CreateFormFile(field, file.Name)
	head := frame.Len()
	_ = form.Close()
	content := io.MultiReader(bytes.NewReader(frame.Bytes()[:head]), file.Reader(), bytes.NewReader(frame.Bytes()[head:]))
	return Body{form.FormDataContentType(), int64(frame.Len()) + file.Content.Size(), content}
}

// Do makes a request, with an Authorization unless that is "". It follows no redirect, which would be told the token.
func (w Web) Do(ctx context.Context, method, address, authorization string, body Body) (*http.Response, error) {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	req, err := http.NewRequestWithContext(ctx, method, address, body.Content)
	if err != nil {
		return nil, w.Fail(Refused, "%v", errors.Unwrap(err))
	}
	if req.ContentLength = body.Size; body.Type != "" {
		req.Header.Set("Content-Type", body.Type)
	}
	if authorization != "" {
		req.Header.Set("Authorization", authorization)
	}
	if w.Agent != "" {
		req.Header.Set("User-Agent", w.Agent)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	r, err := client.Do(req)
	if err != nil && connected.Load() {
		return nil, w.Fail(Unknown, "no answer: %v", errors.Unwrap(err))
	} else if err != nil {
		return nil, w.Fail(Later, "cannot connect: %v", errors.Unwrap(err))
	}
	return r, nil
}

// MaxAnswer is the size of the largest answer or event that is read from a service.
const MaxAnswer = 16 << 20

// Call is Do for an answer in JSON, which it decodes whatever the status. The response's body is closed.
func (w Web) Call(ctx context.Context, method, address, authorization string, body Body, into any) (*http.Response, error) {
	r, err := w.Do(ctx, method, address, authorization, body)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Body.Close() }()
	if err := json.NewDecoder(io.LimitReader(r.Body, MaxAnswer)).Decode(into); err != nil && r.StatusCode != http.StatusNoContent {
		return nil, w.Status(r, "the answer is not the API's")
	}
	return r, nil
}

// Download reads a file.
func (w Web) Download(ctx context.Context, address, authorization string) (io.ReadCloser, error) {
	r, err := w.Do(ctx, http.MethodGet, address, authorization, Body{})
	if err != nil {
		return nil, err
	} else if r.StatusCode != http.StatusOK {
		_ = r.Body.Close()
		failure := w.Status(r, "the file cannot be fetched")
		if r.StatusCode/100 == 3 { // to a page for signing in
			failure.Outcome = Refused
		}
		return nil, failure
	}
	return r.Body, nil
}

// Token reads a variable that holds one, without what pasting leaves around it.
func Token(getenv func(string) string, variable string) (string, error) {
	token := strings.Trim(getenv(variable), " \t\r\n\"'\ufeff")
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune("/?#%", r) }) {
		return "", fmt.Errorf("%s has a space or another character that no token has; copy it again", variable)
	}
	return token, nil
}

// Address reads a variable that names another server than the usual one. Tokens go in the clear only within this machine.
func Address(getenv func(string) string, variable, usual string) (string, error) {
	address := strings.TrimRight(strings.TrimSpace(getenv(variable)), "/")
	if address == "" {
		return usual, nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || !secure.URL(u) {
		return "", fmt.Errorf("%s has to be an https URL, such as %s, or an http one on this machine", variable, usual)
	}
	return address, nil
}
