package skill

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/skills"
)

func manifest(name, description string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: %s\n---\nDo %[1]s.\n", name, description)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// write makes files, and links of those whose content is "-> TARGET".
func write(t testing.TB, base string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(base, name)
		must(t, os.MkdirAll(filepath.Dir(name), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			must(t, os.Symlink(strings.Replace(target, "BASE", base, 1), name))
		} else {
			must(t, os.WriteFile(name, []byte(content), 0o600))
		}
	}
}

// places has the folders project, home and data, in the folder base.
func places(t testing.TB, files map[string]string) (p Places, base string) {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	write(t, base, files)
	return Places{Project: filepath.Join(base, "project"), Home: filepath.Join(base, "home"), Data: filepath.Join(base, "data")}, base
}

func descriptions(c *Catalog) (list []string) {
	for _, s := range c.Skills {
		list = append(list, s.Name+": "+s.Description)
	}
	return list
}

func warned(t *testing.T, warnings []string, parts ...string) {
	t.Helper()
	equal(t, len(warnings), len(parts))
	for _, part := range parts {
		if all := filepath.ToSlash(strings.Join(warnings, "\n")); !strings.Contains(all, part) {
			t.Errorf("want %q in:\n%s", part, all)
		}
	}
}

// shelved stocks the shelf and returns all that is on it.
func shelved(t *testing.T, p Places) (dir string, files map[string]string, warnings []string) {
	t.Helper()
	dir, stock := Discover(p).Shelf(p.Data)
	warnings, err := stock()
	must(t, err)
	files = map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); info.Mode()&0o004 == 0 || info.Mode()&fs.ModeSymlink != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		} else if !entry.IsDir() && name != stocked {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	}))
	return dir, files, warnings
}

var builtIn = fstest.MapFS{
	"_kit/__init__.py":               {Data: []byte("kit")},
	"_kit/__pycache__/a.pyc":         {},
	"tests/test_a.py":                {},
	"README.md":                      {},
	"plain/SKILL.md":                 {Data: []byte(manifest("plain", "built in"))},
	"scripted/SKILL.md":              {Data: []byte(manifest("scripted", "built in"))},
	"scripted/scripts/run.py":        {Data: []byte("run")},
	"scripted/scripts/__pycache__/b": {},
}

func TestProjectBeatsUserBeatsBuiltIn(t *testing.T) {
	p, _ := places(t, map[string]string{
		"project/.claude/skills/a/SKILL.md":         manifest("a", "project"),
		"project/.agents/skills/a/SKILL.md":         manifest("a", "project"),
		"home/.agents/skills/a/SKILL.md":            manifest("a", "user"),
		"home/.claude/skills/plain/SKILL.md":        manifest("plain", "user"),
		"data/skills/.agents/skills/added/SKILL.md": manifest("added", "installed"),
	})
	p.BuiltIn = builtIn
	c := Discover(p)
	equal(t, descriptions(c), []string{"a: project", "added: installed", "plain: user", "scripted: built in"})
	warned(t, c.Warnings)
}

func TestWhateverAPersonCallsASkillLoads(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(manifest("e", "说明") + strings.Repeat("long ", 2000))
	p, _ := places(t, map[string]string{
		"home/.agents/skills/a/SKILL.md":          manifest("a", "Use for releases: tags, notes"), // K1
		"home/.agents/skills/b/skill.md":          manifest("B Tools", "lower case"),
		"home/.agents/skills/c/SKILL.md":          "# C\n\nNo front\nmatter.\n\nMore.",
		"home/.agents/skills/d/SKILL.md":          "---\nlicense: " + strings.Repeat("x", 5000) + "\ndescription: >\n  far\n  down\n---\n",
		"home/.agents/skills/e/SKILL.md":          wide,
		"home/.agents/skills/group/f/SKILL.md":    manifest("../../f", "nested"),
		"home/.agents/skills/group/docs/notes.md": "",
		"home/.agents/skills/h/SKILL.md":          "---\ndescription:\n  Use for: tags\n---\n",
		"home/.agents/skills/README.md":           "",
	})
	c := Discover(p)
	equal(t, descriptions(c), []string{"a: Use for releases: tags, notes", "b-tools: lower case", "c: C No front matter.", "d: far down", "e: 说明", "f: nested", "h: Use for: tags"})
	warned(t, c.Warnings)
	_, files, _ := shelved(t, p)
	equal(t, files["custom/b-tools/SKILL.md"], manifest("B Tools", "lower case"))
}

