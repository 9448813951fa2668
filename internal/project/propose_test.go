package project_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/project"
)

func TestPytestIsProposedForAProjectThatIsNoPackage(t *testing.T) {
	for requirements, want := range map[string]string{"flask\npytest==9\n": "python3 -m pytest", "flask\n": ""} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "requirements.txt"), []byte(requirements), 0o644); err != nil {
			t.Fatal(err)
		}
		root, err := os.OpenRoot(dir)
		if err != nil {
			t.Fatal(err)
		}
		if verify, _ := project.Propose(root); strings.Join(verify, ";") != want {
			t.Errorf("%q gives %q", requirements, verify)
		}
		_ = root.Close()
	}
}
