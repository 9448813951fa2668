package slack

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/wait"
)

const (
	// A message that was missed counts for a day, in a thread that began up to a week ago.
	missedFor  = 24 * time.Hour
	threadsFor = 7 * 24 * time.Hour
	// mostRead is how many messages of one room or thread are looked at.
	mostRead = 1000
)

// ago is a time as a message's ts has it. Those have one length, and so sort as text.
func ago(d time.Duration) string { return strconv.FormatInt(time.Now().Add(-d).Unix(), 10) }

// catchUp takes what was said since the cursor, as Slack offers a message again for only a few minutes.
func (l listener) catchUp(ctx context.Context) error {
	since := max(l.inbox.Cursor(), ago(missedFor))
	rooms, err := l.gather(ctx, "users.conversations", url.Values{"types": {"im,mpim,public_channel,private_channel"}, "exclude_archived": {"true"}})
	if err != nil {
		return err
	}
	var missed []message
	for _, room := range rooms.Channels {
		found, err := l.said(ctx, room.ID, since)
		if err != nil {
			return err
		}
		for _, m := range found {
			if m.Channel = room.ID; room.Private {
				m.Kind = "im"
			}
			missed = append(missed, m)
		}
	}
	slices.SortFunc(missed, func(a, b message) int { return cmp.Compare(a.TS, b.TS) }) // so the cursor passes none
	for _, m := range missed {
		if err := l.take(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

// said returns a room's messages after some ts. Its history has a reply only as a mark on the thread's first message.
func (l listener) said(ctx context.Context, room, since string) ([]message, error) {
	history, err := l.gather(ctx, "conversations.history", url.Values{"channel": {room}, "oldest": {ago(threadsFor)}})
	all := history.Messages
	for _, m := range history.Messages {
		if err == nil && m.LatestReply > since {
			var thread answer
			thread, err = l.gather(ctx, "conversations.replies", url.Values{"channel": {room}, "ts": {m.TS}, "oldest": {since}})
			all = append(all, thread.Messages...)
		}
	}
	return slices.DeleteFunc(all, func(m message) bool { return m.TS <= since }), err
}

// gather joins the pages of a list. It waits out a rate limit, which starting over would only meet again, and does
// without what the app may not read.
func (l listener) gather(ctx context.Context, method string, args url.Values) (all answer, _ error) {
	for args.Set("limit", "200"); len(all.Messages) < mostRead; {
		page, err := l.ask(ctx, pulse, method, args)
		switch outcome, rest := channel.OutcomeOf(err); {
		case outcome == channel.Refused:
			return all, nil
		case rest > 0:
			wait.For(ctx, rest)
			continue
		case err != nil:
			return all, err
		}
		all.Messages, all.Channels = append(all.Messages, page.Messages...), append(all.Channels, page.Channels...)
		if args.Set("cursor", page.Paging.Next); page.Paging.Next == "" {
			break
		}
	}
	return all, nil
}