func TestABrokenSkillIsNamedAndSkipped(t *testing.T) { // K3
	p, _ := places(t, map[string]string{
		"project/.agents/skills/a/SKILL.md":       manifest("a", "fine"),
		"project/.agents/skills/b/SKILL.md":       manifest("b", "caf\xe9"),
		"project/.agents/skills/binary/SKILL.md":  "\x89PNG\x00\x00",
		"project/.agents/skills/junk/SKILL.md":    "\x89\x01\xfe\x93",
		"project/.agents/skills/empty/SKILL.md":   "",
		"project/.agents/skills/none/README.md":   "",
		"project/.agents/skills/dir/SKILL.md/x":   "",
		"project/.agents/skills/twin/SKILL.md":    manifest("a", "other"),
		"project/.agents/skills/endless/SKILL.md": "---\n" + strings.Repeat("a: b\n", 1<<18),
	})
	c := Discover(p)
	equal(t, descriptions(c), []string{"a: fine", "b: caf\ufffd"})
	warned(t, c.Warnings, "b/SKILL.md has letters", "binary/SKILL.md is skipped: this is not text", "junk/SKILL.md is skipped: this is not text",
		"empty/SKILL.md", "none is skipped: it has no SKILL.md", "not a regular file", "has the name a too", "1 MiB at most")
}

func TestLinks(t *testing.T) { // K2
	a, b, d, e := manifest("a", "x"), manifest("b", "x"), manifest("d", "x"), manifest("e", "x")
	p, _ := places(t, map[string]string{
		"project/shared/a/SKILL.md": a, "project/shared/b.md": b, "project/shared/d/SKILL.md": d, "project/lib/x": "lib",
		"project/.env": "KEY=1", "project/.git/config": "token", "elsewhere/e/SKILL.md": e, "elsewhere/private": "mine",

		"project/.agents/skills/a":            "-> ../../shared/a",
		"project/.agents/skills/b/SKILL.md":   "-> ../../../shared/b.md",
		"project/.agents/skills/d":            "-> BASE/project/shared/d",
		"project/.agents/skills/loop":         "-> loop",
		"project/.agents/skills/up":           "-> ..",
		"project/.agents/skills/out":          "-> BASE/elsewhere/e",
		"project/.agents/skills/env/SKILL.md": "-> ../../../.env",
		"project/.claude/skills":              "-> BASE/elsewhere",
		"home/.claude/skills/e":               "-> BASE/elsewhere/e",

		"project/shared/a/lib":     "-> ../../lib",
		"project/lib/back":         "-> ../shared/a",
		"project/shared/a/private": "-> BASE/elsewhere/private",
		"project/shared/a/key":     "-> ../../.env",
		"project/shared/a/git":     "-> ../../.git",
		"project/shared/a/.env":    "KEY=2",
	})
	warned(t, Discover(p).Warnings, "loop is skipped", "up is skipped", "out is skipped: the link leads out", "env/SKILL.md is skipped", ".claude/skills is skipped")
	_, files, warnings := shelved(t, p)
	equal(t, files, map[string]string{"custom/a/SKILL.md": a, "custom/a/lib/x": "lib", "custom/b/SKILL.md": b, "custom/d/SKILL.md": d, "custom/e/SKILL.md": e})
	warned(t, warnings, "lib/back is left out", "a/private is left out", "a/key is left out", "a/git is left out", "a/.env is left out")
}

func TestLinksDoNotMultiplyTheSearch(t *testing.T) {
	files := map[string]string{"project/c/SKILL.md": "\x00"}
	for i := range 20 {
		files[fmt.Sprint("project/.agents/skills/", i)], files[fmt.Sprint("project/a/", i)], files[fmt.Sprint("project/b/", i)] = "-> ../../a", "-> ../b", "-> ../c"
	}
	p, _ := places(t, files)
	warned(t, Discover(p).Warnings, "c/SKILL.md")
}

