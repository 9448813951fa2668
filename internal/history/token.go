package history

import (
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/belay/belay/internal/rank"
	"github.com/belay/belay/internal/task"
)

// What a token of the index stands for.
const (
	anywhere  = 'w' // a term of the task
	spoken    = 's' // a term that the user or the agent has said
	inProject = 'p'
)

// token is a digest, so that the index holds no text, and no query is ever FTS5's syntax.
func token(kind byte, term string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(term))
	return string(kind) + strconv.FormatUint(h.Sum64()%(1<<46), 36)
}

// document returns the tokens of a task.
func document(c task.Charter, story []Passage) string {
	said := map[string]bool{}
	for _, p := range story {
		speech := p.By == User || p.By == Agent
		for _, term := range rank.Terms(p.Text) {
			said[term] = said[term] || speech
		}
		// Terms has Han characters in pairs, but one alone is a word too.
		for _, r := range p.Text {
			if r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r) {
				said[string(r)] = said[string(r)] || speech
			}
		}
	}
	tokens := []string{token(inProject, string(c.Project))}
	if c.Space != "" {
		tokens = append(tokens, token(inProject, string(c.Space)))
	}
	for _, term := range slices.Sorted(maps.Keys(said)) {
		if tokens = append(tokens, token(anywhere, term)); said[term] {
			tokens = append(tokens, token(spoken, term))
		}
	}
	return strings.Join(tokens, " ")
}
