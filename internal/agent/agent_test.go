package agent_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/belay/belay/internal/agent"
	"github.com/belay/belay/internal/frontmatter"
)

func read(head string) agent.Roster {
	return agent.Read(frontmatter.Folder{FS: fstest.MapFS{"agents/a.md": {Data: []byte("---\n" + head + "\n---\nReview.")}}, Dir: "agents"})
}

func TestAnAgentsLimitsHoldHoweverTheyAreSpelt(t *testing.T) {
	want := []agent.Definition{{Name: "a", Instructions: "Review.", Tools: []string{"read", "search"}, Barred: []string{"edit"}, Model: "p/m"}}
	for _, head := range []string{
		"tools: Read, Grep\ndisallowedTools: Edit\nmodel: p/m",
		"Tools: [read, grep]\nDisallowed_Tools: [Edit]\nMODEL: p/m\ncolor: red",
		"allowed-tools:\n\t- Read\n\t- Grep\ndisallowed tools: edit\nmodel: p/m",
	} {
		if diff := cmp.Diff(want, read(head).All()); diff != "" {
			t.Errorf("%q:\n%s", head, diff)
		}
	}
	if got := read("tools: []").All()[0].Tools; got == nil || len(got) > 0 {
		t.Errorf("an empty list gives %#v", got)
	}
}

func TestASlipNeverGivesAnAgentEveryTool(t *testing.T) {
	for head, meant := range map[string]string{"tool: Read": `"tools"`, "tolos: Read": `"tools"`, "disalowedTools: Bash": `"disallowed-tools"`} {
		if r := read(head); len(r.All()) > 0 || len(r.Warnings) != 1 || !strings.Contains(r.Warnings[0], "did you mean "+meant) {
			t.Errorf("%s: %+v", head, r)
		}
	}
}
