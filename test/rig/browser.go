package rig

import (
	"context"
	"path/filepath"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/child"
)

// Deferred is a reply that calls a tool such as browser/open, with arguments as for Tool.
func Deferred(name string, args ...any) modeltest.Step {
	object := map[string]any{}
	for i := 0; i < len(args); i += 2 {
		object[args[i].(string)] = args[i+1]
	}
	return Tool("call_tool", "name", name, "arguments", object)
}

// Browsers lists the folders of the browsers' sandboxes that are running on this machine.
func (r *Rig) Browsers() (dirs []string) {
	all, _ := filepath.Glob(filepath.Join(r.BelayHome, "data/tasks/*/browser/*"))
	for _, dir := range all {
		if g, err := child.Dial(dir); err == nil {
			_, dirs = g.Close(), append(dirs, dir)
		}
	}
	return dirs
}

// endBrowsers ends those of tasks that a test has left waiting.
func (r *Rig) endBrowsers() {
	for _, dir := range r.Browsers() {
		r.Check(child.Folder{}.Evict(context.Background(), sandbox.Spec{Dir: dir}))
	}
}
