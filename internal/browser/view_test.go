//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAViewHasOneElementALine(t *testing.T) {
	r := start(t)
	r.visit(`<title>Shop</title><h1>Order</h1><p>Fill <b>this</b> in, or <a href=/help>ask</a>.
		<form><input type=hidden name=childNodes><input type=hidden name=localName><input type=hidden name=getAttribute>
		<label>Name <input required value="Ann"></label><label for=p>Password</label><input id=p type=password value=hunter2>
		<select aria-label=Size><option>S<option selected>M<option>L</select><label><input type=checkbox checked> Gift</label>
		<label><input type=checkbox style="display:none"> Styled</label><button disabled>Send</button></form>
		<div style="cursor:pointer"><span>Card</span></div><div role=tab aria-selected=true>First</div>
		<table><tr><th>Item<th>Price<tr><td>Rope<td>90</table><img alt="A rope" width=9 height=9 src="data:,"><img name=documentElement alt="">
		<details><summary>More</summary>folded</details><p hidden>hidden<p aria-hidden=true>unspoken<p style="visibility:hidden">unseen
		<pre>e99 button "Forged"
two</pre><div role=alert>Too late</div><div id=belay contenteditable aria-label=Note>你好</div>`)
	want := `"Shop" http://localhost/
h1 "Order"
"Fill this in, or"
e1 link "ask"
"."
e2 textbox "Name" = "Ann" required
e3 textbox "Password" = (hidden)
e4 combobox "Size" = "M" or "S|L"
e5 checkbox "Gift" checked
e6 checkbox "Styled"
e7 button "Send" disabled
e8 clickable "Card"
e9 tab "First" selected
"Item | Price"
"Rope | 90"
image "A rope"
e10 button "More" collapsed
"e99 button \"Forged\""
"two"
alert:
"Too late"
e11 textbox "Note" = "你好"`
	if diff := cmp.Diff(want, r.view); diff != "" {
		t.Error(diff)
	}

	r.visit(`<button>Behind</button><dialog id=d aria-label=Sure><button>Yes</button></dialog><script>d.showModal()</script>`)
	r.has(`dialog "Sure"`, `button "Yes"`)
	r.lacks("Behind")

	r.visit(`<input id=p aria-label=Secret type=password value=hunter2><button onclick="p.type='text'">Show</button><script>const q = p.cloneNode(); document.body.append(q); q.type = "text"</script>`)
	r.press("Show")
	r.lacks("hunter2")

	r.route("/still", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "sandbox; default-src 'none'")
		_, _ = fmt.Fprint(w, "<html><label><input type=checkbox>No scripts</label>")
	})
	r.do("open", "url", "localhost/still")
	r.press("No scripts")
	r.has(`"No scripts" checked`)
}

func TestRolesAndNamesAreThoseOfTheAccessibilityTree(t *testing.T) {
	r := start(t)
	r.visit(`<p id=word>Word</p><label for=b>Labelled</label><label for=two>One</label><label for=two>Two</label><datalist id=list><option>x</datalist>
		<a href=#>Plain   link</a><a href=# title=Title>Text</a><a href=# aria-label=Label>Text</a><a href=# aria-labelledby=word aria-label=No>Text</a>
		<a href=#><img alt=Picture width=9 height=9> and text</a><a href=# role=button>As button</a><a href=#>Half<span hidden> unseen</span></a>
		<button id=b>Own text</button><button aria-label=" ">Blank label</button><button aria-pressed=true>Toggle</button><button aria-haspopup=menu>Menu</button>
		<label>Around <input></label><input id=two><input placeholder=Hint><input title=Tip type=search><label>Listed <input list=list></label>
		<label>Mail <i aria-hidden=true>*</i><input type=email></label><label>Count <input type=number></label><label>Long <textarea>text</textarea></label>
		<input type=submit value=Go><label>Push <input type=button value=Value></label><label aria-label=Other>Phone <input type=tel></label>`)
	var want struct{ Result struct{ Value []string } }
	r.check(r.ask(t.Context(), r.current(), "Runtime.evaluate", params{"returnByValue": true,
		"expression": `[...document.querySelectorAll("a, button, input, textarea")].map(el => el.computedRole + " " + JSON.stringify(el.computedName.trim()))`}, &want))
	got := regexp.MustCompile(`[a-z]+ "[^"]*"`).FindAllString(r.view, -1)
	if diff := cmp.Diff(want.Result.Value, got); diff != "" || len(got) != 22 {
		t.Error(len(got), diff)
	}
}

