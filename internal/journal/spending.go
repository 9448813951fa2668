package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// Spending is what was used of one model, for one project, on one day.
type Spending struct {
	Day string `json:"day" format:"date"`
	// Model is empty for attempts that were not kept.
	Model       string    `json:"model"`
	Project     task.Path `json:"project"`
	Requests    int       `json:"requests"`
	Input       int64     `json:"input_tokens"`
	CachedInput int64     `json:"cached_input_tokens"`
	Output      int64     `json:"output_tokens"`
	// Cost is in US dollars, and leaves out the Unpriced tokens.
	Cost     float64 `json:"cost_usd"`
	Unpriced int64   `json:"unpriced_tokens"`
}

// Spending adds up what tasks have used since a time, by the days of that time's zone.
// What a subagent has used counts with its own model, and what a fork has inherited does not count.
func (j *Journal) Spending(ctx context.Context, since time.Time) ([]Spending, error) {
	rows, err := j.db.QueryContext(ctx, `
		WITH recent AS MATERIALIZED (
			SELECT key, (SELECT coalesce(max(seq), 0) FROM events WHERE task = key AND type = 'forked') AS inherited
			FROM tasks WHERE (SELECT time FROM events WHERE task = key ORDER BY seq DESC LIMIT 1) >= $1
		)
		SELECT seq, time, data FROM recent CROSS JOIN events
		WHERE task = key AND (seq = 1 OR seq > inherited AND time >= $1 AND type IN ('replied', 'compacted', 'failed', 'spent'))
		ORDER BY task, seq`, since.UnixMicro())
	if err != nil {
		return nil, store.Explain(err)
	}
	defer func() { _ = rows.Close() }()
	var project task.Path
	sums := map[Spending]Spending{}
	for rows.Next() {
		var (
			seq, micros int64
			data        sql.RawBytes
			fact        struct {
				Project      task.Path
				Model, Child string
				Usage        task.Usage
			}
		)
		if err := rows.Scan(&seq, &micros, &data); err != nil {
			return nil, err
		} else if err := json.Unmarshal(data, &fact); err != nil {
			return nil, err
		} else if seq == 1 {
			project = fact.Project
		} else if fact.Child == "" && fact.Usage.Tokens() > 0 {
			key := Spending{Day: time.UnixMicro(micros).In(since.Location()).Format(time.DateOnly), Model: fact.Model, Project: project}
			sums[key] = cmp.Or(sums[key], key).plus(fact.Usage)
		}
	}
	list := slices.AppendSeq([]Spending{}, maps.Values(sums))
	slices.SortFunc(list, func(a, b Spending) int {
		return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Model, b.Model), cmp.Compare(a.Project, b.Project))
	})
	return list, store.Explain(rows.Err())
}

func (s Spending) plus(u task.Usage) Spending {
	s.Requests, s.Input, s.CachedInput, s.Output = s.Requests+1, s.Input+u.Input, s.CachedInput+u.CachedInput, s.Output+u.Output
	if u.Cost == nil {
		s.Unpriced += u.Tokens()
	} else {
		s.Cost += *u.Cost
	}
	return s
}
