package sandboxtest

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/tree"
)

// A restart undoes all that a task did, and leaves the other files alone.
func differences(f *Fixture) {
	f.Host("cd project; mkdir -p a/b c; for n in a/b/x c/y same forged edited; do echo 1 >$n; done; ln -s same link; sleep 0.05")
	const identity = "stat -c '%z %Y' same"
	before := f.Sh(identity)
	f.Sh(`cp -p forged ~; echo 2 >forged; touch -r ~/forged forged; rm -r a file link; echo >a; mkdir -p file/in link; mkfifo pipe; chmod 0 file`)
	f.Host("cd project; echo 3 >edited; rm -r c; echo 4 >c")
	f.Start()
	equal(f, f.Sh(identity), before)
	const listing = "find . -printf '%p %y\n' | LC_ALL=C sort; cat a/b/x c forged edited file link"
	f.Prints(listing, f.Host("cd project; "+listing))
}

// After each command, what the scans have told of is what a walk finds.
func scans(f *Fixture) {
	f.followScans(
		"mkdir -p a/b many; touch many/{1..40}; echo 1 >a/b/x; echo 2 >top", // enough for an overlay to be watched too
		"echo 3 >>a/b/x",
		"mv a moved",
		"echo 4 >>moved/b/x; mkdir a; echo 5 >a/y",
		"echo skipped >.gitignore; mv moved skipped",
		"echo 6 >skipped/b/z; rm top; mkdir top; echo 7 >top/in",
		"mv skipped back; rm -r a; echo 8 >a",
		"for n in {1..9000}; do echo $n >>a; echo $n >>top/in; done; echo 9 >back/b/x", // more than inotify queues
		"echo 10 >back/b/z; rm -r top",
		"true",
	)
}

// So it is whatever commands do, to the user's files and folders too.
func randomScans(f *Fixture) {
	f.Host("cd project; for d in a b c; do mkdir -p $d/a $d/b; echo $d | tee $d/c $d/a/a $d/b/c; done")
	random, commands := rand.New(rand.NewPCG(1, 2)), []string{"mkdir many; touch many/{1..40}"}
	name := func() string {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = string(rune('a' + random.IntN(3)))
		}
		return strings.Join(parts, "/")
	}
	acts := []string{"echo N >>$x", "echo N >$x", "mkdir -p $x; echo N >$x/a", "mkdir -p $x/b; echo N >$x/b/c", "rm -r $x", "mv -T $x $y", "cp -rT $x $y", "rm -r $x; mkdir $x", "sed -i s/^/N/ $x"}
	for n := range 50 {
		var command string
		for range 3 {
			command += fmt.Sprintf("x=%s y=%s; %s; ", name(), name(), strings.ReplaceAll(acts[random.IntN(len(acts))], "N", fmt.Sprint(n)))
		}
		commands = append(commands, command+"true")
	}
	if f.guest(); f.Box.Live() { // a copy leaves these to the next walk
		commands = append(commands, "ln many/1 twin; echo 1 >>twin", "echo 2 >>many/1", "rm twin", "echo 3 >>many/1",
			"echo skipped >.gitignore; mkdir skipped; echo 4 >>many/2", "sleep 0.05; ln many/2 skipped/twin", "sleep 0.05", ": >>skipped/twin", "echo 5 >>skipped/twin", "echo 6 >>skipped/twin")
	}
	f.followScans(commands...)
}

// So it is for a file of the user's that some program holds open, as a server does.
func heldScans(f *Fixture) {
	f.Host("cd project; echo old | tee early late")
	f.run(guest.Run{Command: "exec 8<early 9<late; touch ~/held; sleep 300", Patience: time.Millisecond})
	f.followScans(
		"until [ -e ~/held ]; do sleep 0.01; done; mkdir many; touch many/{1..40}; echo 1 >>early", "sleep 0.05", "echo 2 >>early",
		"echo 3 >>late; sleep 0.05", "echo 4 >>late", "mv late many/moved", "echo 5 >>many/moved", "mv many more", "echo 6 >>more/moved",
	)
}

func (f *Fixture) followScans(commands ...string) {
	const listing = `tail -v -c 9 $(find . -name skipped -prune -o -type f -printf '%P\n' | LC_ALL=C sort)`
	f.restore()
	told := map[string]string{}
	f.Check(filepath.WalkDir(f.Spec.Project, func(name string, _ fs.DirEntry, err error) error {
		if data, err := os.ReadFile(name); err == nil {
			told[filepath.ToSlash(name[len(f.Spec.Project)+1:])] = string(data)
		}
		return err
	}))
	users := maps.Clone(told)
	for i, command := range commands {
		f.Sh(command)
		written := map[string]string{}
		f.Check(f.guest().At(int64(i+1)).Scan(f.ctx, nil, func(t guest.Touch, content io.Reader) error {
			data, err := io.ReadAll(content)
			name := string(t.Path)
			switch t.Kind {
			case guest.Written:
				written[name] = string(data)
			case guest.Gone, guest.Forgotten:
				delete(told, name)
			}
			for theirs := range users {
				if t.Covers && tree.Within(theirs, name) {
					delete(told, theirs)
					delete(users, theirs)
				}
			}
			return err
		}))
		maps.Copy(told, written)
		var all []string
		for _, name := range slices.Sorted(maps.Keys(told)) {
			all = append(all, "==> "+name+" <==\n"+told[name][max(0, len(told[name])-9):])
		}
		if got, want := strings.Join(all, "\n"), f.Sh(listing); got != want {
			f.Fatalf("after %s:\ngot  %q\nwant %q", command, got, want)
		}
	}
}
