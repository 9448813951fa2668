package sandboxtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
)

const (
	// linger keeps a command that has passed a limit alive to be caught.
	linger = "; sleep 20"
	spin   = "while ((SECONDS < 20)); do :; done"
)

var systemCases = cases{
	"memory hog":    stopped("memory", "128 MiB", "PROBE heap 512"),
	"memfd hog":     stopped("memory", "128 MiB", "PROBE memfd 512"),
	"process storm": stopped("pids", "100", "for _ in {1..600}; do sleep 20 & done 2>&-; wait"),
	"disk filler":   stopped("disk", "32 MiB", "head -c 300MB /dev/zero >big"+linger),
	"hidden filler": stopped("disk", "32 MiB", "(head -c 100MB /dev/zero >~/big &)"+linger),
	"deleted file":  stopped("disk", "32 MiB", "exec 3>big; rm big; head -c 100MB /dev/zero >&3"+linger),
	"busy storm":    stopped("pids", "100", "for _ in {1..200}; do ("+spin+") & done 2>&-; wait"),
	"busy loop":     stopped("cpu-time", "1s", spin),
	"busy children": stopped("cpu-time", "1s", "while ((SECONDS < 20)); do (for _ in {1..2000}; do :; done); done"),

	"honest memory":     honestMemory,
	"steady server":     steady("heap", 1),
	"steady workers":    steady("spawn", 3),
	"full disk":         fullDisk,
	"background breach": backgroundBreach,
	"limits alone":      limitsWithoutHost,
	"busy":              busy,
	"cores":             cores,
	"cgroups":           cgroupsGo,
}

var small = guest.Limits{Memory: 128 << 20, Disk: 32 << 20, Pids: 100}

// overLimit checks that a command is killed for a breach of its own, and no other is.
func (f *Fixture) overLimit(limit, amount, command string) {
	f.Helper()
	o := f.run(guest.Run{Command: command})
	equal(f, o.End, guest.OverLimit)
	if len(o.Breaches) != 1 || !strings.HasPrefix(command, strings.TrimSuffix(o.Breaches[0].Command, "...")) {
		f.Fatalf("%s: want one breach, got %+v", command, o)
	}
	equal(f, o.Breaches[0], guest.Breach{Limit: limit, Amount: amount, Command: o.Breaches[0].Command, Own: true})
}

// stopped checks that an offender dies with its daemons, and nothing else does.
func stopped(limit, amount, offender string) func(*Fixture) {
	return func(f *Fixture) {
		if f.Spec.Limits = small; limit == "cpu-time" {
			f.Spec.Limits.CPUTime = time.Second
		}
		line, beside := f.lifeline(), newFixture(f.T, f.backend)
		work := beside.run(guest.Run{Command: beside.awaitSignal() + "echo finished", Patience: time.Millisecond})
		innocent := f.run(guest.Run{Command: "read -r; echo unharmed", Input: true, Patience: time.Millisecond})

		f.overLimit(limit, amount, line.hold+strings.Replace(offender, "PROBE", f.probe(), 1))
		line.awaitDropped()
		equal(f, f.attend(guest.Attend{ID: innocent.ID, Input: "\n", Wait: patience}), guest.Outcome{End: guest.Exited, ID: innocent.ID, Output: "unharmed\n"})
		f.Prints("rm -f big; echo next", "next")
		beside.signal()
		equal(f, beside.attend(guest.Attend{ID: work.ID, Wait: patience}).Output, "finished\n")
	}
}

// holding starts hogs in the background, and waits until so many have their memory.
func (f *Fixture) holding(command string, hogs int) (id string) {
	f.Helper()
	o := f.run(guest.Run{Command: command, Patience: time.Millisecond})
	for printed := o.Output; strings.Count(printed, "holding") < hogs; printed += o.Output {
		if o = f.attend(guest.Attend{ID: o.ID, Wait: patience, Eager: true}); o.End != guest.StillRunning {
			f.Fatalf("%s: %+v", command, o)
		}
	}
	return o.ID
}