func TestNeeds(t *testing.T) {
	for head, want := range map[string]Needs{
		"license: MIT": {},
		"allowed-tools: Bash(git add:*) Read Grep, Glob WebFetch(domain:a.org) mcp__github__x mcp__db web_search Odd": {
			Tools: []string{"bash", "process", "read", "search", "web_fetch", "github/x", "db/*", "web_search", "Odd"}, Commands: []string{"git add:*"},
		},
		"allowed-tools:\n  - Write\n  - Bash(echo $(date), x)": {Tools: []string{"write", "bash", "process"}, Commands: []string{"echo $(date)", "x"}},
		"allowed-tools: Bash(git:*), Bash({baseDir}/x *)":      {Tools: []string{"bash", "process"}, Commands: []string{"git:*", "/mnt/skills/custom/a/x *"}},
		"allowed-tools: Bash Bash(git:*)":                      {Tools: []string{"bash", "process"}},
		"allowed-tools: Bash(git:*) Shell":                     {Tools: []string{"bash", "process"}},
		"allowed-tools: Bash(*)":                               {Tools: []string{"bash", "process"}},
		"allowed-tools: []\nmetadata:\n  hosts: none":          {Tools: []string{}, Hosts: []string{}},
		"metadata:\n  hosts: *.a.org, b.org:8080 c.org":        {Hosts: []string{"*.a.org", "b.org:8080", "c.org"}},
		"metadata: {other: {deep: [1]}, hosts: [a.org]}":       {Hosts: []string{"a.org"}},
		"metadata:\n  setup: true\n  setup-hosts: registries\n  check: sh ${SKILL_DIR}/c": {
			Setup: "true", SetupHosts: []string{"registries"}, Check: "sh /mnt/skills/custom/a/c",
		},
	} {
		p, _ := places(t, map[string]string{"home/.agents/skills/a/SKILL.md": "---\ndescription: x\n" + head + "\n---\n{baseDir} ${CLAUDE_SKILL_DIR}/x"})
		got, err := Discover(p).Get("A").Load("/mnt/skills")
		must(t, err)
		equal(t, got, Loaded{"/mnt/skills/custom/a /mnt/skills/custom/a/x", want})
	}
	p, _ := places(t, map[string]string{"home/.agents/skills/a/SKILL.md": "---\ndescription: x\nmetadata:\n  hosts: https://a.org/x\n---\n"})
	_, err := Discover(p).Get("a").Load("")
	warned(t, []string{fmt.Sprint(err)}, "name the host, not a URL")
}

func TestCardsKeepToTheBudgetAndTheRestAreFound(t *testing.T) {
	p, _ := places(t, map[string]string{
		"project/.agents/skills/z/SKILL.md":   manifest("z", "Cut releases"),
		"home/.agents/skills/a/SKILL.md":      manifest("a", strings.Repeat("word ", 100)+"invoices"),
		"home/.agents/skills/manual/SKILL.md": manifest("manual", "invoices\ndisable-model-invocation: true"),
	})
	c := Discover(p)
	text, leftOut := c.Cards(20)
	equal(t, text, "- z: Cut releases\n")
	equal(t, leftOut, 1)
	equal(t, descriptions(&Catalog{Skills: c.Find("an invoice", 5)}), descriptions(c)[1:2])
	equal(t, c.Get("manual").Manual, true)

	rapid.Check(t, func(t *rapid.T) {
		description := rapid.StringOfN(rapid.RuneFrom([]rune("ab 1é发😀")), 0, 400, -1).Draw(t, "description")
		card := (&Skill{Name: strings.Repeat("a-", rapid.IntRange(1, 32).Draw(t, "name")), Description: description}).Card()
		if _, text, _ := strings.Cut(card, ": "); task.Tokens(card) > CardTokens || !strings.HasPrefix(description, strings.TrimRight(text, "…\n")) {
			t.Fatalf("%q has %d tokens", card, task.Tokens(card))
		}
	})
}

