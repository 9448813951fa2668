// Package channel is what Belay asks of a chat service, and what all services' clients share.
package channel

import (
	"context"
	"errors"
	"io"
	"time"
)

// Channel is one bot on one service. It keeps nothing that has to outlive it, never tries again by itself, and is safe
// for concurrent use. Any method may be the first to be called. No error of its has a token in it.
type Channel interface {
	// Listen gives the inbox what people say and press, in order, until the context ends or the connection fails.
	Listen(ctx context.Context, inbox Inbox) error
	// Send posts a message that is within the Limits, and returns the service's name for it.
	Send(ctx context.Context, m Outgoing) (id string, err error)
	// Find is asked after a Send, first tried at since, whose outcome is unknown. It returns the message's id, or ""
	// if another Send cannot show it twice, or ErrCannotTell.
	Find(ctx context.Context, m Outgoing, since time.Time) (id string, err error)
	// Edit replaces the text and the buttons of a message without a file. Doing so twice is no error.
	Edit(ctx context.Context, id string, m Outgoing) error
	// Fetch reads a file that someone has sent.
	Fetch(ctx context.Context, f File) (io.ReadCloser, error)
	Limits() Limits
}

// Opener makes a Channel from the server's variables, with no I/O. It returns nil if they ask for none.
type Opener func(getenv func(string) string) (Channel, error)

// ErrCannotTell says that a service has no way to learn whether a message has arrived.
var ErrCannotTell = errors.New("the service cannot tell whether the message has arrived")

// Inbox is where a Channel leaves what comes in.
type Inbox interface {
	// Connected is told the bot's name, once the service has accepted it.
	Connected(bot string)
	// Take returns once a message is durable, and only then may the service be told that it has arrived. If it
	// fails, so does Listen. It is quick, and a message may be given to it any number of times.
	Take(ctx context.Context, m Incoming) error
	// Cursor is that of the last message taken that had one, by any process.
	Cursor() string
}

// Limits say what a service takes.
type Limits struct {
	// Text is the most that Text.Len may be, whatever escaping adds.
	Text int
	// Upload and Download are the sizes of the largest files that a bot can send and fetch.
	Upload, Download int64
	// Threads is set if the id of a message to a shared room is also the Thread of answers to it, and
	// PrivateThreads if that is so in a private one.
	Threads, PrivateThreads bool
	// HidesForwards is set if a forwarded message looks like one that was typed.
	HidesForwards bool
}

// What every service takes.
const (
	MaxSpans   = 90
	MaxButtons = 5
	MaxLabel   = 60 // UTF-16 units
	MaxData    = 64 // bytes
)

// Place is where a conversation is held.
type Place struct {
	Room string `json:"room"`
	// Thread is where answers go. A message that is in none begins one, where the service has a thread for each
	// message. Elsewhere it is "", as it is for a message to the room itself.
	Thread string `json:"thread,omitempty"`
}

// Account is a person on a service. ID never passes to another, and Name is only for show.
type Account struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Incoming is a person's message, or their press of a button. Bots' messages and edits are none.
type Incoming struct {
	// ID is the same each time that the service delivers it, and no other's.
	ID string `json:"id"`
	Place
	From Account `json:"from"`
	// Private is set if the room has only the sender and the bot in it. Neither it nor Addressed counts on a press.
	Private bool `json:"private,omitempty"`
	// Addressed is set if the message is private, names the bot or replies to it.
	Addressed bool `json:"addressed,omitempty"`
	// Forwarded is set if the words are somebody else's.
	Forwarded bool `json:"forwarded,omitempty"`
	// Text is as it was typed, without the bot's name and the service's escapes.
	Text  string `json:"text,omitempty"`
	Files []File `json:"files,omitempty"`
	// Pressed is the Data of a button. The Thread of a press may be left out.
	Pressed string `json:"pressed,omitempty"`
	// Cursor is for a service that is not told what has arrived, but asked to go on from somewhere.
	Cursor string `json:"-"`
}

// File is one that someone has sent. Its name and size are only what they claim.
type File struct {
	// Ref is what Fetch needs, even after a restart.
	Ref  string `json:"ref"`
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// Outgoing is a message of the bot's: text with any buttons, or a file with neither.
type Outgoing struct {
	// Key is the same at each try, and no other message's. It has up to 25 letters and digits.
	Key string
	Place
	// Text notifies nobody, has no markup but its styles, and gets no previews of links.
	Text    Text
	Buttons []Button
	File    *Upload
}

// Button is something to press. Data comes back as Incoming.Pressed.
type Button struct {
	Label string `json:"label"`
	Data  string `json:"data"`
}

// Upload is a file to send. It is not empty.
type Upload struct {
	Name    string
	Content *io.SectionReader
}

// Reader reads the file from its start.
func (u *Upload) Reader() io.Reader { return io.NewSectionReader(u.Content, 0, u.Content.Size()) }
