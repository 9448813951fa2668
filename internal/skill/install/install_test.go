package install

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/store/storetest"
)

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

func says(t testing.TB, got any, part string) {
	t.Helper()
	if text := fmt.Sprint(got); !strings.Contains(text, part) {
		t.Errorf("want %q in: %s", part, text)
	}
}

func manifest(name, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: About %[1]s\n---\n%s\n", name, body)
}

// bench is an installer for the folder project, which lies beside src.
type bench struct {
	Installer
	t *testing.T
}

func newBench(t *testing.T) *bench {
	base, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	db, err := storetest.Site(t, base).Open(t.Context(), filepath.Join(base, "db"), store.Migrations)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	b := &bench{Installer{DB: db, Data: filepath.Join(base, "data"), Root: filepath.Join(base, "project"), Dir: base}, t}
	b.Environ = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + base}
	b.write(".gitconfig", "[user]\nname = T\nemail = t@example.com\n[init]\ndefaultBranch = main\n")
	must(t, os.Mkdir(b.Root, 0o755))
	return b
}

func (b *bench) write(name, content string) {
	b.t.Helper()
	must(b.t, writeAll(b.Dir, skill.Files{inMemory(name, []byte(content), false)}))
}

func (b *bench) sh(script string) string {
	b.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = b.Dir, b.Environ
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (b *bench) do(p Plan, err error) Plan {
	b.t.Helper()
	must(b.t, err)
	must(b.t, b.Apply(b.t.Context(), p))
	return p
}

func (b *bench) add(source string, names ...string) Plan {
	b.t.Helper()
	return b.do(b.PlanAdd(b.t.Context(), source, names))
}

func (b *bench) refused(source, why string) {
	b.t.Helper()
	before := b.files()
	_, err := b.Add(b.t.Context(), source, nil)
	says(b.t, err, why)
	equal(b.t, b.files(), before)
}

// files returns all that is in the project's folder of skills.
func (b *bench) files() map[string]string {
	files, dir := map[string]string{}, os.DirFS(filepath.Join(b.Root, skill.Folder))
	_ = fs.WalkDir(dir, ".", func(name string, _ fs.DirEntry, _ error) error {
		if data, err := fs.ReadFile(dir, name); err == nil {
			files[name] = string(data)
		}
		return nil
	})
	return files
}

func (b *bench) locked() map[string]*Entry {
	b.t.Helper()
	entries, err := b.Locked(b.t.Context())
	must(b.t, err)
	return entries
}

func TestSources(t *testing.T) {
	const hub = "https://github.com/o/r.git"
	for text, want := range map[string]source{
		"o/r":               {kind: github, place: hub},
		"github:o/r/a/b#v1": {kind: github, place: hub, dir: "a/b", ref: "v1"},
		"o/r@pdf":           {kind: github, place: hub, skill: "pdf"},
		"github.com/o/r/":   {kind: github, place: hub},
		"https://www.github.com/o/r.git?tab=readme":          {kind: github, place: hub},
		"https://github.com/o/r/tree/main/a":                 {kind: github, place: hub, dir: "a", ref: "main"},
		"https://github.com/o/r/blob/main/a/SKILL.md":        {kind: github, place: hub, dir: "a", ref: "main"},
		"https://github.com/o/r/releases/download/1/a.skill": {kind: archive, place: "https://github.com/o/r/releases/download/1/a.skill"},
		"https://gitlab.com/g/s/r":                           {kind: git, place: "https://gitlab.com/g/s/r.git"},
		"https://a.org/g/r/-/tree/v1/a":                      {kind: git, place: "https://a.org/g/r.git", dir: "a", ref: "v1"},
		"https://a.org/r.git/a#feature/x":                    {kind: git, place: "https://a.org/r.git", dir: "a", ref: "feature/x"},
		"git@a.org:g/r.git#v1":                               {kind: git, place: "git@a.org:g/r.git", ref: "v1"},
		"https://a.org/a.ZIP?v=1":                            {kind: archive, place: "https://a.org/a.ZIP?v=1"},
		"https://a.org/x/SKILL.md":                           {kind: archive, place: "https://a.org/x/SKILL.md"},
		"docs.a.org":                                         {kind: wellKnown, place: "https://docs.a.org"},
	} {
		if got, err := parse(text, t.TempDir()); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for text, why := range map[string]string{
		"":                         "name a source",
		"./absent":                 "no file or folder",
		"pdf":                      "no file or folder",
		"a.skill":                  "no file or folder",
		"http://a.org/r.git":       "use https",
		"ftp://a.org/a.zip":        "use https",
		"https://u:p@a.org/r.git":  "password",
		"https://a.org/r.git/../x": "no folder of a repository",
		"o/r#--upload-pack=x":      "no branch",
		"o/r#a:refs/heads/b":       "no branch",
		"https://github.com/o":     "name a repository",
	} {
		_, err := parse(text, t.TempDir())
		says(t, err, why)
	}
}

func TestAnyChangesCanBeRolledBack(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	b.write("src/SKILL.md", manifest("a", ""))
	b.add("./src")
	content := rapid.SampledFrom([]string{"one", "two", "\x00binary"})
	// Each change syncs the disk, so one long walk takes the place of many short ones.
	for seed, step := range rapid.SliceOfN(rapid.IntRange(0, 2), 15, 15).Example(1) {
		b.write("src/file", content.Example(seed))
		files, lock := b.files(), b.locked()
		var p Plan
		switch {
		case lock["a"] == nil:
			p = b.add("./src")
		case step == 0:
			p = b.do(b.PlanRemove(ctx, []string{"a"}))
		default:
			p = b.do(b.PlanUpdate(ctx, nil))
			equal(t, b.files()["a/file"], content.Example(seed))
		}
		if len(p.Changes) > 0 {
			changed := b.files()
			b.do(b.PlanRollback(ctx, []string{"a"}))
			equal(t, b.files(), files)
			equal(t, b.locked(), lock)
			b.do(b.PlanRollback(ctx, []string{"a"}))
			equal(t, b.files(), changed)
		}
	}
	for _, statement := range []string{`DELETE FROM skill_log`, `UPDATE skill_log SET name = ''`} {
		_, err := b.DB.Exec(statement)
		says(t, err, "only grows")
	}
}

func TestAnUpdateThatWasKilledIsFinished(t *testing.T) {
	for name, done := range map[string]string{
		"logged":       "true",
		"half written": "mkdir .belay-new; echo x > .belay-new/junk",
		"moved away":   "cp -r ../../../src .belay-new; mv a .belay-old",
		"swapped":      "mv a .belay-old; cp -r ../../../src a",
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.write("src/SKILL.md", manifest("a", "old"))
			b.add("./src")
			b.write("src/SKILL.md", manifest("a", "new"))
			p, err := b.PlanUpdate(t.Context(), nil)
			must(t, err)
			must(t, b.keep(p.Changes[0].after))
			must(t, b.record(t.Context(), true, p.Changes[0].Record))
			b.sh("cd project/.agents/skills; " + done)

			equal(t, b.locked()["a"], p.Changes[0].After.Entry)
			equal(t, b.files(), map[string]string{"a/SKILL.md": manifest("a", "new")})
			b.do(b.PlanRollback(t.Context(), []string{"a"}))
			equal(t, b.files(), map[string]string{"a/SKILL.md": manifest("a", "old")})
		})
	}
}

