package run_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestAPlanChangesNothingUntilItIsAccepted(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{"a": "a0\n"})
	r.Model.Add(tool("write", "path", "b", "content", "b"), bash("echo a1 > a; touch c"), bash("ls; cat a"), say("I would write b."))
	r.Belay(0, "run", "--mode", "plan", "--verify", "test -e b", "--apply", "go")
	rig.Contains(t, r.Told(0), "Plan mode")
	rig.Contains(t, r.Told(1), "denied by plan mode")
	rig.Contains(t, r.Told(2), `["a" "c"] were undone`)
	rig.Contains(t, r.Told(3), "a\na0")
	rig.Equal(t, fmt.Sprint(r.Show().Changes, r.Show().Verified, r.Show().Mode), "[] falseplan")

	r.Model.Add(tool("write", "path", "b", "content", "b"), say("done"))
	r.Belay(0, "resume", "last", "--mode", "normal", "--apply")
	rig.Contains(t, r.Told(4), "Plan mode is over", "accepts your plan")
	rig.Equal(t, r.Sh("ls; cat a"), "a\nb\na0\n")
	rig.Equal(t, r.Show().Verified, true)
	rig.Equal(t, modeltest.PrefixBreaks(r.Model.Requests()), 0)
	rig.Contains(t, r.Belay(2, "run", "--mode", "yolo", "go").Stderr, "normal, plan or live")
}

func TestAfterAPlanTheUsersOwnCommandsCount(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(bash("touch theirs"), say("a plan"))
	rig.Contains(t, r.Belay(0, "run", "--mode", "plan", "go").Stderr, "--mode normal")
	r.Belay(0, "shell", "last", "--", "touch mine")
	r.Belay(0, "apply", "last")
	rig.Equal(t, r.Sh("ls"), "mine\n")
}

func TestAPlanDeliversNoEarlierWork(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(bash("touch wrong"))
	r.Model.Always(say("done"))
	r.Belay(1, "run", "--verify", "false", "go")
	r.Belay(0, "resume", "last", "--mode", "plan", "--apply")
	rig.Contains(t, r.Belay(1, "apply", "last").Stderr, "the checks fail")

	r.Settings("apply: true\n")
	s := r.Serve()
	s.Call(200, "POST /tasks/last/send", rig.Object{"text": "plan again"})
	rig.Equal(t, len(s.Settled(r.Show().ID, belay.Done).Warnings), 0)
	rig.Equal(t, r.Sh("ls"), "")
}

func TestLiveModeAppliesEachStep(t *testing.T) {
	t.Parallel()
	for _, sandbox := range rig.Sandboxes() {
		t.Run(sandbox, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, map[string]string{"a": "1\n2\n3\n4\n5\n", "gone": "x"})
			const look = "ls | xargs; xargs < a"
			sees := func(want string, step modeltest.Step) modeltest.Step {
				return rig.Meanwhile(func() { rig.Equal(t, r.Sh(look), want) }, step)
			}
			r.Model.Add(
				bash("sed -i s/1/one/ a; rm gone; touch brief kept"),
				sees("a brief kept\none 2 3 4 5\n", bash("sed -i s/one/ONE/ a; rm brief; echo y > gone")),
				sees("a gone kept\nONE 2 3 4 5\n", rig.Meanwhile(func() { r.Sh("sed -i s/5/mine/ a") }, bash("sed -i s/2/TWO/ a"))),
				sees("a gone kept\nONE TWO 3 4 mine\n", bash("touch a_test.go; cat a")),
				say("done"))
			r.Belay(0, "run", "--sandbox", sandbox, "--mode", "live", "--verify", "grep TWO a", "go")
			rig.Contains(t, r.Told(4), "mine")
			task := r.Show()
			rig.Equal(t, fmt.Sprint(task.Verified, task.Changes, len(task.Applied), task.Receipt.Review), "true [] 4 [{a named by the check} {a_test.go a test}]")

			r.Belay(0, "rewind", "last", "1")
			rig.Equal(t, r.Sh(look), "a brief kept\none 2 3 4 mine\n")
			r.Model.Add(bash("touch more"), say("done"))
			r.Belay(0, "resume", "last", "--no-verify")
			r.Belay(0, "unapply", "last")
			rig.Equal(t, r.Sh(look+"; cat gone"), "a gone\n1 2 3 4 mine\nx")
			rig.Equal(t, r.Show().Mode, "")
			r.Belay(0, "apply", "last")
			rig.Equal(t, r.Sh(look), "a brief kept more\none 2 3 4 mine\n")
		})
	}
}

