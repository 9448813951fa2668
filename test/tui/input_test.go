//go:build tmux

package tui

import (
	"bytes"
	"image"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/test/rig"
)

func TestTheEditorHasTheRealCursorAndAHistory(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Always(say("Heard."))
	r.Write("../edit", `sed 's/line/row/; s/$/\r/' "$1" | iconv -f UTF-8 -t UTF-16 > "$1.new" && mv "$1.new" "$1"`) // as Notepad may save it
	r.Env = append(r.Env, "EDITOR=sh '"+r.Home+"/edit'")
	u := start(r, "")
	u.write("天气很好")
	u.press("Left", "Left")
	u.write("真")
	u.drafted("天气真很好")
	u.press("BSpace")
	u.drafted("天气很好")
	rig.Equal(t, u.tmux("display", "-p", "#{cursor_x}"), "6\n") // four cells in, after "> "

	u.press("C-e")
	u.write(" one two")
	u.press("M-b", "C-k", "C-_")
	u.drafted("天气很好 one two")
	u.press("M-d", "M-BSpace")
	u.drafted("天气很好")
	u.press("BSpace")
	u.write("\x1b[13;2u") // Shift-Enter
	u.enter(`second line\`)
	u.write("third")
	u.press("C-g")
	u.see("second row")
	u.press("C-z")
	u.see("Stopped")
	u.enter("fg")
	u.until("it is back", func() bool { return u.cursorRow() == "third" })
	u.press("Enter")
	u.turns(1)
	rig.Contains(t, r.Told(0), "天气很好\nsecond row\nthird")
	u.enter(" a secret")
	u.turns(2)
	u.leave()

	u.run("")
	u.press("Up")
	u.drafted("/exit")
	u.press("Up")
	u.until("the message is recalled", func() bool { return u.cursorRow() == "third" })
	u.press("C-c", "C-r")
	u.write("很好")
	u.see("─ History ─", "› 天气很好 second row third")
	saved := r.Read("../belay/data/messages.jsonl")
	rig.Contains(t, saved, "third")
	rig.Lacks(t, saved, "secret")
}

func TestPastesAndPicturesReachTheModel(t *testing.T) {
	both(t, project, func(t *testing.T, r *rig.Rig, ready func()) {
		var picture bytes.Buffer
		r.Check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
		r.Write("../my shot.png", picture.String())
		r.Write("../bin/wl-paste", "#!/bin/sh\ncat \"$HOME/my shot.png\"\n")
		r.Sh("chmod +x ../bin/wl-paste")
		r.Model.Always(say("Seen."))
		ready()
		u := start(r, "")
		long := strings.Repeat("天气很好, a line of a log\n", 3000)
		u.paste(long)
		u.paste("'" + filepath.Join(r.Home, "my shot.png") + "' " + filepath.Join(r.Project, "add.py"))
		u.drafted("[Pasted 3000 lines][my shot.png] @add.py")
		u.shot("pasted")
		u.press("Enter")
		u.turns(1)
		if !strings.Contains(r.Told(0), long+"[my shot.png] @add.py") {
			t.Error("the paste did not arrive whole")
		}
		u.press("C-v")
		u.see("> [image-")
		u.enter("and this")
		u.turns(2)
		images := 0
		for _, m := range r.Model.Requests()[1].Messages {
			images += m.Images
		}
		rig.Equal(t, images, 2)
	})
}

func TestAtCompletesFiles(t *testing.T) {
	t.Parallel()
	files := map[string]string{".gitignore": "build/\n", "build/server.o": "", "src/web/server.go": "", "src/文档/a b.md": "", "other.go": ""}
	for name, setUp := range map[string]func(testing.TB, map[string]string) *rig.Rig{"git": rig.NewRepo, "folder": rig.New} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := start(setUp(t, files), "")
			u.write("read @srvr")
			u.see("› src/web/server.go")
			u.gone("other.go")
			u.shot("menu")
			rig.Lacks(t, u.screen(), "server.o")
			u.press("Enter")
			u.write("看@文a")
			u.press("Tab")
			u.drafted(`read @src/web/server.go 看@"src/文档/a b.md"`)
			u.press("C-c")
			u.leave()

			u.Model.Add(rig.Tool("read", "path", "web/server.go"), say("Read."))
			u.enter("cd src")
			u.run("")
			u.write("@srvr")
			u.see("› web/server.go")
			u.press("Enter", "Enter")
			u.see("● read web/server.go", "Read.")
		})
	}
}

func TestSlashCommands(t *testing.T) {
	both(t, map[string]string{
		".claude/commands/greet.md":     "---\ndescription: Greet someone\nargument-hint: NAME\n---\nSay hello to $ARGUMENTS.",
		".claude/skills/haiku/SKILL.md": "---\nname: haiku\ndescription: Writes a haiku\n---\nFive, seven, five.",
	}, func(t *testing.T, r *rig.Rig, ready func()) {
		r.Model.Always(say("Heard."))
		ready()
		u := start(r, "")
		u.write("/")
		u.see("› /help", "/diff")
		u.shot("menu")
		u.write("gre")
		u.see("› /greet NAME", "Greet someone")
		u.press("Tab")
		u.enter("Ada")
		u.turns(1)
		rig.Contains(t, r.Told(0), "Say hello to Ada.")

		u.enter("/model openai-compatible/other")
		u.see("The model is now")
		u.enter("/effort")
		u.see("─ Effort ─")
		u.enter("high")
		u.see("openai-compatible/other · high effort")
		u.write("/hai")
		u.see("skill: Writes a haiku")
		u.press("Enter")
		u.enter("on rain")
		u.turns(2)
		rig.Contains(t, r.Told(1), "/haiku. on rain")
		rig.Contains(t, string(r.Model.Requests()[1].Body), `"model":"other"`, `"high"`)

		u.enter("/compact keep the names")
		u.see("Compacted the context")
		rig.Equal(t, len(rig.Facts[belay.Compacted](r)), 1)
		u.gone("esc interrupts")
		u.enter("/nonesuch thing")
		u.see("There is no /nonesuch")
		u.drafted("/nonesuch thing")
		u.press("C-c")
		u.enter("/copy")
		u.see("Copied")
		rig.Equal(t, u.tmux("show-buffer"), "Heard.")
		u.enter("/status")
		u.see("native sandbox")
		u.shot("status")
		u.enter("/help")
		u.see("/rewind [STEP]")
		u.shot("help")
	})
}

func TestWhatCannotStartSaysWhyAndLosesNothing(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	rig.Contains(t, r.Belay(0).Stdout, "Usage:", "--continue")
	rig.Contains(t, r.Belay(2, "shw").Stderr, "you meant show")
	rig.Contains(t, r.Belay(2, "do this").Stderr, "needs a terminal")
	u := open(r, 80, 24)
	u.enter("belay --continue")
	u.see("has no task to continue")
	u.run("'my long prompt' --model nobody/nothing")
	u.see("! ", "nobody")
	u.drafted("my long prompt")
	u.shot("refused")
}

func TestCtrlZWithNoShellToGoBackTo(t *testing.T) {
	t.Parallel()
	u := open(rig.New(t, nil), 80, 24)
	u.enter("exec belay")
	u.see("Give a task")
	u.press("C-z")
	u.until("it still takes keys", func() bool {
		u.write("x")
		return strings.HasPrefix(u.cursorRow(), "> x")
	})
}

func TestTheHistoryHasNoKeyAndCompactingWakesNoTask(t *testing.T) {
	t.Parallel()
	const key = "sk-0123456789abcdefghijklmn"
	r := rig.New(t, nil)
	r.Env = append(r.Env, "OPENAI_API_KEY="+key)
	r.Model.Add(rig.Bash("true"), rig.Hang, say("the gist"), say("Went on."))
	u := start(r, "")
	u.enter("use " + key)
	r.Until("the model is asked again", func() bool { return len(r.Model.Requests()) == 2 })
	rig.Contains(t, r.Read("../belay/data/messages.jsonl"), `"use [OPENAI_API_KEY]"`)
	u.press("Escape")
	u.see("■ paused")
	u.enter("/compact")
	u.see("when the task goes on")
	rig.Equal(t, r.Show().State, belay.Paused)
	u.enter("/continue")
	u.see("Compacted the context", "Went on.")
}

func TestCtrlSAppliesUntilThereIsAPlan(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(rig.Bash("touch made"), say("Made."))
	u := start(r, "")
	u.enter("make it")
	u.see("ctrl+s applies 1 file")
	u.press("BTab")
	u.see("plan mode")
	r.Until("the task has the mode", func() bool { return r.Show().Mode == belay.Plan })
	u.press("C-s")
	r.Until("it is applied", func() bool { return r.Read("made") == "" })
	rig.Equal(t, len(r.Model.Requests()), 2)
}
