package sandbox_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay/test/rig"
)

func TestNativeCopiesAProjectThatCannotHaveAnOverlay(t *testing.T) {
	t.Parallel()
	for name, mount := range map[string]string{
		"a mount inside":     "mount -t tmpfs tmpfs sub && echo b >sub/b",
		"no id-mapped mount": `cp -a . ../was && mount -t ramfs ramfs . && cd "$PWD" && cp -a ../was/. .`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.NewRepo(t, map[string]string{"a": "a\n", "sub/b": "b\n"})
			r.Write(".env", "secret")
			r.Model.Add(rig.Bash("echo $BELAY_SANDBOXED; ls -A; git status --short; git log --format=%s; echo more >>sub/b; rm a"), done)
			args := []string{"--mount", "bash", "-ec", mount + `; "$0" run go --verify 'grep more sub/b' --apply >&2; ls; cat sub/b`, rig.Program}
			if os.Geteuid() != 0 || os.Getenv("BELAY_SANDBOXED") != "" {
				args = slices.Insert(args, 0, "--map-root-user")
			}
			rig.Equal(t, r.StartProgram("unshare", args...).Wait(0).Stdout, "sub\nb\nmore\n")
			rig.Equal(t, r.Told(1), "native\n.git\na\nsub\nstart\n")
		})
	}
}

func TestAnOrdinaryUserChangesFilesOfAnotherGroupOrOwner(t *testing.T) {
	if os.Geteuid() != 0 || os.Getenv("BELAY_SANDBOXED") != "" {
		t.Skip("only root can give files away, and CI runs this package as root too")
	}
	t.Parallel()
	for name, c := range map[string]struct{ give, told string }{
		"chown without a group": {"chgrp -R 0 . ../.cache; mkdir -m 700 data; touch data/closed", "copied\n"},
		"a team's folder":       {"chown -R 4323:4322 a sub; chmod -R g+w a sub", "copied\nwarm\n"},
		"what only root writes": {"mkdir data; echo data >>.git/info/exclude", "warm\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.NewRepo(t, map[string]string{"a": "a\n", "sub/b": "b\n"})
			r.Write("../.cache/go-build/00/warm", "warm\n")
			r.Sh(`cp ` + rig.Program + ` ../program; chmod o+x ../../..; chown -R 4321:4321 ..; ` + c.give)
			r.Model.Add(rig.Bash(`set -e; echo more | tee -a a sub/b >sub/c; test -d .git || echo copied
				mkdir -p ~/.cache/go-build/00; cd ~/.cache/go-build/00; touch new; cat *`), done)
			r.StartProgram("setpriv", "--reuid=4321", "--regid=4321", "--groups=4322", r.Home+"/program", "run", "go", "--verify", "echo >>a", "--apply").Wait(0)
			rig.Equal(t, r.Told(1), c.told)
			rig.Equal(t, r.Read("a")+r.Read("sub/b")+r.Read("sub/c"), "a\nmore\nb\nmore\nmore\n")
		})
	}
}

// The limit is that of the test's own user namespace.
func TestChangesAreFoundOnceInotifyHasNoMoreWatches(t *testing.T) {
	t.Parallel()
	for name, watches := range map[string]string{"from the start": "0", "midway": "3"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.NewRepo(t, map[string]string{"sub/a": "a\n"})
			r.Model.Add(rig.Bash("mkdir -p 1/2/3/4; echo >1/2/3/4/first"), rig.Bash("echo >1/2/3/4/second"), rig.Bash("rm sub/a"), done)
			r.StartProgram("unshare", "--map-root-user", "bash", "-ec",
				`echo $1 >/proc/sys/user/max_inotify_watches; "$0" run go --sandbox none`, rig.Program, watches).Wait(0)
			var steps []string // the walk at the end would hide a miss, but for the order
			for _, e := range r.Events() {
				if text, _ := json.Marshal(e); strings.Contains(string(text), `"changed"`) {
					steps = append(steps, regexp.MustCompile(`first|second|sub/a`).FindAllString(string(text), -1)...)
					steps = append(steps, "|")
				}
			}
			rig.Equal(t, strings.Join(slices.Compact(steps), " "), "first | second | sub/a |")
		})
	}
}

func TestWithoutASandboxChecksMendTheLastOnesCopyOfALargeProject(t *testing.T) {
	t.Parallel()
	r := rig.New(t, map[string]string{"same": "", "edited": "1\n"})
	r.Sh("truncate -s 65M large; sleep 0.05")
	r.Model.Add(rig.Bash("echo task >made"), done, done)
	const note = "stat -c %i.%z same >>"
	log := " " + r.Home + "/log"
	r.Belay(0, "run", "go", "--sandbox", "none", "--verify", note+log+"; echo check | tee edited litter ~/litter")
	r.Belay(0, "run", "go", "--sandbox", "none", "--verify", note+log+"; { ls; cat edited; ls ~; } >>"+log)
	first, rest, _ := strings.Cut(r.Read("../log"), "\n")
	rig.Equal(t, rest, first+"\nedited\nlarge\nsame\n1\n")
}
