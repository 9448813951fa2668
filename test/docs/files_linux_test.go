package docs

import (
	"encoding/json"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// kinds say what file an example is, by its language and a text that it has. The first that fits counts.
var kinds = []struct {
	language, has string
	try           func(r *rig.Rig, text string)
}{
	{"yaml", "display_information:", foreignYAML}, // Slack's
	{"yaml", "client_secret_env:", team},
	{"yaml", "should_not:", triggers},
	{"yaml", "\ngrade:", evalTask},
	{"yaml", "", settings},
	{"json", `"mcpServers"`, servers},
	{"json", `"agent_servers"`, editor},
	{"json", "", foreignJSON},
	{"markdown", "\ntools:", agent},
	{"markdown", "\ndescription:", skill},
	{"markdown", "## Preferences", memory},
	{"markdown", "```chart", chart},
	{"python", "from workflow import", workflow},
}

func TestFileExamples(t *testing.T) {
	for _, p := range pages() {
	blocks:
		for _, b := range p.blocks {
			for _, kind := range kinds {
				if b.language == kind.language && strings.Contains(b.text, kind.has) {
					t.Run(p.name, func(t *testing.T) { kind.try(rig.NewIn(t, rig.Private, nil), b.text) })
					continue blocks
				}
			}
			if !regexp.MustCompile(`^(|text|sh|bash)$`).MatchString(b.language) {
				t.Errorf("%s: add a kind that tries this example:\n%s", p.name, b.text)
			}
		}
	}
}

func settings(r *rig.Rig, text string) {
	r.Settings(text)
	listServers(r)
}

func evalTask(r *rig.Rig, text string) {
	r.Write("task/task.yaml", text)
	r.Write("task/hidden/check.py", "")
	r.Belay(0, "eval", "task", "--list")
}

func servers(r *rig.Rig, text string) {
	r.Write(".mcp.json", text)
	r.Belay(0, "trust")
	rig.Equal(r.T, listServers(r) > 0, true)
}

// listServers loads the settings. A broken server does not stop that, so it looks at each.
func listServers(r *rig.Rig) int {
	var list []struct{ Name, Problem string }
	r.Check(json.Unmarshal([]byte(r.Belay(0, "mcp", "list", "--json").Stdout), &list))
	for _, s := range list {
		if s.Problem != "" {
			r.T.Errorf("%s: %s", s.Name, s.Problem)
		}
	}
	return len(list)
}

func team(r *rig.Rig, text string) {
	r.Write("../belay/team.yaml", text)
	r.Env = append(r.Env, "OIDC_SECRET=secret", "GITHUB_SECRET=secret")
	r.Sh("mkdir -p " + rig.Private + "/projects")
	r.Serve().Stop()
}

func nameIn(text string) string {
	return regexp.MustCompile(`\nname: (\S+)`).FindStringSubmatch(text)[1]
}

func skill(r *rig.Rig, text string) {
	r.Write(".agents/skills/"+nameIn(text)+"/SKILL.md", text)
	r.Belay(0, "skills", "check", nameIn(text))
}

// triggers go with the example of a skill.
func triggers(r *rig.Rig, text string) {
	for _, p := range pages() {
		for _, b := range p.blocks {
			if b.language == "markdown" && strings.Contains(b.text, "\nallowed-tools:") {
				r.Write(".agents/skills/"+nameIn(b.text)+"/evals/triggers.yaml", text)
				skill(r, b.text)
				return
			}
		}
	}
	r.T.Error("no page has a skill for these")
}

func agent(r *rig.Rig, text string) {
	r.Write(".belay/agents/example.md", text)
	r.Model.Add(modeltest.Say("Done."))
	r.Env = append(r.Env, "ANTHROPIC_BASE_URL="+r.Model.URL, "ANTHROPIC_API_KEY=test-key") // it names a model
	r.Belay(0, "run", "look", "--agent", nameIn(text))
	rig.Contains(r.T, r.Model.Requests()[0].System, strings.TrimSpace(strings.SplitN(text, "---\n", 3)[2]))
}

func memory(r *rig.Rig, text string) {
	r.Write("../belay/data/memory/user.md", text)
	out := r.Belay(0, "memory")
	rig.Equal(r.T, out.Stderr, "")
	for _, entry := range regexp.MustCompile(`(?m)^- ([^(\n]*\.)`).FindAllStringSubmatch(text, -1) {
		rig.Contains(r.T, out.Stdout, entry[1])
	}
}

// editor holds an editor's settings to the command line.
func editor(r *rig.Rig, text string) {
	var file struct {
		Servers map[string]struct {
			Command string
			Args    []string
		} `json:"agent_servers"`
	}
	r.Check(json.Unmarshal([]byte(text), &file))
	for _, s := range file.Servers {
		rig.Equal(r.T, isBelay(s.Command), true)
		r.Belay(0, s.Args...) // it ends with its input
	}
}

// The skills' scripts need Python's packages, so chart and workflow check only the form.
func chart(r *rig.Rig, text string) {
	for _, b := range parse("", []byte(text)).blocks {
		foreignJSON(r, b.text)
	}
}

func workflow(r *rig.Rig, text string) {
	module, err := fs.ReadFile(source, "skills/workflow/scripts/workflow.py")
	r.Check(err)
	for name := range strings.SplitSeq(regexp.MustCompile(`from workflow import (.*)`).FindStringSubmatch(text)[1], ", ") {
		rig.Contains(r.T, string(module), "\ndef "+name+"(")
	}
}

func foreignYAML(r *rig.Rig, text string) { r.Check(yaml.Unmarshal([]byte(text), new(any))) }

func foreignJSON(r *rig.Rig, text string) {
	for dec := json.NewDecoder(strings.NewReader(text)); dec.More(); {
		r.Check(dec.Decode(new(any)))
	}
}
