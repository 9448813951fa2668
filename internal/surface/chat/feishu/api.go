package feishu

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
)

type object = map[string]any

type bot struct {
	url, id, secret string

	mu      sync.Mutex
	token   string
	renewAt time.Time
}

// encode leaves <, > and & as they are. Content is JSON within JSON, so each would take seven bytes.
func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is plain data
	return strings.TrimSpace(out.String())
}

func asBody(args object) channel.Body {
	text := encode(args)
	return channel.Body{Type: "application/json; charset=utf-8", Size: int64(len(text)), Content: strings.NewReader(text)}
}

// answer has the fields of all the answers. Most have theirs under data.
type answer struct {
	Code   int
	Msg    string
	Data   any
	Bot    any
	Token  string `json:"tenant_access_token"`
	Expire int64
}

func (b *bot) web(tokens ...string) channel.Web {
	return channel.Web{Service: "Feishu", Secrets: append(tokens, b.secret)}
}

// withSecret makes a request that the app's secret is the key to. Whatever refuses it can be mended.
func (b *bot) withSecret(ctx context.Context, path string, args object, a *answer) error {
	ctx, cancel := context.WithTimeout(ctx, channel.Patience)
	defer cancel()
	r, err := b.web().Call(ctx, http.MethodPost, b.url+path, "", asBody(args), a)
	if err != nil {
		_, wait := channel.OutcomeOf(err)
		return &channel.Error{Outcome: channel.Later, Wait: wait, Text: err.Error()}
	} else if a.Code == 0 && r.StatusCode == http.StatusOK {
		return nil
	}
	a.Msg += "; check BELAY_FEISHU_APP_ID and BELAY_FEISHU_SECRET, and for Lark set BELAY_FEISHU_URL to https://open.larksuite.com"
	e := b.failure(b.web(), r, *a)
	e.Outcome = channel.Later
	return e
}

// signIn returns an Authorization, and a Web that keeps it out of errors.
func (b *bot) signIn(ctx context.Context) (channel.Web, string, error) {
	b.mu.Lock()
	token, renewAt := b.token, b.renewAt
	b.mu.Unlock()
	if time.Now().After(renewAt) {
		var a answer
		if err := b.withSecret(ctx, "/open-apis/auth/v3/tenant_access_token/internal", object{"app_id": b.id, "app_secret": b.secret}, &a); err != nil {
			return b.web(), "", err
		} else if token = a.Token; token == "" {
			return b.web(), "", b.web().Fail(channel.Later, "it has given no token")
		}
		b.keep(token, time.Duration(a.Expire)*time.Second-10*time.Minute)
	}
	return b.web(token), "Bearer " + token, nil
}

func (b *bot) keep(token string, life time.Duration) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.token, b.renewAt = token, time.Now().Add(life)
}

func (b *bot) call(ctx context.Context, method, path string, body channel.Body, result any) error {
	web, authorization, err := b.signIn(ctx)
	if err != nil {
		return err
	}
	a := answer{Data: result, Bot: result}
	r, err := web.Call(ctx, method, b.url+path, authorization, body, &a)
	if err != nil || a.Code == 0 && r.StatusCode == http.StatusOK {
		return err
	}
	return b.failure(web, r, a)
}

// refusal reads the failure from a response that should have been a file.
func (b *bot) refusal(web channel.Web, r *http.Response) error {
	defer func() { _ = r.Body.Close() }()
	a := answer{Msg: "the file cannot be fetched"}
	_ = json.NewDecoder(io.LimitReader(r.Body, channel.MaxAnswer)).Decode(&a) // the status says enough
	return b.failure(web, r, a)
}

// failure goes by the code, as nearly all have the status 400, and some 200.
func (b *bot) failure(web channel.Web, r *http.Response, a answer) *channel.Error {
	e := web.Status(r, a.Msg+", code "+strconv.Itoa(a.Code))
	switch a.Code {
	case 99991400, 230020, 11232: // the rates of the app, of the room and of the organisation
		seconds, _ := strconv.Atoi(r.Header.Get("X-Ogw-Ratelimit-Reset"))
		e.Outcome, e.Wait = channel.Later, time.Duration(min(max(seconds, 1), 3600))*time.Second
	case 99991661, 99991663: // the token has ended early
		b.keep("", -time.Second)
		e.Outcome = channel.Later
	case 99991662, 99991672: // the app is turned off, or lacks a permission that the message names
		e.Outcome = channel.Later
	default:
		if r.StatusCode == http.StatusOK {
			e.Outcome = channel.Refused
		}
	}
	return e
}
