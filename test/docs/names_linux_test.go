package docs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/cobra"

	"github.com/belay/belay/internal/surface/cli"
	"github.com/belay/belay/internal/surface/server"
)

// unlisted are names that the source has only in pieces, and other programs' that look like Belay's.
var unlisted = []string{"BELAY_TELEGRAM_TOKEN_FILE", "BELAY_TEMPORAL_API_KEY"}

func TestWhatIsNamedExists(t *testing.T) {
	for _, p := range pages() {
		for _, span := range p.spans {
			if err := checkName(span); err != nil && p.name != "CHANGELOG.md" && !slices.Contains(unlisted, span) {
				t.Errorf("%s: `%s`: %v", p.name, span, err)
			}
		}
	}
}

var (
	flagName = regexp.MustCompile(`(?:^|[ \[])--([a-z][a-z-]*)`)
	route    = regexp.MustCompile(`^(GET|POST|PUT|PATCH|DELETE) (?:/api/v1)?(/[\w/{}.-]*[\w}])(?:\?|$)`)
	variable = regexp.MustCompile(`BELAY_[A-Z_]+`)
	param    = regexp.MustCompile(`\{.*?\}`)
	word     = regexp.MustCompile(`^[a-z][a-z-]*$`)
)

// checkName checks a mention, in the text, of a command, a flag, a target, a route or a variable.
func checkName(span string) (err error) {
	words := strings.Fields(span)
	switch match := route.FindStringSubmatch(span); {
	case len(words) == 0:
	case isBelay(words[0]):
		cmd, rest, _ := commands(words[0]).Find(words[1:])
		if len(rest) > 0 && cmd.HasSubCommands() && word.MatchString(rest[0]) {
			return fmt.Errorf("%s has no command %s", cmd.CommandPath(), rest[0])
		}
		own, _, _ := strings.Cut(span, " -- ")
		err = checkFlags(own, func(name string) bool { return cmd.Flag(name) != nil })
	case strings.HasPrefix(span, "--"):
		err = checkFlags(span, func(name string) bool { return hasFlag(commands("belay-cluster"), name) || inSource()[`"--`+name+`"`] })
	case words[0] == "make":
		err = checkTargets(words[1:])
	case match != nil:
		err = checkRoute(match[1], match[2])
	}
	for _, name := range variable.FindAllString(span, -1) {
		if !inSource()[name] {
			err = errors.Join(err, fmt.Errorf("nothing reads or sets %s", name))
		}
	}
	return err
}

func isBelay(program string) bool {
	return slices.Contains([]string{"belay", "belay-cluster"}, path.Base(program))
}

func commands(program string) *cobra.Command {
	name := path.Base(program)
	return cli.Tree(cli.Edition{Name: name, Works: name == "belay-cluster"})
}

func checkFlags(text string, exists func(string) bool) error {
	for _, match := range flagName.FindAllStringSubmatch(text, -1) {
		if match[1] != "help" && !exists(match[1]) {
			return fmt.Errorf("there is no flag --%s", match[1])
		}
	}
	return nil
}

func hasFlag(cmd *cobra.Command, name string) bool {
	return cmd.Flag(name) != nil || slices.ContainsFunc(cmd.Commands(), func(sub *cobra.Command) bool { return hasFlag(sub, name) })
}

func checkTargets(args []string) error {
	makefile, err := fs.ReadFile(source, "Makefile")
	for _, target := range args {
		if word.MatchString(target) && !strings.Contains(string(makefile), "\n"+target+":") {
			return fmt.Errorf("the Makefile has no target %s", target)
		}
	}
	return err
}

var routes = sync.OnceValues(func() (map[string]map[string]any, error) {
	var document struct{ Paths map[string]map[string]any }
	data, err := server.OpenAPI("1")
	err = errors.Join(err, json.Unmarshal(data, &document))
	return document.Paths, err
})

func checkRoute(method, at string) error {
	paths, err := routes()
	for known, methods := range paths {
		if fits, _ := path.Match(param.ReplaceAllString(known, "*"), "/api/v1"+at); fits && methods[strings.ToLower(method)] != nil {
			return nil
		}
	}
	return errors.Join(err, errors.New("there is no such route"))
}

// inSource has the variables that any file but a page names, and the quoted flags of the skills' scripts.
var inSource = sync.OnceValue(func() map[string]bool {
	names, quotedFlag := map[string]bool{}, regexp.MustCompile(`"--[a-z-]+"`)
	_ = fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && slices.Contains([]string{".git", "bin", "dist", "docs", "node_modules"}, entry.Name()) {
			return fs.SkipDir
		}
		if data, _ := fs.ReadFile(source, name); path.Ext(name) != ".md" {
			all := variable.FindAll(data, -1)
			if strings.HasPrefix(name, "skills/") {
				all = append(all, quotedFlag.FindAll(data, -1)...)
			}
			for _, found := range all {
				names[string(found)] = true
			}
		}
		return nil
	})
	return names
})
