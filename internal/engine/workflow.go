package engine

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

const (
	// maxInvocation is the size limit of a script's call, in bytes, and scriptLimit that of its result, in tokens.
	maxInvocation = 4 << 20
	scriptLimit   = 250_000
)

// conversational are the tools that make sense only for the model itself.
var conversational = []string{"ask", "todo", "skill", "process", "memory", tool.Handoff.Name}

// reply is what a script reads back. A failure has the fields of the usual envelope.
type reply struct {
	Output string `json:"output"`
	*task.Failure
	// Reused is set if the result is that of an earlier run.
	Reused bool `json:"reused,omitempty"`
}

func replyOf(r task.Returned, reused bool) reply {
	out := reply{Output: r.Output, Reused: reused}
	if envelope, rest, _ := strings.Cut(r.Output, "\n"); r.Failed && json.Unmarshal([]byte(envelope), &out.Failure) == nil {
		out.Output = rest
	}
	return out
}

func declined(code, step, suggestion string) reply {
	return reply{Failure: &task.Failure{Code: code, Step: step, Suggestion: suggestion}}
}

// hungUp reaches a script that has closed only its writing side.
var hungUp = declined("interrupted", "the call was given up, as its connection was closed or the task stopped",
	"Send it again, and keep the connection open both ways until the answer has come.")

// serveScript answers one call of a script: a line of JSON each way. The call is
// given up if the script hangs up first.
func (s *Session) serveScript(ctx context.Context, b *box, conn net.Conn) {
	defer func() { _ = conn.Close() }()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var v task.Invocation
	line, _ := bufio.NewReader(io.LimitReader(conn, maxInvocation)).ReadBytes('\n') // a part is no JSON
	out := declined("invalid_request", "that is no call", fmt.Sprintf(
		`Send one line of JSON, of at most %d MiB: {"key": "...", "tool": "...", "arguments": {...}}.`, maxInvocation>>20))
	if json.Unmarshal(line, &v) == nil && v.Key != "" && v.Tool != "" {
		go func() {
			_, _ = io.Copy(io.Discard, conn)
			cancel()
		}()
		s.mu.Lock()
		out = s.invoke(ctx, b, v)
		s.mu.Unlock()
	}
	_ = json.NewEncoder(conn).Encode(out) // it may have gone
}

func (s *Session) invoke(ctx context.Context, b *box, v task.Invocation) reply {
	if v.Args == nil || string(v.Args) == "null" {
		v.Args = json.RawMessage("{}")
	}
	v.Key, v.Args = s.redact(v.Key), json.RawMessage(s.redact(string(v.Args)))
	call := task.Call{ID: v.ID(), Name: v.Tool, Args: v.Args}
	if strings.Contains(v.Tool, "/") {
		call.Name = "call_tool"
		call.Args, _ = json.Marshal(map[string]any{"name": v.Tool, "arguments": v.Args}) // were they not valid, the tool would say so
	}
	if name, _ := tool.Subject(call); slices.Contains(conversational, name) {
		return declined("unknown_tool", "a script cannot call "+name, "Leave that to the model.")
	}
	for s.invoking[call.ID] != nil && ctx.Err() == nil { // the script has asked again, and the first try is still there
		first := s.invoking[call.ID]
		s.waiting(func() {
			select {
			case <-first:
			case <-ctx.Done():
			}
		})
	}
	if ctx.Err() != nil {
		return hungUp
	} else if b != s.box {
		return declined("unavailable", "only a running task's own sandbox can call tools", "Call it from the task, and not from a check.")
	}
	earlier, begun := s.State.Invoked(call.ID)
	if earlier != nil {
		return replyOf(*earlier, true)
	}
	over := make(chan struct{})
	s.invoking[call.ID] = over
	defer close(over)
	defer delete(s.invoking, call.ID)

	var result task.Returned
	err := s.answer(ctx, v, call, begun, func(r task.Returned, _ []task.Path) task.Fact {
		result = r
		return task.Answered{Returned: r}
	})
	switch {
	case err != nil && ctx.Err() != nil:
		return hungUp
	case errors.Is(err, errSuspended):
		s.heldUp = s.heldUp || call.Name == task.Delegate
		return declined("suspended", "the task has to wait for an approval, a larger budget or another worker", "End the script. Run it again when you are back: finished calls are kept.")
	case err != nil:
		return declined("interrupted", s.redact(err.Error()), "Run the script again: finished calls are kept.")
	}
	return replyOf(result, false)
}

// answer runs a script's call as it would the model's, and journals the fact that tell makes of the result.
func (s *Session) answer(ctx context.Context, v task.Invocation, call task.Call, begun bool, tell func(task.Returned, []task.Path) task.Fact) error {
	if name, _ := tool.Subject(call); begun && !task.Repeatable(call.Name) {
		return s.Append(ctx, tell(tool.Failed(call, tool.Unknown(name, "the script or Belay was stopped")), nil))
	} else if err := s.refresh(); err != nil {
		return err
	}
	if call.Name == "web_search" { // which a model's provider may charge for
		_, affordable := s.State.Affordable()
		if _, over := s.overdrawn(ctx); over || !affordable {
			return errSuspended
		}
	}
	env := s.env(call.ID, scriptLimit)
	env.Script = true
	a, err := s.admitCall(ctx, env, call)
	switch {
	case err != nil:
		return err
	case a.refused != nil: // not kept, since the rules or the call may be mended
		tell(*a.refused, nil)
		return s.record(ctx, a.facts...)
	case !a.run:
		return cmp.Or(s.record(ctx, a.facts...), errSuspended)
	}
	if err := s.record(ctx, append(a.facts, task.Invoked{Invocation: v})...); err != nil {
		return err
	}
	if call.Name == task.Delegate {
		if err := s.takeSnapshot(ctx); err != nil {
			return err
		}
		d, err := s.delegate(ctx, call, call.ID)
		if err != nil {
			return err
		}
		return s.join(ctx, d, scriptLimit, tell)
	}
	var r tool.Result
	s.waiting(func() { r, err = tool.Run(ctx, env, call) })
	if err = cmp.Or(err, ctx.Err()); err == nil {
		err = s.afterTool(ctx, call, "", &r.Returned)
	}
	if err != nil {
		return err
	}
	return s.Append(ctx, append(r.Facts, tell(r.Returned, nil))...)
}
