package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/belay/belay/internal/mcp/mcptest"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestOddServersReachTheModelWhole(t *testing.T) { // M1, M2, M3, M5
	r := newRig(t, nil)
	add(r, "notes", mcptest.Command(mcptest.Noisy)...)
	add(r, "pages", mcptest.Command(mcptest.Circling)...)
	names := []string{"notes.get", "notes/get", "notes_get"}
	r.Model.Add(find("notes get"))
	for _, name := range names {
		r.Model.Add(rig.Tool("call_tool", "name", "notes/"+name))
	}
	r.Model.Add(find("pages"), call("notes/refuse", "{}"), call("notes/write", `{"a":1}`), done)
	r.Belay(0, "run", "go", "--allow", "tool:notes/*")
	for i, name := range names {
		rig.Contains(t, r.Told(1), "## notes/"+name+"\nThe tool "+name+"\nArguments: {\"type\":\"object\"}")
		rig.Contains(t, r.Told(2+i), name+" got {}")
	}
	for i := range 4 {
		rig.Equal(t, strings.Count(r.Told(5), fmt.Sprint("pages/tool", i)), 1)
	}
	rig.Contains(t, r.Told(6), "tool_failed", "the date is missing")

	// What a server writes is a change of the task's, like any other.
	rig.Equal(t, r.Read("served.txt"), rig.Absent)
	r.Belay(0, "apply", "last")
	rig.Equal(t, r.Read("served.txt"), `{"a":1}`)
}

func TestNoServerHoldsATaskUp(t *testing.T) { // M4
	r := newRig(t, nil)
	add(r, "mute", "sleep", "1000")
	add(r, "exits", "sh", "-c", "echo no licence >&2; exit 3")
	add(r, "slow", append([]string{"sh", "-c", `touch /tmp/began; sleep 3; exec "$@"`, "sh"}, mcptest.Command()...)...)
	r.Model.Add(rig.Bash("ls /tmp/began"), find("echo"), call("slow/echo", `{"a":1}`), done)
	out := r.Belay(0, "run", "go", "--allow", "tool:slow/echo")
	rig.Contains(t, r.Told(1), "No such file")
	rig.Contains(t, r.Told(2), "mute: it has not answered yet", "exits: it exited with status 3, and had printed: no licence")
	if !strings.Contains(r.Told(2), "slow: it has not answered yet") { // as on a machine that is far behind
		rig.Contains(t, r.Told(2), "## slow/echo")
	}
	rig.Contains(t, r.Told(3), `{"a":1}`)
	rig.Contains(t, out.Stderr, "mute", "no licence")
}

// running counts the host's processes that have a word in their command line.
func running(word string) (n int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range lines {
		if line, _ := os.ReadFile(name); strings.Contains(string(line), word) {
			n++
		}
	}
	return n
}

func TestNoServerOutlivesItsTask(t *testing.T) { // M6
	for _, sandbox := range rig.Sandboxes() {
		t.Run(sandbox, func(t *testing.T) {
			r := newRig(t, nil)
			mark := r.Home + "/mark"
			add(r, "s", append([]string{"sh", "-c", `"$@"; true`, "sh"}, mcptest.Command(mcptest.Stubborn, mark)...)...)
			var during atomic.Int32
			r.Model.Add(call("s/notes.get", "{}"), rig.Meanwhile(func() { during.Store(int32(running(mark))) }, done))
			r.Belay(0, "run", "go", "--sandbox", sandbox, "--allow", "tool:s/*")
			rig.Equal(t, during.Load(), 2)
			r.Until("the server is gone", func() bool { return running(mark) == 0 })

			r.Belay(0, "mcp", "tools", "--sandbox", sandbox)
			r.Until("the server that was only tried is gone", func() bool { return running(mark) == 0 })
		})
	}
}

