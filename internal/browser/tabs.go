package browser

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/act"
)

const mostTabs = 12

func (d *driver) current() (t *tab) {
	d.locked(func() { t = d.tab(d.Current) })
	return t
}

// site is the address of the current tab.
func (d *driver) site() (address string) {
	if t := d.current(); t != nil {
		d.locked(func() { address = t.URL })
	}
	return address
}

// front makes a tab the current one.
func (d *driver) front(t *tab) {
	d.Current = t.ID
	d.send(t.Session, "Page.bringToFront", nil)
	d.cast()
}

// opened follows a new tab, if it is the only one or the current page has opened it.
func (d *driver) opened(t *tab) {
	_, awaited := d.cause.pending[popup]
	delete(d.cause.pending, popup)
	switch {
	case len(d.Tabs) > mostTabs:
		d.send("", "Target.closeTarget", params{"targetId": t.ID})
		d.news.note("A new tab was closed, as there are %d already.", mostTabs)
	case d.tab(d.Current) == nil:
		d.front(t)
	case awaited || t.opener == d.Current:
		d.news.note("The page has opened tab %d, which is now the current one.", t.Number)
		clear(d.cause.pending)
		d.front(t)
		if d.expect(t, t.ID, time.Second, ""); d.cause.popupLoads {
			d.expect(t, t.ID, d.patience.request, "")
		}
	}
}

// dropTabs forgets tabs. If the current one is among them, its opener or the newest takes its place.
func (d *driver) dropTabs(which func(*tab) bool) {
	was := d.tab(d.Current)
	d.Tabs = slices.DeleteFunc(d.Tabs, func(t *tab) bool {
		if !which(t) {
			return false
		}
		t.stop()
		for session, id := range d.Sessions {
			if id == t.ID {
				d.dropSession(session)
			}
		}
		return true
	})
	if was == nil || d.tab(d.Current) != nil {
		return
	}
	clear(d.cause.pending)
	d.news.note("Tab %d is closed.", was.Number)
	if t := d.tab(was.opener); t != nil {
		d.front(t)
	} else if len(d.Tabs) > 0 {
		d.front(d.Tabs[len(d.Tabs)-1])
	}
}

func (d *driver) otherTabs() (lines []string) {
	for _, t := range d.Tabs {
		if t.ID != d.Current {
			lines = append(lines, fmt.Sprintf("other tab %d %s %s", t.Number, quoted(t.Title, 60), clip(t.URL, 100)))
		}
	}
	return lines
}

func isLocal(u *url.URL) bool {
	host := strings.ToLower(u.Hostname())
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || net.ParseIP(host) != nil
}

// address completes a URL as an address bar would. It refuses the schemes that lead into the browser or its files.
func address(given string) (string, error) {
	given = strings.TrimSpace(given)
	if given == "about:blank" {
		return given, nil
	}
	if bare, err := url.Parse("//" + given); err == nil && bare.Hostname() != "" && !strings.HasSuffix(bare.Host, ":") && bare.User == nil {
		scheme := "https://"
		if isLocal(bare) {
			scheme = "http://"
		}
		given = scheme + given
	}
	u, err := url.Parse(given)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return "", &act.Refusal{Code: "bad_url", Message: "the browser opens only http and https addresses",
			Suggestion: "To see a file of yours, serve its folder (python3 -m http.server 8000) and open http://localhost:8000/."}
	}
	return u.String(), nil
}

func (d *driver) planOpen(_ context.Context, a args) (act.Action, deed, error) {
	to, err := address(a.URL)
	return act.Action{Kind: act.Open, URL: to}, func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		t, err := d.tabFor(ctx, a.NewTab)
		if err != nil {
			return act.Outcome{}, err
		}
		var result struct {
			ErrorText, LoaderID string
			IsDownload          bool
		}
		u, _ := url.Parse(to) // as address has
		// The task's own files change from one look to the next, and simple servers let them be cached.
		d.send(t.Session, "Network.setCacheDisabled", params{"cacheDisabled": isLocal(u)})
		d.locked(func() { d.expectLoad(t, t.ID) })
		err = d.await(ctx, t, d.send(t.Session, "Page.navigate", params{"url": to}), d.patience.load, &result)
		if refused(err) {
			return act.Outcome{}, invalid("%v", err)
		}
		d.locked(func() {
			switch {
			case result.IsDownload:
				d.expectDownload(t)
			case result.ErrorText == "net::ERR_ABORTED":
				d.news.note("That address gave no page, so the tab is as it was.")
			case result.ErrorText != "":
				t.Failure = result.ErrorText
			}
			if err == nil && result.LoaderID == "" { // only the fragment differs
				delete(d.cause.pending, t.ID)
			}
		})
		return d.observe(ctx, query{})
	}, err
}

