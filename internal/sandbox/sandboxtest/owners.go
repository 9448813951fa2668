package sandboxtest

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/guest/files"
)

// claim reports whether the guest is usable.
func (f *Fixture) claim(c guest.Claim) bool {
	f.Helper()
	usable, err := f.guest().Claim(f.ctx, c)
	f.Check(err)
	return usable
}

// takeOver makes the fixture the guest's new owner, on a new connection.
func (f *Fixture) takeOver(c guest.Claim) bool {
	f.Helper()
	box, err := f.backend.Attach(f.Spec)
	f.Check(err)
	old := f.Box
	f.Box = box
	f.Check(box.Populate())
	f.Check(box.Withhold())
	usable := f.claim(c)
	if old != nil { // it is fenced, and even its Stop does nothing
		_, err := old.Guest().Run(f.ctx, guest.Run{Command: "true"})
		equal(f, errors.Is(err, guest.ErrLost), true)
		f.Check(old.Stop())
	}
	return usable
}

func (f *Fixture) restore() {
	f.Helper()
	f.Check(f.guest().Restore(f.ctx, nil, nil, func(guest.Visit) error { return nil }))
}

// changes scans for the event after seq, and lists what was written or deleted.
func (f *Fixture) changes(seq int64) string {
	f.Helper()
	var all []string
	f.Check(f.guest().At(seq).Scan(f.ctx, nil, func(t guest.Touch, _ io.Reader) error {
		if t.Kind == guest.Written || t.Kind == guest.Gone {
			all = append(all, string(t.Kind)+" "+string(t.Path))
		}
		return nil
	}))
	slices.Sort(all)
	return strings.Join(all, ", ")
}

// output is the path of a file in the outputs, as commands see it, quoted.
func (f *Fixture) output(name string) string {
	return guest.Quote(f.backend.Paths(f.Spec).Outputs + "/" + name)
}

func (f *Fixture) awaitMeeting(name string) {
	f.Helper()
	f.until(name+" is there", func() bool {
		_, err := os.Stat(f.meetingFile(name))
		return err == nil
	})
}

// awaitSignal is a command that waits for signal.
func (f *Fixture) awaitSignal() string {
	return "for _ in {1..3000}; do [[ -e ~/" + meeting + "/signal ]] && break; sleep 0.02; done; "
}

func (f *Fixture) signal() { f.Write(f.meetingFile("signal"), "") }

func keyedRequest(f *Fixture) {
	f.claim(guest.Claim{Lease: patience})
	run, first := guest.Run{Command: "echo once >>log; : >~/" + meeting + "/begun; " + f.awaitSignal() + "echo result; exit 5"}, f.guest()
	var running errgroup.Group
	running.Go(func() error {
		_, err := first.Keyed("call").Run(f.ctx, run)
		return err
	})
	f.awaitMeeting("begun")
	f.Check(first.Close())
	equal(f, errors.Is(running.Wait(), guest.ErrLost), true)
	f.takeOver(guest.Claim{})
	f.signal()
	for range 2 {
		o, err := f.guest().Keyed("call").Run(f.ctx, run)
		f.Check(err)
		equal(f, o, guest.Outcome{End: guest.Exited, Exit: 5, Output: "result\n"})
		_, err = f.guest().Keyed("write").Write(f.ctx, files.WriteArgs{Path: "new", Content: "first\n"})
		f.Check(err)
		f.Sh("echo more >>new")
	}
	f.Prints("cat log new", "once\nfirst\nmore\nmore")
}

func claim(f *Fixture) {
	line := f.lifeline()
	equal(f, f.claim(guest.Claim{}), false)
	f.restore()
	f.Sh(line.hold)
	line.awaitHeld()
	for range 2 { // from the owner that started it, and from one that attached
		equal(f, f.takeOver(guest.Claim{}), true)
		line.checkHeld()
	}
	f.Prints("ls", "file")
}

func epochs(f *Fixture) {
	f.claim(guest.Claim{Lease: patience, Epoch: 1})
	f.takeOver(guest.Claim{Lease: patience, Epoch: 3})
	stale, err := f.backend.Dial(f.Spec)
	f.Check(err)
	_, err = stale.Claim(f.ctx, guest.Claim{Epoch: 2})
	equal(f, errors.Is(err, guest.ErrLost), true)
	_, err = f.guest().Run(f.ctx, guest.Run{Command: "true"})
	f.Check(err)
}

