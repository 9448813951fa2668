package frontmatter

import (
	"slices"
	"strings"
)

// Peek returns the text of some top-level keys, "" for an absent one, with each run of white space as
// one space. It costs a small part of what Decode does, unless a value is written in an unusual way.
func Peek(head string, keys ...string) ([]string, error) {
	values, ok := skim(head, keys)
	if !ok {
		var all map[string]any
		if err := Decode(head, &all); err != nil {
			return nil, err
		}
		values = make([]string, len(keys))
		for i, key := range keys {
			values[i] = Text(all[key])
		}
	}
	for i, value := range values {
		values[i] = strings.Join(strings.Fields(value), " ")
	}
	return values, nil
}

// skim reads values that are plain words, simply quoted or a block, and reports whether all were.
func skim(head string, keys []string) (values []string, ok bool) {
	values = make([]string, len(keys))
	if len(head) > maxSize {
		return nil, false
	}
	current, block := -1, false
	for line := range strings.Lines(head) {
		bare := strings.TrimSpace(line)
		switch {
		case bare == "" || line[0] == '#':
		case line[0] == ' ' && block:
			values[current] += line
		case line[0] == ' ' || line[0] == '-':
			if current >= 0 || strings.HasPrefix(strings.TrimLeft(head, "\n"), line) {
				return nil, false
			}
		default:
			key, value, found := strings.Cut(bare+" ", ": ")
			if !found || strings.ContainsAny(key, ` "'{`+"\t") {
				return nil, false
			}
			if current, block = slices.Index(keys, usual(key)), false; current < 0 {
				continue
			}
			value = strings.TrimSpace(value)
			if block = slices.Contains([]string{">", ">-", "|", "|-"}, value); block {
				values[current] = ""
			} else if values[current], ok = simple(value); !ok {
				return nil, false
			}
		}
	}
	return values, true
}

func simple(value string) (text string, ok bool) {
	if text, ok = strings.CutPrefix(value, `"`); ok {
		text, ok = strings.CutSuffix(text, `"`)
		return text, ok && !strings.ContainsAny(text, `"\`)
	}
	return value, value != "" && !strings.ContainsAny(value[:1], "'[{&*!|>#~-?") && !strings.Contains(value, " #") && !strings.EqualFold(value, "null")
}
