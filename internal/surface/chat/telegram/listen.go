package telegram

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/belay/belay/internal/surface/chat/channel"
)

type user struct {
	ID        int64
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	Username  string
}

func (u user) account() channel.Account {
	return channel.Account{ID: strconv.FormatInt(u.ID, 10), Name: cmp.Or(u.Username, u.FirstName)}
}

type file struct {
	ID   string `json:"file_id"`
	Name string `json:"file_name"`
	Size int64  `json:"file_size"`
}

type message struct {
	ID     int64 `json:"message_id"`
	Thread int64 `json:"message_thread_id"`
	// InTopic tells a topic from a chain of replies, which has a Thread too.
	InTopic bool `json:"is_topic_message"`
	From    user
	// OnBehalf is set if From stands in for a group or a channel, and is the same for everybody.
	OnBehalf *struct{} `json:"sender_chat"`
	Chat     struct {
		ID   int64
		Type string
	}
	Origin  *struct{} `json:"forward_origin"`
	ReplyTo *message  `json:"reply_to_message"`

	Text, Caption   string
	Entities        []entity
	CaptionEntities []entity `json:"caption_entities"`

	Document, Audio, Video, Voice *file
	Photo                         []file
}

type update struct {
	ID      int64 `json:"update_id"`
	Message *message
	Press   *struct {
		ID, Data string
		From     user
		Message  *message
	} `json:"callback_query"`
}

const (
	// held is how long Telegram keeps a poll open, and slack what any answer may take besides.
	held  = 50 * time.Second
	slack = 20 * time.Second
)

func (b *bot) ask(ctx context.Context, patience time.Duration, method string, args object, result any) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return b.call(ctx, method, channel.JSON(args), result)
}

// Listen acknowledges updates by the offset of its next poll.
func (b *bot) Listen(ctx context.Context, inbox channel.Inbox) error {
	var me user
	if err := b.ask(ctx, slack, "getMe", object{}, &me); err != nil {
		return err
	}
	inbox.Connected("@" + me.Username)
	for offset := int64(0); ; {
		var updates []update
		args := object{"offset": offset, "timeout": held.Seconds(), "allowed_updates": []string{"message", "callback_query"}}
		if err := b.ask(ctx, held+slack, "getUpdates", args, &updates); err != nil {
			return err
		}
		offset = 0 // after a quiet week, the numbers begin anywhere
		for _, u := range updates {
			if m, ok := u.incoming(me); ok {
				if err := inbox.Take(ctx, m); err != nil {
					return err
				}
			}
			if offset = u.ID + 1; u.Press != nil { // this only stops the button's spinner, and fails for an old press
				_ = b.ask(ctx, slack, "answerCallbackQuery", object{"callback_query_id": u.Press.ID}, nil)
			}
		}
	}
}

func (u update) incoming(me user) (channel.Incoming, bool) {
	if p := u.Press; p != nil && p.Message != nil {
		return channel.Incoming{ID: "press/" + p.ID, Place: p.Message.place(), From: p.From.account(), Pressed: p.Data}, p.Data != ""
	}
	m := u.Message
	if m == nil || m.From.ID == 0 || m.From.IsBot || m.OnBehalf != nil {
		return channel.Incoming{}, false
	}
	in := channel.Incoming{
		ID:    fmt.Sprintf("%d/%d/%d", me.ID, m.Chat.ID, m.ID), // each bot counts a person's messages anew
		Place: m.place(), From: m.From.account(), Private: m.Chat.Type == "private", Forwarded: m.Origin != nil, Files: m.files(),
	}
	text, named, forOther := m.words(me.Username)
	in.Text, in.Addressed = text, in.Private || named || m.ReplyTo != nil && m.ReplyTo.From.ID == me.ID
	return in, !forOther && (in.Text != "" || len(in.Files) > 0)
}

func (m *message) place() channel.Place {
	p := channel.Place{Room: strconv.FormatInt(m.Chat.ID, 10)}
	if m.InTopic {
		p.Thread = strconv.FormatInt(m.Thread, 10)
	}
	return p
}

// words returns the text without the bot's name, and with the links and the code that Telegram has taken out of it.
func (m *message) words(bot string) (text string, named, forOther bool) {
	units := utf16.Encode([]rune(m.Text + m.Caption))
	var out strings.Builder
	at := 0
	for _, e := range append(m.Entities, m.CaptionEntities...) {
		if e.Offset < at || e.Length < 0 || e.Offset+e.Length > len(units) {
			continue
		}
		part := string(utf16.Decode(units[e.Offset : e.Offset+e.Length]))
		switch before, name, has := strings.Cut(part, "@"); {
		case (e.Type == "mention" || e.Type == "bot_command") && strings.EqualFold(name, bot):
			part, named = before, true
		case e.Type == "bot_command" && e.Offset == 0:
			forOther = has
		case e.Type == "text_link":
			part += " (" + e.URL + ")"
		case e.Type == "code":
			part = "`" + part + "`"
		case e.Type == "pre":
			part = "```\n" + part + "\n```"
		default:
			continue
		}
		out.WriteString(string(utf16.Decode(units[at:e.Offset])) + part)
		at = e.Offset + e.Length
	}
	return strings.TrimSpace(out.String() + string(utf16.Decode(units[at:]))), named, forOther
}

func (m *message) files() (files []channel.File) {
	add := func(f *file, pattern string) {
		if f != nil {
			files = append(files, channel.File{Ref: f.ID, Name: cmp.Or(f.Name, fmt.Sprintf(pattern, m.ID)), Size: f.Size})
		}
	}
	add(m.Document, "file-%d")
	add(m.Audio, "audio-%d.mp3")
	add(m.Video, "video-%d.mp4")
	add(m.Voice, "voice-%d.ogg")
	if n := len(m.Photo); n > 0 { // the sizes of one photo, the largest last
		add(&m.Photo[n-1], "photo-%d.jpg")
	}
	return files
}
