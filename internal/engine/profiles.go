package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/secret"
)

// ErrNoProfile says that no browser profile is kept under a name.
var ErrNoProfile = errors.New("there is no such browser profile")

// Profile is a browser's, which a person has asked to keep.
type Profile struct {
	Name  string    `json:"name"`
	Saved time.Time `json:"saved"`
	Size  int64     `json:"size"`
}

const (
	profileSuffix = ".tgz"
	// What signs in is kept. Caches, and records of what was visited and typed, are not.
	packProfile = `cd && tar -czf profile.tgz --exclude '*Cache*' --exclude 'Singleton*' --exclude 'History*' --exclude Sessions ` +
		`--exclude 'Web Data*' --exclude 'Login Data*' --exclude 'Favicons*' --exclude 'Visited Links' profile`
)

func (e *Engine) profileFile(name string) (string, error) {
	if name == "" || len(name) > 64 || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		return "", fmt.Errorf("the name of the profile %.80q may have only small letters, digits, - and _", name)
	}
	return filepath.Join(e.profilesFolder().Dir, name+profileSuffix), nil
}

// Profiles lists those that are kept.
func (e *Engine) Profiles() ([]Profile, error) {
	list := []Profile{}
	if err := e.Depot.Pull(context.Background(), e.profilesFolder()); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(e.profilesFolder().Dir)
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), profileSuffix)
		if info, err := entry.Info(); ok && err == nil {
			list = append(list, Profile{name, info.ModTime(), info.Size()})
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return list, nil
	}
	return list, err
}

// findProfile returns the file of one that is kept.
func (e *Engine) findProfile(name string) (string, error) {
	if err := e.Depot.Pull(context.Background(), e.profilesFolder()); err != nil {
		return "", err
	}
	file, err := e.profileFile(name)
	if _, missing := os.Stat(file); err != nil || missing != nil {
		return "", fmt.Errorf("%w as %.80q; `belay profiles` lists them", ErrNoProfile, name)
	}
	return file, nil
}

// checkProfile refuses to give a task one that is not kept.
func (e *Engine) checkProfile(name, had string) (err error) {
	if name != had {
		_, err = e.findProfile(name)
	}
	return err
}

// ForgetProfile deletes one. Tasks that have begun with it keep their copies.
func (e *Engine) ForgetProfile(name string) error {
	file, err := e.findProfile(name)
	if err != nil {
		return err
	}
	return e.Depot.Edit(context.Background(), e.profilesFolder(), func() error { return os.Remove(file) })
}

// loadProfile gives a browser's sandbox the profile that its task names, unless it has had that.
func (st *stage) loadProfile(ctx context.Context, g *guest.Client) error {
	var name string
	st.locked(func(s *Session) { name = s.State.Profile })
	if name == "" {
		return nil
	}
	box := act.In(g)
	if had, _, err := box.Run(ctx, "cat ~/profile.name"); had == name || err != nil {
		return err
	}
	file, err := st.s.engine.findProfile(name)
	if err != nil {
		return err
	}
	archive, err := os.Open(file)
	if err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	if err := box.Put(ctx, "~/profile.tgz", archive); err != nil {
		return err
	}
	return succeed(box.Run(ctx, "cd && rm -rf profile && tar -xzf profile.tgz --no-same-owner && rm profile.tgz && printf %s "+guest.Quote(name)+" > profile.name"))
}

// keepProfile stores the browser's under a name. The browser has to end for that.
func (st *stage) keepProfile(ctx context.Context, name string) error {
	file, err := st.s.engine.profileFile(name)
	if err != nil {
		return err
	} else if !st.kit.Apart {
		return errors.New("only a browser has a profile")
	}
	st.opening.Lock()
	defer st.opening.Unlock()
	st.shut(false)
	g, err := st.sandboxApart(ctx)
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	box := act.In(g)
	if err := cmp.Or(succeed(box.Run(ctx, packProfile)), box.Get(ctx, "~/profile.tgz", act.Bounded(&archive))); err != nil {
		return fmt.Errorf("the profile cannot be kept: %w", err)
	}
	return secret.RewriteShared(st.s.engine.shared(st.s.engine.profilesFolder()), file, func() ([]byte, error) { return archive.Bytes(), nil })
}

func succeed(printed string, exit int, err error) error {
	if err == nil && exit != 0 {
		return fmt.Errorf("exit status %d: %s", exit, strings.TrimSpace(printed))
	}
	return err
}
