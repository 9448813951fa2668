package account

import (
	"context"
	"time"

	"github.com/belay/belay/internal/store"
)

// Invited is the provider of those whom an administrator has added by hand.
const Invited = "invitation"

// Person is who somebody is, in the words of an identity provider.
type Person struct {
	Provider string `json:"provider"`
	// Subject is the provider's name for them, which never changes.
	Subject string   `json:"-"`
	Name    string   `json:"name"`
	Email   string   `json:"email,omitempty"`
	Groups  []string `json:"groups" nullable:"false"`
}

// User is a person with an account.
type User struct {
	ID string `json:"id"`
	Person
	Disabled bool      `json:"disabled"`
	Created  time.Time `json:"created"`
	Seen     time.Time `json:"seen,omitzero"`
}

const userColumns = "id, provider, subject, name, email, member, disabled, created, seen"

func (u *User) fields() []any {
	return []any{&u.ID, &u.Provider, &u.Subject, &u.Name, &u.Email, store.JSON(&u.Groups), &u.Disabled, store.Seconds(&u.Created), store.Seconds(&u.Seen)}
}

// Enrol returns a person's account, brought up to date, and makes it if they have none.
// It never goes by an email address, which can pass to someone else.
func (r *Records) Enrol(ctx context.Context, p Person) (User, error) {
	return only(query(ctx, r, (*User).fields, `
		INSERT INTO users (id, provider, subject, name, email, member, created) VALUES ($1, $2, coalesce(nullif($3, ''), $1), $4, $5, $6, unixepoch())
		ON CONFLICT (provider, subject) DO UPDATE SET name = $4, email = $5, member = $6
		RETURNING `+userColumns, newID(), p.Provider, p.Subject, p.Name, p.Email, store.AsJSON(append([]string{}, p.Groups...))))
}

// Known returns a person's account, if they have one.
func (r *Records) Known(ctx context.Context, p Person) (User, error) {
	return only(query(ctx, r, (*User).fields, "SELECT "+userColumns+" FROM users WHERE provider = $1 AND subject = $2", p.Provider, p.Subject))
}

// User returns one by their id.
func (r *Records) User(ctx context.Context, id string) (User, error) {
	return only(query(ctx, r, (*User).fields, "SELECT "+userColumns+" FROM users WHERE id = $1", id))
}

// Users lists them all, the oldest first.
func (r *Records) Users(ctx context.Context) ([]User, error) {
	return query(ctx, r, (*User).fields, "SELECT "+userColumns+" FROM users ORDER BY rowid")
}

// SetDisabled shuts a user out, or lets them in again.
func (r *Records) SetDisabled(ctx context.Context, id string, disabled bool) error {
	return r.durably(ctx, "UPDATE users SET disabled = $1 WHERE id = $2", disabled, id)
}
