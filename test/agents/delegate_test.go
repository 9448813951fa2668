package agents_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestChildrenWorkOnForksThatAreMergedBack(t *testing.T) {
	t.Parallel()
	for _, sandbox := range []string{"", belay.Unsandboxed} {
		r := rig.NewRepo(t, map[string]string{"list": "1\n2\n3\n4\n5\n6\n7\n8\n9\n", "old": "x", ".gitignore": "deps/\n"})
		start := meeting(3, bash("cat mine deps/lib ~/note; ls"))
		r.Cast(rig.Parts{
			"lead": {
				bash("echo parent >mine; mkdir deps; echo lib >deps/lib; echo home >~/note; echo secret-plan"),
				calls(delegate("top"), delegate("bottom"), delegate("clash")),
				bash("cat list made ~/subagents/*/list; ls"), say("merged"),
			},
			"top":    {start, bash("sed -i s/1/one/ list; rm old"), say("top done")},
			"bottom": {start, bash("sed -i s/9/nine/ list; echo new >made; echo more >>mine"), say("bottom done")},
			"clash":  {start, bash("sed -i s/1/uno/ list; touch fine"), say("clash done")},
		})
		r.Belay(0, "run", "lead", "--sandbox", sandbox)

		rig.Contains(t, r.Asked("top")[1].Last(), "parent\nlib\nhome\n")
		rig.Lacks(t, string(r.Asked("top")[0].Body), "secret-plan", `"name":"ask"`)
		results := r.Asked("lead")[2].Last()
		rig.Contains(t, results, "top done", "bottom done", "merge_conflict", `[\"list\"]`, "clash done")
		rig.Contains(t, r.Heard("lead"), "one\n2\n3\n4\n5\n6\n7\n8\nnine\nnew\nuno\n", "fine")

		task := r.Show()
		rig.Equal(t, fmt.Sprint(task.Steps, task.ChildSteps, len(task.Children)), "4 9 3")
		var used int64
		for _, c := range task.Children {
			child := show(r, c.ID)
			rig.Equal(t, child.Parent+" "+string(child.State), task.ID+" done")
			used += child.Usage.Tokens()
		}
		for _, reply := range rig.Facts[belay.Replied](r) {
			used += reply.Usage.Tokens()
		}
		rig.Equal(t, task.Usage.Tokens(), used)
		rig.Equal(t, strings.Count(r.Belay(0, "ls").Stdout, "\n"), 2)

		child := task.Children[0].ID
		for _, command := range [][]string{{"apply", child}, {"resume", child}, {"rm", child}, {"fork", child}, {"rewind", child, "0"}} {
			rig.Contains(t, r.Belay(2, command...).Stderr, "subagent", task.ID)
		}
		r.Belay(0, "diff", child)
		r.Belay(0, "apply", "last")
		rig.Equal(t, r.Read("mine")+r.Read("old")+r.Read("made"), "parent\nmore\n"+rig.Absent+"new\n")
		r.Belay(0, "rm", "last")
		left, err := os.ReadDir(filepath.Join(r.BelayHome, "data/tasks"))
		r.Check(err)
		rig.Equal(t, len(left), 0)
		r.Belay(2, "show", child)
	}
}

func TestAChildsOutputsAndUploads(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{"../given.txt": "given\n"})
	r.Cast(rig.Parts{
		"lead":  {bash("echo a >/mnt/user-data/outputs/a"), delegate("write"), bash("cat /mnt/user-data/outputs/*"), say("ok")},
		"write": {bash("cd /mnt/user-data; cat outputs/a uploads/given.txt >outputs/b"), say("written")},
	})
	r.Belay(0, "run", "lead", "--upload", "../given.txt")
	rig.Equal(t, r.Heard("lead"), "a\na\ngiven\n")
	rig.Equal(t, len(r.Show().Outputs), 2)
}

const countSchema = `{"type":"object","required":["count"],"properties":{"count":{"type":"integer"}}}`

func TestAFailingChildIsReportedAndItsSiblingsGoOn(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Cast(rig.Parts{
		"lead": {calls(
			delegate("mends", "schema", object(countSchema)), delegate("misshapen", "schema", object(countSchema)), delegate("loops"),
			delegate("slow", "max_steps", 1), delegate("refused"), delegate("checked", "verify", "test -e proof"),
			delegate("x", "schema", object(`{"type":7}`)), delegate("x", "agent", "nobody"), delegate("x", "model", "nowhere/none"), delegate(" "),
		), bash("ls . ~/subagents/*"), say("ok")},
		"mends":     {say("three"), say("Here:\n```json\n{\"count\": 3}\n```")},
		"misshapen": slices.Repeat(steps{say(`{"count":"many"}`)}, 3),
		"loops":     slices.Repeat(steps{bash("true")}, 5),
		"slow":      {bash("touch half")},
		"refused":   {modeltest.Fail(400, `{"error":{"message":"no thanks"}}`)},
		"checked":   {say("done?"), bash("touch proof"), say("proved")},
	})
	r.Belay(0, "run", "lead")
	var results []string
	for _, f := range rig.Facts[belay.Returned](r) {
		results = append(results, f.Output)
	}
	rig.Equal(t, len(results), 11)
	rig.Lacks(t, strings.Join(results, ""), "```")
	all := strings.Join(results, "\n")
	rig.Contains(t, all, `{"count":3}`+"\n", "against its schema failed 3 times", "in a loop", "the limit on steps, 1", "no thanks", "proved",
		"schema is wrong", `no agent \"nobody\"`, "nowhere", "task is empty")
	rig.Equal(t, strings.Count(all, "subagent_failed"), 4)
	rig.Equal(t, fmt.Sprint(r.Show().Changes), "[{proof added }]")
	rig.Contains(t, r.Heard("lead"), "half")
}

