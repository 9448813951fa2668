//go:build tmux

// Package tui tests the terminal UI in a real terminal.
package tui

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var shots = flag.String("shots", "", "save some screens, with their escape codes, in this folder")

var say, bash = modeltest.Say, rig.Bash

// terminal is a tmux server of its own, with one window that has a shell.
type terminal struct {
	*rig.Rig
	socket string
}

func open(r *rig.Rig, width, height int) *terminal {
	r.T.Helper()
	dir, err := os.MkdirTemp("", "tmux") // a socket's path has to be short
	r.Check(err)
	u := &terminal{r, filepath.Join(dir, "s")}
	r.Env = append(r.Env, "PATH="+filepath.Dir(rig.Program)+":"+filepath.Join(r.Home, "bin")+":"+os.Getenv("PATH"))
	r.Write("../tmux.conf", "set -g status off\nset -g history-limit 20000\nset -g set-clipboard on\n")
	u.tmux("-f", filepath.Join(r.Home, "tmux.conf"), "new-session", "-d", "-x", fmt.Sprint(width), "-y", fmt.Sprint(height), "env PS1='$ ' bash --norc")
	r.T.Cleanup(func() {
		pane := strings.TrimSpace(u.tmux("display", "-p", "#{pane_pid}"))
		running := append(strings.Fields(r.Sh("cat /proc/"+pane+"/task/"+pane+"/children")), pane)
		u.tmux("kill-server")
		for _, pid := range running {
			r.Until("the program has ended with its terminal", func() bool {
				stat, err := os.ReadFile("/proc/" + pid + "/stat")
				return err != nil || strings.Contains(string(stat), ") Z ")
			})
		}
		r.Check(os.RemoveAll(dir))
	})
	u.see("$")
	return u
}

// start opens the UI in a terminal of the usual size.
func start(r *rig.Rig, args string) *terminal {
	r.T.Helper()
	u := open(r, 80, 24)
	u.run(args)
	return u
}

func (u *terminal) run(args string) {
	u.T.Helper()
	u.enter("belay " + args)
	u.until("the editor shows", func() bool { return strings.Contains(u.cursorRow(), ">") })
}

func (u *terminal) tmux(args ...string) string {
	u.T.Helper()
	return u.StartProgram("tmux", append([]string{"-u", "-S", u.socket}, args...)...).Wait(0).Stdout
}

func (u *terminal) write(text string)    { u.tmux("send-keys", "-l", "--", text) }
func (u *terminal) press(keys ...string) { u.tmux(append([]string{"send-keys"}, keys...)...) }

func (u *terminal) enter(text string) {
	u.write(text)
	u.press("Enter")
}

func (u *terminal) paste(text string) {
	u.Write("../pasted", text)
	u.tmux("load-buffer", filepath.Join(u.Home, "pasted"), ";", "paste-buffer", "-p")
}

func (u *terminal) screen() string { return u.tmux("capture-pane", "-p") }

// all is the scrollback and the screen.
func (u *terminal) all() string { return u.tmux("capture-pane", "-p", "-S", "-") }

func (u *terminal) coloured() string { return u.tmux("capture-pane", "-p", "-e", "-S", "-") }

func (u *terminal) cursorRow() string {
	y := strings.TrimSpace(u.tmux("display", "-p", "#{cursor_y}"))
	return strings.TrimSpace(u.tmux("capture-pane", "-p", "-S", y, "-E", y))
}

func (u *terminal) until(what string, holds func() bool) {
	u.T.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(40 * time.Millisecond) {
		if time.Now().After(deadline) {
			u.T.Fatalf("waited in vain until %s:\n%s", what, u.all())
		}
	}
}

// see waits until the screen has all of the parts.
func (u *terminal) see(parts ...string) {
	u.T.Helper()
	u.until(fmt.Sprintf("%q show", parts), func() bool {
		screen := u.screen()
		for _, part := range parts {
			if !strings.Contains(screen, part) {
				return false
			}
		}
		return true
	})
}

func (u *terminal) gone(part string) {
	u.T.Helper()
	u.until(fmt.Sprintf("%q has gone", part), func() bool { return !strings.Contains(u.screen(), part) })
}

func (u *terminal) drafted(text string) {
	u.T.Helper()
	u.until(fmt.Sprintf("the editor has %q", text), func() bool { return u.cursorRow() == "> "+text })
}

// turns waits until so many turns have been concluded.
func (u *terminal) turns(n int) {
	u.T.Helper()
	u.until(fmt.Sprint("turn ", n, " has ended"), func() bool { return strings.Count(u.all(), "\n■ ") == n })
}

func (u *terminal) leave() {
	u.T.Helper()
	u.enter("/exit")
	u.until("the shell is back", func() bool { return u.cursorRow() == "$" })
}

func (u *terminal) shot(name string) {
	if *shots != "" {
		name = strings.ReplaceAll(u.T.Name(), "/", "-") + "-" + name
		u.Check(os.WriteFile(filepath.Join(*shots, name), []byte(u.tmux("display", "-p", "#{pane_width}")+u.tmux("capture-pane", "-p", "-e")), 0o644))
	}
}

// held is a reply that waits until release is called.
func held(step modeltest.Step) (_ modeltest.Step, release func()) {
	released := make(chan struct{})
	return func(req modeltest.Request) modeltest.Answer {
		select {
		case <-released:
		case <-req.Context.Done():
		}
		return step(req)
	}, func() { close(released) }
}

func (u *terminal) asked(n int) {
	u.T.Helper()
	u.until(fmt.Sprint("the model has had request ", n), func() bool { return len(u.Model.Requests()) >= n })
}

// both runs a test on this machine, and against a server. The test calls ready once it has set its rig up.
func both(t *testing.T, files map[string]string, test func(t *testing.T, r *rig.Rig, ready func())) {
	t.Parallel()
	for _, where := range []string{"local", "server"} {
		t.Run(where, func(t *testing.T) {
			t.Parallel()
			r := rig.NewRepo(t, files)
			test(t, r, func() {
				if where == "server" {
					r.Env = append(r.Env, r.Serve().Variables()...)
				}
			})
		})
	}
}
