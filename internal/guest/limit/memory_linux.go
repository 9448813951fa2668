package limit

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// memory is what the watchdog remembers of it between looks.
type memory struct {
	// excused is what a killed command has left in /dev/shm, with room for the
	// next to remove it. It stands in for the limit while it is the greater.
	excused int64
	shm     int64 // in /dev/shm
	kills   int64 // by the kernel
	dying   bool  // a killed command has yet to give its memory back
}

func (w *Watchdog) checkMemory(busy bool) {
	m := &w.memory
	kills, waiting := w.thread.starved()
	shm, suspects, wasDying := w.shmUsed(), w.suspects(), m.dying
	m.dying = false
	for _, a := range w.accounts {
		m.dying = m.dying || a.dying()
	}
	starved := (waiting || kills > m.kills) && !m.dying && !wasDying
	room := shm + w.limits.memoryMargin()/2
	if m.excused = min(m.excused, room); m.dying || wasDying {
		m.excused = room
	}
	added := shm - m.shm
	m.kills, m.shm = kills, shm

	// This sum is cheap, and can only be too high.
	_, bound := systemMemory()
	for _, a := range suspects {
		for _, p := range a.members {
			bound += p.resident
		}
	}
	limit := max(w.limits.Memory, m.excused)
	if !starved && (bound <= limit || !busy && added <= 0) {
		for _, a := range suspects {
			if bound <= limit {
				a.memory.set(a.resident())
			}
		}
		return
	}
	used := w.measure(suspects)
	if used > limit && !starved { // a fork in the middle of a count makes pages count twice
		w.census()
		used = w.measure(suspects)
	}
	if used <= limit && !starved {
		return
	}
	offender := blame(suspects, limit, func(a *Account) trend { return a.memory })
	if offender != nil && added > offender.memory.growth { // in files that nobody holds open
		offender = most(suspects, lastActive)
	}
	m.dying = true
	w.punish(offender, Memory, w.limits.amount(Memory))
}

func lastActive(a *Account) int64 { return a.active.UnixNano() }

func (a *Account) resident() (bytes int64) {
	for _, p := range a.members {
		bytes += p.resident
	}
	return bytes
}

func (w *Watchdog) shmUsed() int64 {
	var fs unix.Statfs_t
	if w.site.Shm == "" || unix.Statfs(w.site.Shm, &fs) != nil {
		return 0
	}
	used := int64(fs.Blocks-fs.Bfree) * int64(fs.Bsize) //nolint:unconvert // not on every processor
	// System V segments outlive their processes too.
	segments, _ := os.ReadFile("/proc/sysvipc/shm")
	for line := range strings.Lines(string(segments)) {
		const rss = 14
		if columns := strings.Fields(line); len(columns) > rss {
			used += field(columns[rss], "")
		}
	}
	return used
}

// measure returns the memory that the kernel could not reclaim by dropping a
// cache. A page that several processes share counts once.
func (w *Watchdog) measure(accounts []*Account) int64 {
	var shm unix.Stat_t
	_ = unix.Stat(w.site.Shm, &shm) // without one, no file is on its device
	private, mapped, files, counted := int64(0), int64(0), w.memory.shm, map[inode]bool{}
	for _, a := range accounts {
		var ownPrivate, ownMapped, ownFiles int64
		byPid := map[int]process{}
		for _, p := range a.members {
			byPid[p.pid] = p
		}
		for _, p := range a.members {
			if parent := byPid[p.parent]; parent.virtual == p.virtual && parent.resident == p.resident && p.sharesMemory() {
				continue
			}
			anon, shared := p.pages()
			ownPrivate, ownMapped = ownPrivate+anon, ownMapped+shared
			for _, f := range p.openFiles() {
				if !f.inMemory || counted[f.inode] {
					continue
				}
				counted[f.inode], ownFiles = true, ownFiles+f.bytes
				if f.device != identify(&shm).device && (f.deleted || !w.site.Alone) {
					files += f.bytes
				}
			}
		}
		a.memory.set(ownPrivate + max(ownMapped, ownFiles))
		private, mapped = private+ownPrivate, mapped+ownMapped
	}
	// What is mapped may be those same files.
	return private + max(mapped, files)
}

// sharesMemory reports whether a process lives in its parent's memory, as after
// vfork. Where the kernel will not say, it is taken to.
func (p process) sharesMemory() bool {
	const kcmpVM = 1
	order, _, errno := unix.Syscall6(unix.SYS_KCMP, uintptr(p.pid), uintptr(p.parent), kcmpVM, 0, 0, 0)
	return errno != 0 || order == 0
}

// pages returns a process's part of the private and the shared memory that it maps.
func (p process) pages() (private, shared int64) {
	if text := read(p.file("smaps_rollup")); text != "" {
		return (field(text, "Pss_Anon:") + field(text, "SwapPss:")) << 10, field(text, "Pss_Shmem:") << 10
	}
	text := read(p.file("status")) // of a process that forbids the closer look
	return field(text, "RssAnon:") << 10, field(text, "RssShmem:") << 10
}
