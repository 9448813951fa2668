package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The labels of a pod. They are all that Belay remembers of it.
const (
	// homeLabel tells installations apart that share a namespace.
	homeLabel  = "belay/home"
	shapeLabel = "belay/shape"
	// sandboxLabel and epochLabel say whose it is. A pod of the pool has neither.
	sandboxLabel = "belay/sandbox"
	epochLabel   = "belay/epoch"
	// restingLabel is since when it has had no guest, in milliseconds.
	restingLabel = "belay/resting"
)

// seen is what Belay reads of a pod.
type seen struct {
	Metadata struct {
		Name, ResourceVersion string
		Labels                map[string]string
		CreationTimestamp     time.Time
		DeletionTimestamp     *time.Time
	}
	Status struct {
		Phase, Message                           string
		Conditions                               []struct{ Reason, Message string }
		InitContainerStatuses, ContainerStatuses []containerStatus
	}
}

type containerStatus struct {
	Name, ContainerID string
	State, LastState  struct {
		Waiting, Running, Terminated *containerState
	}
}

type containerState struct {
	Reason, Message string
	ExitCode        int
}

func (p seen) name() string { return p.Metadata.Name }

func (p seen) number(label string) int64 {
	n, _ := strconv.ParseInt(p.Metadata.Labels[label], 10, 64) // one that is missing is 0
	return n
}

// later reports whether an owner has the pod who came after that of an epoch.
func (p seen) later(epoch int64) bool { return epoch != 0 && p.number(epochLabel) > epoch }

// over reports whether the pod will never serve again.
func (p seen) over() bool {
	return p.Metadata.DeletionTimestamp != nil || p.Status.Phase == "Succeeded" || p.Status.Phase == "Failed" ||
		slices.ContainsFunc(p.Status.ContainerStatuses, func(c containerStatus) bool { return c.State.Terminated != nil && c.State.Terminated.ExitCode == 0 })
}

func (p seen) running() bool {
	all := p.Status.ContainerStatuses
	return len(all) > 0 && !p.over() && !slices.ContainsFunc(all, func(c containerStatus) bool { return c.State.Running == nil })
}

// fault says why a container does not start, if waiting is unlikely to help.
func (p seen) fault() error {
	for _, c := range slices.Concat(p.Status.InitContainerStatuses, p.Status.ContainerStatuses) {
		w := c.State.Waiting
		if w == nil || !slices.Contains([]string{
			"ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName", "CreateContainerConfigError", "CrashLoopBackOff",
		}, w.Reason) {
			continue
		}
		if last := c.LastState.Terminated; last != nil {
			w = last
		}
		return fmt.Errorf("the pod's container %q does not start: %s", c.Name, strings.TrimSpace(w.Reason+": "+w.Message))
	}
	return nil
}

// crowded says why no node has room for the pod, if that is so.
func (p seen) crowded() string {
	for _, c := range p.Status.Conditions {
		if c.Reason == "Unschedulable" {
			return c.Message
		}
	}
	return ""
}

func (a *api) get(ctx context.Context, name string) (p seen, err error) {
	if err = a.call(ctx, http.MethodGet, "/"+name, nil, &p); refused(err, http.StatusNotFound) {
		err = fmt.Errorf("%w %s, which was deleted", errGone, name)
	}
	return p, err
}

// list returns the pods that meet some label selectors, the oldest first.
func (a *api) list(ctx context.Context, selectors ...string) ([]seen, error) {
	var list struct{ Items []seen }
	err := a.call(ctx, http.MethodGet, "?labelSelector="+url.QueryEscape(strings.Join(selectors, ",")), nil, &list)
	slices.SortFunc(list.Items, func(p, q seen) int {
		return cmp.Or(p.Metadata.CreationTimestamp.Compare(q.Metadata.CreationTimestamp), cmp.Compare(p.name(), q.name()))
	})
	return list.Items, err
}

// relabel and remove act only on a pod that is still as it was seen. Otherwise their error is outdated.
func (a *api) relabel(ctx context.Context, p seen, labels object) error {
	return a.call(ctx, http.MethodPatch, "/"+p.name(), object{"metadata": object{"resourceVersion": p.Metadata.ResourceVersion, "labels": labels}}, nil)
}

func (a *api) remove(ctx context.Context, p seen) error {
	return a.call(ctx, http.MethodDelete, "/"+p.name(), object{"preconditions": object{"resourceVersion": p.Metadata.ResourceVersion}}, nil)
}

func outdated(err error) bool {
	return refused(err, http.StatusConflict) || refused(err, http.StatusNotFound)
}

// change does something to the pod of a name as that is now, unless it is gone or a later owner's.
func (a *api) change(ctx context.Context, name string, epoch int64, do func(context.Context, seen) error) error {
	for {
		var p seen
		if err := a.call(ctx, http.MethodGet, "/"+name, nil, &p); refused(err, http.StatusNotFound) || p.later(epoch) {
			return nil
		} else if err != nil {
			return err
		} else if err := do(ctx, p); !outdated(err) {
			return err
		}
	}
}
