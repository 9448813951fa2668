package patch

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func FuzzHunksLeadFromOneTextToTheOther(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nx\nc")
	f.Add(strings.Repeat("a\n", 9), "b\n"+strings.Repeat("a\n", 9)+"b\n")
	f.Fuzz(func(t *testing.T, before, after string) {
		old, at, got := slices.Collect(strings.Lines(before)), 0, ""
		for _, h := range Hunks([]byte(before), []byte(after)) {
			got, at = got+strings.Join(old[at:h.OldStart-1], ""), h.OldStart-1
			for _, line := range h.Lines {
				if line[0] != '-' {
					got += line[1:]
				}
				if line[0] != '+' {
					if at++; old[at-1] != line[1:] {
						t.Fatalf("line %d is not %q", at, line)
					}
				}
			}
		}
		if got += strings.Join(old[at:], ""); got != after {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzMergeIsSymmetricAndLosesNoNewLine(f *testing.F) {
	f.Add("a\nb\nc\nd\n", "x\nb\nc\nd\n", "a\nb\nc\ny")
	f.Fuzz(func(t *testing.T, base, ours, theirs string) {
		merged, ok := Merge([]byte(base), []byte(ours), []byte(theirs))
		if other, too := Merge([]byte(base), []byte(theirs), []byte(ours)); ok != too || !bytes.Equal(merged, other) {
			t.Fatalf("%q, %v one way and %q, %v the other", merged, ok, other, too)
		}
		old, kept := slices.Collect(strings.Lines(base)), slices.Collect(strings.Lines(string(merged)))
		for _, side := range []string{ours, theirs} {
			for line := range strings.Lines(side) {
				if ok && !slices.Contains(old, line) && !slices.Contains(kept, line) {
					t.Fatalf("%q has lost %q", merged, line)
				}
			}
		}
	})
}
