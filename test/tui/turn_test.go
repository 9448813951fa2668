//go:build tmux

package tui

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

var project = map[string]string{"add.py": "def add(a, b):\n    return a - b\n"}

var mend = rig.Tool("edit", "path", "add.py", "old", "a - b", "new", "a + b")

const mended = "def add(a, b):\n    return a + b\n"

func TestATurnFromPromptToApplyAndUndo(t *testing.T) {
	both(t, project, func(t *testing.T, r *rig.Rig, ready func()) {
		r.Settings("models:\n  openai-compatible/scripted: {context_window: 20000, max_output: 1000, price: {input: 10, output: 50}}")
		r.Model.Add(modeltest.Calls(say("The sign is **wrong**."), mend), modeltest.Give(modeltest.Answer{Text: "Mended `add`.", Input: 5000}))
		ready()
		u := start(r, `"mend add" --verify 'grep -q + add.py'`)
		u.see("Mended add.", "passed grep -q + add.py", "done, verified", "ctrl+s applies 1 file", "context 2", "$0.0")
		u.shot("done")
		rig.Contains(t, strings.ReplaceAll(u.coloured(), "\x1b[49m", ""), "\x1b[31m-     return a - b", "\x1b[32m+     return a + b", "\x1b[1mwrong")
		rig.Equal(t, r.Read("add.py"), project["add.py"])
		u.enter("/diff")
		u.see("+++ b/add.py")
		u.press("C-s")
		u.see("Applied 1 file")
		rig.Equal(t, r.Read("add.py"), mended)
		u.gone("Applying")
		u.enter("/undo")
		u.see("Restored 1 file", "ctrl+s applies")
		rig.Equal(t, r.Read("add.py"), project["add.py"])
		u.enter("!cat add.py; exit 3")
		u.see("│     return a + b", "exit status 3")
		u.shot("later")
		u.leave()
		rig.Equal(t, strings.Count(u.all(), "> mend add"), 1)
		rig.Lacks(t, u.all(), "────")
	})
}

func TestTypingSteersOrQueuesAndEscInterrupts(t *testing.T) {
	both(t, nil, func(t *testing.T, r *rig.Rig, ready func()) {
		first, release := held(bash("echo one"))
		r.Model.Add(first, say("First answer."), say("Second answer."), bash("sleep 600"), say("Went on."))
		ready()
		u := start(r, "'begin here'")
		u.asked(1)
		u.enter("steer this")
		u.write("then thus")
		u.press("Tab")
		u.see("next step: steer this", "queued: then thus")
		u.shot("queued")
		u.press("Up", "BSpace", "BSpace", "a", "t", "Tab")
		u.see("queued: then that")
		release()
		u.turns(2)
		rig.Contains(t, r.Told(1), "steer this")
		rig.Lacks(t, r.Told(1), "then that")
		rig.Equal(t, r.Told(2), "then that")

		u.enter("wait long")
		u.write("never sent")
		u.press("Tab")
		u.see("○ bash sleep 600", "queued: never sent")
		u.press("Escape")
		u.see("■ paused")
		u.drafted("never sent")
		u.shot("paused")
		rig.Equal(t, r.Show().State, belay.Paused)
		u.press("C-c")
		u.enter("go on")
		u.see("Went on.")
	})
}

