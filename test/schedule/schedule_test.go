package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	journal = "journal.db"
	ledger  = "team/desk.db"
	// never is a time that does not come while a test runs.
	never = "0 0 29 feb *"
)

func alter(r *rig.Rig, file, statement string) {
	r.T.Helper()
	if rig.Database != "" {
		r.SQL(file, statement)
		return
	}
	db, err := store.Connect(filepath.Join(r.BelayHome, "data", file))
	r.Check(err)
	_, err = db.Exec(statement)
	r.Check(errors.Join(err, db.Close()))
}

// holdUp makes the writes to a table fail, where a condition holds.
func holdUp(r *rig.Rig, file, writes, when string) (release func()) {
	action, drop := "WHEN "+when+" BEGIN SELECT RAISE(ABORT, 'held up'); END", "DROP TRIGGER stop"
	if rig.Database != "" {
		alter(r, file, "CREATE FUNCTION stop() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''held up''; END'")
		action, drop = "FOR EACH ROW WHEN ("+when+") EXECUTE FUNCTION stop()", "DROP FUNCTION stop CASCADE"
	}
	alter(r, file, "CREATE TRIGGER stop BEFORE "+writes+" "+action)
	return func() { alter(r, file, drop) }
}

// miss makes a schedule one that came due twenty years ago, and several times since.
func miss(r *rig.Rig, name string) {
	alter(r, journal, fmt.Sprintf(`UPDATE schedules SET next = %d WHERE name = '%s' AND next IS NOT NULL`, time.Now().AddDate(-20, 0, 0).Unix(), name))
}

func show(r *rig.Rig, name string) (s belay.Scheduled) {
	r.T.Helper()
	r.Check(json.Unmarshal([]byte(r.Belay(0, "schedule", "show", name, "--json").Stdout), &s))
	return s
}

// reached waits until a schedule's latest run has a number and a state, which is "" if it did not start.
func reached(r *rig.Rig, s *rig.Server, name string, number int64, state belay.Status) (run belay.ScheduledRun) {
	r.T.Helper()
	r.Until(fmt.Sprint("run ", number, " of ", name, " is ", state), func() bool {
		run = rig.JSON[belay.Scheduled](s, 200, "GET /schedules/"+url.PathEscape(name), nil).Last()
		return run.Number == number && !run.Unstarted() && run.State == state
	})
	return run
}

func serve(r *rig.Rig) *rig.Server { return r.Serve("--rate", "10000") }

func tasks(s *rig.Server) []belay.Task {
	return rig.JSON[struct{ Tasks []belay.Task }](s, 200, "GET /tasks", nil).Tasks
}

// looked returns once the server has looked at all schedules anew.
func looked(r *rig.Rig, s *rig.Server) {
	r.T.Helper()
	s.Call(201, "POST /schedules", rig.Object{"name": "probe", "cron": never, "prompt": "-", "repository": "file:///nowhere"})
	miss(r, "probe")
	reached(r, s, "probe", 1, "")
	s.Call(200, "DELETE /schedules/probe", nil)
}

