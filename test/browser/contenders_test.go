//go:build browser

package browser

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// contender is a way for an agent to use Chromium.
type contender struct {
	name string
	// open returns a page's leanest view, and whole all that the page says.
	open  func(url string) string
	whole func() string
	// act clicks a ref or, with a text, types that into it. It returns the view after, and how long both took.
	act func(ref, text string) (string, time.Duration)
}

// withBelay stands in for the model of one long task. The time runs from its reply to the next request.
func withBelay(b *testing.B, r *rig.Rig) contender {
	type request struct {
		told string
		at   time.Time
	}
	replies, requests := make(chan modeltest.Step), make(chan request, 1)
	r.Model.Always(func(req modeltest.Request) modeltest.Answer {
		requests <- request{req.Last(), req.Arrived}
		return (<-replies)(req)
	})
	r.Settings("models:\n  openai-compatible/scripted: {context_window: 10000000}\n")
	task := r.Start("run", "Try the pages")
	b.Cleanup(func() {
		replies <- modeltest.Say("Done.")
		task.Wait(0)
	})
	next := func() request {
		select {
		case req := <-requests:
			return req
		case <-time.After(3 * time.Minute):
			panic("the task has stopped: " + task.Output().Stderr)
		}
	}
	step := func(reply modeltest.Step) (string, time.Duration) {
		began := time.Now()
		replies <- reply
		req := next()
		return req.told, req.at.Sub(began)
	}
	clicks := 0
	next()
	r.Check(exec.Command("go", "build", "-o", filepath.Join(r.Project, "site"), "../views/testdata/site").Run())
	step(rig.Tool("bash", "command", "./site 127.0.0.1:8000", "background", true))
	step(rig.Bash(untilServed))
	return contender{
		name: "belay",
		open: func(url string) string { view, _ := step(rig.Deferred("browser/open", "url", url)); return view },
		whole: func() (all string) {
			for part, text := 1, "more in part"; strings.Contains(text, "more in part"); part++ {
				text, _ = step(rig.Deferred("browser/read", "part", part))
				all += text
			}
			return all
		},
		act: func(ref, text string) (string, time.Duration) {
			if text != "" {
				return step(rig.Deferred("browser/type", "ref", ref, "text", text))
			}
			clicks++ // the same call with the same result would be taken for a loop
			return step(rig.Tool("call_tool", "name", "browser/click", "arguments", map[string]string{"ref": ref}, "description", strconv.Itoa(clicks)))
		},
	}
}

// peers has what the other contenders need. Their proxy keeps Chromium's own requests on this machine.
type peers struct {
	*rig.Rig
	modules, chromium, proxy string
}

func newPeers(b *testing.B, r *rig.Rig) peers {
	chromium, err := exec.LookPath("chromium")
	r.Check(err)
	if os.Getenv("BELAY_TEST_PEERS") == "" {
		b.Fatal("run it with make bench-browser")
	}
	proxy := httptest.NewServer(http.NotFoundHandler())
	b.Cleanup(proxy.Close)
	return peers{r, filepath.Join(os.Getenv("BELAY_TEST_PEERS"), "node_modules"), chromium, proxy.URL}
}

// agentBrowser is run as its native program, without npm's launcher. One batch has the action and the view.
func (p peers) agentBrowser() contender {
	program := filepath.Join(p.modules, "agent-browser/bin/agent-browser-"+runtime.GOOS+"-"+strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	run := func(args ...string) string {
		command := p.Command(program, args...)
		command.Env = append(command.Env, "AGENT_BROWSER_EXECUTABLE_PATH="+p.chromium, "AGENT_BROWSER_ARGS=--no-sandbox,--proxy-server="+p.proxy)
		p.Check(command.Start())
		return command.Wait(0).Stdout
	}
	p.T.Cleanup(func() { run("close") })
	return contender{
		name:  "agent-browser",
		open:  func(url string) string { run("open", url); return run("snapshot", "-i") },
		whole: func() string { return run("snapshot", "-c") },
		act: func(ref, text string) (string, time.Duration) {
			action := "click @" + ref
			if text != "" {
				action = "fill @" + ref + " " + text
			}
			began := time.Now()
			return run("batch", "--bail", action, "snapshot -i"), time.Since(began)
		},
	}
}

// playwright has its pause after each action, of half a second, switched off. It writes the view to a file.
func (p peers) playwright() contender {
	server := p.Command("node", filepath.Join(p.modules, "@playwright/mcp/cli.js"), "--headless", "--isolated", "--no-sandbox", "--executable-path", p.chromium,
		"--viewport-size", "1280x720", "--timeout-settle", "0", "--codegen", "none", "--proxy-server", p.proxy, "--proxy-bypass", "localhost,127.0.0.1")
	server.Stdout, server.Dir = nil, p.T.TempDir()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(p.T.Context(), &mcp.CommandTransport{Command: server.Cmd}, nil)
	p.Check(err)
	p.T.Cleanup(func() { _ = session.Close() })
	call := func(tool string, args map[string]any) string {
		result, err := session.CallTool(p.T.Context(), &mcp.CallToolParams{Name: tool, Arguments: args})
		p.Check(err)
		text := result.Content[0].(*mcp.TextContent).Text
		if result.IsError {
			p.T.Fatal(text)
		}
		if _, link, ok := strings.Cut(text, "[Snapshot]("); ok {
			name, _, _ := strings.Cut(link, ")")
			view, err := os.ReadFile(filepath.Join(server.Dir, name))
			p.Check(err)
			return string(view)
		}
		return text
	}
	return contender{
		name:  "playwright",
		open:  func(url string) string { return call("browser_navigate", map[string]any{"url": url}) },
		whole: func() string { return call("browser_snapshot", map[string]any{}) },
		act: func(ref, text string) (string, time.Duration) {
			began := time.Now()
			if text == "" {
				return call("browser_click", map[string]any{"target": ref}), time.Since(began)
			}
			call("browser_type", map[string]any{"target": ref, "text": text}) // which returns no view
			return call("browser_snapshot", map[string]any{}), time.Since(began)
		},
	}
}
