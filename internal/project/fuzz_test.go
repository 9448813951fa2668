package project

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Whatever a setting holds, it stays one value of one harmless key.
func FuzzSafeConfig(f *testing.F) {
	f.Add("remote.origin.url\nhttps://ada:hunter2@example.org/a?token=hunter2")
	f.Add("remote.a\"]\\.fetch\nx\"\n[core]\n\tfsmonitor = evil")
	f.Add("core.fsmonitor")
	quoted := `"(?:[^"\\\n]|\\["\\n])*"`
	form := regexp.MustCompile(`^\[(\w+)( ` + quoted + `)?\]\n\t(\w+) = ` + quoted + `\n$`)
	f.Fuzz(func(t *testing.T, entry string) {
		added := strings.TrimPrefix(safeConfig(parseSettings([]string{entry})), safeConfig(nil))
		if added == "" {
			return
		}
		m := form.FindStringSubmatch(added)
		if m == nil || !slices.Contains(harmless, m[1]+map[bool]string{true: ".", false: ".*."}[m[2] == ""]+m[3]) {
			t.Fatalf("it adds %q", added)
		}
	})
}

func FuzzAStrangersHead(f *testing.F) {
	f.Add("ref: refs/heads/main\n")
	f.Add("ref: refs/../../config")
	f.Fuzz(func(t *testing.T, head string) {
		_, err := CleanHistory(t.Context(), "HEAD", []byte(head))
		if ref := strings.TrimPrefix(strings.TrimSpace(head), "ref: "); err == nil && (!filepath.IsLocal(ref) || path.Clean(ref) != ref) {
			t.Fatal("it leads out of the repository")
		}
	})
}
