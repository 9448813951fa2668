package home

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// Kept homes have these in them, so none may change.
const (
	recordFile  = "../record.json"
	exportFile  = "../exported.tar.gz"
	secretValue = "not-a-real-secret"
	// large is the content of a file that is too large for a row.
	largeLine, largeLines = "0123456789abcdef\n", 20_000
)

// record is what the program that wrote a home has said of it.
type record struct {
	// Tasks has the ids by the first word of each prompt.
	Tasks map[string]string
	// Exported is the task that is only in exportFile, if the program could write one.
	Exported string
	// Commands has the output of command lines, and Routes the owner's answers.
	Commands, Routes map[string]string
	// Member is a user of the server, and MemberRoutes has their answers.
	Member       string
	MemberRoutes map[string]string
}

// write fills a home with each kind of data that the program can store.
func write(r *rig.Rig) {
	r.Write("greeting.txt", "Helo\n")
	r.Write("notes.txt", "one\n")
	r.Write("obsolete.txt", "gone soon\n")
	r.Write(".gitignore", "cache/\n")
	r.Write(".belay/config.yaml", "lease: 5m\n")
	r.Write("../sales.csv", "region,total\nnorth,12\n")
	r.Write("../tidy/SKILL.md", "---\nname: tidy\ndescription: Tidy the notes. Use when notes are untidy.\n---\nSort the lines.\n")
	r.Settings("ask: [tool:edit, tool:todo]\nmodels:\n  openai-compatible/scripted:\n    price: {input: 1, output: 2}\n")
	r.Sh(`git init -q --template= && git add -A && git commit -q -m start`)
	r.Sh(`belay() { ` + rig.Program + ` "$@"; }
		belay trust
		belay secret set SHOP_TOKEN --host shop.example <<<` + secretValue + `
		belay memory add 'Staging listens on port 8443.'
		belay memory add 'Answer in French.' --kind preference --user
		belay skills add --user --yes ../tidy
		belay mcp add tracker -- true`)

	rec := record{Tasks: map[string]string{}, Commands: map[string]string{}, Routes: map[string]string{}, MemberRoutes: map[string]string{}}
	writeTasks(r, rec.Tasks)
	lines := []string{"ls --json", "memory --json", "memory review --json", "memory search greeting --json", "permissions --json", "secret list --json", "skills log --json", "mcp list --json"}
	if strings.Contains(r.Belay(0, "--help").Stdout, "  schedule ") { // eace5b8 has none of this
		writeLaterTasks(r, &rec)
		r.Belay(0, "schedule", "add", "weekly", "0 7 * * mon", "Sum up the sales", "--zone", "Europe/Berlin", "--upload", "../sales.csv")
		r.Belay(0, "schedule", "pause", "weekly")
		lines = append(lines, "schedule show weekly --json")
	}
	writeTeam(r, &rec)
	for _, id := range rec.Tasks {
		lines = append(lines, "show --json "+id, "log --json "+id, "diff "+id)
	}
	for _, line := range lines {
		rec.Commands[line] = r.Belay(0, strings.Fields(line)...).Stdout
	}
	data, err := json.MarshalIndent(rec, "", " ")
	r.Check(err)
	r.Write(recordFile, string(data))
}

