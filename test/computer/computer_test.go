//go:build computer

// Package computer has tasks of the built program use a real GTK program.
package computer

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func newRig(t *testing.T) *rig.Rig {
	t.Parallel()
	program, err := os.ReadFile("../../internal/computer/testdata/ledger.py")
	r := rig.New(t, map[string]string{"ledger.py": string(program)})
	r.Check(err)
	r.Env = append(r.Env, "BELAY_IMAGE=belay-test-desktop") // for test-computer-docker
	return r
}

func use(tool string, args ...any) modeltest.Step { return rig.Deferred("computer/"+tool, args...) }

// on is a reply that acts on the element of a line, as the latest view that has it names it.
func on(line, tool string, args ...any) modeltest.Step {
	return func(req modeltest.Request) modeltest.Answer {
		for _, m := range slices.Backward(req.Messages) {
			if found := regexp.MustCompile(`(e\d+) ` + regexp.QuoteMeta(line)).FindStringSubmatch(m.Text); found != nil {
				return use(tool, append(args, "ref", found[1])...)(req)
			}
		}
		return modeltest.Say("There is no " + line)(req)
	}
}

func TestOneScriptHitsItsTargetsAtAnyResolution(t *testing.T) {
	for _, display := range []string{"{resolution: 1280x720}", "{resolution: 2560x1440}", "{resolution: 2560x1440, scale: 1}"} {
		t.Run(display, func(t *testing.T) {
			r := newRig(t)
			r.Settings("display: " + display)
			r.Model.Add(
				rig.Tool("find_tools", "query", "desktop GUI program"),
				use("launch", "command", "/usr/bin/python3 ledger.py received.log Ledger"),
				use("wait", "text", "Ready", "seconds", 60),
				on(`textbox "Name"`, "type", "text", "王小明 🎉"),
				on(`button "Greet"`, "click"),
				on(`menu "File"`, "click"),
				on(`menuitem "Export"`, "click"),
				on(`cell "Row 2"`, "click"),
				use("click", "x", .785, "y", .6),
				use("drag", "x", .685, "y", .155, "to_x", .985, "to_y", .95),
				on(`button "Ask"`, "click"),
				use("type", "text", "好"),
				use("key", "key", "Enter"),
				use("screenshot", "path", "/mnt/user-data/outputs/ledger.jpg"),
				modeltest.Say("Done."),
			)
			r.Belay(0, "run", "fill in the ledger", "--apply")
			rig.Contains(t, r.Told(1), "computer/launch")
			rig.Contains(t, r.Told(3), `button "Greet"`)
			rig.Contains(t, r.Told(5), `text "Hello, 王小明 🎉"`, "untrusted")
			rig.Contains(t, r.Told(12), `dialog "Question"`)
			rig.Lacks(t, r.Told(13), `dialog "Question"`)
			rig.Contains(t, r.Read("received.log"),
				`"name": "Name", "text": "王小明 🎉"`, `"pressed", "name": "Greet"`, `"chose", "name": "Export"`, `"chose", "name": "Row 2"`,
				`"down", "name": "3,5"`, `"down", "name": "0,0"`, `"up", "name": "9,9"`, `"answered", "name": "1", "text": "好"`)
			last := r.Model.Requests()[14]
			if !slices.ContainsFunc(last.Messages, func(m modeltest.Message) bool { return m.Images == 1 }) {
				t.Error("the model got no screenshot")
			}
			if saved, _ := filepath.Glob(filepath.Join(r.BelayHome, "data/tasks/*/outputs/ledger.jpg")); len(saved) != 1 {
				t.Error("the screenshot was not delivered")
			}
			rig.Contains(t, r.Belay(0, "actions", "last").Stdout, `"Greet"`)
		})
	}
}

