package project

import (
	"bytes"
	"os"
	"slices"

	"github.com/belay/belay/internal/tree"
)

// A convention is how projects with a certain file are usually tested.
type convention struct {
	file, holding string
	verify        string
	protect       []string
}

var (
	pythonTests = []string{"test_*.py", "*_test.py", "conftest.py", "pytest.ini"}
	nodeTests   = []string{"*.test.*", "*.spec.*", "__tests__/", "__snapshots__/", "test/"}
)

var conventions = []convention{
	{"go.mod", "", "go test ./...", []string{"*_test.go", "testdata/"}},
	{"Cargo.toml", "", "cargo test --offline", []string{"tests/"}},
	{"package.json", `"test"`, "npm test", nodeTests},
	{"pyproject.toml", "", "python3 -m pytest", pythonTests},
	{"pytest.ini", "", "python3 -m pytest", pythonTests},
	{"setup.py", "", "python3 -m pytest", pythonTests},
	{"conftest.py", "", "python3 -m pytest", pythonTests},
	{"requirements.txt", "\npytest", "python3 -m pytest", pythonTests},
	{"requirements-dev.txt", "\npytest", "python3 -m pytest", pythonTests},
	{"pom.xml", "", "mvn --offline test", []string{"**/src/test/"}},
	{"gradlew", "", "./gradlew --offline test", []string{"**/src/test/", "/gradlew"}},
}

// lastResort counts only if nothing else does, as it mostly runs one of those.
var lastResort = convention{"Makefile", "\ntest:", "make test", []string{"/Makefile", "test/", "tests/"}}

// Propose guesses a project's checks, and what a task could change to cheat them.
func Propose(root *os.Root) (verify, protect []string) {
	consider := func(c convention) {
		data, err := tree.ReadFile(root, c.file, 1<<20)
		if err == nil && bytes.Contains(append([]byte("\n"), data...), []byte(c.holding)) && !slices.Contains(verify, c.verify) {
			verify, protect = append(verify, c.verify), append(protect, c.protect...)
		}
	}
	for _, c := range conventions {
		consider(c)
	}
	if verify == nil {
		consider(lastResort)
	}
	return verify, protect
}
