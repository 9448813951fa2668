//go:build realcode

// Package realcode_test has Belay mend real code bases, with only the model scripted.
package realcode_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func ask(r *rig.Rig, args ...string) string {
	out, err := exec.Command("go", args...).Output()
	r.Check(err)
	return strings.TrimSpace(string(out))
}

// mend commits a bug to the project, and runs the README's three commands on it.
func mend(r *rig.Rig, file, right, wrong, failing, check string) {
	r.Env = append(r.Env, "GOCACHE="+ask(r, "env", "GOCACHE"), "GOMODCACHE="+ask(r, "env", "GOMODCACHE"))
	original := r.Read(file)
	rig.Equal(r.T, strings.Count(original, right), 1)
	r.Write(file, strings.Replace(original, right, wrong, 1))
	r.Sh("git init -q && git add -A && git commit -q -m 'Add a bug'")

	r.Model.Add(
		rig.Tool("bash", "command", "go test "+failing, "timeout", 600),
		modeltest.Calls(rig.Tool("search", "pattern", `\Q`+wrong+`\E`, "glob", "*.go"), rig.Tool("read", "path", file)),
		rig.Tool("edit", "path", file, "old", wrong, "new", right),
		modeltest.Say("Mended."))
	r.Belay(0, "run", "make the failing test pass", "--verify", check, "--protect", "*_test.go")
	rig.Contains(r.T, r.Told(1), "--- FAIL")
	rig.Contains(r.T, r.Told(2), file+":")
	rig.Equal(r.T, r.Show().Verified, true)

	r.Write("../patch", r.Belay(0, "diff", "last").Stdout)
	rig.Equal(r.T, r.Sh("git status --porcelain; git apply --numstat ../patch"), "1\t1\t"+file+"\n")
	r.Belay(0, "apply", "last")
	rig.Equal(r.T, r.Read(file), original)
	r.Sh("go test " + failing)
}

// The module is one that Belay depends on, so it is in the module cache.
func TestAnOpenSourceModule(t *testing.T) {
	r := rig.New(t, nil)
	r.Sh("cp -R '" + ask(r, "list", "-m", "-f", "{{.Dir}}", "github.com/dustin/go-humanize") + "'/. . && chmod -R u+w .")
	mend(r, "ordinals.go", `suffix = "nd"`, `suffix = "dn"`, ".", "go test ./...")
}

// The check starts sandboxes inside the sandbox. Its flags are the Makefile's, so that little is compiled again.
func TestBelayItself(t *testing.T) {
	t.Cleanup(rig.BePatient())
	r := rig.New(t, nil)
	r.Sh("cd '" + ask(r, "list", "-m", "-f", "{{.Dir}}") + "' && tar -c --exclude=./.git --exclude=./bin --exclude=node_modules . | tar -x --no-same-owner -C '" + r.Project + "'")
	mend(r, "internal/task/next.go", "const maxFailures = 3", "const maxFailures = 30", "./internal/task",
		"CGO_ENABLED=0 GOFLAGS=-trimpath go test -vet=off ./internal/task ./test/sandbox")
}
