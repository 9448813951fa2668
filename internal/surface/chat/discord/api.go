package discord

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/wait"
)

type object = map[string]any

// The error codes that Belay acts on.
const (
	unknownChannel = 10003
	missingAccess  = 50001
	missingRights  = 50013
	threadArchived = 50083
	threadExists   = 160004
)

// coded is a failure with Discord's code for it.
type coded struct {
	error
	code int
}

func (e coded) Unwrap() error { return e.error }

func is(err error, code int) bool {
	e, ok := errors.AsType[coded](err)
	return ok && e.code == code
}

// api makes requests, within the rates that Discord's answers announce.
type api struct {
	web        channel.Web
	url, token string

	mu sync.Mutex
	// spent says when each route that has no requests left has some again. "" is all of them.
	spent map[string]time.Time
}

// routeOf is what a request counts against: its method, and its channel or guild.
func routeOf(method, path string) string {
	parts := strings.SplitN(path, "/", 4)
	return method + strings.Join(parts[:min(len(parts), 3)], "/")
}

func (a *api) waitFor(route string) time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.spent, func(_ string, until time.Time) bool { return time.Now().After(until) })
	return max(0, time.Until(a.spent[route]), time.Until(a.spent[""]))
}

func (a *api) spend(route string, wait time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.spent == nil {
		a.spent = map[string]time.Time{}
	}
	a.spent[route] = time.Now().Add(wait)
}

func seconds(n float64) time.Duration { return time.Duration(min(n, 3600) * float64(time.Second)) }

func (a *api) call(ctx context.Context, method, path string, body channel.Body, result any) (http.Header, error) {
	route := routeOf(method, path)
	if wait := a.waitFor(route); wait > 0 { // Discord bans an address that is turned away too often
		return nil, &channel.Error{Outcome: channel.Later, Wait: wait, Text: "Discord: the rate limit is reached"}
	}
	var answer json.RawMessage
	r, err := a.web.Call(ctx, method, a.url+path, "Bot "+a.token, body, &answer)
	if err != nil {
		return nil, err
	}
	if after, err := strconv.ParseFloat(r.Header.Get("X-RateLimit-Reset-After"), 64); err == nil && r.Header.Get("X-RateLimit-Remaining") == "0" {
		a.spend(route, seconds(after))
	}
	if r.StatusCode/100 != 2 {
		return nil, a.failure(route, r, answer)
	} else if result != nil && json.Unmarshal(answer, result) != nil {
		return nil, a.web.Status(r, "the answer is not the API's")
	}
	return r.Header, nil
}

func (a *api) failure(route string, r *http.Response, answer []byte) error {
	var said struct {
		Code       int
		Message    string
		Global     bool
		RetryAfter float64 `json:"retry_after"`
	}
	_ = json.Unmarshal(answer, &said) // the status says enough
	if r.StatusCode == http.StatusUnauthorized {
		said.Message += "; check BELAY_DISCORD_TOKEN"
	} else if said.Code == missingAccess || said.Code == missingRights {
		said.Message += "; in that channel, let the bot view, send, attach, embed, read the history, and begin and write in threads"
	}
	e := a.web.Status(r, said.Message)
	if e.Wait = cmp.Or(seconds(said.RetryAfter), e.Wait); said.Global {
		route = ""
	}
	if r.StatusCode == http.StatusTooManyRequests {
		a.spend(route, e.Wait)
	}
	return coded{e, said.Code}
}

// get reads something. It waits for the rate limit, or a long catching up would begin anew each time.
func (a *api) get(ctx context.Context, path string, result any) error {
	for {
		asking, cancel := context.WithTimeout(ctx, channel.Patience)
		_, err := a.call(asking, http.MethodGet, path, channel.Body{}, result)
		cancel()
		if _, rest := channel.OutcomeOf(err); rest == 0 || rest > channel.Patience || !wait.For(ctx, rest) {
			return err
		}
	}
}

// history visits a channel's messages after an id, the oldest first.
func (a *api) history(ctx context.Context, room string, after uint64, visit func(message) error) error {
	const size = 100
	for {
		var page []message
		if err := a.get(ctx, fmt.Sprintf("/channels/%s/messages?after=%d&limit=%d", url.PathEscape(room), after, size), &page); err != nil {
			return err
		}
		for _, m := range slices.Backward(page) {
			if err := visit(m); err != nil {
				return err
			}
		}
		if len(page) < size || snowflake(page[0].ID) <= after {
			return nil
		}
		after = snowflake(page[0].ID)
	}
}

// snowflake is an id as the number that orders it in time, or 0.
func snowflake(id string) uint64 {
	n, _ := strconv.ParseUint(id, 10, 64)
	return n
}

// snowflakeAt is below every id of that time and later.
func snowflakeAt(t time.Time) uint64 {
	const epoch = 1420070400000
	return uint64(max(1, t.UnixMilli()-epoch))<<22 - 1
}
