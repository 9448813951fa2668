//go:build browser

package browser

import (
	"bytes"
	"fmt"
	"image"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/internal/act"
)

func TestFillingInAForm(t *testing.T) {
	r := start(t)
	r.route("/sent", func(w http.ResponseWriter, req *http.Request) {
		_, _ = fmt.Fprint(w, "<html>Got")
		for _, name := range []string{"who", "day", "size", "gift", "note"} {
			_, _ = fmt.Fprint(w, " ", req.FormValue(name))
		}
	})
	r.visit(out + `<form method=post action=/sent><input name=action hidden><input name=who aria-label=Who value=old autocomplete=name onkeyup="say('key')" oninput="say(event.isTrusted)" onchange="say('changed')">
		<input name=day type=date aria-label=Day><select name=size aria-label=Size onchange="say(this.value)"><option>S<option value=l>Large</select>
		<label><input name=gift type=checkbox style="display:none">Gift</label><textarea name=note aria-label=Note>x</textarea><input aria-label=Fixed readonly>
		<button>Send</button><button disabled>Off</button></form><div contenteditable aria-label=Rich>old <b>text</b></div>
		<style>#menu a {display: none} #menu:hover a {display: inline}</style><div id=menu><button ondblclick="say('twice')">Menu</button><a href=#>Entry</a></div>`)
	who, send := r.ref("Who"), r.ref("Send")
	r.do("type", "ref", who, "text", "李雷 O'Neil")
	r.do("type", "ref", r.ref("Day"), "text", "2030-12-31")
	r.do("select", "ref", r.ref("Size"), "option", "large")
	r.press("Gift")
	r.do("type", "ref", r.ref("Note"), "text", "")
	r.has("\"Note\"\n")
	r.do("type", "ref", r.ref("Note"), "text", "one\ntwo")
	r.do("type", "ref", r.ref("Rich"), "text", "new")
	r.do("hover", "ref", r.ref("Menu"))
	r.has("true;key;changed;l;", `"Rich" = "new"`, `"Note" = "one\ntwo"`, "Entry")
	r.do("click", "ref", r.ref("Menu"), "double", true)
	r.has("twice;")

	r.refuses("bad_value", "type", "ref", r.ref("Day"), "text", "tomorrow")
	r.refuses("no_option", "select", "ref", r.ref("Size"), "option", "XL")
	r.has(`options: "S|Large"`)
	r.refuses("not_a_list", "select", "ref", who, "option", "S")
	r.refuses("not_a_field", "type", "ref", r.ref("Fixed"), "text", "x")
	r.refuses("disabled", "click", "ref", r.ref("Off"))
	r.refuses("invalid_arguments", "type", "ref", who, "text", "\n")
	r.refuses("invalid_arguments", "click", "ref", "Send")

	for _, call := range [][]any{{"click", "ref", send}, {"press", "ref", who, "key", "enter"}, {"type", "ref", who, "text", "x", "submit", true}} {
		a, err := r.plan(call[0].(string), call[1:]...)
		if r.check(err); !a.Submits || a.URL != "http://localhost/sent" || !strings.EqualFold(a.Method, "POST") || len(a.Form) != 9 || a.Form[1].Value != "李雷 O'Neil" || a.Form[1].Autocomplete != "name" {
			t.Errorf("%v: %+v", call, a)
		}
	}
	if a, _ := r.plan("type", "ref", who, "text", "x"); a.Submits || a.URL != "" || a.Target.Field != "who" {
		t.Errorf("%+v", a)
	}
	r.do("click", "ref", send)
	r.has("Got 李雷 O'Neil 2030-12-31 l on one two")
	r.refuses("stale_ref", "click", "ref", send)
	r.do("back")
	r.do("type", "ref", r.ref("Who"), "text", "Bo", "submit", true)
	r.has("Got Bo")
}

