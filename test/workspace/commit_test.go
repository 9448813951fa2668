//go:build linux

package workspace_test

import (
	"testing"

	"github.com/belay/belay/test/rig"
)

const gitState = "git status --porcelain --branch; git diff; git diff --cached; git for-each-ref"

func TestCommitLeavesTheUsersWorkOut(t *testing.T) {
	u := inRepo(t, files{"a": nine, "shared": nine, "staged": nine, "unstaged": nine})
	u.Sh("sed -i s/5/staged/ staged shared; git add -A; sed -i s/9/unstaged/ unstaged shared; echo x > untracked")
	before := u.Sh(gitState)
	u.run(sh("sed -i s/1/task/ a shared"))
	u.apply("--commit")
	rig.Equal(t, u.Sh("git show --format=%s --name-only"), "Change the files\n\na\nshared\n")
	rig.Equal(t, u.Sh("git show HEAD:shared"), edited("1", "task"))
	rig.Equal(t, u.Sh("git show :shared"), edited("1", "task", "5", "staged"))
	u.has("shared", edited("1", "task", "5", "staged", "9", "unstaged"))
	rig.Equal(t, u.Sh("git status --porcelain"), "MM shared\nM  staged\n M unstaged\n?? untracked\n")
	u.unapply()
	rig.Equal(t, u.Sh(gitState), before)
}

func TestLargeFilesStreamIntoAPatchAndACommit(t *testing.T) {
	u := inRepo(t, files{".gitattributes": "*.txt text\n"})
	u.Sh("head -c 300K /dev/zero | tee moved >changed; git add -A; git commit -qm more")
	u.run(sh("head -c 9M /dev/urandom >noise; yes $'a\\r' | head -c 9M >lines.txt; mv moved away; echo x >>changed"))
	u.Write("../patch", u.Belay(0, "diff", "last").Stdout)
	u.Sh("git clone -q . ../twin; cd ../twin; git apply --whitespace=nowarn ../patch; git add -A")
	u.apply("--commit")
	rig.Equal(t, u.Sh("git fsck --no-dangling; git rev-parse HEAD^{tree}"), u.Sh("git -C ../twin write-tree"))
	rig.Equal(t, u.Sh("git status --porcelain; git cat-file -s HEAD:lines.txt"), "6291456\n")
}

func TestCommitOnAnyHead(t *testing.T) {
	for name, prepare := range map[string]string{
		"unborn": "rm -rf .git; git init -q; git add other", "detached": "git checkout -q --detach",
		"sha256": "rm -rf .git; git init -q --object-format=sha256; git add -A; git commit -qm start",
	} {
		t.Run(name, func(t *testing.T) {
			u := inRepo(t, files{"other": "x\n", "gone": "gone\n"})
			u.Sh(prepare)
			before := u.Sh(gitState)
			u.run(sh("echo task > a; rm gone"))
			u.apply("--commit")
			rig.Equal(t, u.Sh("git show --format= --name-only --diff-filter=A; git status --porcelain a gone; git fsck --no-dangling"), "a\n")
			u.unapply()
			rig.Equal(t, u.Sh(gitState), before)
		})
	}
	t.Parallel()
}

func TestBranch(t *testing.T) {
	u := inRepo(t, files{"a": nine})
	u.Sh("sed -i s/9/user/ a")
	before := u.Sh(gitState)
	u.run(sh("sed -i s/1/task/ a"))
	rig.Contains(t, u.refused(1, "--branch", "main"), "exists already")
	rig.Contains(t, u.refused(1, "--branch", "a..b"), "no valid name")
	u.apply("--branch", "topic", "--dry-run")
	rig.Equal(t, u.Sh(gitState), before)
	u.apply("--branch", "topic")
	u.has("a", edited("9", "user"))
	rig.Equal(t, u.Sh("git show topic:a"), edited("1", "task"))
	u.unapply()
	rig.Equal(t, u.Sh(gitState), before)
}

func TestUnapplyKeepsACommitThatIsBuiltOn(t *testing.T) {
	u := inRepo(t, files{"a": nine})
	u.run(sh("sed -i s/1/task/ a"))
	u.apply("--commit")
	u.Sh("git commit -q --allow-empty -m later")
	rig.Contains(t, u.unapply(), "stays")
	u.has("a", nine)
	rig.Equal(t, u.Sh("git log --format=%s"), "later\nChange the files\nstart\n")
}

func TestUnapplyOfACommitAlreadyUndoneByHand(t *testing.T) {
	u := inRepo(t, files{"a": nine})
	u.run(sh("sed -i s/1/task/ a"))
	u.apply("--commit")
	u.Write("a", nine)
	u.unapply()
	rig.Equal(t, u.Sh("git status --porcelain; git log --format=%s"), "start\n")
}

func TestCommitConvertsAsGitDoes(t *testing.T) {
	u := inRepo(t, files{".gitattributes": "*.txt text\n*.up filter=up\n"})
	u.Sh("git config filter.up.clean 'tr a-z A-Z'")
	u.run(sh(`printf 'a\r\n' | tee a.txt a.raw; echo b | tee b.up b.txt; ln -s b.txt link.up`))
	u.apply("--commit")
	rig.Equal(t, u.Sh("git show HEAD:a.txt HEAD:a.raw HEAD:b.up HEAD:b.txt HEAD:link.up; git status --porcelain"), "a\na\r\nB\nb\nb.txt")
}

func TestFailedCommitChangesNothing(t *testing.T) {
	u := inRepo(t, files{"a": nine})
	before := u.Sh(gitState)
	u.run(sh("sed -i s/1/task/ a; echo x > b"))
	u.Write(".git/index.lock", "")
	rig.Contains(t, u.refused(1, "--commit"), "nothing was changed", "index.lock")
	rig.Equal(t, u.Sh("rm .git/index.lock;"+gitState), before)
}
