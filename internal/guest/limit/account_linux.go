package limit

import (
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// crowd is how many runnable processes a command may have at full priority.
const crowd = 64

// Account is what the watchdog knows of one command. Its lock guards all of it.
type Account struct {
	Command
	w *Watchdog

	began         time.Time // zero while the shell waits for its command
	ended, killed bool
	members       []process
	missed        int // looks in a row that found no member

	threads   int64
	cpu, seen time.Duration // in all, and of the members at the last look
	reported  time.Duration // cpu, at the last Busy
	active    time.Time     // when it last used the processor

	memory, pids trend
	wrote        int64 // at the last walk
}

// Admit starts the account of a process that was forked from the Thread.
func (w *Watchdog) Admit(c Command) *Account {
	if w.thread.plan.Cgroup == "v2" || w.thread.plan.Shared { // there the guest shares the cap, and the kernel kills
		_ = put("/proc/"+strconv.Itoa(c.Pid)+"/oom_score_adj", "1000")
	}
	if w.countsForks {
		most := uint64(w.limits.PidsCap())
		// This fails if a lower limit is in force already.
		_ = unix.Prlimit(c.Pid, unix.RLIMIT_NPROC, &unix.Rlimit{Cur: most, Max: most}, nil)
	}
	a := &Account{Command: c, w: w}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.accounts[c.Mark] = a
	return a
}

// Begin says that the process is about to be given its command.
func (a *Account) Begin() {
	a.w.disk.awaitStamps()
	a.w.mu.Lock()
	defer a.w.mu.Unlock()
	a.began = time.Now()
	a.active = a.began
	a.w.lookIn(quick)
}

// End says that the first process has ended. A breach that came too late for
// the last look is found before it returns.
func (a *Account) End() {
	w := a.w
	w.mu.Lock()
	a.ended, a.active = true, time.Now()
	ran := !a.began.IsZero()
	if ran && time.Since(a.began) > quick {
		w.inspect()
	}
	w.mu.Unlock()
	if ran {
		w.checkDisk(true)
	}
}

// Busy reports whether the command has used the processor since the last call.
func (a *Account) Busy() bool {
	a.w.mu.Lock()
	defer a.w.mu.Unlock()
	a.w.census()
	busy := a.cpu > a.reported
	a.reported = a.cpu
	return busy
}

// census sorts the processes into accounts, and reports whether any was busy.
func (w *Watchdog) census() (busy bool) {
	self, owners, unmarked := os.Getpid(), map[int]*Account{}, map[int]process{}
	for _, a := range w.accounts {
		a.members = nil
	}
	pids := numbers("/proc")
	// The host has many processes, so of the unmarked only newcomers are read.
	strangers := make(map[int]bool, len(w.strangers))
	for _, pid := range pids {
		a := w.accounts[process{pid: pid}.mark()]
		if pid == self || a == nil && w.strangers[pid] {
			strangers[pid] = true
		} else if p, ok := readProcess(pid); ok && a != nil {
			owners[pid] = a
			a.add(p)
		} else if ok {
			unmarked[pid] = p
		}
	}
	// A nested sandbox gives its commands marks of its own.
	for pid, p := range unmarked {
		above := p.parent
		for hops := 0; unmarked[above].pid != 0 && hops < len(unmarked); hops++ {
			above = unmarked[above].parent
		}
		switch a := owners[above]; {
		case a != nil:
			a.add(p)
		case w.site.Alone && p.parent != 0: // one without a parent was sent in by the host
			w.accounts[strayMark].add(p)
		default:
			strangers[pid] = true
		}
	}
	w.strangers = strangers
	now := time.Now()
	for _, a := range w.accounts {
		busy = a.tally(now) || busy
	}
	return busy
}

// dying reports whether a killed command has yet to let go of what it held.
func (a *Account) dying() bool {
	return a.killed && slices.ContainsFunc(a.members, func(p process) bool { return !p.dead })
}

// suspect reports whether there is a command that could answer for a breach.
func (a *Account) suspect() bool {
	return !a.began.IsZero() && (a.Mark != strayMark || len(a.members) > 0)
}

func (a *Account) add(p process) { a.members = append(a.members, p) }

func (a *Account) tally(now time.Time) (busy bool) {
	var cpu time.Duration
	running := 0
	a.threads = 0
	for _, p := range a.members {
		cpu += p.cpu
		a.threads += int64(p.threads)
		if p.running {
			running++
		}
	}
	if running > crowd && !a.w.thread.held[CPUs] { // or they would starve the guest
		for _, p := range a.members {
			_ = unix.Setpriority(unix.PRIO_PROCESS, p.pid, 19) // it may have ended
		}
	}
	if a.missed++; len(a.members) > 0 {
		a.missed = 0
	}
	// The sum falls when an orphan ends and takes its time with it.
	if busy = cpu != a.seen; busy && len(a.members) > 0 {
		a.cpu, a.active = a.cpu+max(cpu-a.seen, 1), now
	}
	a.seen = cpu
	return busy
}

// trend is an amount and how much it has grown of late.
type trend struct{ level, growth int64 }

// set takes a new level. Growth stays within it, as an earlier level may have counted shared pages twice.
func (t *trend) set(level int64) {
	t.level, t.growth = level, min(level, t.growth+max(0, level-t.level))
}

// fade lets time pass, whether or not a new level is taken.
func (t *trend) fade(passed time.Duration) {
	t.growth = int64(float64(t.growth) * math.Exp2(-float64(passed)/float64(halfLife)))
}

// blame chooses the command that has grown most, so that a steady server does
// not die for a newcomer's greed. But one that asks for little is not to blame
// for another that has taken nearly all.
func blame(suspects []*Account, limit int64, of func(*Account) trend) *Account {
	grower := most(suspects, func(a *Account) int64 { return of(a).growth })
	if grower == nil || of(grower).level >= limit/8 {
		return grower
	}
	return most(suspects, func(a *Account) int64 { return of(a).level })
}

// most returns the account with the highest score, and of equals the newest.
func most(accounts []*Account, score func(*Account) int64) (top *Account) {
	for _, a := range accounts {
		if top == nil || score(a) > score(top) || score(a) == score(top) && a.began.After(top.began) {
			top = a
		}
	}
	return top
}
