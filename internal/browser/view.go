package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/act"
)

const (
	// partSize is how many bytes of a page one result has.
	partSize = 10_000
	// viewSize leaves room for refs and frames, which the script cannot count.
	viewSize = partSize * 13 / 10
	mostNews = 8
)

// news is what has happened since the last result.
type news struct {
	// notes are the driver's own words. In sayings a page has had a part.
	notes, sayings []string
	downloads      []string
}

func tell(list *[]string, format string, args ...any) {
	if text := fmt.Sprintf(format, args...); len(*list) < mostNews && !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

func (n *news) note(format string, args ...any) { tell(&n.notes, format, args...) }
func (n *news) say(format string, args ...any)  { tell(&n.sayings, format, args...) }

// observe waits for what is pending and looks, and again if that has shown more to be pending.
func (d *driver) observe(ctx context.Context, q query) (act.Outcome, error) {
	const mostRounds = 8
	deadline, stopped := time.Now().Add(d.patience.load+d.patience.request), false
	for round := 1; ; round++ {
		if err := d.settle(ctx, deadline); err != nil {
			return act.Outcome{}, err
		}
		t := d.current()
		if t == nil {
			return d.outcome(nil, sight{}, q), nil
		}
		s, err := d.look(ctx, t, q)
		again := round < mostRounds
		switch {
		case again && (errors.Is(err, errMoved) || d.current() != t || d.busy() && time.Now().Before(deadline)):
		case err == nil || errors.Is(err, errHalted):
			return d.outcome(t, s, q), nil
		case errors.Is(err, errSilent) && !stopped:
			stopped = true
			d.interrupt(ctx, t)
		case errors.Is(err, errSilent) || errors.Is(err, errMoved):
			d.locked(func() {
				d.news.note("The page does not hold still, or does not answer. browser/open with new_tab leaves it behind.")
			})
			return d.outcome(t, s, q), nil
		default:
			return act.Outcome{}, err
		}
	}
}

// interrupt stops whatever keeps a page from answering.
func (d *driver) interrupt(ctx context.Context, t *tab) {
	d.send(t.Session, "Page.stopLoading", nil)
	_ = d.ask(ctx, t, "Runtime.terminateExecution", nil, nil) // the next look shows whether it has helped
	d.locked(func() {
		d.news.note("The page did not answer for %v, so its running script was stopped. It may no longer work as it should.", d.patience.answer)
	})
}

// outcome words a sight, with the news.
func (d *driver) outcome(t *tab, s sight, q query) act.Outcome {
	d.mu.Lock()
	defer d.mu.Unlock()
	var o act.Outcome
	var lines []string
	if t == nil {
		d.news.note("No page is open.")
	} else {
		if s.URL != "" && !isErrorPage(s.URL) {
			t.URL, t.Title = s.URL, s.Title
		}
		o.Site, lines = t.URL, d.page(t, s, q)
	}
	o.Note, o.Downloads = strings.Join(d.news.notes, " "), d.news.downloads
	o.View = strings.Join(append(d.news.sayings, lines...), "\n")
	d.news = news{}
	return o
}

func (d *driver) page(t *tab, s sight, q query) []string {
	head := strings.TrimSpace(quoted(t.Title, 150) + " " + clip(t.URL, 300))
	if t.Status >= 400 {
		head += fmt.Sprint(" HTTP ", t.Status)
	}
	lines := append([]string{head}, d.otherTabs()...)
	switch {
	case t.Crashed:
		d.news.note("The tab has crashed. browser/open loads a page again.")
		return lines
	case t.Dialog != nil:
		d.news.note("The page waits for an answer to its dialog: use browser/dialog.")
		return append(lines, t.Dialog.line())
	case isErrorPage(s.URL):
		d.news.note("The page could not be loaded: %s", explain(t.Failure))
		return lines
	}
	if t.errors > 0 {
		d.news.note("New errors in browser/console: %d.", t.errors)
		t.errors = 0
	}
	shown, more := cutPart(s.Lines, 1, viewSize)
	if q.part > 0 {
		shown, more = cutPart(s.Lines, q.part, partSize)
	}
	switch {
	case q.part == 0 && (s.Near || more):
		d.news.note("The page is long, so this is what is on or near screen %d of %d. Use browser/scroll, or browser/read with find or part.", s.Screen, max(s.Screens, s.Screen))
	case q.part > 0 && len(shown) == 0:
		d.news.note("Nothing is there.")
	case q.part > 0 && (more || s.Cut):
		d.news.note("There is more in part %d.", q.part+1)
	}
	if q.part == 0 {
		lines = append(lines, t.toolLines()...)
	}
	return append(lines, shown...)
}

// cutPart returns the lines that begin in one part of all the bytes.
func cutPart(lines []string, part, size int) (shown []string, more bool) {
	at := 0
	for _, line := range lines {
		if at >= part*size {
			return shown, true
		} else if at >= (part-1)*size {
			shown = append(shown, line)
		}
		at += len(line) + 1
	}
	return shown, false
}

// refuse says why nothing was done, with a fresh view. said is a page's part in that.
func (d *driver) refuse(ctx context.Context, r act.Refusal, said string) error {
	d.begin()
	o, err := d.observe(ctx, query{})
	if err != nil {
		return err
	}
	d.locked(func() { d.news.downloads = append(o.Downloads, d.news.downloads...) })
	r.Suggestion, r.View = strings.TrimSpace(o.Note+" "+r.Suggestion), strings.TrimSpace(said+"\n"+o.View)
	return &r
}

// clip makes one line of at most so many characters.
func clip(text string, most int) string {
	short := []rune(text[:min(len(text), 4*most+4)])
	if len(short) > most {
		short = append(short[:most], '…')
	}
	return strings.Join(strings.FieldsFunc(string(short), func(r rune) bool { return r == ' ' || !strconv.IsGraphic(r) }), " ")
}

// quoted is a page's text, which cannot pass for a line of the view's own. It is empty for none.
func quoted(text string, most int) string {
	if text == "" {
		return ""
	}
	return strconv.QuoteToGraphic(clip(text, most))
}

// explain adds the likely cause to one of Chromium's network errors.
func explain(failure string) string {
	switch failure {
	case "net::ERR_CONNECTION_REFUSED", "net::ERR_EMPTY_RESPONSE":
		return failure + ". Is the server running, and on that port?"
	case "net::ERR_TUNNEL_CONNECTION_FAILED":
		return failure + ". The host is not allowed, or cannot be reached."
	case "net::ERR_INVALID_AUTH_CREDENTIALS":
		return failure + ". It wants HTTP authentication, for which this browser has no prompt."
	case "net::ERR_UNSAFE_PORT":
		return failure + ". Browsers refuse that port, so serve on another."
	}
	return cmp.Or(failure, "no reason was given") + "."
}
