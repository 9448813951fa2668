package belay

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/belay/belay/internal/engine"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/project"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/timetable"
)

// ErrNoSchedule says that no schedule has a name.
var ErrNoSchedule = timetable.ErrNotFound

// maxScheduledText is the limit of a schedule's prompt, which is kept in the database.
const maxScheduledText = 64 << 10

// ScheduleRequest describes a task that a server is to start again and again.
type ScheduleRequest struct {
	Name string
	// Cron is a cron expression, and Zone the time zone that it is read in, if not UTC.
	Cron, Zone string
	// To names a chat channel for the results.
	To string
	// Request's uploads are copied now, and its Key and Space do not count. Without a Dir, each run gets a folder of its own,
	// which is filled from the Repository if there is one.
	Request
	Repository string
	// Replace lets it take the place of a schedule with that name.
	Replace bool
}

// OwnZone names this machine's time zone, for a ScheduleRequest.
func OwnZone() string { return timetable.OwnZone() }

// Scheduled is a schedule, and how it stands.
type Scheduled struct {
	timetable.Entry
	// Runs has the latest first. A list of schedules has only that.
	Runs []ScheduledRun `json:"runs" nullable:"false"`
}

// ScheduledRun is one time that a schedule has come due.
type ScheduledRun struct {
	timetable.Run
	// State is its task's, unless that has been removed. One that is queued counts as running.
	State    Status `json:"state,omitempty"`
	Verified bool   `json:"verified,omitempty"`
}

// Over reports whether the next run may begin: this one goes on neither by itself nor at a person's word.
func (r ScheduledRun) Over() bool {
	return !r.Unstarted() && r.State != Running && r.State != NeedsInput && r.State != Paused
}

func (c *Local) timetable() timetable.Table { return timetable.Table{DB: c.journal.DB()} }

// AddSchedule stores a schedule. Only a server runs it.
func (c *Local) AddSchedule(ctx context.Context, req ScheduleRequest, w Watcher) (Scheduled, error) {
	name := strings.ToLower(strings.TrimSpace(req.Name))
	clock, err := timetable.ParseClock(req.Cron, req.Zone)
	if err = errors.Join(checkScheduleName(name), err); err != nil {
		return Scheduled{}, invalid(err)
	}
	dir, err := c.rehearse(ctx, req, w)
	if err != nil {
		return Scheduled{}, invalid(err)
	}
	files, err := timetable.ReadFiles(req.Uploads)
	if err != nil {
		return Scheduled{}, invalid(err)
	}
	redact := c.engine.Redactor()
	req.Verify, req.Review = engine.RedactAll(redact, req.Verify), engine.RedactAll(redact, req.Review)
	plan := timetable.Plan{
		Cron: strings.Join(strings.Fields(req.Cron), " "), Zone: clock.Zone.String(), To: strings.TrimSpace(req.To), Prompt: redact(req.Prompt),
		Dir: Path(dir), Repository: strings.TrimSpace(req.Repository), Agent: req.Agent, Files: slices.Sorted(maps.Keys(files)),
	}
	if plan.Terms, err = json.Marshal(wired(req.Terms)); err == nil {
		err = c.timetable().Put(ctx, name, plan, files, clock.Next(time.Now()), req.Replace)
		c.journal.Nudge(journal.Timetable)
	}
	if errors.As(err, new(timetable.Refused)) {
		return Scheduled{}, invalid(err)
	} else if err != nil {
		return Scheduled{}, engine.Explain(err)
	}
	return c.Scheduled(ctx, name)
}

func checkScheduleName(name string) error {
	odd := func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && r != '-' && r != '_'
	}
	if name == "" || len([]rune(name)) > 64 || name[0] == '-' || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%.80q is no name for a schedule; use up to 64 letters, digits, - and _, as in nightly-tests", name)
	}
	return nil
}

// rehearse refuses now what would keep each run from starting, and returns the working folder's full path.
func (c *Local) rehearse(ctx context.Context, req ScheduleRequest, w Watcher) (dir string, err error) {
	root, rel := "", "."
	switch {
	case len(req.Prompt) > maxScheduledText || len(req.To) > 200:
		return "", fmt.Errorf("a schedule's prompt may have %d KiB, and its channel 200 bytes; give the bulk of it as a file, with --upload", maxScheduledText>>10)
	case req.Dir != "" && req.Repository != "":
		return "", errors.New("give a folder or a repository, and not both")
	case req.Dir != "":
		root, rel, err = project.Locate(req.Dir)
		dir = filepath.Join(root, rel)
	default:
		if root, err = c.OwnFolder(ctx, "", false); err == nil {
			defer func() { _ = os.Remove(root) }() // it is empty
		}
		if req.Repository != "" {
			_, _, bad := c.engine.Locate(req.Repository)
			err = cmp.Or(err, bad)
		}
	}
	if err = cmp.Or(checkText("prompt", req.Prompt), err); err != nil {
		return "", err
	} else if (req.Apply != nil && *req.Apply || req.Mode == Live) && (dir == "" || c.copies().Holds(root)) {
		return "", errors.New("a schedule can apply its changes only to a folder of the machine that runs it")
	}
	e, usual, err := c.usualTerms(ctx, root, w)
	if err != nil {
		return "", err
	}
	terms, err := req.over(usual, Path(root), Path(rel))
	if err != nil {
		return "", err
	}
	terms.Model = cmp.Or(terms.Model, task.NoModel) // the server picks one, by its own keys
	if agents, _ := c.Agents(root); req.Agent != "" && req.Repository == "" && !slices.ContainsFunc(agents, func(a NamedAgent) bool { return strings.EqualFold(a.Name, req.Agent) }) {
		return "", fmt.Errorf("there is no agent named %.80q", req.Agent)
	}
	return dir, cmp.Or(e.CheckTerms(terms), e.Vet(ctx, terms, w.warn))
}

