package computer

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/computer/atspi"
	"github.com/belay/belay/internal/computer/x11"
	"github.com/belay/belay/internal/wait"
)

// patience is how long a program has to answer. The display itself has three times that for any one step.
const patience = 10 * time.Second

// link is the way to one desktop.
type link struct {
	x *x11.Conn
	// session tells this desktop from any earlier one.
	session string
	// dialBus reaches the programs' accessibility trees.
	dialBus func(context.Context) (net.Conn, error)
	// env is a line of shell after which programs appear on it.
	env string
}

// memory is what outlasts a driver. It has no text of any program's.
type memory struct {
	Session string
	// LastRef and LastWindow count what was named, so that no name is used twice.
	LastRef, LastWindow int
	Refs                map[string]ref
	Windows             map[x11.Window]int
	// Secrets are the fields that no view or picture shows, by key.
	Secrets map[string]secret
	// Veiled are the windows that a person has typed in, where no field could be told.
	Veiled map[x11.Window]bool
}

type driver struct {
	place act.Place
	// own is set on the user's own desktop.
	own bool

	mu sync.Mutex // for all below
	link
	memory
	bus *atspi.Bus
	// placed has the windows that arrange has seen to.
	placed map[x11.Window]bool
	// last is the window that was last acted on.
	last x11.Window
	// held is the button that is down, and clicked where and when one was last released.
	held    byte
	clicked struct {
		at   image.Point
		when time.Time
	}
	// typed has what a person has typed in each field, to be found wherever a program repeats it.
	typed map[string]string
	// redraws counts how often the screen was found to have changed.
	redraws int
}

func (d *driver) recall(saved []byte) {
	var m memory
	if json.NewDecoder(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(saved))).Decode(&m) != nil {
		m = memory{}
	}
	if d.memory, d.typed = m, map[string]string{}; m.Session != d.session {
		d.memory = memory{
			Session: d.session, LastRef: m.LastRef, LastWindow: m.LastWindow,
			Refs: map[string]ref{}, Windows: map[x11.Window]int{}, Secrets: map[string]secret{}, Veiled: map[x11.Window]bool{},
		}
	}
}

// Save encodes it, since the harness strikes what a person has typed from that, and a PIN may be in any number.
func (d *driver) Save() []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	saved, _ := json.Marshal(d.memory) // of plain types
	return base64.StdEncoding.AppendEncode(nil, saved)
}

// Close leaves the programs running, as they end with the sandbox or are the user's.
func (d *driver) Close(bool) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.x.Allow(time.Second)
	d.release()
	d.dropBus()
	_ = d.x.Close() // it may have ended already
	return nil
}

// work is what Do does for an action. It has the driver's lock.
type work func(context.Context) (act.Outcome, error)

func (d *driver) Plan(ctx context.Context, name string, raw json.RawMessage) (a act.Action, err error) {
	var args arguments
	all := tools()
	i := slices.IndexFunc(all, func(t tool) bool { return t.name == name })
	if i < 0 {
		return a, invalid("there is no tool "+name, "Find the desktop's tools with find_tools.")
	} else if err := json.Unmarshal(raw, &args); err != nil {
		return a, invalid(err.Error(), "Give the arguments that the tool's schema has.")
	}
	err = d.locked(func() (err error) {
		d.release() // a person may have left with a button down
		a, err = all[i].plan(d, ctx, args)
		return d.withView(ctx, err)
	})
	a.Host = d.own
	return a, err
}

func (d *driver) Do(ctx context.Context, a act.Action) (o act.Outcome, err error) {
	err = d.locked(func() (err error) {
		o, err = a.Handle.(work)(ctx)
		return d.withView(ctx, err)
	})
	return o, err
}

// locked runs do with the display to itself. What was read from one that has failed counts for nothing.
func (d *driver) locked(do func() error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.x.Allow(3 * patience)
	err := do()
	if d.x.Err() != nil {
		return fmt.Errorf("the display: %w (%s)", act.ErrGone, d.x.Err().Error())
	}
	return err
}

// pause waits, and lets others see the screen meanwhile. It is not for the middle of an action.
func (d *driver) pause(ctx context.Context, length time.Duration) error {
	d.mu.Unlock()
	wait.For(ctx, length)
	d.mu.Lock()
	if d.x.Allow(3 * patience); d.x.Err() != nil {
		return d.x.Err()
	}
	return ctx.Err()
}

func (d *driver) dropBus() {
	if d.bus != nil {
		_ = d.bus.Close() // it may have ended already
		d.bus = nil
	}
}
