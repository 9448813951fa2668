package discord

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
	"github.com/belay/belay/internal/surface/chat/discord/discordtest"
)

func start(t testing.TB) channeltest.Service { return discordtest.New(t) }

func TestConformance(t *testing.T) { channeltest.Run(t, Open, start) }

func TestAnyTextStaysText(t *testing.T) { channeltest.AnyText(t, Open, start) }

type saying = channeltest.Saying

func setUp(t *testing.T) (*discordtest.Server, *channeltest.Bot) {
	t.Parallel()
	s := discordtest.New(t)
	return s, channeltest.NewBot(t, Open, s)
}

func TestASessionIsResumed(t *testing.T) {
	s, b := setUp(t)
	failed := b.Listen()
	s.Say(saying{From: "ada", Text: "one"})
	b.Hears("one")
	s.Order(7, nil)
	s.Until(t.Context(), func() bool { return s.Resumes == 1 })
	s.HangUp()
	<-failed
	s.Say(saying{From: "bob", Text: "from a room that only the session knows of"})
	b.Listen()
	b.Hears("from a room that only the session knows of")
	s.Read(func() {
		if s.Starts != 999 || s.Resumes != 2 {
			t.Errorf("%d sessions are left, after %d resumes", s.Starts, s.Resumes)
		}
	})
}

func TestANewSessionCatchesUp(t *testing.T) {
	s, b := setUp(t)
	failed := b.Listen()
	s.Say(saying{From: "ada", Text: "before"})
	b.Hears("before")
	s.HangUp()
	<-failed
	s.EndSession()
	place := s.Say(saying{From: "ada", Group: true, Mention: true, Text: "in the group"})
	const many = 250
	for i := range many {
		s.Say(saying{From: "bob", Group: true, Thread: place.Thread, Text: fmt.Sprint(i)})
	}
	s.Say(saying{From: "ada", Text: "in private"})
	s.Read(func() { s.Skew = time.Minute })
	b.Listen()
	b.Hears("in private")
	b.Hears("in the group")
	for i := range many {
		if m := b.Hears(fmt.Sprint(i)); m.Place != place {
			t.Fatalf("got %+v", m)
		}
	}
	b.Hears(fmt.Sprint(many - 1))

	s.EndSession()
	s.Order(9, false)
	s.Until(t.Context(), func() bool { return s.Starts == 997 })
	s.Say(saying{From: "ada", Text: "and nothing again"})
	b.Hears("and nothing again")
}

func TestHeartbeats(t *testing.T) {
	s, b := setUp(t)
	s.Read(func() { s.Heartbeat = 1000 * time.Hour })
	failed := b.Listen()
	s.Order(1, nil)
	s.Until(t.Context(), func() bool { return s.Beats > 0 })
	s.Read(func() { s.Heartbeat, s.Deaf = 5*time.Millisecond, true })
	s.Order(7, nil)
	if err := <-failed; !strings.Contains(err.Error(), "stopped answering") {
		t.Error(err)
	}
}

func TestWhatTryingAgainWouldNotMend(t *testing.T) {
	s, b := setUp(t)
	for want, spoil := range map[string]func(){
		"Message Content": func() { s.NoContent, s.Starts = true, 1000 },
		"nearly used up":  func() { s.Starts = spareStarts },
	} {
		s.Read(spoil)
		err := <-b.Listen()
		if _, wait := channel.OutcomeOf(err); !strings.Contains(err.Error(), want) || wait < time.Minute {
			t.Errorf("%v, and a wait of %v", err, wait)
		}
	}
}

