package blob

import (
	"context"
	"database/sql"
	"slices"
	"sync"
)

// mostHeld bounds the blobs that wait in memory. Further ones are written at once.
const mostHeld = 16

// Rows are small blobs of one task.
type Rows struct {
	Task    string
	Digests []string
	Data    [][]byte
}

// Insert writes the rows.
func (r Rows) Insert(ctx context.Context, tx *sql.Tx) (err error) {
	for i := 0; i < len(r.Data) && err == nil; i++ {
		_, err = tx.ExecContext(ctx, insert, r.Task, r.Digests[i], r.Data[i])
	}
	return err
}

// held is what a Store has yet to write.
type held struct {
	mu      sync.Mutex
	holding bool
	rows    Rows
}

// Hold has Put keep small blobs back until release is called, so that they need no commit
// but that of the events that name them. Only this Store can read them until its Commit.
func (s *Store) Hold() (release func()) {
	set := func(holding bool) {
		s.held.mu.Lock()
		defer s.held.mu.Unlock()
		s.held.holding = holding
	}
	set(true)
	return func() { set(false) }
}

// Commit has write store the blobs that were held back. They stay held if that fails. A nil Store has none.
func (s *Store) Commit(write func(Rows) error) error {
	if s == nil {
		return write(Rows{})
	}
	s.held.mu.Lock()
	defer s.held.mu.Unlock()
	s.held.rows.Task = s.task
	err := write(s.held.rows)
	if err == nil {
		s.held.rows = Rows{}
	}
	return err
}

func (h *held) keep(digest string, data []byte) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.holding || len(h.rows.Data) == mostHeld {
		return false
	} else if !slices.Contains(h.rows.Digests, digest) {
		h.rows.Digests, h.rows.Data = append(h.rows.Digests, digest), append(h.rows.Data, data)
	}
	return true
}

func (h *held) find(digest string) (data []byte, ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if i := slices.Index(h.rows.Digests, digest); i >= 0 {
		return h.rows.Data[i], true
	}
	return nil, false
}
