package channeltest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/belay/belay/internal/surface/chat/channel"
)

// trial is one case, and the Inbox of its channel.
type trial struct {
	*testing.T
	ctx     context.Context
	service Service
	stage   *Stage
	open    channel.Opener
	env     map[string]string
	channel channel.Channel
	taken   chan channel.Incoming
	keys    int

	mu          sync.Mutex
	bot, cursor string
	full        bool // the disk is
}

var errFull = errors.New("the disk is full")

func (x *trial) Connected(bot string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.bot = bot
}

func (x *trial) Take(_ context.Context, m channel.Incoming) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.bot == "" {
		x.Error("a message has come before Connected")
	}
	if x.full {
		x.full = false
		return errFull
	} else if m.Cursor != "" {
		x.cursor = m.Cursor
	}
	x.taken <- m
	return nil
}

func (x *trial) Cursor() string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.cursor
}

func (x *trial) must(err error) {
	if x.Helper(); err != nil {
		x.Fatal(err)
	}
}

// restart leaves the channel with nothing that it knew.
func (x *trial) restart() {
	var err error
	x.channel, err = x.open(func(name string) string { return x.env[name] })
	x.must(err)
}

// listen does so until the case ends, and returns where its error comes.
func (x *trial) listen() <-chan error {
	failed, c := make(chan error, 1), x.channel
	var listening sync.WaitGroup
	listening.Go(func() { failed <- c.Listen(x.ctx, x) })
	x.Cleanup(listening.Wait)
	return failed
}

func (x *trial) next() channel.Incoming {
	x.Helper()
	select {
	case m := <-x.taken:
		return m
	case <-x.ctx.Done():
		x.Fatal("no message has come")
		return channel.Incoming{}
	}
}

// message is one to a thread of the group.
func (x *trial) message(text channel.Text) channel.Outgoing {
	x.keys++
	return channel.Outgoing{Key: fmt.Sprintf("key%022d", x.keys), Place: x.service.Say(Saying{From: "ada", Group: true, Mention: true, Text: "hello"}), Text: text}
}

func (x *trial) send(m channel.Outgoing) (id string, p Post) {
	x.Helper()
	id, err := x.channel.Send(x.ctx, m)
	x.must(err)
	posts := x.stage.Posts()
	if id == "" || len(posts) == 0 || posts[len(posts)-1].Place != m.Place {
		x.Fatalf("a message to %+v has the id %q, and the posts are %+v", m.Place, id, posts)
	}
	return id, posts[len(posts)-1]
}

func (x *trial) fails(err error, want ...channel.Outcome) {
	x.Helper()
	if got, _ := channel.OutcomeOf(err); err == nil || len(want) > 0 && !slices.Contains(want, got) {
		x.Fatalf("the error is %v, of outcome %d; want %v", err, got, want)
	}
	for name, value := range x.env {
		if isSecret(name) && strings.Contains(fmt.Sprintf("%v %#v", err, err), value) {
			x.Errorf("%s is in the error: %v", name, err)
		}
	}
}

func isSecret(variable string) bool {
	return strings.HasSuffix(variable, "TOKEN") || strings.HasSuffix(variable, "SECRET")
}

// seen is a text without the characters of no width, which a channel may add to break markup.
func seen(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\u2060", "", "\u200b", "").Replace(text))
}
