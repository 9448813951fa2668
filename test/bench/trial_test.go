//go:build linux

package bench_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/tree"
	"github.com/belay/belay/test/rig"
)

// gnuTime weighs a command. A child of this process would count this one's memory as its own.
var gnuTime = "/usr/bin/time"

// figure is what a row took. peak is in KiB.
type figure struct {
	row       string
	wall, cpu time.Duration
	peak      int
}

// trial carries rows out in one world.
type trial struct {
	*rig.Rig
	n       int
	names   map[string]string
	figures []figure

	// While the task is steered, its model passes what it is told to heard, and answers with what comes from replies.
	steered atomic.Bool
	heard   chan string
	replies chan modeltest.Step
	owner   *rig.Process
	ended   chan error
	server  *rig.Server
}

func newTrial(tb testing.TB, work string, n int) *trial {
	t := &trial{Rig: rig.New(tb, map[string]string{"main.txt": "first\n"}), n: n, heard: make(chan string), replies: make(chan modeltest.Step)}
	t.names = map[string]string{"n": fmt.Sprint(n), "home": t.Home, "dir": t.Project}
	t.Settings("allow: [research, 'host:site.onion']\ntools:\n  print: {description: Prints its arguments, run: cat}\n")
	t.Internet(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/search" {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"results": [{"url": "https://site.onion/page", "title": "A page", "content": "Some words."}]}`)
			return
		}
		_, _ = io.WriteString(w, "<html><h1>A page</h1>"+strings.Repeat("<p>Some words, and some more of them.</p>", 100))
	}))
	t.Env = append(t.Env, "SEARXNG_URL=https://site.onion", "TMPDIR="+tb.TempDir())
	t.Model.Always(func(req modeltest.Request) modeltest.Answer { return t.answer(req, work)(req) })
	return t
}

func (t *trial) answer(req modeltest.Request, work string) modeltest.Step {
	child, told := strings.HasPrefix(req.Messages[0].Text, "child"), req.Last()
	switch {
	case len(req.Tools) == 0: // a compaction, or a study
		return modeltest.Say(`{"proposals": []}`)
	case t.steered.Load() && !child:
		t.heard <- told
		return <-t.replies
	case req.Messages[len(req.Messages)-1].Role != "user":
	case strings.HasPrefix(told, "work"):
		return rig.Bash(fmt.Sprintf("n=%d; echo second >>main.txt; %s", t.n, work))
	case strings.HasPrefix(told, "ask"):
		return rig.Tool("web_fetch", "url", "https://other.site.onion/")
	case child || strings.Contains(told, "more"):
		return rig.Bash("date +%N >>main.txt")
	}
	return modeltest.Say("done")
}

// end frees the disk and the memory for the next world.
func (t *trial) end() {
	if t.server != nil {
		t.server.Stop()
	}
	t.Check(tree.RemoveAll(t.Home))
}

func kindOf(row string) string {
	if first, _, _ := strings.Cut(row, " "); first == "belay" || first == "tool" {
		return first
	}
	return "route"
}

func (t *trial) expand(text string) string {
	return os.Expand(text, func(name string) string { return t.names[name] })
}

// do carries a row out, and notes what that took.
func (t *trial) do(row string) {
	what, then := row, ""
	if i := strings.LastIndex(row, " | "); i > strings.LastIndex(row, "}") {
		what, then = row[:i], row[i+len(" | "):]
	}
	f, answer, ok := map[string]func(string) (figure, string, bool){"belay": t.command, "tool": t.tool, "route": t.route}[kindOf(what)](what)
	if !ok && then != "!" {
		t.T.Errorf("%s: %.500s", what, answer)
	}
	if name, field, keeps := strings.Cut(then, "="); keeps {
		if found := regexp.MustCompile(`"` + field + `": ?"([^"]+)`).FindStringSubmatch(answer); found != nil {
			t.names[name] = found[1]
		}
	}
	if t.names["task"] == "" {
		t.names["task"] = t.Show().ID
	}
	f.row = what
	t.figures = append(t.figures, f)
}

