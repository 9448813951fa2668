package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/store/storetest"
	"github.com/belay/belay/test/rig"
)

// stall is a reply that begins, and never ends.
func stall(text string) modeltest.Step {
	return modeltest.Give(modeltest.Answer{Text: text, Stall: true})
}

// draft reads the reply in progress until it has the given text, and returns the events that came before.
func draft(t testing.TB, stream *rig.Stream, want string) (ids []string) {
	t.Helper()
	for text := ""; text != want; {
		m, ok := stream.Next()
		var d belay.Draft
		if !ok || json.Unmarshal([]byte(m.Data), &d) != nil {
			t.Fatalf("the stream ended with the draft %q", text)
		} else if m.Name != "delta" {
			ids, text = append(ids, m.ID), ""
		} else if rig.Equal(t, m.ID, ""); d.Reset {
			text = d.Text
		} else {
			text += d.Text
		}
	}
	return ids
}

func TestAWatcherCatchesUpWithNothingMissingOrDoubled(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(rig.Bash("true"), stall("Half a reply"))
	s := r.Serve()
	at := "/tasks/" + s.Submit("go").ID
	all := draft(t, s.Watch(at+"/events"), "Half a reply")
	for i, id := range all {
		rig.Equal(t, id, fmt.Sprint(i+1))
	}
	again := s.Watch(at+"/events?summaries=true&until=never", "Last-Event-ID", "3")
	rig.Equal(t, strings.TrimSpace(strings.Join(draft(t, again, "Half a reply"), " ")), strings.Join(all[3:], " "))
	s.Call(422, "GET "+at+"/events?after=1000", nil)

	rig.Equal(t, rig.JSON[belay.Task](s, 200, "POST "+at+"/pause", nil).State, belay.Paused)
	again.Until(`"reason":"paused by the user","verified"`)
	rig.Lacks(t, s.Call(200, "GET "+at+"/events", nil), "Half a reply")
	s.Call(200, "DELETE "+at, nil)
	again.Until("not_found")
}

func TestAWatcherThatReadsNothingHoldsNoTaskUp(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(stall("thinking"))
	s := r.Serve()
	at := "/tasks/" + s.Submit("go").ID
	slow := s.Watch(at + "/events")
	draft(t, slow, "thinking")
	for range 3 { // more than the sockets between them hold
		s.Call(200, "POST "+at+"/send", rig.Object{"text": strings.Repeat("a", belay.MaxText)})
	}
	rig.Equal(t, rig.JSON[belay.Task](s, 200, "POST "+at+"/pause", nil).State, belay.Paused)
	rig.Equal(t, strings.Count(fmt.Sprint(slow.Until(`"type":"stopped"`)), `"type":"said"`), 3)
}

