package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/task"
)

// Find returns the id of the task that ref names: an id, a unique prefix of one, or "last".
func (j *Journal) Find(ctx context.Context, ref string) (string, error) {
	query, args := `SELECT id, NULL FROM tasks WHERE id >= $1 AND id < $1 || 'g' AND $1 != '' LIMIT 5`, []any{strings.ToLower(ref)}
	if ref == "last" {
		query, args = `SELECT id, NULL FROM tasks WHERE root IS NULL ORDER BY key DESC LIMIT 1`, nil
	}
	ids, _, err := j.list(ctx, query, args...)
	switch {
	case err != nil:
		return "", err
	case len(ids) == 0:
		return "", fmt.Errorf("%w: %q", ErrNotFound, ref)
	case len(ids) > 1:
		return "", fmt.Errorf("%w: %q could be %s", ErrNotFound, ref, strings.Join(ids, " or "))
	}
	return ids[0], nil
}

const summaryQuery = `
	SELECT id, data FROM tasks LEFT JOIN summaries s
	ON s.task = key AND s.seq = (SELECT max(seq) FROM events WHERE task = key) `

// Summaries describes every task but the subagents, newest first. Tasks that cannot be read are
// named in the error, and the others are returned with it.
func (j *Journal) Summaries(ctx context.Context) ([]task.Summary, error) {
	return j.summaries(ctx, summaryQuery+`WHERE root IS NULL ORDER BY key DESC`)
}

// Descendants returns the ids of the subagents in a task's tree.
func (j *Journal) Descendants(ctx context.Context, root string) ([]string, error) {
	ids, _, err := j.list(ctx, `SELECT id, NULL FROM tasks WHERE root = $1`, root)
	return ids, err
}

// Summary describes one task.
func (j *Journal) Summary(ctx context.Context, id string) (task.Summary, error) {
	list, err := j.summaries(ctx, summaryQuery+`WHERE id = $1`, id)
	if len(list) == 1 {
		return list[0], nil
	}
	if err == nil {
		err = fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	return task.Summary{}, err
}

func (j *Journal) summaries(ctx context.Context, query string, args ...any) ([]task.Summary, error) {
	ids, cached, err := j.list(ctx, query, args...)
	list := make([]task.Summary, 0, len(ids))
	for i, id := range ids {
		var sum task.Summary
		if json.Unmarshal(cached[i], &sum) != nil {
			data, foldErr := j.summarize(ctx, id)
			if foldErr == nil {
				foldErr = json.Unmarshal(data, &sum)
			}
			if foldErr != nil {
				if !errors.Is(foldErr, ErrNotFound) { // not just removed meanwhile
					err = errors.Join(err, foldErr)
				}
				continue
			}
		}
		list = append(list, sum)
	}
	return list, err
}

func (j *Journal) list(ctx context.Context, query string, args ...any) (ids []string, data [][]byte, err error) {
	rows, err := j.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, nil, store.Explain(err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		ids, data = append(ids, ""), append(data, nil)
		if err := rows.Scan(&ids[len(ids)-1], &data[len(data)-1]); err != nil {
			return nil, nil, err
		}
	}
	return ids, data, store.Explain(rows.Err())
}
