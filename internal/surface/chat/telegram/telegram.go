// Package telegram is a channel on Telegram's Bot API, by long polling.
package telegram

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
)

type bot struct {
	web        channel.Web
	url, token string
}

// Open is a channel.Opener.
func Open(getenv func(string) string) (channel.Channel, error) {
	token, err := channel.Token(getenv, "BELAY_TELEGRAM_TOKEN")
	if err != nil || token == "" {
		return nil, err
	}
	id, secret, _ := strings.Cut(token, ":")
	if _, err := strconv.ParseUint(id, 10, 64); err != nil || secret == "" {
		return nil, errors.New("BELAY_TELEGRAM_TOKEN is no bot's token; @BotFather gives one, which has a number, a colon and letters")
	}
	url, err := channel.Address(getenv, "BELAY_TELEGRAM_URL", "https://api.telegram.org")
	if err != nil {
		return nil, err
	}
	return &bot{channel.Web{Service: "Telegram", Secrets: []string{token, secret}}, url, token}, nil
}

// Limits leaves a third of 4,096 characters free, since unmention may add one to every two.
func (*bot) Limits() channel.Limits {
	return channel.Limits{Text: 2650, Upload: 50_000_000, Download: 20 << 20}
}

type object = map[string]any

func (b *bot) call(ctx context.Context, method string, body channel.Body, result any) error {
	answer := struct {
		OK          bool
		Result      any
		Description string
		Parameters  struct {
			RetryAfter int `json:"retry_after"`
		}
	}{Result: result}
	r, err := b.web.Call(ctx, http.MethodPost, b.url+"/bot"+b.token+"/"+method, "", body, &answer)
	if err != nil || answer.OK {
		return err
	}
	switch r.StatusCode {
	case http.StatusUnauthorized:
		answer.Description += "; check BELAY_TELEGRAM_TOKEN"
	case http.StatusConflict:
		answer.Description += "; give Belay a bot of its own"
	}
	failure := b.web.Status(r, answer.Description)
	failure.Wait = max(failure.Wait, time.Duration(answer.Parameters.RetryAfter)*time.Second)
	return failure
}

func (b *bot) Send(ctx context.Context, m channel.Outgoing) (string, error) {
	var sent message
	var err error
	if m.File != nil {
		fields := map[string]string{"chat_id": m.Room}
		if m.Thread != "" {
			fields["message_thread_id"] = m.Thread
		}
		err = b.call(ctx, "sendDocument", channel.Multipart(fields, "document", m.File), &sent)
	} else {
		args := render(m)
		if m.Thread != "" {
			args["message_thread_id"] = json.Number(m.Thread)
		}
		err = b.call(ctx, "sendMessage", channel.JSON(args), &sent)
	}
	return strconv.FormatInt(sent.ID, 10), err
}

// Find cannot tell: a bot can neither read a chat nor name a message beforehand.
func (*bot) Find(context.Context, channel.Outgoing, time.Time) (string, error) {
	return "", channel.ErrCannotTell
}

func (b *bot) Edit(ctx context.Context, id string, m channel.Outgoing) error {
	args := render(m)
	args["message_id"] = json.Number(id)
	err := b.call(ctx, "editMessageText", channel.JSON(args), nil)
	if err != nil && strings.Contains(err.Error(), "message is not modified") { // it has no code of its own
		return nil
	}
	return err
}

func (b *bot) Fetch(ctx context.Context, f channel.File) (io.ReadCloser, error) {
	var found struct {
		Path string `json:"file_path"`
	}
	if err := b.call(ctx, "getFile", channel.JSON(object{"file_id": f.Ref}), &found); err != nil {
		return nil, err
	}
	return b.web.Download(ctx, b.url+"/file/bot"+b.token+"/"+found.Path, "")
}

type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
	URL    string `json:"url,omitempty"`
}

// render gives the styles as entities, so that Telegram parses no markup.
func render(m channel.Outgoing) object {
	var text strings.Builder
	entities, at := []entity{}, 0
	for _, s := range m.Text {
		if s.Style == channel.Plain || s.Style == channel.Bold {
			s.Text = unmention(s.Text)
		}
		length := channel.Units(s.Text)
		if kind := map[channel.Style]string{channel.Bold: "bold", channel.Code: "code", channel.Block: "pre"}[s.Style]; kind != "" {
			entities = append(entities, entity{Type: kind, Offset: at, Length: length})
		}
		text.WriteString(s.Text)
		at += length
	}
	rows := [][]object{}
	for _, button := range m.Buttons {
		rows = append(rows, []object{{"text": button.Label, "callback_data": button.Data}})
	}
	return object{
		"chat_id": m.Room, "text": text.String(), "entities": entities,
		"link_preview_options": object{"is_disabled": true}, "reply_markup": object{"inline_keyboard": rows},
	}
}

// unmention puts a joiner after an @ that could begin a name. Telegram finds those by itself, in all but code.
func unmention(text string) string {
	var out strings.Builder
	for i := range len(text) {
		inWord := i > 0 && isNamePart(text[i-1])
		if out.WriteByte(text[i]); text[i] == '@' && !inWord && (i+1 == len(text) || isNamePart(text[i+1])) {
			out.WriteRune('\u2060')
		}
	}
	return out.String()
}

func isNamePart(c byte) bool {
	return c == '_' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}
