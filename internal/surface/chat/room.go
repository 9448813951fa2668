package chat

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/desk"
)

// Company says who has a say in another person's thread.
type Company struct {
	Open      bool     `json:"open,omitempty" doc:"Whether every paired person may steer, answer and stop."`
	Approvers []string `json:"approvers,omitempty" maxItems:"100" doc:"The ids of the users who may decide on approvals."`
}

func (c Company) shared() bool { return c.Open || len(c.Approvers) > 0 }

// RoomRules are what an administrator sets for a shared room.
type RoomRules struct {
	Project string `json:"project,omitempty" doc:"The folder on the server that its tasks work in. Without it, each gets an empty one."`
	Company
}

// Room is one that several people are in.
type Room struct {
	ID string `json:"id" doc:"SERVICE:ID"`
	RoomRules
	Home string `json:"home,omitempty" doc:"The folder that has its memory and skills. Only administrators are told."`
}

func (c *Chat) homeOf(room string) string {
	service, id, _ := strings.Cut(room, ":")
	return filepath.Join(c.homes, service+"_"+url.QueryEscape(id))
}

// spaceOf is the data folder of a room's home, so the usual commands look after its memory and skills.
func (c *Chat) spaceOf(room string) string { return filepath.Join(c.homeOf(room), "data") }

func rulesOf(ctx context.Context, db store.Querier, room string) (RoomRules, error) {
	rules, _, err := first(ctx, db, encoded[RoomRules], `SELECT rules FROM chat_rooms WHERE id = $1`, room)
	return rules, err
}

// Rooms lists those that a user has spoken to Belay in or, for an administrator, all that are known.
func (c *Chat) Rooms(ctx context.Context, user string, admin bool) ([]Room, error) {
	rooms, err := store.Query(ctx, c.desk.DB, func(r *Room) []any { return []any{&r.ID, store.JSON(&r.RoomRules)} }, `
		SELECT known.room, coalesce(rules, '{}') FROM (SELECT room FROM chat_members WHERE user_id = $1 OR $2 UNION SELECT id FROM chat_rooms WHERE $2) known
		LEFT JOIN chat_rooms ON id = known.room ORDER BY 1`, user, admin)
	for i := range rooms {
		if admin {
			rooms[i].Home = c.homeOf(rooms[i].ID)
		}
	}
	return rooms, err
}

// SetRoom replaces a room's rules, for an administrator.
func (c *Chat) SetRoom(ctx context.Context, admin, room string, rules RoomRules) (Room, error) {
	if service, id, _ := strings.Cut(room, ":"); services()[service] == nil || id == "" || strings.ContainsAny(id, "# \t\n") {
		return Room{}, refusal("%.100q is no room; say !status in one, and the bot gives its name, such as slack:C0123", room)
	} else if _, private, err := first(ctx, c.desk.DB, store.Alone[string], `SELECT id FROM chat_accounts WHERE room = $1`, room); err != nil {
		return Room{}, err
	} else if private {
		return Room{}, refusal("%s is a private chat, which gets its project from `belay chat account`", room)
	} else if err := c.checkProject(ctx, admin, &rules.Project); err != nil {
		return Room{}, err
	}
	for _, user := range rules.Approvers {
		if _, err := c.desk.As(user, "chat").Who(ctx); user == "" || desk.IsRefusal(err) {
			return Room{}, refusal("no user who is welcome here has the id %.100q; they can ask the bot for theirs with !status", user)
		} else if err != nil {
			return Room{}, err
		}
	}
	return Room{room, rules, c.homeOf(room)}, c.desk.Tx(ctx,
		exec(`INSERT INTO chat_rooms VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET rules = $2`, room, store.AsJSON(rules)))
}

// ResetRoom takes a room's rules away. Its home stays.
func (c *Chat) ResetRoom(ctx context.Context, room string) error {
	return c.desk.Tx(ctx, exec(`DELETE FROM chat_rooms WHERE id = $1`, room))
}

// thread is a task as it is held in a place.
type thread struct {
	channel.Place
	Private bool `json:"private,omitempty"`
	// User owns the task, and whatever others do to it is done as them.
	User string `json:"user"`
	Task string `json:"task"`
	// Company is what the room allowed when the thread began, and what its owner was told.
	Company
}

func (s *service) lane(p channel.Place) string {
	return strings.TrimSuffix(s.named(p.Room)+"/"+p.Thread, "/")
}

// slot names the thread that a user's messages at a place go to. Where there are no threads, each person has one.
func (s *service) slot(p channel.Place, user string) string {
	if p.Thread == "" {
		return s.lane(p) + " " + user
	}
	return s.lane(p)
}

func (s *service) threadAt(ctx context.Context, db store.Querier, p channel.Place, user string) (thread, bool, error) {
	return first(ctx, db, encoded[thread], `SELECT thread FROM chat_threads WHERE slot = $1`, s.slot(p, user))
}

// attended reports whether a thread's owner is still paired with an account that can be there. If not, nothing more
// is told in it, and nothing is done in their name.
func (s *service) attended(ctx context.Context, t thread) (bool, error) {
	_, paired, err := first(ctx, s.desk.DB, store.Alone[string], `SELECT id FROM chat_accounts WHERE user_id = $1 AND service = $2 AND (room = $3 OR NOT $4)`,
		t.User, s.name, s.named(t.Room), t.Private)
	return paired, err
}

// fits reports whether a task may be shown in a thread. In a shared room, it must have had no memory but that room's.
func (s *service) fits(t thread, now belay.Task) bool {
	return t.Private || string(now.Space) == s.spaceOf(s.named(t.Room))
}

// bind has messages go to a thread's task.
func (s *service) bind(t thread) step {
	return exec(`INSERT INTO chat_threads VALUES ($1, $2, $3) ON CONFLICT (slot) DO UPDATE SET task = $2, thread = $3`, s.slot(t.Place, t.User), t.Task, store.AsJSON(t))
}

// follow has the news of a thread's task told there.
func (s *service) follow(t thread, after int64) step {
	return func(tx *desk.Tx) error {
		return tx.Follow(desk.Following{Kind: s.kind("news"), User: t.User, Task: t.Task, After: after, Data: store.AsJSON(t)})
	}
}

// rights says what an account may do in a thread. Another person needs the room to allow it both now and when the
// thread began, so that an administrator can take a right away, but cannot give one over a task that is under way.
func (t thread) rights(p Pairing, now Company) (talk, approve bool) {
	if p.User == t.User {
		return true, p.Approve
	}
	return t.Open && now.Open, p.Approve && slices.Contains(t.Approvers, p.User) && slices.Contains(now.Approvers, p.User)
}