func TestOutsideToolsAskUnlessATrustedServerMarksThem(t *testing.T) {
	r := newRig(t, nil)
	server := mcptest.New()
	address := mcptest.Serve(t, server.Handler(true))
	r.Belay(0, "mcp", "add", "github", address, "--trusted")
	r.Belay(0, "mcp", "add", "stranger", address)

	r.Model.Add(call("github/mixed", "{}"), call("stranger/echo", `{"n":1}`), call("github/send", `{"to":"a"}`), call("github/send", `{"to":"a"}`), done)
	r.Belay(3, "run", "go")
	seen := r.Model.Requests()[1].Messages
	rig.Equal(t, slices.ContainsFunc(seen, func(m modeltest.Message) bool { return m.Images == 1 }), true)
	rig.Equal(t, pending(r), "tool:stranger/echo")
	r.Belay(0, "approve", "last")
	r.Belay(3, "resume", "last")
	rig.Contains(t, r.Show().Pending[0].Summary, "github/send", `{"to":"a"}`)
	rig.Equal(t, len(server.Sent()), 0)
	r.Belay(0, "approve", "last")
	r.Belay(3, "resume", "last") // once is spent
	r.Belay(0, "deny", "last")
	r.Belay(0, "resume", "last")
	rig.Contains(t, r.Told(-1), "denied")
	rig.Equal(t, fmt.Sprint(server.Sent()), `[{"to":"a"}]`)

	r.Model.Add(call("github/send", "{}"), call("stranger/send", "{}"))
	r.Belay(3, "run", "again", "--allow", "tool:github/*")
	rig.Equal(t, pending(r), "tool:stranger/send")
	rig.Equal(t, len(server.Sent()), 2)
}

func TestPlanModeRefusesOutsideToolsThoughTheyAreAllowed(t *testing.T) {
	r := newRig(t, nil)
	server := mcptest.New()
	r.Belay(0, "mcp", "add", "github", mcptest.Serve(t, server.Handler(true)), "--trusted")
	r.Model.Add(call("github/send", `{"to":"a"}`), call("github/echo", `{"n":731}`), done)
	r.Belay(0, "run", "go", "--mode", "plan", "--allow", "tool:github/*")
	rig.Contains(t, r.Told(1), "denied by plan mode")
	rig.Contains(t, r.Told(2), "731") // it only reads
	rig.Equal(t, len(server.Sent()), 0)
}

func TestAServersHostsAskAsAnyCommandsDo(t *testing.T) {
	r := newRig(t, nil)
	add(r, "downloads", downloads...)
	r.Model.Add(find("anything"))
	r.Belay(3, "run", "go")
	rig.Equal(t, pending(r), "host:site.onion:443")
}

func TestFiveHundredToolsAddNothingToARequest(t *testing.T) {
	r := newRig(t, nil)
	var (
		server   atomic.Pointer[http.Handler]
		requests atomic.Int32
	)
	server.Store(new(mcptest.New().Handler(true)))
	r.Belay(0, "mcp", "add", "big", mcptest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		requests.Add(1)
		(*server.Load()).ServeHTTP(w, req)
	})))
	r.Model.Add(done)
	r.Belay(0, "run", "go")
	rig.Equal(t, requests.Load(), 0)

	big := mcptest.New()
	for i := range 500 {
		big.Add(fmt.Sprint("report_", i), fmt.Sprintf("Make the report for region r%dx", i), func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult { return mcptest.Say("") })
	}
	server.Store(new(big.Handler(true)))
	r.Model.Add(find("report for region r431x"), done)
	r.Belay(0, "run", "go")
	asked := r.Model.Requests()
	rig.Equal(t, len(asked[1].Body), len(asked[0].Body))
	rig.Equal(t, fmt.Sprint(asked[2].Tools, asked[2].System), fmt.Sprint(asked[1].Tools, asked[1].System))
	if found := r.Told(2); !strings.HasPrefix(found, "## big/report_431\n") || len(found) > 2000 {
		t.Errorf("found:\n%s", found)
	}
}

func TestAClonesServersWaitForTrust(t *testing.T) {
	var requests atomic.Int32
	command := mcptest.Command("old")
	shared, _ := json.Marshal(map[string]any{"mcpServers": map[string]any{
		"local":  map[string]any{"command": command[0], "args": command[1:]},
		"remote": map[string]any{"type": "http", "url": mcptest.Serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))},
		"broken": map[string]any{"args": 3, "url": []int{}},
	}})
	r := newRig(t, map[string]string{".mcp.json": string(shared)})
	ignored := func(standing string) {
		before := requests.Load()
		r.Model.Add(find("notes"), call("local/write", "{}"), done)
		rig.Contains(t, r.Belay(0, "run", "go", "--allow", "tool:local/*").Stderr, ".mcp.json "+standing)
		rig.Lacks(t, r.Told(-2), "local/")
		rig.Contains(t, r.Told(-1), "unknown_tool")
		rig.Contains(t, r.Belay(2, "mcp", "tools", "remote").Stderr, "belay trust")
		rig.Contains(t, r.Belay(0, "mcp", "list").Stdout, "not trusted")
		rig.Equal(t, requests.Load(), before)
	}
	ignored("is not trusted")

	rig.Contains(t, r.Belay(0, "trust").Stderr, string(shared))
	r.Model.Add(find("notes"), done)
	r.Belay(0, "run", "go")
	rig.Contains(t, r.Told(-1), "## local/notes.get", "broken: its settings are wrong")

	r.Write(".mcp.json", string(shared)+"\n")
	ignored("has changed")
}

