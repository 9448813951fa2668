package act

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"strings"
	"testing"

	"github.com/belay/belay/internal/policy"
)

func TestDeeds(t *testing.T) {
	var (
		password = Target{Role: "textbox", Input: "password"}
		card     = Target{Role: "textbox", Autocomplete: "billing cc-number"}
		message  = Target{Role: "textbox", Label: "Viesti", Value: "hei"}
		search   = Target{Role: "searchbox"}
		button   = func(label string) Target { return Target{Role: "button", Label: label} }
		link     = func(label string) Target { return Target{Role: "link", Label: label} }
	)
	// Finnish is in no list of words, so those cases rest on structure alone.
	for name, c := range map[string]struct {
		Action
		want policy.Deed
	}{
		"a password is typed":       {Action{Kind: Type, Target: password}, policy.SignIn},
		"a password, key by key":    {Action{Kind: Key, Text: "a", Target: password}, policy.SignIn},
		"a card is typed":           {Action{Kind: Type, Target: card}, policy.Pay},
		"a card by its name":        {Action{Kind: Type, Target: Target{Role: "textbox", Field: "cardNumber"}}, policy.Pay},
		"text is typed":             {Action{Kind: Type, Target: message}, ""},
		"a form with a password":    {Action{Kind: Click, Submits: true, Target: button("Kirjaudu"), Form: []Target{password}}, policy.SignIn},
		"a card beats a password":   {Action{Kind: Click, Target: button("Jatka"), Form: []Target{card, password}}, policy.Pay},
		"any form":                  {Action{Kind: Click, Submits: true, Target: button("Lähetä")}, policy.Send},
		"a scripted form":           {Action{Kind: Click, Target: button("Lähetä"), Form: []Target{message}}, policy.Send},
		"Enter in a field":          {Action{Kind: Key, Text: "Enter", Target: message}, policy.Send},
		"Enter takes the button's":  {Action{Kind: Key, Text: "Enter", Target: message, Form: []Target{button("Löschen")}}, policy.Delete},
		"a shortcut with Enter":     {Action{Kind: Key, Text: "Control+Enter", Target: Target{Role: "document", Label: "Posti"}}, policy.Send},
		"a line on the desktop":     {Action{Kind: Type, Text: "hei\n", Host: true, Target: message}, policy.Send},
		"a search":                  {Action{Kind: Type, Submits: true, Target: search}, ""},
		"a search that posts":       {Action{Kind: Type, Submits: true, Method: "POST", Target: search}, policy.Send},
		"a search beside a message": {Action{Kind: Type, Submits: true, Target: search, Form: []Target{message}}, policy.Send},
		"an icon":                   {Action{Kind: Click, Target: button("🗑")}, policy.Send},
		"a canvas":                  {Action{Kind: Click}, policy.Send},
		"Chinese":                   {Action{Kind: Click, Target: button("立即支付")}, policy.Pay},
		"an id":                     {Action{Kind: Click, Target: Target{Role: "button", Label: "Poista", Field: "btn_deleteRow"}}, policy.Delete},
		"a hidden break":            {Action{Kind: Click, Target: button("De\u200blete")}, policy.Delete},
		"Space on a button":         {Action{Kind: Key, Text: "Space", Target: button("Buy")}, policy.Pay},
		"a word within a word":      {Action{Kind: Click, Target: button("Display postcodes")}, ""},
		"a link to the login":       {Action{Kind: Click, Target: link("Sign in"), URL: "https://example.org/login"}, ""},
		"a link that deletes":       {Action{Kind: Click, Target: link("Delete"), URL: "https://example.org/1"}, policy.Delete},
		"a link that is a button":   {Action{Kind: Click, Target: link("Send"), URL: "https://example.org/#"}, policy.Send},
		"the Delete key":            {Action{Kind: Key, Text: "Delete", Target: Target{Role: "row"}}, policy.Delete},
		"Delete in a field":         {Action{Kind: Key, Text: "Delete", Target: message}, ""},
		"an upload":                 {Action{Kind: Upload}, policy.Upload},
		"a confirmation":            {Action{Kind: Dialog, Target: Target{Label: "Oletko varma?"}}, policy.Send},
		"a page's word":             {Action{Kind: Call, ReadOnly: true, Target: Target{Label: "removeItem"}}, policy.Delete},
		"scrolling":                 {Action{Kind: Scroll, Target: button("Pay")}, ""},
	} {
		if got := c.Deed(); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestLimits(t *testing.T) {
	email, left, right := Target{Role: "textbox", Label: "E-mail  address"}, &Point{0.2, 0.5}, &Point{0.7, 0.5}
	for _, c := range []struct {
		rule        string
		on, outside []Action
	}{
		{"kind:Click", []Action{{Kind: Click}, {Kind: Look}}, []Action{{Kind: Type}, {Kind: Open}}},
		{"domain:*.example.org",
			[]Action{{Kind: Open, Site: "https://example.net", URL: "HTTPS://A.example.org./%zz"}, {Kind: Look, Site: "about:blank"}},
			[]Action{
				{Kind: Open, URL: "https://a.example.org@example.net"}, {Kind: Open, URL: `https://example.net\.example.org`}, {Kind: Open, URL: "http://localhost"},
				{Kind: Click, Site: "blob:https://example.net/1"}, {Kind: Click, Site: "https://a.example.org", URL: "https://example.net"}, {Kind: Open, URL: "http://%zz"},
			}},
		{"window:* - calc",
			[]Action{{Kind: Click, Window: "Book - Calc"}, {Kind: Look}, {Kind: Open}, {Kind: Click, Surface: Browser}},
			[]Action{{Kind: Click}, {Kind: Look, Window: "Mail"}, {Kind: Key, Window: "a - Calc 2"}, {Kind: Drag, Window: "a - Calc", Onto: []string{"Mail"}}}},
		{"region:0, 0, 0.5, 1",
			[]Action{{Kind: Click, Point: left}, {Kind: Type, Target: Target{Box: Box{0.1, 0.1, 0.2, 0.2}}}, {Kind: Open}},
			[]Action{{Kind: Click, Point: right}, {Kind: Drag, Point: left, To: right}, {Kind: Key}, {Kind: Script}}},
		{"field:e-mail address",
			[]Action{{Kind: Type, Target: email}, {Kind: Click, Target: Target{Role: "button"}}},
			[]Action{{Kind: Type}, {Kind: Key, Target: Target{Role: "textbox"}}, {Kind: Click, Target: Target{Role: "checkbox"}}, {Kind: Script}, {Kind: Call},
				{Kind: Drag, Target: email, Drop: Target{Role: "textbox"}}, {Kind: Drag, Target: Target{Role: "textbox"}, Drop: email},
				{Kind: Click, Text: "right", Target: Target{Role: "textbox"}}, {Kind: Scroll, Surface: Computer, Target: Target{Role: "slider"}}}},
	} {
		l, err := ParseLimits([]string{c.rule})
		if err != nil {
			t.Fatal(err)
		}
		for i, a := range append(c.on, c.outside...) {
			if err := l.Check(a); (err == nil) != (i < len(c.on)) {
				t.Errorf("%s and %+v: %v", c.rule, a, err)
			}
		}
	}
	for rule, want := range map[string]string{
		"example.org": "write domain:", "kind:": "write domain:", "kind:click,type": "one kind", "domain:https://example.org/": "not a URL",
		"region:0 0 640 480": "from 0 to 1", "region:0.5 0 0.2 1": "edges", "region:0": "edges", "region:0 0 NaN 1": "edges",
	} {
		if _, err := ParseLimits([]string{rule}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, want %q", rule, err, want)
		}
	}
}

func TestPictures(t *testing.T) {
	white := image.NewRGBA(image.Rect(0, 0, 640, 360))
	draw.Draw(white, white.Rect, image.White, image.Point{}, draw.Src)
	p := Encode(white)
	decode := func(p Picture, err error) image.Image {
		t.Helper()
		img, _, bad := image.Decode(bytes.NewReader(p.Data))
		if err != nil || bad != nil {
			t.Fatal(err, bad)
		}
		return img
	}
	for _, c := range [][3]int{{320, 1 << 20, 320}, {1000, 160 * 90, 160}, {1000, 1 << 20, 640}} {
		if got := decode(p.Fit(c[0], c[1])).Bounds().Size(); got != image.Pt(c[2], c[2]*9/16) {
			t.Errorf("Fit(%d, %d) is %v", c[0], c[1], got)
		}
	}
	bright := func(img image.Image, x, y int) bool {
		return color.GrayModel.Convert(img.At(x, y)).(color.Gray).Y > 200
	}
	if img := decode(p.Cover(Box{0, 0, 0.5, 0.5})); bright(img, 100, 100) || !bright(img, 400, 100) {
		t.Error("the cover is not on the box alone")
	}
	if img := decode(p.Mark(Box{0.25, 0.25, 0.5, 0.5})); bright(img, 154, 180) || !bright(img, 320, 180) {
		t.Error("the mark is not around the box")
	}
	if _, err := (Picture{Data: p.Data[:len(p.Data)/2]}).Fit(1000, 1<<20); err == nil {
		t.Error("half a picture passed")
	}
}
