package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/belay/belay/internal/config"
)

func write(t testing.TB, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, text string) (config.Settings, error) {
	home := config.Home{Config: filepath.Join(t.TempDir(), "config.yaml")}
	write(t, home.Config, text)
	return config.Load(home, func(string) string { return "" })
}

func TestSettingsReadTheSameHoweverTheyWereSaved(t *testing.T) {
	const clean = "verify:\n  - go test ./...\nprotect: ['*_test.go']\nmax_time: 30m\n"
	want, err := load(t, clean)
	if err != nil || want.Verify[0] != "go test ./..." || want.Protect[0] != "*_test.go" || want.MaxTime != 30*time.Minute {
		t.Fatalf("%+v, %v", want, err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{
		"\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16, strings.TrimSpace(clean), "---\n# mine\n\n" + clean + "\n\n",
		"verify: go test ./...\nprotect: \"*_test.go\"\nmax_time: 30m", "verify: |\n  go test ./...\nprotect: '*_test.go'\nmax_time: 0.5h\ncarry:\n",
	} {
		if got, err := load(t, text); err != nil || !cmp.Equal(got, want) {
			t.Errorf("%q: %v\n%s", text, err, cmp.Diff(want, got))
		}
	}
}

func TestMistakesNameTheirLineAndCure(t *testing.T) {
	for text, want := range map[string]string{
		"model: a/b\nverfy: make\n":                  `line 2: there is no setting "verfy"; did you mean "verify"?`,
		"Max-Steps: 3\n":                             `did you mean "max_steps"?`,
		"providers:\n  x:\n    baseurl: y\n":         `line 3: there is no setting "baseurl"; did you mean "base_url"?`,
		"mdoel: a/b\n":                               `line 1: there is no setting "mdoel"; did you mean "model"?`,
		"temperature: 1\n":                           `there is no setting "temperature"; the nearest is`,
		"providers:\n  x:\n    api_key: y\n":         `line 3: there is no setting "api_key" here, but only api, base_url, headers, key_env`,
		"base_url: y\n":                              `line 1: "base_url" belongs under providers.NAME`,
		"search:\n  url: http://a\n  verify: make\n": `line 3: "verify" is no key of search; take its indent away`,
		"model: a/b\nsearch: brave\n":                "line 2: search has keys of its own, indented on the lines below it: provider, url",
		"model: a/b\n\nsearch:\n  provider: bing\n":  "line 3: search.provider",
		"model: [a, b]\n":                            "model takes one value",
		"volumes: ~/.npm\n":                          "volumes maps names to values",
		"model: a/b\nsandbox: Dokcer\n":              `line 2: there is no sandbox "Dokcer"; did you mean "docker"?`,
		"verify: a\nverify: b\n":                     "line 2: verify is set twice",
		"forward: 80\n":                              "forward is a list",
		"model = a/b\n":                              "line 1: write each setting as KEY: VALUE",
		"apply: true\nmodel:a/b\n":                   "line 2: write KEY: VALUE with a space",
		"setup: echo a: b\n":                         "a colon in quotes",
		"search:\n\tprovider: brave\n":               "line 2: indent with spaces",
		"```yaml\nmodel: a/b\n```\n":                 "line 1: take out the lines of ```",
		"apply: true\nprotect: [“*_test.go”]\n":      "line 2: “*_test.go” has curly quotes",
		"max_steps: '20'\n":                          "write 20 without quotes",
		"protect:\n  - *_test.go\n":                  "line 2: put a value that begins with * in quotes",
		"protect:\n  - !keep.go\n":                   "line 2",
		"max_steps: many\n":                          "line 1",
		"model: a/b\nmax_time: 30\n":                 "line 2: 30 is no duration; write it with a unit",
		"max_time: 30 minutes\n":                     "line 1: 30 minutes is no duration",
		"memory: 512\n":                              "line 1: 512 is no size",
		"allow: pypi.example\n":                      "host:",
		"hooks: {attention: [{host: true}]}":         "no command",
		"apply: yes\n":                               "true or false",
		"max_cost: $5\n":                             "plain number",
		"max_steps: 2.7\n":                           "plain number",
		"max_steps: -1\n":                            "negative",
		"mounts: tools\n":                            "has to begin with",
		"verify: " + strings.Repeat("[", 100_000):    "nest",
		strings.Repeat("# filler\n", 100_000):        "KiB at most",
	} {
		if _, err := load(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: want %q, got %v", text, want, err)
		}
	}
}

func TestCurlyQuotesMayStandInText(t *testing.T) {
	s, err := load(t, "review:\n  - It says “yes”\n  - '“yes”'\n  - “A” or “B”\n  - |-\n    “yes”\n")
	if want := (config.List{"It says “yes”", "“yes”", "“A” or “B”", "“yes”"}); err != nil || !cmp.Equal(s.Review, want) {
		t.Errorf("%q, %v", s.Review, err)
	}
}

func TestAMisnamedFileIsNotPassedOver(t *testing.T) {
	for _, suffix := range []string{".yml", ".yaml.txt"} {
		dir := t.TempDir()
		for _, name := range []string{"config", "team", ".belay/config"} {
			write(t, filepath.Join(dir, name+suffix), "")
		}
		home, _ := config.Locate(dir)
		root, _ := os.OpenRoot(dir)
		_, user := config.Load(home, func(string) string { return "" })
		_, team := config.LoadTeam(home)
		_, project := config.ReadProject(root)
		for _, err := range []error{user, team, project} {
			if err == nil || !strings.Contains(err.Error(), suffix+" is; rename that") {
				t.Errorf("%s: %v", suffix, err)
			}
		}
		_ = root.Close()
	}
}

func TestATeamFilesMistakesNameTheirLineAndCure(t *testing.T) {
	home, _ := config.Locate(t.TempDir())
	for text, want := range map[string]string{
		"oidc:\n  allow:\n    domain: a.org\n":           `line 3: there is no setting "domain"; did you mean "domains"?`,
		"oidc:\n  emails: a@a.org\n":                     `line 2: "emails" belongs under oidc.allow`,
		"internal: a.org\ngithub: {allow: {users: a}}\n": "line 2: github.client_id is missing",
	} {
		write(t, home.TeamFile(), text)
		if _, err := config.LoadTeam(home); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want %q, got %v", text, want, err)
		}
	}
}

func TestAProjectCanOnlyAddChecksAndLowerLimits(t *testing.T) {
	user, err := load(t, "verify: mine\nprotect: secret\nmax_steps: 50\nmax_cost: 5\n")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	write(t, filepath.Join(dir, config.ProjectFile), `
verify: theirs
protect: "!secret"
max_steps: 5000
max_time: 9999h
max_cost: 1
memory: 1TiB
pids: 100
model: their/model
sandbox: none
apply: true
carry: "~"
mounts: [/]
hooks: {attention: [{run: x, host: true}]}
providers: {anthropic: {base_url: "https://example.com"}}
`)
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = root.Close() }()
	project, err := config.ReadProject(root)
	getenv := func(string) string { return "" }
	got, ignored := user.With(project, false, config.Limits{Memory: 1 << 30, Pids: 4096}, getenv), project.NeedsTrust
	want := user
	want.Pids = 100
	want.Verify, want.Protect, want.MaxCost = config.List{"mine", "theirs"}, config.List{"!secret", "secret"}, 1
	if diff := cmp.Diff(want, got); err != nil || diff != "" || strings.Join(ignored, " ") != "model sandbox apply carry mounts hooks providers" {
		t.Errorf("%v; ignored %q\n%s", err, ignored, diff)
	}

	got = user.With(project, true, config.Limits{}, getenv)
	if got.Sandbox != "none" || got.MaxSteps != 5000 || len(got.Verify) != 2 || got.Models.Providers["anthropic"].BaseURL == "" ||
		got.Access.Hooks.Attention[0].Host || user.Sandbox != "native" {
		t.Errorf("once trusted: %+v", got)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("verify: [a, {b: c}]\nmodels: {a/b: {price: {input: 1}}}\nretry: {backoff: 1s}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if s, err := load(t, text); err == nil && (s.MaxSteps <= 0 || s.MaxTime <= 0 || s.Sandbox == "") {
			t.Errorf("got %+v", s)
		}
	})
}
