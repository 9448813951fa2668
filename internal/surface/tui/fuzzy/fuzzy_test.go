package fuzzy

import (
	"context"
	"fmt"
	"slices"
	"testing"
)

func TestTheLikeliestComeFirst(t *testing.T) {
	names := []string{"docs/domain.md", "main/util.go", "cmd/belay/main.go", "main.go", "many/inner.go", "README.md", "文档/天气.md", "docs/"}
	for query, want := range map[string][]string{
		"main":  {"main.go", "cmd/belay/main.go", "docs/domain.md", "main/util.go"},
		"cbm":   {"cmd/belay/main.go"},
		"ReadM": {"README.md"},
		"文天":    {"文档/天气.md"},
		"docs/": {"docs/", "docs/domain.md"},
		"zz":    nil,
		"":      {"main.go", "README.md", "docs/", "docs/domain.md"},
	} {
		var got []string
		for _, i := range New(names).Find(t.Context(), query, 4) {
			got = append(got, names[i])
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", query, got, want)
		}
	}
}

func TestASearchThatIsOvertakenGivesUp(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := New([]string{"a"}).Find(ctx, "a", 1); got != nil {
		t.Errorf("got %v", got)
	}
}

func BenchmarkFind(b *testing.B) {
	for _, files := range []int{50_000, 500_000} {
		names := make([]string, files)
		for i := range names {
			names[i] = fmt.Sprintf("services/team%d/internal/package%d/handler_%d.go", i%50, i%1000, i)
		}
		index := New(names)
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			for b.Loop() {
				index.Find(b.Context(), "srvhandler", 50) // every name matches
			}
		})
	}
}
