package act

import (
	"context"
	"strings"
	"testing"
)

func TestWhatWasTypedIsHidden(t *testing.T) {
	var typed Typed
	for _, r := range "p@ss 密码x" {
		typed.Add(Input{Type: TextInput, Text: string(r)})
		typed.Add(Input{Type: PointerMove})
	}
	for _, in := range []Input{
		{Type: KeyPress, Key: "Backspace"}, {Type: KeyPress, Key: "Shift+!"}, {Type: KeyPress, Key: "Tab"},
		{Type: TextInput, Text: "4711"}, {Type: PointerDown}, {Type: TextInput, Text: "ok"},
	} {
		typed.Add(in)
	}
	got := typed.Hider()(`p@ss 密码! ?p=p%40ss+%E5%AF%86%E7%A0%81%21&pin=4711 ok`)
	if want := "# ?p=#&pin=# ok"; strings.ReplaceAll(got, Hidden, "#") != want {
		t.Errorf("got %s", got)
	}
}

func TestAnApprovalIsForOneAction(t *testing.T) {
	action := func(change func(*Action)) Action {
		a := Action{Kind: Click, Site: "https://example.org/pay", Point: &Point{0.1, 0.1}, Target: Target{Role: "button", Label: "Pay"},
			Form: []Target{{Label: "Amount", Value: "5"}, {Label: "Card", Autocomplete: "cc-number", Value: "4242"}}}
		change(&a)
		return a
	}
	first := action(func(*Action) {})
	if got, want := first.Particulars(), `click button "Pay" on "https://example.org/pay", with "Amount" = "5"`; got != want {
		t.Errorf("got %s", got)
	}
	if moved := action(func(a *Action) { a.Point, a.Form[0].Box, a.Handle = nil, Box{W: 1}, 7 }); moved.Digest("") != first.Digest("") {
		t.Error("scrolling makes it another action")
	}
	for i, change := range []func(*Action){
		func(a *Action) { a.Form[0].Value = "50" }, func(a *Action) { a.Form[1].Value = "1" }, func(a *Action) { a.Site += "?to=other" },
		func(a *Action) { a.URL = "https://example.net" }, func(a *Action) { a.Target.Label = "Pay all" },
	} {
		if action(change).Digest("") == first.Digest("") {
			t.Errorf("change %d is not covered", i)
		}
	}
	if first.Digest("other content") == first.Digest("") {
		t.Error("what is uploaded is not covered")
	}
}

// still is a screen that never changes.
type still struct {
	Screen
	watches chan context.Context
}

func (s still) Watch(ctx context.Context, show func(Frame)) error {
	show(Frame{Title: "still"})
	s.watches <- ctx
	<-ctx.Done()
	return nil
}

func TestAnAudienceSharesOneWatch(t *testing.T) {
	screen := still{watches: make(chan context.Context, 2)}
	a := Audience{Screen: screen}
	first, leaveFirst := a.Join()
	watch := <-screen.watches
	second, leaveSecond := a.Join()
	if leaveFirst(); (<-first).Title != "still" || (<-second).Title != "still" || watch.Err() != nil || len(screen.watches) > 0 {
		t.Fatal("they do not share it")
	}
	leaveSecond()
	<-watch.Done()
	third, _ := a.Join()
	<-third
	a.Close()
	if _, open := <-third; open {
		t.Error("one is left after Close")
	}
}
