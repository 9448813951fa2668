package run_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func skillFile(name, head, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: For tests.\n%s\n---\n%s\n", name, head, body)
}

func TestASkillIsHeldToWhatItDeclares(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{".agents/skills/narrow/SKILL.md": skillFile("narrow", "allowed-tools: Bash(curl:*)\nmetadata: {hosts: a.site.onion}", "Fetch.")})
	s := newSite(r, nil)
	write := tool("write", "path", "x", "content", "x")
	r.Model.Add(tool("skill", "name", "narrow"), bash("curl -s https://a.site.onion https://b.site.onion"), write, say("done"), write, say("done"))
	out := r.Belay(3, "run", "go", "--allow", "host:*.site.onion")
	rig.Contains(t, out.Stderr, "held to the tools that it declares: bash", "Connect to b.site.onion:443 (the skill narrow did not declare")
	rig.Equal(t, s.Targets(), "a.site.onion:443")
	r.Belay(0, "deny", "last")
	rig.Contains(t, r.Belay(3, "resume", "last").Stderr, "Run the tool write")
	r.Belay(0, "approve", "last")
	r.Belay(0, "resume", "last")

	// The user's next request is no longer the skill's.
	r.Belay(0, "send", "last", "something else")
	r.Belay(0, "resume", "last")
	rig.Equal(t, fmt.Sprint(r.Show().Skills), "[narrow]")
}

func TestASkillIsHeldToTheCommandsThatItDeclares(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{".agents/skills/narrow/SKILL.md": skillFile("narrow", "allowed-tools: Bash(git:*)", "Look.")})
	r.Model.Add(tool("skill", "name", "narrow"), bash("git --version | head -1"), bash("git --version && touch made"), say("done"))
	rig.Contains(t, r.Belay(3, "run", "go").Stderr, "held to the commands that it declares: git:*", "the skill narrow did not declare")
	rig.Contains(t, r.Told(-1), "git version")
	rig.Equal(t, len(r.Show().Changes), 0)
	r.Belay(0, "approve", "last")
	r.Belay(0, "resume", "last")
	rig.Equal(t, len(r.Show().Changes), 1)
}

func TestASkillsDependenciesAreInstalledOnceAndApart(t *testing.T) {
	t.Parallel()
	const setup = `metadata:
  setup: 'curl -sf https://a.site.onion >"$SKILL_DEPS/lib" && { curl -s https://b.site.onion; cat $OLDPWD/private; } >"$SKILL_DEPS/more" 2>&1; test -s "$SKILL_DEPS/lib"'
  setup-hosts: a.site.onion`
	r := rig.New(t, map[string]string{
		"private": "the project's own", "../.agents/skills/needy/SKILL.md": skillFile("needy", setup, "Use it."),
		"../.agents/skills/broken/SKILL.md": skillFile("broken", "metadata: {setup: 'echo no compiler; exit 3'}", "Use it."),
	})
	s := newSite(r, nil)
	use := []modeltest.Step{tool("skill", "name", "needy"), bash("cd ~/.skill-deps/needy; cat lib more; echo spoilt >lib"), say("done")}
	r.Model.Add(use...)
	rig.Contains(t, r.Belay(3, "run", "go").Stderr, "Install what the skill needy needs", "a.site.onion")
	rig.Equal(t, s.Targets(), "")
	r.Belay(0, "approve", "last")
	r.Belay(0, "resume", "last")
	for range 2 {
		rig.Contains(t, r.Told(-1), "hello from a.site.onion")
		rig.Lacks(t, r.Told(-1), "hello from b", "the project's own", "spoilt")
		r.Model.Add(use...)
		r.Belay(0, "run", "again")
	}
	rig.Equal(t, s.Targets(), "a.site.onion:443")

	r.Belay(0, "refresh")
	r.Model.Add(append([]modeltest.Step{tool("skill", "name", "broken")}, use...)...)
	r.Belay(0, "run", "anew", "--allow", "host:a.site.onion")
	rig.Contains(t, r.Told(-3), "setup_failed", "no compiler")
	rig.Equal(t, s.Targets(), "a.site.onion:443 a.site.onion:443")
}

func TestABuiltInSkillsDependenciesAreSharedAndReadOnly(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{"../bin/python3": "#!/bin/sh\necho installed >$SKILL_DEPS/lib; touch -d @1000 $SKILL_DEPS/lib\n"})
	r.Sh("chmod +x ../bin/python3")
	r.Env = append(r.Env, "PATH="+r.Home+"/bin:"+os.Getenv("PATH"))
	load, look := tool("skill", "name", "report"), bash("cd ~/.skill-deps; stat -c '%Y' report/lib; cat report/lib; stat -c %F report; echo spoilt >report/lib")
	run := func(steps ...modeltest.Step) {
		r.Model.Add(append(steps, look, say("done"))...)
		r.Belay(0, "run", "go", "--allow", "registries")
	}
	run(load) // its sandbox began before there was anything to show
	rig.Equal(t, r.Told(-1), "1000\ninstalled\ndirectory\n")
	run(load)
	rig.Contains(t, r.Told(-1), "1000\ninstalled\nsymbolic link\n", "Read-only")
	run(load, rig.Meanwhile(func() { r.Belay(0, "refresh") }, load))
	rig.Equal(t, r.Told(-1), "1000\ninstalled\ndirectory\n")
}

func TestACompactionKeepsTheLoadedSkills(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{".agents/skills/style/SKILL.md": skillFile("style", "", "Always sign with a rose.")})
	step := 0
	r.Model.Add(tool("skill", "name", "style"))
	r.Model.Always(func(req modeltest.Request) modeltest.Answer {
		if step++; len(req.Tools) == 0 || strings.Contains(req.Messages[0].Text, "context was full") {
			return say("summary")(req)
		}
		return bash(fmt.Sprint("seq ", step, " 1500"))(req)
	})
	r.Belay(0, "run", "go", "--context-window", "16000")
	requests := r.Model.Requests()
	rig.Contains(t, requests[len(requests)-1].Messages[0].Text, "context was full", "Always sign with a rose.")
}

func TestAScriptRunsWithNoModel(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{
		".agents/skills/greet/SKILL.md":         skillFile("greet", "", "Greet."),
		".agents/skills/greet/scripts/hello.sh": `test -e ready || { echo not ready; exit 7; }; printf '<%s>' "$@" | tee greeting`,
	})
	r.Env = append(r.Env, "BELAY_MODEL=", "BELAY_BASE_URL=")
	out := r.Belay(1, "skills", "run", "greet", "hello", "it's $HOME", "--json")
	rig.Contains(t, out.Stderr, "not ready", "exit status 7")
	r.Write("ready", "")
	rig.Equal(t, r.Belay(0, "resume", "last", "--apply").Stdout, "<it's $HOME><--json>\n")
	rig.Equal(t, r.Read("greeting"), "<it's $HOME><--json>")
	rig.Equal(t, len(rig.Facts[belay.Loaded](r)), 1)
	rig.Equal(t, len(r.Model.Requests()), 0)
	rig.Contains(t, r.Belay(2, "skills", "run", "greet", "../../x").Stderr, `"hello.sh"`)
}
