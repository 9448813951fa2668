//go:build tmux

package tui

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

const answer = "## What was wrong\n\n`add` **subtracted**, so every total that went through it was off. 天气很好，我们把这个错误修好了，测试也都通过了。\n\n" +
	"1. Flipped the sign\n2. Checked the [callers](https://example.org/callers)\n\n```python\ndef add(a, b):  # both are numbers\n    return a + b\n```\n\n" +
	"| case | before | after |\n|---|--:|--:|\n| add(2, 3) | -1 | 5 |\n| 加法 | 0 | 12 |\n"

func TestAReplyStreamsIntoTheScrollback(t *testing.T) {
	both(t, nil, func(t *testing.T, r *rig.Rig, ready func()) {
		var text strings.Builder
		for i := range 100 {
			fmt.Fprintf(&text, "- item **%d** of many\n", i)
		}
		stalled, release := held(modeltest.Give(modeltest.Answer{Text: text.String() + "\nand still writing", Stall: true}))
		r.Model.Add(stalled)
		ready()
		u := open(r, 80, 24)
		u.enter("echo what was here before")
		u.run("'list them'")
		u.see("Thinking")
		release()
		u.see("item 99 of many", "and still writ", "esc interrupts")
		u.shot("streaming")
		all := u.all()
		rig.Contains(t, all, "\nwhat was here before\n")
		for i := range 100 {
			rig.Equal(t, strings.Count(all, fmt.Sprintf("• item %d of", i)), 1)
		}
		rig.Equal(t, strings.Count(all, "esc interrupts"), 1)
	})
}

func TestResizingLeavesOneLivePart(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, project)
	r.Model.Always(say(answer))
	u := start(r, "'explain it'")
	u.turns(1)
	u.shot("80")
	for i, width := range []int{36, 150, 61} {
		u.write("a draft that is long enough to be wrapped 天气很好 when the window is narrow")
		u.until("it is typed", func() bool { return strings.HasSuffix(u.cursorRow(), "narrow") })
		u.tmux("resize-window", "-x", fmt.Sprint(width), "-y", fmt.Sprint(40-6*i))
		u.until("the editor is drawn anew, once", func() bool {
			all := u.all()
			return strings.Count(all, "\n"+strings.Repeat("─", width)+"\n") == 2 && strings.Count(all, "\n─") == 2
		})
		u.press("Enter")
		u.turns(i + 2)
		u.shot(fmt.Sprint(width))
		whole := u.tmux("capture-pane", "-p", "-J", "-S", "-")
		rig.Equal(t, strings.Count(whole, "a draft that"), i+1)
		rig.Equal(t, strings.Count(whole, "What was wrong"), i+2)
	}
}

func TestEscapeCodesStayTextAndNoColorHasNone(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, project)
	r.Env = append(r.Env, "NO_COLOR=1")
	r.Model.Add(bash(`seq 30; printf '\033[2J\033]2;owned\a\033[31mred'; printf '\033[1m' > $'a\033[Hb'`), mend, say("Done \x1b[32m&#27;[5m **now**."))
	u := open(r, 80, 34)
	u.run("'be hostile'")
	u.turns(1)
	u.shot("plain")
	rig.Contains(t, u.all(), `\x1b[2J\x1b]2;owned\a\x1b[31mred`, `"a\x1b[Hb" +1`, `+ \x1b[1m`, `Done \x1b[32m\x1b[5m now.`, "> be hostile", "27 more (ctrl+o)")
	rig.Lacks(t, u.coloured()+u.tmux("display", "-p", "#{pane_title}"), "\x1b", "\nowned")
	u.press("C-o", "C-o")
	u.see("│ 15\n")
}
