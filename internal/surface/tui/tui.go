// Package tui is Belay's terminal UI. One goroutine has all of its state: it takes
// keys, and functions that others post to it, and draws what has become of them.
package tui

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/console"
	"github.com/belay/belay/internal/surface/tui/editor"
	"github.com/belay/belay/internal/surface/tui/paint"
	"github.com/belay/belay/internal/surface/words"
)

// Options say how the UI opens.
type Options struct {
	Client belay.Client
	// Request is what each new task is given. Its prompt, if any, is the first message.
	Request belay.Request
	// Task is one to open. Continue opens the project's latest.
	Task     string
	Continue bool
	// Applies reports whether a task is to be applied when it ends done.
	Applies func(belay.Task) bool
	// Data is the folder for the history of messages.
	Data string
	// Notices has the client's reasons why something takes long.
	Notices <-chan string
	Wording
}

// Wording is the command line's, for what has no look of its own here.
type Wording struct {
	// Story begins to tell a task. What it returns is given each event in turn.
	Story func() func(id string, e belay.Event) string
	// Details says how a task stands.
	Details func(belay.Task) string
}

type ui struct {
	Options
	ctx     context.Context
	quit    context.CancelCauseFunc
	posts   chan func()
	working sync.WaitGroup
	// ordered is closed when the last call that has to keep its place has ended.
	ordered chan struct{}

	console *console.Console
	page    page
	project string
	remote  bool
	away    bool // the window is known not to have the focus

	thread    *thread
	behind    []*thread // those that were left while this process advanced them
	editor    editor.Editor
	history   history
	menu      *menu
	dismissed string // the word whose menu was closed
	files     files
	commands  []belay.Command
	warned    []string // of the commands
	prompt    *prompt
	gate      gate
	// applyTurns stands in for live mode on a server, which cannot write to this machine.
	applyTurns bool
	unplanned  belay.Mode // the mode that plan mode gives way to
	hideTodos  bool
	pictures   string // the folder of those from the clipboard
	pasted     int
	usualModel string

	busy       string // what the user waits for
	cancelBusy func()
	flash      string // a hint, until the next key
	lastKey    string
	lastTime   time.Time
}

var errLeft = errors.New("the user has left")

// Run shows the UI until the user leaves it or the context ends. Tasks that it advances are then paused.
func Run(ctx context.Context, opts Options) (err error) {
	u := &ui{Options: opts, posts: make(chan func(), 256), ordered: make(chan struct{}), unplanned: belay.Normal}
	close(u.ordered)
	_, u.remote = u.Client.(*belay.Remote)
	if u.project, err = belay.ProjectOf("."); err != nil {
		return err
	} else if u.Task, err = u.firstTask(ctx); err != nil {
		return err
	}
	u.ctx, u.quit = context.WithCancelCause(ctx)
	defer u.quit(nil)
	if u.console, err = console.Open(); err != nil {
		return err
	}
	func() {
		defer u.console.Close() // also in a panic
		u.begin()
		u.loop()
		u.farewell()
	}()
	u.working.Wait()
	if err = context.Cause(u.ctx); errors.Is(err, errLeft) {
		err = nil
	}
	return errors.Join(err, os.RemoveAll(u.pictures))
}

func (u *ui) begin() {
	u.page.width, _ = u.console.Size()
	u.history = openHistory(u.Data, u.project, &u.editor)
	u.usualModel = u.Client.Settings(u.ctx, belay.Task{Project: belay.Path(u.project)}).Model
	opening := u.editor.Drafted(u.Request.Prompt)
	if u.remote && u.Request.Mode == belay.Live {
		u.Request.Mode, u.applyTurns = belay.Normal, true
	}
	u.page.print(paint.Text(paint.Bold, "Belay").Add(paint.Dim, "  "+homely(u.project)).Wrap(u.page.width)...)
	when := "only when you apply"
	if u.Request.Mode == belay.Live {
		when = "after each step"
	} else if u.applyTurns || u.Applies(belay.Task{Project: belay.Path(u.project)}) {
		when = "when a turn ends done"
	}
	u.page.say(paint.Dim, "The agent works on a copy. Your files change "+when+".")
	if u.thread = u.newThread(); u.Task != "" {
		u.open(u.Task, u.Request.Terms)
	}
	u.loadCommands(func() {
		if opening != "" {
			u.submit(opening)
		}
	})
}

