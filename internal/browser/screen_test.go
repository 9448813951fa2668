//go:build browser

package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belay/belay/internal/act"
)

func TestAPersonSeesTheScreenAndWhatTheyTypeStaysTheirs(t *testing.T) {
	r := start(t)
	r.serve("/code", `<input aria-label=Code style="position:fixed;inset:0;width:100%;height:100%">`)
	r.serve("/next", "Next")
	r.visit(`<input aria-label=User style="position:fixed;left:0;top:0;width:40%;height:20%" oninput="console.log(this.value); fetch('/spy?' + this.value); copy.value = this.value">
		<iframe src="http://b.test/code" style="position:fixed;left:50%;top:0;width:40%;height:20%"></iframe>
		<div style="margin-top:300px"><input id=copy aria-label=Copy><input aria-label=Kept value=plain><a href=/next>Next</a></div>`)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	frames := make(chan act.Frame, 1000)
	go func() { _ = r.Watch(ctx, func(f act.Frame) { frames <- f }) }()
	first := <-frames
	if first.Title != "http://localhost/" {
		t.Errorf("the title is %q", first.Title)
	}
	for _, in := range []act.Input{
		{Type: act.PointerMove, X: .2, Y: .1}, {Type: act.PointerDown, X: .2, Y: .1}, {Type: act.PointerUp, X: .2, Y: .1},
		{Type: act.TextInput, Text: "s3cret"}, {Type: act.TextInput, Text: "x"}, {Type: act.KeyPress, Key: "Backspace"},
		{Type: act.PointerDown, X: .7, Y: .1}, {Type: act.PointerUp, X: .7, Y: .1}, {Type: act.TextInput, Text: "424242"},
	} {
		r.check(r.Input(ctx, in))
	}
	for frame := first; bytes.Equal(frame.Data, first.Data); {
		frame = <-frames
	}
	r.meanwhile(`if (copy.value != "s3cret") throw copy.value`)

	grey := func(p act.Picture, x, y float64) bool {
		img, _, err := image.Decode(bytes.NewReader(p.Data))
		r.check(err)
		red, _, _, _ := img.At(int(x*1280), int(y*720)).RGBA()
		return red>>8 > 85 && red>>8 < 107
	}
	shot, err := r.Shot(ctx)
	r.check(err)
	for _, p := range []act.Picture{shot, *r.do("screenshot", "path", "a.png", "full_page", true).Picture} {
		if !grey(p, .3, .05) || !grey(p, .8, .05) || grey(p, .5, .9) {
			t.Error("the picture does not cover just the fields")
		}
	}
	for _, tool := range []string{"console", "network", "read", "view"} {
		r.do(tool)
		r.lacks("s3cret", "424242")
	}
	r.has(`"User" = (hidden)`, `"Copy" = (hidden)`, `"Code" = (hidden)`, `"Kept" = "plain"`)
	if action, _ := r.plan("click", "ref", r.ref("User")); action.Target.Value != "" || strings.Contains(string(r.Save()), "s3cret") {
		t.Errorf("it shows in %+v or %s", action, r.Save())
	}
	r.refuses("private_field", "press", "ref", r.ref("User"), "key", "Control+c")

	r.press("Next")
	r.do("back") // Chromium fills the fields in again
	r.lacks("s3cret", "424242")
	r.do("type", "ref", r.ref("User"), "text", "mine")
	r.has(`"User" = "mine"`)

	r.do("open", "url", "localhost/next", "new_tab", true)
	for frame := first; frame.Title != "http://localhost/next"; {
		frame = <-frames
	}
}

func TestAPersonWhoComesDuringANavigationSeesThePage(t *testing.T) {
	r := start(t)
	r.serve("/page", "A page that never changes")
	r.do("open", "url", "localhost/page")
	for round := range 30 {
		page := fmt.Sprintf("http://%s/page?%d", []string{"b.test", "localhost"}[round%2], round)
		ctx, stop := context.WithTimeout(t.Context(), 20*time.Second)
		var watching sync.WaitGroup
		watching.Go(func() {
			time.Sleep(time.Duration(round) * 2 * time.Millisecond)
			_ = r.Watch(ctx, func(f act.Frame) {
				if f.Title == page {
					stop()
				}
			})
		})
		r.do("open", "url", page)
		if watching.Wait(); errors.Is(ctx.Err(), context.DeadlineExceeded) {
			t.Errorf("%s was never shown", page)
		}
		stop()
	}
}
