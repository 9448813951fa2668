package docker

import (
	"runtime/debug"
	"strings"
	"testing"

	"github.com/belay/belay/internal/version"
)

func TestOnlyAPublishedVersionCanBeBuiltAgain(t *testing.T) {
	release := debug.Module{Path: version.Module, Version: "v1.2.3", Sum: "h1:x"}
	replaced := release
	replaced.Replace = &debug.Module{Path: "../belay"}
	for name, c := range map[string]struct {
		info debug.BuildInfo
		want string
	}{
		"go install":     {debug.BuildInfo{Main: release}, "v1.2.3"},
		"a library":      {debug.BuildInfo{Deps: []*debug.Module{{Path: "other", Version: "v9.0.0", Sum: "h1:y"}, &release}}, "v1.2.3"},
		"a working copy": {debug.BuildInfo{Main: debug.Module{Path: version.Module, Version: "v1.2.3+dirty"}}, ""},
		"replaced":       {debug.BuildInfo{Deps: []*debug.Module{&replaced}}, ""},
	} {
		if got := published(&c.info); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAMissingGuestIsExplained(t *testing.T) {
	_, err := New(Options{Data: t.TempDir()}).guestFor(t.Context(), "mips")
	if err == nil || !strings.Contains(err.Error(), "linux/mips") || !strings.Contains(err.Error(), "make build") {
		t.Errorf("got %v", err)
	}
}