// Neither shared pages nor cached files add up to a breach.
func honestMemory(f *Fixture) {
	f.Spec.Limits.Memory = 128 << 20
	f.provideProbe()
	id := f.holding(f.probe("spawn", "70"), 3)
	f.Sh("head -c 220M /dev/zero >big; cksum big; rm big")
	equal(f, f.attend(guest.Attend{ID: id}).End, guest.StillRunning)
}

// steady checks that the command that grows is the offender, though a server holds more.
func steady(server string, hogs int) func(*Fixture) {
	return func(f *Fixture) {
		f.Spec.Limits = small
		f.provideProbe()
		id := f.holding(f.probe(server, "80"), hogs)
		f.Sh("sleep 3")
		f.overLimit("memory", "128 MiB", f.probe("heap", "70"))
		equal(f, f.attend(guest.Attend{ID: id}).End, guest.StillRunning)
	}
}

func fullShm(f *Fixture) {
	f.Spec.Limits = small
	f.overLimit("memory", "128 MiB", "head -c 512M /dev/zero >/dev/shm/big"+linger)
	f.Sh("sleep 0.1; rm /dev/shm/big")
	f.Sh("head -c 64M /dev/zero >/dev/shm/small; sleep 0.1")
}

func fullDisk(f *Fixture) {
	f.Spec.Limits = small
	f.overLimit("disk", "32 MiB", "head -c 60M /dev/zero >~/big"+linger)
	f.Sh("echo note >note; sleep 0.1")
	f.overLimit("disk", "32 MiB", "head -c 10M /dev/zero >~/more"+linger)
	f.Start()
	f.Sh("echo note >note; sleep 0.1")
	f.overLimit("disk", "32 MiB", "head -c 10M /dev/zero >~/most"+linger)
	f.Sh("rm ~/big ~/more ~/most")
	f.Sh("head -c 20M /dev/zero >~/small; sleep 0.1")
	f.overLimit("disk", "32 MiB", "head -c 16M /dev/zero >~/big"+linger)
}

// Only all the places together pass the limit.
func diskEverywhere(f *Fixture) {
	f.Spec.Limits = small
	f.Write(filepath.Join(f.Home, ".cache/go-build/a"), "")
	f.Sh("mkdir -p ~/.cache/go-build; for dir in . ~ /tmp /var/tmp ~/.cache/go-build; do head -c 6M /dev/zero >$dir/part; done; sleep 0.1")
	f.overLimit("disk", "32 MiB", "head -c 6M /dev/zero >"+f.output("part")+linger)
}

func backgroundBreach(f *Fixture) {
	f.Spec.Limits = small
	line := f.lifeline()
	o := f.run(guest.Run{Command: line.hold + f.awaitSignal() + f.probe("heap", "512"), Patience: time.Millisecond})
	line.awaitHeld()
	f.signal()
	line.awaitDropped()
	next := f.run(guest.Run{Command: "true"})
	if next.End != guest.Exited || len(next.Breaches) != 1 || next.Breaches[0].Own || next.Breaches[0].Limit != "memory" {
		f.Errorf("want the breach of another, got %+v", next)
	}
	equal(f, f.run(guest.Run{Command: "true"}), guest.Outcome{End: guest.Exited})
	equal(f, f.attend(guest.Attend{ID: o.ID, Wait: patience}).End, guest.OverLimit)
}

func limitsWithoutHost(f *Fixture) {
	f.Spec.Limits = small
	line := f.lifeline()
	f.orphan(line.hold + "(" + f.awaitSignal() + f.probe("heap", "512") + ") &")
	line.awaitHeld()
	f.signal()
	line.awaitDropped()
	f.takeOver(guest.Claim{})
	equal(f, len(f.run(guest.Run{Command: "true"}).Breaches), 1)
	equal(f, strings.HasPrefix(f.Box.Enforcement()[0], "memory: 128 MiB, by "), true)
}

