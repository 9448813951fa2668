package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
	"github.com/belay/belay/internal/task"
)

// request is a task's, as it was put to a thread.
type request struct {
	id, request string
	thread      thread
	// message is the key of the post that has the buttons, and text what that says.
	message string
	text    channel.Text
}

const requestQuery = `SELECT id, request, thread, message, text FROM chat_requests `

func (r *request) fields() []any {
	return []any{&r.id, &r.request, store.JSON(&r.thread), &r.message, store.JSON(&r.text)}
}

// requestID binds buttons to a place, a task and every word of a request.
func (s *service) requestID(t thread, p belay.Pending) string {
	return digest(s.lane(t.Place), t.User, t.Task, p.ID, p.Kind, p.Summary, p.Options, p.Act)
}

// ask puts a task's new requests to its thread, and takes the buttons from those that no longer wait.
func (s *service) ask(ctx context.Context, t thread, now belay.Task, events []belay.Event) (step, error) {
	open, err := store.Query(ctx, s.desk.DB, (*request).fields, requestQuery+`WHERE task = $1 AND lane = $2 AND text <> 'null'`, t.Task, s.lane(t.Place))
	var all []step
	waiting := map[string]bool{}
	for _, p := range now.Pending {
		id := s.requestID(t, p)
		if waiting[id] = true; !slices.ContainsFunc(open, func(r request) bool { return r.id == id }) {
			all = append(all, s.put(t, p, id))
		}
	}
	for _, r := range open {
		if !waiting[r.id] {
			edit := post{Edits: r.message, Text: r.text.Add(channel.Plain, "\n").Add(channel.Bold, settled(r.request, events))}
			all = slices.Insert(all, 0, s.in(t, r.id, "settled").post(0, edit), exec(`UPDATE chat_requests SET text = 'null' WHERE id = $1`, r.id))
		}
	}
	return steps(all...), err
}

func settled(request string, events []belay.Event) string {
	for _, e := range events {
		if d, ok := e.Fact.(belay.Decided); ok && d.Request == request {
			return map[bool]string{true: "Approved.", false: "Declined."}[d.Approved]
		}
	}
	return "This no longer waits for an answer."
}

func (s *service) put(t thread, p belay.Pending, id string) step {
	v := s.in(t, id)
	text, choices := wording(p)
	parts := v.split(text)
	if len(parts) > maxParts { // nobody should allow what they have not been shown
		cut := channel.Say("This is too long to show here. See all of it, and answer, in the workbench or with ").Add(channel.Code, "belay show "+t.Task)
		parts, choices = append(parts[:1], cut), slices.DeleteFunc(choices, func(c channel.Button) bool { return c.Data != string(belay.No) })
	}
	for i := range choices {
		choices[i].Data = id + " " + choices[i].Data
	}
	last, picture := len(parts)-1, steps()
	if p.Picture != nil {
		name := "screen." + strings.TrimPrefix(p.Picture.MediaType, "image/")
		picture = s.in(t, id, "picture").post(0, post{File: &attachment{Name: name, Task: t.Task, Blob: p.Picture.Blob}})
	}
	return steps(picture, v.posts(parts[:last]), v.post(last, post{Text: parts[last], Buttons: choices}),
		exec(`INSERT INTO chat_requests VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`,
			id, t.Task, s.lane(t.Place), store.AsJSON(t), p.ID, v.keyOf(last), store.AsJSON(parts[last])))
}

// wording says what is asked, and has the answers as buttons. What an approval is for is shown letter for letter.
func wording(p belay.Pending) (text channel.Text, choices []channel.Button) {
	offer := func(label string, answer any) {
		choices = append(choices, channel.Button{Label: label, Data: fmt.Sprint(answer)})
	}
	if p.Kind == task.Question {
		text = append(text.Add(channel.Bold, "Question").Add(channel.Plain, "\n"), channel.Markdown(p.Summary)...)
		if p.Screen != "" {
			text = text.Add(channel.Plain, "\nTake the "+p.Screen+" over in the workbench. Type no password here.")
		}
		for i, option := range p.Options {
			label := channel.Say(fmt.Sprintf("%d. %s", i+1, strings.Join(strings.Fields(option), " "))).String()
			if text = text.Add(channel.Plain, "\n"+label); len(p.Options) <= channel.MaxButtons {
				offer(channel.Head(label, channel.MaxLabel), i)
			}
		}
		return text, choices
	}
	text = text.Add(channel.Bold, "Approval needed").Add(channel.Plain, "\n").Add(channel.Block, p.Summary)
	if p.Act == nil {
		offer("Accept", belay.Once)
		offer("Decline", belay.No)
		return text, choices
	}
	if !strings.Contains(p.Summary, p.Act.Detail) {
		text = text.Add(channel.Plain, "\n").Add(channel.Block, p.Act.Detail)
	}
	if !p.Act.Lasting {
		offer("Allow once", belay.Once)
	}
	offer("Allow for this task", belay.ForTask)
	offer("Decline", belay.No)
	return text.Add(channel.Plain, "\nFor this task, it would allow ").Add(channel.Code, p.Act.Rule), choices
}

// press takes nothing on a button's word but which request it means: a client can send any data.
func (t *turn) press(ctx context.Context) error {
	stale := refusal("that button is out of date. Its request has been answered or withdrawn.")
	id, choice, _ := strings.Cut(t.in.Pressed, " ")
	if id == confirming {
		return t.confirm(ctx, choice)
	}
	r, _, err := first(ctx, t.desk.DB, (*request).fields, requestQuery+`WHERE id = $1`, id)
	if err != nil || r.thread.Room != t.in.Room {
		return cmp.Or(err, stale)
	}
	here, owner := r.thread, t.as(r.thread)
	t.reply.place = here.Place
	now, _, err := t.taskOf(ctx, here)
	i := slices.IndexFunc(now.Pending, func(p belay.Pending) bool { return t.requestID(here, p) == id })
	if err != nil || i < 0 && t.Unsure { // the try that was cut off may have settled it
		return err
	} else if i < 0 {
		return stale
	}
	p := now.Pending[i]
	talk, approve := here.rights(t.from, t.rules.Company)
	text, offered := wording(p)
	switch whole := len(t.reply.split(text)) <= maxParts; {
	case !slices.ContainsFunc(offered, func(b channel.Button) bool { return b.Data == choice }), !whole && choice != string(belay.No):
		return stale
	case p.Kind == task.Question && talk:
		n, _ := strconv.Atoi(choice)
		_, err = owner.Send(ctx, "chat "+id, here.Task, t.prompt(p.Options[n], here.User))
	case p.Kind != task.Question && approve:
		_, err = owner.Decide(ctx, here.Task, p.ID, belay.Answer(choice))
	case p.Kind != task.Question && !t.from.Approve:
		return refusal("your account may talk, but not decide on approvals. Decide in the workbench, or give it the right with `belay chat account %s --approve`.", t.from.ID)
	default:
		return refusal("that is another person's task, and theirs to answer.")
	}
	if errors.Is(err, desk.ErrStale) {
		return stale
	} else if err == nil && here.User != t.from.User {
		t.Then(t.reply.sayText(channel.Say(t.who.Name + " has answered that.")))
	}
	return err
}
