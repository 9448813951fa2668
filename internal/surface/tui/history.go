package tui

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/surface/tui/editor"
	"github.com/belay/belay/internal/surface/words"
)

// history has what the user has entered in a project. Its file has all projects'
// entries, one a line, and is only appended to, so that several UIs can share it.
type history struct {
	file, project string
	drafts        []string
	saved         string // the last text that was
	// back is how far the user has gone back, and left the draft that they went from.
	back int
	left string
}

type entry struct {
	Project string `json:"project"`
	Text    string `json:"text"`
}

// When the file has grown to fileLimit it becomes the older of two. A text past entryLimit is not saved.
const (
	fileLimit  = 1 << 20
	entryLimit = 64 << 10
)

func openHistory(dir, project string, e *editor.Editor) history {
	h := history{file: filepath.Join(dir, "messages.jsonl"), project: project}
	for _, file := range []string{h.file + ".old", h.file} {
		data, _ := os.ReadFile(file) // without it, there is just nothing to recall
		for line := range bytes.Lines(data) {
			var saved entry
			if json.Unmarshal(line, &saved) == nil && saved.Project == project {
				h.remember(e.Drafted(saved.Text))
			}
		}
	}
	return h
}

// remember keeps a draft until the UI ends.
func (h *history) remember(draft string) {
	if h.back = 0; len(h.drafts) == 0 || h.drafts[len(h.drafts)-1] != draft {
		h.drafts = append(h.drafts, draft)
	}
}

// add remembers a draft, and saves its text unless that begins with a space.
func (h *history) add(draft, text string, redact func(string) string) error {
	if h.remember(draft); text == h.saved || len(text) > entryLimit || strings.HasPrefix(draft, " ") {
		return nil
	}
	h.saved = text
	if info, err := os.Stat(h.file); err == nil && info.Size() > fileLimit {
		_ = os.Rename(h.file, h.file+".old") // another UI may just have
	}
	line, _ := json.Marshal(entry{h.project, redact(text)}) // strings always encode
	if err := os.MkdirAll(filepath.Dir(h.file), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(h.file, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(append(line, '\n'))
	return errors.Join(err, f.Close())
}

// move returns the draft that is one back or forward from the one in the editor.
func (h *history) move(by int, draft string) string {
	to := h.back - by
	if to < 0 || to > len(h.drafts) {
		return draft
	} else if h.back == 0 {
		h.left = draft
	}
	if h.back = to; to == 0 {
		return h.left
	}
	return h.drafts[len(h.drafts)-to]
}

func (u *ui) searchHistory() {
	var items []item
	seen := map[string]bool{}
	for _, draft := range slices.Backward(u.history.drafts) {
		if text, _ := u.editor.Expand(draft); !seen[draft] {
			items = append(items, item{label: words.Brief(text, 300), choose: func() { u.editor.Set(draft) }})
		}
		seen[draft] = true
	}
	u.pick("History", items)
}
