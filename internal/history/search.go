package history

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/belay/belay/internal/rank"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// Query says what to look for.
type Query struct {
	Text string
	// Project, if set, is the only one whose tasks count.
	Project string
	// Space, if set, is the only one whose tasks count.
	Space string
	// Except is a task to leave out.
	Except string
	Limit  int
}

// Hit is a task that was found.
type Hit struct {
	Task    string      `json:"task"`
	Project task.Path   `json:"project"`
	State   task.Status `json:"state"`
	Updated time.Time   `json:"updated"`
	// Prompt and Answer are cut short.
	Prompt string `json:"prompt"`
	Answer string `json:"answer"`
	// Excerpt is the place that matches best, and Step is where that lies.
	Step    int    `json:"step"`
	Excerpt string `json:"excerpt"`
	// Tainted is set if the task has read outside content.
	Tainted bool `json:"tainted"`
}

// ErrNoWords refuses a query that nothing could match.
var ErrNoWords = errors.New("the query has no word to look for; the commonest, such as \"the\", do not count")

const (
	mostTerms = 32
	// depth is how many tasks each lookup yields, the newest first. It keeps the
	// time of a search from growing with the number of tasks that match.
	depth = 40
)

// Search returns the stopped tasks that best match: first those that have all the
// words in what was said, then anywhere, and then those with the rarest of them.
func (x Index) Search(ctx context.Context, q Query) (hits []Hit, err error) {
	var terms []string
	for _, term := range rank.Terms(task.Clip(q.Text, 1000)) {
		if len(terms) < mostTerms && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	if len(terms) == 0 {
		return nil, ErrNoWords
	}
	var ids []string
	if err := x.use(ctx, func(db *sql.DB) (err error) {
		if err = x.catchUp(ctx, db); err == nil {
			ids, err = candidates(ctx, db, q, terms)
		}
		return err
	}); err != nil {
		return nil, err
	}
	// The journal has the last word, so a task that is gone is never shown.
	for _, id := range ids {
		if len(hits) == q.Limit {
			break
		}
		events, _ := x.Journal.Read(ctx, id, 0)
		if len(events) == 0 || id == q.Except {
			continue
		}
		if s := task.Replay(events); (q.Project == "" || string(s.Project) == q.Project) && (q.Space == "" || string(s.Space) == q.Space) {
			hits = append(hits, x.hit(id, s, Passages(events), terms))
		}
	}
	return hits, nil
}

// candidates ranks tasks by the lookups that yield them. BM25 is no use here, as it counts every match.
func candidates(ctx context.Context, db *sql.DB, q Query, terms []string) (ids []string, err error) {
	const hasAll = 1000
	scores, limit := map[string]float64{}, max(depth, q.Limit+1)
	look := func(kind byte, terms []string, weight func(found int) float64) {
		var tokens, found []string
		for _, term := range terms {
			tokens = append(tokens, token(kind, term))
		}
		if q.Project != "" {
			tokens = append(tokens, token(inProject, q.Project))
		}
		if q.Space != "" {
			tokens = append(tokens, token(inProject, q.Space))
		}
		if err == nil {
			found, err = store.Query(ctx, db, store.Alone[string], `SELECT task FROM (SELECT rowid FROM words(?) ORDER BY rowid DESC LIMIT ?) hit
				CROSS JOIN docs ON doc = hit.rowid ORDER BY doc DESC`, strings.Join(tokens, " AND "), limit)
		}
		for _, id := range found {
			if _, seen := scores[id]; !seen {
				ids = append(ids, id)
			}
			scores[id] += weight(len(found))
		}
	}
	look(spoken, terms, func(int) float64 { return 2 * hasAll })
	look(anywhere, terms, func(int) float64 { return hasAll })
	if len(terms) > 1 && len(ids) <= q.Limit {
		rarity := func(found int) float64 { return math.Log(float64(limit+4) / float64(found)) }
		for _, term := range terms {
			look(spoken, []string{term}, func(found int) float64 { return rarity(found) / 4 })
			look(anywhere, []string{term}, rarity)
		}
	}
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return ids, err
}