func (t *trial) command(row string) (f figure, answer string, ok bool) {
	args, weight := strings.Fields(t.expand(row)), filepath.Join(t.Home, "weight")
	if args[0] = rig.Program; gnuTime != "" {
		args = append([]string{gnuTime, "-q", "-f", "%M", "-o", weight}, args...)
	}
	p, began := t.Command(args[0], args[1:]...), time.Now()
	if !strings.Contains(row, "--json") {
		p.Stdout = nil
	}
	err := p.Run()
	f.wall, f.cpu = time.Since(began), p.ProcessState.UserTime()+p.ProcessState.SystemTime()
	f.peak, _ = strconv.Atoi(strings.TrimSpace(t.Read("../weight")))
	return f, p.Output().Stderr + p.Output().Stdout, err == nil
}

func (t *trial) tool(row string) (f figure, answer string, ok bool) {
	if t.owner == nil {
		t.steered.Store(true)
		t.Belay(0, "send", t.names["task"], "go on")
		t.owner = t.Start("resume", t.names["task"])
		t.ended = make(chan error, 1)
		go func() { t.ended <- t.owner.Cmd.Wait() }()
		t.listen()
	}
	words := strings.SplitN(row, " ", 4)
	times, _ := strconv.Atoi(words[1])
	f = watch(t.owner.Process.Pid, func() {
		for i := range times {
			t.names["i"] = fmt.Sprint(i)
			t.replies <- modeltest.Call(words[2], t.expand(words[3]))
			answer = t.listen()
		}
	})
	f.wall, f.cpu = f.wall/time.Duration(times), f.cpu/time.Duration(times)
	return f, answer, !strings.Contains(answer, `"error_code"`)
}

// listen returns what the steered task's model is told next.
func (t *trial) listen() (told string) {
	select {
	case told = <-t.heard:
	case err := <-t.ended:
		t.T.Fatalf("the task has stopped: %v: %s", err, t.owner.Output().Stderr)
	}
	return told
}

// serve lets the steered task finish, and starts the server.
func (t *trial) serve() {
	t.steered.Store(false)
	t.replies <- modeltest.Say("done")
	t.Check(<-t.ended)
	t.server = t.Serve("--rate", "100000", "--log-level", "warn")
	t.names["seq"] = fmt.Sprint(rig.JSON[belay.Task](t.server, http.StatusOK, "GET /tasks/"+t.names["task"], nil).Seq)
	for _, e := range rig.JSON[belay.History](t.server, http.StatusOK, t.expand("GET /tasks/$task/history?before=20"), nil).Events {
		if _, ok := e.Fact.(belay.Changed); ok {
			t.names["changed"] = cmp.Or(t.names["changed"], fmt.Sprint(e.Seq))
		}
	}
}

func (t *trial) route(row string) (f figure, answer string, ok bool) {
	if t.server == nil {
		t.serve()
	}
	var (
		words   = strings.SplitN(t.expand(row), " ", 3)
		body    any
		headers []string
	)
	if len(words) > 2 && words[2][0] == '<' {
		file, err := os.Open(filepath.Join(t.Home, words[2][1:]))
		t.Check(err)
		body, headers = file, []string{"Content-Type", "application/octet-stream"}
	} else if len(words) > 2 {
		body = words[2]
	}
	f = watch(t.server.Process.Process.Pid, func() {
		resp := t.server.Request(words[0]+" "+words[1], body, headers...)
		defer func() { _ = resp.Body.Close() }()
		if ok = resp.StatusCode < http.StatusMultipleChoices; words[1] == "/inbox" { // which never ends
			for lines := bufio.NewReader(resp.Body); !strings.HasPrefix(answer, "data:") && ok; {
				var err error
				answer, err = lines.ReadString('\n')
				t.Check(err)
			}
			return
		}
		head, _ := io.ReadAll(io.LimitReader(resp.Body, 4096))
		_, err := io.Copy(io.Discard, resp.Body)
		answer, ok = string(head), ok && err == nil
	})
	return f, answer, ok
}
