package clone

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrUnreached marks a failure that may pass: of the network, or of the other side.
var ErrUnreached = errors.New("the repository cannot be reached")

// link runs git in a folder, with a way to a source.
type link struct {
	source Source
	ctx    context.Context
	dir    string
	env    []string
	// remote is the source as git is given it.
	remote string
	close  func()
}

func (s Source) link(ctx context.Context, dir string) (*link, error) {
	l := &link{source: s, ctx: ctx, dir: dir, remote: s.URL, close: func() {}}
	// Inside a hook or an alias, these would point at some other repository. A trace could show the token.
	l.env = slices.DeleteFunc(slices.Clone(s.Environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_CURL_VERBOSE"}, name) || strings.HasPrefix(name, "GIT_TRACE")
	})
	l.env = append(l.env, "GIT_ALLOW_PROTOCOL=https:http:ssh:file")
	if s.Through != nil {
		r, err := startRelay(ctx, s.Through, s.URL, s.MaxBytes)
		if err != nil {
			return nil, err
		}
		l.ctx, l.remote, l.close = r.ctx, r.url, r.stop
		l.env = []string{"PATH=" + os.Getenv("PATH"), "GIT_ALLOW_PROTOCOL=http", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	}
	l.env = append(l.env, "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
	if s.Token != "" {
		// An empty value drops the user's own, so that nobody else is signed in or asked to.
		header := "http." + l.remote + ".extraHeader"
		l.configure(header, "")
		l.configure(header, "Authorization: Basic "+s.login())
		l.configure("credential.helper", "")
		l.env = append(l.env, "GIT_ASKPASS=")
	}
	return l, nil
}

func (s Source) login() string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + s.Token))
}

// configure adds a setting to those in the environment.
func (l *link) configure(key, value string) {
	n := 0
	for _, entry := range l.env {
		if count, ok := strings.CutPrefix(entry, "GIT_CONFIG_COUNT="); ok {
			n, _ = strconv.Atoi(count)
		}
	}
	l.env = append(l.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value), fmt.Sprint("GIT_CONFIG_COUNT=", n+1))
}

func (l *link) fetch(ref string, options ...string) []string {
	return slices.Concat([]string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--no-auto-gc"}, options, []string{"--", l.remote, ref})
}

func (l *link) line(args ...string) (string, error) {
	out, err := l.git(nil, args...)
	return strings.TrimSpace(string(out)), err
}

func (l *link) git(stdin io.Reader, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(l.ctx, "git", append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor="}, args...)...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = l.dir, l.env, stdin, &stderr, time.Second
	out, err := cmd.Output()
	switch {
	case l.ctx.Err() != nil:
		return nil, context.Cause(l.ctx)
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("a repository needs git; install that")
	case err != nil:
		return nil, l.explain(cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
	return out, nil
}

var errToken = errors.New("there is no such repository, or the token is wrong, has expired or lacks access to its contents")

func (l *link) explain(said string) error {
	said = strings.ReplaceAll(said, l.remote, l.source.URL)
	if token := l.source.Token; token != "" {
		said = strings.NewReplacer(token, "[the token]", l.source.login(), "[the token]").Replace(said)
	}
	has := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(said, sign) })
	}
	switch unknown := has("terminal prompts disabled"); {
	case unknown && l.source.Token != "":
		return errToken
	case unknown:
		return errors.New("there is no such repository, or it is private; for a private one, use its ssh URL, a git credential helper or, on GitHub, GITHUB_TOKEN")
	case has("exists; cannot create", "directory file conflict"):
		return fmt.Errorf("another branch is in the way of that name; choose one with --push: git: %s", said)
	case has("(fetch first)", "(non-fast-forward)", "cannot lock ref", "(failed to update ref)"):
		return fmt.Errorf("%w: git: %s", ErrMoved, said)
	case has("Could not resolve host", "Failed to connect", "Connection refused", "Connection reset", "timed out", "Empty reply", "returned error: 5", "returned error: 429",
		"HTTP 5", "early EOF", "Network is unreachable", "transfer closed", "RPC failed; curl"):
		return fmt.Errorf("%w: git: %s", ErrUnreached, said)
	}
	return fmt.Errorf("git: %s", said)
}
