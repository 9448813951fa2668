package sandboxtest

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/guest/files"
)

func exitStatus(f *Fixture) {
	for command, want := range map[string]guest.Outcome{
		"true":                       {},
		"echo a; echo b >&2; exit 3": {Exit: 3, Output: "a\nb\n"},
		"kill -9 $$":                 {Exit: 137},
		"kill -TERM 0":               {Exit: 143},
		"no-such-program 2>&-":       {Exit: 127},
		"yes | head -n 1":            {Output: "y\n"},
		`printf '\0'`:                {Output: files.Clean([]byte{0})},

		": " + strings.Repeat("x", 300<<10) + "; echo long": {Output: "long\n"},
	} {
		want.End = guest.Exited
		equal(f, f.run(guest.Run{Command: command}), want)
	}
	_, err := f.guest().Run(f.ctx, guest.Run{Command: "echo \x00"})
	f.refused(err, "invalid_arguments")
}

func (f *Fixture) refused(err error, code string) {
	f.Helper()
	if e, ok := errors.AsType[*files.Error](err); !ok || e.Code != code {
		f.Errorf("got %v, want the error %s", err, code)
	}
}

func freshShell(f *Fixture) {
	// Bash warns of a locale that is missing, which is no part of a command's output.
	f.Spec.Environ = append(f.Spec.Environ, "LC_ALL=xx_XX.UTF-8")
	f.Sh("cd /; export LEFT=1")
	f.Prints(`echo "$PWD ${LEFT-unset} $#"`, f.backend.Paths(f.Spec).Project+" unset 0")
}

func noPrompts(f *Fixture) {
	f.Spec.Environ = append(f.Spec.Environ, "GIT_EDITOR=vim", "PAGER=less")
	f.Fails("read x")
	f.Fails("cat /dev/tty")
	f.Sh("git init -q && git config user.name A && git config user.email a@example.com && git add file")
	f.Fails("git commit")
	f.Prints("git commit -qm first && git --paginate log --format=%s", "first")
}

var omission = regexp.MustCompile(`^(好\n)+好?\n\[\.\.\. (\d+) bytes left out; the whole output is in (.+) \.\.\.\]\n\n?(好\n)+$`)

func longOutput(f *Fixture) {
	const size = 8 << 20
	for _, limit := range []int{1000, 1001, 1002, 1003} { // so that each byte of a character meets a cut
		output := f.run(guest.Run{Command: fmt.Sprintf("yes 好 | head -c %d", size), Limit: limit}).Output
		m := omission.FindStringSubmatch(output)
		if m == nil {
			f.Fatalf("want head, note and tail, got %q", output)
		}
		shown := len(output) - len(fmt.Sprintf("\n[... %s bytes left out; the whole output is in %s ...]\n", m[2], m[3]))
		equal(f, m[2], strconv.Itoa(size-shown))
		equal(f, shown <= limit, true)
		f.Prints("cksum <"+guest.Quote(m[3]), f.Host(fmt.Sprintf("yes 好 | head -c %d | cksum", size)))
		read, err := f.guest().Read(f.ctx, files.ReadArgs{Path: m[3], Offset: 9000, Limit: 1})
		f.Check(err)
		equal(f, strings.Contains(read.Text, "好"), true)
	}
}

func invalidOutput(f *Fixture) {
	f.Prints(`printf 'a\0\377b'`, `a\x00\xffb`)
}

func daemonOutlivesCommand(f *Fixture) {
	line := f.lifeline()
	f.Prints(line.hold+"echo ok", "ok")
	line.awaitHeld()
	f.Sh("yes &") // nor does one that never stops printing hold its command up
}

func timeout(f *Fixture) {
	line := f.lifeline()
	f.Sh("sleep 300 & echo $! >bystander")
	o := f.run(guest.Run{Command: line.hold + "echo hi; sleep 300", Timeout: 3 * time.Second})
	equal(f, o, guest.Outcome{End: guest.TimedOut, Exit: 137, Output: "hi\n"})
	line.awaitDropped()
	f.Sh("kill $(<bystander)")
}

func cancellation(f *Fixture) {
	line, client := f.lifeline(), f.guest()
	ctx, cancel := context.WithCancel(f.ctx)
	defer cancel()
	var o guest.Outcome
	var running errgroup.Group
	running.Go(func() (err error) {
		o, err = client.Run(ctx, guest.Run{Command: "echo begun; " + line.hold + "sleep 300"})
		return err
	})
	line.awaitHeld()
	cancel()
	f.Check(running.Wait())
	equal(f, o, guest.Outcome{End: guest.Interrupted, Exit: 137, Output: "begun\n"})
	line.awaitDropped()
	f.Prints("echo next", "next")
}

func (f *Fixture) attend(a guest.Attend) guest.Outcome {
	f.Helper()
	outcome, err := f.guest().Attend(f.ctx, a)
	f.Check(err)
	return outcome
}

func background(f *Fixture) {
	o := f.run(guest.Run{Command: `read a; echo "got $a"; read b; echo "then $b"; exit 4`, Input: true, Patience: time.Millisecond})
	equal(f, o.End, guest.StillRunning)
	o = f.attend(guest.Attend{ID: o.ID, Input: "one\n", Wait: patience, Eager: true})
	equal(f, o, guest.Outcome{End: guest.StillRunning, ID: o.ID, Output: "got one\n", Busy: o.Busy})
	equal(f, f.attend(guest.Attend{ID: o.ID, Input: "two\n", Wait: patience}),
		guest.Outcome{End: guest.Exited, ID: o.ID, Exit: 4, Output: "then two\n"})
	_, err := f.guest().Attend(f.ctx, guest.Attend{ID: o.ID, Input: "three\n"})
	f.refused(err, "input_refused")
	_, err = f.guest().Attend(f.ctx, guest.Attend{ID: "none"})
	f.refused(err, "not_found")
}

func killBackground(f *Fixture) {
	line := f.lifeline()
	o := f.run(guest.Run{Command: line.hold + "sleep 300", Patience: time.Millisecond})
	line.awaitHeld()
	equal(f, f.attend(guest.Attend{ID: o.ID, Kill: true}).End, guest.Killed)
	line.awaitDropped()
}

// Each command ends only once all have begun.
func sideBySide(f *Fixture) {
	const count = 6
	client := f.guest()
	var all errgroup.Group
	outputs := make([]guest.Outcome, count)
	for i := range count {
		all.Go(func() (err error) {
			outputs[i], err = client.Run(f.ctx, guest.Run{
				Command: fmt.Sprintf(`: >here%d; until set -- here*; (($# == %d)); do sleep 0.02; done; echo %[1]d`, i, count),
			})
			return err
		})
	}
	f.Check(all.Wait())
	for i, o := range outputs {
		equal(f, o.Output, fmt.Sprintln(i))
	}
}
