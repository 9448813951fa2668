package chat

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
)

const (
	// maxParts is how many messages one text may take.
	maxParts = 4
	// spare is the room that each message keeps for repeatMark, or for what came of its request.
	spare      = 60
	repeatMark = "(possible repeat) "
	// textPatience is how long a service may take over a message with no file.
	textPatience = time.Minute
)

// post is what the ledger keeps of an outgoing message.
type post struct {
	channel.Place
	Text    channel.Text     `json:"text,omitempty"`
	Buttons []channel.Button `json:"buttons,omitempty"`
	File    *attachment      `json:"file,omitempty"`
	// Edits is the key of the post that this one replaces.
	Edits string `json:"edits,omitempty"`
	// Opens is a thread that begins with this post.
	Opens *thread `json:"opens,omitempty"`
}

// attachment is some text, one version of a task's output or, with no Output, a screenshot of the task's.
type attachment struct {
	Name   string     `json:"name"`
	Text   string     `json:"text,omitempty"`
	Task   string     `json:"task,omitempty"`
	Output belay.Path `json:"output,omitempty"`
	Blob   string     `json:"blob,omitempty"`
}

// voice says one thing at a place. Whatever is said again under its key counts for nothing.
type voice struct {
	s         *service
	place     channel.Place
	user, key string
}

func (s *service) replyTo(m channel.Incoming, user string) voice {
	return voice{s: s, place: m.Place, user: user}.keyed("reply", m.ID)
}

func (s *service) in(t thread, about ...any) voice {
	return voice{s: s, place: t.Place, user: t.User}.keyed(t.Place, t.Task, about)
}

func (v voice) keyed(about ...any) voice {
	v.key = digest(about...)
	return v
}

func (v voice) keyOf(part int) string { return digest(v.key, part) }

func (v voice) split(text channel.Text) []channel.Text { return text.Split(v.s.Limits().Text - spare) }

func (v voice) post(part int, p post) step {
	p.Place = v.place
	entry := desk.Entry{Kind: v.s.kind("out"), Key: v.keyOf(part), Lane: v.s.lane(v.place), User: v.user, Body: p}
	return func(tx *desk.Tx) error { return tx.Post(entry) }
}

func (v voice) posts(parts []channel.Text) step {
	var all []step
	for i, text := range parts {
		all = append(all, v.post(i, post{Text: text}))
	}
	return steps(all...)
}

func (v voice) sayText(texts ...channel.Text) step { return v.posts(v.split(slices.Concat(texts...))) }

func (v voice) say(markdown string) step { return v.sayText(channel.Markdown(markdown)) }

// deliver sends a post, and sorts its failure for the ledger.
func (s *service) deliver(ctx context.Context, a *desk.Attempt, p post) error {
	if p.File == nil {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, textPatience)
		defer cancel()
	}
	err := s.transmit(ctx, a, p)
	outcome, wait := channel.OutcomeOf(err)
	switch {
	case err == nil && p.Opens != nil:
		a.Then(s.open(*p.Opens, a.Receipt))
	case outcome == channel.Refused && p.File != nil:
		a.Then(voice{s, p.Place, a.User, a.Key}.sayText(channel.Say(p.File.Name + " could not be sent, but is in the workbench. " + err.Error())))
		fallthrough
	case outcome == channel.Refused:
		return desk.Refuse(err)
	case outcome == channel.Unknown:
		err = desk.Unsure(err)
	}
	return desk.RetryAfter(wait, err)
}

func (s *service) transmit(ctx context.Context, a *desk.Attempt, p post) (err error) {
	m := channel.Outgoing{Key: a.Key, Place: p.Place, Text: p.Text, Buttons: p.Buttons}
	if p.Edits != "" {
		original, err := s.desk.Lookup(ctx, s.kind("out"), p.Edits)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		} else if original.Receipt == "" { // it was refused, or is so old that it is forgotten
			return nil
		}
		return s.Edit(ctx, original.Receipt, m)
	}
	if p.File != nil {
		content, size, err := p.File.open(ctx, s.desk.As(a.User, s.name))
		if err != nil || content == nil {
			return err
		}
		defer func() { _ = content.Close() }()
		m.File = &channel.Upload{Name: p.File.Name, Content: io.NewSectionReader(&seeking{from: content}, 0, size)}
	}
	if a.Unsure {
		switch a.Receipt, err = s.Find(ctx, m, a.Created); {
		case errors.Is(err, channel.ErrCannotTell) && m.File != nil:
			m.File.Name = repeatMark + m.File.Name
		case errors.Is(err, channel.ErrCannotTell):
			m.Text = append(channel.Say(repeatMark+"\n"), m.Text...)
		case err != nil || a.Receipt != "":
			return err
		}
	}
	id, err := s.Send(ctx, m)
	if err == nil {
		a.Receipt = id
	}
	return err
}

// open returns nil for an output that has changed since. The newer one is sent in its turn.
func (f *attachment) open(ctx context.Context, owner desk.Actor) (content io.ReadSeekCloser, size int64, err error) {
	if f.Output != "" {
		content, o, err := owner.OpenOutput(ctx, f.Task, f.Output)
		if err == nil && o.Blob != f.Blob {
			return nil, 0, content.Close()
		}
		return content, o.Size, err
	}
	data := []byte(f.Text)
	if f.Blob != "" {
		err = owner.Look(ctx, func(c *belay.Local) (err error) {
			data, err = c.Screenshot(ctx, f.Task, f.Blob)
			return err
		})
	}
	return inMemory{bytes.NewReader(data)}, int64(len(data)), err
}

type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

// seeking reads at offsets from what can only seek.
type seeking struct {
	mu   sync.Mutex
	from io.ReadSeeker
	at   int64
}

func (s *seeking) ReadAt(p []byte, offset int64) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if offset != s.at {
		if s.at, err = s.from.Seek(offset, io.SeekStart); err != nil {
			return 0, err
		}
	}
	n, err = io.ReadFull(s.from, p)
	s.at += int64(n)
	return n, err
}
