package clone

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
)

// relay lets git reach one repository through an http.Client, and so under that client's policy.
type relay struct {
	// url is what git is given. ctx ends with the first error of the client.
	url  string
	ctx  context.Context
	stop func()

	client *http.Client
	most   int64
	fail   context.CancelCauseFunc
	repo   atomic.Value
}

func startRelay(ctx context.Context, client *http.Client, repo string, most int64) (*relay, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	secret := "/" + rand.Text() // keeps other users of this machine out
	r := &relay{url: "http://" + listener.Addr().String() + secret, client: client, most: most}
	r.ctx, r.fail = context.WithCancelCause(ctx)
	r.repo.Store(repo)
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+secret+"/info/refs", func(w http.ResponseWriter, from *http.Request) {
		r.forward("/info/refs?service="+url.QueryEscape(from.URL.Query().Get("service")))(w, from)
	})
	for _, service := range []string{"/git-upload-pack", "/git-receive-pack"} {
		mux.HandleFunc("POST "+secret+service, r.forward(service))
	}
	server := &http.Server{Handler: mux}
	r.stop = func() { r.fail(nil); _ = server.Close() }
	go func() { _ = server.Serve(listener) }()
	return r, nil
}

func (r *relay) forward(suffix string) http.HandlerFunc {
	return func(w http.ResponseWriter, from *http.Request) {
		if err := r.exchange(w, from, suffix); err != nil {
			r.fail(err)
		}
	}
}

func (r *relay) exchange(w http.ResponseWriter, from *http.Request, suffix string) error {
	req, err := http.NewRequestWithContext(r.ctx, from.Method, r.repo.Load().(string)+suffix, from.Body)
	if err != nil {
		return err
	}
	req.Header, req.ContentLength = from.Header, from.ContentLength
	req.Header.Del("Accept-Encoding")
	resp, err := r.client.Do(req)
	if _, network := errors.AsType[*net.OpError](err); network {
		return fmt.Errorf("%w: %w", ErrUnreached, err)
	} else if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	switch status := resp.StatusCode; {
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests:
		return fmt.Errorf("%w: it answers %s", ErrUnreached, resp.Status)
	case status != http.StatusOK && from.Header.Get("Authorization") != "":
		return errToken
	case status != http.StatusOK:
		return fmt.Errorf("it answers %s; only a public repository can be fetched this way, or one on GitHub with a token", resp.Status)
	}
	// As git does, stay where the first request was redirected to.
	if moved, ok := strings.CutSuffix(resp.Request.URL.String(), suffix); ok {
		r.repo.Store(moved)
	}
	w.Header().Set("Content-Type", resp.Header.Get("Content-Type"))
	// Git reports a reply that breaks off.
	if n, _ := io.CopyN(w, resp.Body, r.most); n == r.most {
		return fmt.Errorf("it has more than %d MiB", r.most>>20)
	}
	return nil
}
