package ghapi

import (
	"fmt"
	"strings"

	"github.com/belay/belay/internal/task"
)

// How much of a task a report shows: in tokens for texts, and in items for lists.
const (
	shownAnswer = 3000
	shownOutput = 300
	shownName   = 60
	shownItems  = 12
)

// Report is a task's receipt and answer, as Markdown that fits a description or a comment.
// exact says that the checks ran on just the files of the commit, if there is one.
func Report(t task.Summary, commit string, exact bool) string {
	var b strings.Builder
	switch {
	case !t.Goal.Checked():
		b.WriteString("**Not verified.** The task has no checks, so this rests on the model's word.\n")
	case !t.Verified:
		b.WriteString("**Not verified.** The checks have not passed on these files.\n")
	case commit == "":
		b.WriteString("**Verified.** The checks passed in a fresh sandbox.\n")
	case exact:
		b.WriteString("**Verified.** The checks passed in a fresh sandbox, on just the files of the commit below.\n")
	default:
		b.WriteString("**Not verified on this branch.** The checks passed in the task's folder, which has other files than the commit below.\n")
	}
	if r := t.Receipt; r != nil {
		list(&b, r.Checks, func(c task.Check) string {
			name, outcome := Code(task.Clip(c.String(), shownName)), map[bool]string{true: "passed", false: "failed"}[c.Exit == 0]
			if c.Kind == task.ByCommand {
				name, outcome = Code(task.Clip(c.Command, shownName)), fmt.Sprint("exit status ", c.Exit)
			}
			if strings.TrimSpace(c.Output) == "" {
				return fmt.Sprintf("\n- %s: %s\n", name, outcome)
			}
			return fmt.Sprintf("\n- %s: %s\n\n<details><summary>Output</summary>\n\n%s\n\n</details>\n", name, outcome, Block(task.Clip(c.Output, shownOutput)))
		})
		if len(r.Review) > 0 {
			b.WriteString("\nA check runs the task's code. Read these changes before you trust it:\n\n")
			list(&b, r.Review, func(item task.Review) string {
				return fmt.Sprintf("- %s: %s\n", Code(task.Clip(string(item.Path), shownName)), Inert(item.Why))
			})
		}
		if len(r.Carried) > 0 {
			fmt.Fprintf(&b, "\nThe checks were given files that are not delivered: %s\n", Code(task.Clip(strings.Join(r.Carried, ", "), shownOutput)))
		}
	}
	if strings.TrimSpace(t.Answer) != "" {
		fmt.Fprintf(&b, "\n%s\n", Quote(task.Clip(t.Answer, shownAnswer)))
	}
	fmt.Fprintf(&b, "\nBelay task `%s`", t.ID)
	if commit != "" {
		b.WriteString(", commit " + commit)
	}
	if r := t.Receipt; r != nil {
		fmt.Fprintf(&b, ", snapshot `%.12s`, goal `%.12s`", r.Snapshot, r.Goal)
	}
	return fmt.Sprintf("%.*s", MaxText-2000, b.String()) // only a text that is all signs grows so far
}

func list[T any](b *strings.Builder, items []T, show func(T) string) {
	for _, item := range items[:min(len(items), shownItems)] {
		b.WriteString(show(item))
	}
	if more := len(items) - shownItems; more > 0 {
		fmt.Fprintf(b, "\nAnd %d more.\n", more)
	}
}