func TestTheShelfFollowsItsSkills(t *testing.T) {
	const a = "project/.agents/skills/a/"
	p, base := places(t, map[string]string{a + "SKILL.md": manifest("a", "x"), a + "run": "1", a + "gone/x": "", a + "same": "same"})
	p.BuiltIn = builtIn
	must(t, os.Chtimes(filepath.Join(base, a, "same"), time.Time{}, time.Unix(1e9, 0)))
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { // a walk would meet the files that the others are still writing
			dir, stock := Discover(p).Shelf(p.Data)
			_, err := stock()
			run, errRun := os.ReadFile(filepath.Join(dir, "custom/a/run"))
			if err != nil || errRun != nil || string(run) != "1" {
				t.Errorf("got %q, %v and %v", run, err, errRun)
			}
		})
	}
	wg.Wait()
	dir, _, _ := shelved(t, p)
	before, _ := os.Stat(filepath.Join(dir, "custom/a/same"))

	must(t, os.RemoveAll(filepath.Join(base, a, "gone")))
	write(t, base, map[string]string{a + "run": "2", a + "gone": "a file now"})
	must(t, os.Chmod(filepath.Join(base, a, "run"), 0o700))
	again, files, _ := shelved(t, p)
	equal(t, again, dir)
	equal(t, files, map[string]string{
		"custom/a/SKILL.md": manifest("a", "x"), "custom/a/run": "2", "custom/a/gone": "a file now", "custom/a/same": "same",
		"public/plain/SKILL.md": manifest("plain", "built in"), "public/scripted/SKILL.md": manifest("scripted", "built in"),
		"public/scripted/scripts/run.py": "run", "public/scripted/scripts/kit/__init__.py": "kit",
	})
	after, _ := os.Stat(filepath.Join(dir, "custom/a/same"))
	equal(t, os.SameFile(before, after), true)
	run, _ := os.Stat(filepath.Join(dir, "custom/a/run"))
	equal(t, run.Mode(), 0o755)

	must(t, os.Chtimes(dir, time.Time{}, time.Now().Add(-2*shelfLife)))
	p.Project = ""
	other, _, _ := shelved(t, p)
	left, _ := filepath.Glob(filepath.Join(p.Data, "shelves", "*[^o]")) // all but memos
	equal(t, left, []string{other, other + ".lock"})
}

func TestWhatIsRememberedFollowsEachEdit(t *testing.T) {
	const file = "home/.agents/skills/a/SKILL.md"
	p, base := places(t, nil)
	for i, description := range []string{"one", "two", "two\ndisable-model-invocation: true"} {
		write(t, base, map[string]string{file: manifest("a", description)})
		must(t, os.Chtimes(filepath.Join(base, file), time.Time{}, time.Unix(1e9, int64(i)*1e9)))
		for range 2 {
			s := Discover(p).Get("a")
			equal(t, fmt.Sprint(s.Description, s.Manual), fmt.Sprint(description[:3], i == 2))
			_, files, _ := shelved(t, p)
			equal(t, files["custom/a/SKILL.md"], manifest("a", description))
		}
	}
	memos, _ := filepath.Glob(filepath.Join(p.Data, "shelves", "*"+memoSuffix))
	equal(t, len(memos), 1)
	whole, err := os.ReadFile(memos[0])
	must(t, err)
	for _, damaged := range []string{string(whole[:len(whole)-2]), "\t\x00\n"} {
		must(t, os.WriteFile(memos[0], []byte(damaged), 0o600))
		equal(t, descriptions(Discover(p)), []string{"a: two"})
	}
}

func TestASkillThatIsTooLargeSparesTheOthers(t *testing.T) {
	p, base := places(t, map[string]string{
		"home/.agents/skills/a/SKILL.md": manifest("a", "x"), "home/.agents/skills/a/big": "", "home/.agents/skills/b/SKILL.md": manifest("b", "x"),
	})
	must(t, os.Truncate(filepath.Join(base, "home/.agents/skills/a/big"), MaxBytes))
	_, files, warnings := shelved(t, p)
	equal(t, files, map[string]string{"custom/b/SKILL.md": manifest("b", "x")})
	warned(t, warnings, "more than 100 MiB")
}

func BenchmarkStart(b *testing.B) {
	for _, n := range []int{0, 200, 2000} {
		files := map[string]string{}
		for i := range n {
			name := fmt.Sprint("skill-", i)
			files["project/.agents/skills/"+name+"/SKILL.md"] = manifest(name, strings.Repeat("Some words. ", 25)) + strings.Repeat("A line of it.\n", 600)
		}
		p, _ := places(b, files)
		p.BuiltIn = skills.FS
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c := Discover(p)
				c.Cards(2500)
				c.Shelf(p.Data)
			}
		})
	}
}
