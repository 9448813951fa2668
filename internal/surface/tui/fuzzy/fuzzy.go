// Package fuzzy finds the names that have some letters in order, the likeliest first.
package fuzzy

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

// Index is a list of names, ready to be searched. It is safe for concurrent use.
type Index struct {
	folded []string
	// bytes has a bit for each byte of a name, which rules most names out at a glance.
	bytes []uint64
}

// New indexes names.
func New(names []string) *Index {
	x := &Index{folded: make([]string, len(names)), bytes: make([]uint64, len(names))}
	for i, name := range names {
		x.folded[i] = strings.ToLower(name)
		x.bytes[i] = bytesOf(x.folded[i])
	}
	return x
}

func bytesOf(text string) (set uint64) {
	for i := range len(text) {
		set |= 1 << (text[i] % 61)
	}
	return set
}

// Find returns the places of the best n names. Of two that are as good, the earlier wins.
// It gives up when the context ends.
func (x *Index) Find(ctx context.Context, query string, n int) (best []int) {
	query = strings.ToLower(query)
	var scores []int
	needs := bytesOf(query)
	for i, name := range x.folded {
		if i%4096 == 0 && ctx.Err() != nil {
			return nil
		} else if x.bytes[i]&needs != needs {
			continue
		}
		s, ok := score(name, query)
		if !ok || len(best) == n && s <= scores[n-1] {
			continue
		}
		at := len(scores)
		for at > 0 && scores[at-1] < s {
			at--
		}
		keep := min(n, len(best)+1)
		best, scores = slices.Insert(best, at, i)[:keep], slices.Insert(scores, at, s)[:keep]
	}
	return best
}

// score ranks a match in a path's last part above one elsewhere, a run of
// letters above scattered ones, and a short name above a long one.
func score(name, query string) (int, bool) {
	const tier = 1 << 16
	if query == "" {
		return -strings.Count(strings.TrimSuffix(name, "/"), "/"), true
	}
	spread, ok := scattered(name, query)
	if !ok {
		return 0, false
	}
	base := name[strings.LastIndexByte(strings.TrimSuffix(name, "/"), '/')+1:]
	switch at := strings.Index(base, query); {
	case at == 0 || strings.HasPrefix(name, query) && strings.Contains(query, "/"):
		return 4*tier - len(name), true
	case at > 0:
		return 3*tier - len(name), true
	case strings.Contains(name, query):
		return 2*tier - len(name), true
	}
	if within, ok := scattered(base, query); ok {
		return tier - 4*within - len(name), true
	}
	return -4*spread - len(name), true
}

// scattered reports whether the letters occur in order, and over how many bytes.
func scattered(name, query string) (int, bool) {
	first, at := -1, 0
	for _, r := range query {
		i := strings.IndexRune(name[at:], r)
		if i < 0 {
			return 0, false
		} else if first < 0 {
			first = i
		}
		at = min(len(name), at+i+utf8.RuneLen(r))
	}
	return at - first, true
}