func TestAWatchedTaskHoldsAConnectionForApproval(t *testing.T) {
	t.Parallel()
	r, watched := rig.New(t, nil), make(chan struct{})
	r.Internet(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the page") }))
	r.Model.Add(rig.Meanwhile(func() { <-watched }, rig.Bash("git ls-remote https://site.onion/a")), modeltest.Say("Done."), rig.Bash("git ls-remote https://other.site.onion/a"))
	s := r.Serve()
	id := s.Submit("go").ID
	stream := s.Watch("/tasks/" + id + "/events")
	close(watched)
	stream.Until(`"type":"requested"`)
	s.Call(200, "POST /tasks/"+id+"/decide", rig.Object{"answer": "once"})
	rig.Lacks(t, fmt.Sprint(stream.Until(`"state":"done"`)), "forbidden", "needs-input")
	_, open := stream.Next()
	rig.Equal(t, open, false)

	s.Call(200, "POST /tasks/"+id+"/send", rig.Object{"text": "and with nobody there"})
	s.Settled(id, belay.NeedsInput)
	r.Model.Add(modeltest.Say("So be it."))
	r.Belay(0, "deny", id)
	s.Settled(id, belay.Done)
}

// open opens the rig's home in this process, as one more would.
func open(r *rig.Rig) *belay.Local {
	c, err := belay.Open(context.Background(), belay.Options{Environ: r.Env, Site: storetest.Site(r.T, filepath.Join(r.BelayHome, "data"))})
	r.Check(err)
	r.T.Cleanup(func() { r.Check(c.Close()) })
	return c
}

func submit(r *rig.Rig, c *belay.Local, prompt string) string {
	t, err := c.Submit(r.T.Context(), belay.Request{Prompt: prompt, Dir: r.Project}, belay.Order{})
	r.Check(err)
	return t.ID
}

func await(r *rig.Rig, c *belay.Local, id string, want belay.Status) {
	r.Until("task "+id+" is "+string(want), func() bool {
		t, err := c.Task(r.T.Context(), id)
		r.Check(err)
		return t.State == want
	})
}

func TestALimitQueuesTheRestInOrder(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Cast(rig.Parts{"first": {stall("thinking")}, "second": {modeltest.Say("Done.")}, "fourth": {modeltest.Say("Done.")}})
	c := open(r)
	first, _, third, fourth := submit(r, c, "first"), submit(r, c, "second"), submit(r, c, "third"), submit(r, c, "fourth")
	defer c.Schedule(belay.Schedule{Limit: func() int { return 1 }}).Close()
	r.Until("the first is asked", func() bool { return len(r.Asked("first")) == 1 })
	r.Belay(0, "pause", third)
	rig.Equal(t, len(r.Model.Requests()), 1)
	r.Belay(0, "cancel", first)
	await(r, c, fourth, belay.Done)
	rig.Equal(t, len(r.Model.Requests()), 3)
	rig.Contains(t, r.Model.Requests()[1].Messages[0].Text, "second")
}

func TestATerminalResumesWhatItWasAskedAbout(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Cast(rig.Parts{"mine": {rig.Tool("ask", "question", "Which?"), modeltest.Say("Done.")}, "later": {modeltest.Say("Done.")}})
	server, terminal, attended := open(r), open(r), belay.Watcher{Attended: true}
	defer server.Schedule(belay.Schedule{Limit: func() int { return 1 }}).Close()
	mine, err := terminal.Run(t.Context(), belay.Request{Prompt: "mine", Dir: r.Project}, attended)
	r.Check(err)
	_, err = terminal.Send(t.Context(), mine.ID, "this one")
	r.Check(err)
	await(r, server, submit(r, terminal, "later"), belay.Done) // it would have come after
	rig.Equal(t, len(r.Asked("mine")), 1)
	mine, err = terminal.Resume(t.Context(), mine.ID, belay.Terms{}, attended)
	r.Check(err)
	rig.Equal(t, mine.State, belay.Done)
}

func TestAHaltRightAfterTheStartHolds(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Always(stall("thinking"))
	s := r.Serve()
	for range 3 {
		for halt, want := range map[string]belay.Status{"pause": belay.Paused, "cancel": belay.Cancelled} {
			id := s.Submit("go").ID
			rig.Equal(t, rig.JSON[belay.Task](s, 200, "POST /tasks/"+id+"/"+halt, nil).State, want)
			s.Settled(id, want)
		}
	}
}

func TestTasksOutliveTheServer(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(stall("held"), stall("first"), stall("second"), modeltest.Say("Done."))
	s := r.Serve()
	held := s.Submit("wait").ID
	draft(t, s.Watch("/tasks/"+held+"/events"), "held")
	r.Belay(0, "pause", held)
	s.Call(200, "POST /tasks/"+held+"/send", rig.Object{"text": "for later"})
	id := s.Submit("go").ID
	draft(t, s.Watch("/tasks/"+id+"/events"), "first")
	s.Stop()
	rig.Equal(t, r.Show().Reason, "the server was stopped")

	s = r.Serve()
	draft(t, s.Watch("/tasks/"+id+"/events"), "second")
	r.Check(s.Process.Process.Kill())
	s.Wait(-1)
	s = r.Serve()
	s.Settled(id, belay.Done)
	s.Settled(held, belay.Paused)
	rig.Equal(t, len(r.Model.Requests()), 4)
}

func TestTheServerTakesOverFromTerminals(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(stall("thinking"), rig.Tool("ask", "question", "Which?"), modeltest.Say("Done."))
	s := r.Serve()
	inbox := s.Watch("/inbox")
	inbox.Until(`"tasks":[]`)
	terminal := r.Start("run", "from a terminal")
	inbox.Until(`"state":"running"`)
	r.Until("the model is asked", func() bool { return len(r.Model.Requests()) == 1 })
	r.Check(terminal.Process.Kill())
	terminal.Wait(-1)
	inbox.Until(`"state":"needs-input"`)
	r.Belay(0, "send", "last", "this one")
	inbox.Until(`"answer":"Done."`)
	r.Belay(0, "rm", "last")
	// SQLite tells only that some task has gone, so the whole list comes again.
	for m, ok := inbox.Next(); m.Name != "removed" && !strings.Contains(m.Data, `"tasks":[]`); m, ok = inbox.Next() {
		if !ok {
			t.Fatal("the inbox has not heard of the removal")
		}
	}
}

func TestATaskWhoseProjectIsGoneIsBlocked(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(modeltest.Say("Done."))
	s := r.Serve()
	id := s.Settled(s.Submit("go").ID, belay.Done).ID
	r.Sh("rmdir " + r.Project)
	s.Call(200, "POST /tasks/"+id+"/send", rig.Object{"text": "more"})
	rig.Contains(t, s.Settled(id, belay.Blocked).Reason, "move it back")
}
