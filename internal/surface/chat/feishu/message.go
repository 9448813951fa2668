package feishu

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/belay/belay/internal/surface/chat/channel"
)

// message is a person's, as an event has it.
type message struct {
	ID       string `json:"message_id"`
	Root     string `json:"root_id"`
	Topic    string `json:"thread_id"`
	Room     string `json:"chat_id"`
	RoomType string `json:"chat_type"`
	Type     string `json:"message_type"`
	Content  string
	Mentions []struct {
		Key, Name string
		Account   openID `json:"id"`
	}
}

// element is a message's content, or a piece of a rich one's.
type element struct {
	Tag, Text, Href string
	Mention         string `json:"user_id"`
	Image           string `json:"image_key"`
	File            string `json:"file_key"`
	Name            string `json:"file_name"`

	Title   string
	Content [][]element
}

// placeholder is what stands for a mention in a text.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@_user_\d+`) })

// incoming has a thread for each message of a group. A private room is one conversation, but for its topics.
func (m message) incoming(me string) channel.Incoming {
	in := channel.Incoming{ID: m.ID, Place: channel.Place{Room: m.Room}, Private: m.RoomType == "p2p"}
	if !in.Private || m.Topic != "" {
		in.Thread = cmp.Or(m.Root, m.ID)
	}
	var (
		content element
		text    strings.Builder
	)
	_ = json.Unmarshal([]byte(m.Content), &content) // some types have other content, and are not heard
	switch m.Type {
	case "text", "image", "file", "audio", "media":
		m.read(content, &text, &in)
	case "post":
		text.WriteString(content.Title)
		for _, line := range content.Content {
			text.WriteString("\n")
			for _, e := range line {
				m.read(e, &text, &in)
			}
		}
	}
	names := map[string]string{}
	for _, mention := range m.Mentions {
		if names[mention.Key] = "@" + mention.Name; mention.Account.ID == me {
			names[mention.Key], in.Addressed = "", true
		}
	}
	in.Text = strings.TrimSpace(placeholder().ReplaceAllStringFunc(text.String(), func(key string) string {
		if name, ok := names[key]; ok {
			return name
		}
		return key
	}))
	in.Addressed = in.Addressed || in.Private
	return in
}

func (m message) read(e element, text *strings.Builder, in *channel.Incoming) {
	attach := func(kind, key, name string) { // an event tells no size
		ref := url.PathEscape(m.ID) + "/resources/" + url.PathEscape(key) + "?type=" + kind
		in.Files = append(in.Files, channel.File{Ref: ref, Name: cmp.Or(e.Name, fmt.Sprintf(name, len(in.Files)+1))})
	}
	switch {
	case e.File != "" && m.Type == "audio":
		attach("file", e.File, "voice-%d.opus")
	case e.File != "": // the image of a video is its cover
		attach("file", e.File, "video-%d.mp4")
	case e.Image != "":
		attach("image", e.Image, "image-%d.png")
	case e.Tag == "at":
		text.WriteString(e.Mention)
	case e.Tag == "code_block":
		text.WriteString("```\n" + strings.TrimRight(e.Text, "\n") + "\n```")
	case e.Href != "" && e.Href != e.Text:
		text.WriteString(e.Text + " (" + e.Href + ")")
	default:
		text.WriteString(e.Text)
	}
}
