package policy_test

import (
	"testing"

	"github.com/belay/belay/internal/policy"
)

func TestALineKeepsToPatternsOnlyIfEachOfItsCommandsDoes(t *testing.T) {
	patterns := []string{"git:*", "npm run test", "go test *", "python3 /skill/*.py *"}
	for line, want := range map[string]bool{
		"git": true, "git  status": true, "gitk": false, "rm x": false, "npm run test": true, "npm run test -- x": false,
		"go test": true, "go test ./... 2>&1 | tail -5": true, "go build": false,
		`python3 "/skill/a.py" x`: true, "python3 /other/a.py x": false,
		"cd sub && git add . \\\n -A\ngit log > out": true, "ls 2>/dev/null": true, "echo x > file": false,
		"git status; rm x": false, "git status && rm x": false, "git log | sh": false, "git log & rm x": false, "git log\nrm x": false,
		`git commit -m "a; b (c) #1"`: true, "git commit -m '$(a) `b`'": true, `git commit -m "it\"s; fine"`: true,
		`git commit -m "$(rm x)"`: false, "git add `rm x`": false, "git diff <(rm x)": false, "git apply <<E\nx\nE": false,
		"git log # it's\nrm x # it's": false, "git log 'open": false, `git log \`: true,
	} {
		if got := policy.KeepsTo(line, patterns); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