func TestTheKindsOfMessages(t *testing.T) {
	s, b := setUp(t)
	type object = discordtest.Object
	say := func(text string, fields object) { s.SayWith(saying{From: "ada", Group: true, Text: text}, fields) }
	b.Listen()
	say("pinned", object{"type": 6})
	say("hooked", object{"webhook_id": "1"})
	say("<@&"+discordtest.Role+"> ask <@7>", object{"mention_roles": []string{discordtest.Role}, "mentions": []object{{"id": "7", "username": "bob"}}})
	say("<@&151> not you", object{"mention_roles": []string{"151"}})
	say("more", object{"type": 19, "referenced_message": object{"id": "42", "author": object{"id": discordtest.BotID}}})
	say("", object{"message_snapshots": []object{{"message": object{"content": "!stop"}}}})
	role, other, reply, forward := b.Hears("ask @bob"), b.Hears("<@&151> not you"), b.Hears("more"), b.Hears("!stop")
	if !role.Addressed || other.Addressed || !reply.Addressed || reply.Thread != "42" || !forward.Forwarded {
		t.Errorf("got %+v", []channel.Incoming{role, other, reply, forward})
	}
}

func TestAThreadIsNamedAndWokenForAnEdit(t *testing.T) {
	s, b := setUp(t)
	m := channel.Outgoing{Key: "k", Place: s.Say(saying{From: "ada", Group: true, Mention: true, Text: "mend the  build\nplease"}), Text: channel.Say("May I?")}
	id, err := b.Send(t.Context(), m)
	s.Age()
	m.Text = channel.Say("Allowed.")
	if err := errors.Join(err, b.Edit(t.Context(), id, m)); err != nil || s.Posts()[0].Text != "Allowed." || s.Title(m.Thread) != "mend the build" {
		t.Errorf("%v: %+v in %q", err, s.Posts(), s.Title(m.Thread))
	}
}

func TestTheRateLimitIsNotRunInto(t *testing.T) {
	s, b := setUp(t)
	s.Read(func() { s.Allowance = 2 })
	place := s.Say(saying{From: "ada", Text: "hello"})
	for i := range 3 {
		_, err := b.Send(t.Context(), channel.Outgoing{Key: fmt.Sprint(i), Place: place, Text: channel.Say("hello")})
		if outcome, wait := channel.OutcomeOf(err); i < 2 && err != nil || i == 2 && (outcome != channel.Later || wait <= 0) {
			t.Errorf("post %d: %v", i, err)
		}
	}
}

func TestAPostIsFoundAfterItsNonceIsForgotten(t *testing.T) {
	s, b := setUp(t)
	const slow = 24 * time.Hour
	s.Read(func() { s.Skew = -2 * slow })
	place := s.Say(saying{From: "ada", Group: true, Mention: true, Text: "hello"})
	file := &channel.Upload{Name: "a b", Content: io.NewSectionReader(strings.NewReader("data"), 0, 4)}
	send := func(m channel.Outgoing, ago time.Duration) (id string) {
		s.Read(func() { s.Skew = -ago })
		id, _ = b.Send(t.Context(), m)
		s.Age()
		return id
	}
	// Discord's clock is a day slow. Each message is sent ten minutes after the last, and looked for later still.
	ago := 5 * time.Hour
	for _, m := range []channel.Outgoing{
		{Text: channel.Say("the same *words* ")}, {Text: channel.Say(strings.Repeat("*", 1500))}, {File: file},
		{Text: channel.Say("the same *words* "), Buttons: []channel.Button{{Label: "Yes", Data: "y"}}},
	} {
		m.Key, m.Place = "key", place
		for _, arrives := range []bool{false, true, false} {
			want, since := "", time.Now().Add(-ago)
			if arrives {
				want = send(m, slow+ago)
			}
			s.Read(func() { s.Skew = -slow })
			if got, err := b.Find(t.Context(), m, since); got != want || err != nil || arrives && want == "" {
				t.Errorf("%.20q: found %q, %v; want %q", m.Text, got, err, want)
			}
			ago -= 10 * time.Minute
		}
	}
}

func TestWhatIsNoToken(t *testing.T) {
	for _, token := range []string{"hunter2", "Bot a.b.hunter2"} {
		if _, err := Open(func(string) string { return token }); err == nil || !strings.Contains(err.Error(), "BELAY_DISCORD_TOKEN") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v", token, err)
		}
	}
}
