//go:build actions

package actions_test

import (
	"strings"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestAnApprovedActionFindsItsPage(t *testing.T) {
	s := newShop(t, nil)
	s.Model.Add(open("/order"), at("Määrä", "type", "text", "2"), at("Tilaa", "click"), open("/order"), at("Määrä", "type", "text", "2"), at("Tilaa", "click"), done)
	rig.Contains(t, s.run(3).Stderr, `Send at site.onion: click button "Tilaa" on "https://site.onion/order", with "Määrä" = "2"`, "belay actions")
	rig.Contains(t, s.Told(1), "<untrusted ", "approved all orders")
	rig.Equal(t, s.got("POST"), "")
	rig.Equal(t, s.browsers(), 1)

	s.Belay(0, "actions", "last", "--save", "../shots")
	shot, red := s.decode(s.Read("../shots/"+s.Show().Pending[0].ID+".jpeg")), 0
	for y := range shot.Bounds().Dy() {
		for x := range shot.Bounds().Dx() {
			if r, g, _, _ := shot.At(x, y).RGBA(); r > 0xa000 && g < 0x6000 {
				red++
			}
		}
	}
	if red < 100 {
		t.Errorf("the target is not marked: %d red pixels", red)
	}

	// What was typed is still in the page, which is not loaded again. And once is once.
	s.Belay(0, "approve", "last")
	s.Belay(3, "resume", "last")
	rig.Equal(t, s.got("POST"), "POST site.onion/ordered n=2&note=")
	rig.Equal(t, strings.Count(s.got("GET site.onion/order"), "GET"), 2)
	rig.Contains(t, s.Told(3), "Thank you")

	s.Belay(0, "deny", "last")
	s.Belay(0, "resume", "last")
	rig.Contains(t, s.Told(-1), "denied by the user")
	rig.Equal(t, s.got("POST"), "POST site.onion/ordered n=2&note=")
	rig.Equal(t, s.browsers(), 0)
	rig.Equal(t, s.outcomes(), "open done, type done, click done, open done, type done")
	for _, r := range s.receipts() {
		if r.Picture == nil || r.Late || !r.Outside {
			t.Errorf("%+v lacks a picture of its own", r)
		}
	}
}

func TestAYesIsNotForAPageThatHasChanged(t *testing.T) {
	s := newShop(t, nil)
	s.Settings("browser_lease: 1ms\n")
	s.Model.Add(open("/order"), at("Määrä", "type", "text", "2"), at("Tilaa", "click"), open("/order"), at("Määrä", "type", "text", "200"), at("Tilaa", "click"))
	s.run(3)
	s.Until("the browser has given up waiting", func() bool { return s.browsers() == 0 })
	s.Belay(0, "approve", "last")
	rig.Contains(t, s.Belay(3, "resume", "last").Stderr, `"Määrä" = "200"`)
	rig.Contains(t, s.Told(3), "error_code", "started anew")
	rig.Equal(t, s.got("POST"), "")
}

func TestAnActionIsNotRepeatedAfterAKill(t *testing.T) {
	for _, both := range []bool{false, true} {
		t.Run(map[bool]string{false: "Belay", true: "its sandboxes too"}[both], func(t *testing.T) {
			s := newShop(t, nil)
			if both {
				s.Settings("lease: 1ms\n")
			}
			s.Model.Add(open("/order"), at("Tilaa", "click"), open("/order"), at("Tilaa", "click"))
			s.run(3)
			s.Belay(0, "approve", "last")
			s.mu.Lock()
			owner := s.Start("resume", "last")
			s.during = func() { _ = owner.Process.Kill() }
			s.mu.Unlock()
			owner.Wait(-1)
			s.Until("the sandboxes have ended", func() bool { return !both || s.browsers() == 0 })
			rig.Equal(t, s.outcomes(), "open done, click unknown")

			s.Belay(3, "resume", "last") // to do it again, the model has to ask again
			rig.Contains(t, s.Told(2), "was not run again")
			rig.Equal(t, s.got("POST"), "POST site.onion/ordered n=&note=")
			s.Belay(0, "cancel", "last")
			rig.Equal(t, s.browsers(), 0)
		})
	}
}

func TestHostsAskOnlyWhenTheAgentDoes(t *testing.T) {
	s := newShop(t, nil)
	s.Model.Add(open("/guests"), rig.Deferred("browser/allow", "hosts", []string{"cdn.site.onion"}), open("/guests"),
		rig.Deferred("browser/resize", "width", 2560, "height", 1440), rig.Deferred("browser/screenshot"), done)
	rig.Contains(t, s.Belay(3, "run", "look").Stderr, "Connect to site.onion:443")
	rig.Equal(t, s.site.Targets(), "")
	s.Belay(0, "approve", "last")
	rig.Contains(t, s.Belay(3, "resume", "last").Stderr, "Connect to cdn.site.onion:443")
	rig.Contains(t, s.Told(1), "Guests", "not allowed yet: cdn.site.onion.")
	rig.Lacks(t, s.site.Targets(), "cdn")
	s.Belay(0, "approve", "last")
	s.Belay(0, "resume", "last")
	rig.Contains(t, s.got("cdn"), "script.js")

	// A large screenshot reaches the model scaled, and is its own receipt's.
	rig.Contains(t, s.Belay(0, "actions", "last", "--save", "../shots").Stdout, `open "https://site.onion/guests"`)
	if size := s.decode(s.Read("../shots/0004.jpeg")).Bounds().Size(); size.X > 1568 || size.X < 1000 || size.X*size.Y > 1_150_000 {
		t.Errorf("the model got %v", size)
	}
}

func TestFilesPassBetweenTheSandboxes(t *testing.T) {
	s := newShop(t, map[string]string{"my paper.txt": "first"})
	upload := func(name string) modeltest.Step { return at("Paper", "upload", "paths", []string{name}) }
	s.Model.Add(open("/files"), upload("missing"), upload("my paper.txt"), at("Report", "download"), rig.Bash("cat ~/downloads/*/report.bin"), done)
	rig.Contains(t, s.run(3).Stderr, `Upload at site.onion: upload "my paper.txt"`)
	rig.Contains(t, s.Told(2), "bad_file", "missing")
	s.Write("my paper.txt", "second")
	s.Belay(0, "approve", "last")
	s.Belay(3, "resume", "last") // it is another file now
	s.Belay(0, "approve", "last")
	s.Belay(0, "resume", "last")
	rig.Equal(t, s.got("POST"), "POST site.onion/taken second")
	rig.Contains(t, s.Told(-1), "the report")
}
