package skill

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/belay/belay/internal/frontmatter"
	"github.com/belay/belay/internal/policy"
)

// Needs is what a skill declares. It grants nothing.
type Needs struct {
	// Tools are Belay's names, or SERVER/TOOL, or SERVER/*. Hosts are what follows "host:" in
	// a rule. Each is nil if the skill says nothing of it, and empty if it says "none".
	Tools []string `json:"tools"`
	Hosts []string `json:"hosts"`
	// Commands narrow bash, if it is among the Tools only as in Bash(git:*).
	Commands []string `json:"commands,omitempty"`
	// Setup is a command that installs its dependencies in $SKILL_DEPS, from SetupHosts.
	Setup      string   `json:"setup,omitempty"`
	SetupHosts []string `json:"setup_hosts,omitempty"`
	// Check is a command that judges what the skill has made.
	Check string `json:"check,omitempty"`
}

// Lines tells a person all that is declared.
func (n Needs) Lines() (lines []string) {
	list := func(label string, items []string) {
		if items != nil {
			lines = append(lines, label+": "+cmp.Or(strings.Join(items, " "), "none"))
		}
	}
	if list("tools", n.Tools); n.Commands != nil {
		lines = append(lines, "commands: "+strings.Join(n.Commands, ", "))
	}
	if list("hosts", n.Hosts); lines == nil {
		lines = []string{"declares no tools or hosts"}
	}
	if n.Setup != "" {
		lines = append(lines, "setup, on first use: "+n.Setup)
		list("hosts for that", n.SetupHosts)
	}
	if n.Check != "" {
		lines = append(lines, "check: "+n.Check)
	}
	return lines
}

func declared(head string) (n Needs, err error) {
	var all map[string]any
	if err := frontmatter.Decode(head, &all); err != nil {
		return n, err
	}
	metadata, _ := all["metadata"].(map[string]any)
	n.Tools, n.Commands = ToolsIn(all["allowed-tools"]), CommandsIn(all["allowed-tools"])
	n.Setup, n.Check = strings.TrimSpace(frontmatter.Text(metadata["setup"])), strings.TrimSpace(frontmatter.Text(metadata["check"]))
	if n.Hosts, err = hosts(metadata, "hosts"); err == nil {
		n.SetupHosts, err = hosts(metadata, "setup-hosts")
	}
	return n, err
}

// listed spells a list as text, and an empty one as "none".
func listed(value any) string {
	if list, ok := value.([]any); ok && len(list) == 0 {
		return "none"
	}
	return frontmatter.Text(value)
}

// words splits a list. It is nil for no text, and empty for "none".
func words(text string) []string {
	list := strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;，、", r) })
	if len(list) == 0 {
		return nil
	}
	return slices.DeleteFunc(list, func(word string) bool { return strings.EqualFold(word, "none") })
}

func hosts(metadata map[string]any, key string) ([]string, error) {
	list := words(listed(metadata[key]))
	for _, host := range list {
		if err := policy.Check("host:" + host); err != nil {
			return nil, fmt.Errorf("metadata.%s: %w", key, err)
		}
	}
	return list, nil
}

// arguments matches what narrows a tool, as in Bash(git add:*).
var arguments = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\((?:[^()]|\([^()]*\))*\)`) })

// Tools reads a list of tools in any harness's spelling, and returns Belay's names for them.
// A name that it does not know stays as it is. It is nil for no text, and empty for "none".
func Tools(text string) []string {
	list := words(arguments().ReplaceAllString(text, " "))
	names := list[:0:0]
	for _, word := range list {
		own := ownNames(word)
		if own == nil {
			own = []string{word}
		}
		for _, name := range own {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// CommandsIn lists the patterns that narrow bash in a list of tools. It is nil if any entry is all of bash.
func CommandsIn(value any) (patterns []string) {
	text, from := listed(value), 0
	for _, span := range arguments().FindAllStringIndex(text, -1) {
		before := words(text[from:span[0]])
		if from = span[1]; len(before) == 0 {
			continue
		} else if last := len(before) - 1; slices.ContainsFunc(before[:last], isBash) {
			return nil
		} else if isBash(before[last]) {
			for pattern := range strings.SplitSeq(text[span[0]+1:span[1]-1], ",") {
				patterns = append(patterns, strings.TrimSpace(pattern))
			}
		}
	}
	if slices.ContainsFunc(words(text[from:]), isBash) || slices.Contains(patterns, "*") || slices.Contains(patterns, "") {
		return nil
	}
	return patterns
}

func isBash(tool string) bool { return slices.Contains(ownNames(tool), "bash") }

// ToolsIn is Tools for a value of front matter, in which an empty list is "none".
func ToolsIn(value any) []string { return Tools(listed(value)) }

// KnownTool reports whether a name from Tools can stand for any tool.
func KnownTool(name string) bool { return ownNames(name) != nil || strings.Contains(name, "/") }

func ownNames(tool string) []string {
	if rest, ok := strings.CutPrefix(tool, "mcp__"); ok {
		server, name, ok := strings.Cut(rest, "__")
		if !ok || strings.Contains(name, "*") {
			name = "*"
		}
		return []string{server + "/" + name}
	}
	switch bare := strings.ReplaceAll(strings.ToLower(tool), "_", ""); bare {
	case "bash", "shell", "runshellcommand", "exec", "powershell":
		return []string{"bash", "process"}
	case "process", "bashoutput", "killbash", "killshell", "taskoutput", "taskstop":
		return []string{"process"}
	case "read", "readfile", "notebookread":
		return []string{"read"}
	case "write", "writefile":
		return []string{"write"}
	case "edit", "multiedit", "notebookedit", "strreplace", "replace", "applypatch":
		return []string{"edit"}
	case "search", "grep", "glob", "ls", "listdirectory":
		return []string{"search"}
	case "todo", "todowrite", "todoread", "writetodos", "taskcreate", "taskupdate", "tasklist", "taskget":
		return []string{"todo"}
	case "ask", "askuserquestion":
		return []string{"ask"}
	case "delegate", "task", "agent":
		return []string{"delegate"}
	case "webfetch":
		return []string{"web_fetch"}
	case "websearch", "googlewebsearch":
		return []string{"web_search"}
	case "skill", "memory":
		return []string{bare}
	case "findtools", "toolsearch":
		return []string{"find_tools"}
	case "calltool":
		return []string{"call_tool"}
	}
	return nil
}
