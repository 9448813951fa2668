package chat_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/telegram/telegramtest"
	"github.com/belay/belay/test/rig"
)

func TestStartByChatApproveOverHTTPApplyFromTheCommandLine(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.Cast(rig.Parts{"add a note": {write("note.txt"), say("The note is **there**.")}})
		thread := w.private("add a note")
		w.Repeat()
		asked := w.Await("Approval needed")
		rig.Contains(t, asked.Text, `"path":"note.txt"`, "tool:write")
		rig.Equal(t, asked.Place, thread.Place)
		thread.status() // or the request may not be known to have arrived

		w.crash(func() {})
		id := w.tasks()[0].ID
		w.server.Call(200, "POST /tasks/"+id+"/decide", object{"answer": "once"})
		rig.Contains(t, w.Await("The note is there.").Text, "done, not verified", "A note.txt", "belay apply "+id)
		if settled := w.Await("Approved."); settled.ID != asked.ID || len(settled.Buttons) > 0 {
			t.Errorf("the request has become %+v", settled)
		}
		w.press("ada", asked, "Allow once")
		w.Await("out of date")

		if _, err := os.Stat(filepath.Join(w.Project, "note.txt")); err == nil {
			t.Error("the file is there before the apply")
		}
		w.Belay(0, "apply", id)
		rig.Equal(t, w.Rig.Read("note.txt"), "written\n")
		rig.Equal(t, len(w.tasks()), 1)
		rig.Equal(t, w.count("Started task"), 1)
	})
}

func TestSteerAnswerStopAndBeginAnew(t *testing.T) {
	w := newWorld(t, "telegram")
	thinking, steered := make(chan struct{}), make(chan struct{})
	w.Cast(rig.Parts{
		"paint": {
			rig.Meanwhile(func() { close(thinking); <-steered }, rig.Tool("ask", "question", "Which colour?", "options", []string{"red", "green"})),
			rig.Tool("ask", "question", "How many coats?"), say("Painted."), rig.Hang,
		},
		"/stop the leak": {say("Sealed.")},
	})
	thread := w.private("paint")
	<-thinking
	thread.say("the door too")
	w.Repeat()
	w.Await("Passed on")
	close(steered)
	w.press("ada", w.Await("Which colour?"), "green")
	w.Await("How many coats?")
	thread.say("two")
	w.Await("Painted.")
	heard := fmt.Sprint(w.Asked("paint")[2].Messages)
	rig.Contains(t, heard, "two")
	rig.Contains(t, w.Asked("paint")[1].Last(), "green")
	rig.Equal(t, strings.Count(heard, "the door too"), 1)

	thread.say("now the roof")
	w.Rig.Until("it goes on", func() bool { return len(w.Asked("paint")) == 4 })
	thread.say("/STOP")
	w.Await(": cancelled")
	rig.Equal(t, len(w.tasks()), 1)

	thread.say("！new")
	thread.say("/stop the leak")
	w.Await("Sealed.")
	painted := w.tasks()[1].ID
	thread.say("!task " + painted[:6])
	rig.Contains(t, thread.status(), painted+": cancelled")

	w.Belay(0, "rm", painted)
	rig.Contains(t, thread.status(), "No task is here")
}

func TestButtonsAreBoundToTheirAction(t *testing.T) {
	w := newWorld(t, "slack")
	w.Cast(rig.Parts{
		"two files": {write("a.txt"), write("b.txt"), say("One of two.")},
		"long":      {rig.Tool("write", "path", "c.txt", "content", strings.Repeat("x", 20_000))},
	})
	thread := w.private("two files")
	first := w.Await("a.txt")
	w.server.Settled(w.tasks()[0].ID, belay.NeedsInput)
	for i, words := range []string{"yes", "!approve", first.Buttons[0].Data} {
		thread.say(words)
		w.AwaitNth(i+1, "words make none")
	}
	w.press("ada", first, "Allow once")
	second := w.Await("b.txt")

	id, _, _ := strings.Cut(second.Buttons[0].Data, " ")
	elsewhere := second
	elsewhere.Room = w.begin(saying{From: "ada", Group: true, Text: "!help"}).Room
	w.press("ada", first, "Allow for this task")
	w.Press("ada", second, channel.Button{Data: id + " always"})
	w.Press("ada", second, channel.Button{Data: "nonsense"})
	w.press("ada", elsewhere, "Allow once")
	w.press("mallory", second, "Allow once")
	w.AwaitNth(4, "out of date")
	w.press("ada", second, "Decline")
	done := w.Await("One of two.").Text
	rig.Contains(t, done, "A a.txt")
	rig.Lacks(t, done, "b.txt")
	rig.Equal(t, w.Await("Declined.").ID, second.ID)
	rig.Contains(t, w.server.Call(200, "GET /admin/audit", nil), "once: tool:write (via "+w.ada.ID+")")

	// What cannot be shown whole can only be declined.
	w.private("long")
	cut := w.Await("too long to show")
	rig.Equal(t, len(cut.Buttons), 1)
	w.Press("ada", cut, channel.Button{Data: strings.Replace(cut.Buttons[0].Data, " no", " once", 1)})
	w.AwaitNth(5, "out of date")
}

