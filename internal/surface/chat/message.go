package chat

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
	"github.com/belay/belay/internal/surface/words"
	"github.com/belay/belay/internal/task"
)

const help = "Send me a task, with files if you like. What you write in its thread steers it, answers its questions, or gives it more to do.\n" +
	"`!new` begins another task here\n`!task ID` brings one of yours here\n`!stop` stops it\n`!status` says how it stands\n" +
	"Only buttons decide on approvals."

// turn is one try at one input.
type turn struct {
	*service
	*desk.Attempt
	in    input
	from  Pairing
	who   desk.User
	rules RoomRules
	reply voice
	// confirmed is set once the sender has said that the words are their own.
	confirmed bool
}

// handle acts on an input. The sender is told of a refusal, which ends the matter.
func (s *service) handle(ctx context.Context, a *desk.Attempt, in input) (err error) {
	t := &turn{service: s, Attempt: a, in: in, reply: s.replyTo(in.Incoming, in.User)}
	if t.from, _, err = pairing(ctx, s.desk.DB, s.named(in.From.ID)); err != nil || in.User == "" || t.from.User != in.User {
		return err // they have been unpaired since
	} else if t.rules, err = rulesOf(ctx, s.desk.DB, s.named(in.Room)); err != nil {
		return err
	}
	if err = t.act(ctx); desk.IsRefusal(err) {
		a.Then(t.reply.say("Not done: " + channel.Head(err.Error(), 1000)))
		return nil
	}
	return err
}

func (t *turn) act(ctx context.Context) (err error) {
	me := t.desk.As(t.from.User, t.from.ID)
	if t.who, err = me.Who(ctx); err != nil {
		return err
	}
	switch {
	case !t.who.CanWrite:
		return refusal("your role may only look; ask an administrator.")
	case t.in.Pressed != "":
		return t.press(ctx)
	case !t.in.Private:
		t.Then(exec(`INSERT INTO chat_members VALUES ($1, $2) ON CONFLICT DO NOTHING`, t.from.User, t.named(t.in.Room)))
	}
	if t.in.Paired {
		may := map[bool]string{true: "may decide", false: "may not decide"}[t.from.Approve]
		t.Then(t.reply.sayText(channel.Say(fmt.Sprintf("Paired with %s. This account %s on approvals.\n\n", t.who.Name, may)), channel.Markdown(help)))
		return me.Do(ctx, "pairChatAccount", t.from.ID, func(*belay.Local) error { return nil })
	}
	here, held, err := t.threadAt(ctx, t.desk.DB, t.in.Place, t.from.User)
	var now belay.Task
	if held {
		now, held, err = t.taskOf(ctx, here)
	}
	talk, _ := here.rights(t.from, t.rules.Company)
	switch word, rest := control(t.in.Incoming); {
	case err != nil:
		return err
	case word == "help":
		t.Then(t.reply.say(help))
	case word == "status":
		t.Then(t.reply.sayText(t.standing(now)))
	case (!held || !talk) && !t.in.Addressed && word == "": // they are talking among themselves
	case held && !talk:
		return refusal("this thread is another person's task. Begin one of your own.")
	case t.in.TooLong:
		return refusal("a message may have up to %s characters and %d files. Send a longer text as a file.", humanize.Comma(maxText), maxFiles)
	case word != "" && t.Limits().HidesForwards && !t.confirmed:
		t.doubt(word)
	case word == "task":
		return t.bring(ctx, rest)
	case word == "new" && rest == "" && len(t.in.Files) == 0:
		t.Then(steps(exec(`DELETE FROM chat_threads WHERE slot = $1`, t.slot(t.in.Place, t.from.User)), t.reply.say("Your next message to me begins a new task.")))
	case word == "new":
		return t.start(ctx, rest)
	case word == "stop" && (!held || !now.Queued && (now.State == belay.Done || now.State == belay.Cancelled)):
		t.Then(t.reply.say("No task is running here."))
	case word == "stop":
		_, err = t.as(here).Cancel(ctx, here.Task)
	case held:
		return t.steer(ctx, here, now)
	default:
		return t.start(ctx, t.in.Text)
	}
	return err
}

// taskOf returns a thread's task. A thread whose task or owner is gone has none, and is free again.
func (t *turn) taskOf(ctx context.Context, here thread) (now belay.Task, held bool, err error) {
	if held, err = t.attended(ctx, here); held {
		now, err = t.as(here).Task(ctx, here.Task)
	}
	if desk.IsRefusal(err) {
		return belay.Task{}, false, nil
	}
	return now, held, err
}

