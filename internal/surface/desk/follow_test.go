package desk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
)

// stage has a home whose tasks never run, and keeps what a desk is told of them.
type stage struct {
	*testing.T
	home *belay.Local
	opts belay.Options
	dir  string

	mu   sync.Mutex
	told map[string][]int64 // by task: the events whose effects were committed, and -1 for its removal
}

func newStage(t *testing.T) *stage {
	s := &stage{T: t, dir: t.TempDir(), told: map[string][]int64{}}
	s.opts = belay.Options{Home: t.TempDir(), Environ: []string{"HOME=" + t.TempDir(), "BELAY_MODEL=openai-compatible/none", "BELAY_BASE_URL=http://127.0.0.1:1", "BELAY_SANDBOX=none"}}
	s.home = s.client()
	return s
}

func (s *stage) client() *belay.Local {
	c, err := belay.Open(s.Context(), s.opts)
	check(s, err)
	s.Cleanup(func() { check(s, c.Close()) })
	return c
}

func (s *stage) desk(before func(*News) error) *Desk {
	d := open(s, s.dir)
	d.OnNews("k", func(_ context.Context, n *News) error {
		n.Then(func(*Tx) error {
			s.mu.Lock()
			defer s.mu.Unlock()
			for _, e := range n.Events {
				s.told[n.Task] = append(s.told[n.Task], e.Seq)
			}
			if n.Gone {
				s.told[n.Task] = append(s.told[n.Task], -1)
			}
			return nil
		})
		return before(n)
	})
	d.Attend("ann", s.home)
	d.Start()
	return d
}

func (s *stage) followed(d *Desk) belay.Task {
	t, err := s.home.Submit(s.Context(), belay.Request{Prompt: "go", Dir: s.TempDir()}, belay.Order{})
	check(s, err)
	check(s, d.Tx(s.Context(), func(tx *Tx) error { return tx.Follow(Following{Kind: "k", User: "ann", Task: t.ID}) }))
	return t
}

// expect waits until each of a task's events has been told, once and in order.
func (s *stage) expect(t belay.Task, err error, more ...int64) {
	s.Helper()
	check(s, err)
	var got, want []int64
	for seq := range t.Seq {
		want = append(want, seq+1)
	}
	want = append(want, more...)
	until(s, "all is told", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		got = slices.Clone(s.told[t.ID])
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		s.Fatalf("told %v, want %v", got, want)
	}
}

func TestEachEventIsToldOnceWhoeverMovesTheTask(t *testing.T) {
	t.Parallel()
	s, ctx, calls, stops := newStage(t), t.Context(), 0, 0
	d := s.desk(func(n *News) error {
		if calls++; calls == 1 {
			return errors.New("not now")
		} else if n.Stopped() {
			stops++
		}
		return nil
	})
	task := s.followed(d)
	s.expect(task, nil)
	other := s.client() // as another process would
	s.expect(other.Send(ctx, task.ID, "more"))
	s.expect(other.Cancel(ctx, task.ID))
	if check(t, d.Close()); stops != 1 {
		t.Errorf("it has stopped %d times", stops)
	}

	task, err := other.Send(ctx, task.ID, "while no desk is open")
	s.desk(func(*News) error { return nil })
	s.expect(task, err)
	_, err = other.Remove(ctx, task.ID, true)
	s.expect(task, err, -1)
}

func TestOldTasksAreNotLookedAt(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	d := s.desk(func(*News) error { return nil })
	var tasks []belay.Task
	for range 20 {
		tasks = append(tasks, s.followed(d))
	}
	for _, task := range tasks {
		s.expect(task, nil)
	}
	check(t, d.Close())

	d = open(t, s.dir)
	check(t, d.survey(t.Context(), "ann", s.home, nil))
	_, err := d.DB.Exec(`UPDATE follows SET moved = FALSE, seq = 0`) // so any that is looked at again is marked
	check(t, err)
	_, err = s.home.Send(t.Context(), tasks[7].ID, "more")
	check(t, errors.Join(err, d.survey(t.Context(), "ann", s.home, nil)))
	moved, err := store.Query(t.Context(), d.DB, store.Alone[string], `SELECT task FROM follows WHERE moved`)
	if check(t, err); fmt.Sprint(moved) != "["+tasks[7].ID+"]" {
		t.Errorf("these are marked: %v", moved)
	}
}
