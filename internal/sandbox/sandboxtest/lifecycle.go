package sandboxtest

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/guest"
)

func projectFiles(f *Fixture) {
	f.Write(filepath.Join(f.Spec.Project, "sub", ".env"), "secret")
	f.Write(filepath.Join(f.Spec.Project, "sub", "settings"), "secret")
	f.Write(filepath.Join(f.Spec.Uploads, "given"), "upload")
	f.Spec.WorkDir = "sub"
	f.Spec.Withheld = func() (map[string][]byte, error) {
		return map[string][]byte{"sub/.env": nil, "sub/settings": []byte("cleaned")}, nil
	}
	paths := f.backend.Paths(f.Spec)
	f.Prints("ls -A; cat settings", "settings\ncleaned")
	f.Prints("echo changed >../file; cat ../file; cp "+guest.Quote(paths.Uploads+"/given")+" "+guest.Quote(paths.Outputs), "changed")
	f.Sh("cd .. && rm -r sub && chmod 644 .")
	f.Prints("pwd", paths.Project)
	f.Check(f.Box.Collect(f.ctx))
	equal(f, f.Host("cat project/file project/sub/.env "+guest.Quote(f.Spec.Outputs+"/given")), "the user's\nsecretupload")
}

func restart(f *Fixture) {
	f.Sh(`mkdir cache; echo kept | tee cache/a ~/a "${TMPDIR-/tmp}/a"; echo lost | tee file new`)
	f.Write(filepath.Join(f.Spec.Project, "file"), "edited\n")
	f.Spec.Kept = []string{"cache"}
	f.Start()
	f.Prints(`ls; cat file cache/a ~/a "${TMPDIR-/tmp}/a"`, "cache\nfile\nedited\nkept\nkept\nkept")

	f.Sh(`chmod 0 cache . ~ "${TMPDIR-/tmp}"`)
	f.Spec.Kept = nil
	f.Start()
	f.Prints("ls; cat ~/a", "file\nkept")
}

func stop(f *Fixture) {
	line, client := f.lifeline(), f.guest()
	f.Sh(line.hold)
	line.awaitHeld()
	f.Stop()
	line.awaitDropped()
	_, err := client.Run(f.ctx, guest.Run{Command: "true"})
	equal(f, errors.Is(err, guest.ErrLost), true)
	_, err = f.backend.Dial(f.Spec)
	equal(f, err != nil, true)
}

func dial(f *Fixture) {
	probe := f.provideProbe()
	f.Sh("echo first >note")
	equal(f, f.Host(probe+" visit "+guest.Quote(f.Spec.Dir)+" 'cat note; echo second >note'"), "first")
	f.Prints("cat note", "second")
}

func oddPaths(f *Fixture) {
	f.settle(filepath.Join(f.Base, `a b,c:d\e'f"$g`, strings.Repeat(strings.Repeat("long", 50)+"/", 3), "好"))
	f.Prints("cat file; pwd", "the user's\n"+f.backend.Paths(f.Spec).Project)
	dial(f)
}