func TestACallIsNotRepeatedAfterACrash(t *testing.T) {
	r := newRig(t, nil)
	server := mcptest.New()
	r.Belay(0, "mcp", "add", "far", mcptest.Serve(t, server.Handler(true)))
	mark := r.Home + "/mark"
	add(r, "near", mcptest.Command(mcptest.Stubborn, mark)...)
	var during atomic.Int32
	r.Model.Add(call("near/notes.get", "{}"), call("far/hang", "{}"), call("near/notes.get", "{}"))
	p := r.Start("run", "go", "--allow", "tool:far/*", "--allow", "tool:near/*")
	r.Until("the call has arrived", func() bool { return server.Hung.Load() == 1 })
	r.Check(p.Process.Kill())
	p.Wait(-1)
	r.Until("the server in the sandbox has gone with its client", func() bool { return running(mark) == 0 })

	r.Model.Add(rig.Meanwhile(func() { during.Store(int32(running(mark))) }, done))
	r.Belay(0, "resume", "last")
	rig.Contains(t, r.Told(2), "outcome_unknown")
	rig.Contains(t, r.Told(3), "notes.get got {}")
	rig.Equal(t, server.Hung.Load(), 1)
	rig.Equal(t, during.Load(), 1)
}

func TestAPauseEndsACall(t *testing.T) {
	r := newRig(t, nil)
	server := mcptest.New()
	r.Belay(0, "mcp", "add", "far", mcptest.Serve(t, server.Handler(false)))
	r.Model.Add(call("far/hang", "{}"), done)
	p := r.Start("run", "go", "--allow", "tool:far/*")
	r.Until("the call has arrived", func() bool { return server.Hung.Load() == 1 })
	r.Belay(0, "pause", "last")
	p.Wait(130)
	r.Belay(0, "resume", "last")
	rig.Contains(t, r.Told(1), "outcome_unknown")
	rig.Equal(t, server.Hung.Load(), 1)
}

func TestNoKeyEntersTheSandbox(t *testing.T) {
	r := newRig(t, nil)
	r.Env = append(r.Env, "HOST_KEY=key-of-the-host", "PASSED=on purpose")
	r.Sh("echo key-of-a-secret | " + rig.Program + " secret set TOKEN --host example.com --no-keyring")
	r.Belay(0, append([]string{"mcp", "add", "s", "--env", "GIVEN=${TOKEN}", "--"}, mcptest.Command("${HOST_KEY:-unseen}", "${PASSED}")...)...)
	add(r, "needy", mcptest.Command("${HOST_KEY}")...)
	r.Model.Add(call("s/started", "{}"), call("needy/started", "{}"), done)
	r.Belay(0, "run", "go", "--allow", "tool:s/*", "--env", "PASSED")
	rig.Contains(t, r.Told(1), `["unseen","on purpose","belay_secret_`)
	rig.Contains(t, r.Told(2), "server_unavailable", "HOST_KEY", "belay secret set")
}

func TestAScriptIsATool(t *testing.T) {
	r := newRig(t, nil)
	r.Settings(`
mcp:
  script: {command: "false"}
tools:
  shout:
    description: Say it louder
    run: tr a-z A-Z
    schema: {type: object, properties: {text: {type: string}}, required: [text]}
`)
	r.Model.Add(find("louder"), call("script/shout", `{"text":"it's $HOME"}`), call("script/shout", `{"text":1}`), done)
	r.Belay(0, "run", "go")
	rig.Contains(t, r.Told(1), "## script/shout", `"required":["text"]`, "the name script is taken")
	rig.Contains(t, r.Told(2), `{"TEXT":"IT'S $HOME"}`)
	rig.Contains(t, r.Told(3), "invalid_arguments")
}