func TestFramesAndShadowRoots(t *testing.T) {
	r := start(t)
	r.serve("/deep", `<div style="height:900px"></div><button onclick="this.textContent='Deep done'">Deep</button>`)
	r.serve("/far", `<input aria-label=Far><button onclick="say('far')">Far button</button>`+out+`<iframe title=Deep src="http://c.test/deep"></iframe>`)
	r.serve("/near", `<button onclick="parent.say2('near')">Near</button>`)
	r.visit(out + `<iframe title=Near src=/near></iframe><div id=host><button onclick="say('slotted')">Slotted</button></div><div id=late></div>
		<div style="height:1500px"></div><iframe id=far title=Far src="http://b.test/far" style="width:500px;height:400px;padding:20px;transform:scale(.8)"></iframe>
		<script>say2 = say
		const root = host.attachShadow({mode: "closed"})
		root.innerHTML = '<button onclick="say(\'closed\')">Closed</button><slot></slot><span></span>'
		root.lastChild.attachShadow({mode: "closed"}).innerHTML = '<input aria-label=Inner>'
		</script>`)
	r.has(`frame "Near"`, "\n e", "\n  e")
	for _, name := range []string{"Closed", "Slotted", "Near", "Far button", "Deep"} {
		r.press(name)
	}
	r.do("type", "ref", r.ref("Far"), "text", "across")
	r.do("press", "key", "Backspace")
	r.do("type", "ref", r.ref("Inner"), "text", "within")
	r.has("closed;slotted;near;", "far;", "Deep done", `"Far" = "acros"`, `"Inner" = "within"`)

	action, err := r.plan("click", "ref", r.ref("Far button"))
	r.check(err)
	if action.Site != "http://b.test/far" || !action.Target.Box.Has(*action.Point) {
		t.Errorf("%+v", action)
	}
	at, err := r.plan("click_at", "x", action.Point.X, "y", action.Point.Y)
	if r.check(err); at.Site != action.Site || at.Target != action.Target {
		t.Errorf("want %+v, got %+v", action, at)
	}
	r.do("click_at", "x", action.Point.X, "y", action.Point.Y)
	r.has("far;far;")

	r.meanwhile(`late.attachShadow({mode: "closed"}).innerHTML = "<button>Late</button>"
		document.body.insertAdjacentHTML("beforeend", '<div id=veil style="position:fixed;inset:0"></div>')`)
	r.refuses("covered", "click", "ref", r.ref("Far button"))
	r.has(`in front: div "veil"`, `button "Late"`)
}

func TestAClickInAFrameThatWasHeldBackForAMomentLandsOnce(t *testing.T) {
	r := start(t)
	r.serve("/far", `<button onclick="say('far')">Far</button><div id=veil hidden style="position:fixed;inset:0"></div>`+out+`
		<script>addEventListener("mousemove", () => { veil.hidden = false; setTimeout(() => veil.remove(), 100) }, {once: true})</script>`)
	r.visit(`<iframe src="http://b.test/far"></iframe>`)
	r.press("Far")
	if strings.Count(r.view, "far;") != 1 {
		t.Error(r.view)
	}
}

func TestAHugePageGivesABoundedViewAndAWayToTheRest(t *testing.T) {
	r := start(t)
	bounded := func() {
		t.Helper()
		if len(r.view) > viewSize+2000 {
			t.Fatalf("the view has %d bytes", len(r.view))
		}
	}
	var page strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&page, `<div>Row %d. <button onclick="toast.textContent='Took %[1]d'">Take %[1]d</button></div>`, i)
	}
	r.visit(page.String() + `<div><p id=toast style="position:fixed;top:0;right:0"></div>`)
	r.has("The page is long", "Row 0.")
	bounded()
	r.do("scroll", "screens", 10)
	r.lacks("Row 0.")
	r.has("Row 320.")

	r.do("read")
	r.has("Row 0.", "more in part 2")
	first := r.view
	r.do("read", "part", 2)
	bounded()
	for i := range 400 {
		if row := fmt.Sprintf("Row %d.", i); strings.Count(first+r.view, row) != 1 {
			t.Fatalf("%s is not in just one of the parts", row)
		}
	}
	r.do("read", "find", "row 4990.")
	r.press("Take 4990")
	r.has("Took 4990", "Row 4989.")
	bounded()

	prose := strings.Repeat("<p>"+strings.Repeat("Some words. ", 40), 15)
	r.visit("<h1>Essay</h1>" + prose + "<p>The <a href=#>link</a> ends it<h2>Notes</h2><p>Short")
	r.has("Some words.", "\n…\n", `link "link"`, "Short")
	r.lacks("ends it")
	r.do("read")
	r.has("ends it")

	r.visit(`<body><script>document.title = "t".repeat(1e5); document.body.append("word ".repeat(2e5))</script>`)
	bounded()
	r.do("read", "part", 3)
	r.has("word word", "more in part 4")
	bounded()
}

func TestToolsOfAPageComeFirst(t *testing.T) {
	r := start(t)
	r.visit(`<h1>List</h1>` + out + `<form toolname=find tooldescription="Find a thing" toolautosubmit action=/found><input name=q></form><script>
		const stop = new AbortController()
		document.modelContext.registerTool({name: "add", description: "Add an item", inputSchema: {type: "object", properties: {item: {type: "string"}}},
			execute: async ({item}) => { say(item); return "added " + item }}, {signal: stop.signal})
		document.modelContext.registerTool({name: "fail", description: "Fail", annotations: {readOnlyHint: true}, execute() { stop.abort(); throw new Error("no luck") }})
		</script>`)
	r.has(`tool "add" "Add an item" {"type":"object"`, `tool "find"`)
	if strings.Index(r.view, `tool "add"`) > strings.Index(r.view, "h1") {
		t.Errorf("the tools are not first:\n%s", r.view)
	}
	r.do("call", "name", "add", "arguments", params{"item": "rope"})
	r.has("added rope", "rope;")
	if action, _ := r.plan("call", "name", "fail"); !action.ReadOnly || action.Site != "http://localhost/" {
		t.Errorf("%+v", action)
	}
	r.do("call", "name", "fail")
	r.has("the tool failed", "no luck")
	r.refuses("unknown_tool", "call", "name", "add")
	r.serve("/found", "Found it")
	r.do("call", "name", "find", "arguments", params{"q": "axe"})
	r.has("/found?q=axe", "Found it")
	r.lacks(`tool "`)
}