// Schedules lists the schedules by name, each with its latest run.
func (c *Local) Schedules(ctx context.Context) ([]Scheduled, error) {
	entries, err := c.timetable().List(ctx)
	list := make([]Scheduled, len(entries))
	for i, e := range entries {
		if list[i], err = c.withRuns(ctx, e, 1); err != nil {
			return nil, err
		}
	}
	return list, err
}

// Scheduled describes one schedule, with its last runs.
func (c *Local) Scheduled(ctx context.Context, name string) (Scheduled, error) {
	return c.changeSchedule(ctx, name, func(Scheduled) error { return nil })
}

func (c *Local) withRuns(ctx context.Context, e timetable.Entry, limit int) (Scheduled, error) {
	runs, err := c.timetable().Runs(ctx, e.ID, limit)
	s := Scheduled{e, make([]ScheduledRun, len(runs))}
	for i, r := range runs {
		if s.Runs[i].Run = r; r.Task == "" {
			continue
		}
		t, _ := c.journal.Summary(ctx, r.Task) // one that is gone or cannot be read has no state
		if s.Runs[i].State, s.Runs[i].Verified = t.State, t.Verified; t.Queued {
			s.Runs[i].State = Running
		}
	}
	return s, cmp.Or(err, ctx.Err())
}

// changeSchedule returns a schedule as it is after a change or, if that has removed it, as it was.
func (c *Local) changeSchedule(ctx context.Context, name string, change func(Scheduled) error) (s Scheduled, err error) {
	e, err := c.timetable().Get(ctx, strings.TrimSpace(name))
	if errors.Is(err, ErrNoSchedule) {
		return s, invalid(err)
	} else if err != nil {
		return s, err
	}
	if s, err = c.withRuns(ctx, e, 1); err == nil {
		err = engine.Explain(change(s))
		c.journal.Nudge(journal.Timetable)
	}
	if err == nil {
		e, err = c.timetable().Get(ctx, e.ID)
	}
	if errors.Is(err, ErrNoSchedule) {
		return s, nil
	} else if err != nil {
		return s, err
	}
	return c.withRuns(ctx, e, timetable.Kept)
}

// RunSchedule has a server start a run now, even if the schedule is paused. Its times stay as they are.
func (c *Local) RunSchedule(ctx context.Context, name string) (Scheduled, error) {
	return c.changeSchedule(ctx, name, func(s Scheduled) error {
		switch last := s.Last(); {
		case s.Free():
			return c.timetable().Begin(ctx, timetable.Run{Schedule: s.ID, Number: last.Number + 1, Due: time.Now(), ByHand: true}, time.Time{})
		case last.Unstarted():
			return nil
		default:
			return invalid(fmt.Errorf("runs do not overlap, and the last one is not over: task %s is %s; see it through, or end it with `belay cancel %[1]s`", last.Task, last.State))
		}
	})
}

// Last returns the latest run, or the zero value.
func (s Scheduled) Last() (r ScheduledRun) {
	if len(s.Runs) > 0 {
		r = s.Runs[0]
	}
	return r
}

// Free reports whether no run is under way.
func (s Scheduled) Free() bool { return len(s.Runs) == 0 || s.Runs[0].Over() }

// PauseSchedule keeps a schedule from coming due. A run that is under way goes on.
func (c *Local) PauseSchedule(ctx context.Context, name string) (Scheduled, error) {
	return c.changeSchedule(ctx, name, func(s Scheduled) error { return c.timetable().Pause(ctx, s.ID) })
}

// ResumeSchedule ends a pause. The times that have passed in it are not made up for.
func (c *Local) ResumeSchedule(ctx context.Context, name string) (Scheduled, error) {
	return c.changeSchedule(ctx, name, func(s Scheduled) error {
		clock, err := timetable.ParseClock(s.Cron, s.Zone)
		if err != nil {
			return err
		}
		return c.timetable().Resume(ctx, s.ID, clock.Next(time.Now()))
	})
}

// RemoveSchedule deletes a schedule, and leaves its tasks as they are.
func (c *Local) RemoveSchedule(ctx context.Context, name string) (Scheduled, error) {
	return c.changeSchedule(ctx, name, func(s Scheduled) error { return c.timetable().Remove(ctx, s.ID) })
}
