package chat

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/belay/belay/internal/surface/chat/channel"
)

func FuzzAMessage(f *testing.F) {
	f.Add("`！task last`")
	f.Add(`..\a/b.` + strings.Repeat("天", 80))
	f.Fuzz(func(t *testing.T, text string) {
		if word, rest := control(channel.Incoming{Text: text}); !slices.Contains([]string{"", "help", "status", "pair", "new", "task", "stop"}, word) || !strings.Contains(text, rest) {
			t.Fatalf("it is the command %q %q", word, rest)
		} else if word, _ := control(channel.Incoming{Text: text, Forwarded: true}); word != "" {
			t.Fatal("it counts when it is forwarded")
		} else if name := fileName(text); !fs.ValidPath(name) || name == "." || len(name) > 255 || strings.ContainsAny(name, `/\`) || strings.ContainsFunc(name, unicode.IsControl) {
			t.Fatalf("as a file's name it is %q", name)
		}
	})
}
