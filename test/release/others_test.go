//go:build release && linux

package release

import (
	"bytes"
	"debug/buildinfo"
	"os"
	"runtime"
	"testing"

	"github.com/belay/belay/test/rig"
)

// checkOthers runs the cluster's program, and looks into those that cannot run here.
func checkOthers(t *testing.T, dist, release string) {
	for _, arch := range []string{"amd64", "arm64"} {
		for system, name := range map[string]string{"linux": "belay", "darwin": "belay", "windows": "belay.exe"} {
			inspect(t, unpack(t, dist, "belay", release, system, arch)+"/"+name, system, arch, "v"+release, "dist/app/assets/index-", "guests/amd64.gz", "guests/arm64.gz")
		}
		rig.Equal(t, sh(t, `dpkg-deb --field "$1" Architecture`, dist+"/belay_"+release+"_"+arch+".deb"), arch+"\n")

		dir := unpack(t, dist, "belay-cluster", release, "linux", arch)
		inspect(t, dir+"/belay-cluster", "linux", arch, "v"+release, "dist/app/assets/index-")
		inspect(t, dir+"/belay-pod", "linux", arch)
		if arch == runtime.GOARCH {
			hasWorkbench(works(t, dir+"/belay-cluster", "v"+release))
		}
	}
}

func inspect(t *testing.T, program, system, arch string, texts ...string) {
	data, err := os.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	info, err := buildinfo.Read(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	rig.Contains(t, info.String(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0")
	for _, text := range texts {
		if !bytes.Contains(data, []byte(text)) {
			t.Errorf("%s lacks %s", program, text)
		}
	}
}