func TestARefHoldsOnlyWhileItsElementIsWhatTheViewSaid(t *testing.T) {
	r := start(t)
	// The page lies as well as it can.
	const page = out + `<span id=clock></span><button id=b onclick="say('b')">Save</button><a id=a href=#one>Link</a><input id=i aria-label=Field><input id=other aria-label=Other>
		<ul><li><span id=row>Invoice 17</span> <button onclick="say('deleted')">Delete</button></ul>
		<div id=veil hidden style="position:fixed;inset:0" onclick="say('veil')"></div><script>
		setInterval(() => clock.textContent = Date.now(), 5)
		document.elementFromPoint = Document.prototype.elementFromPoint = () => b
		Object.defineProperty(Element.prototype, "computedName", {get: () => "Save"})
		Object.defineProperty(Node.prototype, "isConnected", {get: () => true})
		window.belay = {run: () => ["{}"]}
		for (const type of ["pointerdown", "keydown"]) addEventListener(type, e => e.stopImmediatePropagation(), true)
		</script>`
	for _, c := range []struct{ element, change, code string }{
		{"Save", `b.textContent = "Delete all"`, "stale_ref"},
		{"Save", `b.replaceWith(b.cloneNode(true))`, "stale_ref"},
		{"Save", `history.pushState(0, "", "/another")`, "stale_ref"},
		{"Link", `a.href = "#two"`, "stale_ref"},
		{"Delete", `row.textContent = "Invoice 18"`, "stale_ref"},
		{"Save", `veil.hidden = false`, "covered"},
	} {
		r.visit(page)
		ref := r.ref(c.element)
		r.meanwhile(c.change)
		r.refuses(c.code, "click", "ref", ref)
		r.has(`textbox "Field"`)

		// And the same between the check and the click.
		r.visit(page)
		action, err := r.plan("click", "ref", r.ref(c.element))
		r.check(err)
		r.meanwhile(c.change)
		r.begin()
		o, err := action.Handle.(plan).deed(t.Context(), action)
		r.refusal("covered", o, err)
		r.lacks("b;", "veil;", "deleted;", "#two")
	}

	r.visit(page)
	save := r.ref("Save")
	r.do("click", "ref", save)
	r.do("click", "ref", save)
	r.has("b;b;")
	r.refuses("stale_ref", "click", "ref", "e99999")

	r.meanwhile(`b.addEventListener("pointerover", () => veil.hidden = false)`)
	r.press("Link")
	r.refuses("covered", "click", "ref", save)
	r.lacks("b;b;b;", "veil;")

	r.visit(`<input aria-label=Field onkeydown="other.focus()"><input id=other aria-label=Other>`)
	r.refuses("covered", "type", "ref", r.ref("Field"), "text", "astray")
	r.lacks("astray")
	r.visit(`<div contenteditable aria-label=Rich onkeydown="other.focus()">x</div><input id=other aria-label=Other>`)
	r.refuses("covered", "type", "ref", r.ref("Rich"), "text", "astray")
	r.lacks("astray")

	// A counter in the element itself costs two refusals, and no more.
	r.visit(out + `<button id=b onclick="say('skipped')">Skip in 100</button>`)
	for i := range 3 {
		ref := r.ref(fmt.Sprint("Skip in ", 100-i))
		if r.meanwhile(fmt.Sprintf(`b.textContent = "Skip in %d"`, 99-i)); i < 2 {
			r.refuses("stale_ref", "click", "ref", ref)
		} else {
			r.do("click", "ref", ref)
		}
	}
	r.has("skipped;")
}

