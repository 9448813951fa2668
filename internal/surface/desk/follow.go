package desk

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
)

const (
	// pace is how often a user's tasks are looked at, at most.
	pace = 100 * time.Millisecond
	// rounds is how often they are when nothing has stirred in this process.
	rounds = 30 * time.Second
)

// Following is a surface's interest in a task.
type Following struct {
	// Kind picks the function that is told. Task is the whole id.
	Kind, User, Task string
	// After is the last event that needs no telling.
	After int64
	// Data is the surface's own, such as a thread. A task is followed once for each Kind and Data.
	Data string
}

// News is what has happened to a task since the last.
type News struct {
	Following
	// Now is the task after the Events. One that goes on by itself counts as running.
	Now    belay.Task
	Events []belay.Event
	// Gone says that the task has been removed. There will be no more news.
	Gone bool
	Effects
}

// Stopped reports whether the task has come to rest since the last news: for good, or until a person acts.
func (n *News) Stopped() bool {
	return n.Now.State != belay.Running && slices.ContainsFunc(n.Events, func(e belay.Event) bool {
		switch e.Fact.(type) {
		case belay.Stopped:
			return true
		case belay.Halted: // one that is at rest has no owner to stop it
			return n.Now.State == belay.Paused || n.Now.State == belay.Cancelled
		}
		return false
	})
}

// Unfollow makes this news the last.
func (n *News) Unfollow() { n.Then(func(tx *Tx) error { return tx.Unfollow(n.Following) }) }

// OnNews says who is told of the tasks that are followed under a kind. All of a user's
// news wait for the function, so it leaves the network to the ledger.
func (d *Desk) OnNews(kind string, tell func(context.Context, *News) error) { d.followers[kind] = tell }

const isFollowing = ` WHERE user_id = $1 AND task = $2 AND kind = $3 AND data = $4`

func (f Following) with(more ...any) []any {
	return append([]any{f.User, f.Task, f.Kind, f.Data}, more...)
}

// Follow begins to follow a task, unless that is being done.
func (tx *Tx) Follow(f Following) error {
	tx.wake = append(tx.wake, "user "+f.User)
	_, err := tx.Exec(`INSERT INTO follows VALUES ($1, $2, $3, $4, $5, TRUE) ON CONFLICT DO NOTHING`, f.with(f.After)...)
	if err == nil {
		_, err = tx.Exec(`INSERT INTO cursors VALUES ($1, 0, '', 0) ON CONFLICT DO NOTHING`, f.User)
	}
	return err
}

// Unfollow ends that.
func (tx *Tx) Unfollow(f Following) error {
	_, err := tx.Exec(`DELETE FROM follows`+isFollowing, f.with()...)
	return err
}

func (d *Desk) attend(ctx context.Context, user string, home *belay.Local) error {
	watch := home.Watch("")
	defer watch.Close()
	for failures := 0; ; {
		var err error
		stirred, unknown := watch.News()
		if unknown { // at the start, and when another process has removed a task
			stirred, err = d.removed(ctx, user, home)
		}
		if err = cmp.Or(err, d.survey(ctx, user, home, stirred)); err != nil {
			return err
		}
		moved, err := store.Query(ctx, d.DB, func(f *Following) []any { return []any{&f.User, &f.Task, &f.Kind, &f.Data, &f.After} },
			`SELECT user_id, task, kind, data, seq FROM follows WHERE user_id = $1 AND moved`, user)
		for _, f := range moved {
			err = errors.Join(err, d.tell(ctx, f, home))
		}
		wait := rounds
		if failures++; err == nil {
			failures = 0
		} else if wait = min(wait, backOff(failures, err)); ctx.Err() == nil {
			d.Log.Warn("news of a task was not taken, and will be told again", "user", user, "error", err)
		}
		if !bell(nil).wait(ctx, pace) {
			return nil
		}
		select {
		case <-watch.C:
		case <-d.bell("user " + user):
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
	}
}

// removed returns the followed tasks that no longer exist, which no event tells of. It reads none of the others.
func (d *Desk) removed(ctx context.Context, user string, home *belay.Local) ([]string, error) {
	ids, err := store.Query(ctx, d.DB, store.Alone[string], `SELECT task FROM follows WHERE user_id = $1`, user)
	return slices.DeleteFunc(ids, func(id string) bool { return home.Has(ctx, id) }), err
}

// survey marks the followed tasks that have moved since the user's cursor, and those that have stirred with no event.
func (d *Desk) survey(ctx context.Context, user string, home *belay.Local, stirred []string) error {
	var at belay.Position
	err := d.DB.QueryRow(`SELECT place, task, seq FROM cursors WHERE user_id = $1`, user).Scan(&at.Row, &at.Task, &at.Seq)
	if errors.Is(err, sql.ErrNoRows) { // they have never had one followed
		return nil
	} else if err != nil {
		return err
	}
	heads, err := home.Heads(ctx, at)
	if err != nil || len(heads)+len(stirred) == 0 {
		return err
	}
	return d.transact(ctx, false, func(tx *Tx) error {
		for _, at = range heads {
			if _, err := tx.Exec(`UPDATE follows SET moved = TRUE WHERE user_id = $1 AND task = $2 AND seq < $3`, user, at.Task, at.Seq); err != nil {
				return err
			}
		}
		for _, id := range stirred {
			if _, err := tx.Exec(`UPDATE follows SET moved = TRUE WHERE user_id = $1 AND task = $2`, user, id); err != nil {
				return err
			}
		}
		_, err := tx.Exec(`UPDATE cursors SET place = $2, task = $3, seq = $4 WHERE user_id = $1`, user, at.Row, at.Task, at.Seq)
		return err
	})
}

func (d *Desk) tell(ctx context.Context, f Following, home *belay.Local) error {
	tell := d.followers[f.Kind]
	if tell == nil { // its surface is switched off
		return nil
	}
	n, err := gather(ctx, f, home)
	if err == nil && (n.Gone || len(n.Events) > 0) {
		err = guarded(func() error { return tell(ctx, n) })
	}
	if IsRefusal(err) {
		d.Log.Warn("news of a task was refused", "kind", f.Kind, "task", f.Task, "error", err)
	} else if err != nil {
		return err
	}
	if n.Gone {
		n.Unfollow()
	}
	// It needs no sync: whatever is sent because of it begins with one.
	return d.transact(ctx, false, func(tx *Tx) error {
		result, err := tx.Exec(`UPDATE follows SET seq = $5, moved = FALSE`+isFollowing+` AND seq = $6`, f.with(max(f.After, n.Now.Seq), f.After)...)
		if err != nil {
			return err
		} else if rows, _ := result.RowsAffected(); rows == 0 { // it is no longer followed, or another leader has told this
			return nil
		}
		return n.commit(tx)
	})
}

func gather(ctx context.Context, f Following, home *belay.Local) (n *News, err error) {
	n = &News{Following: f}
	if n.Now, err = home.Task(ctx, f.Task); errors.Is(err, belay.ErrNotFound) {
		n.Gone = true
		return n, nil
	} else if n.Now.Queued && n.Now.State == belay.Done { // its end is told together with the apply that is to follow
		n.Now.Seq = f.After
	} else if n.Now.Queued {
		n.Now.State = belay.Running
	}
	if err != nil || n.Now.Seq <= f.After {
		return n, err
	}
	for e, err := range home.Events(ctx, f.Task, f.After, false) {
		if err != nil || e.Seq > n.Now.Seq {
			return n, err
		}
		n.Events = append(n.Events, e)
	}
	return n, nil
}
