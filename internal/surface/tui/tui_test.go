package tui

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/editor"
	"github.com/belay/belay/internal/task"
)

// asking is a UI that has shown a prompt since the zero time.
func asking() (u *ui, answers *[]string) {
	answers, u = new([]string), &ui{thread: &thread{state: &task.State{}}, prompt: &prompt{request: "r1"}}
	for _, key := range []string{"y", "a", "n"} {
		u.prompt.choices = append(u.prompt.choices, choice{key: key, do: func() { *answers = append(*answers, key) }})
	}
	return u, answers
}

func TestNoLetterOfASentenceAnswers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		u, answers := asking()
		sentence := rapid.StringMatching(`[yan][yan ]{1,20}`).Draw(t, "sentence")
		now := time.Time{}.Add(time.Duration(rapid.IntRange(0, 5000).Draw(t, "start")) * time.Millisecond)
		for i, r := range sentence {
			u.press(string(r), string(r), now)
			longest := int(toPause.Milliseconds()) - 1
			if i > 0 { // once there is a draft, the user may think for as long as they like
				longest = 5000
			}
			now = now.Add(time.Duration(rapid.IntRange(0, longest).Draw(t, "gap")) * time.Millisecond)
			u.tick(now)
		}
		if u.tick(now.Add(time.Hour)); len(*answers) > 0 || u.editor.Draft() != sentence {
			t.Fatalf("%q gave the answers %q and the draft %q", sentence, *answers, u.editor.Draft())
		}
	})
}

func TestAKeyAnswersOnlyWhatCouldBeRead(t *testing.T) {
	for _, c := range []struct {
		after       time.Duration
		keys, gives string
	}{{toRead, "y", "y"}, {toRead, "n enter", "n"}, {toRead - 1, "y", ""}, {0, "y enter", ""}, {toRead, "enter", ""}, {toRead, "left y", ""}} {
		u, answers := asking()
		now := time.Time{}.Add(c.after)
		for key := range strings.FieldsSeq(c.keys) {
			u.press(key, map[bool]string{true: key}[len(key) == 1], now)
		}
		if u.tick(now.Add(toPause)); strings.Join(*answers, "") != c.gives {
			t.Errorf("%s after %s gave %q", c.keys, c.after, *answers)
		}
	}
}

func TestAKeyForOneRequestDoesNotAnswerTheNext(t *testing.T) {
	u, answers := asking()
	u.press("y", "y", time.Time{}.Add(toRead))
	u.ask(&prompt{request: "r2", choices: u.prompt.choices})
	if u.tick(time.Now().Add(time.Hour)); len(*answers) > 0 {
		t.Errorf("got %q", *answers)
	}
}

func TestDraggedPathsAsTerminalsSpellThem(t *testing.T) {
	dir := t.TempDir()
	spaced, odd := filepath.Join(dir, "my shot.png"), filepath.Join(dir, "it's\u202f截图.png")
	for _, name := range []string{spaced, odd} {
		if err := os.WriteFile(name, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for text, want := range map[string][]string{
		spaced + "\n":       {spaced},
		"'" + spaced + "' ": {spaced},
		strings.NewReplacer(" ", `\ `).Replace(spaced) + " " + strings.ReplaceAll(odd, "'", `\'`): {spaced, odd},
		`"` + odd + `"`: {odd},
		(&url.URL{Scheme: "file", Path: spaced}).String() + "\r\n": {spaced},
		"look at '" + spaced + "'":                                 nil,
		"'" + spaced + "' please":                                  nil,
		dir:                                                        nil,
		"tui_test.go":                                              nil,
		" ":                                                        nil,
	} {
		if got := dragged(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func TestTheHistoryIsAProjectsOwnAndStaysSmall(t *testing.T) {
	dir := t.TempDir()
	h, other := openHistory(dir, "/a", &editor.Editor{}), openHistory(dir, "/b", &editor.Editor{})
	add := func(h *history, text string) {
		if err := h.add(text, text, strings.Clone); err != nil {
			t.Fatal(err)
		}
	}
	for i := range 100 {
		add(&other, fmt.Sprint(i, strings.Repeat("x", 50_000)))
	}
	for _, text := range []string{"one", "two\nlines", "two\nlines", " private"} {
		add(&h, text)
	}
	h = openHistory(dir, "/a", &editor.Editor{})
	var got []string
	draft := "unsent"
	for _, by := range []int{-1, -1, -1, 1, 1, 1} {
		draft = h.move(by, draft)
		got = append(got, draft)
	}
	if want := []string{"two\nlines", "one", "one", "two\nlines", "unsent", "unsent"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if n := len(openHistory(dir, "/b", &editor.Editor{}).drafts); n < 20 || n > 44 {
		t.Errorf("%d long entries were kept", n)
	}
}

func TestAReplyIsPrintedOnceWhateverWasStreamed(t *testing.T) {
	const text = "One.\n\nTwo.\n\nThree."
	for name, deltas := range map[string][]belay.Delta{
		"nothing": nil, "a part": {{Text: "One.\n\nTwo.\n"}}, "all": {{Text: text}}, "more space": {{Text: text + "\n"}},
		"a failed attempt": {{Text: "Wrong"}, {Retry: "Trying again"}, {Text: "One"}}, "something else": {{Text: "Wrong"}},
	} {
		s := story{page: &page{width: 80, blank: true}, plain: func(string, belay.Event) string { return "" }}
		for _, d := range deltas {
			s.delta(d)
			s.settle()
		}
		s.tell("id", news{Event: belay.Event{Fact: belay.Replied{Reply: task.Reply{Text: text}}}})
		var got string
		for _, line := range s.page.take() {
			got += strings.TrimSpace(line.String()) + "\n"
		}
		if strings.TrimPrefix(got, "! Trying again\n\n") != text+"\n" {
			t.Errorf("after %s: got %q", name, got)
		}
	}
}

func TestATurnEndsWithWhatItMade(t *testing.T) {
	done := belay.Task{State: belay.Done, Outputs: []belay.Path{"/out/report.pdf"}}
	done.Upstream.PullRequest = "https://example.org/pull/7"
	p := page{width: 80}
	p.conclusion(done)
	if got := p.take(); len(got) != 4 || got[2].String() != "  /out/report.pdf" || got[3].String() != "  "+done.Upstream.PullRequest {
		t.Errorf("got %q", got)
	}
}
