package acp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/wait"
)

// An editor needs a session's id before there is a task. Such an id has this
// prefix, and becomes the task's key. Any other session has its task's id.
const keyPrefix = "acp-"

// page is how many sessions are listed at a time.
const page = 100

// session is a conversation that the editor has open.
type session struct {
	*view
	editor *agent
	cwd    string
	// unsaid has warnings for the first turn, as a new session can show none before.
	unsaid []string

	// floor is held for a turn, and guards what follows it.
	floor   chan struct{}
	unwatch func()
	verify  []string // the checks of a task that is yet to be made
	closed  bool

	// tuning is held while the task is made or tuned, so that no choice falls in between.
	tuning sync.Mutex
	choices
}

// setup is what the editor says of a session that it opens.
type setup struct {
	named
	Cwd        string
	MCPServers []server
}

func (a *agent) open(ctx context.Context, r *request, p setup) (object, error) {
	cwd, err := folder(p.Cwd)
	if err != nil {
		return nil, err
	}
	options := a.options.Belay
	servers, unsaid := settingsOf(p.MCPServers)
	options.Configure = func(settings *belay.Settings) { settings.MCP = merged(servers, settings.MCP) }
	client, err := belay.OpenOrConnect(ctx, options)
	if err != nil {
		return nil, err
	}
	if onServer(client) && len(servers) > 0 {
		unsaid = append(unsaid, "The editor's MCP servers are not passed on to a Belay server. Add them there with `belay mcp add`.")
	}
	s := &session{view: &view{conn: a.conn, client: client, id: p.SessionID}, editor: a, cwd: cwd, unsaid: unsaid, floor: make(chan struct{}, 1)}
	s.onTuned = s.adopt
	result := object{}
	if r.Method == "session/new" {
		s.id = keyPrefix + strings.ToLower(rand.Text())
		result["sessionId"] = s.id
	} else if err := s.load(ctx, r.Method == "session/load"); err != nil {
		return nil, errors.Join(err, client.Close())
	}
	s.listModels(ctx)
	result["modes"], result["configOptions"] = s.modeState(), s.configOptions()

	s.floor <- struct{}{} // until the editor knows of the session, nothing may be said of it
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.sessions[s.id] != nil {
		return nil, errors.Join(badParams("the session %s is being opened twice at once", s.id), client.Close())
	}
	a.sessions[s.id] = s
	r.then = func() {
		s.announce(ctx)
		s.leaveFloor()
	}
	return result, nil
}

func folder(cwd string) (string, error) {
	if !filepath.IsAbs(cwd) {
		return "", badParams("cwd has to be the full path of a folder, and is %.200q", cwd)
	} else if info, err := os.Stat(cwd); err != nil || !info.IsDir() {
		return "", badParams("cwd is %.200q, which is no folder on this machine", cwd)
	}
	return filepath.EvalSymlinks(cwd)
}

func onServer(c belay.Client) bool {
	_, remote := c.(*belay.Remote)
	return remote
}

// load takes up the session's task and, with replay set, shows all that has happened.
func (s *session) load(ctx context.Context, replay bool) error {
	t, err := find(ctx, s.client, s.id)
	if err != nil {
		return err
	}
	s.editor.release(s.id)
	if err := s.replay(ctx, t, replay); err != nil {
		return err
	}
	if s.follow(t); replay {
		s.standing(t)
	}
	return nil
}

func find(ctx context.Context, c belay.Client, id string) (belay.Task, error) {
	if !strings.HasPrefix(id, keyPrefix) {
		return c.Task(ctx, id)
	}
	tasks, err := c.Tasks(ctx)
	if i := slices.IndexFunc(tasks, func(t belay.Task) bool { return t.Key == id }); i >= 0 {
		return tasks[i], nil
	} else if err == nil {
		err = fmt.Errorf("%w: the session %.100q has been removed, or never had a prompt", belay.ErrNotFound, id)
	}
	return belay.Task{}, err
}

func sessionID(t belay.Task) string {
	if strings.HasPrefix(t.Key, keyPrefix) {
		return t.Key
	}
	return t.ID
}

func title(prompt string) string { return words.Brief(prompt, 80) }

