package docker

import (
	"context"
	"fmt"
	"path"

	"golang.org/x/sync/errgroup"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/contained"
)

var (
	// A sandbox has a volume of each of these kinds, and a fork copies all but the last.
	kinds = []string{"files", "tmp", "vartmp", "shown"}
	// On a template, those of these kinds are overlays, each with two more volumes for its layers.
	layered = []string{"files", "shown"}
)

// mount puts a volume in a container.
type mount struct {
	name, target string
	readOnly     bool
	labels       object
}

func (b *Backend) own(name, kind, target string) mount {
	return mount{name: name + "-" + kind, target: target, labels: b.labels()}
}

func (m mount) locked() mount {
	m.readOnly = true
	return m
}

// volumeName is the engine's name for a named volume.
func volumeName(v sandbox.Volume) string {
	return "belay-volume-" + v.Name + "-" + sandbox.Digest(v.Dir)
}

// mounts lists what the container of a name has, on a template or on "".
func (b *Backend) mounts(name, template string, named []sandbox.Volume) []mount {
	all := []mount{
		b.own(name, "files", contained.Store+"/files"), b.own(name, "shown", contained.Store+"/shown"),
		b.own(name, "files", contained.Files), b.own(name, "shown", contained.Shown).locked(),
		b.own(name, "tmp", "/tmp"), b.own(name, "vartmp", "/var/tmp"),
	}
	for _, v := range named {
		all = append(all, mount{name: volumeName(v), target: path.Join(guest.Volumes, v.Name), labels: object{volumeLabel: v.Name}})
	}
	if template != "" { // nobody reads these, but the engine now knows that they are in use
		for _, kind := range layered {
			all = append(all, b.layers(name, template, kind)...)
		}
	}
	return all
}

// layers has the lower, upper and work folders of an overlay.
func (b *Backend) layers(name, template, kind string) []mount {
	at := contained.Private + "/layers/" + kind
	return []mount{
		b.own(template, kind, at).locked(), b.own(name, kind+"upper", at+"upper").locked(), b.own(name, kind+"work", at+"work").locked(),
	}
}

// makeVolume returns where the engine has a volume, which it may have had before.
func (a *api) makeVolume(ctx context.Context, m mount, options object) (folder string, err error) {
	var made struct{ Mountpoint string }
	err = a.call(ctx, "POST /volumes/create", object{"Name": m.name, "Driver": "local", "Labels": m.labels, "DriverOpts": options}, &made)
	return made.Mountpoint, err
}

// provide makes the volumes of some mounts, and describes those for a container.
// Podman would make them by itself, but without their labels.
func (a *api) provide(ctx context.Context, mounts []mount) (described []object, err error) {
	var all errgroup.Group
	begun := map[string]bool{}
	for _, m := range mounts {
		described = append(described, object{
			"Type": "volume", "Source": m.name, "Target": m.target, "ReadOnly": m.readOnly, "VolumeOptions": object{"NoCopy": true, "Labels": m.labels},
		})
		if !begun[m.name] {
			begun[m.name] = true
			all.Go(func() error {
				_, err := a.makeVolume(ctx, m, nil)
				return err
			})
		}
	}
	return described, all.Wait()
}

// overlay has the engine lay a new sandbox's volumes over those of a template.
func (b *Backend) overlay(ctx context.Context, name, template string) error {
	for _, kind := range layered {
		var folders []any
		for _, layer := range b.layers(name, template, kind) {
			folder, err := b.api.makeVolume(ctx, layer, nil)
			if err != nil {
				return err
			}
			folders = append(folders, folder)
		}
		// Without redirect_dir, the template's folders could not be renamed.
		options := fmt.Sprintf("lowerdir=%s,upperdir=%s,workdir=%s,redirect_dir=on,index=off", folders...)
		if _, err := b.api.makeVolume(ctx, b.own(name, kind, ""), object{"type": b.overlayType, "device": "overlay", "o": options}); err != nil {
			return err
		}
	}
	return nil
}
