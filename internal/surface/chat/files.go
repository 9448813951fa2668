package chat

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
)

// files gives the message's files plain names, each its own.
func (t *turn) files() (files []desk.File) {
	taken := map[string]bool{}
	for _, f := range t.in.Files {
		base := fileName(f.Name)
		name := base
		for n := 2; taken[name]; n++ {
			name = fmt.Sprintf("%d-%s", n, base)
		}
		taken[name] = true
		files = append(files, desk.File{Name: name, Open: func(ctx context.Context) (io.ReadCloser, error) { return t.fetch(ctx, f, name) }})
	}
	return files
}

// fileName is the last part of a name, of a length that any disk takes, and with nothing in it that controls a screen.
func fileName(name string) string {
	name = path.Base(strings.NewReplacer(`\`, "/", "\n", " ", "\t", " ").Replace(channel.Say(name).String()))
	if strings.Trim(name, "./ ") == "" {
		return "file"
	}
	extension := channel.Head(path.Ext(name), 10)
	return channel.Head(strings.TrimSuffix(name, path.Ext(name)), 70) + extension
}

// fetchTries is how often a file is asked for that a service fails on, though it is up.
const fetchTries = 8

func (t *turn) fetch(ctx context.Context, f channel.File, name string) (io.ReadCloser, error) {
	most := t.Limits().Download
	tooLarge := refusal("%s has more than the %s that a bot can fetch here. Give it to the task in the workbench.", name, humanize.IBytes(uint64(most)))
	if f.Size > most {
		return nil, tooLarge
	}
	content, err := t.Fetch(ctx, f)
	switch outcome, wait := channel.OutcomeOf(err); {
	case err == nil:
		return &bounded{content, most, tooLarge}, nil
	case outcome == channel.Refused, outcome == channel.Unknown && t.Tries >= fetchTries:
		return nil, refusal("%s cannot be fetched: %v", name, err)
	default:
		return nil, desk.RetryAfter(wait, err)
	}
}

// bounded fails when a file is larger than it was said to be.
type bounded struct {
	io.ReadCloser
	left     int64
	tooLarge error
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.left -= int64(n); b.left < 0 {
		return 0, b.tooLarge
	}
	return n, err
}
