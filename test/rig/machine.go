package rig

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Machine returns the rig as it is on one of several machines. Each has a data folder
// of its own at the same path, and all share PostgreSQL and a bucket. It takes root.
func (r *Rig) Machine(name string) *Rig {
	m := &Rig{T: r.T, Model: r.Model, Home: r.Home, BelayHome: r.BelayHome, Project: r.Project, Dir: r.Dir, Disk: filepath.Join(r.Home, "disks", name)}
	r.Check(os.MkdirAll(m.Disk, 0o700))
	r.Check(os.MkdirAll(filepath.Join(r.BelayHome, "data"), 0o700))
	bucket := strings.Replace(os.Getenv("BELAY_TEST_BLOB_URL"), "?", fmt.Sprintf("/%.6x?", sha256.Sum256([]byte(r.Home))), 1)
	m.Env = append(append(m.Env, r.Env...), "BELAY_BLOB_URL="+bucket, "BELAY_SEALING_KEY="+strings.Repeat("k", 32),
		"AWS_ACCESS_KEY_ID="+os.Getenv("AWS_ACCESS_KEY_ID"), "AWS_SECRET_ACCESS_KEY="+os.Getenv("AWS_SECRET_ACCESS_KEY"))
	return m
}

// onDisk returns the command that runs a program with the machine's disk in place. It keeps its process id.
func (r *Rig) onDisk(program string, args []string) (string, []string) {
	if r.Disk == "" {
		return program, args
	}
	const mount = `mount --bind "$0" "$1" && shift && exec "$@"`
	return "unshare", append([]string{"--mount", "sh", "-c", mount, r.Disk, filepath.Join(r.BelayHome, "data"), program}, args...)
}