func TestAScheduleAddedWithNoServerRunsOnceForAllThatItMissed(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, map[string]string{"a.txt": "a\n", "../data/in.csv": "1,2\n", "../data/empty": ""})
	out := r.Belay(0, "schedule", "add", "Nächtlich", never, "copy it", "--zone", "Asia/Tokyo", "--verify", "test -s b.txt", "--max-time", "5m", "--memory", "1GiB",
		"--protect", "a.txt", "--upload", "../data", "--apply")
	rig.Contains(t, out.Stdout, "nächtlich", "Asia/Tokyo", "-02-29 00:00 JST", "verify: test -s b.txt", "max-time: 5m", "data/in.csv")
	rig.Contains(t, out.Stderr, "No server is running", "`belay serve`")
	r.Sh("rm -r ../data")
	miss(r, "nächtlich")
	rig.Contains(t, r.Belay(0, "schedule", "ls").Stdout, "overdue")

	r.Model.Add(rig.Bash("cat /mnt/user-data/uploads/data/{in.csv,empty} > b.txt"), modeltest.Say("Copied."))
	s := serve(r)
	run := reached(r, s, "nächtlich", 1, belay.Done)
	rig.Equal(t, r.Read("b.txt"), "1,2\n")
	made := r.Show()
	if made.ID != run.Task || !made.Verified || made.Goal.Budget.Time != 5*time.Minute || made.Limits.Memory != 1<<30 || !slices.Equal(made.Goal.Protect, []string{"a.txt"}) {
		t.Errorf("the run's task is %+v", made)
	}
	looked(r, s)
	if now := show(r, "NÄCHTLICH"); len(now.Runs) != 1 || !now.Next.After(time.Now()) || len(tasks(s)) != 1 {
		t.Errorf("after its run, the schedule is %+v", now)
	}
	alter(r, journal, `UPDATE schedule_runs SET task = ''`) // as in a backup from just before
	rig.Equal(t, reached(r, s, "nächtlich", 1, belay.Done).Task, run.Task)
	rig.Equal(t, r.Belay(0, "schedule", "ls").Stderr, "")
	rig.Contains(t, s.Call(200, "GET /admin/audit", nil), `"action":"createTask","subject":"`+run.Task, "(via schedule nächtlich)")
	r.Belay(0, "schedule", "rm", "nächtlich")
	rig.Contains(t, r.Belay(2, "schedule", "show", "nächtlich").Stderr, "no such schedule")
	rig.Equal(t, len(tasks(s)), 1)
}

func TestRunsDoNotOverlapAndAPauseIsNotMadeUpFor(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Model.Add(rig.Tool("ask", "question", "Which?"), modeltest.Say("First."), modeltest.Say("Second."), modeltest.Say("Third."))
	r.Belay(0, "schedule", "add", "job", never, "go", "--no-folder")
	for range 2 {
		rig.Contains(t, r.Belay(0, "schedule", "run", "job").Stderr, "waits for the server")
	}
	s := serve(r)
	first := reached(r, s, "job", 1, belay.NeedsInput)
	miss(r, "job")
	looked(r, s)
	rig.Contains(t, r.Belay(2, "schedule", "run", "job").Stderr, "do not overlap", first.Task)
	rig.Contains(t, r.Belay(0, "schedule", "show", "job").Stdout, "it waits for task "+first.Task)
	r.Belay(0, "send", first.Task, "that one")
	reached(r, s, "job", 2, belay.Done)

	r.Belay(0, "schedule", "pause", "job")
	r.Belay(0, "schedule", "add", "job", "* * * * *", "go on", "--no-folder", "--replace")
	if paused := show(r, "job"); !paused.Paused || len(paused.Runs) != 2 {
		t.Errorf("after it was replaced, it is %+v", paused)
	}
	id := strings.TrimSpace(r.Belay(0, "schedule", "run", "job").Stdout)
	rig.Equal(t, reached(r, s, "job", 3, belay.Done).Task, id)
	rig.Contains(t, r.Told(-1), "go on")
	s.Stop()
	before := time.Now()
	r.Belay(0, "schedule", "resume", "job")
	if next := show(r, "job").Next; !next.After(before) || next.After(time.Now().Add(time.Minute)) {
		t.Errorf("it is due at %v", next)
	}
}

