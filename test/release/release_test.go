//go:build release && linux

// Package release installs Belay in each way that a user can, away from its source.
package release

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/version"
	"github.com/belay/belay/test/rig"
)

var whole = flag.String("dist", "", "test the whole release in this `FOLDER`, and build none")

// sh runs a script at the top of the source, as whoever runs the tests. Its arguments are $1 and on.
func sh(t *testing.T, script string, args ...string) string {
	t.Helper()
	var said strings.Builder
	cmd := exec.Command("bash", append([]string{"-euo", "pipefail", "-c", script, "sh"}, args...)...)
	cmd.Dir, cmd.Stderr = "../..", &said
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, out, &said)
	}
	return string(out)
}

// buildSome runs the real recipe, less the other programs and systems.
func buildSome(t *testing.T) (dist string) {
	dir := t.TempDir()
	var recipe map[string]any
	if err := yaml.Unmarshal([]byte(sh(t, "goreleaser check >&2; cat .goreleaser.yaml")), &recipe); err != nil {
		t.Fatal(err)
	}
	for _, part := range []string{"builds", "archives"} {
		recipe[part] = slices.DeleteFunc(recipe[part].([]any), func(entry any) bool { return entry.(map[string]any)["id"] != "belay" })
	}
	recipe["builds"].([]any)[0].(map[string]any)["targets"] = []string{"linux_" + runtime.GOARCH}
	recipe["dist"] = dir + "/dist"
	data, err := json.Marshal(recipe)
	if err != nil {
		t.Fatal(err)
	}
	sh(t, `echo "$2" >"$1"; goreleaser release --snapshot --skip before --config "$1"`, dir+"/recipe.yaml", string(data))
	return dir + "/dist"
}

func TestPackages(t *testing.T) {
	dist := *whole
	if dist == "" {
		dist = buildSome(t)
	}
	var made struct{ Version string }
	if err := json.Unmarshal([]byte(sh(t, `cat "$1"/metadata.json`, dist)), &made); err != nil {
		t.Fatal(err)
	}
	release := made.Version
	rig.Equal(t, sh(t, `cd "$1"; sha256sum --check checksums.txt | cut -d: -f1 | sort`, dist), sh(t, `cd "$1"; ls | grep -E '\.(gz|zip|deb)$' | sort`, dist))

	t.Run("archive", func(t *testing.T) {
		dir := unpack(t, dist, "belay", release, "linux", runtime.GOARCH)
		sh(t, `cd "$1"; ls LICENSE README.md docs/reference/commands.md man/belay.1.gz completions/belay.{bash,zsh,fish,ps1}`, dir)
		rig.Contains(t, sh(t, `grep ^==== "$1"/NOTICES`, dir), "github.com/spf13/cobra@", "react-dom")
		hasWorkbench(works(t, dir+"/belay", "v"+release))
	})
	t.Run("deb", func(t *testing.T) {
		root := t.TempDir()
		// The package's dependencies are the machine's, of which this root knows nothing.
		const dpkg = `PATH=$PATH:/usr/sbin:/sbin dpkg --root "$1" --log /dev/null --force-not-root --force-depends `
		sh(t, `mkdir -p "$1"/var/lib/dpkg/{info,updates}; `+dpkg+`--install "$2"`, root, dist+"/belay_"+release+"_"+runtime.GOARCH+".deb")
		rig.Equal(t, sh(t, dpkg+"--verify belay", root), "")
		rig.Equal(t, sh(t, `find "$1"/usr ! -perm -o+r -o -perm /go+w`, root), "")
		rig.Contains(t, sh(t, `cd "$1"/usr/share; ls zsh/vendor-completions/_belay fish/vendor_completions.d/belay.fish doc/belay/{copyright,changelog.gz,docs/tasks.md}
			zcat man/man1/belay-run.1.gz`, root), `--verify\fP=COMMAND`, "Exit status")
		r := works(t, root+"/usr/bin/belay", "v"+release)
		hasWorkbench(r)
		rig.Contains(t, r.Sh(". "+root+"/usr/share/bash-completion/completions/belay; complete -p belay"), "__start_belay")
		rig.Equal(t, sh(t, dpkg+`--purge belay >&2; find "$1" -type f ! -path '*/var/lib/dpkg/*'`, root), "")
	})
	if *whole != "" {
		t.Run("others", func(t *testing.T) { checkOthers(t, dist, release) })
	}
}