func page(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the page") }

// fetch tries until it has the page, since a connection that comes before anyone watches is not held.
func fetch(req modeltest.Request) modeltest.Answer {
	if strings.Contains(req.Last(), "the page") {
		return say("Fetched.")(req)
	}
	return bash("curl -sS https://site.onion/")(req)
}

func TestOneKeyApprovesButNotOneOfASentence(t *testing.T) {
	both(t, nil, func(t *testing.T, r *rig.Rig, ready func()) {
		site := r.Internet(http.HandlerFunc(page))
		r.Model.Always(fetch)
		ready()
		u := start(r, "'fetch it'")
		u.see("site.onion", "[y] once")
		u.shot("asks")
		u.write("and you may try")
		u.drafted("and you may try")
		u.see("To answer by key")
		rig.Equal(t, len(r.Show().Pending), 1)
		rig.Equal(t, site.Targets(), "")
		u.press("C-u")
		u.see("[y] once")
		u.press("y")
		u.see("│ the page", "Fetched.")
		rig.Equal(t, rig.Facts[belay.Decided](r)[0].Scope, "once")
	})
}

func TestQuestionsAreAnsweredByKeyArrowOrTextOrElsewhere(t *testing.T) {
	both(t, nil, func(t *testing.T, r *rig.Rig, ready func()) {
		ask := func(question string) modeltest.Step {
			return rig.Tool("ask", "question", question, "options", []string{"red", "green"})
		}
		r.Model.Add(ask("Which first?"), ask("Which second?"), ask("Which third?"), ask("Which fourth?"), say("Painted."))
		ready()
		u := start(r, "'paint it'")
		u.see("┃ Which first?", "[2] green")
		u.shot("asks")
		u.press("2")
		u.see("┃ Which second?")
		u.press("Enter", "Down", "Enter")
		u.see("┃ Which third?")
		u.enter("2 blues")
		u.see("┃ Which fourth?", "[1] red")
		r.Belay(0, "send", "last", "from afar")
		u.see("> from afar", "Painted.")
		u.shot("answered")
		rig.Equal(t, strings.Join([]string{r.Told(1), r.Told(2), r.Told(3), r.Told(4)}, ", "), "green, red, 2 blues, from afar")
	})
}

func TestATaskThatRunsElsewhereIsWatchedSteeredAndApproved(t *testing.T) {
	both(t, nil, func(t *testing.T, r *rig.Rig, ready func()) {
		r.Internet(http.HandlerFunc(page))
		second, release := held(rig.Tool("ask", "question", "Go on?", "options", []string{"do"}))
		r.Model.Add(bash("echo earlier"), second)
		r.Model.Always(fetch)
		ready()
		run := r.Start("run", "begun on the command line")
		u := open(r, 80, 24)
		u.asked(2)
		u.run("--continue")
		u.see("> begun on the command line", "│ earlier", "esc interrupts")
		u.enter("a word from here")
		u.see("next step: a word from here")
		release()
		run.Wait(3)
		u.see("[1] do")
		u.press("1")
		u.see("[t] this task")
		u.press("t")
		u.see("Fetched.")
		rig.Contains(t, r.Told(2), "a word from here")
		rig.Equal(t, rig.Facts[belay.Decided](r)[0].Scope, "task")
	})
}

func TestAPlanChangesNothingUntilItIsAccepted(t *testing.T) {
	both(t, project, func(t *testing.T, r *rig.Rig, ready func()) {
		r.Model.Add(mend, say("1. Flip the sign."), mend, say("Flipped."))
		ready()
		u := start(r, "")
		u.shot("empty")
		u.press("BTab")
		u.see("plan mode")
		u.enter("mend add")
		u.see("1. Flip the sign.", "ctrl+s carries the plan out", "■ planned")
		u.shot("planned")
		rig.Equal(t, len(r.Show().Changes), 0)
		u.press("C-s")
		u.see("Flipped.", "ctrl+s applies 1 file")
		u.gone("plan mode ─")
	})
}

func TestLiveModeAppliesAndCanBeUndone(t *testing.T) {
	both(t, project, func(t *testing.T, r *rig.Rig, ready func()) {
		last, release := held(say("Mended."))
		r.Model.Add(mend, last)
		ready()
		u := start(r, "/live")
		u.see("live mode ─")
		u.enter("mend add")
		if u.asked(2); strings.HasSuffix(t.Name(), "local") {
			rig.Equal(t, r.Read("add.py"), mended)
		}
		release()
		u.see("Applied 1 file", "■ done")
		u.gone("Applying")
		u.shot("applied")
		rig.Equal(t, r.Read("add.py"), mended)
		u.enter("/undo")
		u.see("Restored 1 file")
		u.gone("live mode ─")
		rig.Equal(t, r.Read("add.py"), project["add.py"])
	})
}

func TestAFileThatRunsByItselfNeedsAYes(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, nil)
	r.Model.Add(bash("echo x > .envrc"), say("Written."))
	u := start(r, "'write it' --apply")
	u.see(".envrc (runs or grants", "[y] apply them")
	rig.Equal(t, r.Read(".envrc"), rig.Absent)
	u.press("y")
	u.see("Applied 1 file")
	rig.Equal(t, r.Read(".envrc"), "x\n")
}

func TestTodosAndSubagentsShowWhileTheyWork(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, project)
	report, release := held(say("It subtracts."))
	r.Cast(rig.Parts{
		"look into it": {
			rig.Tool("todo", "items", []map[string]string{{"text": "Find the fault", "status": "in_progress"}, {"text": "Mend it", "status": "pending"}}),
			rig.Tool("delegate", "task", "Read add.py"), say("Found."),
		},
		"Read add.py": {rig.Tool("search", "pattern", "return"), report},
	})
	u := start(r, "'look into it'")
	u.see("◆ subagent Read add.py  search return")
	u.shot("working")
	rig.Equal(t, strings.Count(u.screen(), "[>] Find the fault"), 2)
	u.press("C-t")
	u.until("the list is hidden", func() bool { return strings.Count(u.screen(), "[>] Find the fault") == 1 })
	release()
	u.see("It subtracts.", "Found.")
	u.shot("done")
}

