// Package browser drives Chromium for the agent, over the DevTools protocol.
//
// Go keeps what events tell: tabs, documents, logs, and what an action is still waiting for.
// The files in script/ run in each document, and answer for its elements.
package browser

import (
	"context"
	_ "embed" // for the guide
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/belay/belay/internal/act"
)

//go:embed guide.md
var guide string

// Kit offers the browser's tools.
func Kit() act.Kit {
	kit := act.Kit{Surface: act.Browser, Guide: guide, Apart: true}
	for _, t := range tools() {
		kit.Tools = append(kit.Tools, t.spec())
	}
	kit.Open = func(ctx context.Context, place act.Place) (act.Driver, error) { return open(ctx, place, usual()) }
	return kit
}

// patience is how long each thing is waited for.
type patience struct {
	// start is for Chromium itself, load for a document or a download, and answer for a page's own thread.
	start, load, answer time.Duration
	// request is for what a document fetches.
	request time.Duration
}

func usual() patience {
	return patience{start: time.Minute, load: 20 * time.Second, answer: 10 * time.Second, request: 5 * time.Second}
}

// state is what another process needs to go on with the same Chromium.
type state struct {
	Tabs    []*tab
	Current string
	LastTab int
	// Docs has the documents by the ids of their frames, and Sessions the tab of each session.
	Docs     map[string]*doc
	Sessions map[string]string
	// NextRef is the first number that no element has had.
	NextRef       int
	Width, Height int
	// Wary is set once fields may hold what a person has typed.
	Wary bool
}

type tab struct {
	ID, Session string
	Number      int
	URL, Title  string
	// Status is that of its document, and Failure says why there is none.
	Status  int
	Failure string
	Dialog  *dialog
	Crashed bool
	Tools   []pageTool

	// halt is closed while the tab can answer nothing: it shows a dialog, has crashed or is closed.
	halt  chan struct{}
	ready *reply
	// opener is the id of the tab that has opened it, and request that of its document's.
	opener, request  string
	console, network journal
	// errors counts those of the console that no view has mentioned.
	errors int
}

type driver struct {
	*conn
	place    act.Place
	patience patience

	mu sync.Mutex
	state
	// earlier has the documents of the last driver by their worlds, to know them again.
	earlier map[string]*doc
	// changed is closed and replaced after each event.
	changed chan struct{}
	cause   cause
	// endless has the addresses that were waited for in vain.
	endless map[string]bool
	news    news
	// downloads has the names of those under way, by their ids.
	downloads map[string]string
	// private is set from a person's input until the next call.
	private bool
	// since is when the driver was opened, if Chromium was running already.
	since   time.Time
	watcher *watcher
	// held is the button that a person is holding down.
	held string
	// lastShot stands in while a dialog keeps the page from being drawn.
	lastShot act.Picture
}

