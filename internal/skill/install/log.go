package install

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"github.com/belay/belay/internal/store"
)

// Action is what a record tells of.
type Action string

// Failed follows a change that could not be made after all.
const (
	Find     Action = "find"
	Add      Action = "add"
	Update   Action = "update"
	Rollback Action = "rollback"
	Remove   Action = "remove"
	Failed   Action = "failed"
)

// Record is one line of the log.
type Record struct {
	Seq    int64     `json:"seq,omitempty"`
	Time   time.Time `json:"time,omitzero"`
	By     string    `json:"by,omitempty"`
	Action Action    `json:"action"`
	// Root is the project, or the folder of the user's own skills.
	Root string `json:"root,omitempty"`
	Name string `json:"name,omitempty"`
	// Detail is what was searched for, or why a change failed.
	Detail string `json:"detail,omitempty"`
	// Source is where the skill comes from, or where was searched.
	Source string  `json:"source,omitempty"`
	Before Version `json:"before,omitzero"`
	After  Version `json:"after,omitzero"`
}

// Version is all there is of a skill under a root. The zero value is its absence.
type Version struct {
	// Archive names the kept copy of its files.
	Archive string `json:"archive,omitempty"`
	Entry   *Entry `json:"entry,omitempty"`
}

// record appends to the log. If pending, the records stay so until they are settled.
func (in Installer) record(ctx context.Context, pending bool, records ...Record) error {
	tx, err := in.DB.BeginTx(ctx, nil)
	if err != nil {
		return store.Explain(err)
	}
	defer func() { _ = tx.Rollback() }()
	for _, r := range records {
		r.Time, r.By = time.Now().UTC(), in.By
		data, err := json.Marshal(r)
		if err == nil {
			err = tx.QueryRowContext(ctx, `INSERT INTO skill_log (root, name, data) VALUES ($1, $2, $3) RETURNING seq`, r.Root, r.Name, data).Scan(&r.Seq)
		}
		if err == nil && pending {
			_, err = tx.ExecContext(ctx, `INSERT INTO skill_pending VALUES ($1)`, r.Seq)
		}
		if err != nil {
			return store.Explain(err)
		}
	}
	return store.Explain(tx.Commit())
}

// Log returns the records of one skill, or all for no name, the oldest first.
func Log(ctx context.Context, db *sql.DB, name string) ([]Record, error) {
	return query(ctx, db, `WHERE $1 IN (name, '')`, name)
}

func query(ctx context.Context, db *sql.DB, clause string, args ...any) ([]Record, error) {
	fields := func(r *Record) []any { return []any{&r.Seq, store.JSON(r)} }
	return store.Query(context.WithoutCancel(ctx), db, fields, `SELECT seq, data FROM skill_log `+clause+` ORDER BY seq`, args...)
}
