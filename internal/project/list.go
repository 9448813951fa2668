package project

import (
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/belay/belay/internal/tree"
)

// List names the files below a folder of the project that are not ignored, by their paths from that folder.
func (p *Project) List(ctx context.Context, dir string) (names []string, err error) {
	var out string
	if p.Repo != nil { // git is several times as fast
		out, err = p.Repo.read(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", dir)
		names = slices.Compact(split(out))
	}
	if p.Repo == nil || err != nil {
		rules := p.IgnoreRules()
		err = tree.Walk(p.Root, dir, func(name string, info fs.FileInfo) error {
			if info.Name() == ".git" || rules.Ignored(name, info.IsDir()) {
				return fs.SkipDir
			} else if !info.IsDir() {
				names = append(names, name)
			}
			return ctx.Err()
		})
	}
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, dir+"/")
	}
	return names, err
}
