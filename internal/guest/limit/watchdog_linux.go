package limit

import (
	"fmt"
	"math"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// The watchdog looks this often while commands work, and this seldom while they sleep.
	quick, slow = 25 * time.Millisecond, 500 * time.Millisecond
	// halfLife is how soon growth stops counting against a command.
	halfLife = 2 * time.Second
	// strayMark is the account of processes that belong to no known command.
	strayMark = 1
)

// Watchdog kills the command that passes a limit. It rests while there are none.
type Watchdog struct {
	limits      Limits
	site        Site
	thread      *Thread
	countsForks bool // RLIMIT_NPROC counts the sandbox's processes alone
	disk        disk
	retire      func()

	mu        sync.Mutex
	accounts  map[uint64]*Account
	strangers map[int]bool
	timer     *time.Timer
	due       time.Time // zero at rest
	pause     time.Duration
	looked    time.Time
	pinned    time.Time
	memory    memory
}

// NewWatchdog watches the commands that are forked from a thread. stray hears
// of each breach by processes that belong to no known command.
func NewWatchdog(thread *Thread, site Site, stray func(limit, amount string)) (*Watchdog, error) {
	w := &Watchdog{
		limits: thread.plan.Limits, site: site, thread: thread, countsForks: site.Alone && !thread.plan.Shared && countsByNamespace(),
		retire: sync.OnceFunc(func() { close(thread.retired) }), pause: quick,
	}
	strays := Command{Mark: strayMark, Kill: stray}
	w.accounts = map[uint64]*Account{strayMark: {Command: strays, w: w, began: time.Now()}}
	w.timer = time.AfterFunc(math.MaxInt64, w.look)
	return w, w.disk.open(site.Folders, w.limits.Disk)
}

// countsByNamespace reports whether this is Linux 5.14 or later.
func countsByNamespace() bool {
	var system unix.Utsname
	var major, minor int
	_ = unix.Uname(&system) // without it the version is too low
	_, _ = fmt.Sscanf(unix.ByteSliceToString(system.Release[:]), "%d.%d", &major, &minor)
	return major > 5 || major == 5 && minor >= 14
}

// Close ends the thread, which has to leave its cgroups before they can go.
func (w *Watchdog) Close() { w.retire() }

// Enforcement says, in a line for each limit, how large it is and what holds it.
func (w *Watchdog) Enforcement() (lines []string) {
	for _, name := range names {
		amount, how := w.limits.amount(name), "by the watchdog"
		switch {
		case name == Disk:
			amount = size(w.disk.allowance())
		case name == CPUs && !w.limits.Throttles():
			how = "not enforced, as that is every core"
		case w.thread.held[name]:
			how = "by cgroup " + w.thread.plan.Cgroup
		case name == CPUs && w.thread.cores != nil:
			amount, how = fmt.Sprint(w.thread.cores.Count()), "by affinity"
		case name == CPUs:
			how = "not enforced"
		}
		lines = append(lines, name+": "+amount+", "+how)
	}
	return lines
}

// lookIn brings the next look forward. The lock is held.
func (w *Watchdog) lookIn(pause time.Duration) {
	if due := time.Now().Add(pause); w.due.IsZero() || due.Before(w.due) {
		w.due, w.pause = due, pause
		w.timer.Reset(pause)
	}
}

func (w *Watchdog) look() {
	w.mu.Lock()
	began, pause := time.Now(), min(2*w.pause, slow)
	if w.inspect() { // a large census may take a twentieth of the time
		pause = min(max(quick, 20*time.Since(began)), slow/2)
	}
	w.due = time.Time{}
	for _, a := range w.accounts {
		if a.ended || a.suspect() {
			w.lookIn(pause)
		}
	}
	w.mu.Unlock()

	// A walk can be long, and the next look does not wait for it.
	if w.checkDisk(false) {
		w.forget()
	}
}

// forget drops the commands that are over. One look can miss a process that forks and exits.
func (w *Watchdog) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for mark, a := range w.accounts {
		if a.ended && a.missed > 1 {
			delete(w.accounts, mark)
		}
	}
}

// suspects leaves out those that have been killed already.
func (w *Watchdog) suspects() (all []*Account) {
	for _, a := range w.accounts {
		if a.suspect() && !a.killed {
			all = append(all, a)
		}
	}
	return all
}

// inspect holds all limits but the disk's, and reports whether a command was busy.
func (w *Watchdog) inspect() (busy bool) {
	busy = w.census()
	passed := time.Since(w.looked)
	w.looked = time.Now()
	var threads int64
	for _, a := range w.suspects() {
		a.memory.fade(passed)
		a.pids.fade(passed)
		a.pids.set(a.threads)
		if a.cpu > w.limits.CPUTime {
			w.punish(a, CPUTime, w.limits.amount(CPUTime))
		} else {
			threads += a.threads
		}
	}
	if limit := int64(w.limits.Pids); threads > limit {
		w.punish(blame(w.suspects(), limit, func(a *Account) trend { return a.pids }), Pids, w.limits.amount(Pids))
	}
	w.checkMemory(busy)

	repin := w.thread.cores != nil && busy && time.Since(w.pinned) > slow
	for _, a := range w.accounts {
		for _, p := range a.members {
			if a.killed { // what has lost its mark, or was forked meanwhile
				_ = unix.Kill(p.pid, unix.SIGKILL)
			} else if repin {
				w.pinned = w.looked
				w.thread.repin(p.pid)
			}
		}
	}
	if strays := w.accounts[strayMark]; len(strays.members) == 0 {
		strays.killed, strays.cpu = false, 0
	}
	return busy
}

func (w *Watchdog) punish(a *Account, limit, amount string) {
	if a != nil {
		a.killed = true
		a.Kill(limit, amount)
	}
}
