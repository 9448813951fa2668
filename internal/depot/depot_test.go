//go:build cluster

package depot_test

import (
	"bytes"
	"database/sql"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/store/storetest"
)

type machine struct {
	*depot.Depot
	data string
}

func join(t *testing.T, key string) machine {
	data := t.TempDir()
	site, bucket := storetest.Machine(t, filepath.Dir(data), data)
	d, err := depot.Open(t.Context(), site, bucket, data, key)
	check(t, err)
	return machine{d, data}
}

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m machine) folder(name string) depot.Folder {
	return depot.Folder{Dir: filepath.Join(m.data, name)}
}

func sh(dir, script string) string {
	out, _ := exec.Command("sh", "-c", "mkdir -p \"$0\"; cd \"$0\"; "+script, dir).Output()
	return string(out)
}

const listing = `find . -mindepth 1 -type d -printf '%p/\n' -o -printf '%p %y %m %l\n' | sort; find . -type f -exec cksum {} + | sort`

func TestCopiesFollowAnyEdits(t *testing.T) {
	ctx, machines, n := t.Context(), []machine{join(t, "k"), join(t, "k"), join(t, "k")}, 0
	changes := []string{
		"rm -rf $a; echo $$ > $a", "rm -rf $a; mkdir -p $a/$b", "echo $$ > $a/$b", "rm -rf $a", "mv $a $b", "rm -rf $a; ln -s /$b $a",
		"[ -f $a ] && chmod 700 $a", "rm -rf $a; : > $a", "rm -rf $a; seq 60000 > $a", "cp $a $b", `echo > "$(printf '\377 x')"`,
	}
	check(t, flag.Set("rapid.checks", "15"))
	rapid.Check(t, func(t *rapid.T) {
		n++
		want, name, names := "", fmt.Sprint("folders/", n), rapid.SampledFrom([]string{"belay-a", "belay-b"})
		for range 3 {
			m := rapid.SampledFrom(machines).Draw(t, "machine")
			f := m.folder(name)
			script := fmt.Sprintf("a=%s b=%s; [ -L $a ] && rm $a; [ -L $b ] && rm $b; %s", names.Draw(t, "a"), names.Draw(t, "b"), rapid.SampledFrom(changes).Draw(t, "change"))
			check(t, m.Edit(ctx, f, func() error {
				if got := sh(f.Dir, listing); got != want {
					t.Fatalf("an edit begins with\n%s\nand not\n%s", got, want)
				}
				want = sh(f.Dir, script+"\n"+listing)
				return nil
			}))
		}
		for _, m := range machines {
			if check(t, m.Pull(ctx, m.folder(name))); sh(m.folder(name).Dir, listing) != want {
				t.Fatalf("a pull gives\n%s\nand not\n%s", sh(m.folder(name).Dir, listing), want)
			}
		}
	})
}

func TestNoEditIsLostOrHalfDone(t *testing.T) {
	ctx, a, b := t.Context(), join(t, "k"), join(t, "k")
	var editors errgroup.Group
	for _, m := range []machine{a, a, b, b} {
		editors.Go(func() (err error) {
			for f, done := m.folder("count"), false; err == nil && !done; {
				err = m.Edit(ctx, f, func() error {
					text, _ := os.ReadFile(filepath.Join(f.Dir, "n"))
					n, _ := strconv.Atoi(strings.TrimSpace(string(text)))
					if done = n == 20; !done {
						sh(f.Dir, fmt.Sprintf("echo %d > n; echo >> log", n+1))
					}
					return m.Pull(ctx, f)
				})
			}
			return err
		})
	}
	check(t, editors.Wait())
	f := a.folder("count")
	func() {
		defer func() { _ = recover() }()
		_ = a.Edit(ctx, f, func() error { sh(f.Dir, "echo 0 > n; touch half"); panic("as if it were killed") })
	}()
	if check(t, a.Pull(ctx, f)); sh(f.Dir, "ls; cat n; wc -l < log") != "log\nn\n20\n20\n" {
		t.Errorf("got %s", sh(f.Dir, "ls; cat n; wc -l < log"))
	}
	check(t, errors.Join(b.Forget(ctx, b.folder("count").Dir), a.Pull(ctx, f)))
	if _, err := os.Stat(f.Dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a dropped folder gives %v", err)
	}
}

func TestASealedPartIsSharedAlone(t *testing.T) {
	ctx, a, b, stranger := t.Context(), join(t, "k"), join(t, "k"), join(t, "other")
	home := func(m machine) depot.Folder {
		return depot.Folder{Dir: filepath.Join(m.data, "home"), Only: []string{"data/secrets", "config.yaml"}, Sealed: true}
	}
	sh(home(b).Dir, "mkdir -p data/tasks; touch config.yaml")
	check(t, a.Edit(ctx, home(a), func() error {
		sh(home(a).Dir, "mkdir -p data/secrets; echo canary > data/secrets/s; touch data/other")
		return nil
	}))
	if check(t, b.Pull(ctx, home(b))); sh(home(b).Dir, "find . | sort | xargs; cat data/secrets/s") != ". ./data ./data/secrets ./data/secrets/s ./data/tasks\ncanary\n" {
		t.Errorf("got %s", sh(home(b).Dir, "find ."))
	}
	if err := stranger.Pull(ctx, home(stranger)); err == nil || !strings.Contains(err.Error(), "BELAY_SEALING_KEY") {
		t.Errorf("another key gives %v", err)
	}
	url, prefix, _ := strings.Cut(storetest.URL(t, filepath.Dir(a.data)), "&schema=")
	db, err := sql.Open("pgx", url)
	check(t, err)
	var stored []byte
	check(t, errors.Join(db.QueryRow(`SELECT data FROM `+prefix+`_depot.files WHERE mode <> 0`).Scan(&stored), db.Close()))
	if bytes.Contains(stored, []byte("canary")) {
		t.Error("it is stored in the clear")
	}
}

func TestAFollowerGetsChangesAndTheirSizesAreKnown(t *testing.T) {
	a, b := join(t, "key"), join(t, "key")
	defer b.Follow(b.folder("home/notes"))()
	f := a.folder("home/notes")
	check(t, a.Edit(t.Context(), f, func() error {
		return errors.Join(os.MkdirAll(f.Dir, 0o700), os.WriteFile(filepath.Join(f.Dir, "large"), make([]byte, 1<<20), 0o600))
	}))
	for began := time.Now(); ; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(b.data, "home/notes/large")); err == nil {
			break
		} else if time.Since(began) > time.Minute {
			t.Fatal(err)
		}
	}
	list, err := b.Under(t.Context(), filepath.Join(b.data, "home"))
	if len(list) != 1 || list[0].Size != 1<<20 || list[0].Dir != b.folder("home/notes").Dir {
		t.Errorf("%+v, %v", list, err)
	}
}
