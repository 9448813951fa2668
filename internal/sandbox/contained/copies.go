package contained

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
)

// Folders of the guest's store.
const (
	projectFolder = "files/workspace"
	outputsFolder = "files/outputs"
	objectsName   = "objects"
	gitName       = ".git-directory"
)

// Copies is a sandbox.Box but for Stop. It keeps a guest's copies of the host's folders.
type Copies struct {
	// Sent weighs what was sent of the user's files. Arrived, if set, is called when all folders are in.
	Sent    atomic.Int64
	Arrived func()

	spec   sandbox.Spec
	client *guest.Client
	send   func() error // once

	sendingSkills sync.Mutex

	outputsRoot *os.Root
	outputs     *guest.Mirror
}

// Started returns those of a new guest. intact is from its Greeting.
func Started(spec sandbox.Spec, client *guest.Client, intact bool) *Copies {
	c := &Copies{spec: spec, client: client}
	c.send = sync.OnceValue(func() error { return c.sendAll(intact) })
	return c
}

// Attached returns those of a guest that has been filled before.
func Attached(spec sandbox.Spec, client *guest.Client) *Copies {
	c := &Copies{spec: spec, client: client}
	c.send = sync.OnceValue(c.sendUploads)
	return c
}

// Guest implements sandbox.Box.
func (c *Copies) Guest() *guest.Client { return c.client }

// Enforcement implements sandbox.Box.
func (c *Copies) Enforcement() []string { return c.client.Enforcement() }

// Live implements sandbox.Box.
func (*Copies) Live() bool { return false }

// Populate implements sandbox.Box.
func (c *Copies) Populate() error {
	if err := c.send(); err != nil || c.spec.Skills == "" {
		return err
	}
	c.sendingSkills.Lock()
	defer c.sendingSkills.Unlock()
	return c.copy("shown/"+SkillsName, c.spec.Skills, guest.Original{})
}

// Withhold implements sandbox.Box.
func (*Copies) Withhold() error { return nil } // the copy was made without those files

func (c *Copies) copy(folder, dir string, o guest.Original) error {
	return c.spec.Send(context.Background(), c.client, folder, dir, o)
}

func (c *Copies) sendUploads() error {
	return c.copy("shown/uploads", c.spec.Uploads, guest.Original{})
}

// sendAll leaves the outputs of a dead guest to be collected, if they are intact.
func (c *Copies) sendAll(intact bool) error {
	spec := c.spec
	var all errgroup.Group
	send := func(folder, dir string) { all.Go(func() error { return c.copy(folder, dir, guest.Original{}) }) }
	all.Go(c.sendUsers)
	all.Go(c.sendUploads)
	if !spec.Salvage || !intact {
		send(outputsFolder, spec.Outputs)
	}
	if spec.Bundle != "" {
		send("shown/certificates", spec.Bundle)
	}
	if spec.Git != nil {
		all.Go(c.sendGit)
	}
	err := all.Wait()
	if err == nil && c.Arrived != nil {
		c.Arrived()
	}
	return err
}

// SendTemplate sends only what is the same for each task, and marks that as a template.
func (c *Copies) SendTemplate() error {
	return cmp.Or(c.sendUsers(), c.prune(TemplateMark, nil))
}

// sendUsers sends what is the same for each task of the project.
func (c *Copies) sendUsers() error {
	objects := map[string]string{}
	if git := c.spec.Git; git != nil {
		for _, dir := range slices.Concat(slices.Collect(maps.Values(git.Objects))...) {
			objects[sandbox.Digest(dir)] = dir
		}
	}
	var all errgroup.Group
	all.Go(func() error {
		return c.spec.SendProject(context.Background(), c.client.Weighing(&c.Sent), projectFolder, Files+"/"+gitName)
	})
	all.Go(func() error { return c.sendEach("shown/mounts", c.spec.MountsByName(), guest.Original{}) })
	all.Go(func() error { // the user's own list of alternates has the host's paths
		return c.sendEach("shown/"+objectsName, objects, guest.Original{Instead: map[string][]byte{"info/alternates": nil}})
	})
	return all.Wait()
}

// sendEach fills a folder with copies of the named ones, and no others.
func (c *Copies) sendEach(folder string, dirs map[string]string, o guest.Original) error {
	var kept []string
	for name := range dirs {
		kept = append(kept, name, guest.LedgerName(name))
	}
	if err := c.prune(folder, kept); err != nil {
		return err
	}
	for name, dir := range dirs {
		if err := c.spec.Send(context.Background(), c.client.Weighing(&c.Sent), folder+"/"+name, dir, o); err != nil {
			return err
		}
	}
	return nil
}

// prune makes a folder, or empties it of all that is not kept.
func (c *Copies) prune(folder string, kept []string) error {
	return c.client.Push(context.Background(), folder, guest.Original{Kept: kept})
}

// sendGit sends the git directory as it was seeded. What the task makes of that stays in the sandbox.
func (c *Copies) sendGit() error {
	git := c.spec.Git
	if err := git.Seed(); err != nil {
		return err
	}
	seed := guest.Original{Seed: true, Instead: map[string][]byte{}}
	for repo, folders := range git.Objects {
		var list strings.Builder
		for _, dir := range folders {
			list.WriteString(path.Join(Shown, objectsName, sandbox.Digest(dir)) + "\n")
		}
		seed.Instead[path.Join(repo, "objects/info/alternates")] = []byte(list.String())
	}
	return c.copy("files/"+gitName, git.Dir, seed)
}

// Collect implements sandbox.Box.
func (c *Copies) Collect(ctx context.Context) (err error) {
	if err := c.send(); err != nil { // or an empty folder would pass for the outputs
		return err
	}
	if c.outputs == nil {
		if c.outputsRoot, err = os.OpenRoot(c.spec.Outputs); err != nil {
			return err
		}
		c.outputs = guest.NewMirror(c.outputsRoot)
	}
	return c.client.Pull(ctx, outputsFolder, c.outputs)
}

// Release lets go of the host's folders.
func (c *Copies) Release() {
	if c.outputsRoot != nil {
		_ = c.outputsRoot.Close()
	}
}
