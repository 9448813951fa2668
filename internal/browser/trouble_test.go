//go:build browser

package browser

import (
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/act/acttest"
)

func TestDialogsAndPopups(t *testing.T) {
	r := start(t)
	r.refuses("no_page", "click", "ref", "e1")
	r.serve("/popup", `<title>Popup</title><button onclick="opener.postMessage('back', '*'); window.close()">Done</button>`)
	r.visit(out + `<button onclick="alert('Hello'); say('alerted')">Alert</button><button onclick="say(confirm('Sure?'))">Confirm</button>
		<button onclick="say(prompt('Name?'))">Prompt</button><button onclick="window.open('http://b.test/popup')">Window</button>
		<a href=/popup target=_blank>Tab</a><script>onmessage = e => say(e.data); onbeforeunload = e => e.preventDefault()</script>`)
	r.press("Alert")
	r.has(`alert (closed) "Hello"`, "alerted;")
	alert := r.ref("Alert")
	r.press("Confirm")
	r.has(`confirm dialog "Sure?"`, "browser/dialog")
	r.refuses("dialog_open", "click", "ref", alert)
	r.do("dialog", "accept", false)
	r.press("Prompt")
	r.do("dialog", "accept", true, "text", "Ann")
	r.has("false;Ann;")
	r.refuses("no_dialog", "dialog", "accept", true)

	r.press("Window")
	r.has("opened tab 2", `"Popup" http://b.test/popup`, "other tab 1")
	r.refuses("stale_ref", "click", "ref", alert)
	r.press("Done")
	r.do("wait", "text", "back;", "seconds", 60)
	r.has("back;")
	r.press("Tab")
	r.has("opened tab 3", `button "Done"`)
	r.do("switch_tab", "tab", 1)
	r.do("click", "ref", alert)
	r.do("close_tab", "tab", 3)
	r.lacks("other tab")
	r.refuses("no_tab", "switch_tab", "tab", 3)

	r.visit(`<script>confirm("At once")</script>`)
	r.has(`confirm dialog "At once"`)
	r.visit("Free")
	r.has("Free")
	r.do("close_tab")
	r.has("No page is open")
}

func TestPagesThatFailHangOrSpin(t *testing.T) {
	r := start(t)
	r.route("/never", func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() })
	r.route("/broken", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	r.do("open", "url", "localhost/broken")
	r.has("could not be loaded: net::ERR_EMPTY_RESPONSE. Is the server running")
	r.do("open", "url", "localhost/absent")
	r.has("HTTP 404")
	r.route("/empty", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) })
	r.do("open", "url", "localhost/empty")
	r.has("gave no page", "localhost/absent")

	r.visit(`<a href=/never>Never</a><a href=/broken>Broken</a><a href="file:///">Files</a><button onclick="for (;;);">Spin</button>`)
	r.press("Files")
	r.has("http://localhost/", "Spin")
	r.impatient(func(p *patience) { p.load = time.Second }, func() {
		r.press("Never")
		r.has("loading was stopped", "Spin")
		r.do("open", "url", "localhost/never")
		r.has("loading was stopped")
	})
	r.impatient(func(p *patience) { p.answer = 3 * time.Second }, func() { r.press("Spin") })
	r.has("script was stopped", "Spin")
	r.press("Broken")
	r.has("could not be loaded: net::ERR_EMPTY_RESPONSE")

	r.impatient(func(p *patience) { p.request = time.Second }, func() { r.visit(`Text <img src=/never>`) })
	r.has("the page is still loading", `"Text"`)
	r.impatient(func(p *patience) { p.load, p.answer = 2*time.Second, 2*time.Second }, func() {
		r.visit(`<script>setInterval(() => { for (;;); }); for (;;);</script>`)
		r.has("script was stopped")
	})
	r.impatient(func(p *patience) { p.answer = 4 * time.Second }, func() { r.visit("Well again") })
	r.has("Well again")

	r.serve("/stuck", `<script>onload = () => setTimeout(() => { navigator.sendBeacon("/spinning"); for (;;); })</script>`)
	spinning := make(chan struct{})
	r.route("/spinning", func(http.ResponseWriter, *http.Request) { close(spinning) })
	r.meanwhile(`document.body.insertAdjacentHTML("beforeend", '<iframe src="http://b.test/stuck"></iframe>')`)
	<-spinning
	r.impatient(func(p *patience) { p.answer = 4 * time.Second }, func() { r.do("view") })
	r.has("Well again", "frame \"\" (does not answer)")
}

func TestCrashes(t *testing.T) {
	r := start(t)
	r.visit(`<button>Here</button>`)
	here := r.ref("Here")
	r.send(r.current().Session, "Page.crash", nil)
	r.check(r.within(t.Context(), time.Minute, r.current().halted))
	r.refuses("page_stopped", "click", "ref", here)
	r.has("The tab has crashed")
	r.visit(`<button>Again</button>`)
	again := r.ref("Again")

	_, err := r.place.End(t.Context(), program)
	r.check(err)
	if _, err := r.try("click", "ref", again); !errors.Is(err, act.ErrGone) {
		t.Fatalf("got %v", err)
	}
	r.reopen(r.Save())
	r.visit(`<button>Anew</button>`)
	r.has("started anew")
	r.refuses("stale_ref", "click", "ref", again)
}

func TestAnotherDriverGoesOnWithTheSameBrowser(t *testing.T) {
	r := start(t)
	handOver := func(keep bool) {
		saved := r.Save()
		r.check(r.Close(keep))
		r.reopen(saved)
	}
	r.serve("/far", `<button onclick="this.textContent='Far done'">Far</button>`)
	r.visit(out + `<input aria-label=Name><button onclick="say(confirm('Sure?'))">Ask</button><iframe src="http://b.test/far"></iframe><script>document.cookie = "session=1"</script>`)
	r.do("type", "ref", r.ref("Name"), "text", "Ann")
	handOver(true)
	r.press("Far")
	handOver(true)
	r.press("Ask")
	handOver(true)
	r.do("dialog", "accept", true)
	r.has("true;", `"Name" = "Ann"`, "Far done")

	r.press("Name")
	r.check(r.Input(t.Context(), act.Input{Type: act.TextInput, Text: "s3cret"}))
	r.check(r.Close(true)) // as in a crash, with nothing saved
	r.reopen(nil)
	r.do("view")
	r.has("true;", `"Name" = (hidden)`)
	r.refuses("stale_ref", "click", "ref", "e1")

	handOver(false)
	r.visit(`<body><script>document.body.append("Cookie: " + document.cookie)</script>`)
	r.has("Cookie: session=1")
}

func TestAChromiumThatIsMissingOrBroken(t *testing.T) {
	place := acttest.Unconfined(t)
	for path, code := range map[string]string{"/no/chromium": "not_installed", "/bin/false": "not_started"} {
		place.Getenv = func(string) string { return path }
		_, err := Kit().Open(t.Context(), place)
		r := rig{T: t}
		r.refusal(code, act.Outcome{}, err)
		r.has("apt install chromium")
	}
}
