package computer

import (
	"encoding/json"
	"testing"

	"github.com/belay/belay/internal/config"
)

func TestKeysAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"Return": "Enter", "ctrl+S": "Control+s", "SHIFT + Ctrl + page_down": "Control+Shift+PageDown", "Control++": "Control+Plus", "+": "Plus",
		" ": "Space", "f12": "F12", "F": "F", "cmd+left": "Meta+ArrowLeft", "中": "中", "esc": "Escape", "Alt+-": "Alt+-",
		"": "", "F13": "", "Control": "", "Control+": "", "a+b": "", "hello": "", "Print": "", "\x1b": "",
	} {
		c, err := parseChord(written)
		if (err != nil) != (want == "") || err == nil && c.String() != want {
			t.Errorf("%q: got %q, %v; want %q", written, c, err, want)
		}
	}
}

func TestTheSchemasAreJSON(t *testing.T) {
	for _, tool := range Kit(config.Display{}).Tools {
		if !json.Valid([]byte(tool.Schema)) {
			t.Errorf("%s has %s", tool.Name, tool.Schema)
		}
	}
}
