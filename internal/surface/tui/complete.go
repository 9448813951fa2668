package tui

import (
	"context"
	"path"
	"strings"
	"time"
	"unicode"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/tui/fuzzy"
	"github.com/belay/belay/internal/surface/words"
)

// complete keeps the menu below the editor in step with the word before the cursor.
func (u *ui) complete() {
	before := u.editor.Before()
	// Languages that have no spaces put an @ right after a word.
	word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })):]
	if at := strings.LastIndexByte(word, '@'); at > 0 && word[at-1] > unicode.MaxASCII {
		word = word[at:]
	}
	if word != u.dismissed {
		u.dismissed = ""
	}
	switch m := u.menu; {
	case m != nil && (m.title != "" || m.word == word):
	case word == u.dismissed:
		u.menu = nil
	case word == u.editor.Draft() && word[0] == '/' && !strings.Contains(word[1:], "/"):
		if u.menu = (&menu{word: word, items: u.commandItems(word[1:])}); m == nil {
			u.loadCommands(func() {})
		}
	case word[0] == '@':
		if u.menu = (&menu{word: word, waiting: true}); m != nil && m.word[0] == '@' {
			u.menu.items = m.items // until the new ones are there
		} else {
			u.listFiles()
		}
		u.findFiles()
	default:
		u.menu = nil
	}
}

// files are those that @ can name. They are listed and searched apart from the UI's goroutine.
type files struct {
	names   []string
	index   *fuzzy.Index
	listing bool
	stale   time.Time
	// giveUp ends the search under way.
	giveUp func()
}

func (u *ui) listFiles() {
	f, began, changes := &u.files, time.Now(), u.thread.summary().Changes
	if f.listing || began.Before(f.stale) {
		return
	}
	f.listing = true
	dir := u.thread.state.Dir
	call(u, func(ctx context.Context) (files, error) {
		names, err := belay.FilesUnder(ctx, ".")
		for _, c := range changes {
			if name, ok := strings.CutPrefix(string(c.Path), path.Clean(string(dir))+"/"); c.Kind == "added" && (ok || dir == ".") {
				names = append(names, name)
			}
		}
		names = withFolders(names)
		return files{names: names, index: fuzzy.New(names)}, err
	}, func(listed files, err error) {
		u.failed(err)
		f.names, f.index, f.listing = listed.names, listed.index, false
		f.stale = time.Now().Add(20 * time.Since(began)) // a large project is listed less often
		u.findFiles()
	})
}

func withFolders(names []string) []string {
	seen := map[string]bool{}
	for _, name := range names {
		for end := strings.LastIndexByte(name, '/'); end > 0 && !seen[name[:end]]; end = strings.LastIndexByte(name[:end], '/') {
			seen[name[:end]], names = true, append(names, name[:end+1])
		}
	}
	return names
}

func (u *ui) findFiles() {
	f, m := &u.files, u.menu
	if f.giveUp != nil {
		f.giveUp()
	}
	if f.index == nil || m == nil || !strings.HasPrefix(m.word, "@") {
		return
	}
	ctx, cancel := context.WithCancel(u.ctx)
	f.giveUp = cancel
	names, index := f.names, f.index
	call(u, func(context.Context) ([]int, error) { return index.Find(ctx, m.word[1:], 50), nil }, func(found []int, _ error) {
		if ctx.Err() != nil || u.menu != m {
			return
		}
		m.items, m.waiting = nil, false
		for _, i := range found {
			m.items = append(m.items, item{label: shortened(words.Name(belay.Path(names[i])), u.page.width-2*margin), choose: func() {
				u.editor.Replace(len(m.word), mention(names[i]))
				u.complete()
			}})
		}
		if m.at = min(m.at, max(0, len(found)-1)); m.tabbed {
			u.menuKey("tab", "")
		}
	})
}

// shortened keeps the end of a long path, which tells most.
func shortened(name string, width int) string {
	if runes := []rune(name); len(runes) > width && width > 1 {
		return "…" + string(runes[len(runes)-width+1:])
	}
	return name
}

// mention is how a message names a file. After a folder the completion goes on.
func mention(name string) string {
	switch {
	case strings.ContainsFunc(name, unicode.IsSpace):
		return `@"` + name + `" `
	case strings.HasSuffix(name, "/"):
		return "@" + name
	}
	return "@" + name + " "
}
