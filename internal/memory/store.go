package memory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"

	"github.com/gofrs/flock"
	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/tree"
)

// A file that a person has made larger than Belay would can still be read and thinned out.
const (
	fullAt  = 1 << 20
	maxFile = 4 << 20
)

// Store is the memory in a folder, as it is seen from one project. Any number
// of processes may use it at once, and each change is whole or not at all.
type Store struct {
	Dir string
	// Shared is that folder on other machines.
	Shared depot.Shared
	// Project is the project's root, or empty outside of one.
	Project string
	// All brings the entries of all other projects into view.
	All bool
	// Redact takes the user's known secrets out of a text.
	Redact func(string) string
}

// Contents lists what a store keeps in its folder.
func Contents() []string { return []string{"user.md", "projects", "proposals.json"} }

// File returns where the entries of a scope are kept.
func (s Store) File(scope Scope) (string, error) {
	if scope == User {
		return filepath.Join(s.Dir, "user.md"), nil
	} else if s.Project == "" {
		return "", refuse("this folder is no project; change to one, or use --user for all projects")
	}
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '-'
	}, filepath.Base(s.Project))
	return filepath.Join(s.Dir, "projects", fmt.Sprintf("%.40s-%s.md", name, digest(s.Project))), nil
}

// pages reads the files in view, the project's first. One that cannot be read is left out, and named in the error.
func (s Store) pages() (pages []*page, err error) {
	read := func(file string, scope Scope) {
		p, readErr := readPage(file, scope)
		if err = errors.Join(err, readErr); readErr == nil {
			pages = append(pages, p)
		}
	}
	own, _ := s.File(Project)
	if own != "" {
		read(own, Project)
	}
	user, _ := s.File(User)
	if read(user, User); s.All {
		others, _ := os.ReadDir(filepath.Join(s.Dir, "projects"))
		for _, other := range others {
			if file := filepath.Join(s.Dir, "projects", other.Name()); file != own && filepath.Ext(file) == ".md" {
				read(file, Project)
			}
		}
	}
	return pages, err
}

func readPage(file string, scope Scope) (*page, error) {
	f, err := os.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return newPage(file, scope, ""), nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	// Bytes that are not UTF-8 stay as they are, so that writing them back loses nothing.
	limited := &io.LimitedReader{R: f, N: maxFile + 1}
	data, err := io.ReadAll(transform.NewReader(limited, encoding.BOMOverride(transform.Nop)))
	switch text := string(data); {
	case err != nil:
		return nil, err
	case limited.N == 0:
		return nil, refuse("%s has more than %d MiB; shorten it", file, maxFile>>20)
	case strings.Count(text, "\x00") > 1+len(text)/20:
		return nil, refuse("%s is not text; save it as UTF-8", file)
	default:
		return newPage(file, scope, text), nil
	}
}

// begin gives a file that is still empty its title.
func (s Store) begin(p *page) {
	if len(p.lines) > 0 {
		return
	}
	title := "# Memory for all projects"
	if p.scope == Project {
		title = "# Memory for " + Flat(s.Project)
	}
	p.splice(0, 0, title, "", "<!-- Each bullet or paragraph is an entry, and may end in (expires: YYYY-MM-DD). Tasks see no comments. -->")
}

// locked runs a change while no other process makes one. Reading needs no lock.
func (s Store) locked(change func() error) error {
	if err := os.MkdirAll(filepath.Join(s.Dir, "projects"), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.Dir, ".lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	return errors.Join(s.Shared.Edit(context.Background(), change), lock.Close())
}

// write replaces a file in one step. If that is a link, as into someone's dotfiles, it stays one.
func write(file, text string) error {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	}
	root, err := os.OpenRoot(filepath.Dir(file))
	if err != nil {
		return err
	}
	return errors.Join(tree.Put(root, filepath.Base(file), tree.TextMode&^0o077, strings.NewReader(text), true), root.Close())
}

// gather lists the entries in view, each once and as they are written.
func (s Store) gather() (entries []Entry, warnings []string) {
	pages, err := s.pages()
	if err != nil {
		warnings = strings.Split(err.Error(), "\n")
	}
	seen := map[string]bool{}
	for _, p := range pages {
		warnings = append(warnings, p.warnings...)
		for _, it := range p.items {
			if !seen[it.ID] {
				entries, seen[it.ID] = append(entries, it.Entry), true
			}
		}
	}
	return entries, warnings
}

// List returns the entries in view, and what is wrong with their files.
func (s Store) List() (entries []Entry, warnings []string) {
	entries, warnings = s.gather()
	for i, e := range entries {
		if entries[i] = s.screened(e); entries[i].Withheld {
			warnings = append(warnings, fmt.Sprintf("%s seems to hold a secret, so no task sees it; delete it with `belay memory rm %[1]s`", e.ID))
		}
	}
	return entries, warnings
}

// save writes a page, and drops the proposals about entries that it no longer has.
func (s Store) save(before map[string]Entry, p *page) error {
	after, gone := p.entries(), map[string]bool{}
	for id, e := range before {
		if _, kept := after[id]; !kept {
			gone[id], gone[e.Text] = true, true
		}
	}
	err := write(p.file, p.text())
	if err != nil || len(gone) == 0 {
		return err
	}
	return s.drop(func(p Proposal) bool { return gone[p.Old] || gone[cmp.Or(p.New, &Entry{}).Text] })
}
