package kubernetes

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/belay/belay/internal/cluster/kubernetes/pod"
)

const (
	// patience bounds one request, and the wait for a pod that runs and does not answer.
	patience = time.Minute
	// firstPatience is how long an API server is waited for that has never answered: its address is more likely wrong.
	firstPatience = 20 * time.Second
	// convalescence is how long after an outage it may refuse what it should not, for want of its caches.
	convalescence = 30 * time.Second
)

// api is a client of the pods of one namespace.
type api struct {
	access
	pods   string
	client *http.Client

	answered atomic.Bool
	failed   atomic.Pointer[time.Time]
}

func newAPI(a access, namespace string) *api {
	// No proxy: the one in the environment is the way to the internet.
	transport := &http.Transport{TLSClientConfig: a.tls, MaxIdleConnsPerHost: 16, IdleConnTimeout: patience}
	return &api{access: a, pods: a.server + "/api/v1/namespaces/" + namespace + "/pods", client: &http.Client{Transport: transport}}
}

// object is a JSON object.
type object = map[string]any

// refusal is a Status that the API server has answered with.
type refusal struct {
	code    int
	Message string
}

func (r *refusal) Error() string { return "Kubernetes says: " + r.Message }

func refused(err error, code int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.code == code
}

func refusalIn(resp *http.Response) *refusal {
	text, _ := io.ReadAll(io.LimitReader(resp.Body, 16<<10))
	r := &refusal{code: resp.StatusCode}
	if json.Unmarshal(text, r) != nil {
		r.Message = strings.TrimSpace(resp.Status + " " + string(text))
	}
	return r
}

func (a *api) header() (http.Header, error) {
	header := http.Header{"User-Agent": {"belay"}}
	token, err := a.token()
	if token != "" {
		header.Set("Authorization", "Bearer "+token)
	}
	return header, err
}

// passing reports whether an error is that of an API server which is down or busy.
func (a *api) passing(err error) bool {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); err == nil || untrusted {
		return false
	}
	r, answered := errors.AsType[*refusal](err)
	switch {
	case !answered || r.code >= http.StatusInternalServerError:
		a.failed.Store(new(time.Now()))
		return true
	case r.code == http.StatusUnauthorized || r.code == http.StatusForbidden:
		failed := a.failed.Load()
		return failed != nil && time.Since(*failed) < convalescence
	}
	return r.code == http.StatusTooManyRequests
}

// call sends a request for a path below the pods, and waits out an outage. So each has to be safe to repeat.
func (a *api) call(ctx context.Context, method, path string, body, result any) error {
	for began := time.Now(); ; {
		err := a.callOnce(ctx, method, path, body, result)
		if ctx.Err() != nil || !a.passing(err) {
			return err
		} else if waited := time.Since(began); waited > pod.Grace || waited > firstPatience && !a.answered.Load() {
			return fmt.Errorf("the Kubernetes API server at %s is out of reach: %w", a.server, err)
		} else if err := pause(ctx, began); err != nil {
			return err
		}
	}
}

func (a *api) callOnce(ctx context.Context, method, path string, body, result any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var content []byte
	if body != nil {
		content, _ = json.Marshal(body) // it cannot fail on these
	}
	req, err := http.NewRequestWithContext(ctx, method, a.pods+path, bytes.NewReader(content))
	if err != nil {
		return err
	} else if req.Header, err = a.header(); err != nil {
		return err
	}
	if req.Header.Set("Content-Type", "application/json"); method == http.MethodPatch {
		req.Header.Set("Content-Type", "application/merge-patch+json")
	}
	resp, err := a.client.Do(req)
	if err != nil {
		return err
	}
	defer func() { _ = resp.Body.Close() }()
	if a.answered.Store(true); resp.StatusCode >= http.StatusMultipleChoices {
		return refusalIn(resp)
	}
	if result != nil {
		err = json.NewDecoder(resp.Body).Decode(result)
	}
	_, errRest := io.Copy(io.Discard, resp.Body) // so that the connection can be used again
	return cmp.Or(err, errRest)
}

// pause is longer the longer something has been waited for, and differs between those who wait.
func pause(ctx context.Context, began time.Time) error {
	d := min(max(time.Since(began)/10, 50*time.Millisecond), 2*time.Second)
	select {
	case <-time.After(d + rand.N(d)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
