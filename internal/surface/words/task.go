package words

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/task"
)

// ChangeLines gives each change a line, or is none alone if there are none.
func ChangeLines(changes []belay.FileChange, none string) (lines []string) {
	renamed := map[belay.Path]bool{}
	for _, c := range changes {
		renamed[c.From] = true
	}
	for _, c := range changes {
		if c.From != "" {
			lines = append(lines, "R "+Name(c.From)+" -> "+Name(c.Path))
		} else if !renamed[c.Path] {
			lines = append(lines, strings.ToUpper(c.Kind[:1])+" "+Name(c.Path))
		}
	}
	if lines == nil && none != "" {
		return []string{none}
	}
	return lines
}

// PathLines names each path, with a suffix.
func PathLines(paths []belay.Path, suffix string) (lines []string) {
	for _, path := range paths {
		lines = append(lines, Name(path)+suffix)
	}
	return lines
}

// ReviewLines gives a line to each change that could have swayed a receipt's checks.
func ReviewLines(r *belay.Receipt, prefix string) (lines []string) {
	for _, item := range r.Review {
		lines = append(lines, prefix+Name(item.Path)+" ("+item.Why+")")
	}
	return lines
}

// NeedingConsent lists the changes of a delivery that need a yes, and why.
func NeedingConsent(d belay.Delivery) []string {
	return append(PathLines(d.Potent, " (runs or grants something by itself)"), PathLines(d.Blanked, " (puts a placeholder where a secret was)")...)
}

// Spending says what a task has used.
func Spending(t belay.Task) string {
	u := t.Usage
	elapsed := time.Duration(t.Seconds * float64(time.Second)).Round(100 * time.Millisecond)
	steps := Count(t.Steps, "step")
	if len(t.Children) > 0 {
		steps += fmt.Sprintf(" and %d of %s", t.ChildSteps, Count(len(t.Children), "subagent"))
	}
	text := fmt.Sprintf("%s, %s, %s tokens in", steps, elapsed, Tokens(u.Input))
	if u.CachedInput > 0 {
		text += " (" + Tokens(u.CachedInput) + " cached)"
	}
	if text += ", " + Tokens(u.Output) + " out"; u.Cost != nil {
		return text + ", " + Dollars(*u.Cost)
	} else if u.Tokens() > 0 {
		return text + ", price unknown"
	}
	return text
}

// Tokens rounds a number of tokens.
func Tokens(n int64) string {
	switch {
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1e3:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return fmt.Sprint(n)
}

// Dollars shows an amount of money, a small one more exactly.
func Dollars(amount float64) string {
	if amount > 0 && amount < 0.1 {
		return fmt.Sprintf("$%.4f", amount)
	}
	return fmt.Sprintf("$%.2f", amount)
}

// Confinement names a sandbox, or shouts that there is none.
func Confinement(sandbox string) string {
	if sandbox == belay.Unsandboxed {
		return "UNSANDBOXED"
	}
	return sandbox + " sandbox"
}

// Subject is what a call is about, in a few words.
func Subject(call task.Call) string {
	var args struct{ Command, Pattern, Glob, Path, Question, ID, Name, Query, URL, Action, Text, Task string }
	_ = json.Unmarshal(call.Args, &args) // whichever of them there are
	if call.Name == "memory" {
		return strings.Join(strings.Fields(args.Action+" "+args.ID+" "+args.Text), " ")
	}
	return strings.TrimSpace(cmp.Or(args.Command, args.Question, args.Task, args.ID, args.Name, args.Query, args.URL, args.Action, strings.Join([]string{args.Pattern, args.Glob, args.Path}, " ")))
}

// Verifier says what kind of check it was. A command speaks for itself.
func Verifier(c task.Check) string {
	if c.Kind == task.ByCommand {
		return c.Command
	}
	return c.String()
}

// Outcome says how a check went.
func Outcome(c task.Check) string {
	if c.Kind == task.ByCommand || c.Kind == task.BySkill {
		return fmt.Sprintf("%s (exit status %d)", Verifier(c), c.Exit)
	}
	return Verifier(c) + map[bool]string{true: " (passed)", false: " (failed)"}[c.Exit == 0]
}

// Raised gives the flag that at least doubles the limit that a task has reached.
func Raised(t belay.Task) string {
	b := t.Goal.Budget
	return fmt.Sprintf(" --max-%s %v", t.Limit, map[string]any{
		"steps": 2 * (t.Steps + t.ChildSteps), "time": 2 * b.Time, "tokens": 2 * max(b.Tokens, t.Usage.Tokens()), "cost": 2 * b.Cost,
	}[t.Limit])
}
