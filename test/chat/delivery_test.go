package chat_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
	"github.com/belay/belay/internal/surface/chat/slack/slacktest"
	"github.com/belay/belay/test/rig"
)

func TestAKillAroundASend(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.Cast(rig.Parts{"go": {say("Answer 0."), say("Answer 1.")}})
		thread := w.private("!help")
		for i, fault := range []channeltest.Fault{channeltest.HeldBefore, channeltest.HeldAfter} {
			answer := fmt.Sprintf("Answer %d.", i)
			w.Spoil(answer, fault)
			thread.say("go")
			w.AwaitFault()
			w.crash(func() {})
			thread.status()
			unmarked := 0
			for _, p := range w.Posts() {
				if strings.Contains(p.Text, answer) && !strings.Contains(p.Text, "possible repeat") {
					unmarked++
				}
			}
			if w.name == "telegram" { // which cannot be asked
				rig.Equal(t, fmt.Sprint(w.count(answer), unmarked), fmt.Sprint(i+1, i))
			} else {
				rig.Equal(t, fmt.Sprint(w.count(answer), unmarked), "1 1")
			}
		}
	})
}

func TestKillsWhileMessagesComeIn(t *testing.T) {
	w := newWorld(t, "slack")
	w.Model.Always(say("Noted."))
	var threads []talk
	for i := range 4 {
		thread := w.private(fmt.Sprint("job ", i))
		thread.say(fmt.Sprint("addendum ", i))
		if threads = append(threads, thread); i%2 == 1 {
			channeltest.AwaitAcknowledged(w.Service)
		}
		w.crash(w.Repeat)
	}
	for _, thread := range threads {
		rig.Contains(t, thread.status(), "Task ")
	}
	rig.Equal(t, len(w.tasks()), len(threads))
	rig.Equal(t, w.count("Started task"), len(threads))
	for _, made := range w.tasks() {
		events := w.server.Call(200, "GET /tasks/"+made.ID+"/events?attended=false", nil)
		rig.Equal(t, strings.Count(events, strings.Replace(made.Prompt, "job", "addendum", 1)), 1)
	}
}

func TestAServiceThatIsDownLosesNothing(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		thinking, down := make(chan struct{}), make(chan struct{})
		w.Cast(rig.Parts{"go": {rig.Meanwhile(func() { close(thinking); <-down }, say("Early answer.")), say("Late answer.")}})
		thread := w.private("go")
		thread.status()
		<-thinking
		w.SetDown(true)
		close(down)
		w.server.Settled(w.tasks()[0].ID, belay.Done)
		thread.say("and more")
		var shown string
		w.Rig.Until("the failures show", func() bool {
			shown = w.server.Call(200, "GET /deliveries", nil) + w.server.Call(200, "GET /chat", nil)
			return strings.Contains(shown, "503") && strings.Contains(shown, `"problem"`)
		})
		shown += w.server.Output().Stderr
		w.crash(func() { w.SetDown(false) })
		w.Await("Late answer.")
		rig.Equal(t, w.count("Early answer."), 1)

		shown += w.server.Stop().Stderr
		for name, secret := range w.Service.Env() {
			if strings.HasSuffix(name, "TOKEN") || strings.HasSuffix(name, "SECRET") {
				rig.Lacks(t, shown+fmt.Sprint(w.Model.Requests()), secret)
				rig.Equal(t, w.holders(secret), "")
			}
		}
	})
}

// holders lists the files of Belay's that have a text among their bytes.
func (w *world) holders(text string) (names string) {
	w.Check(filepath.WalkDir(w.BelayHome, func(name string, entry fs.DirEntry, _ error) error {
		if entry.Type().IsRegular() {
			if data, _ := os.ReadFile(name); strings.Contains(string(data), text) {
				names += entry.Name() + " "
			}
		}
		return nil
	}))
	return names
}

func TestWhatSlackHasGivenUpOnIsFound(t *testing.T) {
	w := newWorld(t, "slack")
	w.Cast(rig.Parts{"early": {say("Early answer."), say("Reply heard.")}, "late": {say("Late answer.")}})
	thread := w.private("early")
	w.Await("Early answer.")
	w.crash(func() {
		thread.say("a reply")
		w.begin(saying{From: "ada", Group: true, Text: "late"})
		w.Service.(*slacktest.Server).GiveUp()
	})
	w.Await("Reply heard.")
	w.Await("Late answer.")
	rig.Equal(t, len(w.tasks()), 2)
}