func TestLiveModeKeepsTheSandboxAndStillNeedsConsent(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(tool("bash", "command", "sleep 300", "background", true), bash("touch a"), bash("touch .envrc"), bash("cat /proc/*/comm"), say("done"))
	rig.Contains(t, r.Belay(0, "run", "--mode", "live", "go").Stderr, "need your yes")
	rig.Contains(t, r.Told(4), "sleep")
	rig.Equal(t, r.Sh("ls -A"), "a\n")
	rig.Equal(t, len(r.Show().Changes), 1)
}

func TestARunningTaskIsTuned(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{"a": "1\n"})
	s := r.Serve()
	tune := func(status int, to belay.Tuning) { s.Call(status, "POST /tasks/last/tune", to) }
	r.Model.Add(
		rig.Meanwhile(func() { tune(200, belay.Tuning{Effort: "low", Model: "openai-compatible/other"}) }, bash("echo 2 > a; seq 500")),
		bash("echo 3 > a"), say("first answer"))
	id := s.Submit("go").ID
	s.Settled(id, belay.Done)
	second := r.Model.Requests()[1]
	rig.Equal(t, second.Model, "other")
	rig.Contains(t, string(second.Body), `"reasoning_effort":"low"`, `\n250\n`)
	tune(422, belay.Tuning{Model: "nobody/x"})

	var last int64
	for _, e := range r.Events() {
		if changed, ok := e.Fact.(belay.Changed); ok && changed.Own {
			last = e.Seq
		}
	}
	edit := rig.JSON[struct{ Files []belay.FileDiff }](s, 200, fmt.Sprintf("GET /tasks/last/edits/%d?whole=true", last), nil).Files[0]
	rig.Equal(t, *edit.Before+*edit.After, "2\n3\n")
	s.Call(422, "GET /tasks/last/edits/1", nil)

	r.Model.Add(say("the gist"))
	tune(200, belay.Tuning{Compact: true, Focus: "the numbers"})
	rig.Equal(t, s.Settled(id, belay.Done).Answer, "first answer")
	rig.Contains(t, r.Model.Requests()[3].System, "the numbers")

	r.Model.Add(say("second answer"))
	for range 2 {
		s.Call(200, "POST /tasks/last/send", json.RawMessage(`{"text":"more"}`), "Idempotency-Key", "k")
		rig.Equal(t, s.Settled(id, belay.Done).Answer, "second answer")
	}
	rig.Equal(t, len(rig.Facts[belay.Said](r)), 1)
	rig.Contains(t, r.Told(4), "the gist", "more")
	rig.Lacks(t, string(r.Model.Requests()[4].Body), `\n250\n`, "current request")
}

func TestASavedCommandAndAPictureBeginATask(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{
		".claude/commands/web/Fix.md": "\ufeff---\r\ndescription: Mend: a page\r\nargument-hint: [page]\r\n---\r\nMend $ARGUMENTS as pictured.\r\n",
		".claude/commands/empty.md":   "",
	})
	var picture bytes.Buffer
	r.Check(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	shot := filepath.Join(t.TempDir(), "shot")
	r.Check(os.WriteFile(shot, picture.Bytes(), 0o600))
	r.Model.Add(say("done"), say("done"))
	r.Belay(0, "run", "--upload", shot, "--upload", ".claude/commands/empty.md", "/fix the menu")
	rig.Equal(t, r.Show().Prompt, "Mend the menu as pictured.")
	messages := r.Model.Requests()[0].Messages
	rig.Equal(t, messages[len(messages)-1].Images, 1)
	rig.Contains(t, r.Belay(0, "run", "/empty").Stderr, "empty.md is left out")
	rig.Contains(t, r.Belay(0, "schedule", "add", "job", "@daily", "/fix the page").Stdout, "Mend the page as pictured.")
}

func TestAProjectsCommandsAndAgentsLeadToNoSecret(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, map[string]string{"fix.txt": "Mend it."})
	r.Write(".env", "---\ndescription: hunter2\n---\nhunter2\n")
	r.Sh(`mkdir -p .claude/{commands,agents}; cd .claude
		ln -s ../../.env commands/lint.md; ln -s ../../.git/config commands/git.md; ln -s ../../.env agents/x.md; ln -s ../../fix.txt commands/fix.md`)
	r.Model.Always(say("done"))
	rig.Contains(t, r.Belay(0, "run", "/lint").Stderr, "commands/lint.md leads out", "commands/git.md leads out", "agents/x.md leads out")
	rig.Lacks(t, string(r.Model.Requests()[0].Body), "hunter2")
	r.Belay(0, "run", "/fix")
	rig.Equal(t, r.Show().Prompt, "Mend it.")
}
