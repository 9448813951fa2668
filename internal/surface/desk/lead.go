package desk

import (
	"context"
	"time"

	"github.com/belay/belay/internal/store"
)

// Start lets the work begin, as soon as no other process leads.
func (d *Desk) Start() {
	d.workers.Go(func() {
		for d.life.Err() == nil {
			var err error
			if d.lead, err = store.Await(d.life, d.site, d.file+"-lead", glance); err == nil {
				d.preside()
			} else if d.life.Err() == nil {
				d.Log.Error("schedules and messages stand still", "error", err)
				bell(nil).wait(d.life, 10*glance)
			}
		}
	})
}

// preside lasts for one term: until the desk is closed or, after a long stall, another process has the lead.
func (d *Desk) preside() {
	term, end := context.WithCancel(d.life)
	defer end()
	for {
		select {
		case d.terms <- term:
		case <-term.Done():
			return
		case <-d.lead.Lost():
			d.Log.Warn("another server has taken schedules and messages over")
			_ = d.lead.Close() // it is not held
			return
		}
	}
}

// leads waits until this process does, and returns its term. That is nil if the context ends first.
func (d *Desk) leads(ctx context.Context) (term context.Context) {
	select {
	case term = <-d.terms:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil
	}
	return term
}

// Go runs a function while this process leads, and again after each failure but a refusal.
func (d *Desk) Go(name string, run func(context.Context) error) {
	d.workers.Go(func() { d.keep(d.life, name, run) })
}

func (d *Desk) keep(ctx context.Context, name string, run func(context.Context) error) {
	for failures := 1; ; failures++ {
		term := d.leads(ctx)
		if term == nil {
			return
		}
		began := time.Now()
		err := guarded(func() error {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(term, cancel)()
			return run(ctx)
		})
		switch {
		case term.Err() != nil || ctx.Err() != nil:
			continue
		case err == nil:
			return
		case IsRefusal(err):
			d.Log.Error("stopped until the server is started again", "work", name, "error", err)
			return
		case time.Since(began) > time.Minute:
			failures = 1
		}
		wait := backOff(failures, err)
		d.Log.Warn("failed, and will be tried again", "work", name, "in", wait, "error", err)
		bell(nil).wait(ctx, wait)
	}
}
