package tui

import (
	"strings"
	"time"
)

// twice is how soon a key has to follow itself to count as pressed twice.
const twice = 2 * time.Second

// press takes a key by its name. Text is what it types, if anything.
func (u *ui) press(key, text string, now time.Time) {
	again := key == u.lastKey && now.Sub(u.lastTime) < twice
	u.flash, u.lastKey, u.lastTime = "", key, now
	if u.guard(key, now) || u.menu != nil && u.menuKey(key, text) {
		return
	}
	t, draft := u.thread, u.editor.Draft()
	switch key {
	case "enter":
		u.pressEnter()
	case "tab":
		if t.running() && strings.TrimSpace(draft) != "" {
			t.queue = append(t.queue, u.enter())
		}
	case "esc":
		u.pressEsc(again)
	case "alt+esc": // two that came together
		u.pressEsc(false)
		u.pressEsc(true)
	case "ctrl+c":
		u.pressCtrlC(again)
	case "up", "ctrl+p":
		u.climb(-1)
		return // a command that is recalled opens no menu
	case "down", "ctrl+n":
		u.climb(1)
		return
	case "ctrl+r":
		u.searchHistory()
	case "shift+tab":
		u.plan("")
	case "ctrl+s":
		u.accept()
	case "ctrl+o":
		if !u.page.unfold() {
			u.flash = "Nothing more is folded."
		}
	case "ctrl+t":
		u.hideTodos = !u.hideTodos
	case "ctrl+v", "alt+v":
		u.pastePicture()
	case "ctrl+g":
		u.editElsewhere()
	case "ctrl+l":
		u.console.Clear()
	case "ctrl+z":
		u.failed(u.console.Suspend())
	default:
		switch {
		case key == "ctrl+d" && draft == "":
			u.leave(again, key)
		case text != "":
			u.editor.Type(text)
		default:
			u.editor.Press(key)
		}
	}
	u.complete()
}

func (u *ui) pressEnter() {
	switch p := u.prompt; {
	case strings.HasSuffix(u.editor.Before(), `\`):
		u.editor.Replace(1, "\n")
	case u.answerable() && p.picked > 0:
		u.choose(p.picked - 1)
	case p != nil && p.find(strings.ToLower(u.editor.Draft())) >= 0 && !p.answered:
		if key := u.editor.Take(); p.listed {
			u.choose(p.find(key))
		} else { // it was typed before the prompt took keys, and as a message it would be a no
			u.flash = "Press the key by itself, once it is in brackets."
		}
	case strings.TrimSpace(u.editor.Draft()) != "":
		u.dismiss()
		u.submit(u.enter())
	}
}

func (u *ui) pressEsc(again bool) {
	switch {
	case u.cancelBusy != nil:
		u.cancelBusy()
	case u.prompt != nil && u.prompt.request == "":
		u.dismiss()
	case u.thread.running():
		u.interrupt()
	case u.editor.Draft() != "" && again:
		u.history.remember(u.editor.Take())
	case u.editor.Draft() != "":
		u.flash = "Press esc again to clear the line."
		return
	case again && u.thread.id != "":
		u.pickMoment("")
	default:
		return
	}
	u.lastKey = "" // the next is a first one
}

func (u *ui) pressCtrlC(again bool) {
	switch t := u.thread; {
	case u.editor.Draft() != "":
		u.history.remember(u.editor.Take())
		u.lastKey = ""
	case !again && (t.driving || u.cancelBusy != nil):
		u.pressEsc(false)
		u.lastKey = "ctrl+c"
		fallthrough
	default:
		u.leave(again, "ctrl+c")
	}
}

func (u *ui) leave(again bool, key string) {
	if u.flash = "Press " + key + " again to leave."; again {
		u.quit(errLeft)
	}
}

// climb moves up or down: in a question's options, in the draft, into the queue, or through the history.
func (u *ui) climb(by int) {
	switch t, p := u.thread, u.prompt; {
	case u.answerable() && p.listed && len(p.choices) > 0:
		p.picked = (max(p.picked, -by)-1+by+len(p.choices))%len(p.choices) + 1
	case u.editor.Climb(by, u.page.width-margin):
	case by < 0 && len(t.queue) > 0 && u.editor.Draft() == "":
		u.editor.Set(t.queue[len(t.queue)-1])
		t.queue = t.queue[:len(t.queue)-1]
	default:
		u.editor.Set(u.history.move(by, u.editor.Draft()))
	}
}
