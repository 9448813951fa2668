package lint

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/skills"
)

func TestFindings(t *testing.T) {
	const start = "---\nname: a\ndescription: Cut a release with tags and notes\n"
	for _, c := range []struct{ manifest, triggers, want string }{
		{start + "---\nSee [it](evals/), [us](https://a.org), [up](#top) and `[x](y)`.", "should: [tag the releases]\nshould_not: read my invoices", ""},
		{"---\ndescription: x\n---\nx", "", "true it has no name"},
		{"---\nname: a\n---\nText.", "", "true it has no description"},
		{"---\nname: A\ndescription: x\n---\nx", "", "true a name has up to 64"},
		{"---\nname: c\ndescription: x\n---\nx", "", "true its folder is called a"},
		{"---\nname: a\ndescription: " + strings.Repeat("说", 1025) + "\n---\nx", "", "true its description has 1025 characters"},
		{start + "compatibility: " + strings.Repeat("x", 501) + "\n---\nx", "", "true its compatibility has 501"},
		{start + "metadata:\n  hosts: a.org/x\n---\nx", "", "metadata.hosts"},
		{start + "metadata:\n  version: 1\n---\nx", "", "false metadata should map"},
		{start + "license: see: it\n---\nx", "", "false other programs cannot read"},
		{"\ufeff" + start + "---\nx", "", "false other programs need"},
		{start + "allowed_tools: Read\n---\nx", "", "false allowed_tools is no field of the specification; write allowed-tools"},
		{start + "colour: red\n---\nx", "", "false colour is no field"},
		{start + "allowed-tools: Read Teleport mcp__a__b\n---\nx", "", "false allowed-tools names Teleport"},
		{start + "---\n", "", "false it has no instructions"},
		{start + "---\n" + strings.Repeat("x\n", 501), "", "false its instructions have 501 lines"},
		{start + "---\n[x](./references/a%20b.md#c)", "", "false it links to references/a b.md"},
		{"---\nname: a\ndescription: Read invoices into ledgers, fast\n---\nx", "", "false its description overlaps that of b"},
		{start + "---\nx", "\ufeffshould:\r\n  - please: read invoices", `true "please: read invoices" should lead to it, but leads to b`},
		{start + "---\nx", "should: [weather]", "leads to no skill"},
		{start + "---\nx", "should_not: [release notes]", `true "release notes" should not`},
		{start + "---\nx", "shuold: [x]", "and no shuold"},
	} {
		dir := t.TempDir()
		err := os.CopyFS(dir, fstest.MapFS{
			"a/SKILL.md": {Data: []byte(c.manifest)}, "a/evals/triggers.yaml": {Data: []byte(c.triggers)},
			"b/SKILL.md": {Data: []byte("---\nname: b\ndescription: Read invoices into a ledger\n---\nx")},
		})
		if err != nil {
			t.Fatal(err)
		}
		catalog, err := skill.Collect(dir, ".")
		if err != nil {
			t.Fatal(err)
		}
		got := Check(catalog.Skills, nil, catalog.Warnings).Findings
		if len(got) != min(1, len(c.want)) || !strings.Contains(fmt.Sprint(got), c.want) {
			t.Errorf("%.90q: got %v, want %q", c.manifest, got, c.want)
		}
	}
}

func TestBuiltInSkillsAreFaultless(t *testing.T) {
	catalog := skill.Discover(skill.Places{BuiltIn: skills.FS})
	for _, f := range Check(catalog.Skills, nil, catalog.Warnings).Findings {
		t.Errorf("%s: %s", f.Skill, f.Message)
	}
	// go:embed passes over some names without a word.
	written, err := skill.Collect("../../../skills", ".")
	if err != nil || len(written.Skills) == 0 {
		t.Fatalf("no skills are written: %v", err)
	}
	for _, s := range written.Skills {
		files, _ := s.Files()
		for _, f := range files {
			if _, err := fs.Stat(skills.FS, s.Name+"/"+f.Path); err != nil && !strings.Contains(f.Path, "_cache/") {
				t.Errorf("%s/%s is not built in", s.Name, f.Path)
			}
		}
	}
}
