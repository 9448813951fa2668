// Package feishu is a channel on Feishu, and on Lark, which is the same service at another address.
package feishu

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
)

// Open is a channel.Opener.
func Open(getenv func(string) string) (channel.Channel, error) {
	id, badID := channel.Token(getenv, "BELAY_FEISHU_APP_ID")
	secret, badSecret := channel.Token(getenv, "BELAY_FEISHU_SECRET")
	if err := errors.Join(badID, badSecret); err != nil || id+secret == "" {
		return nil, err
	} else if !strings.HasPrefix(id, "cli_") || secret == "" {
		return nil, errors.New("set both BELAY_FEISHU_APP_ID, which begins with cli_, and BELAY_FEISHU_SECRET; they are under Credentials in the developer console")
	}
	address, err := channel.Address(getenv, "BELAY_FEISHU_URL", "https://open.feishu.cn")
	if err != nil {
		return nil, err
	}
	return &bot{url: address, id: id, secret: secret}, nil
}

// Limits keeps a card under 30 KB, though a character may take nine bytes there.
func (*bot) Limits() channel.Limits {
	return channel.Limits{Text: 2500, Upload: 30_000_000, Download: 100_000_000, Threads: true, PrivateThreads: true, HidesForwards: true}
}

const messages = "/open-apis/im/v1/messages"

func (b *bot) Send(ctx context.Context, m channel.Outgoing) (string, error) {
	args := object{"uuid": m.Key, "msg_type": "interactive", "content": card(m)}
	if m.File != nil {
		var stored struct {
			Key string `json:"file_key"`
		}
		body := channel.Multipart(map[string]string{"file_type": "stream", "file_name": m.File.Name}, "file", m.File)
		if err := b.call(ctx, http.MethodPost, "/open-apis/im/v1/files", body, &stored); err != nil {
			return "", channel.Unsent(err)
		}
		args["msg_type"], args["content"] = "file", encode(object{"file_key": stored.Key})
	}
	path := messages + "?receive_id_type=chat_id"
	if m.Thread == "" {
		args["receive_id"] = m.Room
	} else {
		path, args["reply_in_thread"] = messages+"/"+url.PathEscape(m.Thread)+"/reply", true
	}
	var sent struct {
		ID string `json:"message_id"`
	}
	err := b.call(ctx, http.MethodPost, path, asBody(args), &sent)
	return sent.ID, err
}

// uuidLife is safely short of the hour for which Feishu posts a uuid only once.
const uuidLife = 50 * time.Minute

// Find relies on the uuid while that counts. No message shows the one that it was sent with.
func (*bot) Find(_ context.Context, _ channel.Outgoing, since time.Time) (string, error) {
	if time.Since(since) < uuidLife {
		return "", nil
	}
	return "", channel.ErrCannotTell
}

func (b *bot) Edit(ctx context.Context, id string, m channel.Outgoing) error {
	return b.call(ctx, http.MethodPatch, messages+"/"+url.PathEscape(id), asBody(object{"content": card(m)}), nil)
}

func (b *bot) Fetch(ctx context.Context, f channel.File) (io.ReadCloser, error) {
	web, authorization, err := b.signIn(ctx)
	if err != nil {
		return nil, err
	}
	r, err := web.Do(ctx, http.MethodGet, b.url+messages+"/"+f.Ref, authorization, channel.Body{})
	if err != nil {
		return nil, err
	} else if r.StatusCode == http.StatusOK {
		return r.Body, nil
	}
	return nil, b.refusal(web, r)
}
