package act

import (
	"slices"
	"strings"
)

// Matches reports whether any of some names fits any of some patterns. A pattern
// is a whole name in any letter case, with * for any run of characters.
func Matches(patterns []string, names ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return name != "" && fits(fold(pattern), fold(name)) })
	})
}

func fold(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

func fits(pattern, name string) bool {
	parts := strings.Split(pattern, "*")
	rest, ok := strings.CutPrefix(name, parts[0])
	if len(parts) == 1 || !ok {
		return ok && rest == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		if _, rest, ok = strings.Cut(rest, part); !ok {
			return false
		}
	}
	return strings.HasSuffix(rest, parts[len(parts)-1])
}
