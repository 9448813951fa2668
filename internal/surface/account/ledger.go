package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"math"
	"time"

	"github.com/belay/belay/internal/store"
)

// Spending is what one task has used of one model on one day, in UTC.
type Spending struct {
	Day    string  `json:"day" format:"date"`
	User   string  `json:"user"`
	Name   string  `json:"name"`
	Task   string  `json:"task"`
	Model  string  `json:"model"`
	Input  int64   `json:"input_tokens"`
	Output int64   `json:"output_tokens"`
	Cost   float64 `json:"cost_usd" doc:"A model of unknown price adds nothing."`
}

// Charge adds to today's spending, once even if the database's answer is lost.
func (r *Records) Charge(ctx context.Context, s Spending) error {
	name, day := rand.Text()[:9]+" ", time.Now().UTC().Format(time.DateOnly)
	return store.Persist(func(bool) error { return r.book(ctx, s, day, name) })
}

func (r *Records) book(ctx context.Context, s Spending, day, name string) error {
	_, err := r.db.ExecContext(ctx, `
		INSERT INTO spending VALUES ($1, $7, $2, $3, $4, $5, $6, $8) ON CONFLICT ("user", day, task, model)
		DO UPDATE SET input = spending.input + $4, output = spending.output + $5, cost = spending.cost + $6, charges = substr($8 || spending.charges, 1, 320)
		WHERE spending.charges NOT LIKE '%' || $8 || '%'`, s.User, s.Task, s.Model, s.Input, s.Output, s.Cost, day, name)
	return err
}

// Spent is what a user has spent on a day and since.
func (r *Records) Spent(ctx context.Context, user string, since time.Time) (usd float64, err error) {
	err = r.db.QueryRowContext(ctx, `SELECT coalesce(sum(cost), 0) FROM spending WHERE "user" = $1 AND day >= $2`, user, since.UTC().Format(time.DateOnly)).Scan(&usd)
	return usd, err
}

// Spending lists everybody's, on a day and since.
func (r *Records) Spending(ctx context.Context, since time.Time) ([]Spending, error) {
	return query(ctx, r, func(s *Spending) []any {
		return []any{&s.Day, &s.User, &s.Name, &s.Task, &s.Model, &s.Input, &s.Output, &s.Cost}
	}, `
		SELECT day, "user", coalesce(name, "user"), task, model, input, output, cost FROM spending LEFT JOIN users ON id = "user"
		WHERE day >= $1 ORDER BY 1, 2, 4, 5`, since.UTC().Format(time.DateOnly))
}

// Entry is a line of the audit log.
type Entry struct {
	Seq     int64     `json:"seq"`
	Time    time.Time `json:"time"`
	User    string    `json:"user" doc:"Empty for someone who was turned away."`
	Name    string    `json:"name"`
	Action  string    `json:"action" doc:"signIn, refuseSignIn, or the id of an operation of this API."`
	Subject string    `json:"subject"`
	Detail  string    `json:"detail"`
}

// Record adds to the audit log, which nothing takes from.
func (r *Records) Record(ctx context.Context, e Entry) error {
	_, err := r.db.ExecContext(ctx, `
		INSERT INTO audit (time, "user", action, subject, detail) VALUES (unixepoch(), $1, $2, substr($3, 1, 500), substr($4, 1, 20000))`, e.User, e.Action, e.Subject, e.Detail)
	return err
}

// Audit lists entries, the newest first: those before a seq unless that is 0, and of one user unless that is "".
func (r *Records) Audit(ctx context.Context, before int64, user string, limit int) ([]Entry, error) {
	return query(ctx, r, func(e *Entry) []any {
		return []any{&e.Seq, store.Seconds(&e.Time), &e.User, &e.Name, &e.Action, &e.Subject, &e.Detail}
	}, `
		SELECT seq, time, "user", coalesce(name, "user"), action, audit.subject, detail FROM audit LEFT JOIN users ON id = "user"
		WHERE seq < $1 AND $2 IN ('', "user") ORDER BY seq DESC LIMIT $3`, cmp.Or(before, math.MaxInt64), user, limit)
}
