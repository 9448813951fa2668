// Package slack is a channel on Slack's Web API, which listens in Socket Mode.
package slack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
)

type bot struct {
	web                  channel.Web
	url, token, appToken string
}

// Open is a channel.Opener.
func Open(getenv func(string) string) (channel.Channel, error) {
	token, bad := channel.Token(getenv, "BELAY_SLACK_BOT_TOKEN")
	appToken, badApp := channel.Token(getenv, "BELAY_SLACK_APP_TOKEN")
	if err := errors.Join(bad, badApp); err != nil || token+appToken == "" {
		return nil, err
	} else if !strings.HasPrefix(token, "xoxb-") {
		return nil, errors.New("BELAY_SLACK_BOT_TOKEN has to be the app's bot token, which begins with xoxb-")
	} else if !strings.HasPrefix(appToken, "xapp-") {
		return nil, errors.New("BELAY_SLACK_APP_TOKEN has to be an app-level token with the scope connections:write, which begins with xapp-")
	}
	address, err := channel.Address(getenv, "BELAY_SLACK_URL", "https://slack.com")
	if err != nil {
		return nil, err
	}
	return &bot{channel.Web{Service: "Slack", Secrets: []string{token, appToken}}, address, token, appToken}, nil
}

func (*bot) Limits() channel.Limits {
	return channel.Limits{Text: 3000, Upload: 100 << 20, Download: 100 << 20, Threads: true, PrivateThreads: true}
}

// answer has the fields of all the methods' answers.
type answer struct {
	OK            bool
	Error, Needed string
	URL, TS       string
	UserID        string `json:"user_id"`
	User          json.RawMessage
	UploadURL     string `json:"upload_url"`
	FileID        string `json:"file_id"`
	File          struct {
		URL string `json:"url_private_download"`
	}
	Messages []message
	Channels []struct {
		ID      string
		Private bool `json:"is_im"`
	}
	Paging struct {
		Next string `json:"next_cursor"`
	} `json:"response_metadata"`
}

// call sends a form, which every method takes.
func (b *bot) call(ctx context.Context, method string, args url.Values) (a answer, err error) {
	token, variable := b.token, "BELAY_SLACK_BOT_TOKEN"
	if method == "apps.connections.open" {
		token, variable = b.appToken, "BELAY_SLACK_APP_TOKEN"
	}
	r, err := b.web.Call(ctx, http.MethodPost, b.url+"/api/"+method, "Bearer "+token, channel.Form(args), &a)
	if err != nil || a.OK {
		return a, err
	} else if r.StatusCode != http.StatusOK {
		return a, b.web.Status(r, a.Error)
	}
	switch a.Error {
	case "invalid_auth", "not_authed", "token_revoked", "token_expired", "account_inactive":
		return a, b.web.Fail(channel.Later, "%s; check %s", a.Error, variable)
	case "ratelimited", "rate_limited", "service_unavailable", "request_timeout", "team_added_to_org", "org_login_required":
		return a, b.web.Fail(channel.Later, "%s", a.Error)
	case "internal_error", "fatal_error":
		return a, b.web.Fail(channel.Unknown, "%s", a.Error)
	case "missing_scope":
		return a, b.web.Fail(channel.Refused, "%s needs the scope %s; add it, and install the app again", method, a.Needed)
	}
	return a, b.web.Fail(channel.Refused, "%s: %s", method, a.Error)
}

func (b *bot) Send(ctx context.Context, m channel.Outgoing) (string, error) {
	if m.File != nil {
		return b.upload(ctx, m)
	}
	args := render(m, m.Key)
	args.Set("mrkdwn", "false")
	args.Set("unfurl_links", "false")
	args.Set("unfurl_media", "false")
	a, err := b.call(ctx, "chat.postMessage", inThread(args, m))
	return a.TS, err
}

func inThread(args url.Values, m channel.Outgoing) url.Values {
	if m.Thread != "" {
		args.Set("thread_ts", m.Thread)
	}
	return args
}

func (b *bot) upload(ctx context.Context, m channel.Outgoing) (string, error) {
	size := m.File.Content.Size()
	slot, err := b.call(ctx, "files.getUploadURLExternal", url.Values{"filename": {m.File.Name}, "length": {strconv.FormatInt(size, 10)}})
	if err == nil {
		var r *http.Response
		if r, err = b.web.Do(ctx, http.MethodPost, slot.UploadURL, "", channel.Body{Type: "application/octet-stream", Size: size, Content: m.File.Reader()}); err == nil {
			if _ = r.Body.Close(); r.StatusCode != http.StatusOK {
				err = b.web.Status(r, "the upload has failed")
			}
		}
	}
	if failure, ok := errors.AsType[*channel.Error](err); ok {
		failure.Outcome = cmp.Or(failure.Outcome, channel.Later) // nobody sees a file until it is shared
		return "", failure
	}
	args := url.Values{"channel_id": {m.Room}, "files": {asJSON([]object{{"id": slot.FileID, "title": m.File.Name}})}}
	_, err = b.call(ctx, "files.completeUploadExternal", inThread(args, m))
	return slot.FileID, err
}