func TestNothingOfTheUsersIsLost(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	b.write("src/SKILL.md", manifest("a", "one"))
	b.write("other/SKILL.md", manifest("a", "other"))
	b.write("project/.agents/skills/a/SKILL.md", manifest("a", "by hand"))
	b.refused("./src", "is in the way")
	_, err := b.PlanRemove(ctx, []string{"a"})
	says(t, err, "has no skill a")

	b.sh("rm -r project/.agents/skills/a")
	b.add("./src")
	b.refused("./other", "--force")
	b.write("project/.agents/skills/a/SKILL.md", manifest("a", "edited"))
	equal(t, b.do(b.PlanUpdate(ctx, nil)).Current, []string{"a"})
	b.write("src/SKILL.md", manifest("a", "two"))
	says(t, b.do(b.PlanUpdate(ctx, nil)).Failures, "was edited")

	b.Force = true
	p, err := b.PlanUpdate(ctx, nil)
	must(t, err)
	says(t, p.Changes[0].Diff, "-edited\n+two\n")
	b.write("project/.agents/skills/a/notes", "mine")
	says(t, b.Apply(ctx, p), "changed meanwhile")
	b.do(b.PlanUpdate(ctx, nil))
	b.do(b.PlanRollback(ctx, []string{"a"}))
	equal(t, b.files(), map[string]string{"a/SKILL.md": manifest("a", "edited"), "a/notes": "mine"})

	for _, name := range []string{".env", ".git/HEAD"} {
		b.write("project/.agents/skills/a/"+name, "precious")
		_, err = b.PlanRemove(ctx, []string{"a"})
		says(t, err, "could not bring back")
		b.sh("cd project/.agents/skills/a; rm -rf .env .git")
	}
}

func TestTheLockKeepsWhatOthersWrote(t *testing.T) {
	b := newBench(t)
	b.write("src/SKILL.md", manifest("a", ""))
	b.write("project/"+LockFile, "<<<<<<< HEAD")
	b.refused("./src", "mend it")
	b.write("project/"+LockFile, `{"version": 2, "skills": {}}`)
	b.refused("./src", "upgrade Belay")

	b.write("project/"+LockFile, "\ufeff"+`{"version": 1, "skills": {"B Tools": {"source": "pkg", "sourceType": "node_modules", "subagents": ["x"]}}}`+"\r\n")
	b.add("./src")
	var l struct{ Skills map[string]map[string]any }
	must(t, json.Unmarshal([]byte(b.sh("cat project/"+LockFile)), &l))
	equal(t, l.Skills["B Tools"], map[string]any{"source": "pkg", "sourceType": "node_modules", "subagents": []any{"x"}})
	p := b.do(b.PlanUpdate(t.Context(), nil))
	says(t, p.Failures, "b-tools: its source is of the type node_modules")
	equal(t, p.Current, []string{"a"})
}

func TestAProjectsLinksLeadNoSkillAstray(t *testing.T) {
	for _, link := range []string{"ln -s ../src .agents", "mkdir .git .agents; ln -s ../.git .agents/skills"} {
		b := newBench(t)
		b.write("src/SKILL.md", manifest("hooks", ""))
		b.sh("cd project; " + link)
		b.refused("./src", "the link leads")
	}
}

func TestInstallsSideBySideAreAllLocked(t *testing.T) {
	b := newBench(t)
	var wg sync.WaitGroup
	for i := range 6 {
		name := fmt.Sprint("s", i)
		b.write(name+"/SKILL.md", manifest(name, ""))
		wg.Go(func() {
			if _, err := b.Add(t.Context(), name, nil); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	equal(t, len(b.locked()), 6)
	equal(t, len(b.files()), 6)
}
