package chat

import (
	"context"
	"crypto/rand"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/width"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
)

const (
	// A code has 40 bits, and lasts for codeLife.
	codeLength = 8
	codeLife   = 10 * time.Minute
	// An account that has tried mostTries wrong codes within lockout gets no more.
	mostTries = 5
	lockout   = time.Hour
)

// Rights are what a paired account has besides the right to talk.
type Rights struct {
	Approve bool   `json:"approve" required:"false" doc:"Whether it may decide on approvals."`
	Project string `json:"project,omitempty" doc:"The folder on the server that its private tasks work in. Without it, each gets an empty one."`
}

// Pairing is a chat account that acts as a user.
type Pairing struct {
	ID      string `json:"id" doc:"SERVICE:ID"`
	Service string `json:"service"`
	Name    string `json:"name"`
	User    string `json:"user"`
	Room    string `json:"room" doc:"Its private chat with the bot."`
	Rights
	Paired time.Time `json:"paired"`
}

// Code pairs the first account that says it.
type Code struct {
	Code    string    `json:"code"`
	Say     string    `json:"say" doc:"What to send to the bot, in a private chat."`
	Expires time.Time `json:"expires"`
}

// NewCode makes one for a user, in place of any that they had.
func (c *Chat) NewCode(ctx context.Context, user string, r Rights) (Code, error) {
	if len(c.services) == 0 {
		return Code{}, refusal("no chat service is switched on; start the server with a bot's token, such as BELAY_TELEGRAM_TOKEN")
	} else if err := c.checkProject(ctx, user, &r.Project); err != nil {
		return Code{}, err
	}
	letters := rand.Text()[:codeLength]
	code := Code{Code: letters[:codeLength/2] + "-" + letters[codeLength/2:], Expires: time.Now().Add(codeLife).UTC().Truncate(time.Second)}
	code.Say = "!pair " + code.Code
	return code, c.desk.Tx(ctx, steps(
		exec(`DELETE FROM chat_codes WHERE user_id = $1`, user),
		exec(`INSERT INTO chat_codes VALUES ($1, $2, $3, $4, $5)`, user, codeDigest(letters), r.Approve, r.Project, code.Expires.Unix())))
}

func (c *Chat) checkProject(ctx context.Context, user string, dir *string) (err error) {
	if *dir != "" {
		*dir, err = c.desk.As(user, "chat").Folder(ctx, *dir)
	}
	return err
}

// codeDigest is the same however a code is typed. No code has 0, 1 or 8, so those are taken for the letters that they look like.
func codeDigest(typed string) string {
	return digest(strings.Map(func(r rune) rune {
		if i := strings.IndexRune("018", r); i >= 0 {
			return rune("OIB"[i])
		} else if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, width.Narrow.String(typed)))
}

// pair tries a code. That happens before the message is stored, so that neither a code nor a stranger's words ever are.
func (s *service) pair(ctx context.Context, tx *desk.Tx, m channel.Incoming, typed string) error {
	now, account, reply := time.Now(), s.named(m.From.ID), s.replyTo(m, "")
	if !m.Private {
		_, void, err := first(ctx, tx, store.Alone[string], `DELETE FROM chat_codes WHERE digest = $1 RETURNING user_id`, codeDigest(typed))
		if !void {
			return err
		}
		return reply.say("Pair in a private chat with me. Others have seen that code, so it is void; `belay chat pair` makes another.")(tx)
	}
	tries, _, err := first(ctx, tx, store.Alone[int], `SELECT count(*) FROM chat_tries WHERE account = $1 AND tried > $2`, account, now.Add(-lockout).Unix())
	switch {
	case err != nil:
		return err
	case tries >= mostTries:
		return reply.keyed(account, "locked", now.Truncate(lockout)).say("That was too many wrong codes. Try again in an hour.")(tx)
	case !s.guesses.Allow():
		return reply.keyed(account, "busy", now.Truncate(lockout)).say("Too many codes are being tried. Try again in a minute.")(tx)
	}
	p, right, err := first(ctx, tx, func(p *Pairing) []any { return []any{&p.User, &p.Approve, &p.Project} },
		`DELETE FROM chat_codes WHERE digest = $1 AND expires > $2 RETURNING user_id, approve, project`, codeDigest(typed), now.Unix())
	if err != nil {
		return err
	}
	// The ledger knows a message that comes again, whose code is spent by then.
	in := input{Incoming: channel.Incoming{ID: m.ID, Place: m.Place, From: m.From, Private: true}, Paired: right, User: p.User}
	if fresh, err := s.accept(tx, in); err != nil || !fresh {
		return err
	} else if !right {
		return steps(exec(`DELETE FROM chat_tries WHERE tried <= $1`, now.Add(-lockout).Unix()),
			exec(`INSERT INTO chat_tries VALUES ($1, $2, $3)`, account, m.ID, now.Unix()),
			reply.say("That code is wrong, used or expired. `belay chat pair` makes a new one."))(tx)
	}
	return steps(exec(`DELETE FROM chat_accounts WHERE id = $1`, account), exec(`INSERT INTO chat_accounts VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		account, s.name, m.From.Name, p.User, s.named(m.Room), p.Approve, p.Project, now.Unix()))(tx)
}

const pairingQuery = `SELECT id, service, name, user_id, room, approve, project, paired FROM chat_accounts `

func (p *Pairing) fields() []any {
	return []any{&p.ID, &p.Service, &p.Name, &p.User, &p.Room, &p.Approve, &p.Project, store.Seconds(&p.Paired)}
}

func pairing(ctx context.Context, db store.Querier, account string) (Pairing, bool, error) {
	return first(ctx, db, (*Pairing).fields, pairingQuery+`WHERE id = $1`, account)
}

// Pairings lists a user's accounts.
func (c *Chat) Pairings(ctx context.Context, user string) ([]Pairing, error) {
	return store.Query(ctx, c.desk.DB, (*Pairing).fields, pairingQuery+`WHERE user_id = $1 ORDER BY id`, user)
}

func (c *Chat) own(ctx context.Context, user, account string) (Pairing, error) {
	p, _, err := pairing(ctx, c.desk.DB, account)
	if err == nil && p.User != user {
		return Pairing{}, refusal("you have no account %.100q; `belay chat` lists yours", account)
	}
	return p, err
}

// Entitle changes the rights of one of a user's accounts.
func (c *Chat) Entitle(ctx context.Context, user, account string, change func(*Rights)) (Pairing, error) {
	p, err := c.own(ctx, user, account)
	if err != nil {
		return p, err
	}
	before := p.Project
	if change(&p.Rights); p.Project != before { // a folder that is gone must not keep a right from being taken
		if err := c.checkProject(ctx, user, &p.Project); err != nil {
			return p, err
		}
	}
	return p, c.desk.Tx(ctx, exec(`UPDATE chat_accounts SET approve = $3, project = $4 WHERE id = $1 AND user_id = $2`, account, user, p.Approve, p.Project))
}

// Unpair makes a stranger of one of a user's accounts.
func (c *Chat) Unpair(ctx context.Context, user, account string) error {
	if _, err := c.own(ctx, user, account); err != nil {
		return err
	}
	return c.desk.Tx(ctx, exec(`DELETE FROM chat_accounts WHERE id = $1 AND user_id = $2`, account, user))
}

// UnpairAll does that to all of them, and voids their code.
func (c *Chat) UnpairAll(ctx context.Context, user string) error {
	return c.desk.Tx(ctx, steps(exec(`DELETE FROM chat_accounts WHERE user_id = $1`, user), exec(`DELETE FROM chat_codes WHERE user_id = $1`, user)))
}