func writeTasks(r *rig.Rig, ids map[string]string) {
	done := modeltest.Say("Done.")
	r.Cast(rig.Parts{
		"verified": {
			rig.Bash(fmt.Sprintf(`echo Hello >greeting.txt; rm obsolete.txt; ln -s greeting.txt link; printf '\0\377' >'données.bin'
				printf 'true\n' >run.sh; chmod +x run.sh; yes %s | head -%d >large.txt; mkdir cache; echo kept >cache/file`, strings.TrimSpace(largeLine), largeLines)),
			done},
		"applied": {rig.Bash("echo two >>notes.txt"), done},
		"rewound": {rig.Bash("echo first >steps.txt"), rig.Bash("echo second >steps.txt"), done},
		"parent":  {modeltest.Calls(rig.Tool("delegate", "task", "child one"), rig.Tool("delegate", "task", "child two")), done},
		"child":   {rig.Bash("echo child >child.txt"), done},
		"office": {
			rig.Tool("skill", "name", "tidy"), rig.Bash("tail -1 /mnt/user-data/uploads/sales.csv >/mnt/user-data/outputs/total.csv"),
			rig.Tool("memory", "action", "add", "text", "The north sells most."), done},
		"granted":   {rig.Tool("todo", "items", []rig.Object{{"text": "Look around", "status": "done"}}), done},
		"approval":  {rig.Bash("echo draft >letter.txt; echo kept >~/scratch; echo written before"), rig.Tool("edit", "path", "letter.txt", "old", "draft", "new", "final")},
		"question":  {rig.Tool("ask", "question", "Which colour?")},
		"exhausted": {rig.Bash("true")},
		"cancelled": {rig.Tool("ask", "question", "Go on?")},
	})
	run := func(name string, status int, flags ...string) {
		r.Belay(status, append([]string{"run", name + " task, with a greeting: 你好"}, flags...)...)
		ids[name] = r.Show().ID
	}
	run("applied", 0, "--apply")
	run("verified", 0, "--verify", "grep -q Hello greeting.txt", "--protect", "notes.txt")
	run("rewound", 0)
	ids["fork"] = strings.TrimSpace(r.Belay(0, "fork", ids["rewound"]).Stdout)
	r.Belay(0, "rewind", ids["rewound"], "1")
	run("parent", 0)
	ids["child"] = show(r, ids["parent"]).Children[0].ID
	run("office", 0, "--upload", filepath.Join(r.Home, "sales.csv"))
	run("granted", 3)
	r.Belay(0, "approve", "last", "--always")
	r.Belay(0, "resume", "last")
	run("approval", 3, "--verify", "grep -q final letter.txt")
	run("question", 3)
	run("exhausted", 4, "--max-steps", "1")
	run("cancelled", 3)
	r.Belay(0, "cancel", "last")
}

func writeLaterTasks(r *rig.Rig, rec *record) {
	done := modeltest.Say("Done.")
	r.Cast(rig.Parts{"plan": {done}, "live": {rig.Bash("echo now >live.txt"), done}, "exported": {rig.Bash("echo abroad >far.txt"), done}})
	for _, mode := range []string{"plan", "live"} {
		r.Belay(0, "run", mode+" task", "--mode", mode)
		rec.Tasks[mode] = r.Show().ID
	}
	r.Belay(0, "run", "exported task")
	rec.Exported = r.Show().ID
	r.Belay(0, "export", rec.Exported, "-o", exportFile)
	r.Belay(0, "rm", "--force", rec.Exported)
}

func writeTeam(r *rig.Rig, rec *record) {
	r.Cast(rig.Parts{"member": {rig.Bash("echo theirs >file.txt"), modeltest.Say("Done.")}})
	owner := r.Serve()
	owner.Call(204, "PUT /admin/keys/BELAY_API_KEY", rig.Object{"value": "a-shared-key"})
	owner.Call(200, "PUT /admin/groups", `{"groups": [{"name": "*", "role": "member", "quota": {"running": 3}}]}`)
	owner.Call(200, "PUT /admin/policy", `{"sandboxes": ["native"], "hosts": ["registries"]}`)
	member := owner.Invite("Member")
	id := rig.JSON[belay.Task](member, 201, "POST /tasks", rig.Object{"prompt": "member task"}).ID
	member.Settled(id, belay.Done)
	member.Call(201, "POST /tasks/"+id+"/shares", nil)
	rec.Member = rig.JSON[struct{ User string }](member, 200, "GET /me", nil).User
	for _, route := range []string{"/tasks/" + id, "/tasks/" + id + "/history", "/tasks/" + id + "/diff", "/shares"} {
		rec.MemberRoutes[route] = member.Call(200, "GET "+route, nil)
	}
	for _, route := range []string{"/admin/users", "/admin/groups", "/admin/policy", "/admin/keys", "/admin/audit", "/admin/spending?days=3660"} {
		rec.Routes[route] = owner.Call(200, "GET "+route, nil)
	}
	owner.Stop()
}

func show(r *rig.Rig, id string) (t belay.Task) {
	r.T.Helper()
	r.Check(json.Unmarshal([]byte(r.Belay(0, "show", id, "--json").Stdout), &t))
	return t
}
