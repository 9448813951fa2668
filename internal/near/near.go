// Package near finds the word that a person meant to type.
package near

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Word returns the known word that is nearest, and whether it is so near that it was likely meant.
// Of two that are as near, the earlier counts.
func Word(word string, known []string) (nearest string, likely bool) {
	if len(known) == 0 {
		return "", false
	}
	word = bare(word)
	nearest = slices.MinFunc(known, func(a, b string) int { return slips(word, bare(a)) - slips(word, bare(b)) })
	if slips(word, bare(nearest)) <= min(3, (len(word)+1)/4) {
		return nearest, true
	}
	if i := slices.IndexFunc(known, func(k string) bool { return len(word) >= 3 && strings.Contains(bare(k), word) }); i >= 0 {
		return known[i], true
	}
	return nearest, false
}

// Slip reports whether a word is another but for case, joining marks and at most one slip of the fingers.
func Slip(word, meant string) bool { return slips(bare(word), bare(meant)) <= 1 }

// bare drops what people spell either way, and what no name is long enough to have.
func bare(word string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(word[:min(len(word), 100)]))
}

// slips is the edit distance, but two neighbours that have changed places count once.
func slips(a, b string) int {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] && a[:i]+a[i+1:i+2]+a[i:i+1]+a[i+2:] == b {
			return 1
		}
	}
	return levenshtein.ComputeDistance(a, b)
}
