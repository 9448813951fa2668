package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/account"
)

// storing lists the routes that a user may not call once their disk is full. Their tasks stop by themselves.
var storing = []string{
	"POST " + prefix + "/tasks", "POST " + prefix + "/tasks/{id}/fork", "PUT " + prefix + "/uploads/{batch}", "POST " + prefix + "/skills/plans",
	"POST " + prefix + "/scripts/{name}", "POST " + prefix + "/schedules",
}

func (s *Server) meter(user string) func(task, model string, used belay.Usage) {
	return func(task, model string, used belay.Usage) {
		spending := account.Spending{User: user, Task: task, Model: model, Input: used.Input, Output: used.Output, Cost: orZero(used.Cost)}
		if err := s.team.Charge(context.Background(), spending); err != nil {
			s.log.Error("spending was not recorded", "user", user, "task", task, "usd", spending.Cost, "error", err)
		}
	}
}

// spent is what a user has spent in the current period.
func (s *Server) spent(ctx context.Context, m member) (float64, error) {
	from, _ := m.Quota.Span(time.Now())
	return s.team.Spent(ctx, m.ID, from)
}

// afford says why a user's task cannot take another step.
func (s *Server) afford(ctx context.Context, user string, priced bool) error {
	m, err := s.member(ctx, user)
	switch {
	case err != nil:
		return err
	case !m.welcome:
		return errors.New("your account is disabled")
	case m.Quota.Spend == 0:
		return s.checkDisk(ctx, m, 0)
	case !priced:
		return overQuota("your spending is limited, and this model's price is unknown; use another, or ask the server's owner to state it")
	}
	spent, err := s.spent(ctx, m)
	if _, renewed := m.Quota.Span(time.Now()); err == nil && spent >= m.Quota.Spend {
		return overQuota("you have spent your $%g for this %s; resume on %s, or ask an administrator for more",
			m.Quota.Spend, cmp.Or(m.Quota.Period, "month"), renewed.Format(time.DateOnly))
	}
	return cmp.Or(err, s.checkDisk(ctx, m, 0))
}

func overQuota(format string, args ...any) error {
	return refuse(http.StatusForbidden, "quota", "%s", fmt.Sprintf(format, args...))
}

func (s *Server) checkDisk(ctx context.Context, m member, coming int64) error {
	if m.Quota.Disk > 0 && coming >= m.Quota.Disk-s.diskUsed(ctx, m) {
		return overQuota("your %s of disk have no room left; remove some tasks, or ask an administrator for more", humanize.IBytes(uint64(m.Quota.Disk)))
	}
	return nil
}

// gauge is a folder's size, as it was last measured.
type gauge struct {
	sync.Mutex
	size int64
	due  time.Time
}

func (s *Server) diskUsed(ctx context.Context, m member) int64 {
	kept, _ := s.team.disks.LoadOrStore(m.ID, &gauge{})
	g := kept.(*gauge)
	g.Lock()
	defer g.Unlock()
	began := time.Now()
	if began.Before(g.due) && (m.Quota.Disk == 0 || g.size < m.Quota.Disk) { // one who has made room must not be refused
		return g.size
	}
	size, err := s.storedElsewhere(ctx, m)
	if err != nil {
		s.log.Warn("a user's disk cannot be measured", "user", m.ID, "error", err)
		return g.size
	}
	files := 0
	if s.opts.Belay.Depot == nil { // or else all that is here is a copy
		_ = filepath.WalkDir(s.team.folderOf(m.ID), func(_ string, e fs.DirEntry, err error) error {
			if files++; err == nil {
				if info, err := e.Info(); err == nil {
					size += info.Size()
				}
			}
			return nil // files come and go
		})
	}
	if g.size = size; files > 2000 || s.clustered() { // measuring a large home may take a twentieth of the time
		g.due = began.Add(min(20*time.Since(began), time.Minute))
	}
	return size
}

func (s *Server) storedElsewhere(ctx context.Context, m member) (int64, error) {
	home, err := s.homeOf(ctx, m.User)
	if err != nil {
		return 0, err
	}
	return home.Client().StoredElsewhere(ctx)
}
