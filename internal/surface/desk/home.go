package desk

import (
	"context"
	"sync"

	"github.com/belay/belay"
)

// Chore is work in one user's home. It checks no rights, so it leaves to an Actor all that the user would do.
type Chore func(ctx context.Context, user string, home *belay.Local) error

// InEachHome is Go for work that is done in each home, while that is open.
func (d *Desk) InEachHome(name string, chore Chore) { d.chores[name] = chore }

// Attend does the chores of a user's home, until leave is called or the desk is closed.
func (d *Desk) Attend(user string, home *belay.Local) (leave func()) {
	ctx, cancel := context.WithCancel(d.life)
	var working sync.WaitGroup
	working.Go(func() {
		if d.leads(ctx) != nil {
			for name, chore := range d.chores {
				working.Go(func() {
					d.keep(ctx, name+" of "+user, func(ctx context.Context) error { return chore(ctx, user, home) })
				})
			}
		}
	})
	leave = func() { cancel(); working.Wait() }
	d.attendants.Store(user, leave)
	return leave
}
