// Package evals holds the tasks that are built into `belay eval`, one a folder.
package evals

import (
	"embed"
	"io/fs"
)

//go:embed all:tasks
var files embed.FS

// Tasks has each task's folder.
func Tasks() fs.FS {
	tasks, _ := fs.Sub(files, "tasks") // the name is valid
	return tasks
}
