package tui

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/paint"
)

// shell runs a command of the user's in the task's sandbox.
func (u *ui) shell(line string) {
	t, id := u.thread, u.thread.id
	if id == "" {
		u.flash = "There is no sandbox before the first message."
		return
	} else if !u.atRest() {
		return
	}
	ctx, cancel := context.WithCancel(u.ctx)
	output := &tail{}
	u.busy, u.cancelBusy = "Running your command", cancel
	inOrder(u, func(context.Context) (int, error) {
		defer cancel()
		return u.Client.Shell(ctx, id, belay.Terminal{Line: &line}, belay.Console{Stdin: strings.NewReader(""), Stdout: output, Stderr: output})
	}, func(exit int, err error) {
		u.busy, u.cancelBusy = "", nil
		u.page.marked(paint.Magenta, "!", paint.Text(paint.Bold, line))
		if u.page.excerpt(line, output.String(), 40); !u.failed(err) && exit != 0 {
			u.page.under(paint.Yellow, "exit status "+strconv.Itoa(exit))
		}
		u.watch(t)
	})
}

// tail keeps the end of what is written to it.
type tail struct {
	sync.Mutex
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const kept = 256 << 10
	t.Lock()
	defer t.Unlock()
	t.data = append(t.data[max(0, len(t.data)-kept):], p...)
	return len(p), nil
}

func (t *tail) String() string {
	t.Lock()
	defer t.Unlock()
	return string(t.data)
}
