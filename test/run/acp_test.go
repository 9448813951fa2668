package run_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// editor speaks to `belay acp` line by line. `make test-acp` has the protocol's own client do so.
type editor struct {
	*rig.Process
	r    *rig.Rig
	in   io.WriteCloser
	read int
}

type rpcMessage struct {
	Version string `json:"jsonrpc"`
	ID      json.RawMessage
	Method  string
	Result  struct{ SessionID, StopReason string }
	Error   struct {
		Code    int
		Message string
	}
}

func newEditor(r *rig.Rig) *editor {
	e := &editor{Process: r.Command(rig.Program, "acp"), r: r}
	var err error
	e.in, err = e.StdinPipe()
	r.Check(err)
	r.Check(e.Start())
	return e
}

func (e *editor) write(line string) {
	_, err := io.WriteString(e.in, line+"\n")
	e.r.Check(err)
}

// send writes a line, and returns the next message that is no notification.
func (e *editor) send(line string) (m rpcMessage) {
	e.write(line)
	e.r.Until("the agent answers", func() bool {
		for m.ID == nil {
			line, _, whole := strings.Cut(e.Output().Stdout[e.read:], "\n")
			if !whole {
				return false
			}
			e.read, m = e.read+len(line)+1, rpcMessage{}
			e.r.Check(json.Unmarshal([]byte(line), &m))
			rig.Equal(e.r.T, m.Version, "2.0")
		}
		return true
	})
	return m
}

func rpc(method, params string, args ...any) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":"x","method":%q,"params":%s}`, method, fmt.Sprintf(params, args...))
}

func TestAnEditorsBadInputGetsErrorsAndEndsNothing(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{"file": ""})
	e := newEditor(r)
	session := e.send("\ufeff" + rpc("session/new", `{"cwd":%q}`, r.Project) + "\r").Result.SessionID
	e.write("")
	e.write(`{"jsonrpc":"2.0","method":"_unknown/notification"}`)
	e.write(`{"jsonrpc":"2.0","id":77,"result":{}}`)
	for _, c := range []struct {
		line string
		code int
		says string
	}{
		{`{"jsonrpc":`, -32700, "no JSON"},
		{strings.Repeat("[", 100_000), -32700, "depth"},
		{strings.Repeat(" ", 64<<20) + "{}", -32600, "64 MiB"},
		{`[]`, -32600, "one object"},
		{`null`, -32600, "one object"},
		{`{"id":1,"method":"initialize"}`, -32600, "2.0"},
		{`{"jsonrpc":"2.0","id":{},"method":"initialize"}`, -32600, "id"},
		{rpc("session/dance", `{}`), -32601, "session/dance"},
		{rpc("session/new", `{"cwd":7}`), -32602, "number"},
		{rpc("session/new", `{"cwd":"project"}`), -32602, "full path"},
		{rpc("session/new", `{"cwd":%q}`, r.Project+"/file"), -32602, "no folder"},
		{rpc("session/load", `{"cwd":%q,"sessionId":"acp-gone"}`, r.Project), -32002, "never had a prompt"},
		{rpc("session/list", `{"cursor":"soon"}`), -32602, "no cursor"},
		{rpc("session/prompt", `{"sessionId":"other"}`), -32002, "not open"},
		{rpc("session/prompt", `{"sessionId":%q,"prompt":[]}`, session), -32602, "prompt is empty"},
		{rpc("session/prompt", `{"sessionId":%q,"prompt":[{"type":"image","data":"?"}]}`, session), -32602, "base64"},
		{rpc("session/set_mode", `{"sessionId":%q,"modeId":""}`, session), -32602, "not among"},
	} {
		failure := e.send(c.line).Error
		rig.Equal(t, failure.Code, c.code)
		rig.Contains(t, failure.Message, c.says)
	}

	r.Model.Add(rig.Tool("write", "path", "new", "content", "text"), modeltest.Say("Written."))
	offer := e.send(rpc("session/prompt", `{"sessionId":%q,"prompt":[{"type":"text","text":"write"}]}`, session))
	rig.Equal(t, offer.Method, "session/request_permission")
	rig.Equal(t, r.Read("new"), rig.Absent)
	const answer = `{"jsonrpc":"2.0","id":%s,"result":{"outcome":{"outcome":%q,"optionId":"apply"}}}`
	rig.Equal(t, e.send(fmt.Sprintf(answer, offer.ID, "cancelled")).Result.StopReason, "cancelled")
	rig.Equal(t, r.Read("new"), rig.Absent)
	offer = e.send(rpc("session/prompt", `{"sessionId":%q,"prompt":[{"type":"text","text":"/continue"}]}`, session))
	ended := e.send(fmt.Sprintf(answer, offer.ID, "selected"))
	rig.Equal(t, ended.Result.StopReason, "end_turn")
	rig.Equal(t, r.Read("new"), "text")
	r.Check(e.in.Close())
	rig.Contains(t, e.Wait(0).Stdout, `"newText":"text"`)
}

func TestAnEditorThatLeavesPausesItsTask(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(modeltest.Give(modeltest.Answer{Text: "Thinking it over", Stall: true}))
	e := newEditor(r)
	session := e.send(rpc("session/new", `{"cwd":%q}`, r.Project)).Result.SessionID
	e.write(rpc("session/prompt", `{"sessionId":%q,"prompt":[{"type":"text","text":"think"}]}`, session))
	r.Until("the model is asked", func() bool { return len(r.Model.Requests()) == 1 })
	r.Check(e.in.Close())
	rig.Contains(t, e.Wait(0).Stdout, `"stopReason":"cancelled"`)
	rig.Equal(t, r.Show().State, belay.Paused)
	rig.Lacks(t, r.Show().Reason, "unexpectedly")
}
