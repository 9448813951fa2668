package channeltest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/belay/belay/internal/surface/chat/channel"
)

// Bot is a channel with an inbox, for the tests that are particular to one service.
type Bot struct {
	channel.Channel
	x *trial
}

// NewBot opens a channel on a service.
func NewBot(t *testing.T, open channel.Opener, s Service) *Bot {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	x := &trial{T: t, ctx: ctx, service: s, stage: s.Backstage(), open: open, env: s.Env(), taken: make(chan channel.Incoming, 1000)}
	x.restart()
	return &Bot{x.channel, x}
}

// Listen does so until the test ends, and returns where its error comes.
func (b *Bot) Listen() <-chan error { return b.x.listen() }

// Hears returns the next message, which must have this text.
func (b *Bot) Hears(text string) channel.Incoming {
	b.x.Helper()
	m := b.x.next()
	if m.Text != text {
		b.x.Fatalf("want %q, got %+v", text, m)
	}
	return m
}

// AnyText sends seeded mixtures of markup in all styles, for a service that takes styles as markup.
// People must see each as it was, but for white space, and the service must make nothing else of it.
func AnyText(t *testing.T, open channel.Opener, start func(testing.TB) Service) {
	t.Parallel()
	x := NewBot(t, open, start(t)).x
	pieces := append(strings.Fields(hostile), "\n", "\n\n", " ", "    ", "\t", "-", "1.", ":a:", "@", "everyone", "https://a.example/b_c_", "天", "😀", "<", "at", "=")
	styles := []channel.Style{channel.Plain, channel.Plain, channel.Bold, channel.Code, channel.Block}
	letters := func(s string) string { return strings.Join(strings.Fields(seen(s)), "") }
	random, m := rand.New(rand.NewPCG(1, 2)), x.message(nil)
	for i := range 80 {
		text := channel.Say("x")
		for range 3 + i*i*i/5000 { // most are short, and the last are of full length
			var words strings.Builder
			for range 1 + random.IntN(3) {
				words.WriteString(pieces[random.IntN(len(pieces))])
			}
			text = text.Add(styles[random.IntN(len(styles))], words.String())
		}
		m.Key, m.Text = fmt.Sprint(i), text.Split(x.channel.Limits().Text)[0]
		if _, p := x.send(m); letters(p.Text) != letters(m.Text.String()) || len(p.Effects) > 0 {
			t.Fatalf("of %q, people see %q, with %q", m.Text, p.Text, p.Effects)
		}
	}
}