func TestProgramsOutliveACrashOfBelay(t *testing.T) {
	r := newRig(t)
	started := make(chan *rig.Process, 1)
	r.Model.Add(
		use("launch", "command", "/usr/bin/python3 ledger.py received.log Ledger"),
		use("wait", "text", "Ready", "seconds", 60),
		on(`textbox "Name"`, "type", "text", "unsaved"),
		func(req modeltest.Request) modeltest.Answer {
			_ = (<-started).Process.Kill()
			<-req.Context.Done()
			return modeltest.Answer{}
		},
	)
	run := r.Start("run", "fill in the ledger")
	started <- run
	run.Wait(-1)
	r.Model.Add(use("view"), use("launch", "command", "/usr/bin/python3 ledger.py received.log Journal"), modeltest.Say("Done."))
	r.Belay(0, "resume", "last")
	rig.Contains(t, r.Told(-2), `"Name" = "unsaved"`)
	rig.Contains(t, r.Told(-1), `window "Journal"`, `window "Ledger"`)
}

// usersDesktop starts an Xvfb that stands for the user's, with Ledger on it.
func usersDesktop(r *rig.Rig) {
	display := fmt.Sprint(":", 1000+rand.IntN(50_000))
	start := func(program string, args ...string) string {
		p := r.Command(program, args...)
		p.Stdout, p.Stdin = nil, strings.NewReader("Ledger focus\n")
		out, err := p.StdoutPipe()
		r.Check(err)
		r.Check(p.Start())
		r.T.Cleanup(func() {
			_ = p.Process.Kill()
			_ = p.Cmd.Wait()
		})
		line, err := bufio.NewReader(out).ReadString('\n')
		r.Check(err)
		return strings.TrimSpace(line)
	}
	start("Xvfb", display, "-screen", "0", "1280x720x24", "-noreset", "-nolisten", "unix", "-extension", "GLX", "-displayfd", "1")
	r.Env = append(r.Env, "DISPLAY="+display)
	bus := start("dbus-daemon", "--config-file=/usr/share/defaults/at-spi2/accessibility.conf", "--print-address", "--address=unix:abstract=belay-test-"+display[1:])
	r.Env = append(r.Env, "AT_SPI_BUS_ADDRESS="+bus, "DBUS_SESSION_BUS_ADDRESS="+bus)
	start("/usr/bin/python3", "ledger.py", "../received.log", "Ledger")
}

func TestOnlyTheUserGrantsAWindowAndDeletingThereAsks(t *testing.T) {
	r := newRig(t)
	usersDesktop(r)
	r.Write(".belay/config.yaml", "allow: ['window:Ledger']\n")
	r.Belay(0, "trust")
	r.Model.Add(use("view"), modeltest.Say("Nothing."))
	r.Belay(0, "run", "look")
	rig.Contains(t, r.Told(-1), "No window is open.")

	r.Model.Add(
		rig.Bash(`echo "display=$DISPLAY."; grep -c X11-unix /proc/net/unix`),
		use("view"),
		on(`button "Greet"`, "click"),
		on(`button "Delete"`, "click"),
		modeltest.Say("Done."),
	)
	r.Belay(3, "run", "tidy the ledger", "--allow", "window:Ledger")
	rig.Contains(t, r.Told(3), "display=.\n0")
	rig.Contains(t, r.Read("../received.log"), `"pressed", "name": "Greet"`)
	rig.Lacks(t, r.Read("../received.log"), "Delete")
	r.Belay(0, "approve", "last")
	r.Belay(0, "resume", "last")
	rig.Equal(t, strings.Count(r.Read("../received.log"), `"pressed", "name": "Delete"`), 1)
}

func TestTheDoctorLooksForTheDisplaysPrograms(t *testing.T) {
	r := newRig(t)
	rig.Contains(t, r.Belay(0, "doctor").Stdout, "the sandbox has Xvfb and dbus-daemon")
	r.Settings("display: {resolution: huge}")
	rig.Contains(t, r.Belay(2, "run", "look").Stderr, "write display.resolution as in 1280x720")
}
