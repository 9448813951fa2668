package channel

import (
	"context"
	"strings"
	"time"

	"github.com/coder/websocket"
)

// Patience is how long a listener waits for any answer.
const Patience = 20 * time.Second

// Dial opens a WebSocket. The address's query may have a ticket, and is in no error.
func (w Web) Dial(ctx context.Context, address string) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, address, nil)
	if err != nil {
		if _, query, _ := strings.Cut(address, "?"); query != "" {
			w.Secrets = append([]string{query}, w.Secrets...)
		}
		return nil, w.Fail(Later, "cannot connect: %v", err)
	}
	socket.SetReadLimit(MaxAnswer)
	return socket, nil
}

// Unsent is the error of a step before a message is sent. Whatever became of that step, the message is not there.
func Unsent(err error) error {
	if outcome, wait := OutcomeOf(err); err != nil && outcome == Unknown {
		return &Error{Outcome: Later, Wait: wait, Text: err.Error()}
	}
	return err
}
