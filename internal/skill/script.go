package skill

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// interpreters run scripts by their extension. Any other script has to be executable.
var interpreters = map[string]string{".py": "python3 ", ".sh": "bash ", ".js": "node ", ".mjs": "node ", ".cjs": "node "}

// Interpreter is what a command that runs a script begins with.
func Interpreter(script string) string { return interpreters[path.Ext(script)] }

// Script finds a script by its path, with or without scripts/ and its extension.
func (s *Skill) Script(name string) (string, error) {
	files, err := s.Files()
	var scripts []string
	for _, f := range files {
		short := strings.TrimPrefix(f.Path, "scripts/")
		if Interpreter(short) == "" && !f.Executable || strings.HasPrefix(short, "kit/") {
			continue
		} else if slices.Contains([]string{f.Path, short, strings.TrimSuffix(short, path.Ext(short))}, name) {
			return f.Path, nil
		}
		scripts = append(scripts, short)
	}
	if err == nil {
		err = fmt.Errorf("the skill %s has no script %s; its scripts are %q", s.Name, name, scripts)
	}
	return "", err
}