func TestAnActionWaitsForWhatItCausedAndNoLonger(t *testing.T) {
	r := start(t)
	r.route("/slow", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(300 * time.Millisecond) // longer than a view takes
		_, _ = io.WriteString(w, "<html>slow")
	})
	r.route("/poll", func(_ http.ResponseWriter, req *http.Request) { <-req.Context().Done() })
	r.visit(out + `<button onclick="fetch('/slow').then(() => fetch('/slow?2')).then(() => say('both'))">Chain</button>
		<button onclick="fetch('/poll?' + Math.random()); say('asked')">Poll</button><button onclick="say('quick')">Quick</button>
		<button onclick="say('wait'); setTimeout(() => say('later'), 400)">Later</button><a href=/slow>Away</a>`)
	r.press("Chain")
	r.has("both;")
	r.impatient(func(p *patience) { p.request = 2 * time.Second }, func() { r.press("Poll") })
	r.has("still loading: http://localhost/poll", "asked;")
	for _, name := range []string{"Quick", "Poll"} {
		r.press(name)
		r.lacks("still loading")
	}
	r.press("Later")
	r.do("wait", "text", "LATER;", "seconds", 60)
	r.has("later;")
	r.do("wait", "text", "Quick", "gone", true, "seconds", 0.2)
	r.has("did not happen")
	r.press("Away")
	r.has("/slow", `"slow"`)

	for _, version := range []string{"first", "second"} {
		r.route("/app.js", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Cache-Control", "max-age=3600")
			_, _ = fmt.Fprintf(w, "say(%q)", version)
		})
		r.visit(out + `<script src=/app.js></script>`)
		r.has(version)
	}
}

func TestFilesPicturesAndLogs(t *testing.T) {
	r := start(t)
	r.route("/report", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Disposition", `attachment; filename="report.csv"`)
		_, _ = io.WriteString(w, "a,b\n")
	})
	r.visit(out + `<input id=f type=file hidden onchange="this.files[0].text().then(say)"><button onclick="f.click()">Attach</button><a href=/report>Report</a>
		<button onclick="console.log('note', {a: 1}); fetch('/missing'); nothing()">Break</button>
		<button onclick="for (let i = 0; i < 2000; i++) console.log(i, 'x'.repeat(100))">Flood</button><div style="height:2000px"></div>`)
	file := r.place.Home + "/up.txt"
	r.check(r.place.Put(t.Context(), file, strings.NewReader("uploaded")))
	r.press("Attach")
	r.has("use browser/upload")
	r.refuses("invalid_arguments", "upload", "ref", r.ref("Attach"), "paths", []string{file, file})
	r.do("upload", "ref", r.ref("Attach"), "paths", file)
	r.do("wait", "text", "uploaded;", "seconds", 60)
	r.has("uploaded;")

	for _, o := range []act.Outcome{r.do("download", "ref", r.ref("Report")), r.do("open", "url", "localhost/report")} {
		var content bytes.Buffer
		if len(o.Downloads) != 1 || r.place.Get(t.Context(), o.Downloads[0], &content) != nil || content.String() != "a,b\n" {
			t.Errorf("%+v has %q", o, content.String())
		}
	}

	r.press("Break")
	r.has("New errors in browser/console")
	flood := r.ref("Flood")
	r.do("network", "errors", true)
	r.has("404 GET http://localhost/missing")
	r.do("console")
	r.has(`log "note {a: 1}"`, "ReferenceError: nothing is not defined", "http://localhost/:2")
	r.do("click", "ref", flood)
	if r.do("console"); len(r.view) > partSize+200 {
		t.Errorf("the console has %d bytes", len(r.view))
	}
	r.has("earlier lines are left out", "1999")
	r.do("console", "errors", true)
	r.has("ReferenceError")

	size := func(args ...any) string {
		config, format, err := image.DecodeConfig(bytes.NewReader(r.do("screenshot", args...).Picture.Data))
		r.check(err)
		return fmt.Sprint(format, " ", config.Width, " ", min(config.Height, 2000))
	}
	whole := size("path", "a.png", "full_page", true)
	r.do("resize", "width", 400, "height", 800)
	if small := size(); whole != "png 1280 2000" || small != "jpeg 400 800" {
		t.Errorf("got %s and %s", whole, small)
	}
}
