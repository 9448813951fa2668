package docs

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// harmless are the programs that an example may call and still be run. Any other, such as docker or make, is only parsed.
var harmless = []string{"belay", "api", "curl", "openssl", "echo", "cat"}

// outside matches the examples that need more than a model. They are only parsed, too.
var outside = regexp.MustCompile(strings.Join([]string{
	`--repo |--pr\b|anthropics/skills`,            // GitHub
	`curl .*https://`,                             // a download
	`--sandbox docker`,                            // an engine
	`mcp (login|tools)`,                           // MCP servers
	`skill:|skills run report`,                    // Python's packages, and LibreOffice
	`^belay app\b`,                                // a desktop
	`--profile|profiles forget`,                   // a login in the browser
	`TELEGRAM|belay chat|--to |BELAY_HOME=\$home`, // chat services
	`BELAY_(DATABASE|BLOB|TEMPORAL|SEALING)_`,     // a cluster
	`^belay eval --model`,                         // real models
}, "|"))

// placeholders turns what stands for the reader's own into the test's.
var placeholders = strings.NewReplacer("/home/me/app", rig.Private+"/home/project", "login https://belay.example.org", "login http://127.0.0.1:7420",
	"--expires 20", "--expires 29", " [ID...]", "", " [--project DIR]", "")

const (
	awaitServer = "\nuntil curl -s -o /dev/null http://127.0.0.1:7420/healthz; do kill -0 $!; sleep 0.05; done\n"
	withServer  = `export BELAY_TOKEN=` + rig.OwnerToken + "\nbelay serve &" + awaitServer
	withAPI     = withServer + `api() { curl -sN -H "Authorization: Bearer $BELAY_TOKEN" "http://127.0.0.1:7420/api/v1$@"; }` + "\n"
	withTask    = "belay run 'mend the package'\n"
)

// givens are what a page takes for done before its examples.
var givens = map[string]string{
	"docs/teams.md":     withAPI + "KEY=a-key-to-share\n",
	"docs/remote.md":    withServer + "unset BELAY_TOKEN\n",
	"docs/workspace.md": withTask,
	"docs/github.md":    withTask,
	"docs/cluster.md":   withTask,
}

func TestShellExamples(t *testing.T) {
	for _, p := range pages() {
		script := ""
		for _, b := range p.blocks {
			if slices.Contains([]string{"sh", "bash"}, b.language) {
				runnable, err := readShell(b.text)
				if script += runnable; err != nil {
					t.Errorf("%s: %v", p.name, err)
				}
			}
		}
		// The reference's examples stand alone, each in a situation of its own.
		if strings.Contains(script+givens[p.name], "belay") && script != "" && !strings.HasPrefix(p.name, "docs/reference/") {
			t.Run(p.name, func(t *testing.T) { runShell(t, givens[p.name]+script) })
		}
	}
}

// runShell runs a page's examples in order, in a Go project that does not compile until the model has mended it.
func runShell(t *testing.T, script string) {
	t.Log("\n" + script)
	r := rig.NewIn(t, rig.Private, map[string]string{"go.mod": "module app\n\ngo 1.21\n", "app.go": "package app\n\nfunc {\n", "../.curlrc": "fail-with-body\n"})
	r.Sh("git init -q && git add -A && git commit -q -m start")
	r.Env = append(r.Env, "PATH="+filepath.Dir(rig.Program)+":"+os.Getenv("PATH"), "TMPDIR="+rig.Private)
	r.Model.Always(func(req modeltest.Request) modeltest.Answer {
		if req.Messages[len(req.Messages)-1].Role == "tool" {
			return modeltest.Answer{Text: "Done."}
		}
		return rig.Bash("echo package app >app.go")(req)
	})
	r.Write("../examples", "trap 'for job in $(jobs -p); do kill $job; done; wait' EXIT\n"+script)
	r.Sh("bash -eo pipefail ../examples")
}

// readShell holds an example's commands to Belay's and the Makefile's, and returns those that can run here.
func readShell(text string) (script string, err error) {
	text = placeholders.Replace(text)
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return "", fmt.Errorf("%w, in:\n%s", err, text)
	}
	for _, stmt := range file.Stmts {
		line := text[stmt.Pos().Offset():stmt.End().Offset()]
		runs := !outside.MatchString(line) && !slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Hdoc != nil })
		for node := range syntax.Preorder(stmt) {
			if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
				canRun, fault := checkCall(call)
				if runs = runs && canRun; fault != nil {
					err = errors.Join(err, fmt.Errorf("%s: %w", line, fault))
				}
			}
		}
		if runs && strings.HasPrefix(line, "belay serve") {
			script += strings.TrimSuffix(line, " &") + " &" + awaitServer
		} else if runs { // with an answer for the commands that ask for a token or a secret
			script += "exec <<<" + rig.OwnerToken + "; " + line + "\n"
		}
	}
	return script, err
}

func checkCall(call *syntax.CallExpr) (runs bool, err error) {
	// Whatever the shell would fill in is one word.
	args, err := expand.Fields(&expand.Config{
		Env:       expand.FuncEnviron(func(name string) string { return map[bool]string{false: "x", true: " "}[name == "IFS"] }),
		CmdSubst:  func(w io.Writer, _ *syntax.CmdSubst) error { _, err := io.WriteString(w, "x"); return err },
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "x", nil },
	}, call.Args...)
	switch {
	case err != nil:
		return false, err
	case args[0] == "make":
		return false, checkTargets(args[1:])
	case !isBelay(args[0]):
		return slices.Contains(harmless, args[0]), nil
	}
	cmd, rest, err := commands(args[0]).Find(args[1:])
	cmd.InitDefaultHelpFlag()
	if err = errors.Join(err, cmd.ParseFlags(rest)); err == nil && !cmd.Flags().Changed("help") {
		err = errors.Join(cmd.ValidateArgs(cmd.Flags().Args()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
	}
	return args[0] == "belay" && (cmd.HasParent() || cmd.Flags().Changed("version")), err // the terminal UI needs a terminal
}
