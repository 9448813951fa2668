package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
)

type user struct {
	ID, Username string
	Bot, System  bool
}

func (u user) account() channel.Account { return channel.Account{ID: u.ID, Name: u.Username} }

type attachment struct {
	ID, Filename, Title, URL string
	Size                     int64
}

type message struct {
	shown
	ID          string
	Type        int
	Room        string `json:"channel_id"`
	Author      user
	Webhook     string `json:"webhook_id"`
	Mentions    []user
	Roles       []string `json:"mention_roles"`
	Attachments []attachment
	ReplyTo     *message                    `json:"referenced_message"`
	Forwarded   []struct{ Message message } `json:"message_snapshots"`
}

func (m message) files() []attachment {
	files := slices.Clone(m.Attachments)
	for _, f := range m.Forwarded {
		files = append(files, f.Message.Attachments...)
	}
	return files
}

// room is what Discord calls a channel.
type room struct {
	ID     string
	Type   int
	Guild  string `json:"guild_id"`
	Parent string `json:"parent_id"`
	Last   string `json:"last_message_id"`
}

// The types of rooms.
const (
	text          = 0
	private       = 1
	announcements = 5
	firstThread   = 10
	lastThread    = 12
)

func (r room) place() channel.Place {
	if r.Type >= firstThread && r.Type <= lastThread {
		return channel.Place{Room: r.Parent, Thread: r.ID}
	}
	return channel.Place{Room: r.ID}
}

// cursor is where a new session catches up from.
type cursor struct {
	// After is an id up to which all messages have been taken.
	After uint64 `json:"after,string"`
	// Private has the rooms of the last to write privately, since a bot cannot list those.
	Private []string `json:"private,omitempty"`
}

// How many private rooms, and how much time, a catching up covers. An older message may no longer be known for a repeat.
const (
	maxPrivate = 200
	maxBehind  = 7 * 24 * time.Hour
)

// listener is one call of Listen.
type listener struct {
	*api
	inbox   channel.Inbox
	session *session
	cursor  cursor
	last    *message // that was taken
	rooms   map[string]room
	roles   map[string]string // the bot's own, by guild
	// began is a moment just before the session, by Discord's clock.
	began uint64
	// announced is set once the inbox has been told the bot's name.
	announced bool
}

func (l *listener) dispatch(ctx context.Context, e event) (err error) {
	if e.Type == "READY" {
		l.session = &session{}
		_ = json.Unmarshal(e.Data, l.session) // what is lacking fails the next resume
	} else if l.session == nil {
		return nil
	}
	if !l.announced {
		l.inbox.Connected("@" + l.session.User.Username)
		l.announced = true
	}
	if !l.session.caughtUp {
		l.session.seq = max(l.session.seq, 1) // the READY
		if err := l.catchUp(ctx); err != nil {
			return err
		}
		l.session.caughtUp = true
	}
	var m message
	if e.Type == "MESSAGE_CREATE" && json.Unmarshal(e.Data, &m) == nil {
		err = l.hear(ctx, m, snowflake(m.ID))
	} else if e.Type == "INTERACTION_CREATE" {
		err = l.pressed(ctx, e.Data)
	}
	if err == nil {
		l.session.seq = max(l.session.seq, e.Seq)
	}
	return err
}

// closedToUs is nil for the error of a room that the bot may not read, or that is gone.
func closedToUs(err error) error {
	if outcome, _ := channel.OutcomeOf(err); outcome == channel.Refused {
		return nil
	}
	return err
}

// catchUp reads what was said while there was no session. It goes room by room, so
// the cursor can move only at the end: with the last message, given once more.
func (l *listener) catchUp(ctx context.Context) error {
	if l.cursor.After == 0 {
		return nil
	}
	after, behind := max(l.cursor.After, snowflakeAt(time.Now().Add(-maxBehind))), slices.Clone(l.cursor.Private)
	for _, guild := range l.session.Guilds {
		var (
			rooms  []room
			active struct{ Threads []room }
		)
		at := "/guilds/" + url.PathEscape(guild.ID)
		if err := cmp.Or(closedToUs(l.get(ctx, at+"/channels", &rooms)), closedToUs(l.get(ctx, at+"/threads/active", &active))); err != nil {
			return err
		}
		for _, r := range append(rooms, active.Threads...) { // a thread's first message is in its parent
			if snowflake(r.Last) > after {
				behind = append(behind, r.ID)
			}
		}
	}
	l.last = nil
	for _, id := range behind {
		var taking error
		err := l.history(ctx, id, after, func(m message) error { taking = l.hear(ctx, m, 0); return taking })
		if err := cmp.Or(taking, closedToUs(err)); err != nil {
			return err
		}
	}
	if l.last == nil {
		return nil
	}
	return l.hear(ctx, *l.last, l.began)
}

