// Package discord is a channel on Discord's gateway and HTTP API, version 10.
package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
)

type bot struct {
	api
	// session is the last one, while no call of Listen has it.
	session atomic.Pointer[session]
}

// Open is a channel.Opener.
func Open(getenv func(string) string) (channel.Channel, error) {
	token, err := channel.Token(getenv, "BELAY_DISCORD_TOKEN")
	if err != nil || token == "" {
		return nil, err
	} else if strings.Count(token, ".") != 2 {
		return nil, errors.New("BELAY_DISCORD_TOKEN is no bot's token, which has two dots; the developer portal gives one under Bot, and not under OAuth2")
	}
	address, err := channel.Address(getenv, "BELAY_DISCORD_URL", "https://discord.com")
	if err != nil {
		return nil, err
	}
	web := channel.Web{Service: "Discord", Secrets: []string{token}, Agent: "DiscordBot (https://github.com/belay/belay, 1)"}
	return &bot{api: api{web: web, url: address + "/api/v10", token: token}}, nil
}

// Limits leaves room in a message's 2,000 characters for the usual share of escapes.
func (*bot) Limits() channel.Limits {
	return channel.Limits{Text: 1700, Upload: 10 << 20, Download: 100 << 20, Threads: true}
}

// in is the path of the channel that a message goes to. A thread is a channel of its own.
func in(p channel.Place) string { return "/channels/" + url.PathEscape(cmp.Or(p.Thread, p.Room)) }

func (b *bot) Send(ctx context.Context, m channel.Outgoing) (string, error) {
	id, err := b.post(ctx, m)
	if m.Thread == "" || !is(err, unknownChannel) {
		return id, err
	} else if err := b.openThread(ctx, m.Place); err != nil {
		return "", channel.Unsent(err)
	}
	return b.post(ctx, m)
}

func (b *bot) post(ctx context.Context, m channel.Outgoing) (string, error) {
	p := render(m)
	p.Nonce, p.EnforceNonce = m.Key, true
	body := channel.JSON(p)
	if m.File != nil {
		fields, _ := json.Marshal(p) // it is plain data
		body = channel.Multipart(map[string]string{"payload_json": string(fields)}, "files[0]", m.File)
	}
	var sent message
	_, err := b.call(ctx, http.MethodPost, in(m.Place)+"/messages", body, &sent)
	return sent.ID, err
}

// openThread begins a thread at the message that has its id, and names it after that.
func (b *bot) openThread(ctx context.Context, p channel.Place) error {
	var first message
	path := in(channel.Place{Room: p.Room}) + "/messages/" + url.PathEscape(p.Thread)
	if err := b.get(ctx, path, &first); err != nil {
		return err
	}
	title, _, _ := strings.Cut(strings.NewReplacer(`\`, "", "**", "", "`", "").Replace(first.Content), "\n")
	words := slices.DeleteFunc(strings.Fields(title), func(word string) bool { return strings.HasPrefix(word, "<@") })
	name := cmp.Or(channel.Head(strings.Join(words, " "), 80), "Belay")
	_, err := b.call(ctx, http.MethodPost, path+"/threads", channel.JSON(object{"name": name}), nil)
	if is(err, threadExists) {
		return nil
	}
	return err
}

// nonceLife is how long a nonce is sure to count. Discord says "a few minutes".
const nonceLife = time.Minute

// Find relies on the nonce while that counts. Discord keeps none, so later it looks
// for a message of the bot's that is just the same, and was posted since the first try.
func (b *bot) Find(ctx context.Context, m channel.Outgoing, since time.Time) (found string, _ error) {
	if time.Since(since) < nonceLife {
		return "", nil
	}
	var me user
	header, err := b.call(ctx, http.MethodGet, "/users/@me", channel.Body{}, &me)
	if err != nil {
		return "", err
	} else if theirs, err := http.ParseTime(header.Get("Date")); err == nil { // which is cut to the second
		since = since.Add(time.Until(theirs))
	}
	want := render(m)
	err = b.history(ctx, cmp.Or(m.Thread, m.Room), snowflakeAt(since), func(posted message) error {
		sameFile := len(posted.Attachments) == 0 && m.File == nil || len(posted.Attachments) == 1 && m.File != nil && posted.Attachments[0].Size == m.File.Content.Size()
		if posted.Author.ID == me.ID && sameFile && posted.looks() == want.looks() {
			found = posted.ID
		}
		return nil
	})
	if outcome, _ := channel.OutcomeOf(err); is(err, unknownChannel) { // the thread was never begun
		return "", nil
	} else if outcome == channel.Refused {
		return "", channel.ErrCannotTell
	}
	return found, err
}

func (b *bot) Edit(ctx context.Context, id string, m channel.Outgoing) error {
	edit := func() error {
		_, err := b.call(ctx, http.MethodPatch, in(m.Place)+"/messages/"+url.PathEscape(id), channel.JSON(render(m)), nil)
		return err
	}
	if err := edit(); !is(err, threadArchived) {
		return err
	} else if _, err := b.call(ctx, http.MethodPatch, in(m.Place), channel.JSON(object{"archived": false}), nil); err != nil {
		return err
	}
	return edit()
}

// Fetch asks for the message again, since a file's address expires.
func (b *bot) Fetch(ctx context.Context, f channel.File) (io.ReadCloser, error) {
	var m message
	path, id, _ := strings.Cut(f.Ref, "#")
	if err := b.get(ctx, path, &m); err != nil {
		return nil, err
	}
	for _, a := range m.files() {
		if a.ID == id {
			return b.web.Download(ctx, a.URL, "")
		}
	}
	return nil, b.web.Fail(channel.Refused, "the file has been taken off its message")
}