func lease(f *Fixture) {
	line := f.lifeline()
	f.orphan(line.hold)
	line.awaitHeld()
	f.takeOver(guest.Claim{Lease: 50 * time.Millisecond})
	time.Sleep(100 * time.Millisecond) // it runs only once the owner is gone
	f.Prints("echo alive", "alive")
	f.Check(f.guest().Close())
	line.awaitDropped()
}

func uncommittedScan(f *Fixture) {
	f.claim(guest.Claim{})
	f.restore()
	f.Sh("echo new >new; rm file; sleep 0.05") // a file that has only just changed is reported twice
	const want = "gone file, written new"
	equal(f, f.changes(7), want)
	f.takeOver(guest.Claim{Committed: 3})
	equal(f, f.changes(7), want)
	f.takeOver(guest.Claim{Committed: 8})
	equal(f, f.changes(9), "")
}

func salvage(f *Fixture) {
	f.Write(filepath.Join(f.Spec.Project, "untouched"), "")
	f.Write(filepath.Join(f.Spec.Project, "doomed"), "")
	f.restore()
	f.Sh("echo known >known; sleep 0.05")
	_, err := f.guest().Keyed("call").Run(f.ctx, guest.Run{Command: "echo half >new; rm known doomed; echo more >>file; echo so far"})
	f.Check(err)
	f.Check(f.guest().Close()) // an orderly stop would erase the output
	f.Stop()
	printed, intact := f.backend.Remains(f.Spec, "call")
	_, noBootID := os.Stat("/proc/sys/kernel/random/boot_id")
	equal(f, printed, "so far\n")
	equal(f, intact, noBootID == nil)
	printed, _ = f.backend.Remains(f.Spec, "another")
	equal(f, printed, "")

	f.Spec.Salvage = true
	f.Check(f.guest().Salvage(f.ctx, nil, []string{"known"}, nil))
	equal(f, f.changes(1), "gone doomed, gone known, written file, written new")
	f.Prints("cat new", "half")
}

func evict(f *Fixture) {
	f.Check(f.backend.Evict(f.ctx, f.Spec)) // there is none yet
	line := f.lifeline()
	f.orphan(line.hold)
	line.awaitHeld()
	f.Check(f.backend.Evict(f.ctx, f.Spec))
	line.awaitDropped()
	_, err := f.backend.Attach(f.Spec)
	equal(f, err != nil, true)
}

func clone(f *Fixture) {
	const kept = `cache/a ~/a "${TMPDIR-/tmp}/a"`
	f.Sh("mkdir cache; echo first | tee new " + kept + "; rm file")
	twin := newFixture(f.T, f.backend)
	twin.Spec, twin.Spec.Dir, twin.Spec.Kept = f.Spec, f.Spec.Dir+"-twin", []string{"cache"}
	f.Check(f.backend.Clone(f.Spec, twin.Spec))
	twin.Prints("ls; cat "+kept, "cache\nfile\nfirst\nfirst\nfirst")
	twin.Sh("echo second | tee " + kept)
	f.Prints("cat "+kept, "first\nfirst\nfirst")
}

func relayedPorts(f *Fixture) {
	f.Spec.Ports = []int{443, 3128}
	f.claim(guest.Claim{})
	for port, number := range map[int]string{443: "443", 3128: "3128"} {
		o := f.run(guest.Run{Command: "exec 3<>/dev/tcp/127.0.0.1/" + number + "; echo ping >&3; cat <&3", Patience: time.Millisecond})
		got, conn, err := f.guest().Accept()
		f.Check(err)
		equal(f, got, port)
		_, err = io.CopyN(conn, conn, int64(len("ping\n")))
		f.Check(errors.Join(err, conn.Close()))
		equal(f, o.Output+f.attend(guest.Attend{ID: o.ID, Wait: patience}).Output, "ping\n")
	}
	f.Fails(": <>/dev/tcp/127.0.0.1/3129")
}

func calls(f *Fixture) {
	f.provideProbe()
	for _, name := range []string{"box", strings.Repeat("long", 30), "box"} {
		f.Stop()
		f.Spec.Dir = filepath.Join(filepath.Dir(f.Spec.Dir), name)
		spec := f.Spec
		f.Cleanup(func() {
			f.Stop()
			f.Check(f.backend.Discard(f.ctx, spec))
		})
		f.claim(guest.Claim{})
		o := f.run(guest.Run{Command: f.probe("call", "ping"), Patience: time.Millisecond})
		port, conn, err := f.guest().Accept()
		f.Check(err)
		equal(f, port, guest.CallPort)
		_, err = io.Copy(conn, conn)
		f.Check(errors.Join(err, conn.Close()))
		equal(f, o.Output+f.attend(guest.Attend{ID: o.ID, Wait: patience}).Output, "ping")
	}
}
