package frontmatter

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

type head struct {
	Name, Description string
	Tools             []string
	Metadata          map[string]string
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	const clean = "---\nname: release\ndescription: Use for releases: tags, 说明\ntools: [a, b]\nmetadata:\n  setup: echo a: b\n---\n\n# Steps\n\n---\nGo.\n"
	want := head{"release", "Use for releases: tags, 说明", []string{"a", "b"}, map[string]string{"setup": "echo a: b"}}
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean, "UTF-16LE": little, "UTF-16BE": big,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"empty lines":     "\n \n" + clean,
		"trailing spaces": strings.Replace(clean, "---\n", "--- \n", 2),
		"tabs":            strings.Replace(clean, "  setup", "\tsetup", 1),
		"hard space":      strings.Replace(clean, "name: ", "name:\u00a0", 1),
		"wrapped":         strings.Replace(clean, " tags,", "\n  tags,", 1),
		"letter case":     strings.NewReplacer("name:", "NAME:", "description:", "Description:", "metadata:", "Metadata:", "setup:", "Setup:").Replace(clean),
		"a key twice":     strings.Replace(clean, "name:", "name: old\nname:", 1),
		"unknown keys":    strings.Replace(clean, "name:", "argument-hint: [file] [more]\nglob: *.go\nname:", 1),
	} {
		var got head
		body, err := Parse([]byte(text), &got)
		if diff := cmp.Diff(want, got); err != nil || diff != "" || body != "# Steps\n\n---\nGo.\n" {
			t.Errorf("%s: body %q, error %v\n%s", name, body, err, diff)
		}
	}
}

func TestPeekTakesKeysInAnySpelling(t *testing.T) {
	for _, text := range []string{"Allowed_Tools: a\n", "allowedTools: a\n", "Allowed Tools: [a]\n"} {
		if got, err := Peek(text, "allowed-tools"); err != nil || got[0] != "a" {
			t.Errorf("%q: %q, %v", text, got, err)
		}
	}
}

func TestValuesThatAreNotYAMLAreText(t *testing.T) {
	for _, value := range []string{`"Quoted" and more`, "*Always* use it", "`code` first", "@you", "!", "!important one", "[beta] Tags", "Ends so:", `C:\dir: "x"`} {
		var got head
		if _, err := Parse([]byte("---\ndescription: "+value+"\nname: a\n---\n"), &got); err != nil || got.Description != value || got.Name != "a" {
			t.Errorf("%s: got %+v, %v", value, got, err)
		}
	}
}

func TestFrontMatterIsOptional(t *testing.T) {
	for text, want := range map[string]string{"": "", "# A\n---\nb: c\n---\n": "# A\n---\nb: c\n---\n", "---\n---\nA": "A", "---\n# only this\n---": ""} {
		got := head{Name: "kept"}
		if body, err := Parse([]byte(text), &got); err != nil || body != want || got.Name != "kept" {
			t.Errorf("%q: got %+v, %q, %v", text, got, body, err)
		}
	}
}

func TestErrorsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"\x7fELF\x00\x01": "not text",
		"---\nname: a\n":  "no end",
		"\n---\nname: a\ndescription:\n  a: b\n---\n":       "line 5",
		"---\na: " + strings.Repeat("[", 9000) + "\n---":    "brackets at most",
		"---\na:\n" + strings.Repeat("-  ", 9000) + "\n---": "brackets at most",
		"---\na: " + strings.Repeat("a", 1<<20) + "\n---\n": "KiB at most",
	} {
		if _, err := Parse([]byte(text), new(head)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

func TestTheBodySurvivesAnyFrontMatter(t *testing.T) {
	piece := rapid.SampledFrom([]string{"name: ", "tools:", "metadata:", "\n", "  ", "\t", "- ", "a", ":", "[", "]", "{", "*", "&", "!", "|", ">", `"`, "'", "#", "?", "<<: "})
	rapid.Check(t, func(t *rapid.T) {
		text := "---\n" + strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "") + "\n---\nbody"
		if body, _ := Parse([]byte(text), new(head)); body != "body" {
			t.Fatalf("got %q", body)
		}
	})
}

func TestPeekAgreesWithDecode(t *testing.T) {
	value := rapid.SampledFrom([]string{
		"", " plain, words", " K1: colon", " 发票", ` "quoted: yes"`, ` "an \"escape\""`, " 'it''s'", " >-\n  a\n\n  b: c", " |\n  # a\n  b", " a # comment",
		" wrapped\n  on", "\n  below", " true", " null", " [a, b]", "\n- a\n- b", "\n  name: nested", " *a*", ` "open" and on`, " C#", " a\n# comment",
	})
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for _, key := range rapid.Permutation([]string{"name", "description", "other"}).Draw(t, "keys")[rapid.IntRange(0, 2).Draw(t, "skip"):] {
			text += key + ":" + value.Draw(t, key) + "\n"
		}
		var all map[string]any
		if err := Decode(text, &all); err != nil {
			t.Fatal(err)
		}
		got, err := Peek(text, "name", "description")
		for i, key := range []string{"name", "description"} {
			if want := strings.Join(strings.Fields(Text(all[key])), " "); err != nil || got[i] != want {
				t.Fatalf("got %q, %v; want %q as the %s of:\n%s", got, err, want, key, text)
			}
		}
	})
}