// tabFor returns a tab to load a page in. One that cannot answer is replaced.
func (d *driver) tabFor(ctx context.Context, another bool) (t *tab, err error) {
	old, count := d.current(), 0
	if d.locked(func() { count = len(d.Tabs) }); another && count >= mostTabs {
		return nil, &act.Refusal{Code: "too_many_tabs", Message: fmt.Sprint("there are ", mostTabs, " tabs already"), Suggestion: "Close one with browser/close_tab."}
	}
	if old != nil && !another {
		err := d.await(ctx, old, d.send(old.Session, "Runtime.evaluate", params{"expression": "0"}), d.patience.answer/4, nil)
		if !errors.Is(err, errHalted) && !errors.Is(err, errSilent) {
			return old, nil
		}
		if err := d.closeTab(ctx, old); err != nil {
			return nil, err
		}
	}
	var made struct{ TargetID string }
	if err := d.await(ctx, nil, d.send("", "Target.createTarget", params{"url": "about:blank"}), d.patience.start, &made); err != nil {
		return nil, errors.Join(gone(), err)
	}
	if err := d.within(ctx, d.patience.start, func() bool { t = d.tab(made.TargetID); return t != nil }); err != nil {
		return nil, err
	}
	err = d.await(ctx, t, t.ready, d.patience.start, nil)
	d.locked(func() { d.front(t) })
	d.begin()
	return t, err
}

func (d *driver) closeTab(ctx context.Context, t *tab) error {
	err := d.await(ctx, nil, d.send("", "Target.closeTarget", params{"targetId": t.ID}), d.patience.answer, nil)
	if err != nil && !refused(err) {
		return errors.Join(gone(), err)
	}
	d.locked(func() { d.dropTabs(func(other *tab) bool { return other == t }) })
	return nil
}

// numbered returns a tab and its address. Number 0 is the current one.
func (d *driver) numbered(ctx context.Context, number int) (t *tab, address string, err error) {
	d.locked(func() {
		if i := slices.IndexFunc(d.Tabs, func(t *tab) bool { return t.Number == number || number == 0 && t.ID == d.Current }); i >= 0 {
			t, address = d.Tabs[i], d.Tabs[i].URL
		}
	})
	if t == nil {
		err = d.refuse(ctx, act.Refusal{Code: "no_tab", Message: "there is no such tab", Suggestion: "A view lists the other tabs."}, "")
	}
	return t, address, err
}

func (d *driver) planSwitch(ctx context.Context, a args) (act.Action, deed, error) {
	t, site, err := d.numbered(ctx, a.Tab)
	return act.Action{Kind: act.Open, Site: site}, func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		d.locked(func() { d.front(t) })
		return d.observe(ctx, query{})
	}, err
}

func (d *driver) planClose(ctx context.Context, a args) (act.Action, deed, error) {
	t, site, err := d.numbered(ctx, a.Tab)
	return act.Action{Kind: act.Open, Site: site}, func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		if err := d.closeTab(ctx, t); err != nil {
			return act.Outcome{}, err
		}
		return d.observe(ctx, query{})
	}, err
}

func (d *driver) planBack(ctx context.Context, _ args) (act.Action, deed, error) {
	t, _, err := d.usable(ctx)
	if err != nil {
		return act.Action{}, nil, err
	}
	var history struct {
		CurrentIndex int
		Entries      []struct {
			ID  int
			URL string
		}
	}
	if err := d.ask(ctx, t, "Page.getNavigationHistory", nil, &history); err != nil {
		return act.Action{}, nil, d.miss(ctx, spot{}, err)
	}
	if history.CurrentIndex < 1 || history.Entries[history.CurrentIndex-1].URL == "about:blank" {
		return act.Action{}, nil, d.refuse(ctx, act.Refusal{Code: "no_history", Message: "this tab has shown no page before", Suggestion: "Use browser/open."}, "")
	}
	entry := history.Entries[history.CurrentIndex-1]
	return act.Action{Kind: act.Open, URL: entry.URL}, func(ctx context.Context, _ act.Action) (act.Outcome, error) {
		d.locked(func() { d.expect(t, t.ID, time.Second, "") })
		d.send(t.Session, "Page.navigateToHistoryEntry", params{"entryId": entry.ID})
		return d.observe(ctx, query{})
	}, nil
}
