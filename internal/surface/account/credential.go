package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/belay/belay/internal/store"
)

// Kind is a sort of credential.
type Kind string

// The kinds of credential.
const (
	Session Kind = "session"
	// Link is exchanged for a Session, once.
	Link  Kind = "link"
	Token Kind = "token"
	Share Kind = "share"
)

// Prefix begins the secrets of a kind, so that a scanner can find one that has leaked.
func (k Kind) Prefix() string { return "belay_" + string(k) + "_" }

// maxHeld bounds one user's credentials of one kind.
const maxHeld = 1000

// ErrTooMany says that a user has as many credentials of a kind as they may.
var ErrTooMany = fmt.Errorf("you have %d of these; revoke some", maxHeld)

// Credential is what a secret stands for.
type Credential struct {
	ID   string
	Kind Kind
	User string
	// Parent is the token that it was made with, if any, and that it cannot outlive.
	Parent string
	// Name is a token's own, or that of a share's task.
	Name                   string
	Scopes                 []string
	Created, Expires, Used time.Time
}

const credentialColumns = `id, kind, "user", coalesce(parent, ''), name, scopes, created, expires, used`

func (c *Credential) fields() []any {
	return []any{&c.ID, &c.Kind, &c.User, &c.Parent, &c.Name, store.JSON(&c.Scopes), store.Seconds(&c.Created), store.Seconds(&c.Expires), store.Seconds(&c.Used)}
}

// digest needs no salt and no slowness, as each secret has 128 random bits.
func digest(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))
	return sum[:]
}

// Issue keeps a new credential, and returns it with its secret, which nobody can learn later.
func (r *Records) Issue(ctx context.Context, c Credential) (_ Credential, secret string, err error) {
	if _, err := r.db.ExecContext(ctx, `DELETE FROM credentials WHERE "user" = $1 AND expires <= unixepoch()`, c.User); err != nil {
		return c, "", err
	}
	secret = c.Kind.Prefix() + rand.Text()
	c, err = only(query(ctx, r, (*Credential).fields, `
		INSERT INTO credentials (id, digest, kind, "user", parent, name, scopes, created, expires)
		SELECT $1, $2, $3, $4, nullif($5, ''), $6, $7, unixepoch(), coalesce((SELECT expires FROM credentials WHERE id = $5 AND expires < $8), $8)
		WHERE $3 = 'session' OR (SELECT count(*) FROM credentials WHERE "user" = $4 AND kind = $3) < $9
		RETURNING `+credentialColumns, newID(), digest(secret), c.Kind, c.User, c.Parent, c.Name, store.AsJSON(c.Scopes), c.Expires.Unix(), maxHeld))
	if errors.Is(err, ErrNotFound) {
		err = ErrTooMany
	}
	return c, secret, err
}

// Find returns the credential of a secret, and notes to the minute that it was used.
func (r *Records) Find(ctx context.Context, secret string) (Credential, error) {
	c, err := only(query(ctx, r, (*Credential).fields, "SELECT "+credentialColumns+" FROM credentials WHERE digest = $1 AND expires > unixepoch()", digest(secret)))
	if err == nil && time.Since(c.Used) > time.Minute { // with a full disk, people still have to get in to make room
		_, _ = r.db.ExecContext(ctx, "UPDATE credentials SET used = unixepoch() WHERE id = $1", c.ID)
		_, _ = r.db.ExecContext(ctx, "UPDATE users SET seen = unixepoch() WHERE id = $1 AND $2 != 'share'", c.User, c.Kind)
	}
	return c, err
}

// Redeem returns the link of a secret, to one caller only.
func (r *Records) Redeem(ctx context.Context, secret string) (Credential, error) {
	return only(query(ctx, r, (*Credential).fields,
		"DELETE FROM credentials WHERE digest = $1 AND kind = 'link' AND expires > unixepoch() RETURNING "+credentialColumns, digest(secret)))
}

// Held lists a user's valid credentials, the newest first.
func (r *Records) Held(ctx context.Context, user string) ([]Credential, error) {
	return query(ctx, r, (*Credential).fields, "SELECT "+credentialColumns+` FROM credentials WHERE "user" = $1 AND expires > unixepoch() ORDER BY rowid DESC`, user)
}

// Revoke deletes a user's credential, with all that were made with it.
func (r *Records) Revoke(ctx context.Context, user string, kind Kind, id string) error {
	return r.durably(ctx, `DELETE FROM credentials WHERE "user" = $1 AND kind = $2 AND id = $3`, user, kind, id)
}

// RevokeNamed deletes all of a user's credentials that have a kind and a name.
func (r *Records) RevokeNamed(ctx context.Context, user string, kind Kind, name string) error {
	_, err := r.db.ExecContext(ctx, `DELETE FROM credentials WHERE "user" = $1 AND kind = $2 AND name = $3`, user, kind, name)
	return err
}

// RevokeAll deletes all of a user's credentials.
func (r *Records) RevokeAll(ctx context.Context, user string) error {
	_, err := r.db.ExecContext(ctx, `DELETE FROM credentials WHERE "user" = $1`, user)
	return err
}
