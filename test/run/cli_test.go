package run_test

import (
	"encoding/json"
	"io"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestWrongUsageMakesNoTask(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	for line, want := range map[string]string{
		"run":                        "too few arguments",
		"run fix it":                 "in quotes",
		"run -":                      "prompt is empty",
		"run go --verify=":           "would pass whatever",
		"run go --protect ./a":       "cannot protect",
		"run go --protect *.go,*.py": "looks like a list",
		"run go --max-tokens 100k":   "plain number",
		"run go --carry ../x":        "cannot carry",
		"run go --max-steps 0":       "above zero",
		"run go --max-cost NaN":      "above zero",
		"run go --max-time 30":       "with a unit",
		"run go --sandbox jail":      "native",
		"run go --model nobody/x":    "nobody",
		"run go --upload missing":    "cannot upload missing",
		"run go --max-cost 1":        "price of openai-compatible/scripted is unknown",
		"run go --fallback nobody/x": "nobody",
		"rnu go":                     "run",
		"show last":                  "belay ls",
		"init":                       "--verify",
	} {
		rig.Contains(t, r.Belay(2, strings.Fields(line)...).Stderr, want)
	}
	r.Dir = r.Home
	rig.Contains(t, r.Belay(2, "run", "go").Stderr, "whole home")
	rig.Equal(t, r.Belay(0, "ls", "--json").Stdout+r.Sh("ls belay/data/tasks"), "[]\n")
}

func TestJSONHasTheNamesThatScriptsRelyOn(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(bash("touch a"), modeltest.Give(modeltest.Answer{Text: "done", Input: 1000, Cached: 900, Output: 5}))
	run := r.Command(rig.Program, "run", "-", "--json", "--apply")
	run.Stdin = strings.NewReader("\ufefffrom\r\nstdin\r\n")
	r.Check(run.Start())
	events := run.Wait(0).Stdout
	rig.Equal(t, r.Told(0), "from\nstdin")
	rig.Equal(t, events, r.Belay(0, "log", "last", "--json").Stdout)
	for i, line := range strings.Split(strings.TrimSpace(events), "\n") {
		var e struct {
			Seq  int    `json:"seq"`
			Type string `json:"type"`
		}
		r.Check(json.Unmarshal([]byte(line), &e))
		rig.Equal(t, e.Seq == i+1 && e.Type != "", true)
	}
	r.Belay(0, "unapply", "last", "--json")
	rig.Contains(t, strings.Join(strings.Fields(r.Belay(0, "show", r.Show().ID[:4], "--json").Stdout), ""),
		`"state":"done"`, `"reason":""`, `"verified":false`, `"steps":2`, `"answer":"done"`, `"pending":[]`,
		`"changes":[{"path":"a","kind":"added"}]`, `"input_tokens":`, `"cached_input_tokens":900`, `"output_tokens":`, `"cost_usd":null`)
}

// onTerminal runs the program in a pseudo-terminal, and returns what that has shown so far.
func onTerminal(r *rig.Rig, args ...string) (p *rig.Process, keyboard io.Writer, shown func() string) {
	p = r.Command(rig.Program, args...)
	p.Stdout, p.Stderr = nil, nil
	terminal, err := pty.StartWithSize(p.Cmd, &pty.Winsize{Rows: 24, Cols: 80})
	r.Check(err)
	r.T.Cleanup(func() { _ = terminal.Close() })
	var (
		mu   sync.Mutex
		text []byte
	)
	go func() {
		for buf := make([]byte, 4096); ; {
			n, err := terminal.Read(buf)
			mu.Lock()
			text = append(text, buf[:n]...)
			if mu.Unlock(); err != nil {
				return
			}
		}
	}()
	return p, terminal, func() string {
		mu.Lock()
		defer mu.Unlock()
		return string(text)
	}
}

func TestATerminalGetsLiveProgressAndQuestions(t *testing.T) {
	t.Parallel()
	const escape = "\x1b]0;title\a"
	r := rig.New(t, nil)
	seen := make(chan struct{})
	r.Model.Add(
		rig.Meanwhile(func() { <-seen }, bash("printf '"+escape+"' | tee 'f"+escape+"'")),
		tool("ask", "question", "Which?"+escape, "options", []string{"red", "blue"}), say("answer"+escape))
	run, keyboard, shown := onTerminal(r, "run", "go")
	r.Until("the status line shows", func() bool { return strings.Contains(shown(), "thinking") })
	close(seen)
	r.Until("the question shows", func() bool { return strings.Contains(shown(), "your answer") })
	_, err := io.WriteString(keyboard, "2\r")
	r.Check(err)
	run.Wait(0)
	r.Until("the report shows", func() bool { return strings.Contains(shown(), "belay apply") })
	rig.Equal(t, r.Told(2), "blue")
	rig.Contains(t, shown(), "\x1b[1m", `answer\x1b]0;title\a`)

	diff, _, patch := onTerminal(r, "diff", "last")
	diff.Wait(0)
	r.Until("the patch shows", func() bool { return strings.Contains(patch(), "No newline") })
	rig.Lacks(t, shown()+patch()+r.Belay(0, "log", "last").Stdout+r.Belay(0, "show", "last").Stdout, "\x1b]", "\a")
}

func TestDemoDoctorHelpAndCompletion(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{"AGENTS.md": strings.Repeat("rule ", 400)})
	rig.Contains(t, r.Belay(0, "doctor").Stdout, "native starts", "with no check", "openai-compatible/scripted", "Instructions from AGENTS.md", "tool bash")
	r.Env = append(r.Env, "BELAY_MODEL=", "BELAY_BASE_URL=", "BELAY_API_KEY=", "TMPDIR="+t.TempDir())
	rig.Contains(t, r.Belay(1, "doctor").Stdout, "FAIL model", "ANTHROPIC_API_KEY")
	rig.Contains(t, r.Belay(0, "demo").Stderr, "scripted", "failed bash total_test.sh", "done, verified")
	rig.Contains(t, r.Belay(0, "apply", "last").Stdout, "M total.sh")

	id := r.Show().ID
	rig.Contains(t, r.Belay(0, "ls").Stdout, id, "done, verified", "applied")
	rig.Contains(t, r.Belay(0, "__complete", "diff", "").Stdout, id+"\tmake the failing", "last\t")
	rig.Contains(t, r.Belay(0, "completion", "zsh").Stdout, "#compdef belay")
	rig.Contains(t, r.Belay(0, "run", "--help").Stdout, "--verify COMMAND", "Exit status")
}
