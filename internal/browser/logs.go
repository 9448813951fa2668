package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/act"
)

const longestLog = 500

// journal is the end of a tab's console, or of its requests.
type journal struct{ entries []*entry }

type entry struct {
	// id is a request's, and result how that has ended.
	id, text, result string
	bad              bool
	repeats          int
}

func (j *journal) add(e entry) {
	if n := len(j.entries); n > 0 && e.id == "" && j.entries[n-1].text == e.text {
		j.entries[n-1].repeats++
		return
	}
	if len(j.entries) == longestLog { // errors are the last to go
		i := max(0, slices.IndexFunc(j.entries, func(e *entry) bool { return !e.bad }))
		j.entries = slices.Delete(j.entries, i, i+1)
	}
	j.entries = append(j.entries, &e)
}

// end notes how a request has ended.
func (j *journal) end(id, result string, bad bool) {
	for _, e := range slices.Backward(j.entries) {
		if e.id == id {
			e.result, e.bad = result, bad
			return
		}
	}
}

// lines returns the latest that fit in a result, and how many earlier ones do not.
func (j *journal) lines(a args) (lines []string, left int) {
	room := partSize
	for _, e := range slices.Backward(j.entries) {
		line := strings.TrimSpace(e.result + " " + e.text)
		if e.repeats > 0 {
			line += fmt.Sprintf(" (%d times)", e.repeats+1)
		}
		if a.Errors && !e.bad || !strings.Contains(strings.ToLower(line), strings.ToLower(a.Find)) {
			continue
		}
		if room -= len(line); room < 0 {
			left++
		} else {
			lines = append(lines, line)
		}
	}
	slices.Reverse(lines)
	return lines, left
}

// remote is a value of the page's.
type remote struct {
	Type, Subtype, Description string
	Value                      json.RawMessage
	Preview                    struct {
		Properties []struct{ Name, Value string }
	}
}

func (r remote) String() string {
	var text string
	if r.Type == "string" && json.Unmarshal(r.Value, &text) == nil {
		return text
	} else if r.Subtype == "error" || len(r.Preview.Properties) == 0 {
		return cmp.Or(r.Description, string(r.Value), r.Type)
	}
	var parts []string
	for _, p := range r.Preview.Properties {
		parts = append(parts, p.Name+": "+p.Value)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

// source is a place in a script, with lines counted from 0.
type source struct {
	URL        string
	LineNumber int
}

func (s source) String() string {
	if s.URL == "" {
		return ""
	}
	return fmt.Sprintf(" at %s:%d", clip(s.URL, 200), s.LineNumber+1)
}

type networkEvent struct {
	RequestID, Type, FrameID, ErrorText string
	Canceled                            bool
	Request                             struct{ URL, Method string }
	Response, RedirectResponse          struct{ Status int }
}

func (d *driver) logEvent(t *tab, m message) {
	// What comes while a person is at work is theirs, and so may be what Chromium repeats to a new session.
	log := func(level, text, where string, at float64) {
		if d.private || at < float64(d.since.UnixMilli()) {
			return
		}
		if level == "assert" {
			level = "error"
		}
		if t.console.add(entry{text: level + " " + quoted(text, 600) + where, bad: level == "error"}); level == "error" {
			t.errors++
		}
	}
	switch m.Method {
	case "Runtime.consoleAPICalled":
		on(m, func(e struct {
			Type       string
			Args       []remote
			Timestamp  float64
			StackTrace struct{ CallFrames []source }
		}) {
			var words []string
			for _, arg := range e.Args {
				words = append(words, arg.String())
			}
			log(e.Type, strings.Join(words, " "), append(e.StackTrace.CallFrames, source{})[0].String(), e.Timestamp)
		})
	case "Runtime.exceptionThrown":
		on(m, func(e struct {
			Timestamp        float64
			ExceptionDetails struct {
				source
				Text      string
				Exception remote
			}
		}) {
			x := e.ExceptionDetails
			log("error", x.Text+" "+x.Exception.String(), x.String(), e.Timestamp)
		})
	case "Log.entryAdded":
		on(m, func(e struct {
			Entry struct {
				Level, Text, URL string
				Timestamp        float64
			}
		}) {
			if x := e.Entry; x.Level != "verbose" && !isIcon(x.URL) {
				log(x.Level, x.Text, strings.TrimRight(" "+clip(x.URL, 200), " "), x.Timestamp)
			}
		})
	case "Network.requestWillBeSent", "Network.responseReceived", "Network.loadingFinished", "Network.loadingFailed":
		on(m, func(e networkEvent) { d.networkEvent(t, m.Method, e) })
	}
}

// isIcon reports whether an address is the one that Chromium tries on every site.
func isIcon(url string) bool { return strings.HasSuffix(url, "/favicon.ico") }

func (d *driver) networkEvent(t *tab, method string, e networkEvent) {
	page := e.Type == "Document" && e.FrameID == t.ID
	switch method {
	case "Network.requestWillBeSent":
		if status := e.RedirectResponse.Status; status != 0 {
			t.network.end(e.RequestID, fmt.Sprint(status), false)
		} else if page {
			t.console, t.network, t.errors, t.Status, t.request = journal{}, journal{}, 0, 0, e.RequestID
		}
		if !strings.HasPrefix(e.Request.URL, "http") || isIcon(e.Request.URL) {
			return
		}
		if !d.private {
			t.network.add(entry{id: e.RequestID, result: "pending", text: e.Request.Method + " " + clip(e.Request.URL, 300)})
		}
		if slices.Contains([]string{"XHR", "Fetch", "Script", "Stylesheet"}, e.Type) {
			d.expectRequest(t, e.RequestID, e.Request.URL)
		}
	case "Network.responseReceived":
		if t.network.end(e.RequestID, fmt.Sprint(e.Response.Status), e.Response.Status >= 400); page {
			t.Status = e.Response.Status
		}
		d.answered(e.RequestID)
	case "Network.loadingFailed":
		if e.RequestID == t.request && !e.Canceled {
			t.Failure = e.ErrorText
		}
		if !e.Canceled {
			t.network.end(e.RequestID, e.ErrorText, true)
		}
		fallthrough
	default:
		delete(d.cause.pending, e.RequestID)
	}
}

// answered waits only a little for a body, which never ends if it is a stream or the page does not read it.
func (d *driver) answered(id string) {
	if p, ok := d.cause.pending[id]; ok && p.address != "" {
		p.answered = true
		d.cause.pending[id] = p
		d.shorten(id, time.Second)
	}
}

func (d *driver) planConsole(ctx context.Context, a args) (act.Action, deed, error) {
	return d.planLog(ctx, a, func(t *tab) *journal { t.errors = 0; return &t.console })
}

func (d *driver) planNetwork(ctx context.Context, a args) (act.Action, deed, error) {
	return d.planLog(ctx, a, func(t *tab) *journal { return &t.network })
}

func (d *driver) planLog(ctx context.Context, a args, of func(*tab) *journal) (act.Action, deed, error) {
	t, site, err := d.numbered(ctx, 0)
	if err != nil {
		return act.Action{}, nil, err
	}
	return looking(func(context.Context) (act.Outcome, error) {
		d.mu.Lock()
		defer d.mu.Unlock()
		lines, left := of(t).lines(a)
		o := act.Outcome{Site: site, View: strings.Join(lines, "\n")}
		if left > 0 {
			o.Note = fmt.Sprintf("%d earlier lines are left out: narrow it with errors or find.", left)
		} else if len(lines) == 0 {
			o.Note = "Nothing has been logged."
		}
		return o, nil
	})
}