// A trigger makes one write fail, and there the server is killed.
func TestAKillAtEachBoundaryMakesOneTask(t *testing.T) {
	t.Parallel()
	for name, at := range map[string][3]string{
		"run":     {journal, "UPDATE ON schedules", fmt.Sprint("NEW.next > ", time.Now().Unix())},
		"input":   {ledger, "INSERT ON ledger", "TRUE"},
		"record":  {journal, "UPDATE ON schedule_runs", "TRUE"},
		"receipt": {ledger, "UPDATE ON ledger", "NEW.state = 'done'"},
		"apply":   {journal, "INSERT ON events", "NEW.type IN ('applying', 'warned')"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := rig.New(t, nil)
			r.Model.Add(rig.Tool("write", "path", "made", "content", "x"), modeltest.Say("Done."))
			s := serve(r)
			s.Call(201, "POST /schedules", rig.Object{"name": "job", "cron": never, "prompt": "go", "dir": r.Project, "apply": true})
			release := holdUp(r, at[0], at[1], at[2])
			miss(r, "job")
			r.Until("the server is there", func() bool { return strings.Contains(s.Output().Stderr, "held up") })
			if name == "record" || name == "receipt" { // so that no reply of the model is lost
				r.Until("the task is done", func() bool { list := tasks(s); return len(list) == 1 && list[0].State == belay.Done })
			}
			r.Check(s.Process.Process.Kill())
			s.Wait(-1)
			release()

			s = serve(r)
			run := reached(r, s, "job", 1, belay.Done)
			r.Until("the ledger is empty", func() bool { return !strings.Contains(s.Call(200, "GET /deliveries", nil), "schedule") })
			if list := tasks(s); len(list) != 1 || list[0].ID != run.Task || r.Read("made") != "x" {
				t.Errorf("the tasks are %+v", list)
			}
		})
	}
}

func TestWhatCouldNeverRunIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Belay(0, "schedule", "add", "job", "@daily", "go")
	for want, args := range map[string][]string{
		"already":                {"JOB", "@daily", "go"},
		"no name":                {"a b", "@daily", "go"},
		"needs 5 fields":         {"x", "every day", "go"},
		"in quotes":              {"x", "0", "9", "go"},
		"no time zone":           {"x", "@daily", "go", "--zone", "UTC+2"},
		"prompt is empty":        {"x", "@daily", " "},
		"no command":             {"x", "@daily", "go", "--verify", " "},
		"nowhere":                {"x", "@daily", "go", "--model", "nowhere/x"},
		"no agent":               {"x", "@daily", "go", "--agent", "nobody"},
		"cannot upload":          {"x", "@daily", "go", "--upload", "absent"},
		"no git URL":             {"x", "@daily", "go", "--repository", "somewhere"},
		"only to a folder":       {"x", "@daily", "go", "--no-folder", "--apply"},
		"prompt may have 64 KiB": {"x", "@daily", strings.Repeat("a", 65<<10)},
	} {
		rig.Contains(t, r.Belay(2, append([]string{"schedule", "add"}, args...)...).Stderr, want)
	}
	rig.Equal(t, strings.Count(r.Belay(0, "schedule", "--json").Stdout, `"cron"`), 1)
}

func TestAUsersScheduleHasTheirRightsAsTheyAreAtEachRun(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, map[string]string{"a.txt": "sent\n"})
	owner := serve(r)
	owner.Call(204, "PUT /admin/keys/BELAY_API_KEY", rig.Object{"value": "test-key"})
	ann := owner.Invite("Ann")
	id := rig.JSON[struct{ User string }](ann, 200, "GET /me", nil).User
	job := func(more rig.Object) rig.Object {
		more["name"], more["cron"], more["prompt"] = "job", never, "go"
		return more
	}
	ann.Call(403, "POST /schedules", job(rig.Object{"dir": r.Project}))
	ann.Call(403, "POST /schedules", job(rig.Object{"sandbox": "none"}))
	ann.Call(403, "POST /schedules", job(rig.Object{"to": "telegram:1"}))

	// From her own machine, the folder is sent, and stays when its last task goes.
	r.Env = append(r.Env, "BELAY_SERVER="+owner.URL, "BELAY_TOKEN="+ann.Token)
	r.Model.Add(modeltest.Say("One."), rig.Tool("read", "path", "a.txt"), modeltest.Say("Two."))
	out := r.Belay(0, "schedule", "add", "job", never, "go", "--max-time", "5m")
	rig.Contains(t, out.Stdout, r.Project)
	rig.Lacks(t, out.Stderr, "No server")
	owner.Call(404, "GET /schedules/job", nil)
	for number := range int64(2) {
		r.Belay(0, "schedule", "run", "job")
		r.Belay(0, "rm", ann.Settled(reached(r, ann, "job", number+1, belay.Done).Task, belay.Done).ID)
	}
	rig.Contains(t, r.Told(-1), "sent")
	rig.Contains(t, r.Belay(2, "schedule", "pause", "other").Stderr, "no such schedule")

	owner.Call(200, "PUT /admin/groups", rig.Object{"groups": []rig.Object{{"name": "*", "role": "viewer"}}})
	ann.Call(403, "POST /schedules/job/run", nil)
	alter(r, "team/users/"+id+"/data/"+journal, `UPDATE schedules SET next = 1`)
	rig.Contains(t, reached(r, ann, "job", 3, "").Error, "your role is viewer")
	r.Until("it is shown", func() bool { return strings.Contains(ann.Call(200, "GET /deliveries", nil), `"state":"refused"`) })
	rig.Contains(t, owner.Call(200, "GET /metrics", nil), `belay_ledger_refused{kind="schedule"} 1`)
}

