// Package lint judges skills: by the specification, by their trigger examples, and against each other.
package lint

import (
	"fmt"
	"maps"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/belay/belay/internal/frontmatter"
	"github.com/belay/belay/internal/near"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/task"
)

// The specification's limits, and then its advice.
const (
	maxDescription   = 1024
	maxCompatibility = 500
	maxLines         = 500
	maxTokens        = 5000
)

// Finding is one fault of a skill. One that is no Error is advice.
type Finding struct {
	Skill   string `json:"skill,omitempty"`
	Error   bool   `json:"error"`
	Message string `json:"message"`
}

// Report is the outcome of a check.
type Report struct {
	Skills   int       `json:"skills"`
	Examples int       `json:"examples"`
	Findings []Finding `json:"findings"`
}

// Errors counts the findings that are more than advice.
func (r Report) Errors() (n int) {
	for _, f := range r.Findings {
		if f.Error {
			n++
		}
	}
	return n
}

func (r *Report) fail(s *skill.Skill, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{s.Name, true, fmt.Sprintf(format, args...)})
}

func (r *Report) advise(s *skill.Skill, format string, args ...any) {
	r.Findings = append(r.Findings, Finding{s.Name, false, fmt.Sprintf(format, args...)})
}

// Check judges some skills, as they would fare beside others. broken names those that did not load.
func Check(skills, others []*skill.Skill, broken []string) Report {
	r := Report{Skills: len(skills), Findings: []Finding{}}
	for _, warning := range broken {
		r.Findings = append(r.Findings, Finding{Error: true, Message: warning})
	}
	rivals := newField(slices.Concat(skills, others))
	for _, s := range skills {
		files, err := r.form(s)
		if err != nil {
			r.fail(s, "%v", err)
			continue
		}
		r.triggers(s, files, rivals)
		r.overlaps(s, rivals)
	}
	return r
}

func (r *Report) form(s *skill.Skill) (skill.Files, error) {
	loaded, err := s.Load("")
	if err != nil {
		return nil, err
	}
	files, err := s.Files()
	if err != nil {
		return nil, err
	}
	data, err := files.Read(skill.Manifest)
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	head, body, _ := frontmatter.Split(data) // Load has read both
	_ = frontmatter.DecodeVerbatim(head, &fields)

	if !utf8.Valid(data) || head != "" && !strings.HasPrefix(string(data), "---") {
		r.advise(s, "other programs need %s in plain UTF-8, with --- as its first bytes", skill.Manifest)
	}
	if !frontmatter.Strict(head) {
		r.advise(s, "other programs cannot read the front matter; put each value with a colon, or a sign at its start, in quotes")
	}
	r.fields(s, fields)
	if lines, tokens := strings.Count(body, "\n"), task.Tokens(body); strings.TrimSpace(body) == "" {
		r.advise(s, "it has no instructions below the front matter")
	} else if lines > maxLines || tokens > maxTokens {
		r.advise(s, "its instructions have %d lines and about %d tokens; keep them to %d and %d, and move the rest to references/", lines, tokens, maxLines, maxTokens)
	}
	for _, tool := range loaded.Tools {
		if !skill.KnownTool(tool) {
			r.advise(s, "allowed-tools names %s, which Belay does not have", tool)
		}
	}
	for _, link := range links(body) {
		if !slices.ContainsFunc(files, func(f skill.File) bool { return strings.HasPrefix(f.Path+"/", link+"/") }) {
			r.advise(s, "it links to %s, which it does not hold", link)
		}
	}
	for _, warning := range s.LeftOut() {
		r.advise(s, "%s", warning)
	}
	return files, nil
}

var specified = []string{"name", "description", "compatibility", "metadata", "license", "allowed-tools", "disable-model-invocation"}

func (r *Report) fields(s *skill.Skill, fields map[string]any) {
	switch name := frontmatter.Text(fields["name"]); {
	case name == "":
		r.fail(s, "it has no name; add `name: %s` between two lines of ---", s.Name)
	case name != s.Name:
		r.fail(s, "a name has up to 64 lower-case letters, digits and single hyphens; write %s", s.Name)
	case s.Dir != "" && filepath.Base(s.Dir) != name:
		r.fail(s, "its folder is called %s; give it the skill's name", filepath.Base(s.Dir))
	}
	if strings.TrimSpace(frontmatter.Text(fields["description"])) == "" {
		r.fail(s, "it has no description; say what it does and when to use it")
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		length := utf8.RuneCountInString(strings.TrimSpace(frontmatter.Text(fields[key])))
		switch key {
		case "description", "compatibility":
			if limit := map[string]int{"description": maxDescription, "compatibility": maxCompatibility}[key]; length > limit {
				r.fail(s, "its %s has %d characters, and may have %d", key, length, limit)
			}
		case "metadata":
			metadata, ok := fields[key].(map[string]any)
			if !ok || slices.ContainsFunc(slices.Collect(maps.Values(metadata)), func(v any) bool { _, text := v.(string); return !text }) {
				r.advise(s, "metadata should map names to text; put numbers and lists in quotes")
			}
		case "name", "license", "allowed-tools", "disable-model-invocation":
		default:
			if meant, likely := near.Word(key, specified); likely && near.Slip(key, meant) {
				r.advise(s, "%s is no field of the specification; write %s", key, meant)
			} else {
				r.advise(s, "%s is no field of the specification, and Belay passes over it", key)
			}
		}
	}
}

// links returns the files that Markdown links to, outside code.
func links(body string) (names []string) {
	for _, match := range regexp.MustCompile("(?s:```.*?```)|`[^`\n]*`|\\]\\(([^)\\s]+)\\)").FindAllStringSubmatch(body, -1) {
		if u, err := url.Parse(match[1]); err == nil && u.Scheme == "" && filepath.IsLocal(u.Path) && !strings.ContainsAny(u.Path, "${") {
			names = append(names, path.Clean(u.Path))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
