package prompt

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/task"
)

//go:embed summary.md
var summarizer string

// Summary is a request to summarise the start of a conversation.
type Summary struct {
	System, Text string
	// Keep is the first message that it does not cover.
	Keep int
	// Length is how many tokens the summary should have at most.
	Length int
}

// Summarize words the request for a summary of the messages before keep. If
// those do not fit in room tokens, it covers fewer, but always whole steps.
func Summarize(s *task.State, keep, room int) Summary {
	const (
		longestSummary = 4000
		longestEntry   = 2000
	)
	recap := s.Recap(keep)
	sum := Summary{Length: max(100, min(longestSummary, recap.Room/2))}
	sum.System = strings.ReplaceAll(strings.TrimSpace(summarizer), "{words}", strconv.Itoa(sum.Length/2))

	var b strings.Builder
	fmt.Fprintf(&b, "<task>\n%s\n</task>\n<memory>\n%s\n</memory>\n<transcript>\n", task.Clip(s.Prompt, room/8), task.Clip(s.Gist, room/4))
	if s.Focus != "" {
		sum.System += "\nThe user asks that the summary keep this above all: " + task.Clip(s.Focus, room/8)
	}
	room -= task.Tokens(sum.System) + task.Tokens(b.String()) + 50
	for sum.Keep = 1; sum.Keep < keep; {
		end := sum.Keep + 1
		for end < keep && s.Messages[end].Role == task.RoleTool {
			end++
		}
		// A step that is too large by itself has each of its parts cut, and then the whole.
		text := transcript(s.Messages[sum.Keep:end], min(longestEntry, max(50, room/(end-sum.Keep))))
		if sum.Keep == 1 {
			text = task.Clip(text, room)
		}
		if room -= task.Tokens(text); room < 0 && sum.Keep > 1 {
			break
		}
		b.WriteString(text)
		sum.Keep = end
	}
	sum.Text = b.String() + "</transcript>\nWrite the summary that will be the agent's new memory."
	return sum
}

func transcript(messages []task.Message, limit int) string {
	var b strings.Builder
	for _, m := range messages {
		if m.Text != "" {
			fmt.Fprintf(&b, "%s: %s\n", m.Role, task.Clip(m.Text, limit))
		}
		for _, c := range m.Calls {
			fmt.Fprintf(&b, "call: %s %s\n", c.Name, task.Clip(string(c.Args), limit))
		}
	}
	return b.String()
}

// Recap is the message that stands in for those before keep. Only the summary
// in it is a model's work; the rest comes from the journal, and cannot drift.
func Recap(s *task.State, keep int, summary string) string {
	recap := s.Recap(keep)
	parts := []string{"[Belay] Your context was full, so its start was replaced by this. Go on from where you were.", "## Your notes\n" + summary}
	if goal := Goal(s.Goal); goal != "" {
		parts = append(parts, "## The goal\n"+goal)
	}
	var todos, files strings.Builder
	for _, t := range s.Todos {
		fmt.Fprintf(&todos, "\n- (%s) %s", t.Status, t.Text)
	}
	for _, c := range task.Describe(s.Work()) {
		fmt.Fprintf(&files, "\n%s %q", c.Kind, c.Path)
	}
	for _, list := range [][2]string{{"## Your todo list", todos.String()}, {"## Files that you have changed", files.String()}} {
		if list[1] != "" {
			parts = append(parts, list[0]+task.Clip(list[1], max(50, recap.Room/4)))
		}
	}
	return strings.Join(slices.Concat(parts, keptSkills(s, keep, recap.Room), words(recap)), "\n\n")
}

// words quotes the user. Their latest message is never cut. Should the earlier
// ones not fit, the longest are cut first, and past that the middle ones go.
func words(recap task.Recap) (parts []string) {
	const shortest = 60
	earlier, latest := slices.Clone(recap.Words), ""
	if recap.Current {
		earlier, latest = earlier[:len(earlier)-1], earlier[len(earlier)-1]
	}
	bySize := make([]int, len(earlier))
	for i := range bySize {
		bySize[i] = i
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(len(earlier[a]), len(earlier[b])) })
	room := max(recap.Room, 2*shortest)
	for n, i := range bySize {
		earlier[i] = task.Clip(earlier[i], max(shortest, room/(len(bySize)-n)))
		room -= task.Tokens(earlier[i])
	}
	if len(earlier) > 0 {
		parts = append(parts, "## What the user said earlier\n"+task.Clip(strings.Join(earlier, "\n\n"), max(recap.Room, 2*shortest)+len(earlier)))
	}
	if recap.Current {
		parts = append(parts, "## The user's current request\n"+latest)
	}
	return parts
}