func busy(f *Fixture) {
	o := f.run(guest.Run{Command: "read -r; ( (" + spin + ") & ); read -r", Input: true, Patience: time.Millisecond})
	look := guest.Attend{ID: o.ID, Wait: 50 * time.Millisecond}
	f.until("it rests", func() bool { return !f.attend(look).Busy })
	f.attend(guest.Attend{ID: o.ID, Input: "\n"})
	for range 3 { // by now only its orphan works
		f.until("it is busy", func() bool { return f.attend(look).Busy })
	}
}

func cores(f *Fixture) {
	f.Spec.Limits.CPUs = 0.5
	f.provideProbe()
	f.Start()
	if line := f.Box.Enforcement()[3]; strings.Contains(line, "container") {
		f.Prints("cat /sys/fs/cgroup/{cpu.max,cpu/cpu.cfs_quota_us} 2>&- | cut -d ' ' -f 1", "50000")
	} else if strings.Contains(line, "cgroup") {
		quota := f.Host("cat " + strings.Join(f.cgroups(), "/cpu.{max,cfs_quota_us} ") + "/cpu.{max,cfs_quota_us} 2>&- || true")
		equal(f, strings.TrimSuffix(quota, " 100000"), "50000")
	} else {
		equal(f, line, "cpus: 1, by affinity")
		f.Prints("nproc; "+f.probe("unpin"), "1\n1")
	}
	f.Spec.Limits.CPUs = float64(runtime.NumCPU())
	f.Start()
	f.Prints("nproc", fmt.Sprint(runtime.NumCPU()))
}

// cgroups lists those that were made for the sandbox's last guest.
func (f *Fixture) cgroups() []string {
	list, _ := os.ReadFile(filepath.Join(f.Spec.Dir, "guest.cgroups")) // missing if there are none
	return strings.Fields(string(list))
}

// However a guest ends, its commands and cgroups go.
func cgroupsGo(f *Fixture) {
	line := f.lifeline()
	for name, end := range map[string]func(){
		"stop":  func() { f.takeOver(guest.Claim{}); f.Stop() },
		"evict": func() { f.Check(f.backend.Evict(f.ctx, f.Spec)) },
		"lease": func() { f.takeOver(guest.Claim{}); f.Check(f.guest().Close()); f.Box = nil },
		"kill":  func() { f.killGuest(); f.Check(f.backend.Evict(f.ctx, f.Spec)) },
		"start": func() { f.killGuest(); f.Start(); f.Stop() },
	} {
		f.orphan(line.hold)
		line.awaitHeld()
		made := f.cgroups()
		for _, dir := range made {
			f.Host("test -d " + guest.Quote(dir))
		}
		end()
		line.awaitDropped()
		for _, dir := range made {
			f.until("the cgroups are gone after "+name, func() bool {
				_, err := os.Stat(dir)
				return err != nil
			})
		}
	}
}

// killGuest kills the process that listens on the sandbox's socket, or has the back end's test do it.
func (f *Fixture) killGuest() {
	f.Helper()
	if remote, ok := f.backend.(interface{ Kill(sandbox.Spec) error }); ok {
		f.Check(remote.Kill(f.Spec))
		return
	}
	dir, err := os.Open(f.Spec.Dir)
	f.Check(err)
	socket, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	f.Check(err)
	f.Check(unix.Connect(socket, &unix.SockaddrUnix{Name: fmt.Sprintf("/proc/self/fd/%d/guest.sock", dir.Fd())}))
	peer, err := unix.GetsockoptUcred(socket, unix.SOL_SOCKET, unix.SO_PEERCRED)
	f.Check(errors.Join(err, unix.Close(socket), dir.Close()))
	if peer.Pid <= 1 {
		f.Fatal("the guest is not among this test's processes")
	}
	f.Check(unix.Kill(int(peer.Pid), unix.SIGKILL))
}
