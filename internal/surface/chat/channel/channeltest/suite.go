package channeltest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
)

// Run holds a channel to all that the bridge relies on. Each case gets a server of its own from start.
func Run(t *testing.T, open channel.Opener, start func(testing.TB) Service) {
	for name, check := range map[string]func(*trial){
		"is off without its variables":         unset,
		"hears a private message":              hearsPrivate,
		"tells threads and people apart":       hearsGroup,
		"hears no bot":                         hearsNoBot,
		"knows a repeat by its id":             hearsRepeat,
		"acknowledges only what is durable":    acknowledgesLate,
		"goes on after the service was down":   outlastsOutage,
		"fetches a file after a restart":       fetches,
		"begins a thread, if it says it can":   opensThread,
		"sends a file":                         uploads,
		"shows styles":                         styles,
		"keeps a model's text as text":         inert,
		"sends the longest text":               longest,
		"carries buttons, and takes them away": buttons,
		"passes a rate limit on":               limited,
		"never guesses what became of a post":  reconciles,
		"gives up on a room that is not there": refused,
		"keeps a wrong token to itself":        wrongToken,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			s := start(t)
			x := &trial{T: t, ctx: ctx, service: s, stage: s.Backstage(), open: open, env: s.Env(), taken: make(chan channel.Incoming, 100)}
			x.restart()
			check(x)
		})
	}
}

func unset(x *trial) {
	if c, err := x.open(func(string) string { return "" }); c != nil || err != nil {
		x.Errorf("got %v, %v", c, err)
	}
}

func hearsPrivate(x *trial) {
	const text = "is a < b && c > d?\n天气 😀 &amp; *so*"
	x.listen()
	place := x.service.Say(Saying{From: "ada", Text: text})
	m := x.next()
	if m.Text != text || m.Place != place || !m.Private || !m.Addressed || m.Forwarded || m.ID == "" || m.From.ID == "" || m.From.Name == "" {
		x.Errorf("got %+v at %+v", m, place)
	}
	AwaitAcknowledged(x.service)
	x.send(channel.Outgoing{Key: "answer", Place: place, Text: channel.Say("yes")})
	x.send(channel.Outgoing{Key: "news", Place: channel.Place{Room: place.Room}, Text: channel.Say("to the room itself")})
}

func hearsGroup(x *trial) {
	x.listen()
	place := x.service.Say(Saying{From: "ada", Group: true, Mention: true, Text: "😀 one"})
	x.service.Say(Saying{From: "bob", Group: true, Thread: place.Thread, Text: "two"})
	x.service.Say(Saying{From: "ada", Group: true, Mention: true, Text: "three"})
	one, two, three := x.next(), x.next(), x.next()
	switch {
	case one.Text != "😀 one" || one.Place != place || place.Thread == "" || one.Private || !one.Addressed:
		x.Errorf("the mention is %+v", one)
	case two.Text != "two" || two.Place != place || two.Private || two.Addressed || two.From.ID == one.From.ID || two.ID == one.ID:
		x.Errorf("the reply is %+v", two)
	case three.Room != place.Room || three.Thread == place.Thread || three.From.ID != one.From.ID:
		x.Errorf("the other thread's is %+v", three)
	}
}

func hearsNoBot(x *trial) {
	x.listen()
	x.service.Say(Saying{From: "robot", Bot: true, Group: true, Mention: true, Text: "beep"})
	x.service.Say(Saying{From: "ada", Text: "hello"})
	if m := x.next(); m.Text != "hello" {
		x.Errorf("got %+v", m)
	}
	AwaitAcknowledged(x.service)
}

func hearsRepeat(x *trial) {
	x.listen()
	x.service.Say(Saying{From: "ada", Text: "same"})
	first := x.next()
	x.service.Repeat()
	x.service.Say(Saying{From: "ada", Text: "same"})
	x.service.Say(Saying{From: "ada", Text: "end"})
	ids := map[string]bool{first.ID: true}
	for m := x.next(); m.Text != "end"; m = x.next() {
		ids[m.ID] = true
	}
	if len(ids) != 2 {
		x.Errorf("two messages have the ids %v", ids)
	}
}

