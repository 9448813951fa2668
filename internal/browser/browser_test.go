package browser

import (
	"bufio"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestOnlyWebAddressesAreOpened(t *testing.T) {
	for given, want := range map[string]string{
		"localhost:3000/a?b#c": "http://localhost:3000/a?b#c", "\t127.0.0.1\n": "http://127.0.0.1", "[::1]:80": "http://[::1]:80",
		"site.test/x": "https://site.test/x", "HTTP://site.test": "http://site.test", "about:blank": "about:blank",
		"file:///a": "", "FILE:/a": "", "/a": "", "chrome://version": "", "view-source:http://site.test": "", "javascript:1+1": "", "devtools://x": "",
		"data:text/html,x": "", "blob:http://site.test/1": "", "about:version": "", "fi\tle:///a": "", "": "", "http://": "", `http://a.test\@b.test`: "",
	} {
		if got, err := address(given); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: want %q, got %q, %v", given, want, got, err)
		}
	}
}

func TestKeysHaveOneSpelling(t *testing.T) {
	for given, want := range map[string]string{
		"enter": "Enter", "Return": "Enter", "shift+ctrl+k": "Control+Shift+K", "Control++": "Control++", "+": "+", " ": "Space", "f5": "F5", "f": "f", "é": "é", "down": "ArrowDown",
		"": "", "hello": "", "Control+": "", "F13": "", "\n": "",
	} {
		if k, err := parseKey(given); (err == nil) != (want != "") || err == nil && k.String() != want {
			t.Errorf("%q: want %q, got %q, %v", given, want, k, err)
		}
	}
}

func TestEachLineIsInJustOnePart(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var lines, got []string
		for _, length := range rapid.SliceOf(rapid.IntRange(0, 4000)).Draw(t, "lengths") {
			lines = append(lines, strings.Repeat("x", length))
		}
		for part, more := 1, true; more; part++ {
			var shown []string
			shown, more = cutPart(lines, part, partSize)
			got = append(got, shown...)
		}
		if !slices.Equal(got, lines) {
			t.Fatalf("%d lines have become %d", len(lines), len(got))
		}
	})
}

func TestAMessageThatIsTooLongIsSkipped(t *testing.T) {
	in := bufio.NewReader(strings.NewReader(strings.Repeat("x", longestMessage+1) + "\x00next\x00"))
	for _, want := range []string{"", "next"} {
		if got, err := nextMessage(in); string(got) != want || err != nil {
			t.Fatalf("want %q, got %d bytes, %v", want, len(got), err)
		}
	}
}

func TestSchemasAreJSON(t *testing.T) {
	for _, tool := range Kit().Tools {
		if !json.Valid([]byte(tool.Schema)) {
			t.Errorf("%s: %s", tool.Name, tool.Schema)
		}
	}
}
