package sandboxtest

import (
	"os"
	"path/filepath"

	"github.com/belay/belay/internal/guest"
)

func skills(f *Fixture) {
	dir := filepath.Join(f.Spec.Private[0], "skills")
	f.Spec.Skills = dir
	f.Check(os.Mkdir(dir, 0o700))
	box, err := f.backend.Start(f.ctx, f.Spec)
	f.Check(err)
	f.Box = box
	inside := guest.Quote(f.backend.Paths(f.Spec).Skills)

	f.Write(filepath.Join(dir, "public", "a", "run"), "#!/bin/sh\necho first")
	f.Check(box.Populate())
	f.Prints(inside+"/public/a/run; test ! -e "+inside+"/custom/b/run", "first")

	f.Write(filepath.Join(dir, "custom", "b", "run"), "#!/bin/sh\necho second")
	f.Check(os.RemoveAll(filepath.Join(dir, "public", "a")))
	f.Check(box.Populate())
	f.Prints(inside+"/custom/b/run; test ! -e "+inside+"/public/a", "second")
}
