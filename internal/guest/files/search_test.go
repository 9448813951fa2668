package files

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const nothing = "[Nothing found. What git ignores is searched only if path names it.]"

func TestSearchChoosesFiles(t *testing.T) {
	tools := project(t,
		".gitignore", "*.log\nvendor/\n", ".git/config", "x", "top.go", "x",
		"app/.hidden", "x", "app/a.go", "x", "app/a.log", "x", "app/a.tmp", "x", "app/bin", "x\x00", "app/link", "-> a.go", "app/up", "-> ..",
		"app/web/.gitignore", "!*.log", "app/web/b.log", "x", "app/web/b.ts", "x", "app/web/好.tsx", "x",
		"app/vendor/.gitignore", "no", "app/vendor/no", "x", "app/vendor/v.go", "x")
	root := tools.Dir
	tools = Tools{Dir: filepath.Join(root, "app"), Root: root, Excludes: []string{"*.tmp"}}
	for args, want := range map[SearchArgs]string{
		{}:                                     ".hidden a.go bin web/.gitignore web/b.log web/b.ts web/好.tsx",
		{Pattern: "x"}:                         ".hidden:1:x a.go:1:x web/b.log:1:x web/b.ts:1:x web/好.tsx:1:x",
		{Glob: "*.{ts,tsx}"}:                   "web/b.ts web/好.tsx",
		{Glob: "?.tsx"}:                        "web/好.tsx",
		{Glob: "**/*.go"}:                      "a.go",
		{Glob: "/*.ts"}:                        nothing,
		{Glob: "./web/*.ts"}:                   "web/b.ts",
		{Glob: tools.Dir + "/web/*.ts"}:        "web/b.ts",
		{Glob: "!web/"}:                        ".hidden a.go bin",
		{Glob: "!{.*,b*}"}:                     "a.go web/好.tsx",
		{Path: "web", Glob: "web/*.ts"}:        "web/b.ts",
		{Path: "web", Glob: "/*.ts"}:           "web/b.ts",
		{Path: "..", Glob: "*.go"}:             "a.go " + root + "/top.go",
		{Path: "vendor", Pattern: "x"}:         "vendor/v.go:1:x",
		{Path: "a.log", Pattern: "x"}:          "a.log:1:x",
		{Path: "bin", Pattern: "x"}:            "!binary_file",
		{Path: "missing"}:                      "!not_found",
		{Glob: strings.Repeat("{,}", 99)}:      "!bad_pattern",
		{Glob: "[a"}:                           "!bad_pattern",
		{Pattern: "f(x"}:                       "!bad_pattern error parsing regexp: missing closing )",
		{Pattern: `a\nb`}:                      "!bad_pattern a pattern cannot span lines",
		{Pattern: strings.Repeat("a", 10_000)}: "!bad_pattern",
	} {
		if want != nothing && want[0] != '!' {
			want = strings.ReplaceAll(want, " ", "\n")
		}
		expect(t, outcome(tools.Search(t.Context(), args)), want)
	}
}

func TestSearchShowsLines(t *testing.T) {
	long := strings.Repeat("好", 100_000)
	for _, c := range [][3]string{ // the file, the pattern, the outcome
		{"\ufeffab\r\nb\r\nab", "^ab$", "f:1:ab\nf:3:ab"},
		{"a\n\nb\n", "^$", "f:2:"},
		{"a\nb\n", `a\sb`, nothing},
		{utf16le("a\r\n天气\r\n"), "天", "f:2:天气"},
		{"\xfc x\n", "x", `f:1:\xfc x`},
		{"ПРИВЕТ, мир\n", "(?i)привет, МИР", "f:1:ПРИВЕТ, мир"},
		{long + "x" + long + "\nx", "x", "f:1:[…]" + long[:300] + "x" + long[:597] + "[…]\nf:2:x"},
		{strings.Repeat("a\n", chunkSize-1) + "split\n", "split", fmt.Sprintf("f:%d:split", chunkSize)},
	} {
		expect(t, outcome(project(t, "f", c[0]).Search(t.Context(), SearchArgs{Pattern: c[1]})), c[2])
	}
}

func TestSearchIsCutInOrder(t *testing.T) {
	var pairs, names, matches []string
	for i := range 2 * maxMatches {
		name := fmt.Sprintf("%d/%03d", i/100, i)
		pairs, names = append(pairs, name, "x\nx\n"), append(names, name)
		matches = append(matches, name+":1:x", name+":2:x")
	}
	tools := project(t, append(pairs, "wide", strings.Repeat(strings.Repeat("y", 290)+"\n", 400))...)
	const note = "\n[Cut after 500 results. Narrow the pattern, glob or path for the rest.]"
	expect(t, outcome(tools.Search(t.Context(), SearchArgs{})), strings.Join(names[:maxMatches], "\n")+note)
	expect(t, outcome(tools.Search(t.Context(), SearchArgs{Pattern: "x"})), strings.Join(matches[:maxMatches], "\n")+note)
	if text, _, cut := strings.Cut(outcome(tools.Search(t.Context(), SearchArgs{Pattern: "y"})), "[Cut"); !cut || len(text) > maxOutput {
		t.Errorf("%d bytes, and cut is %v", len(text), cut)
	}
}

