package task

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Path is a file name, which need not be UTF-8. In JSON such a name is quoted
// the way Go quotes strings, so that no byte is lost.
type Path string

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) {
	if !utf8.ValidString(string(p)) || strings.HasPrefix(string(p), `"`) {
		return strconv.AppendQuote(nil, string(p)), nil
	}
	return []byte(p), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(text []byte) (err error) {
	name := string(text)
	if strings.HasPrefix(name, `"`) {
		name, err = strconv.Unquote(name)
	}
	*p = Path(name)
	return err
}

// PathSet is a set of paths.
type PathSet map[Path]bool

// Sorted lists the paths in order. It is never nil.
func (set PathSet) Sorted() []Path {
	list := slices.AppendSeq([]Path{}, maps.Keys(set))
	slices.Sort(list)
	return list
}

// The types of a File, as in stat(2) and git.
const (
	ModeFile    = 0o100000
	ModeSymlink = 0o120000
)

// File is one version of a file. The zero value is an absent one.
type File struct {
	Blob string `json:"blob"` // the content, or a symlink's target
	Mode uint32 `json:"mode"` // ModeSymlink, or ModeFile with the permission bits
}

// Exists reports whether there is a file.
func (f File) Exists() bool { return f != File{} }

// GitMode is the mode as git records it: of the permissions, only whether it runs.
func (f File) GitMode() uint32 {
	switch {
	case f.Mode == ModeSymlink:
		return ModeSymlink
	case f.Mode&0o100 != 0:
		return ModeFile | 0o755
	}
	return ModeFile | 0o644
}

// Change takes one path of the project from a base to a new version.
type Change struct {
	Path Path `json:"path"`
	Base File `json:"base,omitzero"`
	New  File `json:"new,omitzero"`
	// Unsure is set when the user saved the file while the task was changing
	// it, so that nobody knows which version New was made from.
	Unsure bool `json:"unsure,omitempty"`
}

// Snapshot holds every deliverable that the task has touched. One that equals
// its base stays in it, because the sandbox still holds a copy of that base.
type Snapshot map[Path]Change

// Changes lists what differs from its base, by path.
func (s Snapshot) Changes() []Change {
	var list []Change
	for _, c := range s {
		if c.New != c.Base {
			list = append(list, c)
		}
	}
	slices.SortFunc(list, func(a, b Change) int { return cmp.Compare(a.Path, b.Path) })
	return list
}

// Changed is the difference between a snapshot and the one before it.
type Changed struct {
	Set  []Change `json:"set,omitempty"`
	Drop []Path   `json:"drop,omitempty"`
	// Protected lists changes that were left out because the goal forbids them.
	Protected []Path `json:"protected,omitempty"`
	// Ignored and Unignored add to and take from the paths that are no deliverables.
	Ignored   []Path `json:"ignored,omitempty"`
	Unignored []Path `json:"unignored,omitempty"`
	// Own is set if the task's calls made the difference. Was then has the entries that it replaces.
	Own bool     `json:"own,omitempty"`
	Was []Change `json:"was,omitempty"`
}

// Own marks a difference as the work of the task's calls.
func (s *State) Own(f Changed) Changed {
	paths := slices.Clone(f.Drop)
	for _, c := range f.Set {
		paths = append(paths, c.Path)
	}
	for _, p := range paths {
		if c, ok := s.Files[p]; ok && c.New != c.Base {
			f.Was = append(f.Was, c)
		}
	}
	f.Own = len(paths) > 0
	return f
}

// Edits lead from each file as the task had it before to what it has now.
func (f Changed) Edits() []Change {
	edits := Snapshot{}
	for _, c := range f.Was {
		edits[c.Path] = Change{Path: c.Path, Base: c.New, New: c.Base}
	}
	for _, c := range f.Set {
		if was, ok := edits[c.Path]; ok {
			c.Base = was.Base
		}
		edits[c.Path] = c
	}
	return edits.Changes()
}

// Type implements Fact.
func (Changed) Type() string { return "changed" }

// Empty reports whether the event would say nothing.
func (f Changed) Empty() bool {
	return len(f.Set)+len(f.Drop)+len(f.Protected)+len(f.Ignored)+len(f.Unignored) == 0
}

func (f Changed) fold(s *State) {
	s.LastChange = s.Seq
	for _, p := range f.Drop {
		delete(s.Files, p)
	}
	for _, c := range f.Set {
		s.Files[c.Path] = c
		delete(s.Protected, c.Path)
	}
	for _, p := range f.Protected {
		s.Protected[p] = true
	}
	for _, p := range f.Unignored {
		delete(s.Ignored, p)
	}
	for _, p := range f.Ignored {
		s.Ignored[p] = true
	}
}

// Output is a deliverable that is no part of the project.
type Output struct {
	Name Path  `json:"name"`
	Size int64 `json:"size"`
	File
}

// Produced replaces the list of outputs.
type Produced struct {
	Outputs []Output `json:"outputs"`
}

// Type implements Fact.
func (Produced) Type() string { return "produced" }

func (f Produced) fold(s *State) { s.Outputs, s.OutputsStale = f.Outputs, false }

// Digest identifies all that the task would deliver now.
func (s *State) Digest() string { return digest([]any{s.Files.Changes(), s.Outputs}) }

func digest(v any) string {
	h := sha256.New()
	_ = json.NewEncoder(h).Encode(v) // plain data always encodes
	return hex.EncodeToString(h.Sum(nil))
}
