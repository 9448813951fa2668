package accounts

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// costing makes a reply cost a dollar, at the prices below.
func costing(step modeltest.Step) modeltest.Step {
	return func(req modeltest.Request) modeltest.Answer {
		a := step(req)
		a.Output = 100
		return a
	}
}

const prices = "models:\n  " + scripted + ":\n    price: {input: 0, output: 10000}\n"

func TestSpendingHoldsARunningTreeAndOutlivesIt(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Settings(prices)
	m := newTeam(r, "")
	budget := func(usd int) {
		m.groups(object{"name": "*", "role": "viewer"}, object{"name": "staff", "role": "member", "quota": object{"spend_usd": usd}})
	}
	budget(3)
	const name = `=HYPERLINK("x"),阿达`
	ada, step := m.invite(name, "staff"), costing(rig.Bash("true"))
	r.Cast(rig.Parts{
		"lead": {costing(rig.Tool("delegate", "task", "help")), costing(modeltest.Say("Led."))},
		"help": {step, step, step, costing(modeltest.Say("Helped."))},
	})
	rig.Contains(t, run(ada.Server, belay.Blocked, object{"prompt": "free", "model": other}).Reason, "price is unknown")
	task := run(ada.Server, belay.BudgetExhausted, object{"prompt": "lead"})
	rig.Contains(t, task.Reason, "$3 for this month")
	ada.Call(200, "POST /tasks/last/resume", object{"max_cost": 1000})
	ada.Settled(task.ID, belay.BudgetExhausted)
	rig.Equal(t, len(r.Model.Requests()), 3)

	budget(6)
	ada.Call(200, "POST /tasks/last/resume", nil)
	ada.Settled(task.ID, belay.Done)
	rig.Contains(t, ada.Call(403, "POST /tasks/last/learn", nil)+ada.Call(200, "POST /models/try", object{}), `"code":"quota"`, `"ok":false`)
	ada.Call(200, "DELETE /tasks/last?force=true", nil)
	run(ada.Server, belay.BudgetExhausted, object{"prompt": "lead"})
	rig.Contains(t, ada.Call(200, "GET /me", nil), `"spent_usd":6`)

	table := func(path string) string {
		rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(m.owner.Call(200, "GET "+path, nil), "\ufeff"))).ReadAll()
		r.Check(err)
		return fmt.Sprint(rows)
	}
	rig.Contains(t, table("/admin/spending.csv"), ada.id+" '"+name+" "+task.ID+" "+scripted)
	rig.Contains(t, m.owner.Call(200, "GET /admin/spending", nil), `"task":"`+task.ID)
	rig.Contains(t, table("/admin/audit.csv"), "'"+name+" signIn link", "createToken", "createTask "+task.ID, "removeTask "+task.ID, "owner setGroups", "shareKey BELAY_API_KEY")
	rig.Lacks(t, table("/admin/audit.csv")+m.owner.Call(200, "GET /admin/keys", nil), sharedKey, ada.Token)
	page := rig.JSON[struct{ Next int }](m.owner, 200, "GET /admin/audit?limit=2", nil)
	rig.Contains(t, m.owner.Call(200, fmt.Sprint("GET /admin/audit?limit=1&before=", page.Next), nil), fmt.Sprint(`"seq":`, page.Next-1))
}

func TestAFullDiskStopsAUserUntilTheyMakeRoom(t *testing.T) {
	t.Parallel()
	m := newTeam(rig.New(t, nil), "")
	m.groups(object{"name": "*", "role": "member", "quota": object{"disk": 16 << 20}})
	ada := m.invite("Ada")
	m.Model.Add(rig.Bash("head -c 17000000 /dev/urandom > /mnt/user-data/outputs/large"))
	m.Model.Always(func(req modeltest.Request) modeltest.Answer {
		if req.Messages[0].Text == "fill" { // a cluster does not measure at every step
			return rig.Bash(fmt.Sprint("sleep 0.2; echo ", len(req.Messages)))(req)
		}
		return modeltest.Answer{Text: "Small."}
	})
	rig.Contains(t, run(ada.Server, belay.BudgetExhausted, object{"prompt": "fill"}).Reason, "16 MiB of disk")
	rig.Contains(t, ada.Call(403, "POST /tasks", object{"prompt": "more"}), `"code":"quota"`)
	ada.Call(403, "PUT /uploads/a?name=a", "a")
	ada.Call(200, "DELETE /tasks/last?force=true", nil)
	run(ada.Server, belay.Done, object{"prompt": "more"})
}

