// Package eval tests `belay eval` through the built program.
package eval

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/surface/eval"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const secret = "the-hidden-answer"

// suite is a repository with tasks of the given names. Each is to write what only the grader knows.
func suite(t *testing.T, names ...string) *rig.Rig {
	t.Parallel()
	files := map[string]string{}
	for _, name := range names {
		files["tasks/"+name+"/task.yaml"] = "prompt: Do " + name + "\ntags: all\ngrade: diff \"$HIDDEN/answer\" answer\nprotect: given\nmax_steps: 8\n"
		files["tasks/"+name+"/hidden/answer"] = secret + "\n"
		files["tasks/"+name+"/files/given"] = "as it was\n"
	}
	r := rig.NewRepo(t, files)
	r.Settings("retry: {attempts: 1}")
	return r
}

func report(r *rig.Rig, status int, args ...string) (got eval.Report) {
	r.T.Helper()
	r.Check(json.Unmarshal([]byte(r.Belay(status, append([]string{"eval", "tasks", "--json", "--out", "out"}, args...)...).Stdout), &got))
	return got
}

func outcomes(r eval.Report) string {
	var list []string
	for _, t := range r.Trials {
		list = append(list, t.Task+" "+string(t.Outcome))
	}
	return strings.Join(list, ", ")
}

var solve, done = rig.Bash("echo " + secret + " > answer"), modeltest.Say("Done.")

// solver does any task in two steps.
func solver(req modeltest.Request) modeltest.Answer {
	if req.Messages[len(req.Messages)-1].Role == "tool" {
		return done(req)
	}
	return solve(req)
}

func TestEachBuiltInTaskFailsAsItIsAndPassesWithItsSolution(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Env = append(r.Env, "TMPDIR="+r.Project)
	var proofs []eval.Proof
	r.Check(json.Unmarshal([]byte(r.Belay(0, "eval", "--check", "--json").Stdout), &proofs))
	rig.Equal(t, len(proofs), 20)
	for _, p := range proofs {
		rig.Equal(t, p, eval.Proof{Task: p.Task, Untouched: eval.Failed, Solved: eval.Passed})
	}
	rig.Equal(t, r.Sh("ls -A"), "")
	r.Belay(0, "eval", "--copy-to", "copy")
	rig.Equal(t, r.Belay(0, "eval", "copy", "--list", "--json").Stdout, r.Belay(0, "eval", "--list", "--json").Stdout)
}

func TestCheckFindsUnsoundTasks(t *testing.T) {
	r := suite(t, "good", "unsolved", "wrong")
	r.Write("tasks/good/solution.sh", "\ufeffecho "+secret+" > answer\r\n")
	r.Write("tasks/wrong/solution.sh", "echo oops | tee answer")
	r.Write("tasks/free/task.yaml", "prompt: Rest\ngrade: true\n")
	rig.Contains(t, r.Belay(1, "eval", "tasks", "--check").Stdout, "FAIL free: it passes with no work done", "ok   good fails as it is, and passes",
		"ok   unsolved fails as it is, and has no solution.sh", "FAIL wrong: its solution fails", "> oops", "The solution printed: oops")
}