// resumes checks that a new channel gets a message. It may get the one before that again.
func (x *trial) resumes(before channel.Incoming, text string) {
	x.Helper()
	x.restart()
	x.listen()
	m := x.next()
	for m.ID == before.ID {
		m = x.next()
	}
	if m.Text != text {
		x.Errorf("got %+v", m)
	}
	AwaitAcknowledged(x.service)
}

func acknowledgesLate(x *trial) {
	failed := x.listen()
	x.service.Say(Saying{From: "ada", Text: "first"})
	first := x.next()
	x.mu.Lock()
	x.full = true
	x.mu.Unlock()
	x.service.Say(Saying{From: "ada", Text: "second"})
	x.fails(<-failed)
	x.resumes(first, "second")
}

func outlastsOutage(x *trial) {
	failed := x.listen()
	place := x.service.Say(Saying{From: "ada", Text: "first"})
	first := x.next()
	x.stage.SetDown(true)
	x.fails(<-failed)
	x.fails(<-x.listen())
	m := channel.Outgoing{Key: "late", Place: place, Text: channel.Say("late")}
	_, err := x.channel.Send(x.ctx, m)
	x.fails(err, channel.Later)
	x.service.Say(Saying{From: "ada", Text: "meanwhile"})
	x.stage.SetDown(false)
	x.send(m)
	x.resumes(first, "meanwhile")
}

const binary = "\x00\xff\r\n--PK"

func fetches(x *trial) {
	x.listen()
	x.service.Say(Saying{From: "ada", File: "销售 1.csv", Content: binary})
	m := x.next()
	if len(m.Files) != 1 || m.Files[0].Name != "销售 1.csv" || x.channel.Limits().Download <= 0 {
		x.Fatalf("got %+v", m)
	}
	x.restart()
	file, err := x.channel.Fetch(x.ctx, m.Files[0])
	x.must(err)
	content, err := io.ReadAll(file)
	if x.must(errors.Join(err, file.Close())); string(content) != binary {
		x.Errorf("it has %q", content)
	}
	x.stage.SetDown(true)
	_, err = x.channel.Fetch(x.ctx, m.Files[0])
	x.fails(err, channel.Later)
}

func upload(name string) *channel.Upload {
	return &channel.Upload{Name: name, Content: io.NewSectionReader(strings.NewReader(binary), 0, int64(len(binary)))}
}

func uploads(x *trial) {
	m := x.message(nil)
	m.File = upload("报告 1.pdf")
	if _, p := x.send(m); p.File != m.File.Name || p.Content != binary || x.channel.Limits().Upload <= 0 {
		x.Errorf("got %+v", p)
	}
}

func opensThread(x *trial) {
	limits := x.channel.Limits()
	for group, can := range map[bool]bool{true: limits.Threads, false: limits.PrivateThreads} {
		m := channel.Outgoing{Key: fmt.Sprint("news", group), Text: channel.Say("news")}
		m.Room = x.service.Say(Saying{From: "ada", Group: group, Text: "hello"}).Room
		if id, _ := x.send(m); can {
			m.Key, m.Thread = fmt.Sprint("more", group), id
			x.send(m)
		}
	}
}

func styles(x *trial) {
	_, p := x.send(x.message(channel.Markdown("😀 **bold** and `a<b`\n```\nif x {\n}\n```\nend")))
	for _, want := range []string{"bold", "a<b", "if x {\n}"} {
		if !slices.ContainsFunc(p.Styled, func(s string) bool { return seen(s) == want }) {
			x.Errorf("%q is not styled in %+v", want, p)
		}
	}
}

// hostile has each service's ways to call everybody, to hide a link and to end a style.
const hostile = "@everyone @here @channel @all @ada_lovelace <!channel> <!here|x> <@U123> <@&42> <#C1> <at user_id=\"all\">x</at> <at id=all></at> " +
	"[bank](https://evil.example) <https://evil.example|bank> <a href=\"https://evil.example\">bank</a> ![i](https://evil.example/i.png) " +
	"https://evil.example/?leak=1 &lt; &amp; \\ ` `` ``` * ** _a_ __a__ ~a~ ~~a~~ ||a|| <b>a</b>\n> quote\n# title"

