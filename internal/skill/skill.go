// Package skill finds skills, as the Agent Skills specification defines them, and
// puts them before the model in three tiers: a card, the instructions, the files.
package skill

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/belay/belay/internal/frontmatter"
)

// Manifest is the file that makes a folder a skill.
const Manifest = "SKILL.md"

const (
	maxManifest = 1 << 20
	maxName     = 64
)

// Scope says whose a skill is.
type Scope string

// Of two skills with one name, that of the earlier scope counts.
const (
	Project Scope = "project"
	User    Scope = "user"
	Shared  Scope = "shared"
	BuiltIn Scope = "built-in"
)

// Skill is what is known of a skill before it is loaded.
type Skill struct {
	// Name has only lower-case letters, digits and hyphens. Description is one line.
	Name        string `json:"name"`
	Description string `json:"description"`
	Scope       Scope  `json:"scope,omitempty"`
	// Dir is its folder on the host. A built-in skill has none.
	Dir string `json:"dir,omitempty"`
	// Manual is set if only the user may choose it. It then has no card, and Find passes over it.
	Manual bool `json:"manual,omitempty"`

	source source
}

// source is where a skill's files are.
type source interface {
	manifest() ([]byte, error)
	files() (files Files, skipped []string, err error)
}

// identify reads the little that a card needs, from the top of the manifest if that has it.
// folder stands in for a missing name.
func identify(src source, folder string, top []byte) (*Skill, error) {
	keys := []string{"name", "description", "disable-model-invocation"}
	head, body, _ := frontmatter.Split(top)
	values, err := frontmatter.Peek(head, keys...)
	if err != nil || values[1] == "" {
		if head, body, err = whole(src); err == nil {
			values, err = frontmatter.Peek(head, keys...)
		}
	}
	if err != nil {
		return nil, err
	}
	s := &Skill{Name: cmp.Or(Slug(values[0]), Slug(folder)), Description: values[1], source: src}
	s.Manual = strings.EqualFold(values[2], "true") || strings.EqualFold(values[2], "yes")
	if s.Description == "" {
		if s.Description = opening(body); strings.ContainsFunc(s.Description, func(r rune) bool { return r == utf8.RuneError || unicode.IsControl(r) }) {
			return nil, errors.New("this is not text; save it as UTF-8")
		}
	}
	if s.Name == "" || s.Description == "" {
		return nil, errors.New("it needs a name and a description, between two lines of ---")
	}
	return s, nil
}

// glance returns as much of a manifest as its front matter usually takes, or nothing if it cannot be opened.
func glance(r io.ReadCloser, err error) []byte {
	if err != nil {
		return nil
	}
	defer func() { _ = r.Close() }()
	top := make([]byte, 1200)
	n, _ := r.Read(top)
	return top[:n]
}

func whole(src source) (head, body string, err error) {
	data, err := src.manifest()
	if err != nil {
		return "", "", err
	} else if len(data) > maxManifest {
		return "", "", fmt.Errorf("it may have %d MiB at most; move the rest to references/", maxManifest>>20)
	}
	return frontmatter.Split(data)
}

// opening is a text's first paragraph, with any headings above it.
func opening(body string) string {
	var words []string
	for paragraph := range strings.SplitSeq(body, "\n\n") {
		words = append(words, strings.Fields(strings.TrimLeft(paragraph, "#\n"))...)
		if len(words) > 0 && !strings.HasPrefix(paragraph, "#") {
			break
		}
	}
	return strings.Join(words, " ")
}

// Slug spells a name as the specification asks: "PDF Tools" is pdf-tools.
func Slug(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	slug := []rune(strings.Join(words, "-"))
	return strings.TrimRight(string(slug[:min(len(slug), maxName)]), "-")
}

// Path is the skill's folder under the shelf.
func (s *Skill) Path() string {
	if s.Scope == BuiltIn {
		return path.Join(public, s.Name)
	}
	return path.Join(custom, s.Name)
}

// Loaded is a skill's instructions, and what it declares.
type Loaded struct {
	Body string
	Needs
}

// Load reads the whole manifest. shelf is where commands see the shelf, usually /mnt/skills.
func (s *Skill) Load(shelf string) (Loaded, error) {
	head, body, err := whole(s.source)
	var needs Needs
	if err == nil {
		needs, err = declared(head)
	}
	if err != nil {
		return Loaded{}, fmt.Errorf("skill %s: %w", cmp.Or(s.Dir, s.Name), err)
	}
	var pairs []string
	for _, variable := range []string{"${SKILL_DIR}", "$SKILL_DIR", "${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR", "{baseDir}"} {
		pairs = append(pairs, variable, path.Join(shelf, s.Path()))
	}
	expand := strings.NewReplacer(pairs...).Replace
	needs.Setup, needs.Check = expand(needs.Setup), expand(needs.Check)
	for i, pattern := range needs.Commands {
		needs.Commands[i] = expand(pattern)
	}
	return Loaded{expand(body), needs}, nil
}

// Files lists what a sandbox gets of the skill, by path. Links are resolved.
func (s *Skill) Files() (Files, error) {
	files, _, err := s.source.files()
	return files, err
}

// LeftOut names what the skill's folder holds beside its Files, and says why.
func (s *Skill) LeftOut() []string {
	_, skipped, _ := s.source.files()
	return skipped
}

// Digest changes whenever one of the skill's files does.
func (s *Skill) Digest() (string, error) {
	files, err := s.Files()
	if err != nil {
		return "", err
	}
	return files.Digest()
}
