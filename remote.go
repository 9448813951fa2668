package belay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"unicode"

	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/remote"
)

// Remote is the Client whose tasks run on a server, on copies of this machine's
// folders. It uses only the public HTTP API, and its errors are those of Local.
type Remote struct {
	link    *remote.Link
	home    config.Home
	options Options
	// asked has the last event of each task that has stopped for the person who attends it here.
	asked sync.Map
	// listed has the proposals for skills of this machine's projects, as Proposals has returned them.
	listed sync.Map
}

var _ Client = (*Remote)(nil)

// ErrUnreached says that a server has not answered, so what it has done is not known.
var ErrUnreached = remote.ErrUnreached

// Connect returns a client of the server at an address, which has to be https or on
// loopback. It sends nothing yet. Of the options, Home, Environ and Notice count.
func Connect(address, token string, opts Options) (*Remote, error) {
	home, _, err := opts.settle()
	if err != nil {
		return nil, err
	}
	conn := &remote.Conn{Token: strings.TrimSpace(token), Known: map[string]error{
		"invalid": ErrInvalid, "too_large": ErrInvalid, "key_reused": ErrInvalid, "folder": ErrInvalid, "policy": ErrInvalid,
		"not_found": ErrNotFound, "subagent": ErrSubagent, "busy": ErrBusy, "unapplied": ErrUnapplied, "disk_full": ErrDiskFull,
		"needs_consent": ErrNeedsConsent, "check_failed": ErrCheckFailed, "not_applied": ErrNotApplied, "stale": ErrStale,
	}}
	switch conn.URL, err = remote.Address(address); {
	case err != nil:
		return nil, invalid(err)
	case conn.Token == "":
		return nil, invalid(fmt.Errorf("there is no token for %s; give one with `belay login %[1]s`, or as BELAY_TOKEN", conn.URL))
	case strings.ContainsFunc(conn.Token, func(r rune) bool { return unicode.IsControl(r) || r > unicode.MaxASCII }):
		return nil, invalid(errors.New("that is no token: it has a line break, or another odd character"))
	}
	return &Remote{link: &remote.Link{Conn: conn, Data: home.Data, Notice: opts.Notice}, home: home, options: opts}, nil
}

// Close does nothing, as a Remote holds nothing open.
func (r *Remote) Close() error { return nil }

// User says whom the server takes the token for.
func (r *Remote) User(ctx context.Context) (string, error) {
	me, err := call[struct{ User, Name string }](ctx, r, nil, "GET /me")
	return cmp.Or(me.Name, me.User), err
}

// Call makes a request that only a server answers, such as "GET /chat". The route is a format, with
// texts to escape into it. The answer is decoded into out, unless that is nil.
func (r *Remote) Call(ctx context.Context, in, out any, route string, texts ...string) error {
	answer, err := named[json.RawMessage](ctx, r, in, route, texts...)
	if err != nil || out == nil {
		return err
	}
	return json.Unmarshal(answer, out)
}

// call makes a request whose route is a format, with texts to escape into it.
func call[Out any](ctx context.Context, r *Remote, in any, route string, texts ...string) (Out, error) {
	return remote.Call[Out](ctx, r.link.Conn, remote.Path(route, texts...), in)
}

// named is call for something other than a task, whose absence is no ErrNotFound.
func named[Out any](ctx context.Context, r *Remote, in any, route string, texts ...string) (Out, error) {
	out, err := call[Out](ctx, r, in, route, texts...)
	if errors.Is(err, ErrNotFound) {
		err = invalid(errors.New(err.Error()))
	}
	return out, err
}

// object is a JSON object.
type object = map[string]any

// sent is a working folder of this machine's, and where its project's copy lies on the server.
type sent struct{ root, rel, copied string }

func (s sent) dir() string { return path.Join(s.copied, s.rel) }

// send brings some of the copy of the project that dir lies in up to date.
func (r *Remote) send(ctx context.Context, dir string, extent remote.Extent) (s sent, err error) {
	if s.root, s.rel, err = project.Locate(cmp.Or(dir, ".")); err != nil {
		return s, invalid(err)
	}
	s.copied, err = r.link.Send(ctx, s.root, extent)
	return s, err
}

// place returns the copy's path for a command that also works outside of any project, where it is "".
func (r *Remote) place(ctx context.Context, dir string, extent remote.Extent) (string, error) {
	s, err := r.send(ctx, dir, extent)
	if s.root == "" {
		return "", nil
	}
	return s.copied, err
}

// inPlace is named for a route whose last text is the copy of dir's project, if there is one.
func inPlace[Out any](ctx context.Context, r *Remote, dir string, in any, route string, texts ...string) (out Out, err error) {
	copied, err := r.place(ctx, dir, remote.Settings)
	if err != nil {
		return out, err
	}
	return named[Out](ctx, r, in, route, append(texts, copied)...)
}

// here lends use the in-process client, for what only reads or writes this machine's files.
func here[T any](ctx context.Context, r *Remote, use func(*Local) (T, error)) (none T, err error) {
	c, err := Open(ctx, r.options)
	if err != nil {
		return none, err
	}
	defer func() { _ = c.Close() }() // all that matters was committed
	return use(c)
}

// origin returns the folder that a project on the server is a copy of, if that is on this machine.
func (r *Remote) origin(project string) string { return cmp.Or(r.link.Origin(project), project) }

// Settings are this machine's: no server says whether a task is applied unasked.
func (r *Remote) Settings(context.Context, Task) Settings {
	_, getenv, _ := r.options.settle()
	settings, _ := config.Load(r.home, getenv) // what cannot be read adds nothing
	return settings
}

// Models implements Client.
func (r *Remote) Models(ctx context.Context) ([]ModelInfo, error) {
	list, err := call[struct {
		Models  []ModelInfo
		Problem string
	}](ctx, r, nil, "GET /models")
	if err == nil && len(list.Models) == 0 && list.Problem != "" {
		err = errors.New(list.Problem)
	}
	return list.Models, err
}

// Doctor says whether the server is reached, and then what its own doctor finds.
func (r *Remote) Doctor(ctx context.Context, dir string) []Finding {
	user, err := r.User(ctx)
	if err != nil {
		return []Finding{{"server", false, err.Error()}}
	}
	findings := []Finding{{"server", true, fmt.Sprintf("%s, as %s; all below is the server's", r.link.URL, user)}}
	theirs, err := inPlace[struct{ Findings []Finding }](ctx, r, dir, nil, "POST /doctor?dir=%s")
	if err != nil {
		return append(findings, Finding{"doctor", false, err.Error()})
	}
	return append(findings, theirs.Findings...)
}

// Refresh implements Client.
func (r *Remote) Refresh(dir string) (int, error) {
	ctx := context.Background()
	s, err := r.send(ctx, dir, remote.Bare)
	if err != nil {
		return 0, err
	}
	refreshed, err := call[struct{ Discarded int }](ctx, r, nil, "POST /project/refresh?dir=%s", s.copied)
	return refreshed.Discarded, err
}

// Prune does nothing: a server removes its own old tasks.
func (r *Remote) Prune(context.Context) ([]string, error) { return nil, nil }

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
