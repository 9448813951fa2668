package words

import (
	"iter"
	"strings"
)

// Patch yields the lines of a patch that a person can read, each after the escape code's parameter for its colour.
func Patch(text string) iter.Seq2[string, string] {
	const bold, red, green, cyan = "1", "31", "32", "36"
	return func(yield func(code, line string) bool) {
		header, binary := false, false
		for line := range strings.Lines(text) {
			code := map[byte]string{'+': green, '-': red, '@': cyan}[line[0]]
			switch {
			case strings.HasPrefix(line, "diff --git "):
				header, binary = true, false
			case binary:
				continue
			case line[0] == '@':
				header = false
			}
			if header {
				code, binary = bold, line == "GIT binary patch\n"
			}
			if !yield(code, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
				return
			}
		}
	}
}
