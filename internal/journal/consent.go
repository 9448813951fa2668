package journal

import (
	"context"
	"database/sql"
	"time"

	"github.com/belay/belay/internal/store"
)

// The kinds of Consent.
const (
	AllowedRule    = "rule"
	TrustedProject = "project"
)

// Consent is a yes that holds for every task: to a rule, or to the settings of
// a project as long as they have this digest.
type Consent struct {
	Kind    string    `json:"kind"`
	Subject string    `json:"subject"`
	Digest  string    `json:"digest,omitempty"`
	By      string    `json:"by"`
	Time    time.Time `json:"time"`
}

// Consent records one, in place of any for the same subject.
func (j *Journal) Consent(ctx context.Context, c Consent) error {
	_, err := j.change(ctx, `INSERT INTO consents VALUES ($1, $2, $3, $4, $5) ON CONFLICT (kind, subject) DO UPDATE SET digest = $3, by = $4, time = $5`, c.Kind, c.Subject, c.Digest, c.By, time.Now().Unix())
	return err
}

// Revoke takes a consent back, and reports whether there was one.
func (j *Journal) Revoke(ctx context.Context, kind, subject string) (bool, error) {
	return j.change(ctx, `DELETE FROM consents WHERE kind = $1 AND subject = $2`, kind, subject)
}

func (j *Journal) change(ctx context.Context, statement string, args ...any) (changed bool, err error) {
	err = store.Transact(ctx, j.db, true, func(tx *sql.Tx) error {
		result, err := tx.ExecContext(ctx, statement, args...)
		if err == nil {
			n, _ := result.RowsAffected()
			changed = n > 0
		}
		return err
	})
	return changed, store.Explain(err)
}

// Consents lists those of one kind.
func (j *Journal) Consents(ctx context.Context, kind string) (list []Consent, err error) {
	rows, err := j.db.QueryContext(context.WithoutCancel(ctx), `SELECT subject, digest, by, time FROM consents WHERE kind = $1`, kind)
	if err != nil {
		return nil, store.Explain(err)
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		c, seconds := Consent{Kind: kind}, int64(0)
		if err := rows.Scan(&c.Subject, &c.Digest, &c.By, &seconds); err != nil {
			return nil, err
		}
		c.Time = time.Unix(seconds, 0).UTC()
		list = append(list, c)
	}
	return list, rows.Err()
}
