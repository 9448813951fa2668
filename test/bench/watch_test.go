//go:build linux

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// watch measures a running process, with all below it, while something is done. The peak is the sum of theirs.
func watch(pid int, do func()) (f figure) {
	for _, p := range family(pid) {
		f.cpu -= cpuTime(p)
		_ = os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", p), []byte("5"), 0) // the peak starts anew
	}
	began := time.Now()
	do()
	f.wall = time.Since(began)
	for _, p := range family(pid) {
		f.cpu, f.peak = f.cpu+cpuTime(p), f.peak+procField(p, "status", "VmHWM:")
	}
	f.cpu = max(0, f.cpu)
	return f
}

func family(pid int) []int {
	all := []int{pid}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		for _, word := range strings.Fields(readProc("%s", list)) {
			child, _ := strconv.Atoi(word)
			all = append(all, family(child)...)
		}
	}
	return all
}

// cpuTime is exact for the process itself, and in ticks of 10 ms for the children that have ended.
func cpuTime(pid int) time.Duration {
	var own unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &own) // as clock_getcpuclockid(3) names it
	spent, stat := time.Duration(own.Nano()), readProc("/proc/%d/stat", pid)
	if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(fields) > 14 {
		for _, field := range fields[13:15] {
			ticks, _ := strconv.Atoi(field)
			spent += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	return spent
}

// procField is the number after a label. A process that has ended has none.
func procField(pid int, file, label string) (n int) {
	_, rest, _ := strings.Cut(readProc("/proc/%d/%s", pid, file), label)
	_, _ = fmt.Sscan(rest, &n)
	return n
}

func readProc(format string, args ...any) string {
	data, _ := os.ReadFile(fmt.Sprintf(format, args...)) // the process may have ended
	return string(data)
}
