package slack

import (
	"context"
	"strings"
	"testing"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
	"github.com/belay/belay/internal/surface/chat/slack/slacktest"
)

func TestConformance(t *testing.T) {
	channeltest.Run(t, Open, func(t testing.TB) channeltest.Service { return slacktest.New(t) })
}

// refreshing has Slack ask for a new connection, and ends with the message that comes on that.
type refreshing struct{ *slacktest.Server }

func (r refreshing) Connected(string) {}
func (r refreshing) Cursor() string   { return "" }
func (r refreshing) Take(_ context.Context, m channel.Incoming) error {
	return &channel.Error{Text: m.Text}
}

func TestARefreshIsNoFailure(t *testing.T) {
	s := slacktest.New(t)
	c, _ := Open(func(name string) string { return s.Env()[name] })
	s.Refresh()
	s.Say(channeltest.Saying{From: "ada", Text: "after the refresh"})
	if err := c.Listen(t.Context(), refreshing{s}); err.Error() != "after the refresh" {
		t.Error(err)
	}
}

func TestTyped(t *testing.T) {
	for sent, want := range map[string]string{
		"<@UME> fix <http://setup.py|setup.py>":           "fix setup.py",
		"see <https://a.example/?a=1&amp;b=2>, <@U2>":     "see https://a.example/?a=1&b=2, @U2",
		"<https://a.example|this> in <#C1|general>":       "this (https://a.example) in #general",
		"<mailto:a@b.example|a@b.example> &amp;lt; &lt;3": "a@b.example &lt; <3",
	} {
		if got, named := typed(sent, "UME"); got != want || named != strings.Contains(sent, "UME") {
			t.Errorf("%q: %q, %v", sent, got, named)
		}
	}
}

func TestEditsAndNoticesAreNoMessages(t *testing.T) {
	for _, subtype := range []string{"message_changed", "channel_join", "bot_message"} {
		if m, heard := (message{Type: "message", Subtype: subtype, User: "U1", Text: "x"}).incoming("UME"); heard {
			t.Errorf("%s: %+v", subtype, m)
		}
	}
}

func TestOnlySlackIsShownTheToken(t *testing.T) {
	b := bot{url: "https://slack.com"}
	for address, want := range map[string]bool{
		"https://files.slack.com/files-pri/T1-F1/a": true, "http://files.slack.com/a": false, "https://docs.example/a": false, "": false,
		"https://files.slack.com.example/a": false, "https://files.slack.com@docs.example/a": false,
	} {
		if b.hosts(address) != want {
			t.Errorf("%q: want %v", address, want)
		}
	}
}

func TestSwappedTokens(t *testing.T) {
	env := map[string]string{"BELAY_SLACK_BOT_TOKEN": "xapp-hunter2", "BELAY_SLACK_APP_TOKEN": "xoxb-hunter2"}
	if _, err := Open(func(name string) string { return env[name] }); err == nil || !strings.Contains(err.Error(), "xoxb-") || strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}
