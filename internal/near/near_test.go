package near_test

import (
	"testing"

	"github.com/belay/belay/internal/near"
)

func TestWord(t *testing.T) {
	known := []string{"idle", "mode", "models", "model", "max_steps", "base_url", "api", "ls"}
	for typed, want := range map[string]string{
		"mdoe": "mode", "mdoel": "model", "MODEL": "model", "Max-Steps": "max_steps", "maxStep": "max_steps", "url": "base_url",
		"api_key": "", "colour": "", "x": "", "": "", "模型": "",
	} {
		if got, likely := near.Word(typed, known); likely != (want != "") || likely && got != want {
			t.Errorf("%q gives %q, %v; want %q", typed, got, likely, want)
		}
	}
	if got, likely := near.Word("a", nil); got != "" || likely {
		t.Errorf("of no words: %q, %v", got, likely)
	}
}
