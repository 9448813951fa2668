//go:build browser

// Package browser has whole tasks that use the browser, and its benchmark.
package browser

import (
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// refIn finds the ref on the line that has a text, in the view of any of the contenders.
func refIn(t testing.TB, view, text string) string {
	line := regexp.MustCompile(`.*` + regexp.QuoteMeta(text) + `.*`).FindString(view)
	ref := regexp.MustCompile(`\b(f\d+)?e\d+\b`).FindString(line)
	if ref == "" {
		t.Errorf("no ref for %s in:\n%s", text, view)
	}
	return ref
}

// on is a reply that acts on an element of the view that the model has just been given.
func on(t testing.TB, element, tool string, args ...any) modeltest.Step {
	return func(req modeltest.Request) modeltest.Answer {
		return rig.Deferred(tool, append(args, "ref", refIn(t, req.Last(), element))...)(req)
	}
}

// seeing checks what the model has just been told, and then replies.
func seeing(t testing.TB, step modeltest.Step, parts ...string) modeltest.Step {
	return func(req modeltest.Request) modeltest.Answer {
		rig.Contains(t, req.Last(), parts...)
		return step(req)
	}
}

const serve = `python3 -m http.server 8000 --bind 127.0.0.1`

const untilServed = `until (: < /dev/tcp/127.0.0.1/8000) 2>/dev/null; do sleep 0.05; done`

func TestATaskBuildsAnAppTriesItMendsItAndDeliversAScreenshot(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, nil)
	open := rig.Deferred("browser/open", "url", "http://localhost:8000/")
	fill, send := on(t, `textbox "Name"`, "browser/type", "text", "Ada"), on(t, `button "Greet"`, "browser/click")
	r.Model.Add(
		rig.Tool("write", "path", "index.html", "content", `<!doctype html><title>Greeter</title><body style="background:#0a0">
			<form><label>Name <input name="who"></label><button>Greet</button></form><p role="status"></p><script src="app.js"></script>`),
		rig.Tool("write", "path", "app.js", "content", `document.forms[0].onsubmit = event => {
			event.preventDefault()
			document.querySelector("p").textContent = "Hello, " + event.target.whom.value
		}`),
		rig.Tool("bash", "command", serve, "background", true),
		rig.Bash(untilServed),
		rig.Tool("find_tools", "query", "open a web page in a browser"),
		seeing(t, open, "browser/open"),
		fill, send,
		seeing(t, rig.Deferred("browser/console"), "New errors in browser/console: 1"),
		seeing(t, rig.Bash(`sed -i s/whom/who/ app.js`), "TypeError", "app.js:3"),
		open, fill, send,
		seeing(t, rig.Deferred("browser/console"), "Hello, Ada"),
		seeing(t, rig.Deferred("browser/screenshot", "path", "/mnt/user-data/outputs/greeter.png"), "Nothing has been logged"),
		modeltest.Say("It greets."),
	)
	r.Belay(0, "run", "--verify", "grep -q who.value app.js", "Build a greeter and show me")

	delivered, err := filepath.Glob(filepath.Join(r.BelayHome, "data/tasks/*/outputs/greeter.png"))
	if r.Check(err); len(delivered) != 1 {
		t.Fatalf("the screenshot is not delivered: %s", r.Told(-1))
	}
	rig.Contains(t, r.Belay(0, "show", "last").Stdout, "greeter.png")
	file, err := os.Open(delivered[0])
	r.Check(err)
	defer func() { _ = file.Close() }()
	img, err := png.Decode(file)
	r.Check(err)
	red, green, blue, _ := img.At(1279, 719).RGBA()
	rig.Equal(t, [3]uint32{red >> 8, green >> 8, blue >> 8}, [3]uint32{0, 0xaa, 0})
}

func TestTheModelAndTheDoctorSayHowToInstallChromium(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	rig.Contains(t, r.Belay(0, "doctor").Stdout, "browser", "bin/chromium")
	r.Env = append(r.Env, "BELAY_CHROMIUM=/no/chromium")
	rig.Contains(t, r.Belay(0, "doctor").Stdout, "/no/chromium was not found", "apt install chromium")
	r.Model.Add(rig.Deferred("browser/open", "url", "localhost:8000"), modeltest.Say("I cannot."))
	r.Belay(0, "run", "Look at it")
	rig.Contains(t, r.Told(-1), "not_installed", "apt install chromium")
}
