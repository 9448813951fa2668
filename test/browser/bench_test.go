//go:build browser

package browser

import (
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay/test/rig"
)

var (
	rounds = flag.Int("rounds", 15, "how often each action is timed")
	// While a model thinks, Chromium draws and Belay takes the receipt's picture.
	thinking = flag.Duration("thinking", 300*time.Millisecond, "the pause before each action")
	views    = flag.Bool("views", false, "print the views")
)

// action is a click on an element or, with a text, typing into it.
type action struct{ element, text string }

// The article is the Go memory model, as it comes with Go. Belay gets the pages from a server in its sandbox.
// The large views come last, since the scripted model parses the whole conversation at each step.
var pages = []struct {
	name    string
	actions []action
}{
	{"form", []action{{`checkbox "I need to hire`, ""}, {`textbox "Full name"`, "Ada"}}},
	{"app", []action{{`button "Refresh"`, ""}, {`textbox "Message"`, "Hello"}}},
	{"article", []action{{`link "Locks"`, ""}}},
	{"table", []action{{`button "Reverse order"`, ""}}},
}

// BenchmarkContenders has them take turns at each action, and reports medians.
func BenchmarkContenders(b *testing.B) {
	rig.BePatient()
	r := rig.New(b, nil)
	r.Check(os.CopyFS(r.Project, os.DirFS("testdata/bench")))
	article, err := os.ReadFile(filepath.Join(strings.TrimSpace(r.Sh("go env GOROOT")), "doc/go_mem.html"))
	r.Check(err)
	r.Write("article.html", `<!doctype html><meta charset="utf-8"><title>The Go Memory Model</title><a href="#locks">Locks</a>`+string(article))
	server := httptest.NewServer(http.FileServer(http.Dir(r.Project)))
	b.Cleanup(server.Close)

	p := newPeers(b, r)
	all := []contender{withBelay(b, r), p.agentBrowser(), p.playwright()}
	var tokens, times, fastest strings.Builder
	for _, page := range pages {
		latest, lean, whole := make([]string, len(all)), make([]float64, len(all)), make([]float64, len(all))
		for i, c := range all {
			url := server.URL + "/" + page.name + ".html"
			if i == 0 {
				url = "http://127.0.0.1:8000/" + page.name + ".html"
			}
			c.open(url)
			whole[i] = p.tokens(c.whole())
			latest[i] = c.open(url)
			if lean[i] = p.tokens(latest[i]); *views {
				fmt.Printf("%s, %s:\n%s\n\n", page.name, c.name, latest[i])
			}
		}
		tokens.WriteString(row(page.name+", a view", "%.0f", lean) + row(page.name+", all its text", "%.0f", whole))

		for _, a := range page.actions {
			took := make([][]time.Duration, len(all))
			for round := range *rounds {
				for turn := range all {
					i, text := (round+turn)%len(all), a.text
					if text != "" {
						text += strconv.Itoa(round)
					}
					time.Sleep(*thinking)
					view, spent := all[i].act(refIn(b, latest[i], a.element), text)
					if b.Failed() || !strings.Contains(view, text) || strings.Contains(view, "error_code") {
						b.Fatalf("%s, %s:\n%s", all[i].name, a.element, view)
					}
					latest[i], took[i] = view, append(took[i], spent)
				}
			}
			var medians, least []float64
			for _, spent := range took {
				medians, least = append(medians, rig.Median(spent)), append(least, slices.Min(spent).Seconds()*1000)
			}
			what := page.name + ", " + strings.ReplaceAll(a.element, `"`, "")
			times.WriteString(row(what, "%.1f", medians))
			fastest.WriteString(row(what, "%.1f", least))
		}
	}
	const head = "\n| %s | belay | agent-browser | playwright | belay to the better |\n|---|---|---|---|---|\n%s"
	fmt.Printf(head+head+head, "tokens", tokens.String(), "ms for an action with its view", times.String(), "the same, at best", fastest.String())
}

func row(what, format string, figures []float64) string {
	return fmt.Sprintf("| %s"+strings.Repeat(" | "+format, 3)+" | %.2f |\n", what, figures[0], figures[1], figures[2], figures[0]/min(figures[1], figures[2]))
}

// tokens counts by OpenAI's o200k_base.
func (p peers) tokens(text string) float64 {
	count := p.Command("node", "-p", `require(process.argv[1]).countTokens(require("fs").readFileSync(0, "utf8"))`, filepath.Join(p.modules, "gpt-tokenizer"))
	count.Stdin = strings.NewReader(text)
	p.Check(count.Start())
	n, err := strconv.ParseFloat(strings.TrimSpace(count.Wait(0).Stdout), 64)
	p.Check(err)
	return n
}
