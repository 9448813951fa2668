package chat

import (
	"context"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
)

// maxText is the most characters that a message may have, and maxFiles the most files.
const (
	maxText  = 32_000
	maxFiles = 20
)

// input is what the ledger keeps of a message.
type input struct {
	channel.Incoming
	// User is whom the sender was paired with. Without one, the input only marks a wrong code as tried.
	User string `json:"user"`
	// Paired is set on the message that paired them.
	Paired  bool `json:"paired,omitempty"`
	TooLong bool `json:"too_long,omitempty"`
}

// inbox is a service for the time of one connection.
type inbox struct {
	*service
	cursor string
}

func (s *service) listen(ctx context.Context) error {
	cursor, _, err := first(ctx, s.desk.DB, store.Alone[string], `SELECT place FROM chat_cursors WHERE service = $1`, s.name)
	if err == nil {
		err = s.Listen(ctx, &inbox{s, cursor})
	}
	if err == nil { // which would end it for good
		err = &channel.Error{Text: "the connection has ended"}
	}
	s.stand(ctx, Connection{Bot: s.status.Load().Bot, Problem: err.Error()})
	_, wait := channel.OutcomeOf(err)
	return desk.RetryAfter(wait, err)
}

func (in *inbox) Connected(bot string) {
	if was := in.stand(context.Background(), Connection{Bot: bot, Connected: true}); !was.Connected {
		in.desk.Log.Info("connected", "service", in.name, "bot", bot)
	}
}

func (in *inbox) Cursor() string { return in.cursor }

func (in *inbox) Take(ctx context.Context, m channel.Incoming) error {
	admit := func(tx *desk.Tx) error { return in.admit(ctx, tx, m) }
	if m.Cursor == "" {
		return in.desk.Tx(ctx, admit)
	}
	err := in.desk.Tx(ctx, steps(admit, exec(`INSERT INTO chat_cursors VALUES ($1, $2) ON CONFLICT (service) DO UPDATE SET place = $2`, in.name, m.Cursor)))
	if err == nil {
		in.cursor = m.Cursor
	}
	return err
}

// admit stores a message if it is for Belay and from a paired account. Of all others, nothing is kept.
func (s *service) admit(ctx context.Context, tx *desk.Tx, m channel.Incoming) error {
	p, paired, err := pairing(ctx, tx, s.named(m.From.ID))
	word, rest := control(m)
	switch {
	case err != nil:
		return err
	case word == "pair" && paired && m.Private && s.Limits().HidesForwards: // a stranger's code would make the account theirs
		return s.replyTo(m, p.User).say("This account is paired already. To pair it anew, first run `belay chat unpair " + p.ID + "`.")(tx)
	case word == "pair":
		return s.pair(ctx, tx, m, rest)
	case !paired && (!m.Private || m.Pressed != ""):
		return nil
	case !paired:
		return s.replyTo(m, "").keyed(m.From.ID, "stranger", time.Now().Truncate(24*time.Hour)).say(
			"This account is not paired with a user of Belay, so I do nothing for it. Run `belay chat pair`, and send me what that prints.")(tx)
	case !m.Addressed && m.Pressed == "" && word != "status" && word != "help":
		if _, held, err := s.threadAt(ctx, tx, m.Place, p.User); err != nil || !held || m.Thread == "" && word == "" {
			return err
		}
	}
	in := input{Incoming: m, User: p.User}
	if utf8.RuneCountInString(m.Text) > maxText || len(m.Files) > maxFiles {
		in.Text, in.Files, in.TooLong = "", nil, true
	}
	_, err = s.accept(tx, in)
	return err
}

func (s *service) accept(tx *desk.Tx, in input) (fresh bool, err error) {
	lane := s.slot(in.Place, in.User)
	if in.Pressed != "" { // which need not wait for a file to be fetched
		lane = s.named(in.Room) + " buttons"
	}
	return tx.Accept(desk.Entry{Kind: s.kind("in"), Key: in.ID, Lane: lane, User: in.User, Body: in})
}

// control returns the word that a message is for the bridge itself, if it is one. It has to be the sender's own,
// and all of the message but for its argument. None of these words allows anything.
func control(m channel.Incoming) (word, rest string) {
	text := m.Text
	if strings.HasPrefix(text, "`") && strings.HasSuffix(text, "`") { // it was pasted with its style
		text = strings.Trim(text, "`\n")
	}
	mark, size := utf8.DecodeRuneInString(text)
	if m.Forwarded || !strings.ContainsRune("!/！", mark) {
		return "", ""
	}
	word = text[size:]
	if gap := strings.IndexFunc(word, unicode.IsSpace); gap >= 0 {
		word, rest = word[:gap], strings.TrimSpace(word[gap:])
	}
	bare := rest == "" && len(m.Files) == 0
	switch word = strings.ToLower(word); {
	case word == "start" && bare:
		return "help", ""
	case word == "pair" && utf8.RuneCountInString(rest) <= 2*codeLength:
		return word, rest
	case word == "new", word == "task" && !strings.ContainsFunc(rest, unicode.IsSpace) && len(m.Files) == 0:
		return word, rest
	case bare && (word == "stop" || word == "status" || word == "help"):
		return word, ""
	}
	return "", ""
}