// hear takes a person's message, and moves the cursor on to the given id.
func (l *listener) hear(ctx context.Context, m message, upTo uint64) error {
	const usual, reply = 0, 19
	if m.Author.Bot || m.Author.System || m.Webhook != "" || m.Type != usual && m.Type != reply {
		return nil
	}
	r, known := l.rooms[m.Room]
	if !known {
		if err := l.get(ctx, "/channels/"+url.PathEscape(m.Room), &r); err != nil {
			return closedToUs(err)
		}
		l.rooms[m.Room] = r
	}
	if len(m.Roles) > 0 {
		if err := l.learnRole(ctx, r.Guild); err != nil {
			return err
		}
	}
	in := m.incoming(r, l.session.User.ID, l.roles[r.Guild])
	if in.Text == "" && len(in.Files) == 0 {
		return nil
	}
	next := cursor{max(l.cursor.After, upTo), l.cursor.Private}
	if in.Private {
		others := slices.DeleteFunc(slices.Clone(next.Private), func(id string) bool { return id == r.ID })
		next.Private = slices.Concat(others[max(0, len(others)+1-maxPrivate):], []string{r.ID})
	}
	encoded, _ := json.Marshal(next) // it is plain data
	in.Cursor = string(encoded)
	err := l.inbox.Take(ctx, in)
	if err == nil {
		l.cursor, l.last = next, &m
	}
	return err
}

// learnRole finds the role that Discord makes for a bot. It has the bot's name, and people pick it by mistake.
func (l *listener) learnRole(ctx context.Context, guild string) error {
	if _, known := l.roles[guild]; known {
		return nil
	}
	var roles []struct {
		ID   string
		Tags struct {
			Bot string `json:"bot_id"`
		}
	}
	err := l.get(ctx, "/guilds/"+url.PathEscape(guild)+"/roles", &roles)
	l.roles[guild] = ""
	for _, role := range roles {
		if role.Tags.Bot == l.session.User.ID {
			l.roles[guild] = role.ID
		}
	}
	return closedToUs(err)
}

func (m message) incoming(r room, me, myRole string) channel.Incoming {
	in := channel.Incoming{ID: m.ID, Place: r.place(), From: m.Author.account(), Private: r.Type == private, Forwarded: len(m.Forwarded) > 0}
	toBot := m.ReplyTo != nil && m.ReplyTo.Author.ID == me
	if r.Type == text || r.Type == announcements {
		if in.Thread = m.ID; toBot { // that is news of a task, which the answer is for
			in.Thread = m.ReplyTo.ID
		}
	}
	unnamed := strings.NewReplacer("<@"+me+">", "", "<@!"+me+">", "", "<@&"+myRole+">", "").Replace(m.Content)
	var names []string
	for _, u := range m.Mentions {
		names = append(names, "<@"+u.ID+">", "@"+u.Username, "<@!"+u.ID+">", "@"+u.Username)
	}
	in.Text, in.Addressed = strings.NewReplacer(names...).Replace(unnamed), in.Private || toBot || unnamed != m.Content
	for _, f := range m.Forwarded {
		in.Text += "\n\n" + f.Message.Content
	}
	in.Text = strings.TrimSpace(in.Text)
	for _, a := range m.files() {
		name := a.Filename
		if a.Title != "" { // the name as it was, before Discord has simplified it
			name = strings.TrimSuffix(a.Title, path.Ext(name)) + path.Ext(name)
		}
		in.Files = append(in.Files, channel.File{Ref: "/channels/" + m.Room + "/messages/" + m.ID + "#" + a.ID, Name: name, Size: a.Size})
	}
	return in
}

func (l *listener) pressed(ctx context.Context, data []byte) error {
	const onComponent, editedLater = 3, 6
	var press struct {
		ID, Token string
		Type      int
		Channel   room
		User      user
		Member    struct{ User user }
		Data      component
	}
	if _ = json.Unmarshal(data, &press); press.Type != onComponent || press.Data.Data == "" {
		return nil
	}
	from := cmp.Or(press.Member.User, press.User).account()
	if err := l.inbox.Take(ctx, channel.Incoming{ID: press.ID, Place: press.Channel.place(), From: from, Pressed: press.Data.Data}); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second) // after which Discord takes no answer
	defer cancel()
	callback := "/interactions/" + url.PathEscape(press.ID) + "/" + url.PathEscape(press.Token) + "/callback"
	_, _ = l.call(ctx, http.MethodPost, callback, channel.JSON(object{"type": editedLater}), nil) // this only stops the button's spinner
	return nil
}
