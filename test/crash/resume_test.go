//go:build linux

package crash_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"github.com/belay/belay"
	"github.com/belay/belay/test/rig"
)

const gated = "echo x >> n; rm old; echo begun; touch /tmp/begun; until [ -e /tmp/go ]; do sleep 0.01; done; echo end"

// crashed kills Belay in the middle of the gated command.
func crashed(t *testing.T, settings string, args ...string) *rig.Rig {
	r := rig.New(t, map[string]string{"old": ""})
	r.Settings(settings)
	command := strings.ReplaceAll(gated, "/tmp/", "${TMPDIR:-/tmp}/")
	r.Model.Add(rig.Tool("bash", "command", "sleep 600", "background", true), bash(command), say("done"))
	run := r.Start(append([]string{"run", "go"}, args...)...)
	r.Until("the command has printed", func() bool {
		names, _ := filepath.Glob(filepath.Join(r.BelayHome, "data/tasks/*/*/guest.out"))
		if rig.Engine != "" {
			names = append(names, inVolume(r, ".transcript"))
		}
		for _, name := range names {
			if data, _ := os.ReadFile(name); strings.Contains(string(data), "begun") {
				return true
			}
		}
		return false
	})
	r.Check(run.Process.Kill())
	run.Wait(-1)
	rig.Equal(t, r.Show().State, belay.Paused)
	return r
}

// inVolume is the path of a file of a docker sandbox, on the test's own engine.
func inVolume(r *rig.Rig, file string) string {
	for _, name := range r.Docker("volume ls") {
		if strings.HasSuffix(name, "-files") {
			return filepath.Join(strings.TrimSpace(r.Sh("docker volume inspect --format '{{.Mountpoint}}' "+name)), file)
		}
	}
	return ""
}

func TestResumeGetsTheRealResult(t *testing.T) {
	t.Parallel()
	for _, sandbox := range rig.Sandboxes() {
		r := crashed(t, "", "--sandbox", sandbox)
		first := r.Start("resume", "last", "--apply")
		r.Until("it has taken over", func() bool { return strings.Contains(first.Output().Stderr, "taken over") })
		second := r.Start("resume", "last")
		r.Until("the second follows", func() bool { return strings.Contains(second.Output().Stderr, "only follows") })
		r.Start("shell", "last", "--", "touch ${TMPDIR:-/tmp}/go")
		first.Wait(0)
		second.Wait(0)
		rig.Equal(t, r.Told(2), "begun\nend\n")
		rig.Equal(t, len(r.Model.Requests()), 3)
		rig.Equal(t, r.Read("n")+r.Read("old"), "x\n"+rig.Absent)
		untilNothingRuns(r)
	}
}

func TestADeadGuestLeavesEvidence(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ settings, boot, files, told string }{
		"killed":          {"", "", "x\n" + rig.Absent, "as it left them"},
		"past its lease":  {"lease: 1ms", "", "x\n" + rig.Absent, "as it left them"},
		"after a restart": {"", "another boot", rig.Absent, "back as they were"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := crashed(t, c.settings)
			if c.settings == "" {
				killGuests(r)
			}
			if untilNothingRuns(r); c.boot != "" && rig.Engine != "" {
				r.Check(os.WriteFile(inVolume(r, ".boot"), []byte(c.boot), 0o644))
			} else if c.boot != "" {
				r.Write("../belay/data/tasks/"+r.Show().ID+"/native/guest.boot", c.boot)
			}
			r.Belay(0, "resume", "last", "--apply")
			rig.Contains(t, r.Told(2), `"interrupted"`, "begun", `\"n\" \"old\"`, c.told, "have ended: 1 (`sleep 600`)")
			rig.Equal(t, r.Read("n")+r.Read("old"), c.files)
		})
	}
}

func TestWhatACrashLeftRunningEndsWithTheTask(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"cancel", "last"}, {"rm", "last", "--force"}, {"rewind", "last", "1"}} {
		r := crashed(t, "")
		rig.Equal(t, running(r), 1)
		r.Belay(1, "rm", "last")
		r.Belay(0, args...)
		untilNothingRuns(r)
	}
}

func TestADetachedTaskOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{"old": ""})
	closed := make(chan struct{})
	r.Model.Add(rig.Meanwhile(func() { <-closed }, bash("touch made")), say("done"))
	shell := r.Command("env", "--default-signal=HUP", "bash", "-c", `"$0" run - --detach --apply <<<'the prompt' >../id; exec sleep 600`, rig.Program)
	shell.Stdout, shell.Stderr = nil, nil
	terminal, err := pty.Start(shell.Cmd)
	r.Check(err)
	r.Until("the id is printed", func() bool { return strings.HasSuffix(r.Read("../id"), "\n") })
	rig.Equal(t, fmt.Sprintln(r.Show().ID, r.Show().State), strings.TrimSpace(r.Read("../id"))+" running\n")
	r.Check(terminal.Close())
	r.Check(syscall.Kill(-shell.Process.Pid, syscall.SIGHUP))
	shell.Wait(-1)
	close(closed)
	r.Until("it is applied", func() bool { return len(r.Show().Applied) == 1 })
	rig.Equal(t, r.Told(0), "the prompt")
	rig.Contains(t, r.Belay(2, "run", "go", "--detach", "--model", "nobody/x").Stderr, "nobody")
	rig.Contains(t, r.Belay(1, "run", "go", "--detach", "--model", "anthropic/x", "--env", "UNSET").Stderr, "ANTHROPIC_API_KEY", "UNSET is not set")
}

func TestALargeEventSurvives(t *testing.T) {
	t.Parallel()
	r, content := rig.New(t, nil), strings.Repeat("0123456789", 500_000)
	r.Model.Add(rig.Tool("write", "path", "big", "content", content), bash("sleep 600"), say("done"))
	run := r.Start("run", "go", "--context-window", "99000000")
	r.Until("the next call runs", func() bool { return strings.Contains(run.Output().Stderr, "sleep 600") })
	r.Check(run.Process.Kill())
	run.Wait(-1)
	killGuests(r)
	r.Belay(0, "resume", "last")
	r.Belay(0, "resume", "last", "--apply")
	rig.Equal(t, r.Read("big") == content, true)
}

func TestNoCommandAfterACrashDropsWhatWasRunning(t *testing.T) {
	t.Parallel()
	for name, commands := range map[string][][]string{
		"shell":           {{"shell", "last", "--", "true"}},
		"apply":           {{"apply", "last"}, {"unapply", "last"}},
		"rewind":          {{"rewind", "last", "1"}, {"rewind", "last", "--undo"}},
		"cancel":          {{"cancel", "last"}, {"send", "last", "go on"}},
		"another sandbox": {{"resume", "last", "--sandbox", "none"}},
	} {
		for _, withGuest := range []bool{false, true} {
			if name == "shell" && !withGuest {
				continue // that joins the living sandbox
			}
			t.Run(fmt.Sprint(name, " ", withGuest), func(t *testing.T) {
				t.Parallel()
				r := crashed(t, "")
				if withGuest {
					killGuests(r)
				}
				for _, args := range commands {
					r.Belay(0, args...)
				}
				r.Belay(0, "resume", "last", "--apply")
				rig.Contains(t, r.Told(2), `"interrupted"`, "begun")
				rig.Equal(t, r.Read("n")+r.Read("old"), "x\n"+rig.Absent)
			})
		}
	}
}
