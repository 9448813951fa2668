// Package remote is the part of a server's client that is no API: requests,
// streams, the copies of this machine's folders, and writing back to those.
// The server is not trusted with this machine.
package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/secure"
	"github.com/belay/belay/internal/wait"
)

// Conn makes requests of one server.
type Conn struct {
	// URL has no path, and Token is the user's.
	URL, Token string
	// Known maps the codes of problems to the errors that they stand for.
	Known map[string]error
}

// client follows no redirect, which could lead a request's body anywhere.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// Address returns a server's URL without a path. It refuses one that a token would reach in the clear.
func Address(text string) (string, error) {
	if text = strings.TrimSpace(text); !strings.Contains(text, "://") {
		if text = "https://" + text; isLoopback(text) {
			text = "http" + text[len("https"):]
		}
	}
	u, err := url.Parse(text)
	if err != nil || u.Hostname() == "" || u.User != nil || u.Scheme != "https" && u.Scheme != "http" {
		return "", errors.New("write the server's address as in https://belay.example.org")
	} else if u.Scheme == "http" && !isLoopback(text) {
		return "", fmt.Errorf("your token and files would go to %s unencrypted; use https, or reach it through a tunnel, as with `ssh -L`", u.Host)
	}
	return u.Scheme + "://" + strings.ToLower(u.Host), nil
}

func isLoopback(address string) bool {
	u, err := url.Parse(address)
	return err == nil && secure.Loopback(u)
}

// IsPage reports whether an address is one for a browser.
func IsPage(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}

// Problem is a server's refusal. It reads as the error that it has been there.
type Problem struct {
	Status   int              `json:"status"`
	Code     string           `json:"code"`
	Detail   string           `json:"detail"`
	Delivery *engine.Delivery `json:"delivery"`

	known error
}

func (p *Problem) Error() string { return p.Detail }

func (p *Problem) Unwrap() error {
	if p.Delivery != nil && len(p.Delivery.Conflicts) > 0 {
		return p.Delivery.Conflicts
	}
	return p.known
}

// Problem decodes one, which is nil if the data are none.
func (c *Conn) Problem(data []byte) *Problem {
	var p Problem
	if json.Unmarshal(data, &p) != nil || p.Code == "" {
		return nil //nolint:nilerr // it is something else
	} else if p.Status == http.StatusUnauthorized {
		p.Detail = fmt.Sprintf("%s does not take your token; it may have expired. Give another with `belay login %[1]s`, or as BELAY_TOKEN", c.URL)
	}
	p.known = c.Known[p.Code]
	return &p
}

// ErrUnreached marks the errors after which it is not known what the server has done.
var ErrUnreached = errors.New("cannot reach the server")

func (c *Conn) unreached(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	} else if inner, ok := errors.AsType[*url.Error](cause); ok {
		cause = inner.Err
	}
	return fmt.Errorf("%w at %s: %s", ErrUnreached, c.URL, cause.Error())
}

// Path joins a format and the texts to escape into it.
func Path(format string, texts ...string) string {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		if escaped[i] = strings.ReplaceAll(url.QueryEscape(text), "+", "%20"); text == "." || text == ".." {
			escaped[i] = strings.Repeat("%2E", len(text)) // or a path would be cleaned of it
		}
	}
	return fmt.Sprintf(format, escaped...)
}

// Body writes that of a request. It is called again for each try.
type Body func(io.Writer) error

// Open sends "METHOD /path" of the API, and returns the body of a good answer.
// in is nil, a Body or a value to send as JSON. Headers are name, value, name, value...
func (c *Conn) Open(ctx context.Context, route string, in any, headers ...string) (io.ReadCloser, error) {
	const tries = 8
	for try := 1; ; try++ {
		resp, err := c.send(ctx, route, in, headers)
		if err != nil {
			return nil, err
		} else if resp.StatusCode/100 == 2 {
			return resp.Body, nil
		}
		data, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<20)) // what is cut short is no problem, below
		_ = resp.Body.Close()
		seconds, _ := strconv.Atoi(resp.Header.Get("Retry-After"))
		switch p := c.Problem(data); {
		case p == nil:
			return nil, c.unreached(ctx, fmt.Errorf("the answer is %s, and not Belay's", resp.Status))
		case p.Code == "stopping":
			return nil, c.unreached(ctx, p)
		case p.Status != http.StatusTooManyRequests || try == tries:
			return nil, p
		}
		if !wait.For(ctx, time.Duration(min(max(seconds, 1), 10))*time.Second) {
			return nil, ctx.Err()
		}
	}
}

func (c *Conn) send(ctx context.Context, route string, in any, headers []string) (*http.Response, error) {
	var content io.Reader
	mediaType, failed := "application/json", make(chan error, 1)
	if write, ok := in.(Body); ok {
		r, w := io.Pipe()
		defer func() { _ = r.Close() }()
		content, mediaType = r, "application/octet-stream"
		go func() {
			err := write(w)
			failed <- err
			_ = w.CloseWithError(err)
		}()
	} else if in != nil {
		data, err := json.Marshal(in)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(data)
	}
	method, path, _ := strings.Cut(route, " ")
	req, err := http.NewRequestWithContext(ctx, method, c.URL+"/api/v1"+path, content)
	if err != nil {
		return nil, err
	}
	if req.Header.Set("Content-Type", mediaType); c.Token != "" {
		req.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	resp, err := client.Do(req)
	if err == nil {
		return resp, nil
	} else if len(failed) > 0 {
		if ours := <-failed; ours != nil && !errors.Is(ours, io.ErrClosedPipe) {
			return nil, ours
		}
	}
	return nil, c.unreached(ctx, err)
}

// Call is Open for an answer in JSON, if there is any.
func Call[Out any](ctx context.Context, c *Conn, route string, in any, headers ...string) (out Out, err error) {
	body, err := c.Open(ctx, route, in, headers...)
	if err != nil {
		return out, err
	}
	defer func() { _ = body.Close() }()
	data, err := io.ReadAll(body)
	if err == nil && len(data) > 0 {
		err = json.Unmarshal(data, &out)
	}
	if err != nil {
		err = c.unreached(ctx, err)
	}
	return out, err
}

// Do is Call for an answer that does not matter.
func (c *Conn) Do(ctx context.Context, route string, in any) error {
	_, err := Call[struct{}](ctx, c, route, in)
	return err
}

// Copy is Open for an answer to pass on.
func (c *Conn) Copy(ctx context.Context, to io.Writer, route string) error {
	body, err := c.Open(ctx, route, nil)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, body)
	return errors.Join(err, body.Close())
}

// Persist calls try until it has reached the server, or has not for as long as
// patience. try reports whether it got on, after which patience begins anew.
// lost is told of each outage once.
func Persist(ctx context.Context, patience time.Duration, lost func(error), try func() (gotOn bool, err error)) error {
	var since time.Time
	for {
		gotOn, err := try()
		if !errors.Is(err, ErrUnreached) {
			return err
		} else if gotOn || since.IsZero() {
			since = time.Now()
			lost(err)
		}
		if waited := time.Since(since); waited >= patience {
			return err
		} else if !wait.For(ctx, min(50*time.Millisecond+waited/2, 5*time.Second)) {
			return ctx.Err()
		}
	}
}