func TestDisablingAUserEndsAllThatTheyHave(t *testing.T) {
	t.Parallel()
	m := newTeam(rig.New(t, nil), "")
	m.groups(object{"name": "admins", "role": "admin"}, object{"name": "*", "role": "member", "quota": object{"running": 1}})
	m.Model.Always(rig.Hang)
	ada, boss := m.invite("Ada"), m.invite("Boss", "admins")
	first, second := ada.Submit("first"), ada.Submit("second")
	m.Until("the first task runs", func() bool { return len(m.Asked("first")) == 1 })
	guest := m.as(rig.JSON[made](ada.Server, 201, "POST /tasks/"+first.ID+"/shares", nil).Secret)
	streams := []*rig.Stream{ada.Watch("/inbox"), guest.Watch("/tasks/" + first.ID + "/events?until=never")}
	rig.Equal(t, rig.JSON[belay.Task](ada.Server, 200, "GET /tasks/"+second.ID, nil).Queued, true)

	boss.Call(422, "PATCH /admin/users/"+boss.id, object{"disabled": true})
	boss.Call(422, "PUT /admin/groups", object{"groups": []object{}})
	boss.Call(404, "PATCH /admin/users/nobody", object{"disabled": true})
	rig.Contains(t, boss.Call(200, "PATCH /admin/users/"+ada.id, object{"disabled": true}), `"disabled":true`)
	<-m.Asked("first")[0].Context.Done()
	for _, stream := range streams {
		ends(t, stream)
	}
	boss.Call(200, "PATCH /admin/users/"+ada.id, object{"disabled": false})
	ada.Call(401, "GET /me", nil)
	guest.Call(401, "GET /me", nil)
	ada.browser.fetch(401, "GET /me", "")

	boss.Call(403, "POST /admin/users/"+ada.id+"/link", nil)
	ada.browser.visit(rig.JSON[made](m.owner, 200, "POST /admin/users/"+ada.id+"/link", nil).Link)
	back := m.as(ada.browser.token())
	back.Settled(first.ID, belay.Cancelled)
	back.Settled(second.ID, belay.Cancelled)
	rig.Equal(t, len(m.Asked("second")), 0)

	m.groups(object{"name": "*", "role": "viewer"})
	back.Call(403, "POST /tasks", object{"prompt": "more"})
	boss.Call(403, "GET /admin/users", nil)
}

func TestAUsersTaskGoesOnAfterARestart(t *testing.T) {
	t.Parallel()
	m := newTeam(rig.New(t, nil), "")
	m.Model.Add(rig.Hang, modeltest.Say("Done."))
	ada := m.invite("Ada")
	task := ada.Submit("go")
	m.Until("it runs", func() bool { return len(m.Model.Requests()) == 1 })
	m.owner.Stop()
	m.owner = m.Serve()
	m.Until("it goes on with nobody there", func() bool { return len(m.Model.Requests()) == 2 })
	m.as(ada.Token).Settled(task.ID, belay.Done)

	m.owner.Call(204, "DELETE /admin/keys/BELAY_API_KEY", nil)
	m.as(ada.Token).Call(422, "POST /tasks", object{"prompt": "go", "model": scripted})
	m.owner.Call(422, "PUT /admin/keys/PATH", object{"value": "any"})
}

func TestAWrongTeamFileStopsTheServer(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	for text, cause := range map[string]string{
		"folders: " + r.Home:                                "Belay's own files",
		"\ufefffolder: x\r\n":                               `line 1: there is no setting "folder"; did you mean "folders"?`,
		"oidc: {issuer: 'http://id.example', client_id: a}": "https://",
		"github: {client_id: a, client_secret_env: UNSET}":  "github.client_secret_env",
	} {
		r.Write("../belay/team.yaml", text)
		rig.Contains(t, r.Belay(2, "serve", "--listen", "127.0.0.1:0").Stderr, cause)
	}
}
