package install

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/secure"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/tree"
)

// The kinds of source. All but archive are the words of the skills npm tool.
const (
	local     = "local"
	archive   = "archive"
	github    = "github"
	git       = "git"
	wellKnown = "well-known"
)

// source is where skills come from.
type source struct {
	kind string
	// place is an absolute path or a URL.
	place string
	// ref and dir choose a part of a repository, and skill one skill.
	ref, dir, skill string
}

const onGitHub = "https://github.com/"

// parse reads a source as a user types it. A relative path starts at base.
func parse(text, base string) (s source, err error) {
	text = strings.TrimSpace(text)
	if !strings.Contains(text, "://") && !strings.HasPrefix(text, "git@") {
		file := filepath.Clean(text)
		if !filepath.IsAbs(file) {
			file = filepath.Join(base, file)
		}
		info, err := os.Stat(file)
		switch {
		case text == "":
			return s, errors.New("name a source: a folder, an archive, a git URL, OWNER/REPO or a site")
		case err == nil && info.IsDir():
			return source{kind: local, place: file}, nil
		case err == nil && strings.EqualFold(info.Name(), skill.Manifest):
			return source{kind: local, place: filepath.Dir(file)}, nil
		case err == nil:
			return source{kind: archive, place: file}, nil
		case filepath.IsAbs(text) || strings.ContainsAny(text[:1], ".~") || isArchive(text) || !strings.ContainsAny(text, "/."):
			return s, fmt.Errorf("there is no file or folder %s; a source is one of those, a git URL, OWNER/REPO or a site", text)
		}
	}
	return parseRemote(text)
}

// parseRemote never looks at the disk.
func parseRemote(text string) (s source, err error) {
	text, s.ref, _ = strings.Cut(text, "#")
	if first, _, _ := strings.Cut(text, "/"); !strings.Contains(text, "://") && !strings.HasPrefix(text, "git@") {
		if strings.Contains(first, ".") {
			text = "https://" + text
		} else {
			text, s.skill, _ = strings.Cut(strings.TrimPrefix(text, "github:"), "@")
			text = onGitHub + text
		}
	}
	s.kind, s.place = git, strings.TrimRight(text, "/")
	if strings.HasPrefix(text, "git@") || strings.HasPrefix(text, "ssh://") || strings.HasPrefix(text, "file://") {
		s.cutAt(".git/")
		return s, s.check()
	}
	u, err := url.Parse(s.place)
	if err != nil {
		return s, errors.New("the source is no URL; write it as in https://example.org/skills.git")
	} else if err := checkURL(u); err != nil {
		return s, err
	}
	parts := strings.Split(strings.Trim(u.Path, "/"), "/")
	switch host := strings.TrimPrefix(strings.ToLower(u.Host), "www."); {
	case isArchive(u.Path):
		return source{kind: archive, place: text}, nil
	case host == "github.com" && len(parts) < 2:
		return s, errors.New("name a repository, as in OWNER/REPO")
	case host == "github.com":
		s.kind, s.place, s.dir = github, onGitHub+parts[0]+"/"+strings.TrimSuffix(parts[1], ".git")+".git", path.Join(parts[2:]...)
		s.takeRef()
	case s.cutAt("/-/"):
		s.takeRef()
	case s.cutAt(".git/"), strings.HasSuffix(u.Path, ".git"):
	case slices.Contains([]string{"gitlab.com", "codeberg.org", "bitbucket.org"}, host):
		s.place += ".git"
	case strings.EqualFold(path.Base(u.Path), skill.Manifest):
		return source{kind: archive, place: text}, nil
	default:
		return source{kind: wellKnown, place: s.place}, nil
	}
	return s, s.check()
}

// cutAt takes what follows a mark for a folder of the repository.
func (s *source) cutAt(mark string) bool {
	repo, dir, ok := strings.Cut(s.place, mark)
	if ok {
		s.place, s.dir = repo+".git", strings.Trim(dir, "/")
	}
	return ok
}

// takeRef reads a folder as a browser shows it: tree/REF/DIR, or blob/REF/DIR/SKILL.md.
func (s *source) takeRef() {
	if parts := strings.Split(s.dir, "/"); len(parts) > 1 && slices.Contains([]string{"tree", "blob", "raw"}, parts[0]) {
		s.ref, s.dir = cmp.Or(s.ref, parts[1]), strings.TrimSuffix(strings.TrimSuffix(path.Join(parts[2:]...), skill.Manifest), "/")
	}
}

func (s source) check() error {
	if s.dir != "" && !tree.Deliverable(s.dir) {
		return fmt.Errorf("%s is no folder of a repository", s.dir)
	} else if strings.ContainsAny(s.ref, ": *") || strings.HasPrefix(s.ref, "-") {
		return fmt.Errorf("%q is no branch, tag or commit", s.ref)
	}
	return nil
}

func isArchive(name string) bool {
	return slices.ContainsFunc([]string{".skill", ".zip", ".tar.gz", ".tgz"}, func(end string) bool { return strings.HasSuffix(strings.ToLower(name), end) })
}

// checkURL refuses what others could change on the way, and what must not be written to a lock file.
func checkURL(u *url.URL) error {
	if u.User != nil {
		return errors.New("take the user and password out of the URL, which is recorded; git's credential helpers and ssh keys work")
	} else if !secure.URL(u) {
		return fmt.Errorf("%s is not fetched, since it could be changed on the way; use https", u)
	}
	return nil
}

func (s source) remote() bool { return !filepath.IsAbs(s.place) }