func TestTasksAreListedContinuedAndRewound(t *testing.T) {
	both(t, nil, func(t *testing.T, r *rig.Rig, ready func()) {
		r.Model.Add(bash("echo 1 > one"), say("Made one."), bash("echo 2 > two"), say("Made two."), say("Another matter."), say("Made three."))
		ready()
		u := start(r, "'make one'")
		u.turns(1)
		u.enter("make two")
		u.see("ctrl+s applies 2 files")
		u.turns(2)
		u.enter("/new")
		u.enter("something else")
		u.turns(3)
		rig.Equal(t, len(r.Model.Requests()[4].Messages), 1)
		u.leave()

		u.enter("clear")
		u.run("-c")
		u.see("Another matter.")
		u.enter("/tasks")
		u.see("─ Tasks ─", "› something else", "make one")
		u.shot("tasks")
		u.enter("make one")
		u.see("Made two.", "ctrl+s applies 2 files")
		u.press("Escape", "Escape")
		u.see("─ Rewind")
		u.shot("rewind")
		u.enter("> make two")
		u.see("Rewound to step 2", "ctrl+s applies 1 file")
		u.drafted("make two")
		u.press("C-w")
		u.enter("three")
		u.see("Made three.")
		rig.Lacks(t, fmt.Sprint(r.Model.Requests()[5].Messages), "make two")
	})
}

func TestLeavingPausesATaskButNotAServers(t *testing.T) {
	both(t, nil, func(t *testing.T, r *rig.Rig, ready func()) {
		r.Model.Add(rig.Hang)
		ready()
		u := start(r, "'think long'")
		u.asked(1)
		u.see("Thinking")
		u.press("C-d", "C-d")
		u.until("the shell is back", func() bool { return u.cursorRow() == "$" })
		rig.Equal(t, r.Show().State, map[bool]belay.Status{true: belay.Paused, false: belay.Running}[strings.HasSuffix(t.Name(), "local")])
		u.see("belay --task " + r.Show().ID)
	})
}

func TestARefusedApplyChangesNothingAndSaysWhatToDo(t *testing.T) {
	both(t, project, func(t *testing.T, r *rig.Rig, ready func()) {
		r.Model.Add(mend, say("Mended."))
		ready()
		u := start(r, "'mend add' --verify 'test ! -e broken'")
		u.turns(1)
		r.Write("add.py", "def add(a, b):\n    return b\n")
		u.press("C-s")
		u.see("add.py", "tell it to go on")
		r.Write("add.py", project["add.py"])
		r.Write("broken", "")
		u.press("C-s")
		u.see("failed test ! -e broken", "/apply anyway")
		u.shot("refused")
		rig.Equal(t, r.Read("add.py"), project["add.py"])
		u.enter("/apply anyway")
		u.see("Applied 1 file")
		rig.Equal(t, r.Read("add.py"), mended)
	})
}

func TestALimitIsRaisedAndTheTaskForkedAndCommitted(t *testing.T) {
	both(t, project, func(t *testing.T, r *rig.Rig, ready func()) {
		r.Model.Add(mend, say("Mended."))
		ready()
		u := start(r, "'mend add' --max-steps 1")
		u.see("budget-exhausted", "--max-steps 2")
		u.leave()
		u.run("--task last --max-steps 2")
		u.see("Mended.", "ctrl+s applies")
		u.enter("/fork")
		u.until("the fork is open", func() bool { return strings.Count(u.all(), "─ Task ") == 2 })
		u.see("ctrl+s applies")
		u.enter("/commit Mend add")
		u.see("and committed")
		u.shot("committed")
		rig.Equal(t, r.Sh("git log -1 --format=%s"), "Mend add\n")
	})
}

func TestATaskThatIsLeftGoesOnBehind(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, nil)
	reply, release := held(say("Ended."))
	r.Model.Add(reply)
	u := start(r, "'take your time'")
	u.asked(1)
	u.enter("/new")
	u.see("goes on while Belay is open")
	release()
	u.see("is done, not verified: take your time")
}

func TestALongRequestIsShownWhole(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, nil)
	r.Model.Add(rig.Tool("ask", "question", "First line\n"+strings.Repeat("and more\n", 40)+"last line", "options", []string{"fine"}))
	u := start(r, "'ask at length'")
	u.see("last line", "[1] fine")
	rig.Equal(t, strings.Count(u.all(), "\n  and more"), 40)
}
