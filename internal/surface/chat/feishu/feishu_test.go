package feishu

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
	"github.com/belay/belay/internal/surface/chat/feishu/feishutest"
)

func start(t testing.TB) channeltest.Service { return feishutest.New(t) }

func TestConformance(t *testing.T) { channeltest.Run(t, Open, start) }

func TestAnyTextStaysText(t *testing.T) { channeltest.AnyText(t, Open, start) }

type saying = channeltest.Saying

func setUp(t *testing.T) (*feishutest.Server, *channeltest.Bot) {
	t.Parallel()
	s := feishutest.New(t)
	return s, channeltest.NewBot(t, Open, s)
}

func TestAnEventInPartsIsJoinedAndOthersAreAcknowledged(t *testing.T) {
	s, b := setUp(t)
	s.Read(func() { s.PartSize = 7 })
	b.Listen()
	s.Push("im.chat.updated_v1", object{"operator": "of another shape"})
	s.Say(saying{From: "ada", Text: "天气很好"})
	if m := b.Hears("天气很好"); m.From.Name != "ada" {
		t.Errorf("got %+v", m)
	}
	channeltest.AwaitAcknowledged(s)
	s.Until(t.Context(), func() bool { return s.Pings > 0 })
}

func TestTheKindsOfMessages(t *testing.T) {
	mentions := `"mentions":[{"key":"@_user_1","name":"Belay","id":{"open_id":"me"}},{"key":"@_user_10","name":"Bob","id":{"open_id":"bob"}}]`
	for _, c := range []struct {
		kind, content, fields string
		want                  channel.Incoming
	}{
		{"text", `{"text":"@_user_1 ask @_user_10 @_user_2"}`, mentions, channel.Incoming{Text: "ask @Bob @_user_2", Addressed: true}},
		{"text", `{"text":"quoting"}`, `"chat_type":"p2p","root_id":"om_0"`, channel.Incoming{Text: "quoting", Private: true, Addressed: true}},
		{"image", `{"image_key":"img/1"}`, "", channel.Incoming{Files: []channel.File{{Ref: "om_1/resources/img%2F1?type=image", Name: "image-1.png"}}}},
		{"media", `{"file_key":"f","image_key":"cover","file_name":"a.mov"}`, "", channel.Incoming{Files: []channel.File{{Ref: "om_1/resources/f?type=file", Name: "a.mov"}}}},
		{"sticker", `{"file_key":"f"}`, "", channel.Incoming{}},
		{"merge_forward", `Merged and Forwarded Message`, "", channel.Incoming{}},
		{
			"post", `{"title":"Bug","content":[[{"tag":"at","user_id":"@_user_1"},{"tag":"text","text":"see "},{"tag":"a","text":"this","href":"https://a.example"}],` +
				`[{"tag":"code_block","text":"x\n"}],[{"tag":"img","image_key":"i"}]]}`, mentions,
			channel.Incoming{Text: "Bug\nsee this (https://a.example)\n```\nx\n```", Addressed: true, Files: []channel.File{{Ref: "om_1/resources/i?type=image", Name: "image-1.png"}}},
		},
	} {
		m := message{ID: "om_1", Type: c.kind, Content: c.content}
		if err := json.Unmarshal([]byte("{"+c.fields+"}"), &m); err != nil {
			t.Fatal(err)
		}
		if c.want.ID = "om_1"; !c.want.Private {
			c.want.Thread = "om_1"
		}
		if diff := cmp.Diff(c.want, m.incoming("me")); diff != "" {
			t.Errorf("%s: %s", c.content, diff)
		}
	}
}

func TestATokenIsKeptUntilItIsRefused(t *testing.T) {
	s, b := setUp(t)
	place := s.Say(saying{From: "ada", Text: "hello"})
	send := func(key string) error {
		_, err := b.Send(t.Context(), channel.Outgoing{Key: key, Place: place, Text: channel.Say("hello")})
		return err
	}
	if err := errors.Join(send("a"), send("b")); err != nil {
		t.Fatal(err)
	}
	s.Read(func() { s.Token = "t-second" })
	refused := send("c")
	if outcome, _ := channel.OutcomeOf(refused); outcome != channel.Later || strings.Contains(refused.Error(), "t-first") {
		t.Errorf("with a token that has ended: %v", refused)
	}
	if err := send("c"); err != nil || s.SignIns != 2 {
		t.Errorf("%v, after signing in %d times", err, s.SignIns)
	}
}

func TestAfterAnHourAPostCannotBeFound(t *testing.T) {
	_, b := setUp(t)
	if _, err := b.Find(t.Context(), channel.Outgoing{}, time.Now().Add(-time.Hour)); !errors.Is(err, channel.ErrCannotTell) {
		t.Error(err)
	}
}

func TestTheCostliestTextsFitACard(t *testing.T) {
	s, b := setUp(t)
	m := channel.Outgoing{Place: s.Say(saying{From: "ada", Text: "hello"})}
	for range channel.MaxButtons {
		m.Buttons = append(m.Buttons, channel.Button{Label: strings.Repeat("天", channel.MaxLabel), Data: strings.Repeat("x", channel.MaxData)})
	}
	for _, style := range []channel.Style{channel.Plain, channel.Bold, channel.Code, channel.Block} {
		for _, piece := range []string{"~\n", "`\n", "\\", "http://~~~~~~~~~~~~~~~~~~~~~a ", "\u2028"} {
			m.Key, m.Text = string(style)+piece, channel.Say("x").Add(style, channel.Head(strings.Repeat(piece, b.Limits().Text), b.Limits().Text-1))
			if _, err := b.Send(t.Context(), m); err != nil {
				t.Errorf("%q as %q: %v", piece, style, err)
			}
		}
	}
}

func TestHalfOfTheVariables(t *testing.T) {
	for _, env := range []map[string]string{{"BELAY_FEISHU_APP_ID": "cli_1"}, {"BELAY_FEISHU_SECRET": "hunter2"}, {"BELAY_FEISHU_APP_ID": "hunter2", "BELAY_FEISHU_SECRET": "cli_1"}} {
		if _, err := Open(func(name string) string { return env[name] }); err == nil || !strings.Contains(err.Error(), "set both") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%v: %v", env, err)
		}
	}
}