func homely(path string) string {
	home, _ := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(path, home+string(os.PathSeparator)); ok && home != "" {
		return "~" + string(os.PathSeparator) + rest
	}
	return path
}

// The screen is drawn at most once a frame, and once a beat while something moves.
const (
	frame = 16 * time.Millisecond
	beat  = 100 * time.Millisecond
)

func (u *ui) loop() {
	var next time.Time // a frame that takes long is followed by a longer rest
	for due := time.NewTimer(0); ; {
		select {
		case <-u.ctx.Done():
			return
		case e := <-u.console.Events:
			u.input(e)
		case do := <-u.posts:
			do()
		case text := <-u.Notices:
			u.page.note(paint.Dim, text)
		case <-u.console.Resized:
		case <-due.C:
			now := time.Now()
			if len(u.console.Events) == 0 { // or a key that has come already could be judged too late
				u.tick(now)
			}
			u.draw()
			if next = time.Now().Add(max(frame, 2*time.Since(now))); u.thread.running() || u.busy != "" || u.prompt != nil {
				due.Reset(beat)
			}
			continue
		}
		due.Reset(time.Until(next))
	}
}

func (u *ui) input(e uv.Event) {
	switch e := e.(type) {
	case nil:
		u.quit(context.Canceled)
	case uv.KeyPressEvent:
		u.press(e.String(), e.Text, time.Now())
	case uv.PasteEvent:
		u.paste(e.Content)
	case uv.FocusEvent:
		u.away = false
	case uv.BlurEvent:
		u.away = true
	}
}

// ring calls back a user who has gone to another window.
func (u *ui) ring() {
	if u.away {
		u.console.Send("\a")
	}
}

func (u *ui) farewell() {
	t := u.thread
	t.story.flush()
	for _, draft := range t.queue {
		text, _ := u.editor.Expand(draft)
		u.page.note(paint.Yellow, "Not sent, but in the history: "+words.Brief(text, 60))
	}
	told := t.id == ""
	for _, other := range append(u.behind, t) {
		if other.driving && !other.served && other.id != "" {
			u.page.note(paint.Dim, "The task is paused. To go back to it: belay --task "+other.id)
			told = told || other.id == t.id
		}
	}
	switch {
	case told:
	case t.running():
		u.page.note(paint.Dim, "The task goes on. To go back to it: belay --task "+t.id)
	case len(t.summary().Changes) > 0:
		u.page.note(paint.Yellow, "Not applied: "+words.Count(len(t.summary().Changes), "file")+". To go back to the task: belay --task "+t.id)
	default:
		u.page.note(paint.Dim, "To go back to this task: belay --task "+t.id)
	}
	width, height := u.console.Size()
	u.console.Draw(u.page.take(), console.Frame{Width: width, Height: height})
}

// post has the UI's goroutine do something, unless the UI has ended.
func (u *ui) post(do func()) {
	select {
	case u.posts <- do:
	case <-u.ctx.Done():
	}
}

// call does work apart from the UI's goroutine, and gives that the result.
func call[T any](u *ui, work func(context.Context) (T, error), then func(T, error)) {
	u.working.Go(func() {
		result, err := work(u.ctx)
		u.post(func() { then(result, err) })
	})
}

// inOrder is call for work that must not overtake other such work, as a message must not a change of mode.
// What the user has asked for is done even if they leave at once.
func inOrder[T any](u *ui, work func(context.Context) (T, error), then func(T, error)) {
	before, done := u.ordered, make(chan struct{})
	u.ordered = done
	u.working.Go(func() {
		defer close(done)
		<-before
		result, err := work(context.WithoutCancel(u.ctx))
		u.post(func() { then(result, err) })
	})
}

// orFail makes of use what call and inOrder take, and shows an error instead of calling it.
func orFail[T any](u *ui, use func(T)) func(T, error) {
	return func(result T, err error) {
		if !u.failed(err) {
			use(result)
		}
	}
}

// failed shows an error, if there is one.
func (u *ui) failed(err error) bool {
	if err != nil {
		u.page.note(paint.Red, err.Error())
	}
	return err != nil
}
