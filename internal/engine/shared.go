package engine

import (
	"path/filepath"

	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/egress"
	"github.com/belay/belay/internal/memory"
	"github.com/belay/belay/internal/secret"
	"github.com/belay/belay/internal/skill"
	"github.com/belay/belay/internal/skill/install"
)

// This file lists the folders of a home that all machines have. Whatever writes to one
// does so in an edit, and whoever begins a request or a run pulls them. All else in a home is a cache.

// HomeFolders are those that a request or a run may read at any time. Profiles are large, and are pulled when they are wanted.
func (e *Engine) HomeFolders() []depot.Folder {
	folders := append(spaceFolders(e.Home.Data), e.keysFolder(), e.secretsFolder(), e.loginsFolder(), e.editionsFolder())
	if settings, shared := e.SettingsFolder(); shared {
		folders = append(folders, settings)
	}
	return folders
}

// SettingsFolder has the settings. Those of a home that lies outside of the depot's data folder, as the owner's does, cannot be shared.
func (e *Engine) SettingsFolder() (f depot.Folder, shared bool) {
	return sealed(filepath.Dir(e.Home.Config), filepath.Base(e.Home.Config)), e.Depot.Holds(e.Home.Config)
}

// spaceFolders are those that a space has too.
func spaceFolders(data string) []depot.Folder {
	if data == "" {
		return nil
	}
	return []depot.Folder{memoryFolder(data), skillsFolder(data)}
}

func memoryFolder(data string) depot.Folder {
	return depot.Folder{Dir: filepath.Join(data, "memory"), Only: memory.Contents()}
}

func skillsFolder(data string) depot.Folder {
	return depot.Folder{Dir: skill.UserRoot(data), Only: install.Contents()}
}

func sealed(dir string, only ...string) depot.Folder {
	return depot.Folder{Dir: dir, Only: only, Sealed: true}
}

func (e *Engine) keysFolder() depot.Folder {
	return sealed(filepath.Join(e.Home.Data, "keys"), secret.File)
}

func (e *Engine) loginsFolder() depot.Folder {
	return sealed(filepath.Join(e.Home.Data, "mcp"), secret.File)
}

func (e *Engine) secretsFolder() depot.Folder {
	return sealed(filepath.Join(e.Home.Data, "secrets"), secret.File, egress.AuthorityFile, "browser/"+egress.AuthorityFile)
}

func (e *Engine) profilesFolder() depot.Folder { return sealed(filepath.Join(e.Home.Data, "profiles")) }

func (e *Engine) shared(f depot.Folder) depot.Shared { return depot.Shared{Depot: e.Depot, Folder: f} }

func (e *Engine) openSecrets(f depot.Folder) *secret.Store {
	store := secret.Open(f.Dir)
	store.Shared = e.shared(f)
	return store
}

// OpenKeys returns the stored keys, as they are now.
func (e *Engine) OpenKeys() *secret.Keys { return secret.OpenKeys(e.openSecrets(e.keysFolder())) }

// openAuthority opens the one in a folder among the secrets.
func (e *Engine) openAuthority(dir string) *egress.Authority {
	f := e.secretsFolder()
	a := egress.OpenAuthority(filepath.Join(f.Dir, dir))
	a.Shared = e.shared(f)
	return a
}
