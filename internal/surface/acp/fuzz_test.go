package acp

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func FuzzEachLineIsTakenOrAnsweredOnce(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"initialize"}` + "\n" + `{"id":{},"method":"x"}` + "\r\n{\n" + `{"id":1,"result":{}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		var out bytes.Buffer
		dealt := 0
		err := newConn(&out).read(strings.NewReader(lines), func(m message) {
			if dealt++; m.Method == "" || m.Version != "2.0" {
				t.Errorf("%+v is no request", m)
			}
		})
		for line := range bytes.Lines(out.Bytes()) {
			var answer message
			if dealt++; json.Unmarshal(line, &answer) != nil || answer.Error == nil || answer.Version != "2.0" {
				t.Errorf("it answers %q", line)
			}
		}
		if err != nil || dealt > strings.Count(lines, "\n")+1 {
			t.Errorf("%v, after dealing with %d", err, dealt)
		}
	})
}
