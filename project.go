package belay

import (
	"context"

	"github.com/belay/belay/internal/project"
)

// ProjectOf returns the root of the project that a folder lies in.
func ProjectOf(dir string) (string, error) {
	root, _, err := project.Locate(dir)
	return root, invalid(err)
}

// FilesUnder lists the files below a folder that its project does not ignore, by their paths from that folder.
func FilesUnder(ctx context.Context, dir string) ([]string, error) {
	root, rel, err := project.Locate(dir)
	if err != nil {
		return nil, invalid(err)
	}
	p, err := project.Open(root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = p.Close() }()
	return p.List(ctx, rel)
}
