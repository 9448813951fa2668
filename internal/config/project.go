package config

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"

	"github.com/goccy/go-yaml"

	"github.com/belay/belay/internal/policy"
)

// ProjectFile is where a project keeps its settings.
const ProjectFile = ".belay/config.yaml"

// Project is a project's own settings.
type Project struct {
	// Files names those of ProjectFile and ServersFile that it has.
	Files []string `json:"files"`
	// Text is the files as they are, and empty if there is none.
	Text   string `json:"text"`
	Digest string `json:"digest"`
	// NeedsTrust lists the keys that count only in a trusted project.
	NeedsTrust []string `json:"needs_trust"`

	settings Settings
}

// ReadProject reads a project's settings.
func ReadProject(root *os.Root) (Project, error) {
	p, err := readProjectFile(root)
	if err != nil {
		return p, err
	}
	if text, servers, found := readServers(root); found {
		maps.Copy(servers, p.settings.MCP)
		p.settings.MCP, p.Files, p.NeedsTrust = servers, append(p.Files, ServersFile), append(p.NeedsTrust, ServersFile)
		p.Text = strings.TrimPrefix(p.Text+"\n# "+ServersFile+"\n"+text, "\n")
		p.Digest = fmt.Sprintf("%x", sha256.Sum256([]byte(p.Digest+"\x00"+text)))
	}
	return p, nil
}

// Servers are the MCP servers that the project names.
func (p Project) Servers() Servers { return p.settings.MCP }

// Only is the project's limits on actions. They hold beside the user's, and so can only narrow them.
func (p Project) Only() []string { return p.settings.Only }

func readProjectFile(root *os.Root) (p Project, err error) {
	f, err := openSettings(func(name string) (*os.File, error) { return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) }, ProjectFile)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return p, nil
	}
	var text strings.Builder
	if err == nil {
		p.NeedsTrust, err = decode(io.TeeReader(f, &text), &p.settings)
		err = errors.Join(err, f.Close())
	}
	if err != nil {
		return Project{}, fmt.Errorf("%s: %w", filepath.Join(root.Name(), ProjectFile), err)
	}
	harmless := fieldsOf(reflect.TypeFor[Goal]())
	p.NeedsTrust = slices.DeleteFunc(p.NeedsTrust, func(key string) bool { return harmless[key] != nil })
	p.Files = []string{ProjectFile}
	p.Text, p.Digest = text.String(), fmt.Sprintf("%x", sha256.Sum256([]byte(text.String())))
	return p, nil
}

// With adds a project's settings. They may have come with a clone, so unless
// they are trusted they can only add checks and lower limits. inForce is what
// the user's Limits come to, with the defaults filled in.
func (s Settings) With(p Project, trusted bool, inForce Limits, getenv func(string) string) Settings {
	theirs := p.settings
	if trusted {
		hooks := &theirs.Access.Hooks
		for _, list := range []*[]Hook{&hooks.BeforeTool, &hooks.AfterTool, &hooks.Attention} {
			*list = slices.Clone(*list)
			for i := range *list {
				(*list)[i].Host = false
			}
		}
		// Only the user grants windows of their own desktop.
		theirs.Access.Allow = slices.DeleteFunc(slices.Clone(theirs.Access.Allow), func(rule string) bool { return policy.Windows([]string{rule}) != nil })
		theirs.Transcribe = Transcribe{}
		theirs.Previews, theirs.Only = Previews{}, nil
		theirs.Model, theirs.Retention = cmp.Or(getenv("BELAY_MODEL"), theirs.Model), 0
		theirs.Sandbox, theirs.Image = cmp.Or(getenv("BELAY_SANDBOX"), theirs.Sandbox), cmp.Or(getenv("BELAY_IMAGE"), theirs.Image)
		theirs.GitHub = Hub{}
		overlay(reflect.ValueOf(&s).Elem(), reflect.ValueOf(theirs))
		return s
	}
	s.Verify, s.Review, s.SignOff = slices.Concat(s.Verify, theirs.Verify), slices.Concat(s.Review, theirs.Review), s.SignOff || theirs.SignOff
	// The user's patterns come last, so that the project's ! cannot lift them.
	s.Protect = slices.Concat(theirs.Protect, s.Protect)
	lower(&s.MaxSteps, theirs.MaxSteps, s.MaxSteps)
	lower(&s.MaxTime, theirs.MaxTime, s.MaxTime)
	lower(&s.MaxTokens, theirs.MaxTokens, s.MaxTokens)
	lower(&s.MaxCost, theirs.MaxCost, s.MaxCost)
	lower(&s.Memory, theirs.Memory, inForce.Memory)
	lower(&s.Disk, theirs.Disk, inForce.Disk)
	lower(&s.CPUs, theirs.CPUs, inForce.CPUs)
	lower(&s.Pids, theirs.Pids, inForce.Pids)
	lower(&s.CPUTime, theirs.CPUTime, inForce.CPUTime)
	return s
}

// overlay lays settings over others: lists and maps are joined, and a value that is set wins.
func overlay(under, over reflect.Value) {
	switch {
	case over.IsZero():
	case over.Kind() == reflect.Struct:
		for i := range over.NumField() {
			overlay(under.Field(i), over.Field(i))
		}
	case over.Kind() == reflect.Slice:
		under.Set(reflect.AppendSlice(under.Slice3(0, under.Len(), under.Len()), over))
	case over.Kind() == reflect.Map:
		joined := reflect.MakeMap(over.Type())
		for _, m := range []reflect.Value{under, over} {
			for key, value := range m.Seq2() {
				joined.SetMapIndex(key, value)
			}
		}
		under.Set(joined)
	default:
		under.Set(over)
	}
}

// lower takes a project's limit if it has one, and that is tighter.
func lower[T ~int | ~int64 | ~float64](limit *T, theirs, inForce T) {
	if theirs > 0 && theirs < inForce {
		*limit = theirs
	}
}

// SaveProject writes a project's usual goal. Unless replace is set, it fails
// with fs.ErrExist if the project has settings already.
func SaveProject(root *os.Root, goal Goal, replace bool) error {
	data, err := yaml.MarshalWithOptions(goal, yaml.IndentSequence(true))
	if err != nil {
		return err
	}
	if _, err := root.Lstat(ProjectFile); err == nil && !replace {
		return fs.ErrExist
	}
	if err := root.MkdirAll(path.Dir(ProjectFile), 0o777); err != nil {
		return err
	}
	_ = root.Remove(ProjectFile) // it could be a symlink to some other file
	return root.WriteFile(ProjectFile, []byte("# The usual goal of Belay's tasks in this project.\n"+strings.TrimPrefix(string(data), "{}\n")), 0o666)
}
