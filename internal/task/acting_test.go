package task

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestReceiptsOfActions(t *testing.T) {
	var a Actions
	for _, f := range []Fact{
		Acting{Key: "a"}, Acted{Key: "a", Outcome: OutcomeDone}, Acting{Key: "b"}, Pictured{Keys: []string{"a", "b"}}, Acted{Key: "b", Outcome: OutcomeRefused},
		Acting{Key: "c"}, Orphaned{}, Acting{Key: "d"},
	} {
		a.Fold(Event{Fact: f})
	}
	var got []string
	for _, r := range a.Receipts {
		got = append(got, fmt.Sprint(r.Outcome, " ", r.Picture != nil, r.Late))
	}
	if got, want := strings.Join(got, ", "), "done true true, refused true false, unknown false false, running false false"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func foldAll(s *State, facts ...Fact) {
	for _, f := range facts {
		s.Fold(Event{Seq: s.Seq + 1, Fact: f})
	}
}

func TestOnlyHandingBackAnswersARequestForATakeover(t *testing.T) {
	s := &State{}
	foldAll(s, Created{}, Replied{Reply: Reply{Calls: []Call{{ID: "1"}}}}, Called{"1"}, Asked{Call: "1", Screen: "browser"}, Stopped{Status: NeedsInput},
		HandedBack{Surface: "browser", Left: true}, HandedBack{Surface: "computer"})
	if s.Pending == nil || s.Status != NeedsInput {
		t.Fatalf("it no longer waits: %s", s.Status)
	}
	foldAll(s, Requested{Act: Act{Rule: "host:example.org:443"}}, HandedBack{Surface: "browser"})
	if last := s.Messages[len(s.Messages)-1]; len(s.Requests()) > 0 || !s.Due || last.CallID != "1" {
		t.Errorf("it does not go on: %v, %+v", s.Requests(), last)
	}
}

func TestOldPicturesGoThoughTheWindowHasRoom(t *testing.T) {
	s, compactions := &State{}, 0
	foldAll(s, Created{}, Routed{Route: Route{Choice: Named, Window: 10_000_000}})
	for i := range 3 * mostPictures {
		id := fmt.Sprint(i)
		foldAll(s, Replied{Reply: Reply{Calls: []Call{{ID: id}}}}, Called{id}, Returned{Call: id, Output: id, Images: []Image{{Blob: id}}})
		if c, ok := Next(s, time.Time{}).(Compact); ok {
			compactions++
			foldAll(s, Compacted{Keep: c.Keep, Bare: true})
			if s.meter.pictures != 1 {
				t.Errorf("%d pictures have outlasted a compaction", s.meter.pictures)
			}
		}
		pictures, size := 0, 0
		for _, m := range s.Messages {
			pictures, size = pictures+len(m.Images), size+m.tokens()
		}
		_, asks := Next(s, time.Time{}).(CallModel)
		if !asks || pictures > mostPictures+1 || pictures != s.meter.pictures || size != s.meter.total-s.meter.resident || len(s.Messages[len(s.Messages)-1].Images) != 1 {
			t.Fatalf("step %d: %d pictures in %d tokens, and the meter has %d in %d", i, pictures, size, s.meter.pictures, s.meter.total)
		}
	}
	if compactions != 2 {
		t.Errorf("%d compactions", compactions)
	}
}

func TestAttachedPicturesCountToo(t *testing.T) {
	s, eight := &State{}, make([]Image, 8)
	foldAll(s, Created{}, Routed{Route: Route{Choice: Named, Window: 10_000_000}}, Replied{})
	for turn := range 30 {
		foldAll(s, Uploaded{Images: eight}, Said{Text: "look"}, Delivered{})
		if c, ok := Next(s, time.Time{}).(Compact); ok {
			foldAll(s, Compacted{Keep: c.Keep, Bare: true})
		} else if turn == 2 { // one that is due to something else
			foldAll(s, Compacted{Keep: 2, Bare: true})
		}
		pictures := 0
		for _, m := range s.Messages {
			pictures += len(m.Images)
		}
		_, asks := Next(s, time.Time{}).(CallModel)
		if !asks || pictures > mostPictures+8 || turn == 2 && pictures != 24 || len(s.Messages[len(s.Messages)-1].Images) != 8 {
			t.Fatalf("turn %d: %d pictures", turn, pictures)
		}
		foldAll(s, Replied{})
	}
}