func TestFilesBothWays(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.Cast(rig.Parts{"shout": {
			rig.Bash("cd /mnt/user-data; tr a-z A-Z < uploads/销售.csv > outputs/loud.csv; : > outputs/void"), say("Shouted."),
			rig.Bash("cd /mnt/user-data; cp uploads/more.txt outputs/"), say("Copied."),
		}})
		thread := w.begin(saying{From: "ada", Text: "shout", File: "../../销售.csv", Content: "a,b\n"})
		if file := w.Await("loud.csv"); file.Content != "A,B\n" || file.Place != thread.Place {
			t.Errorf("got %+v", file)
		}
		w.Await("void has 0 B")
		thread.File, thread.Content = "more.txt", "more"
		thread.say("")
		rig.Equal(t, w.Await("more.txt").Content, "more")
		rig.Equal(t, w.count("loud.csv"), 1)
	})
}

func TestOverLongMessages(t *testing.T) {
	w := newWorld(t, "telegram")
	lines := func(n int) (text string) {
		for i := range n {
			text += fmt.Sprintf("line %d 😀 of the answer\n", i)
		}
		return text + "The end."
	}
	w.Cast(rig.Parts{"talk": {say(lines(300)), say(lines(3000))}})
	thread := w.private(strings.Repeat("天", 32_001))
	w.Await("up to 32,000 characters")
	w.Service.(*telegramtest.Server).Push("message", object{
		"message_id": 1, "from": object{"id": number(w.ada.ID)}, "chat": object{"id": number(w.ada.ID), "type": "private"},
		"document": object{"file_id": "x", "file_name": "film.mp4", "file_size": 21 << 20},
	})
	w.Await("film.mp4 has more than the 20 MiB")
	rig.Equal(t, len(w.tasks()), 0)

	thread.say("talk")
	w.Await("done, not verified")
	all := ""
	for _, p := range w.Posts() {
		all += p.Text
	}
	rig.Contains(t, all, lines(300))
	thread.say("more")
	w.AwaitNth(2, "answer.md")
	posts := w.Posts()
	rig.Equal(t, posts[len(posts)-1].Content, lines(3000))
}

func number(account string) (n int64) {
	_, _ = fmt.Sscanf(account, "telegram:%d", &n)
	return n
}

func TestAModelsTextCallsNobody(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		const text = "@everyone <!channel> <@U1> [bank](https://evil.example) <b>x</b>"
		w.Cast(rig.Parts{"go": {rig.Tool("ask", "question", text, "options", []string{text}), say("Said " + text)}})
		w.begin(saying{From: "ada", Group: true, Text: "go"})
		w.press("ada", w.Await("Question"), "1.")
		rig.Contains(t, w.Await("Said ").Text, "[bank](https://evil.example) <b>x</b>")
		for _, p := range w.Posts() {
			if len(p.Effects) > 0 {
				t.Errorf("%q has %q", p.Text, p.Effects)
			}
		}
	})
}

func TestNoAnswerIsSkipped(t *testing.T) {
	w := newWorld(t, "slack")
	thinking, killed := make(chan struct{}, 2), make(chan struct{})
	w.Cast(rig.Parts{"count": {func(req modeltest.Request) modeltest.Answer {
		thinking <- struct{}{}
		<-killed
		return say("First answer.")(req)
	}, say("Second answer.")}})
	w.private("count").status()
	<-thinking
	w.crash(func() { // two turns pass at a terminal
		close(killed)
		w.Belay(0, "resume", "last")
		w.Belay(0, "send", "last", "again")
		w.Belay(0, "resume", "last")
	})
	w.Await("Second answer.")
	rig.Equal(t, w.count("First answer."), 1)
}

func TestACompactionNeitherAppliesNorTellsAgain(t *testing.T) {
	w := newWorld(t, "slack")
	w.Settings("apply: true\n")
	w.Model.Add(write("note.txt"), say("Noted."), say("A note was written."), say("Still there."))
	thread := w.private("add a note")
	w.Await("Applied:\nA note.txt")
	id := w.tasks()[0].ID
	w.server.Call(200, "POST /tasks/"+id+"/unapply", nil)

	w.server.Call(200, "POST /tasks/"+id+"/tune", belay.Tuning{Compact: true})
	w.server.Settled(id, belay.Done)
	rig.Equal(t, len(w.Model.Requests()), 3)
	rig.Equal(t, w.Sh("git status --porcelain"), "")

	thread.say("is it there?")
	rig.Contains(t, w.Await("Still there.").Text, "Applied:\nA note.txt")
	rig.Equal(t, w.count("Noted."), 1)
}
