// Package command reads the prompts that users save, and puts arguments into them.
package command

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/belay/belay/internal/frontmatter"
)

// Command is a prompt that a user can call up as /NAME: one that they have saved, or a skill.
type Command struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Hint says what arguments it takes.
	Hint  string `json:"hint,omitempty"`
	Skill bool   `json:"skill,omitempty"`
	// Template is the prompt, with $ARGUMENTS or $1 where those go.
	Template string `json:"template"`
}

// Read reads a command's file.
func Read(name string, data []byte) (Command, error) {
	var head struct {
		Description any
		Hint        any `yaml:"argument-hint"`
	}
	body, err := frontmatter.Parse(data, &head)
	if body = strings.TrimSpace(body); err == nil && body == "" {
		err = errors.New("it has no prompt; write that below the front matter")
	}
	title, _, _ := strings.Cut(strings.TrimLeft(body, "# "), "\n")
	return Command{
		Name:        strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(name, "/", ":")), "-")),
		Description: strings.Join(strings.Fields(cmp.Or(frontmatter.Text(head.Description), title)), " "),
		Hint:        frontmatter.Text(head.Hint), Template: body,
	}, err
}

// Expand returns the prompt that "/NAME ARGUMENTS" stands for. Any other text is returned as it is, with false.
func Expand(commands []Command, text string) (prompt string, ok bool) {
	line, ok := strings.CutPrefix(strings.TrimSpace(text), "/")
	end := strings.IndexFunc(line+" ", unicode.IsSpace)
	name := strings.ToLower(line[:end])
	i := slices.IndexFunc(commands, func(c Command) bool { return c.Name == name })
	if i < 0 { // one in a folder can go by its last name
		i = slices.IndexFunc(commands, func(c Command) bool { return strings.HasSuffix(c.Name, ":"+name) })
	}
	if !ok || i < 0 {
		return text, false
	}
	return commands[i].fill(strings.TrimSpace(line[end:])), true
}

// fill puts the arguments in, in one pass so that they stay text. If the template has no place for them, they follow it.
func (c Command) fill(arguments string) string {
	words := regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`).FindAllStringSubmatch(arguments, -1)
	first, placed := 1, false
	if strings.Contains(c.Template, "$0") { // files count either way
		first = 0
	}
	prompt := regexp.MustCompile(`\$ARGUMENTS(\[\d\])?|\$\d\b`).ReplaceAllStringFunc(c.Template, func(place string) string {
		if place == "$ARGUMENTS" {
			placed = true
			return arguments
		}
		n, _ := strconv.Atoi(strings.Trim(place, "$ARGUMENTS[]"))
		if len(place) == len("$1") {
			n -= first
		}
		if n >= len(words) {
			return place // it may be a price, or a shell's
		}
		placed = true
		return cmp.Or(words[n][1:]...)
	})
	if !placed {
		prompt += "\n\n" + arguments
	}
	if strings.Contains(c.Template, "!`") { // Belay runs nothing of a project's on the host
		prompt += "\n\nFirst run each command above that is written as !`command`, and read its output in its place."
	}
	return strings.TrimSpace(prompt)
}