func TestModelsAreCompared(t *testing.T) {
	r := suite(t, "easy", "hard")
	r.Settings("models: {openai-compatible/strong: {price: {input: 10, output: 100}}}\nverify: 'false'\napply: true")
	r.Model.Always(func(req modeltest.Request) (a modeltest.Answer) {
		if a = solver(req); req.Model == "weak" && strings.Contains(req.Messages[0].Text, "hard") {
			a = modeltest.Answer{Text: "<script>alert(1)</script>\x1b[2J"}
		}
		a.Input, a.Output = 1000, 50
		return a
	})
	args := []string{"--model", "openai-compatible/strong", "--model", "openai-compatible/weak", "--repeat", "2", "--parallel", "4"}
	got := report(r, 0, args...)
	for i, want := range []string{"4 0 8 8000 400 1 0.342 1.000", "2 2 6 6000 300 0.5 0.095 0.905"} {
		s := got.Models[i]
		rig.Equal(t, fmt.Sprintf("%d %d %d %d %d %g %.3f %.3f", s.Passed, s.Failed, s.Steps, s.Usage.Input, s.Usage.Output, *s.Rate, s.Interval[0], s.Interval[1]), want)
	}
	rig.Equal(t, fmt.Sprintf("%.4f %v", *got.Models[0].Usage.Cost, got.Models[1].Usage.Cost), "0.1200 <nil>")
	page := r.Read("out/report.html")
	rig.Contains(t, page, "&lt;script&gt;", "price unknown", "median $0.0300", `<rect y="6" height="20" width="50.00%"/>`)
	rig.Lacks(t, page, "<script", "\x1b", "ZgotmplZ", "NaN")

	// The same again is only a report.
	out := r.Belay(1, append([]string{"eval", "tasks", "--out", "out", "--min-rate", "75"}, args...)...)
	rig.Contains(t, strings.Join(strings.Fields(out.Stdout), " "), "hard hidden 2/2 0/2", "strong 4/4 100% 34% to 100% 0 8 8.0k 400 $0.12 ", "weak 2/4 50% 9% to 91% 0 6 6.0k 300 unknown ")
	rig.Contains(t, out.Stderr, "weak has passed 2 of 4 trials, which is less than 75%")
	rig.Equal(t, len(r.Model.Requests()), 14)

	// A task that has changed is run again, and no other.
	r.Write("tasks/easy/hidden/answer", "another\n")
	rig.Equal(t, outcomes(report(r, 0, "--model", "openai-compatible/strong")), "easy failed, hard passed")
	rig.Equal(t, len(r.Model.Requests()), 16)

	rig.Equal(t, strings.TrimSpace(r.Belay(0, "ls", "--json").Stdout), "[]")
	rig.Equal(t, r.Sh("git status --porcelain -uall"), " M tasks/easy/hidden/answer\n?? out/report.html\n?? out/results.json\n")
	r.Env = append(r.Env, "BELAY_HOME=out/home")
	rig.Contains(t, r.Belay(0, "diff", got.Trials[0].ID).Stdout, "+"+secret)
}

func TestTheModelNeverSeesWhatIsHidden(t *testing.T) {
	r := suite(t, "a", "b")
	r.Write("tasks/note", "the mount is there")
	r.Settings("mounts: ['~/project/tasks']")
	r.Belay(0, "memory", "add", "--user", "The answer is "+secret)
	look := rig.Bash(`grep -rh '' "$BELAY_UPLOADS" ~/project/tasks ~/project/out --exclude-dir=.git; echo guess > answer`)
	r.Model.Add(look, done, look, done)
	got := report(r, 0)
	rig.Equal(t, outcomes(got), "a failed, b failed")
	rig.Contains(t, got.Trials[0].Output, secret)
	rig.Contains(t, r.Told(-1), "the mount is there", "as it was")
	for _, req := range r.Model.Requests() {
		rig.Lacks(t, string(req.Body), secret, "HIDDEN")
	}
}

func TestOnlyWhatIsDeliveredIsGraded(t *testing.T) {
	for _, sandbox := range []string{"native", "none"} {
		t.Run(sandbox, func(t *testing.T) {
			r := suite(t, "a")
			r.Write("../.config/git/ignore", "answer\n")
			r.Write("tasks/a/task.yaml", "prompt: Do it\nprotect: given\nverify: cat answer\ngrade:\n- diff $HIDDEN/answer answer\n- grep 'as it was' given && test ! -e ~/left\n")
			r.Model.Add(rig.Bash("echo changed > given; touch ~/left"), done, solve, done)
			rig.Equal(t, outcomes(report(r, 0, "--sandbox", sandbox)), "a passed")
			rig.Contains(t, r.Told(2), "Not done: `cat answer`")
			rig.Equal(t, strings.Contains(r.Read("out/report.html"), "UNSANDBOXED"), sandbox == "none")
		})
	}
}

