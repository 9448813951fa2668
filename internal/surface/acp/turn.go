package acp

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

// turn is the work on one prompt, from the message to the offer to apply.
type turn struct {
	*session
	stop context.CancelCauseFunc
	// asking has the requests that have been put to the user, by id.
	asking  map[string]*asking
	askMu   sync.Mutex
	waiters sync.WaitGroup
	// limit names the part of the budget that has ended the turn, if any has.
	limit string
	// idle is set if the turn only compacts a task that is done, whose plan or changes have been offered before.
	idle bool
}

// prompt runs a turn. One that comes during another waits for its end.
func (s *session) prompt(ctx context.Context, p struct{ Prompt []block }) (object, error) {
	d := &draft{cwd: s.cwd}
	defer d.discard()
	for _, b := range p.Prompt {
		if err := d.add(b); err != nil {
			return nil, err
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	t := &turn{session: s, stop: stop, asking: map[string]*asking{}}
	err := s.takeFloor(ctx)
	if err == nil {
		defer s.leaveFloor()
		err = t.run(ctx, d)
	}
	if ctx.Err() != nil || errors.Is(err, context.Canceled) {
		return object{"stopReason": "cancelled"}, nil
	}
	return object{"stopReason": cmp.Or(map[string]string{"steps": "max_turn_requests", "tokens": "max_tokens"}[t.limit], "end_turn")}, err
}

func (t *turn) run(ctx context.Context, d *draft) error {
	asked, withdraw := context.WithCancel(ctx)
	defer t.waiters.Wait()
	defer withdraw()
	if err := t.refresh(ctx); err != nil {
		return err
	}
	t.locked(func() { t.last = fromUser })
	for _, warning := range t.unsaid {
		t.warn(warning)
	}
	t.unsaid = nil
	return t.obey(asked, d)
}

// refresh shows what has happened since the last event that was.
func (t *turn) refresh(ctx context.Context) error {
	if t.taskID() == "" {
		return nil
	}
	_, err := t.catchUp(context.WithoutCancel(ctx), false)
	return err
}

func (s *session) warn(text string) { s.say("%s", plain(text)) }

// send gives the task a message, or makes it from one, and follows it.
func (t *turn) send(ctx context.Context, m belay.Message) error {
	t.locked(func() { t.typed = true })
	defer t.locked(func() { t.typed = false })
	id := t.taskID()
	if id == "" {
		now, err := t.start(ctx, m)
		return t.attend(ctx, now, err)
	}
	now, err := t.client.Task(ctx, id)
	if err != nil {
		return err
	}
	for _, p := range now.Pending {
		if n, err := strconv.Atoi(strings.TrimSpace(m.Text)); err == nil && n >= 1 && n <= len(p.Options) {
			m.Text = p.Options[n-1]
		}
	}
	if _, err := t.client.Say(ctx, id, m); err != nil {
		return err
	}
	return t.resume(ctx, belay.Terms{})
}

func (t *turn) start(ctx context.Context, m belay.Message) (belay.Task, error) {
	t.tuning.Lock()
	made := sync.OnceFunc(t.tuning.Unlock)
	defer made()
	to, w := t.forTask(t.current()), t.watcher(ctx)
	show := w.Event
	w.Event = func(id string, e belay.Event) { show(id, e); made() }
	terms := belay.Terms{Mode: to.Mode, Effort: to.Effort, Model: to.Model, Verify: t.verify, Uploads: m.Files}
	now, err := t.client.Run(ctx, belay.Request{Prompt: m.Text, Dir: t.cwd, Key: t.id, Terms: terms}, w)
	t.locked(func() { t.task = cmp.Or(t.task, now.ID) }) // a server may be lost before the first event
	return now, err
}

func (t *turn) resume(ctx context.Context, terms belay.Terms) error {
	now, err := t.client.Resume(ctx, t.taskID(), terms, t.watcher(ctx))
	return t.attend(ctx, now, err)
}

func (t *turn) watcher(ctx context.Context) belay.Watcher {
	return belay.Watcher{Attended: true, Delta: t.delta, Warning: t.warn, Event: func(id string, e belay.Event) {
		t.event(ctx, id, e)
		if f, ok := e.Fact.(belay.Requested); ok && f.Detail == "" { // a connection is being held; for a call, the task stops
			t.ask(ctx, belay.Pending{ID: task.RequestID(e.Seq), Kind: task.Approval, Summary: f.Summary, Act: &f.Act})
		}
	}}
}

// attend takes a task that has stopped through what it asks, until it has no more to ask or the user leaves it.
func (t *turn) attend(ctx context.Context, now belay.Task, err error) error {
	for err == nil && ctx.Err() == nil && now.State == belay.NeedsInput && len(now.Pending) > 0 {
		if err = t.refresh(ctx); err != nil || !t.ask(ctx, now.Pending[0]).settled() {
			break
		}
		if now, err = t.client.Task(ctx, now.ID); err == nil && (now.State == belay.Paused || now.State == belay.Running) {
			now, err = t.client.Resume(ctx, now.ID, belay.Terms{}, t.watcher(ctx))
		}
	}
	if id := t.taskID(); errors.Is(context.Cause(ctx), errInterrupted) && id != "" {
		_, err = t.client.Pause(context.WithoutCancel(ctx), id) // it may be another process that runs it
	}
	if err := cmp.Or(err, t.refresh(ctx), ctx.Err()); err != nil {
		return err
	}
	t.limit = now.Limit
	if t.standing(now); now.State != belay.Done || t.idle {
		return nil
	} else if now.Mode == belay.Plan {
		return t.offerPlan(ctx, now)
	}
	return t.offerChanges(ctx, now)
}

// standing says what the user has to know of a task that has stopped.
func (s *session) standing(t belay.Task) {
	switch {
	case t.State == belay.Running:
	case t.State == belay.NeedsInput:
		for _, p := range t.Pending {
			if p.Kind != task.Question { // which has been shown, and takes a message
				s.say("This waits for you: %s\n\n`/continue` asks again. Any message is a no.", plain(p.Summary))
			}
		}
	case t.State == belay.BudgetExhausted:
		s.say("Task %s has stopped: %s. `/continue` doubles that limit.", t.ID, plain(t.Reason))
	case t.State == belay.Cancelled:
		s.say("Task %s is cancelled. A message takes it up again.", t.ID)
	case t.State != belay.Done:
		s.say("Task %s is %s: %s\n\n`/continue` goes on.", t.ID, t.State, plain(t.Reason))
	case len(t.Changes)+len(t.Outputs) > 0 || t.Goal.Checked() && t.Mode != belay.Plan:
		s.say("%s", report(t))
	}
}

// report says how a task stands, and what it has made.
func report(t belay.Task) string {
	text := "Task " + t.ID + ": **" + words.Verdict(t) + "** (" + words.Spending(t) + ")."
	add := func(label string, lines []string) {
		if len(lines) > 0 {
			text += "\n\n" + label + "\n" + listing(lines)
		}
	}
	add("Not yet applied:", words.ChangeLines(t.Changes, ""))
	add("Outputs:", words.PathLines(t.Outputs, ""))
	if t.Receipt != nil {
		add("These could have swayed the checks:", words.ReviewLines(t.Receipt, ""))
	}
	return text
}
