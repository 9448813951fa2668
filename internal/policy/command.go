package policy

import (
	"slices"
	"strings"
)

// KeepsTo reports whether a line of shell runs only commands that the patterns cover, beside some that just look.
// In a pattern a * stands for any text, and `git:*` or `git *` covers git with any arguments or none.
// A line that has to be run to know its commands keeps to no pattern.
func KeepsTo(line string, patterns []string) bool {
	commands, plain := commandsOf(line)
	return plain && !slices.ContainsFunc(commands, func(command string) bool {
		return !justLooks(command) && !slices.ContainsFunc(patterns, func(pattern string) bool { return coversCommand(pattern, command) })
	})
}

func justLooks(command string) bool {
	program, _, _ := strings.Cut(command, " ")
	writes := strings.Contains(strings.NewReplacer(">&", "", ">/dev/null", "", "> /dev/null", "").Replace(command), ">")
	return !writes && slices.Contains([]string{"", "cd", "pwd", "ls", "cat", "echo", "head", "tail", "grep", "wc", "true"}, program)
}

func coversCommand(pattern, command string) bool {
	if start, ok := strings.CutSuffix(pattern, ":*"); ok {
		pattern = start + " *"
	}
	parts := strings.Split(spaced(pattern), "*")
	rest, ok := strings.CutPrefix(command, parts[0])
	if len(parts) == 1 {
		return ok && rest == ""
	} else if !ok {
		return len(parts) == 2 && parts[0] == command+" " && parts[1] == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}

// commandsOf splits a line at its operators. It is no parser of shell: a line
// with a substitution, a subshell, a here-document or a comment is not plain.
func commandsOf(line string) (commands []string, plain bool) {
	line = strings.ReplaceAll(line, "\\\n", "")
	var quote byte
	start := 0
	for i := 0; i < len(line); i++ {
		c, rest := line[i], line[i:]
		switch {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '\'':
		case c == '\\':
			i++
		case c == '`', strings.HasPrefix(rest, "$("):
			return nil, false
		case quote != 0:
		case c == '(', strings.HasPrefix(rest, "<<"), strings.HasPrefix(rest, "$'"), c == '#' && (i == start || line[i-1] == ' ' || line[i-1] == '\t'):
			return nil, false
		case c == '\'', c == '"':
			quote = c
		case strings.HasPrefix(rest, ">&"), strings.HasPrefix(rest, "&>"):
			i++
		case strings.IndexByte(";&|\n", c) >= 0:
			commands, start = append(commands, spaced(line[start:i])), i+1
		}
	}
	return append(commands, spaced(line[start:])), quote == 0
}

// spaced drops quotes, and leaves one space between words.
func spaced(text string) string {
	return strings.Join(strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(text)), " ")
}
