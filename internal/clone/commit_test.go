package clone

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/belay/belay/internal/task"
)

func TestACommitLosesNothingOfItsParent(t *testing.T) {
	project, env := t.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
	cmd := exec.Command("sh", "-ec", `git init -q; mkdir dir; echo x > dir/x; printf '1\n2\n3\n4\n5\n' > a; chmod +x a; git add -A
		git -c user.name=T -c user.email=t@example.org commit -qm start; git rev-parse HEAD`)
	cmd.Dir, cmd.Env = project, env
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	head := string(out[:40])
	b, err := Source{Environ: env}.Bench(context.Background(), t.TempDir(), filepath.Join(project, ".git"), head)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	change := func(name task.Path, from, to string) task.Change { // a blob is named by its content
		file := func(text string) task.File {
			if text == "" {
				return task.File{}
			}
			return task.File{Blob: text, Mode: task.ModeFile | 0o644}
		}
		return task.Change{Path: name, Base: file(from), New: file(to)}
	}
	const conflict = "conflict"
	for name, c := range map[string]struct {
		changes []task.Change
		want    string
	}{
		"merged":               {[]task.Change{change("a", "1\n2\n3\n4\nx\n", "0\n1\n2\n3\n4\nx\n")}, "1\t0\ta"},
		"converted line ends":  {[]task.Change{change("a", "1\r\n2\r\n3\r\n4\r\n5\r\n", "1\r\n2\r\n3\r\n4\r\n")}, "0\t1\ta"},
		"there already":        {[]task.Change{change("dir/x", "", "x\n"), change("none", "x\n", "")}, ""},
		"a folder for a file":  {[]task.Change{change("dir", "", "y\n"), change("dir/x", "x\n", "")}, "1\t0\tdir\n0\t1\tdir/x\n create mode 100644 dir\n delete mode 100644 dir/x"},
		"an odd name":          {[]task.Change{change("b\nD a", "", "y\n")}, "1\t0\t\"b\\nD a\"\n create mode 100644 \"b\\nD a\""},
		"the same line":        {[]task.Change{change("dir/x", "y\n", "z\n")}, conflict},
		"changed, and deleted": {[]task.Change{change("dir/x", "y\n", "")}, conflict},
		"deleted, and changed": {[]task.Change{change("none", "y\n", "z\n")}, conflict},
		"added twice":          {[]task.Change{change("a", "", "z\n")}, conflict},
		"over their folder":    {[]task.Change{change("dir", "", "z\n")}, conflict},
		"under their file":     {[]task.Change{change("a/b", "", "z\n")}, conflict},
	} {
		commit, err := b.Commit(Draft{Parent: head, Author: "T <t@example.org>", Message: name, Changes: c.changes, Content: func(f task.File) ([]byte, error) { return []byte(f.Blob), nil }})
		got, _ := b.line("diff", "--numstat", "--summary", head, commit)
		if err != nil && err.Error() == (Conflicts{c.changes[0].Path}).Error() {
			got = conflict
		} else if err != nil || got == "" && commit != head {
			got = fmt.Sprint(commit, err)
		}
		if got != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestBranchNamesAreGits(t *testing.T) {
	for _, name := range []string{"a", "a/b-c_d.e", "修复", "a b", "a..b", "a/", "/a", "a//b", ".a", "a/.b", "a.lock", "a.", "a@{1}", "a:b", "a*", "a\\b", "a~", "-a", "HEAD"} {
		if want := exec.Command("git", "check-ref-format", "--branch", name).Run() == nil; ValidBranch(name) != want {
			t.Errorf("%q: git says %t", name, want)
		}
	}
}
