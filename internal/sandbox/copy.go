package sandbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay/internal/guest"
)

// Large is the guest.Weight from which on a copy is worth using again: some 2,000 small files.
const Large = 64 << 20

// Digest makes a short name of some paths or other texts.
func Digest(parts ...string) string {
	return fmt.Sprintf("%.10x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// SendProject brings a guest's copy of the project up to date, for a back end
// that has no overlay. gitDir is where its commands find the task's git directory.
func (s Spec) SendProject(ctx context.Context, g *guest.Client, folder, gitDir string) error {
	if s.Salvage {
		return nil
	}
	withheld, err := s.Withheld()
	if err != nil {
		return err
	}
	o := guest.Original{
		Kept: s.Kept, Instead: map[string][]byte{".git": nil},
		// A .git file would lead to the user's own repository.
		Skip: func(_ string, info fs.FileInfo) bool { return info.Name() == ".git" && !info.IsDir() },
	}
	if maps.Copy(o.Instead, withheld); s.Git != nil {
		o.Instead[".git"] = []byte("gitdir: " + filepath.ToSlash(gitDir) + "\n")
	}
	return s.Send(ctx, g, folder, s.Project, o)
}

// Send makes a folder of a guest's a copy of dir, without what is Private in it.
func (s Spec) Send(ctx context.Context, g *guest.Client, folder, dir string, o guest.Original) (err error) {
	if o.Root, err = os.OpenRoot(dir); err != nil {
		return err
	}
	defer func() { _ = o.Root.Close() }()
	skip := o.Skip
	o.Skip = func(name string, info fs.FileInfo) bool {
		return slices.Contains(s.Private, filepath.Join(dir, name)) || skip != nil && skip(name, info)
	}
	if err := g.Push(ctx, folder, o); err != nil {
		return fmt.Errorf("copy %s to the sandbox: %w", dir, err)
	}
	return nil
}

// Outweighs reports whether some folders weigh more than a limit. It looks at no more files than that takes.
func Outweighs(limit int64, folders ...string) bool {
	for _, dir := range folders {
		_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
			if err == nil {
				limit -= guest.Weight(info.Size())
			}
			if limit < 0 {
				return fs.SkipAll
			}
			return nil
		})
	}
	return limit < 0
}
