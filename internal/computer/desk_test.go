//go:build computer

package computer

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/act/acttest"
	"github.com/belay/belay/internal/computer/x11"
	"github.com/belay/belay/internal/config"
)

// python is Debian's, which has GTK.
const python = "/usr/bin/python3"

// desk is a driver, with what its programs have received.
type desk struct {
	*testing.T
	act.Driver
	kit   act.Kit
	place act.Place
	log   func() string
	// view is the latest.
	view string
	// env and users are for a display that stands for the user's: how to reach it, and how to tell each window what they do.
	env   []string
	users map[string]func(string)
	// manager is the process of its window manager.
	manager int
}

func (d *desk) check(err error) {
	d.Helper()
	if r, ok := errors.AsType[*act.Refusal](err); ok {
		d.Fatalf("%s: %s\n%s", r.Code, r.Message, r.View)
	} else if err != nil {
		d.Fatal(err)
	}
}

// open opens the driver, or another in its place.
func (d *desk) open() {
	d.Helper()
	if d.Driver != nil {
		d.place.Saved = d.Save()
		d.check(d.Close(true))
	}
	driver, err := d.kit.Open(d.Context(), d.place)
	d.check(err)
	d.Driver = driver
	d.Cleanup(func() { _ = driver.Close(false) })
}

// virtual is the display of a real sandbox, which has ~/ledger.py.
func virtual(t *testing.T, display config.Display) *desk {
	d := &desk{T: t, kit: Kit(display), place: acttest.Place(t)}
	program, err := os.ReadFile("testdata/ledger.py")
	d.check(errors.Join(err, d.place.Put(t.Context(), "~/ledger.py", bytes.NewReader(program))))
	d.log = func() string {
		var log strings.Builder
		d.check(d.place.Get(t.Context(), "~/log", &log))
		return log.String()
	}
	d.open()
	return d
}

func (d *desk) launch(title string, env ...string) string {
	d.Helper()
	d.do("launch", "command", fmt.Sprint(strings.Join(env, " "), " ", python, " ~/ledger.py ~/log ", title))
	return d.do("wait", "text", "Ready in "+title, "seconds", 60)
}

// start runs a program on the stand-in for the user's desktop.
func (d *desk) start(name string, args ...string) (io.Writer, *bufio.Reader) {
	d.Helper()
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.SysProcAttr = d.env, &syscall.SysProcAttr{Setpgid: true}
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	d.check(errors.Join(errIn, errOut, cmd.Start()))
	d.Cleanup(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM)
		_ = cmd.Wait()
	})
	return in, bufio.NewReader(out)
}

func (d *desk) line(from *bufio.Reader) string {
	d.Helper()
	line, err := from.ReadString('\n')
	d.check(err)
	return strings.TrimSpace(line)
}

func (d *desk) sh(line string) string {
	d.Helper()
	cmd := exec.Command("sh", "-c", line)
	cmd.Env = d.env
	out, err := cmd.Output()
	d.check(err)
	return string(out)
}

// users is an Xvfb that stands for the user's desktop, with a session's bus as that has one. Of its
// windows Ledger and Journal are granted. SecretSibling is of their program, and SecretBank of another.
func users(t *testing.T, manager bool) *desk {
	t.Parallel()
	number := 1000 + rand.IntN(50_000)
	dir, err := os.MkdirTemp("", "desk") // short enough for sockets
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	d := &desk{T: t, kit: Kit(config.Display{}), users: map[string]func(string){}}
	d.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8", "XDG_RUNTIME_DIR=" + dir, fmt.Sprint("DISPLAY=:", number),
		"GSETTINGS_BACKEND=memory", "GIO_USE_VFS=local", "XDG_CONFIG_HOME=" + dir}
	d.check(errors.Join(os.WriteFile(filepath.Join(dir, ".Xauthority"), x11.Authority([]byte("0123456789abcdef")), 0o600),
		os.Mkdir(filepath.Join(dir, "gtk-3.0"), 0o700),
		os.WriteFile(filepath.Join(dir, "gtk-3.0/settings.ini"), []byte("[Settings]\ngtk-enable-animations=0\n"), 0o600)))
	_, out := d.start("Xvfb", fmt.Sprint(":", number), "-screen", "0", "1280x720x24", "-auth", filepath.Join(dir, ".Xauthority"),
		"-noreset", "-nolisten", "unix", "-extension", "GLX", "-displayfd", "1")
	d.line(out)
	_, out = d.start("dbus-daemon", "--session", "--print-address", "--address=unix:dir="+dir)
	d.env = append(d.env, "DBUS_SESSION_BUS_ADDRESS="+d.line(out))
	if manager {
		_, out = d.start("sh", "-c", "echo $$; exec openbox --startup echo")
		d.manager, err = strconv.Atoi(d.line(out))
		d.check(err)
		d.line(out)
	}
	log := filepath.Join(dir, "log")
	for _, titles := range [][]string{{"SecretBank"}, {"SecretSibling", "Journal", "Ledger"}} {
		in, out := d.start(python, append([]string{"testdata/ledger.py", log}, titles...)...)
		for _, title := range titles {
			d.users[title] = func(order string) {
				_, _ = fmt.Fprintln(in, title, order)
				d.line(out)
			}
		}
	}
	d.log = func() string {
		data, err := os.ReadFile(log)
		d.check(err)
		return string(data)
	}
	d.place = act.Place{Granted: []string{"ledger", "Jour*"}, Getenv: func(name string) string {
		for _, entry := range d.env {
			if value, ok := strings.CutPrefix(entry, name+"="); ok {
				return value
			}
		}
		return ""
	}}
	d.open()
	d.move("SecretBank", 700, 20)
	d.move("SecretSibling", 700, 300)
	d.move("Journal", 60, 280)
	d.move("Ledger", 20, 20)
	return d
}