// as acts for a thread's owner. The audit log names the account that had it do so.
func (t *turn) as(here thread) desk.Actor {
	if here.User != t.from.User {
		return t.desk.As(here.User, t.from.ID+" of "+t.from.User)
	}
	return t.desk.As(here.User, t.from.ID)
}

// order names the input to the journal, where it counts once.
func (t *turn) order() string { return "chat " + digest(t.name, t.in.ID) }

// begun is a thread of the sender's, where they have written.
func (t *turn) begun(id string) thread {
	return thread{Place: t.in.Place, Private: t.in.Private, User: t.from.User, Task: id, Company: t.rules.Company}
}

// workplace returns the project and the space of a task that begins here.
func (t *turn) workplace() (project, space string) {
	if t.in.Private {
		return t.from.Project, ""
	}
	return t.rules.Project, t.spaceOf(t.named(t.in.Room))
}

func (t *turn) start(ctx context.Context, text string) error {
	r := desk.Request{Prompt: t.prompt(text, t.from.User), Files: t.files()}
	if r.Dir, r.Space = t.workplace(); t.rules.shared() {
		r.Apply = new(false) // what others have a say in is not applied unseen
	}
	made, err := t.as(t.begun("")).Start(ctx, t.order(), r)
	if err != nil {
		return err
	}
	here, where := t.begun(made.ID), "an empty folder"
	if r.Dir != "" {
		where = words.Name(made.Project)
	}
	t.Then(steps(t.bind(here), t.follow(here, 0), t.reply.sayText(channel.Say("Started task ").Add(channel.Code, made.ID).Add(channel.Plain, " in "+where+"."+here.notice()))))
	return nil
}

// notice tells a thread's owner who else has a say in it.
func (c Company) notice() (text string) {
	if c.Open {
		text = " Every paired person here can steer it."
	}
	if len(c.Approvers) > 0 {
		text += " This room's approvers can decide for it."
	}
	return text
}

// bring makes the thread that of a task which was begun elsewhere.
func (t *turn) bring(ctx context.Context, id string) error {
	found, err := t.as(t.begun("")).Task(ctx, id)
	switch {
	case id == "" || errors.Is(err, belay.ErrNotFound):
		return refusal("name a task of yours after `!task`, by its id or as `last`.")
	case err != nil:
		return err
	case found.Parent != "":
		return refusal("that is a subagent of task `%s`.", found.Parent)
	case !t.fits(t.begun(found.ID), found):
		return refusal("that task has seen memory that is not this room's. Bring it into a private chat.")
	}
	here := t.begun(found.ID)
	asked, err := t.ask(ctx, here, found, nil)
	t.Then(steps(t.bind(here), t.follow(here, found.Seq), t.reply.sayText(summary(found).Add(channel.Plain, "\nThis thread is now that task."+here.notice())), asked))
	return err
}

func (t *turn) steer(ctx context.Context, here thread, now belay.Task) error {
	// To the journal, a message would be a no. Here it is nothing, as the sender may have no right to say either.
	if now.State != belay.Running && slices.ContainsFunc(now.Pending, func(p belay.Pending) bool { return p.Kind != task.Question }) {
		return t.as(here).Look(ctx, func(c *belay.Local) error {
			if got, err := c.Got(ctx, here.Task, t.order()); got || err != nil { // before a crash
				return err
			}
			return refusal("the task waits for a decision, and words make none. Use its buttons, or `!stop`; then send this again.")
		})
	}
	_, err := t.as(here).Send(ctx, t.order(), here.Task, t.prompt(t.in.Text, here.User), t.files()...)
	if err == nil && now.State == belay.Running {
		t.Then(t.reply.say("Passed on to the task."))
	}
	return err
}

// prompt is what a task is told of a message.
func (t *turn) prompt(text, owner string) string {
	if text = cmp.Or(text, "(These files came with no text.)"); t.in.Forwarded {
		text = "(Forwarded, so these may be somebody else's words.)\n" + text
	}
	if owner != t.from.User {
		text = fmt.Sprintf("(From %q, who is also in this chat.)\n%s", t.who.Name, text)
	}
	return text
}

func (t *turn) standing(now belay.Task) channel.Text {
	text := channel.Say("No task is here.")
	if now.ID != "" {
		text = summary(now)
	}
	project, _ := t.workplace()
	return text.Add(channel.Plain, "\nThis room is ").Add(channel.Code, t.named(t.in.Room)).
		Add(channel.Plain, ", and its new tasks work in "+cmp.Or(project, "an empty folder")+".\nYou are the user ").Add(channel.Code, t.who.ID)
}
