package chat

import (
	"context"
	"strings"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
)

// destination finds the room that a user means, if they are entitled to it. "SERVICE" is their private chat there,
// and "SERVICE:ID" that or a room in which they have spoken to Belay.
func (c *Chat) destination(ctx context.Context, db store.Querier, user, to string) (*service, thread, error) {
	name, room, _ := strings.Cut(strings.TrimSpace(to), ":")
	s, t := c.services[strings.ToLower(name)], thread{Place: channel.Place{Room: room}, User: user}
	if s == nil {
		return nil, t, refusal("%.50q is no chat service that is switched on; `belay chat` lists those", name)
	}
	accounts, err := store.Query(ctx, db, (*Pairing).fields, pairingQuery+`WHERE user_id = $1 AND service = $2 ORDER BY paired DESC`, user, s.name)
	if err != nil {
		return nil, t, err
	} else if len(accounts) == 0 {
		return nil, t, refusal("you have no account on %s; pair one with `belay chat pair`", s.name)
	}
	for _, p := range accounts {
		if room == "" || p.Room == s.named(room) {
			t.Room, t.Private = strings.TrimPrefix(p.Room, s.named("")), true
			return s, t, nil
		}
	}
	_, member, err := first(ctx, db, store.Alone[string], `SELECT room FROM chat_members WHERE user_id = $1 AND room = $2`, user, s.named(room))
	if err != nil {
		return nil, t, err
	} else if !member {
		return nil, t, refusal("you have not spoken to Belay in %.100s; say !status to it there, and it gives the room's name", s.named(room))
	}
	rules, err := rulesOf(ctx, db, s.named(room))
	t.Company = rules.Company
	return s, t, err
}

// MayPost refuses a destination that a user is not entitled to.
func (c *Chat) MayPost(ctx context.Context, user, to string) error {
	_, _, err := c.Space(ctx, user, to)
	return err
}

// Space is MayPost that also returns the space of a task that reports there. A private chat has none.
// Shared says that others would have a say in the task.
func (c *Chat) Space(ctx context.Context, user, to string) (space string, shared bool, err error) {
	s, t, err := c.destination(ctx, c.desk.DB, user, to)
	if err != nil || t.Private {
		return "", false, err
	}
	return c.spaceOf(s.named(t.Room)), t.shared(), nil
}

// Tell posts some words for a user, once for each key.
func (c *Chat) Tell(tx *desk.Tx, key, user, to, text string) error {
	s, t, err := c.destination(context.Background(), tx, user, to)
	if err != nil {
		return err
	}
	return s.in(t, key).sayText(channel.Say(text))(tx)
}

// Report announces a user's task, which has to have been started in the destination's Space, and makes a thread of it.
func (c *Chat) Report(tx *desk.Tx, key, user, to, title, task string) error {
	s, t, err := c.destination(context.Background(), tx, user, to)
	if err != nil {
		return err
	}
	t.Task = task
	text := channel.Text{}.Add(channel.Bold, channel.Head(title, 300)).Add(channel.Plain, "\nStarted task ").Add(channel.Code, task).Add(channel.Plain, "."+t.notice())
	if !s.branches(t) {
		text = text.Add(channel.Plain, " To talk to it, send ").Add(channel.Code, "!task "+task)
	}
	return s.in(t, key).post(0, post{Text: text, Opens: &t})(tx)
}

// branches reports whether a message to a thread's room can have a thread under it.
func (s *service) branches(t thread) bool {
	return t.Private && s.Limits().PrivateThreads || !t.Private && s.Limits().Threads
}

// open holds a thread under the message that announced it. Where it cannot, the task that people are talking to stays theirs.
func (s *service) open(t thread, message string) step {
	if !s.branches(t) {
		return s.follow(t, 0)
	}
	t.Thread = message
	return steps(s.bind(t), s.follow(t, 0))
}
