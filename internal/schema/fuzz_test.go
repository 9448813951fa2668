package schema

import (
	"encoding/json"
	"testing"
)

func FuzzAnAnswerIsJSON(f *testing.F) {
	f.Add(`{"$defs":{"a":{"items":{"$ref":"#/$defs/a"}}},"anyOf":[{"$ref":"#/$defs/a"}]}`, "So:\n```json\n[[1]]\n```")
	f.Add(`{"allOf":[{"$ref":"#"}]}`, "1")
	f.Fuzz(func(t *testing.T, schema, text string) {
		answer, err := Answer(text)
		if err != nil {
			return
		} else if !json.Valid(answer) {
			t.Fatalf("got %q", answer)
		} else if s, err := Compile([]byte(schema)); err == nil {
			_ = s.Check(answer) // a circle of references that Compile has let through would overflow the stack
		}
	})
}
