package run_test

import (
	"strings"
	"testing"

	"github.com/belay/belay/test/rig"
)

func TestASlipOnTheCommandLineNamesWhatWasMeant(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	for line, want := range map[string]string{
		"run go --verfy make":       "perhaps you meant --verify",
		"run go -verify make":       "perhaps you meant --verify",
		"run go -m a/b":             "spell a flag out",
		"run go --model scripted":   "perhaps you meant openai-compatible/scripted",
		"run go --model opnai/gpt":  "perhaps you meant openai/gpt",
		"run go --schema nope.json": "--schema names a file",
		"skills lsit":               "perhaps you meant list",
		"mcp enable x":              "but only list, add",
		"ls all":                    "takes no arguments",
		"version":                   "perhaps you meant --version",
		"undo last":                 "perhaps you meant unapply",
		"xyzzy":                     "put a prompt in quotes",
		"diff":                      "the newest task is last",
		"secret set TOKEN":          "--host api.example.org",
		"chat":                      "belay: this needs a server",
	} {
		rig.Contains(t, r.Belay(2, strings.Fields(line)...).Stderr, want)
	}
	r.Env = append(r.Env, "BELAY_MODEL=", "BELAY_BASE_URL="+strings.TrimPrefix(r.Model.URL, "http://"))
	rig.Contains(t, r.Belay(2, "run", "go").Stderr, "does not start with http://", "BELAY_BASE_URL")
}

func TestAFirstTaskSaysWhereThingsAre(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{".claude/commands/review.md": "Review it.", "claude.md": "Be brief.\rBe kind.", "../tools/server.py": ""})
	r.Model.Add(bash("mkdir __pycache__; touch __pycache__/a.pyc /mnt/user-data/outputs/report.pdf"), say("done"), say("done"))
	rig.Contains(t, r.Belay(0, "run", "/revuew").Stderr, "no command or skill /revuew", "perhaps you meant /review", "Changed   nothing")
	rig.Contains(t, r.Model.Requests()[0].System, "Be brief.\nBe kind.")
	rig.Contains(t, r.Belay(0, "apply", "last").Stdout, "nothing to apply", "outputs/report.pdf", "Outputs are not applied")
	rig.Contains(t, r.Belay(4, "run", "go", "--verify", "no-such-program", "--max-steps", "1").Stderr, "a program was not found")

	rig.Contains(t, r.Belay(0, "secret").Stdout, "There are no secrets")
	rig.Contains(t, r.Belay(0, "mcp", "add", "far", "--", "python3", r.Home+"/tools/server.py").Stderr, "`mounts`")
	rig.Equal(t, r.Belay(0, "mcp", "add", "near", "--", "python3", r.Project+"/claude.md").Stderr, "")
}
