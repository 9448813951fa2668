// Package limit holds a guest's commands to their share of the machine.
//
// A watchdog in the guest measures them and chooses which one dies, since the
// kernel would kill one process of any command. Cgroups, where the host could
// make them, throttle the processor and stop what outruns the watchdog.
package limit

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"time"
)

// The names of the limits.
const (
	Memory  = "memory"
	Disk    = "disk"
	Pids    = "pids"
	CPUs    = "cpus"
	CPUTime = "cpu-time"
)

var names = []string{Memory, Disk, Pids, CPUs, CPUTime}

// Limits bound what a guest's commands may use together. Zero is the default.
type Limits struct {
	Memory, Disk int64 // in bytes
	CPUs         float64
	Pids         int
	// CPUTime is for each command by itself, with all that it starts.
	CPUTime time.Duration
}

// OrDefault fills in the defaults. within is the memory that an enclosing
// cgroup allows, or zero.
func (l Limits) OrDefault(within int64) Limits {
	memory := machineMemory()
	if within > 0 {
		memory = min(memory, within)
	}
	return l.On(memory, runtime.NumCPU())
}

// On fills in the defaults for a machine of this size.
func (l Limits) On(memory int64, cores int) Limits {
	if cores > 2 {
		cores--
	}
	return Limits{
		Memory: cmp.Or(l.Memory, memory/2), Disk: cmp.Or(l.Disk, 20<<30), CPUs: cmp.Or(l.CPUs, float64(cores)),
		Pids: cmp.Or(l.Pids, 4096), CPUTime: cmp.Or(l.CPUTime, time.Hour),
	}
}

// memoryMargin is how far past the limit things may go, so that there is room
// for a command that empties a full /dev/shm.
func (l Limits) memoryMargin() int64 { return max(l.Memory/8, 64<<20) }

// MemoryCap is where the kernel steps in. It leaves room for what a command can take between
// two looks of the watchdog, as the kernel blames nobody for files in memory and kills a bystander.
func (l Limits) MemoryCap() int64 { return l.Memory + max(l.memoryMargin(), 256<<20) }

// ShmCap is the size of /dev/shm.
func (l Limits) ShmCap() int64 { return l.Memory + l.memoryMargin()/4 }

// PidsCap is where the kernel refuses to fork.
func (l Limits) PidsCap() int { return l.Pids + max(l.Pids/8, 64) }

// Throttles reports whether commands get less than all the cores.
func (l Limits) Throttles() bool { return l.CPUs < float64(runtime.NumCPU()) }

func (l Limits) amount(name string) string {
	switch name {
	case Memory:
		return size(l.Memory)
	case Disk:
		return size(l.Disk)
	case Pids:
		return strconv.Itoa(l.Pids)
	case CPUs:
		return fmt.Sprint(l.CPUs)
	}
	return l.CPUTime.String()
}

func size(bytes int64) string {
	n, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for ; n >= 1024 && len(units) > 1; n /= 1024 {
		units = units[1:]
	}
	return fmt.Sprint(math.Round(n*10)/10, " ", units[0])
}

// Plan is the limits, and the cgroups that the host has made for them.
type Plan struct {
	Limits
	// Cgroup names their version.
	Cgroup string
	// Joins maps each limit that they hold to the file by which a thread joins.
	Joins map[string]string
	// Events is the file that says when memory has run out.
	Events string
	// Shared says that the guest is in one cgroup with its commands, which a
	// container's engine has made. Quota says that this holds CPUs too.
	Shared, Quota bool
	// Uncounted says that this cgroup has no limit on processes.
	Uncounted bool
}

// Site is what a back end tells the watchdog of its sandbox.
type Site struct {
	// Folders are all that commands write to. Mounts below them do not count.
	Folders []string
	// Shm is the sandbox's own /dev/shm, if it has one.
	Shm string
	// Alone is set if the guest has its own process namespace and, unless Plan.Shared, its own users.
	Alone bool
}

// Command is a process with all its descendants, as the guest knows it.
type Command struct {
	// Pid is the first process, and Mark is the RLIMIT_LOCKS that all inherit.
	Pid  int
	Mark uint64
	// Kill kills it for passing the named limit.
	Kill func(limit, amount string)
}