// agreesWithRegexp checks that the needles and the DFA find the lines that package regexp does.
func agreesWithRegexp(t *testing.T, expr, text string) {
	t.Helper()
	p, err := compilePattern(expr)
	must(t, err)
	re, got, want := regexp.MustCompile(expr), page{limit: maxMatches}, page{limit: maxMatches}
	s := newScanner(p)
	s.scanChunk([]byte(text), file{}, 1, &got)
	for i, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n") {
		if line := chomp([]byte(line)); re.Match(line) {
			want.add(fmt.Sprintf(":%d:%s", i+1, s.window(line)))
		}
	}
	if got.result().Text != want.result().Text {
		t.Fatalf("%q in %q:\n got %q\nwant %q", expr, text, got.lines, want.lines)
	}
}

func expression(depth int) *rapid.Generator[string] {
	atoms := concat(1, 3, "a", "b", "k", "S", "ab", "я", "好", " ", "-", ".", `\w`, `\s`, `\pL`, "[^a]", "[aA]", `\b`, `\B`, "^", "$", `\x{fffd}`)
	if depth == 0 {
		return atoms
	}
	return rapid.Custom(func(t *rapid.T) string {
		form := rapid.SampledFrom([]string{
			"%s%s", "%s|%s", "(%s)(%s)", "(?i:%s)%s", "(?i)%s%s", "(%s)*%s", "(%s)+%s", "%s(%s)?", "(%s){2,3}%s", "(%s){0,2}%s", "(?ms)%s%s",
		}).Draw(t, "form")
		operand := rapid.OneOf(atoms, expression(depth-1))
		return fmt.Sprintf(form, operand.Draw(t, "left"), operand.Draw(t, "right"))
	})
}

func TestMatchingAgreesWithRegexp(t *testing.T) {
	exprs := expression(2)
	texts := concat(200, 300, "a", "\n", "b", "ab", "A", "B", "k", "K", "\u212a", "s", "S", "ſ", "я", "Я", "好", " ", "-", "\xff", "\r\n", "\r")
	for seed := range 3000 {
		agreesWithRegexp(t, exprs.Example(seed), texts.Example(seed))
	}
}

func TestMatchingWithMoreStatesThanAreKept(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 20_000)
	for i := range text {
		text[i] = "ab"[random.IntN(2)]
		if i%100 == 99 {
			text[i] = '\n'
		}
	}
	agreesWithRegexp(t, "a[ab]{14}$", string(text))
}

// BenchmarkSearch searches the Go toolchain's source, for patterns too rare to end it early.
// It takes turns with ripgrep, which has to find as many lines.
func BenchmarkSearch(b *testing.B) {
	root, err := exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output()
	must(b, err)
	tools := Tools{Dir: filepath.Join(strings.TrimSpace(string(root)), "src")}
	for _, c := range [][2]string{
		{"literal", "ErrShortBuffer"},
		{"ignore case", "(?i)deadline exceeded"},
		{"regexp", `func \(\w+ \*\w+\) Close\(`},
		{"alternatives", "FIXME|HACK|XXX:"},
		{"no literal", `[A-Z]{9}[a-z]{4}\d`},
	} {
		b.Run(c[0], func(b *testing.B) {
			var ours, theirs []time.Duration
			for b.Loop() {
				began := time.Now()
				r, err := tools.Search(b.Context(), SearchArgs{Pattern: c[1]})
				if err != nil || strings.Contains(r.Text, "[Cut") {
					b.Fatal("the search did not reach the end:", err)
				}
				ours, began = append(ours, time.Since(began)), time.Now()
				// With the same files, and classes of the same letters.
				found, err := exec.CommandContext(b.Context(), "rg", "--no-config", "--hidden", "--no-require-git", "--no-unicode", "-n", c[1], tools.Dir).Output()
				if theirs = append(theirs, time.Since(began)); err != nil {
					b.Fatal("ripgrep:", err)
				} else if want, got := strings.Count(string(found), "\n"), strings.Count(strings.TrimSpace(r.Text), "\n")+1; got != want {
					b.Fatalf("found %d lines, and ripgrep %d", got, want)
				}
			}
			median := func(times []time.Duration) float64 {
				return slices.Sorted(slices.Values(times))[len(times)/2].Seconds() * 1000
			}
			b.ReportMetric(median(ours), "search-ms")
			b.ReportMetric(median(theirs), "ripgrep-ms")
			b.ReportMetric(median(ours)/median(theirs), "ratio")
		})
	}
}
