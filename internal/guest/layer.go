package guest

import (
	"maps"
	"slices"
	"time"

	"github.com/belay/belay/internal/tree"
)

// layer is how the folder that changes land in, or a part of it, looked at one scan.
type layer struct {
	files   map[string]version
	folders map[string]bool
	covers  map[string]bool // paths that hide what the user has there
	ignored map[string]bool // false if the host has yet to hear of it
}

func newLayer(files int) layer {
	return layer{make(map[string]version, files), map[string]bool{}, map[string]bool{}, map[string]bool{}}
}

func (l layer) size() int { return len(l.files) + len(l.folders) }

// part returns what lies at and below some paths.
func (l layer) part(paths map[string]bool) layer {
	deep := false
	for name := range paths {
		deep = deep || l.folders[name]
	}
	return layer{pick(l.files, paths, deep), pick(l.folders, paths, deep), pick(l.covers, paths, deep), pick(l.ignored, paths, deep)}
}

func pick[V any](from map[string]V, paths map[string]bool, deep bool) map[string]V {
	picked := map[string]V{}
	for name := range paths {
		if v, ok := from[name]; ok {
			picked[name] = v
		}
	}
	if deep {
		for name, v := range from {
			if within(paths, name) {
				picked[name] = v
			}
		}
	}
	return picked
}

// replace puts one part in the place of another.
func (l layer) replace(stale, fresh layer) {
	swap(l.files, stale.files, fresh.files)
	swap(l.folders, stale.folders, fresh.folders)
	swap(l.covers, stale.covers, fresh.covers)
	swap(l.ignored, stale.ignored, fresh.ignored)
}

func swap[V any](in, stale, fresh map[string]V) {
	for name := range stale {
		delete(in, name)
	}
	maps.Copy(in, fresh)
}

// losses lists what the last layer had and this one lacks.
func (l layer) losses(last layer, now time.Time) (touches []Touch) {
	for name := range last.files {
		if _, ok := l.files[name]; ok {
			continue
		}
		kind := Gone
		if l.ignored[name] || within(l.ignored, name) {
			kind = Forgotten
		}
		touches = append(touches, Touch{Kind: kind, Path: []byte(name), Time: now, Blind: last.covers[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(last.ignored)) {
		if !l.ignored[name] {
			touches = append(touches, Touch{Kind: Unignored, Path: []byte(name)})
		}
	}
	return touches
}

// within reports whether a folder above name is in the set.
func within(set map[string]bool, name string) bool {
	for dir := range tree.Parents(name) {
		if set[dir] {
			return true
		}
	}
	return false
}
