package browser

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// popup stands for a tab that is about to open, among the ids of what is pending.
const popup = "popup"

// cause is what the latest action has set going.
type cause struct {
	// pending has the loading frames, requests and downloads by their ids.
	pending map[string]pending
	// since is when the action began, or last brought a new document. Requests get their time from then.
	since   time.Time
	chooser *chooser
	// downloading is set once a download has begun, and popupLoads if a popup will not stay blank.
	downloading, popupLoads bool
	responses               []toolResponse
}

type pending struct {
	until time.Time
	// what is told if the time runs out, and empty if that means nothing. address is a request's.
	what, address string
	// unanswered is set until a navigation has a response. Till then not even the old page answers.
	unanswered bool
	// answered is set once a request has its headers.
	answered bool
}

// begin forgets what earlier actions have left going.
func (d *driver) begin() {
	d.locked(func() { d.cause = cause{pending: map[string]pending{}, since: time.Now()} })
}

func (d *driver) expect(t *tab, id string, limit time.Duration, what string) {
	if t.ID == d.Current && d.cause.pending != nil {
		d.cause.pending[id] = pending{until: time.Now().Add(limit), what: what}
	}
}

func (d *driver) expectLoad(t *tab, frame string) {
	if frame != t.ID {
		d.expect(t, frame, time.Until(d.cause.since.Add(d.patience.request)), "")
	} else if t.ID == d.Current && d.cause.pending != nil {
		d.cause.pending[frame] = pending{until: time.Now().Add(d.patience.load), what: "the page is still loading", unanswered: true}
	}
}

// expectRequest leaves out an address that has outlasted a wait before, such as a long poll's.
func (d *driver) expectRequest(t *tab, id, url string) {
	address, _, _ := strings.Cut(url, "?")
	if until := d.cause.since.Add(d.patience.request); t.ID == d.Current && !d.endless[address] && time.Now().Before(until) {
		d.cause.pending[id] = pending{until: until, what: "still loading: " + clip(url, 200), address: address}
	}
}

// shorten waits no longer than this for the rest of something.
func (d *driver) shorten(id string, limit time.Duration) {
	if p, ok := d.cause.pending[id]; ok && time.Until(p.until) > limit {
		p.until = time.Now().Add(limit)
		d.cause.pending[id] = p
	}
}

// committed notes a tab's new document. The old one's requests end without a word.
func (d *driver) committed(t *tab) {
	if t.ID != d.Current {
		return
	}
	maps.DeleteFunc(d.cause.pending, func(_ string, p pending) bool { return p.address != "" })
	if p, ok := d.cause.pending[t.ID]; ok {
		p.unanswered = false
		d.cause.pending[t.ID], d.cause.since = p, time.Now()
	}
}

func (d *driver) busy() (busy bool) {
	d.locked(func() { busy = len(d.cause.pending) > 0 })
	return busy
}

// settle waits for what is pending, but for each thing only so long, and for nothing past the deadline.
func (d *driver) settle(ctx context.Context, deadline time.Time) error {
	err := d.until(ctx, func() (bool, time.Time) {
		t, now, next := d.tab(d.Current), time.Now(), deadline
		if t == nil || t.halted() {
			clear(d.cause.pending)
		}
		for _, id := range slices.Sorted(maps.Keys(d.cause.pending)) {
			if p := d.cause.pending[id]; now.Before(p.until) && now.Before(deadline) {
				next = slices.MinFunc([]time.Time{next, p.until}, time.Time.Compare)
			} else {
				d.giveUp(t, id, p)
			}
		}
		return len(d.cause.pending) == 0, next
	})
	if errors.Is(err, errSilent) { // a time ran out as it was being looked at
		return d.settle(ctx, deadline)
	}
	return err
}

func (d *driver) giveUp(t *tab, id string, p pending) {
	delete(d.cause.pending, id)
	switch {
	case p.unanswered:
		d.send(t.Session, "Page.stopLoading", nil)
		d.news.note("The server gave no answer in %v, so loading was stopped.", d.patience.load)
	case p.answered:
		return
	case p.what != "":
		d.news.say("%s", p.what)
	}
	if p.address != "" && len(d.endless) < 1000 {
		d.endless[p.address] = true
	}
}
