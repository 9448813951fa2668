package learn

import (
	"encoding/json"
	"testing"

	"github.com/belay/belay/internal/task"
)

func FuzzAProposalIsFoundAmongWords(f *testing.F) {
	f.Add("Here are my \"proposals\" {}:\n```json\n", "Use {braces}.")
	f.Add(`{"proposals": [{"type": "skill", "evidence": [{"step": "1"}]}]}`, "a")
	f.Add("", `{"proposals`)
	f.Add("", "proposals")
	f.Fuzz(func(t *testing.T, words, text string) {
		if text == "" {
			return
		}
		quoted, _ := json.Marshal(text)
		_ = json.Unmarshal(quoted, &text) // which is now UTF-8
		ideas, err := parse(task.Reply{Text: words + `{"proposals": [{"type": "memory", "text": ` + string(quoted) + "}]}\n```\nThose are my \"proposals\"."})
		if err != nil || len(ideas) != 1 || ideas[0].Text != text {
			t.Fatalf("got %+v, %v", ideas, err)
		}
	})
}
