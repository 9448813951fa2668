package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/cluster/kubernetes/pod"
	"github.com/belay/belay/internal/sandbox"
)

// startPatience is how long a new pod may take: for a node to be added, and the image to be pulled.
const startPatience = 15 * time.Minute

// nameOf is the same on every machine, as the data folder's path is.
func nameOf(spec sandbox.Spec) string { return sandbox.Digest(spec.Dir) }

// find returns a sandbox's pod, or errGone. A stalled owner that wakes may make one more, so the latest epoch's counts.
func (b *Backend) find(ctx context.Context, spec sandbox.Spec) (seen, error) {
	pods, err := b.api.list(ctx, sandboxLabel+"="+nameOf(spec))
	if pods = slices.DeleteFunc(pods, seen.over); len(pods) == 0 || err != nil {
		return seen{}, cmp.Or(err, errGone)
	}
	p := slices.MaxFunc(pods, func(p, q seen) int { return cmp.Compare(p.number(epochLabel), q.number(epochLabel)) })
	if p.later(spec.Epoch) {
		return p, pod.ErrDeposed
	}
	return p, nil
}

func owner(spec sandbox.Spec) object {
	labels := object{sandboxLabel: nameOf(spec)}
	if spec.Epoch != 0 {
		labels[epochLabel] = strconv.FormatInt(spec.Epoch, 10)
	}
	return labels
}

// own puts the spec's name and epoch on a pod, which fences earlier owners off.
func (b *Backend) own(ctx context.Context, spec sandbox.Spec, p seen) error {
	labels := owner(spec)
	labels[restingLabel] = nil
	return b.api.relabel(ctx, p, labels)
}

// obtain gets a sandbox a running pod: the one that it has, one of the pool's, or else one that is made now.
func (b *Backend) obtain(ctx context.Context, spec sandbox.Spec) (name string, made bool, err error) {
	s := b.shape(spec)
	for {
		p, err := b.find(ctx, spec)
		switch {
		case err == nil && p.Status.Phase != "Pending" && (spec.Salvage || p.Metadata.Labels[shapeLabel] == s.name()):
			if err = b.own(ctx, spec, p); err == nil {
				return p.name(), false, nil
			}
		case err == nil: // its files are only a cache
			err = b.api.remove(ctx, p)
		case errors.Is(err, errGone) && !spec.Salvage:
			if p, err = b.spare(ctx, s); errors.Is(err, errGone) {
				name, err := b.make(ctx, spec, s)
				return name, true, err
			} else if err == nil {
				err = b.own(ctx, spec, p) // and find then has it, even if the answer was lost
				b.refillSoon()
			}
		}
		if err != nil && !outdated(err) {
			return "", false, err
		}
	}
}

// create can be repeated, as the name is chosen here.
func (a *api) create(ctx context.Context, manifest object) error {
	if err := a.call(ctx, http.MethodPost, "", manifest, nil); !refused(err, http.StatusConflict) {
		return err
	}
	return nil
}

// make returns once a new pod runs. While there is no room for it, those that rest give up theirs.
func (b *Backend) make(ctx context.Context, spec sandbox.Spec, s shape) (string, error) {
	name, manifest := b.manifest(s, owner(spec))
	err := b.await(ctx, name, manifest)
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), firstPatience)
		defer cancel()
		_ = b.api.change(ctx, name, spec.Epoch, b.api.remove) // or else the sweep does
	}
	return name, err
}

func (b *Backend) await(ctx context.Context, name string, manifest object) error {
	var freed time.Time
	for began, created := time.Now(), false; ; {
		var p seen
		var err error
		if !created {
			err = b.api.create(ctx, manifest)
		}
		if created = err == nil; created {
			p, err = b.api.get(ctx, name)
		}
		crowded := p.crowded()
		if refused(err, http.StatusForbidden) && strings.Contains(err.Error(), "exceeded quota") { // it has no reason of its own
			crowded, err = err.Error(), nil
		}
		switch err := cmp.Or(err, p.fault()); {
		case err != nil || p.running():
			return err
		case p.over():
			return fmt.Errorf("%w %s, before that had started. %s", errGone, name, p.Status.Message)
		case time.Since(began) > startPatience:
			return fmt.Errorf("the pod %s has not started in %v: %s", name, startPatience, cmp.Or(crowded, "see `kubectl events` in its namespace"))
		case crowded != "" && time.Since(freed) > 3*time.Second: // a pod takes about so long to go
			if freed.IsZero() {
				b.notice("Waiting for room for a pod. " + crowded)
			}
			freed = time.Now()
			b.makeRoom(ctx)
		}
		if err := pause(ctx, began); err != nil {
			return err
		}
	}
}