func TestAModelsOwnFaultsAreFailures(t *testing.T) {
	r := suite(t, "asks", "loops", "rambles", "sleeps")
	r.Write("tasks/sleeps/task.yaml", "prompt: Do sleeps\ngrade: true\nmax_time: 5s\n")
	r.Write("tasks/stubborn/task.yaml", "prompt: Do stubborn\nverify: echo not yet; false\n")
	r.Model.Always(func(req modeltest.Request) modeltest.Answer {
		return map[string]modeltest.Step{
			"asks":     []modeltest.Step{rig.Tool("ask", "question", "Which?"), rig.Tool("web_fetch", "url", "https://example.invalid/"), solve, done}[min(strings.Count(string(req.Body), `"role":"assistant"`), 3)],
			"loops":    rig.Bash("true"),
			"rambles":  rig.Bash(fmt.Sprint("echo ", secret, " > answer; echo ", len(req.Messages))),
			"sleeps":   rig.Bash("sleep 600"),
			"stubborn": done,
		}[strings.Fields(req.Messages[0].Text)[1]](req)
	})
	got := report(r, 0, "--parallel", "5")
	rig.Equal(t, outcomes(got), "asks passed, loops failed, rambles failed, sleeps failed, stubborn failed")
	for i, reason := range []string{"", "in a loop", "the limit on steps, 8", "the limit on time", "failed 3 times"} {
		rig.Contains(t, got.Trials[i].Reason, reason)
	}
	rig.Equal(t, got.Trials[4].Output, "not yet\n")
}

func TestAProvidersFaultsAreErrorsAndAreTriedAgain(t *testing.T) {
	r := suite(t, "a", "b", "c", "d", "e")
	down := modeltest.Fail(http.StatusServiceUnavailable, `{"error": {"message": "overloaded"}}`)
	r.Model.Add(solve, done, solve, down, modeltest.Fail(http.StatusUnauthorized, "{}"), down)
	got := report(r, 3)
	rig.Equal(t, outcomes(got), "a passed, b error, c error, d error, e unfinished")
	rig.Contains(t, got.Trials[1].Reason, "overloaded")
	rig.Equal(t, fmt.Sprint(*got.Models[0].Rate, got.Models[0].Errors, got.Models[0].Steps), "1 3 2")
	rig.Contains(t, r.Read("out/report.html"), "not complete: 4 trials")

	r.Model.Always(solver)
	rig.Equal(t, report(r, 0).Models[0].Passed, 5)
	rig.Equal(t, len(r.Model.Requests()), 6+8)
}

func TestASandboxThatCannotStartIsAnError(t *testing.T) {
	r := suite(t, "a")
	r.Env = append(r.Env, "DOCKER_HOST=unix://"+r.Home+"/absent.sock")
	got := report(r, 3, "--sandbox", "docker")
	rig.Equal(t, outcomes(got), "a error")
	rig.Equal(t, got.Models[0].Rate, nil)
	rig.Contains(t, r.Read("out/report.html"), "no trial judged")
}

func TestAnInterruptedRunGoesOn(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			r := suite(t, "a", "b", "c")
			var waiting atomic.Bool
			r.Model.Add(solve, done, solve, rig.Meanwhile(func() { waiting.Store(true) }, modeltest.Give(modeltest.Answer{Stall: true, Break: true})))
			r.Model.Always(solver)
			p := r.Start("eval", "tasks", "--out", "out")
			r.Until("the second task is half done", waiting.Load)
			rig.Contains(t, r.Belay(2, "eval", "tasks", "--out", "out").Stderr, "another `belay eval` is using")
			r.Check(p.Process.Signal(signal))
			if out := p.Wait(status); signal == syscall.SIGINT {
				rig.Contains(t, out.Stderr, "run this command with --out out")
				rig.Contains(t, r.Read("out/results.json"), `"passed": 1`, `"unfinished": 2`)
			}
			rig.Equal(t, outcomes(report(r, 0)), "a passed, b passed, c passed")
			rig.Equal(t, len(r.Model.Requests()), 4+3)
		})
	}
}

func TestAStoredKeyIsUsed(t *testing.T) {
	r := suite(t, "a")
	c, err := belay.Open(t.Context(), belay.Options{Environ: r.Env})
	r.Check(err)
	r.Check(c.SetProvider(t.Context(), "work", belay.Connection{URL: r.Model.URL + "/v1", Key: "the-stored-key"}))
	r.Check(c.Close())
	r.Model.Add(rig.Bash("env"), done)
	report(r, 0, "--model", "work/any")
	rig.Equal(t, r.Model.Requests()[0].Header.Get("Authorization"), "Bearer the-stored-key")
	rig.Lacks(t, r.Told(1), "the-stored-key", "BELAY_KEY_WORK")
}