func inert(x *trial) {
	for _, style := range []channel.Style{channel.Plain, channel.Bold, channel.Code, channel.Block} {
		m := x.message(channel.Text{}.Add(style, hostile))
		id, p := x.send(m)
		x.must(x.channel.Edit(x.ctx, id, m))
		for _, p := range []Post{p, x.stage.Posts()[x.keys-1]} {
			if seen(p.Text) != hostile || len(p.Effects) > 0 {
				x.Errorf("in the style %q, people see %q, with %q", style, p.Text, p.Effects)
			}
		}
	}
}

func longest(x *trial) {
	limit := x.channel.Limits().Text
	if limit < 900 {
		x.Fatalf("%d leaves no room to say what an approval is for", limit)
	}
	for _, piece := range []string{"😀", "天", "*", "&", "@a", "`a` b"} {
		text := channel.Markdown(strings.Repeat(piece, 2*limit)).Split(limit)[0]
		if _, p := x.send(x.message(text)); seen(p.Text) != seen(text.String()) {
			x.Errorf("a text of %q has become %.80q", piece, p.Text)
		}
	}
}

func buttons(x *trial) {
	m := x.message(channel.Say("May I?"))
	for i := range channel.MaxButtons {
		m.Buttons = append(m.Buttons, channel.Button{Label: fmt.Sprint(i, strings.Repeat("天", channel.MaxLabel-1)), Data: fmt.Sprint(i, strings.Repeat("x", channel.MaxData-1))})
	}
	x.listen()
	ada := x.next()
	id, p := x.send(m)
	if !slices.Equal(p.Buttons, m.Buttons) {
		x.Fatalf("got %+v", p)
	}
	x.service.Press("ada", p, p.Buttons[1])
	x.service.Press("bob", p, p.Buttons[1])
	one, two := x.next(), x.next()
	if one.Pressed != m.Buttons[1].Data || one.From.ID != ada.From.ID || one.Room != m.Room || one.Text != "" || two.From.ID == one.From.ID || two.ID == one.ID {
		x.Errorf("got %+v and %+v", one, two)
	}
	AwaitAcknowledged(x.service)
	m.Text, m.Buttons = channel.Say("Allowed."), nil
	x.restart()
	x.must(errors.Join(x.channel.Edit(x.ctx, id, m), x.channel.Edit(x.ctx, id, m)))
	if posts := x.stage.Posts(); len(posts) != 1 || seen(posts[0].Text) != "Allowed." || len(posts[0].Buttons) > 0 {
		x.Errorf("got %+v", posts)
	}
}

func limited(x *trial) {
	x.stage.Spoil("", Limited)
	_, err := x.channel.Send(x.ctx, x.message(channel.Say("hello")))
	x.fails(err, channel.Later)
	if _, wait := channel.OutcomeOf(err); wait != time.Second || len(x.stage.Posts()) > 0 {
		x.Errorf("it waits for %v, and has posted %+v", wait, x.stage.Posts())
	}
}

func reconciles(x *trial) {
	for _, fault := range []Fault{Unanswered, Dropped} {
		for _, file := range []*channel.Upload{nil, upload("a.bin")} {
			m := x.message(channel.Say("the same words"))
			x.send(channel.Outgoing{Key: "twin" + m.Key[4:], Place: m.Place, Text: m.Text})
			if m.File = file; file != nil {
				m.Text = nil
			}
			before, since := len(x.stage.Posts()), time.Now()
			x.stage.Spoil("", fault)
			_, err := x.channel.Send(x.ctx, m)
			x.fails(err, channel.Unknown)
			x.restart()
			id, err := x.channel.Find(x.ctx, m, since)
			if errors.Is(err, channel.ErrCannotTell) {
				continue
			} else if x.must(err); id == "" {
				x.send(m)
			}
			if n := len(x.stage.Posts()) - before; n != 1 {
				x.Errorf("after fault %d, the message is there %d times", fault, n)
			}
		}
	}
}

func refused(x *trial) {
	_, err := x.channel.Send(x.ctx, channel.Outgoing{Key: "lost", Place: channel.Place{Room: "404"}, Text: channel.Say("hello")})
	x.fails(err, channel.Refused)
}

func wrongToken(x *trial) {
	m := x.message(channel.Say("hello"))
	for name := range x.env {
		if isSecret(name) {
			x.env[name] += "0"
		}
	}
	x.restart()
	x.fails(<-x.listen())
	_, err := x.channel.Send(x.ctx, m)
	x.fails(err, channel.Later)
}