// move has the user put a window on top at a place, with the keyboard.
func (d *desk) move(title string, x, y int) {
	d.Helper()
	driver := d.Driver.(*driver)
	d.until(title+" has moved", func() (there bool) {
		for _, order := range []string{fmt.Sprint("move ", x, " ", y), "raise", "focus"} {
			d.users[title](order)
		}
		d.check(driver.locked(func() error {
			s := driver.scene()
			w := s.find(func(w *window) bool { return !w.popup && w.title != "" })
			there = w != nil && w.title == title && w.outer.Min == image.Pt(x, y) && driver.focused(s) == w
			return nil
		}))
		return there
	})
}

func (d *desk) until(what string, holds func() bool) {
	d.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatalf("waited in vain until %s\n%s", what, d.view)
		}
	}
}

func (d *desk) plan(tool string, pairs ...any) (act.Action, error) {
	args := map[string]any{}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i].(string)] = pairs[i+1]
	}
	raw, _ := json.Marshal(args)
	return d.Plan(d.Context(), tool, raw)
}

func (d *desk) try(tool string, pairs ...any) (o act.Outcome, err error) {
	a, err := d.plan(tool, pairs...)
	if err == nil {
		o, err = d.Do(d.Context(), a)
	}
	if r, ok := errors.AsType[*act.Refusal](err); ok && r.View != "" {
		d.view = r.View
	} else if err == nil && tool != "read" && o.View != "" {
		d.view = o.View
	}
	return o, err
}

// do returns the note and the view of an action that must work.
func (d *desk) do(tool string, pairs ...any) string {
	d.Helper()
	o, err := d.try(tool, pairs...)
	if d.check(err); strings.Contains(o.Note, "not sent") {
		d.Fatal(o.Note, "\n", o.View)
	}
	return strings.TrimSpace(o.Note + "\n" + o.View)
}

func (d *desk) refused(code, tool string, pairs ...any) {
	d.Helper()
	_, err := d.try(tool, pairs...)
	if r, ok := errors.AsType[*act.Refusal](err); !ok || r.Code != code || r.View == "" && code != badArguments {
		d.Fatalf("%s %v: want %s with a view, got %#v\n%s", tool, pairs, code, err, d.view)
	}
}

// ref finds that of a line of the latest view by how it goes on.
func (d *desk) ref(line string) string {
	d.Helper()
	found := regexp.MustCompile(`(e\d+) ` + regexp.QuoteMeta(line)).FindStringSubmatch(d.view)
	if found == nil {
		d.Fatalf("no %s in:\n%s", line, d.view)
	}
	return found[1]
}

func (d *desk) click(line string) string {
	d.Helper()
	return d.do("click", "ref", d.ref(line))
}

func (d *desk) has(text string, parts ...string) {
	d.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			d.Fatalf("want %s in:\n%s", part, text[max(0, len(text)-4000):])
		}
	}
}

func (d *desk) lacks(text string, parts ...string) {
	d.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			d.Fatalf("want no %s in:\n%s", part, text[max(0, at-500):min(len(text), at+500)])
		}
	}
}

// decode also keeps a picture for people to look at, in the folder that BELAY_TEST_PICTURES names.
func (d *desk) decode(name string, p act.Picture) image.Image {
	d.Helper()
	if dir := os.Getenv("BELAY_TEST_PICTURES"); dir != "" {
		d.check(os.WriteFile(filepath.Join(dir, strings.ReplaceAll(d.Name(), "/", "-")+"-"+name+".jpg"), p.Data, 0o644))
	}
	img, _, err := image.Decode(bytes.NewReader(p.Data))
	d.check(err)
	return img
}

func (d *desk) shot(name string) image.Image {
	d.Helper()
	p, err := d.Shot(d.Context())
	d.check(err)
	return d.decode(name, p)
}

// share is that of a box's pixels which are about of a colour.
func share(img image.Image, b act.Box, red, green, blue int) float64 {
	size, like, all := img.Bounds().Size(), 0, 0
	near := func(got uint32, want int) bool { return max(int(got>>8)-want, want-int(got>>8)) < 24 }
	for y := int(b.Y * float64(size.Y)); y < int((b.Y+b.H)*float64(size.Y)); y++ {
		for x := int(b.X * float64(size.X)); x < int((b.X+b.W)*float64(size.X)); x++ {
			r, g, b, _ := img.At(x, y).RGBA()
			if all++; near(r, red) && near(g, green) && near(b, blue) {
				like++
			}
		}
	}
	return float64(like) / float64(all)
}

func blanked(img image.Image, b act.Box) bool { return share(img, b, 96, 96, 96) > .95 }

// boxOf is where the element of a line is.
func (d *desk) boxOf(line string) act.Box {
	d.Helper()
	a, err := d.plan("hover", "ref", d.ref(line))
	d.check(err)
	return a.Target.Box
}