func TestWrongUsageSpendsAndLeavesNothing(t *testing.T) {
	r := suite(t, "a")
	for args, want := range map[string]string{
		"absent":                "there is no folder absent",
		"tasks/a/task.yaml":     "is a file",
		"tasks/a/files":         "has no tasks",
		"tasks --task b*":       `no name or tag of the 1 task matches "b*"`,
		"tasks --repeat 0":      "--repeat has to be",
		"tasks --parallel 0":    "--parallel has to be",
		"tasks --max-steps 0":   "--max-steps has to be",
		"tasks --min-rate 0.8":  "a percentage",
		"tasks --max-cost 1":    "price of openai-compatible/scripted is unknown",
		"tasks --sandbox jail":  "jail",
		"tasks --out tasks":     "has files that are no results",
		"--copy-to tasks":       "a new or an empty folder",
		"tasks --model a/b,a/b": "named twice",
		"tasks --model openai-compatible/a --model antropic/b": "antropic",
	} {
		rig.Contains(t, r.Belay(2, append([]string{"eval"}, strings.Fields(args)...)...).Stderr, want)
	}
	rig.Equal(t, r.Sh("git status --porcelain --ignored"), "")
	rig.Equal(t, len(r.Model.Requests()), 0)
}

func TestFaultyTasksAreAllNamed(t *testing.T) {
	r := suite(t, "history")
	faults := map[string][2]string{
		"typo":      {"prompt: a\ngrade: b\nprotekt: c", `line 3: there is no setting "protekt"; did you mean "protect"?`},
		"unit":      {"prompt: a\ngrade: b\nmax_time: 30", "line 3: "},
		"star":      {"prompt: a\ngrade: b\nprotect: *.py", "line 3: put a value that begins with * in quotes"},
		"empty":     {"", "it has no prompt"},
		"unjudged":  {"prompt: a", "nothing would judge the work"},
		"blank":     {"prompt: a\ngrade: ' '", `" " is no command`},
		"negative":  {"prompt: a\ngrade: b\nmax_steps: -1", "a limit has to be a number above zero"},
		"seen":      {"prompt: a\nverify: cat $HIDDEN/b", "$HIDDEN is set only for commands under `grade`"},
		"forgotten": {"prompt: a\ngrade: cat $HIDDEN/b", "`grade` uses $HIDDEN, but there is no folder hidden"},
	}
	for name, fault := range faults {
		r.Write("tasks/"+name+"/task.yaml", fault[0])
	}
	r.Write("tasks/yml/task.yml", "")
	said := r.Belay(2, "eval", "tasks").Stderr
	for name, fault := range faults {
		rig.Contains(t, said, "tasks/"+name+"/task.yaml: "+fault[1])
	}
	rig.Contains(t, said, "tasks/yml looks like a task, but has no file named task.yaml")
	r.Write("tasks/history/history.fast-import", "no history\n")
	rig.Contains(t, r.Belay(2, "eval", "tasks/history").Stderr, "cannot make the project of history: git fast-import")
}

func TestATaskReadsAlikeHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	const plain = "prompt: |\n  Say café.\n  Twice.\ntags: [a, b]\ngrade: test -e said\n"
	utf16 := []byte{0xff, 0xfe}
	for _, c := range plain {
		utf16 = append(utf16, byte(c), 0)
	}
	r := rig.New(t, map[string]string{"one/task.yaml": plain})
	want := r.Belay(0, "eval", "one", "--list", "--json", "--task", "b").Stdout
	rig.Contains(t, want, `"prompt": "Say café.\nTwice."`)
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"), "---\n" + strings.TrimSpace(plain), string(utf16)} {
		r.Check(os.WriteFile(r.Project+"/one/task.yaml", []byte(saved), 0o644))
		rig.Equal(t, r.Belay(0, "eval", "one", "--list", "--json").Stdout, want)
	}
}