// Find looks for the block that has the message's key. A file has none, and is shared only some time after the call.
func (b *bot) Find(ctx context.Context, m channel.Outgoing, since time.Time) (string, error) {
	if m.File != nil {
		return "", channel.ErrCannotTell
	}
	const skew = time.Hour // between our clock and theirs
	method, args := "conversations.history", url.Values{"channel": {m.Room}, "limit": {"200"}, "oldest": {strconv.FormatInt(since.Add(-skew).Unix(), 10)}}
	if m.Thread != "" {
		method, args["ts"] = "conversations.replies", []string{m.Thread}
	}
	for {
		page, err := b.call(ctx, method, args)
		if outcome, _ := channel.OutcomeOf(err); outcome == channel.Refused {
			return "", channel.ErrCannotTell
		}
		for _, posted := range page.Messages {
			if len(posted.Blocks) > 0 && posted.Blocks[0].ID == m.Key {
				return posted.TS, nil
			}
		}
		if args.Set("cursor", page.Paging.Next); err != nil || page.Paging.Next == "" {
			return "", err
		}
	}
}

func (b *bot) Edit(ctx context.Context, id string, m channel.Outgoing) error {
	args := render(m, m.Key+"-edited") // each version needs an id of its own
	args.Set("ts", id)
	_, err := b.call(ctx, "chat.update", args)
	return err
}

func (b *bot) Fetch(ctx context.Context, f channel.File) (io.ReadCloser, error) {
	info, err := b.call(ctx, "files.info", url.Values{"file": {f.Ref}})
	if err != nil {
		return nil, err
	} else if !b.hosts(info.File.URL) {
		return nil, b.web.Fail(channel.Refused, "that is only a link to a file elsewhere; upload the file itself")
	}
	return b.web.Download(ctx, info.File.URL, "Bearer "+b.token)
}

// hosts reports whether an address is Slack's own, and may be shown the token. Anyone can add a file that lies elsewhere.
func (b *bot) hosts(address string) bool {
	ours, _ := url.Parse(b.url)
	u, err := url.Parse(address)
	return err == nil && u.Scheme == ours.Scheme && slices.Contains([]string{ours.Host, "files." + ours.Host}, u.Host)
}

type object = map[string]any

func asJSON(value any) string {
	data, _ := json.Marshal(value) // all are plain data
	return string(data)
}

// render gives the text as rich text, in which Slack parses no markup.
func render(m channel.Outgoing, id string) url.Values {
	var parts, run []object
	for i, s := range m.Text {
		last, beforeBlock := i+1 == len(m.Text), i+1 < len(m.Text) && m.Text[i+1].Style == channel.Block
		if beforeBlock { // each part begins a line by itself
			s.Text = strings.TrimSuffix(s.Text, "\n")
		}
		if i > 0 && m.Text[i-1].Style == channel.Block {
			s.Text = strings.TrimPrefix(s.Text, "\n")
		}
		element, kind := object{"type": "text", "text": s.Text}, "rich_text_section"
		switch s.Style {
		case channel.Bold, channel.Code:
			element["style"] = object{string(s.Style): true}
		case channel.Block:
			kind = "rich_text_preformatted"
		}
		if s.Text != "" {
			run = append(run, element)
		}
		if len(run) > 0 && (last || beforeBlock || s.Style == channel.Block) {
			parts, run = append(parts, object{"type": kind, "elements": run}), nil
		}
	}
	blocks := []object{{"type": "rich_text", "block_id": id, "elements": parts}}
	var buttons []object
	for i, button := range m.Buttons {
		label := object{"type": "plain_text", "text": button.Label, "emoji": false}
		buttons = append(buttons, object{"type": "button", "action_id": strconv.Itoa(i), "text": label, "value": button.Data})
	}
	if buttons != nil {
		blocks = append(blocks, object{"type": "actions", "elements": buttons})
	}
	// This is all that a notification shows. An update has no way to turn previews off, so it gets no link.
	preview := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", ":\u2060//").Replace(channel.Head(m.Text.String(), 300))
	return url.Values{"channel": {m.Room}, "blocks": {asJSON(blocks)}, "text": {preview}, "parse": {"none"}, "link_names": {"false"}}
}