func TestGoInstall(t *testing.T) {
	// A repository of the files as they are stands for GitHub's, and the other modules come from Go's cache.
	dir := t.TempDir()
	sh(t, `git init -q --bare "$1"/repository
		git ls-files -z --cached --others --exclude-standard | GIT_DIR="$1"/repository git --work-tree . update-index --add --remove -z --stdin
		export GOPROXY=file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY) GOFLAGS="$(go env GOFLAGS) -modcacherw"
		cd "$1"
		export GIT_CONFIG_GLOBAL=$PWD/gitconfig GOMODCACHE=$PWD/modules GOBIN=$PWD/bin GOPRIVATE=$2 GONOSUMDB='*'
		git config --global user.name Test; git config --global user.email test@example.com
		git config --global "url.file://$PWD/repository.insteadOf" "https://$2"
		(cd repository; git update-ref HEAD $(git commit-tree -m all $(git write-tree)); git tag v0.99.0)
		go install "$2"/cmd/belay@latest`, dir, version.Module)

	r := works(t, dir+"/bin/belay", "v0.99.0")
	lack := []string{"without the workbench", version.Releases, "make build"}
	rig.Contains(t, r.Belay(0, "doctor").Stdout, lack...)
	s := r.Serve()
	rig.Contains(t, s.Call(200, "GET /", nil), lack...)
	s.Stop()
	plain := r.Start("serve", "--listen", "127.0.0.1:0")
	r.Until("serve says what it lacks", func() bool { return strings.Contains(plain.Output().Stderr, version.Releases) })
	r.Check(plain.Process.Signal(os.Interrupt))
	plain.Wait(0)
}

// works has an installed program say its version, and take a task from the prompt to the user's files.
func works(t *testing.T, program, release string) *rig.Rig {
	rig.Program = program
	r := rig.NewRepo(t, map[string]string{"greeting.txt": "Helo\n"})
	r.Env = append(r.Env, "TMPDIR="+t.TempDir()) // for the demo's project
	rig.Equal(t, r.Belay(0, "--version").Stdout, filepath.Base(program)+" version "+release+"\n")
	r.Model.Add(rig.Bash("echo Hello >greeting.txt; ls /mnt/skills/public"), modeltest.Say("Mended."))
	r.Belay(0, "run", "mend the greeting", "--verify", "grep -q Hello greeting.txt", "--apply")
	rig.Contains(t, r.Told(-1), "slides")
	rig.Equal(t, r.Show().Verified, true)
	rig.Equal(t, r.Read("greeting.txt"), "Hello\n")
	r.Belay(0, "demo")
	return r
}

func hasWorkbench(r *rig.Rig) {
	rig.Lacks(r.T, r.Belay(0, "doctor").Stdout, "without the workbench")
	s := r.Serve()
	assets := regexp.MustCompile(`/assets/[^"]+`).FindAllString(s.Call(200, "GET /", nil), -1)
	if len(assets) == 0 {
		r.T.Error("the page has no script")
	}
	for _, asset := range assets {
		r.Sh("curl -sf -o /dev/null " + s.URL + asset)
	}
}

// unpack returns the one folder that an archive has.
func unpack(t *testing.T, dist string, nameParts ...string) string {
	dir, name := t.TempDir(), strings.Join(nameParts, "_")
	sh(t, `cd "$1"; if [[ $2 = *_windows_* ]]; then unzip -q "$2".zip; else tar -xzf "$2".tar.gz; fi`, dir, filepath.Join(dist, name))
	return filepath.Join(dir, name)
}
