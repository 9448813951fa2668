package patch

import (
	"bytes"
	"slices"
	"sort"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A change replaces the old lines [Start, End) by the new lines [ReplStart, ReplEnd).
type change = lcs.Diff

// exactLimit is the number of changed lines up to which lcs finds a shortest
// diff. Past it, lcs matches what it can at both ends and gives up on the middle.
const exactLimit = 100

func isBinary(data []byte) bool { return bytes.IndexByte(data, 0) >= 0 }

// lines splits data after each newline.
func lines(data []byte) []string {
	all := make([]string, 0, bytes.Count(data, []byte{'\n'})+1)
	return slices.AppendSeq(all, strings.Lines(string(data)))
}

func count(changes []change) (added, removed int) {
	for _, c := range changes {
		added += c.ReplEnd - c.ReplStart
		removed += c.End - c.Start
	}
	return added, removed
}

func exact(changes []change) bool {
	added, removed := count(changes)
	return added+removed <= exactLimit
}

// diff returns the changes that turn a into b, in order: the fewest, unless there are many.
func diff(a, b []string) []change {
	if changes := lcs.DiffLines(a, b); exact(changes) {
		return changes
	}
	return anchoredDiff(a, b)
}

// anchoredDiff first cuts the texts at anchors. So lcs gets pieces that it can
// solve, and how a change is found does not depend on others far from it.
func anchoredDiff(a, b []string) []change {
	var changes []change
	var from pair
	for _, to := range append(anchors(a, b), pair{len(a), len(b)}) {
		changes = refine(changes, a, b, change{Start: from.a, End: to.a, ReplStart: from.b, ReplEnd: to.b})
		from = pair{to.a + 1, to.b + 1}
	}
	return changes
}

// refine appends to changes the parts of c that really differ.
func refine(changes []change, a, b []string, c change) []change {
	before, after := a[c.Start:c.End], b[c.ReplStart:c.ReplEnd]
	if slices.Equal(before, after) {
		return changes
	}
	if len(before) == 0 || len(after) == 0 || len(before)+len(after) == 2 {
		return append(changes, c)
	}
	for _, part := range lcs.DiffLines(before, after) {
		part.Start += c.Start
		part.End += c.Start
		part.ReplStart += c.ReplStart
		part.ReplEnd += c.ReplStart
		if part == c || exact([]change{part}) {
			changes = append(changes, part)
		} else {
			changes = refine(changes, a, b, part)
		}
	}
	return changes
}

// A pair is a line's index in the old text and in the new.
type pair struct{ a, b int }

// anchors returns the most lines that occur once in each text, in the same order.
func anchors(a, b []string) []pair {
	const absent, repeated = -1, -2
	index := make(map[string]int, len(a))
	inB := make([]int, len(a))
	for i, line := range a {
		inB[i] = absent
		if first, ok := index[line]; ok {
			inB[first] = repeated
		} else {
			index[line] = i
		}
	}
	for j, line := range b {
		if i, ok := index[line]; ok && inB[i] == absent {
			inB[i] = j
		} else if ok {
			inB[i] = repeated
		}
	}

	// The longest rising run in inB: ends[n] is the lowest end of a run of n+1 lines.
	var ends []int
	previous := make([]int, len(a))
	for i, j := range inB {
		if j < 0 {
			continue
		}
		n := sort.Search(len(ends), func(n int) bool { return inB[ends[n]] > j })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	run := make([]pair, len(ends), len(ends)+1)
	for n := len(ends) - 1; n >= 0; n-- {
		if n < len(ends)-1 {
			ends[n] = previous[ends[n+1]]
		}
		run[n] = pair{ends[n], inB[ends[n]]}
	}
	return run
}
