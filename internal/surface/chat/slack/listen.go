package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coder/websocket"

	"github.com/belay/belay/internal/surface/chat/channel"
)

// pulse is how often the socket is pinged, and how long any answer may take.
const pulse = 20 * time.Second

type envelope struct {
	ID           string `json:"envelope_id"`
	Type, Reason string
	Payload      json.RawMessage
}

type message struct {
	Type, Subtype, User, Text, Channel, TS string

	Bot    string `json:"bot_id"`
	Thread string `json:"thread_ts"`
	Kind   string `json:"channel_type"`
	Parent string `json:"parent_user_id"`
	// LatestReply is the ts of the last message in the thread that this one begins.
	LatestReply string `json:"latest_reply"`
	Blocks      []struct {
		ID string `json:"block_id"`
	}
	Files []struct {
		ID, Name string
		Size     int64
	}
	Attachments []struct {
		Text   string
		Shared bool `json:"is_share"`
	}
}

type press struct {
	Type    string
	User    struct{ ID, Username string }
	Channel struct{ ID string }
	Actions []struct {
		Value string
		TS    string `json:"action_ts"`
	}
}

// listener is one call of Listen.
type listener struct {
	*bot
	inbox    channel.Inbox
	me, name string
	names    map[string]string // by user
}

func (b *bot) ask(ctx context.Context, patience time.Duration, method string, args url.Values) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return b.call(ctx, method, args)
}

func (b *bot) Listen(ctx context.Context, inbox channel.Inbox) error {
	me, err := b.ask(ctx, pulse, "auth.test", nil)
	l := listener{bot: b, inbox: inbox, me: me.UserID, names: map[string]string{}}
	_ = json.Unmarshal(me.User, &l.name) // which is only for show
	if err == nil && inbox.Cursor() != "" {
		inbox.Connected("@" + l.name)
		err = l.catchUp(ctx)
	}
	for err == nil {
		err = l.connection(ctx)
	}
	return err
}

// connection returns nil when Slack asks for a new one, as it does every few hours.
func (l listener) connection(ctx context.Context) error {
	opened, err := l.ask(ctx, pulse, "apps.connections.open", nil)
	if err != nil {
		return err
	}
	web := channel.Web{Service: l.web.Service, Secrets: []string{opened.URL}}
	if _, ticket, ok := strings.Cut(opened.URL, "?"); ok && ticket != "" {
		web.Secrets = append(web.Secrets, ticket)
	}
	dialing, cancel := context.WithTimeout(ctx, pulse)
	socket, _, err := websocket.Dial(dialing, opened.URL, nil)
	if cancel(); err != nil {
		return web.Fail(channel.Later, "cannot connect: %v", err)
	}
	defer func() { _ = socket.CloseNow() }()
	socket.SetReadLimit(channel.MaxAnswer)
	alive, dead := context.WithCancel(ctx)
	defer dead()
	go func() {
		defer dead()
		keepPinging(alive, socket)
	}()
	for {
		_, data, err := socket.Read(alive)
		if err != nil {
			return web.Fail(channel.Later, "the connection has ended: %v", err)
		}
		var e envelope
		_ = json.Unmarshal(data, &e) // what cannot be read is of no type
		switch {
		case e.Type == "hello":
			l.inbox.Connected("@" + l.name)
		case e.Type == "disconnect" && (e.Reason == "warning" || e.Reason == "refresh_requested"):
			return nil
		case e.Type == "disconnect":
			return web.Fail(channel.Later, "the connection was ended for %s; check that Socket Mode is on, and that only Belay uses the app", e.Reason)
		case e.ID != "":
			if err := l.open(ctx, e); err != nil {
				return err
			}
			_ = socket.Write(alive, websocket.MessageText, []byte(asJSON(object{"envelope_id": e.ID}))) // or the next Read fails
		}
	}
}

// keepPinging returns when the other end no longer answers.
func keepPinging(ctx context.Context, socket *websocket.Conn) {
	for err := error(nil); err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pulse):
		}
		waiting, cancel := context.WithTimeout(ctx, pulse)
		err = socket.Ping(waiting)
		cancel()
	}
}

// open takes the message or the press in an envelope, if it has one.
func (l listener) open(ctx context.Context, e envelope) error {
	var p press
	if e.Type == "interactive" && json.Unmarshal(e.Payload, &p) == nil && p.Type == "block_actions" && len(p.Actions) > 0 && p.Actions[0].Value != "" {
		from, action := channel.Account{ID: p.User.ID, Name: p.User.Username}, p.Actions[0]
		return l.inbox.Take(ctx, channel.Incoming{ID: from.ID + "/" + action.TS, Place: channel.Place{Room: p.Channel.ID}, From: from, Pressed: action.Value})
	}
	var callback struct{ Event message }
	if e.Type == "events_api" && json.Unmarshal(e.Payload, &callback) == nil {
		return l.take(ctx, callback.Event)
	}
	return nil
}

func (l listener) take(ctx context.Context, m message) error {
	in, ok := m.incoming(l.me)
	if !ok {
		return nil
	}
	in.From.Name, in.Cursor = l.nameOf(ctx, in.From.ID), max(m.TS, l.inbox.Cursor())
	return l.inbox.Take(ctx, in)
}

// nameOf is in a hurry, as Slack wants its acknowledgement within three seconds.
func (l listener) nameOf(ctx context.Context, user string) string {
	if l.names[user] == "" {
		var about struct{ Name string }
		if a, err := l.ask(ctx, time.Second, "users.info", url.Values{"user": {user}}); err == nil {
			_ = json.Unmarshal(a.User, &about)
		}
		l.names[user] = cmp.Or(about.Name, user)
	}
	return l.names[user]
}

func (m message) incoming(me string) (channel.Incoming, bool) {
	if m.Type != "message" || m.Bot != "" || m.User == "" || m.User == me || !slices.Contains([]string{"", "file_share", "thread_broadcast"}, m.Subtype) {
		return channel.Incoming{}, false
	}
	in := channel.Incoming{
		ID: m.Channel + "/" + m.TS, Place: channel.Place{Room: m.Channel, Thread: cmp.Or(m.Thread, m.TS)},
		From: channel.Account{ID: m.User}, Private: m.Kind == "im",
	}
	text, named := typed(m.Text, me)
	in.Text, in.Addressed = text, in.Private || named || m.Parent == me
	for _, a := range m.Attachments {
		if a.Shared {
			text, _ := typed(a.Text, me)
			in.Text, in.Forwarded = strings.TrimSpace(in.Text+"\n\n"+text), true
		}
	}
	for _, f := range m.Files {
		in.Files = append(in.Files, channel.File{Ref: f.ID, Name: cmp.Or(f.Name, f.ID), Size: f.Size})
	}
	return in, in.Text != "" || len(in.Files) > 0
}

// typed undoes what Slack makes of links, names and three characters, and takes the bot's name out.
func typed(text, me string) (_ string, named bool) {
	var out strings.Builder
	for text != "" {
		before, rest, _ := strings.Cut(text, "<")
		inside, after, _ := strings.Cut(rest, ">")
		target, label, _ := strings.Cut(inside, "|")
		out.WriteString(before)
		switch text = after; {
		case target == "@"+me:
			named = true
		case label == "":
			out.WriteString(target)
		case strings.HasPrefix(target, "#"):
			out.WriteString("#" + label)
		case strings.HasSuffix(target, label) || !strings.Contains(target, ":"): // a name, or a link that Slack has found by itself
			out.WriteString(label)
		default:
			out.WriteString(label + " (" + target + ")")
		}
	}
	return strings.TrimSpace(strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(out.String())), named
}
