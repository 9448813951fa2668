package sandbox_test

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/belay/belay/test/rig"
)

// processes lists those for which a file in /proc passes a test.
func processes(r *rig.Rig, file string, matches func(string) bool) (pids []int) {
	names, err := filepath.Glob("/proc/[0-9]*/" + file)
	r.Check(err)
	for _, name := range names {
		if content, err := os.ReadFile(name); err == nil && matches(string(content)) {
			pid, err := strconv.Atoi(filepath.Base(filepath.Dir(name)))
			r.Check(err)
			pids = append(pids, pid)
		}
	}
	return pids
}

// startDaemon runs a task until its second command has started a daemon.
func startDaemon(r *rig.Rig, flag string) (host *rig.Process, running func() bool) {
	name := rand.Text()
	r.Model.Add(rig.Bash("echo saved >note"), rig.Bash(`(set -m; (exec -c bash -c 'sleep 300; :' `+name+`) &); sleep 300`))
	host = r.Start("run", flag, "work")
	running = func() bool {
		return len(processes(r, "cmdline", func(args string) bool { return strings.HasSuffix(args, "\x00"+name+"\x00") })) > 0
	}
	r.Until("the daemon runs", running)
	return host, running
}

func TestNoProcessOutlivesTheHost(t *testing.T) {
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGKILL: -1} {
		t.Run(signal.String(), func(t *testing.T) {
			eachBackend(t, func(_ *testing.T, r *rig.Rig, flag string) {
				if signal == syscall.SIGKILL {
					r.Settings("lease: 1ms") // for which it waits for a new owner
				}
				host, running := startDaemon(r, flag)
				r.Check(host.Process.Signal(signal))
				host.Wait(status)
				r.Until("the daemon has ended", func() bool { return !running() })
			})
		})
	}
}

func killGuest(r *rig.Rig, host *rig.Process) {
	r.T.Helper()
	children := processes(r, "status", func(status string) bool {
		janitor := strings.HasPrefix(status, "Name:\tsh\n") // of its cgroups
		return strings.Contains(status, "\nPPid:\t"+strconv.Itoa(host.Process.Pid)+"\n") && !janitor
	})
	if len(children) != 1 {
		r.T.Fatalf("want the guest as the only child, got %v", children)
	}
	r.Check(syscall.Kill(children[0], syscall.SIGKILL))
}

func TestTaskOutlivesItsGuest(t *testing.T) {
	eachBackend(t, func(t *testing.T, r *rig.Rig, flag string) {
		host, running := startDaemon(r, flag)
		r.Model.Add(rig.Bash("cat note"), done)
		killGuest(r, host)
		host.Wait(0)
		rig.Contains(t, r.Told(2), "interrupted")
		rig.Contains(t, r.Told(3), "saved")
		r.Until("the daemon has ended", func() bool { return !running() })
	})
}

func TestTaskOutlivesAGuestThatIsKilledAsItStarts(t *testing.T) {
	eachBackend(t, func(t *testing.T, r *rig.Rig, flag string) {
		r.Model.Add(rig.Bash("echo saved >note"), done, rig.Bash("cat note"), done)
		r.Belay(0, "run", flag, "work")
		// With a pipe for its transcript, the next guest stops short once it has made its socket.
		dir := r.Sh(`cd "$BELAY_HOME"/data/tasks/*/` + strings.TrimPrefix(flag, "--sandbox=") + ` && rm -f guest.out guest.sock && mkfifo guest.out && printf %s "$PWD"`)
		r.Belay(0, "send", "last", "more")
		host := r.Start("resume", "last")
		r.Until("the guest is starting", func() bool {
			_, err := os.Stat(filepath.Join(dir, "guest.sock"))
			return err == nil
		})
		r.Check(os.Rename(filepath.Join(dir, "guest.out"), filepath.Join(dir, "pipe")))
		killGuest(r, host)
		host.Wait(0)
		rig.Contains(t, r.Told(3), "saved")
	})
}

func TestShellJoinsARunningTask(t *testing.T) {
	eachBackend(t, func(t *testing.T, r *rig.Rig, flag string) {
		host, _ := startDaemon(r, flag)
		rig.Equal(t, r.Belay(7, "shell", "last", "--", "bash", "-c", "cat note; exit 7").Stdout, "saved\n")
		r.Belay(0, "cancel", "last")
		host.Wait(130)
	})
}

func TestSandboxThatCannotStart(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, nil)
	// The limit is that of the new namespace, and ends with it.
	p := r.Command("bash", "-ec", `echo 0 >/proc/sys/user/max_user_namespaces; exec "$0" run work`, rig.Program)
	p.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	r.Check(p.Start())
	rig.Contains(t, p.Wait(1).Stderr, "the sandbox cannot start", "sudo sysctl user.max_user_namespaces=")
	rig.Equal(t, len(r.Model.Requests()), 0)

	r.Model.Add(rig.Bash("echo in $BELAY_SANDBOXED"), done)
	r.Belay(0, "resume", "last")
	rig.Contains(t, r.Told(1), "in native")
}
