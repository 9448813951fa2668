package server

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/belay/belay"
)

// The files of the owner's data folder that lead to a server. The address counts only while
// the lock is held, as another program may have the port by now, and must not get the token.
const (
	addressFile = "server-address"
	addressLock = "server-address.lock"
	tokenFile   = "server-token"
)

// advertise lets Find find the server, unless another of this home was first.
func (s *Server) advertise(addr net.Addr) (withdraw func()) {
	data := s.owner.Client().Home().Data
	lock := flock.New(filepath.Join(data, addressLock))
	if first, _ := lock.TryLock(); first && os.WriteFile(filepath.Join(data, addressFile), []byte(addr.String()), 0o600) != nil {
		_ = lock.Unlock()
	}
	return func() { _ = lock.Close() }
}

// Running is a server on this machine, as its owner reaches it.
type Running struct{ address, token string }

// Find returns the server that runs on a data folder, or nil. The token is the owner's, if it was given one.
func Find(data, token string) *Running {
	lock := flock.New(filepath.Join(data, addressLock))
	defer func() { _ = lock.Close() }()
	if free, err := lock.TryRLock(); free || err != nil {
		return nil
	}
	address, _ := os.ReadFile(filepath.Join(data, addressFile))
	kept, _ := os.ReadFile(filepath.Join(data, tokenFile))
	return &Running{string(address), cmp.Or(token, strings.TrimSpace(string(kept)))}
}

// Connect returns a client of it.
func (r *Running) Connect(opts belay.Options) (*belay.Remote, error) {
	host, port, _ := net.SplitHostPort(r.address)
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return belay.Connect("http://"+net.JoinHostPort(host, port), r.token, opts)
}

// SignInLink returns a link that signs a browser in as the owner, once.
func (r *Running) SignInLink(ctx context.Context) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+r.address+prefix+"/sign-in/link", nil)
	if err != nil {
		return "", err
	}
	req.Header.Set("Authorization", "Bearer "+r.token)
	resp, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: silence}).Do(req) // by no proxy
	if err != nil {
		return "", err
	}
	defer func() { _ = resp.Body.Close() }()
	if resp.StatusCode == http.StatusUnauthorized {
		return "", errors.New("the server that is running has another token; set BELAY_TOKEN as it was set for that")
	}
	var answer struct{ Link, Detail string }
	if err := json.NewDecoder(resp.Body).Decode(&answer); err != nil || answer.Link == "" {
		return "", fmt.Errorf("the server gave no sign-in link: %s %s", resp.Status, answer.Detail)
	}
	return answer.Link, nil
}