// release ends a session's turn, and lets go of all that it holds.
func (a *agent) release(id string) {
	a.mu.Lock()
	s := a.sessions[id]
	delete(a.sessions, id)
	a.mu.Unlock()
	if s == nil {
		return
	}
	a.interrupt(id)
	_ = s.takeFloor(context.Background())
	s.closed = true
	<-s.floor
	_ = s.client.Close() // all that matters was committed
}

// takeFloor waits until the session has no turn, and stops watching its task.
func (s *session) takeFloor(ctx context.Context) error {
	select {
	case s.floor <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if s.closed {
		<-s.floor
		return context.Canceled
	}
	s.unwatch()
	return nil
}

// leaveFloor goes back to showing what is done to the task elsewhere.
func (s *session) leaveFloor() {
	var watching sync.WaitGroup
	ctx, cancel := context.WithCancel(context.Background())
	if s.unwatch = func() { cancel(); watching.Wait() }; s.taskID() != "" {
		watching.Go(func() { s.watch(ctx) })
	}
	<-s.floor
}

func (s *session) watch(ctx context.Context) {
	every := time.Second
	if onServer(s.client) {
		every *= 3
	}
	for wait.For(ctx, every) {
		ran, err := s.catchUp(ctx, true)
		if errors.Is(err, belay.ErrNotFound) {
			return
		} else if !ran {
			continue
		}
		if t, err := s.client.Task(ctx, s.taskID()); err == nil {
			s.standing(t)
		}
	}
}

// list has the tasks of the project that cwd lies in, or all, wherever they were begun.
func (a *agent) list(ctx context.Context, p struct{ Cwd, Cursor string }) (object, error) {
	client, err := belay.OpenOrConnect(ctx, a.options.Belay)
	if err != nil {
		return nil, err
	}
	defer func() { _ = client.Close() }() // it has only read
	tasks, err := client.Tasks(ctx)
	if err != nil && len(tasks) == 0 {
		return nil, err
	}
	if p.Cwd != "" {
		cwd, err := folder(p.Cwd)
		if err != nil {
			return nil, err
		}
		tasks = slices.DeleteFunc(tasks, func(t belay.Task) bool { _, inside := relative(string(t.Project), cwd); return !inside })
	}
	if p.Cursor != "" {
		before, err := time.Parse(time.RFC3339Nano, p.Cursor)
		if err != nil {
			return nil, badParams("%.100q is no cursor that Belay has given", p.Cursor)
		}
		tasks = slices.DeleteFunc(tasks, func(t belay.Task) bool { return !t.Created.Before(before) })
	}
	// Tasks of one instant, such as forks, stay on one page.
	slices.SortStableFunc(tasks, func(a, b belay.Task) int { return b.Created.Compare(a.Created) })
	result, sessions := object{}, []object{}
	for i, t := range tasks {
		if i >= page && t.Created.Before(tasks[i-1].Created) {
			result["nextCursor"] = tasks[i-1].Created.Format(time.RFC3339Nano)
			break
		}
		info := object{"sessionId": sessionID(t), "cwd": string(t.Project), "title": title(t.Prompt), "updatedAt": t.Updated}
		if sessions = append(sessions, info); p.Cwd != "" {
			info["cwd"] = p.Cwd
		}
	}
	result["sessions"] = sessions
	return result, nil
}

// remove deletes a session's task, unless that would lose work.
func (a *agent) remove(ctx context.Context, p named) (object, error) {
	client, err := belay.OpenOrConnect(ctx, a.options.Belay)
	if err != nil {
		return nil, err
	}
	defer func() { _ = client.Close() }() // all that matters was committed
	t, err := find(ctx, client, p.SessionID)
	if err == nil && t.Unapplied {
		return nil, badParams("task %s has changes or outputs that are not applied; to lose them, run `belay rm %[1]s --force`", t.ID)
	}
	if a.release(p.SessionID); err == nil && sessionID(t) == p.SessionID { // and not a prefix, or "last"
		_, err = client.Remove(ctx, t.ID, false)
	}
	if errors.Is(err, belay.ErrNotFound) {
		err = nil
	}
	return object{}, err
}