func TestSchedulesGoOnAsSoonAsTheirUserIsLetInAgain(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	owner := serve(r)
	owner.Call(204, "PUT /admin/keys/BELAY_API_KEY", rig.Object{"value": "test-key"})
	ann := owner.Invite("Ann")
	id := rig.JSON[struct{ User string }](ann, 200, "GET /me", nil).User
	ann.Call(201, "POST /schedules", rig.Object{"name": "job", "cron": never, "prompt": "go"})
	owner.Call(200, "PATCH /admin/users/"+id, rig.Object{"disabled": true})
	alter(r, "team/users/"+id+"/data/"+journal, `UPDATE schedules SET next = 1`)
	looked(r, owner)
	rig.Equal(t, len(r.Model.Requests()), 0)
	r.Model.Always(modeltest.Say("Done."))
	owner.Call(200, "PATCH /admin/users/"+id, rig.Object{"disabled": false})
	r.Until("her schedule has run", func() bool { return len(r.Model.Requests()) > 0 })
}

func TestAServerActsOnTheApplySetting(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Settings("apply: true")
	s := serve(r)
	run := func(file string, terms rig.Object) belay.Task {
		r.Model.Add(rig.Tool("write", "path", file, "content", "x"), modeltest.Say("Done."))
		terms["prompt"] = "go"
		return s.Settled(rig.JSON[belay.Task](s, 201, "POST /tasks", terms).ID, belay.Done)
	}
	applied := run("plain", rig.Object{"dir": r.Project})
	rig.Equal(t, r.Read("plain"), "x")
	s.Call(200, "POST /tasks/"+applied.ID+"/unapply", nil)
	rig.Equal(t, s.Settled(applied.ID, belay.Done).Queued, false)
	rig.Contains(t, fmt.Sprint(run(".envrc", rig.Object{"dir": r.Project}).Warnings), "It was not applied", "need your yes")
	run("declined", rig.Object{"dir": r.Project, "apply": false})
	rig.Equal(t, len(run("own", rig.Object{}).Changes), 1)
	rig.Equal(t, r.Sh("ls -A"), "")
}

func TestNoKeyIsStoredWithASchedule(t *testing.T) {
	t.Parallel()
	const key = "the-providers-key-0123456789"
	r := rig.New(t, nil)
	r.Env = append(r.Env, "OPENAI_API_KEY="+key)
	r.Belay(0, "schedule", "add", "keyed", never, "use "+key, "--verify", "grep "+key+" log", "--review", "it has "+key)
	stored := r.Belay(0, "schedule", "show", "keyed", "--json").Stdout
	rig.Lacks(t, stored, key)
	rig.Equal(t, strings.Count(stored, "[OPENAI_API_KEY]"), 3)

	r.Belay(0, "schedule", "add", "unchecked", never, "go", "--no-verify")
	terms, err := show(r, "unchecked").RunTerms()
	if r.Check(err); terms.Verify == nil {
		t.Error("its runs would get the project's checks")
	}
}
