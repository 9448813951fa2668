package main

import (
	"fmt"
	"strings"
)

// page is Markdown in the making.
type page struct{ text strings.Builder }

func newPage(title, source string) *page {
	p := &page{}
	p.block("<!-- Generated from %s by `make docs`. Do not edit. -->", source)
	p.block("# %s", title)
	return p
}

func (p *page) String() string { return strings.TrimSuffix(p.text.String(), "\n") }

// block adds a paragraph, unless it is empty.
func (p *page) block(format string, args ...any) {
	if text := strings.TrimSpace(fmt.Sprintf(format, args...)); text != "" {
		p.text.WriteString(text + "\n\n")
	}
}

// table adds one, unless it has no rows.
func (p *page) table(rows [][]string, heads ...string) {
	if len(rows) == 0 {
		return
	}
	cell := strings.NewReplacer("|", `\|`, "\n", " ")
	lines := []string{"| " + strings.Join(heads, " | ") + " |", strings.Repeat("|---", len(heads)) + "|"}
	for _, row := range rows {
		line := "|"
		for _, text := range row {
			line += strings.TrimRight(" "+cell.Replace(text), " ") + " |"
		}
		lines = append(lines, line)
	}
	p.block("%s", strings.Join(lines, "\n"))
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

func codes(words []string) string { return code(strings.Join(words, "`, `")) }

// prose keeps Markdown from reading plain text as marks. What is in backticks stays code.
func prose(text string) string {
	parts, marks := strings.Split(text, "`"), strings.NewReplacer("*", `\*`, "<", "&lt;", "~", `\~`, `\`, `\\`, "[", `\[`)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = marks.Replace(parts[i])
	}
	return strings.Join(parts, "`")
}

// section links to a heading that has only letters, digits, dashes and spaces.
func section(file, heading string) string {
	return fmt.Sprintf("[%s](%s#%s)", heading, file, strings.ToLower(strings.ReplaceAll(heading, " ", "-")))
}