func open(ctx context.Context, place act.Place, p patience) (act.Driver, error) {
	path, err := find(ctx, place, place.Getenv)
	if err != nil {
		return nil, err
	}
	pipes, fresh, err := place.Start(ctx, program, launchLine(path, place))
	if err != nil {
		return nil, err
	}
	d := &driver{conn: newConn(pipes), place: place, patience: p, changed: make(chan struct{}), endless: map[string]bool{}, downloads: map[string]string{}}
	resumed := d.restore(place.Saved, fresh)
	go d.write()
	go d.read(d.handle)
	if resumed {
		return d, nil
	}
	// What happened while nobody listened is lost, so every target is attached anew and tells its state.
	d.send("", "Target.setAutoAttach", params{"autoAttach": false, "waitForDebuggerOnStart": false, "flatten": true})
	d.send("", "Browser.setDownloadBehavior", params{"behavior": "allow", "downloadPath": place.Home + "/downloads", "eventsEnabled": true})
	d.send("", "Target.setDiscoverTargets", params{"discover": true, "filter": []params{{"type": "page"}}})
	if err := d.await(ctx, nil, d.send("", "Target.setAutoAttach", autoAttach("page")), p.start, nil); err != nil {
		_ = pipes.Close()
		if ctx.Err() != nil {
			return nil, err
		}
		return nil, notStarted(ctx, place, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dropTabs(func(t *tab) bool { return t.Session == "" })
	return d, nil
}

// restore takes up what was saved. It reports whether the last driver's sessions go on:
// only the session that has seen a dialog open can answer it.
func (d *driver) restore(saved []byte, fresh bool) (resumed bool) {
	if json.Unmarshal(saved, &d.state) != nil {
		d.state = state{NextRef: 1, Width: 1280, Height: 720}
	}
	if fresh {
		if len(d.Tabs) > 0 {
			d.news.note("The browser was started anew, with its cookies but none of its tabs.")
		}
		d.state = state{NextRef: d.NextRef, Width: d.Width, Height: d.Height, LastTab: d.LastTab}
	}
	if !fresh { // a person may have typed since it was saved
		d.Wary, d.since = true, time.Now()
	}
	for _, t := range d.Tabs {
		t.halt = make(chan struct{})
		if t.Dialog != nil {
			resumed = true
			close(t.halt)
		}
	}
	if resumed {
		return true
	}
	d.earlier = map[string]*doc{}
	for _, known := range d.Docs {
		d.earlier[known.World] = known
	}
	for _, t := range d.Tabs {
		t.Session, t.Tools, t.Crashed = "", nil, false
	}
	d.Docs, d.Sessions = map[string]*doc{}, map[string]string{}
	return false
}

// Save leaves out addresses and titles, which may repeat what a person has typed.
func (d *driver) Save() []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.state
	s.Tabs = nil
	for _, t := range d.Tabs {
		kept := *t
		kept.URL, kept.Title = "", ""
		s.Tabs = append(s.Tabs, &kept)
	}
	data, _ := json.Marshal(s) // plain data, and JSON that has been parsed
	return data
}

func (d *driver) Close(keep bool) (err error) {
	if !keep {
		d.send("", "Browser.close", nil)
		select {
		case <-d.ended:
		case <-time.After(d.patience.answer):
		}
		ctx, cancel := context.WithTimeout(context.Background(), d.patience.answer)
		defer cancel()
		_, err = d.place.End(ctx, program)
	}
	_ = d.pipes.Close() // the other end may have done so first
	return err
}

var (
	errHalted = errors.New("the tab has stopped for a dialog, crashed or closed")
	errSilent = errors.New("the page does not answer")
)

// await decodes a reply. If it is from a tab's page, the wait ends once that cannot answer.
func (d *driver) await(ctx context.Context, from *tab, r *reply, limit time.Duration, result any) error {
	var halt chan struct{}
	if from != nil {
		d.mu.Lock()
		halt = from.halt
		d.mu.Unlock()
	}
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-r.done:
		if r.err != nil || result == nil {
			return r.err
		}
		return json.Unmarshal(r.result, result)
	case <-halt:
		return errHalted
	case <-timer.C:
		return errSilent
	case <-d.ended:
		return gone()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func gone() error { return fmt.Errorf("the browser: %w", act.ErrGone) }

// ask sends a command to a tab's page and waits for the answer.
func (d *driver) ask(ctx context.Context, t *tab, method string, args params, result any) error {
	return d.await(ctx, t, d.send(t.Session, method, args), d.patience.answer, result)
}

// until waits for a condition, which is tried under the lock after each event, or for the time that it names.
func (d *driver) until(ctx context.Context, holds func() (ok bool, deadline time.Time)) error {
	for {
		d.mu.Lock()
		ok, deadline := holds()
		changed := d.changed
		d.mu.Unlock()
		if ok {
			return nil
		} else if !time.Now().Before(deadline) {
			return errSilent
		}
		select {
		case <-changed:
		case <-time.After(time.Until(deadline)):
		case <-d.ended:
			return gone()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// within is until with one deadline.
func (d *driver) within(ctx context.Context, limit time.Duration, holds func() bool) error {
	deadline := time.Now().Add(limit)
	return d.until(ctx, func() (bool, time.Time) { return holds(), deadline })
}

// locked runs a function under the lock.
func (d *driver) locked(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}
