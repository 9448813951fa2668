package install

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/belay/belay/internal/saved"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/tree"
)

// LockFile is shared with the skills npm tool.
const LockFile = "skills-lock.json"

// Entry is what the lock says of a skill. Only Commit and Digest are Belay's own.
type Entry struct {
	Source       string `json:"source"`
	SourceURL    string `json:"sourceUrl,omitempty"`
	Ref          string `json:"ref,omitempty"`
	SourceType   string `json:"sourceType"`
	SkillPath    string `json:"skillPath,omitempty"`
	ComputedHash string `json:"computedHash"`
	Commit       string `json:"commit,omitempty"`
	Digest       string `json:"digest,omitempty"`
}

// newEntry describes the files of a skill that was fetched from a source for a root.
func newEntry(s source, f fetched, sk *skill.Skill, files skill.Files, root string) (e Entry, err error) {
	e = Entry{Source: s.place, SourceType: s.kind, Ref: s.ref, Commit: f.commit}
	if rel, err := filepath.Rel(f.root, sk.Dir); err == nil && s.kind != wellKnown && s.kind != archive {
		e.SkillPath = path.Join(filepath.ToSlash(rel), skill.Manifest)
	}
	switch {
	case s.kind == github:
		e.Source = strings.TrimSuffix(strings.TrimPrefix(s.place, onGitHub), ".git")
	case s.kind == git, s.kind == wellKnown:
		e.SourceURL = s.place
	case tree.Within(s.place, root):
		e.Source = "." + filepath.ToSlash(s.place[len(root):])
	}
	if e.Digest, err = files.Digest(); err == nil {
		e.ComputedHash, err = computedHash(files)
	}
	return e, err
}

// source reads an entry, which a stranger may have written. With pinned, it leads to the locked commit.
func (e Entry) source(root string, pinned bool) (s source, err error) {
	switch place := cmp.Or(e.SourceURL, e.Source); e.SourceType {
	case local, archive:
		s, err = parse(place, root)
	case wellKnown, github, git, "gitlab":
		if s, err = parseRemote(place); s.kind == wellKnown && e.SourceType != wellKnown {
			s.kind = git
		}
	default:
		return s, fmt.Errorf("its source is of the type %s; use the program that installed it", e.SourceType)
	}
	if s.ref = e.Ref; pinned {
		s.ref = cmp.Or(e.Commit, e.Ref)
	}
	return s, cmp.Or(err, s.check())
}

// from reports whether an entry leads to a source, however it spells that.
func (e *Entry) from(s source, root string) bool {
	if e == nil {
		return false
	}
	own, _ := e.source(root, false)
	return own.place == s.place
}

// Holds reports whether files are those that were locked.
func (e Entry) Holds(files skill.Files) bool {
	if e.Digest != "" {
		digest, _ := files.Digest()
		return digest == e.Digest
	}
	hash, _ := computedHash(files)
	return hash == e.ComputedHash
}

// computedHash is the npm tool's: paths and contents, in the order of JavaScript's localeCompare.
// It does not tell where a path ends and its content begins, which is why there is a Digest too.
func computedHash(files skill.Files) (string, error) {
	order, sum := collate.New(language.English), sha256.New()
	for _, f := range slices.SortedFunc(slices.Values(files), func(a, b skill.File) int { return order.CompareString(a.Path, b.Path) }) {
		if strings.Contains("/"+f.Path, "/node_modules/") {
			continue
		}
		data, err := f.Read()
		if err != nil {
			return "", err
		}
		_, _ = sum.Write(append([]byte(f.Path), data...))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}

// lock keeps each entry as it was written, with the fields that only other programs know.
type lock struct {
	Version int                        `json:"version"`
	Skills  map[string]json.RawMessage `json:"skills"`
}

func readLock(root *os.Root) (lock, error) {
	l := lock{Version: 1}
	data, err := tree.ReadFile(root, LockFile, maxIndex)
	if data = saved.Text(data); len(bytes.TrimSpace(data)) > 0 {
		err = json.Unmarshal(data, &l)
	}
	if file := filepath.Join(root.Name(), LockFile); err != nil && !tree.Absent(err) {
		return l, fmt.Errorf("%s cannot be read (%w); mend it, or move it away", file, err)
	} else if l.Version != 1 {
		return l, fmt.Errorf("%s has version %d, and this Belay knows version 1; upgrade Belay", file, l.Version)
	}
	if l.Skills == nil {
		l.Skills = map[string]json.RawMessage{}
	}
	return l, nil
}

// key is the lock's spelling of a name.
func (l lock) key(name string) string {
	if l.Skills[name] == nil {
		for key := range l.Skills {
			if skill.Slug(key) == name {
				return key
			}
		}
	}
	return name
}

func (l lock) entry(name string) (e *Entry) {
	if json.Unmarshal(l.Skills[l.key(name)], &e) != nil {
		return nil
	}
	return e
}

// entries are by Belay's spelling of each name.
func (l lock) entries() map[string]*Entry {
	entries := map[string]*Entry{}
	for key := range l.Skills {
		if e, name := l.entry(key), skill.Slug(key); e != nil && name != "" {
			entries[name] = e
		}
	}
	return entries
}

// setEntry rewrites the lock with one entry changed, or gone if it is nil.
func setEntry(root *os.Root, name string, e *Entry) error {
	l, err := readLock(root)
	if err != nil {
		return err
	}
	key := l.key(name)
	if delete(l.Skills, key); e != nil {
		l.Skills[key], _ = json.Marshal(e)
	}
	data, err := json.MarshalIndent(l, "", "  ")
	if err != nil {
		return err
	}
	return tree.Put(root, LockFile, tree.TextMode, bytes.NewReader(append(data, '\n')), true)
}
