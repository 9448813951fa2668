package clone

import (
	"bufio"
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/patch"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tree"
)

// Draft is a commit to be made.
type Draft struct {
	Parent string
	// Author is a name and an address, as in "Ada <ada@example.org>".
	Author, Message string
	Changes         []task.Change
	Content         func(task.File) ([]byte, error)
}

// Conflicts names the files whose changes do not fit a commit's parent.
type Conflicts []task.Path

func (c Conflicts) Error() string {
	return fmt.Sprintf("the branch has other changes to the same parts of %q", []task.Path(c[:min(len(c), 20)]))
}

type entry struct {
	mode uint32
	id   string
}

// Commit merges the changes into the parent's files three ways. If those have them all already, it returns the parent.
func (b *Bench) Commit(d Draft) (string, error) {
	if len(d.Changes) == 0 {
		return d.Parent, nil
	}
	files, err := b.files(d.Parent)
	if err != nil {
		return "", err
	}
	var changed bool
	stdin, feed := io.Pipe()
	fed := make(chan error, 1)
	go func() {
		w := bufio.NewWriter(feed) // it keeps its first error for Flush
		var err error
		changed, err = b.write(w, d, files)
		_ = feed.CloseWithError(w.Flush())
		fed <- err
	}()
	_, err = b.git(stdin, "fast-import", "--quiet", "--force", "--big-file-threshold=1m")
	_ = stdin.Close()
	if err := errors.Join(<-fed, err); err != nil || !changed {
		return d.Parent, err
	}
	return b.line("rev-parse", "refs/heads/draft")
}

func (b *Bench) files(commit string) (map[string]entry, error) {
	out, err := b.git(nil, "ls-tree", "-r", "-z", commit)
	files := map[string]entry{}
	for line := range strings.SplitSeq(string(out), "\x00") {
		about, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(about); len(fields) == 3 {
			mode, _ := strconv.ParseUint(fields[0], 8, 32)
			files[name] = entry{uint32(mode), fields[2]}
		}
	}
	return files, err
}

// write is the input of fast-import.
func (b *Bench) write(w *bufio.Writer, d Draft, files map[string]entry) (changed bool, err error) {
	fmt.Fprintf(w, "commit refs/heads/draft\ncommitter %s %d +0000\ndata %d\n%s\nfrom %s\n", d.Author, time.Now().Unix(), len(d.Message), d.Message, d.Parent)
	var (
		conflicts Conflicts
		added     []string
	)
	for _, deleting := range []bool{true, false} { // to make room for a folder where a file was
		for _, c := range d.Changes {
			if c.New.Exists() == deleting {
				continue
			}
			name := string(c.Path)
			theirs, had := files[name]
			mode, data, ok, err := b.merge(c, theirs, d.Content)
			switch {
			case err != nil:
				return false, err
			case !ok:
				conflicts = append(conflicts, c.Path)
			case deleting && had:
				fmt.Fprintf(w, "D %s\n", quoted(name))
				delete(files, name)
				changed = true
			case !deleting && theirs != (entry{mode, blobID(data)}):
				fmt.Fprintf(w, "M %o inline %s\ndata %d\n%s\n", mode, quoted(name), len(data), data)
				if changed = true; !had {
					added = append(added, name)
				}
			}
		}
	}
	if conflicts = append(conflicts, obstructed(added, files)...); len(conflicts) > 0 {
		return false, conflicts
	}
	return changed, nil
}

// merge returns what a file becomes, or false for a conflict.
func (b *Bench) merge(c task.Change, theirs entry, content func(task.File) ([]byte, error)) (mode uint32, data []byte, ok bool, err error) {
	base, err := content(c.Base)
	if err == nil {
		data, err = content(c.New)
	}
	if mode = c.New.GitMode(); err != nil || theirs.id == "" {
		return mode, data, !c.Base.Exists() || !c.New.Exists(), err
	} else if c.Base.Exists() && c.Base.GitMode() == mode {
		mode = theirs.mode
	}
	if c.Base.Exists() && theirs.id == blobID(base) || c.New.Exists() && theirs.id == blobID(data) {
		return mode, data, true, nil
	} else if !c.Base.Exists() || theirs.mode&^0o777 != task.ModeFile || c.Base.Mode == task.ModeSymlink || c.New.Mode == task.ModeSymlink {
		return 0, nil, false, nil
	}
	stored, err := b.git(nil, "cat-file", "blob", theirs.id)
	if crlf := []byte("\r\n"); !bytes.Contains(stored, crlf) && bytes.Contains(base, crlf) { // as git has converted it for the user's folder
		base, data = bytes.ReplaceAll(base, crlf, crlf[1:]), bytes.ReplaceAll(data, crlf, crlf[1:])
	}
	if err != nil || !c.New.Exists() || bytes.Equal(base, stored) {
		return mode, data, bytes.Equal(base, stored), err
	}
	data, ok = patch.Merge(base, data, stored)
	return mode, data, ok, nil
}

// obstructed lists the new files that would take the place of a folder, or lie in what is none.
func obstructed(added []string, files map[string]entry) (conflicts Conflicts) {
	folders := map[string]bool{}
	for name := range files {
		for dir := range tree.Parents(name) {
			folders[dir] = true
		}
	}
	for _, name := range added {
		blocked := folders[name]
		for dir := range tree.Parents(name) {
			blocked = blocked || files[dir].id != ""
		}
		if blocked {
			conflicts = append(conflicts, task.Path(name))
		}
	}
	return conflicts
}

func blobID(data []byte) string {
	h := sha1.New()
	_, _ = fmt.Fprintf(h, "blob %d\x00", len(data))
	_, _ = h.Write(data)
	return fmt.Sprintf("%x", h.Sum(nil))
}

func quoted(name string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(name) + `"`
}