func TestDelegationPastTheLimitsIsRefused(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Settings("subagents: {depth: 2, total: 4, parallel: 1}\n")
	r.Cast(rig.Parts{
		"lead":   {delegate("deep 1"), calls(delegate("leaf"), delegate("leaf"), delegate("leaf")), say("ok")},
		"deep 1": {delegate("deep 2"), say("one")}, "deep 2": {delegate("deep 3"), say("two")}, "leaf": {say("leaf done")},
	})
	r.Belay(0, "run", "lead")
	rig.Contains(t, r.Heard("deep 2"), "delegation_refused", "only 2 deep")
	rig.Contains(t, r.Heard("lead"), "has had 4 subagents")
	rig.Equal(t, strings.Count(r.Heard("lead"), "leaf done"), 2)
}

func TestNamedAgents(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{
		".claude/agents/reader.md":      "\ufeff---\r\nname: Reader\r\ndescription: Use for: reading\r\ntools: Read, Grep, Task\r\nmodel: sonnet\r\n---\r\nOnly ever read.\r\n",
		"../.claude/agents/team/big.md": "---\nmodel: openai-compatible/large\ndisallowedTools: Write\n---\nThink big.\n",
		".claude/agents/junk.md":        "\x00\x01\x02",
	})
	r.Cast(rig.Parts{
		"lead":    {calls(delegate("read it", "agent", "reader"), delegate("think", "agent", "big")), say("ok")},
		"read it": {calls(bash("touch x"), delegate("helper", "tools", []string{"bash", "read"})), say("read")},
		"helper":  {bash("touch y"), say("helped")}, "think": {say("thought")},
	})
	out := r.Belay(0, "run", "lead")
	rig.Contains(t, out.Stderr, ".claude/agents/junk.md")
	rig.Contains(t, r.Asked("lead")[0].System, "- Reader: Use for: reading", "- big")
	reader, big := r.Asked("read it")[0], r.Asked("think")[0]
	rig.Contains(t, reader.System, "Only ever read.")
	rig.Equal(t, fmt.Sprint(reader.Model, reader.Tools), "scripted[read search delegate find_tools call_tool]")
	rig.Equal(t, fmt.Sprint(big.Model, slices.Contains(big.Tools, "write"), slices.Contains(big.Tools, "edit")), "largefalse true")
	// Its child asked for bash, which it does not have to give.
	rig.Contains(t, r.Heard("helper"), "unknown_tool")
	rig.Equal(t, len(r.Show().Changes), 0)
	rig.Contains(t, r.Belay(2, "run", "x", "--agent", "nobody").Stderr, "big, reader")
}

func TestAnAgentAndItsChildrenKeepToItsCommands(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{".claude/agents/herald.md": "---\ntools: Bash(echo:*), Task\n---\nYou announce."})
	r.Cast(rig.Parts{
		"lead":   {calls(bash("echo allowed-too"), bash("echo a; touch x"), delegate("helper"), delegate("checked", "verify", "touch z")), say("ok")},
		"helper": {calls(bash("touch y"), bash("echo in-child")), say("helped")},
	})
	r.Belay(0, "run", "lead", "--agent", "herald")
	rig.Contains(t, r.Heard("lead"), "allowed-too", "bash did not run: denied by this agent's list of commands: echo:*", "it needs bash")
	rig.Contains(t, r.Heard("helper"), "this agent's list of commands: echo:*", "in-child")
	rig.Equal(t, len(r.Show().Changes), 0)
}

func TestHandoff(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{
		".belay/agents/planner.md": "---\ntools: [read, write]\n---\nYou plan.", ".belay/agents/builder.md": "You build.",
	})
	handoff := func(to string) modeltest.Step {
		return tool("call_tool", "name", "agent/handoff", "arguments", map[string]any{
			"to": to, "goal": "build the plan", "facts": []string{"the plan is in plan.md"}, "questions": []string{"which colour?"}})
	}
	r.Cast(rig.Parts{
		"make it":               {tool("write", "path", "plan.md", "content", "scratch-thought"), handoff("nobody"), calls(handoff("builder"), tool("read", "path", "plan.md"))},
		"[Belay] Another agent": {bash("cp plan.md built"), say("built")},
	})
	r.Belay(0, "run", "make it", "--agent", "planner", "--verify", "test -e built", "--max-steps", "20")
	rig.Contains(t, r.Heard("make it"), "handoff_refused")
	first := r.Asked("[Belay] Another agent")[0]
	rig.Contains(t, first.System, "You build.")
	rig.Lacks(t, string(first.Body), "You plan.", "scratch-thought")
	rig.Contains(t, first.Last(), "build the plan", "the plan is in plan.md", "which colour?", "added plan.md", "17 steps", "test -e built", "make it")
	f := rig.Facts[belay.HandedOff](r)[0]
	rig.Equal(t, fmt.Sprint(f.To, f.Remaining.Steps, f.Pending), "builder17 [added plan.md]")
	rig.Equal(t, r.Show().Verified, true)

	r.Belay(0, "rewind", "last", "3")
	rig.Equal(t, r.Show().Agent, "builder")
	r.Belay(0, "rewind", "last", "1")
	rig.Equal(t, r.Show().Agent, "planner")
}
