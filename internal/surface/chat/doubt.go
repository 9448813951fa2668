package chat

import (
	"cmp"
	"context"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/chat/channel"
)

// confirming begins the data of a button that says a command is its sender's own.
const confirming = "mine"

// doubt keeps a command that may be somebody else's words until its sender presses a button, which cannot be forwarded.
func (t *turn) doubt(word string) {
	id := digest(t.name, t.in.ID)
	t.Then(steps(
		exec(`INSERT INTO chat_doubts VALUES ($1, $2, $3) ON CONFLICT (account) DO UPDATE SET id = $2, input = $3`, t.from.ID, id, store.AsJSON(t.in)),
		t.reply.post(0, post{
			Text:    channel.Markdown("I cannot tell a forwarded message from a typed one here. Do you mean `!" + word + "`?"),
			Buttons: []channel.Button{{Label: "Yes, " + word, Data: confirming + " " + id}},
		})))
}

// confirm carries that command out, once.
func (t *turn) confirm(ctx context.Context, id string) error {
	in, found, err := first(ctx, t.desk.DB, encoded[input], `SELECT input FROM chat_doubts WHERE account = $1 AND id = $2`, t.from.ID, id)
	if err != nil || !found || in.User != t.from.User || in.Room != t.in.Room {
		return cmp.Or(err, refusal("that button is out of date, or another person's."))
	}
	t.Then(exec(`DELETE FROM chat_doubts WHERE account = $1 AND id = $2`, t.from.ID, id))
	t.in, t.reply.place, t.confirmed = in, in.Place, true
	return t.act(ctx)
}
