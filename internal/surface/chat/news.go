package chat

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// maxOutputs is how many files are sent each time that a task stops, and listed how many lines of a list are shown.
const (
	maxOutputs = 10
	listed     = 10
)

// tell passes on what a person has to know: requests, results and outputs. A task's steps are for the workbench.
func (s *service) tell(ctx context.Context, n *desk.News) error {
	var t thread
	if err := json.Unmarshal([]byte(n.Data), &t); err != nil {
		return desk.Refuse(err)
	}
	paired, err := s.attended(ctx, t)
	switch {
	case err != nil:
		return err
	case n.Gone:
		closing, err := s.ask(ctx, t, belay.Task{}, nil)
		n.Then(steps(closing, exec(`DELETE FROM chat_threads WHERE task = $1`, t.Task), exec(`DELETE FROM chat_requests WHERE task = $1 AND lane = $2`, t.Task, s.lane(t.Place))))
		return err
	case !paired || !s.fits(t, n.Now):
		n.Unfollow()
		n.Then(exec(`DELETE FROM chat_threads WHERE task = $1 AND slot = $2`, t.Task, s.slot(t.Place, t.User)))
		if paired { // or else whoever has that account now is told nothing more
			n.Then(s.in(t, "private").say("That task has seen memory that is not this room's, so its results are only in the workbench."))
		}
		return nil
	}
	for i, e := range n.Events {
		switch f := e.Fact.(type) {
		case belay.Offline:
			n.Then(s.in(t, "offline", n.Now.Steps).say(words.Remark(f)))
		case belay.Stopped:
			// A message can set a task going again before its answer has been looked at.
			if f.Status == belay.Done && !f.Again && (n.Now.State != belay.Done || slices.ContainsFunc(n.Events[i+1:], isStop)) {
				then, err := s.taskAt(ctx, t, e.Seq)
				if err != nil {
					return err
				}
				n.Then(s.result(t, then))
			}
		}
	}
	if n.Stopped() {
		// A request speaks for itself, unless it is to accept the work.
		asks := n.Now.State == belay.NeedsInput && slices.ContainsFunc(n.Now.Pending, func(p belay.Pending) bool { return p.Kind != task.SignOff })
		if told := n.Now.State == belay.Done && !slices.ContainsFunc(n.Events, isStop); !asks && !told {
			n.Then(s.result(t, n.Now))
		}
		if err := s.outputs(ctx, t, n); err != nil {
			return err
		}
	}
	asked, err := s.ask(ctx, t, n.Now, n.Events)
	n.Then(asked)
	return err
}

// isStop reports whether an event is a stop that a person has to be told of.
func isStop(e belay.Event) bool {
	stop, is := e.Fact.(belay.Stopped)
	return is && !stop.Again
}

// taskAt is a thread's task as it was after an event.
func (s *service) taskAt(ctx context.Context, t thread, seq int64) (belay.Task, error) {
	var past []belay.Event
	err := s.desk.As(t.User, s.name).Look(ctx, func(c *belay.Local) error {
		for e, err := range c.Events(ctx, t.Task, 0, false) {
			if err != nil || e.Seq > seq {
				return err
			}
			past = append(past, e)
		}
		return nil
	})
	return task.Replay(past).Summary(t.Task), err
}

// result gives a task's answer and its summary. An answer too long for a few messages comes as a file.
func (s *service) result(t thread, now belay.Task) step {
	v, answer := s.in(t, "result", now.Seq), channel.Markdown(strings.TrimSpace(now.Answer))
	if parts := v.split(answer); len(parts) > maxParts {
		return steps(v.sayText(parts[0], channel.Say("\n\nAll of the answer is in answer.md.\n\n"), summary(now)),
			s.in(t, "answer", now.Seq).post(0, post{File: &attachment{Name: "answer.md", Text: now.Answer}}))
	} else if len(parts) > 0 {
		answer = answer.Add(channel.Plain, "\n\n")
	}
	return v.sayText(answer, summary(now))
}

// summary says how a task stands, and what to do next.
func summary(t belay.Task) (text channel.Text) {
	if t.Queued {
		t.State = belay.Running
	}
	text = text.Add(channel.Bold, "Task "+t.ID+": "+words.Verdict(t))
	if t.Sandbox == belay.Unsandboxed {
		text = text.Add(channel.Bold, " (unsandboxed)")
	}
	list := func(label string, lines ...string) {
		if more := len(lines) - listed; more > 0 {
			lines = append(lines[:listed:listed], fmt.Sprintf("and %d more", more))
		}
		for _, line := range lines {
			if line != "" {
				text, label = text.Add(channel.Plain, "\n"+label+words.Brief(line, 300)), ""
			}
		}
	}
	list("", t.Reason)
	list("Changed:\n", words.ChangeLines(t.Changes, "")...)
	list("Applied:\n", words.ChangeLines(t.Applied, "")...)
	list("Pull request: ", t.Upstream.PullRequest)
	if t.Receipt != nil {
		for _, c := range t.Receipt.Checks {
			list("Checked: ", words.Outcome(c))
		}
		list("Review:\n", words.ReviewLines(t.Receipt, "")...)
	}
	list("Warning: ", t.Warnings...)
	list("Used: ", words.Spending(t))
	switch {
	case t.State == belay.BudgetExhausted:
		return text.Add(channel.Plain, "\nRaise the limit in the workbench, or with ").Add(channel.Code, "belay resume "+t.ID)
	case t.State != belay.Running && len(t.Changes) > 0 && t.Repository == "":
		return text.Add(channel.Plain, "\nTake the changes with ").Add(channel.Code, "belay apply "+t.ID)
	}
	return text
}

// outputs sends those that the thread has not had yet.
func (s *service) outputs(ctx context.Context, t thread, n *desk.News) error {
	if len(n.Now.Outputs) == 0 {
		return nil
	}
	all, err := s.desk.As(t.User, s.name).Outputs(ctx, t.Task)
	sent := 0
	for _, o := range all {
		v := s.in(t, o.Name, o.Blob)
		if _, err := s.desk.Lookup(ctx, s.kind("out"), v.keyOf(0)); err == nil {
			continue
		} else if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if sent++; sent > maxOutputs {
			n.Then(s.in(t, "more", n.Now.Seq).say(fmt.Sprintf("The task has %d outputs. The workbench has them all.", len(all))))
			break
		} else if o.Size == 0 || o.Size > s.Limits().Upload {
			n.Then(v.sayText(channel.Say(fmt.Sprintf("The output %s has %s, which cannot be sent here. It is in the workbench.", words.Name(o.Name), humanize.Bytes(uint64(o.Size))))))
		} else {
			n.Then(v.post(0, post{File: &attachment{Name: fileName(string(o.Name)), Task: t.Task, Output: o.Name, Blob: o.Blob}}))
		}
	}
	return err
}
