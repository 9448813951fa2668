package tui

import (
	"context"
	"fmt"

	"github.com/belay/belay/internal/surface/tui/editor"
	"github.com/belay/belay/internal/surface/tui/fuzzy"
	"github.com/belay/belay/internal/surface/tui/paint"
)

// menu is a list below the editor. One with a title is a picker, which has a query
// of its own. One without completes the draft.
type menu struct {
	title string
	query editor.Editor
	all   []item
	index *fuzzy.Index

	items []item
	at    int
	// word is what the items complete, and waiting is set while better ones are on their way.
	word    string
	waiting bool
	// tabbed is set if the user has taken the first of those already.
	tabbed bool
}

type item struct {
	label, about string
	choose       func()
}

const menuRows = 8

func (u *ui) pick(title string, items []item) {
	if len(items) == 0 {
		u.flash = title + ": there is nothing to choose from."
		return
	}
	names := make([]string, len(items))
	for i, it := range items {
		names[i] = it.label + " " + it.about
	}
	u.menu = &menu{title: title, all: items, items: items, index: fuzzy.New(names)}
}

func (m *menu) filter() {
	if m.items, m.at = m.all, 0; m.query.Draft() != "" {
		m.items = nil
		for _, i := range m.index.Find(context.Background(), m.query.Draft(), 200) {
			m.items = append(m.items, m.all[i])
		}
	}
}

// menuKey reports whether the menu has used a key.
func (u *ui) menuKey(key, text string) bool {
	m, n := u.menu, len(u.menu.items)
	switch key {
	case "esc", "ctrl+c":
		u.menu, u.dismissed, u.lastKey = nil, m.word, ""
		return true
	case "up", "ctrl+p":
		m.at = (m.at + n - 1) % max(n, 1)
		return true
	case "down", "ctrl+n", "ctrl+r":
		m.at = (m.at + 1) % max(n, 1)
		return true
	case "enter", "tab":
		if m.waiting && (key == "tab" || n > 0) {
			m.tabbed = true
			return true
		} else if n > 0 && !m.waiting {
			u.menu = nil
			m.items[m.at].choose()
			return true
		}
	}
	switch {
	case m.title == "":
		return false
	case text != "":
		m.query.Type(text)
	case !m.query.Press(key):
		return true
	}
	m.filter()
	return true
}

// rows shows the items around the chosen one, in at most height rows.
func (m *menu) rows(width, height int) (rows []paint.Line) {
	if len(m.items) == 0 {
		return []paint.Line{paint.Text(paint.Dim, map[bool]string{true: "  looking…", false: "  nothing matches"}[m.waiting])}
	}
	height = max(1, min(height-1, menuRows))
	top := max(0, min(m.at-height/2, len(m.items)-height))
	shown := m.items[top:min(len(m.items), top+height)]
	labels, abouts := 0, 0
	for _, it := range shown {
		labels, abouts = max(labels, paint.Text(paint.Plain, it.label).Width()), max(abouts, len(it.about))
	}
	labels = min(labels, max(width/2, width-abouts-2*margin))
	for i, it := range shown {
		mark, style := "  ", paint.Plain
		if top+i == m.at {
			mark, style = "› ", paint.Bold.And(paint.Cyan)
		}
		rows = append(rows, paint.Text(style, mark).Join(paint.Text(style, it.label).Cut(labels)).Pad(labels+2*margin).Add(paint.Dim, it.about))
	}
	if len(m.items) > height {
		rows = append(rows, paint.Text(paint.Dim, fmt.Sprintf("  %d of %d", m.at+1, len(m.items))))
	}
	return rows
}
