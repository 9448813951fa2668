//go:build cluster

package cluster_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/mcp/mcptest"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

type object = rig.Object

// balancer is a caller whose requests go to two replicas in turn.
type balancer struct {
	replicas [2]rig.Server
	turn     int
}

func (b *balancer) next() *rig.Server {
	b.turn++
	return &b.replicas[b.turn%2]
}

func (b *balancer) call(status int, route string, body any) string {
	return b.next().Call(status, route, body)
}

// run takes a task to its end.
func (b *balancer) run(prompt string, want belay.Status) belay.Task {
	id := start(b.next(), prompt)
	return b.next().Settled(id, want)
}

// balanced starts two replicas and a worker, each on its own machine, and invites a user.
func balanced(r *rig.Rig) (owner, ada *balancer, worker *rig.Server) {
	owner = &balancer{replicas: [2]rig.Server{*r.Machine("a").Serve(), *r.Machine("b").Serve()}}
	worker = r.Machine("worker").Worker()
	owner.call(204, "PUT /admin/keys/BELAY_API_KEY", object{"value": "test-key"})
	ada, token := &balancer{replicas: owner.replicas}, owner.next().Invite("Ada").Token
	ada.replicas[0].Token, ada.replicas[1].Token = token, token
	return owner, ada, worker
}

func TestAHomeIsTheSameOnEveryMachine(t *testing.T) {
	t.Parallel()
	const secret = "s3cr3t-value-of-the-token"
	r := fleet(t)
	owner, ada, _ := balanced(r)
	rig.Contains(t, owner.call(200, "GET /admin/keys", nil), "BELAY_API_KEY")
	rig.Contains(t, owner.call(422, "PATCH /settings", object{"max_cost": 7}), "on every machine")
	ada.call(200, "PATCH /settings", object{"max_cost": 7})
	rig.Contains(t, ada.call(200, "GET /settings", nil), `"max_cost":7`)
	ada.call(200, "PUT /secrets/TOKEN", object{"value": secret, "hosts": []string{"site.onion"}})
	rig.Contains(t, ada.call(200, "GET /secrets", nil), "TOKEN")
	rig.Lacks(t, owner.call(200, "GET /secrets", nil), "TOKEN")

	var writers sync.WaitGroup
	for i := range 8 {
		s := ada.next()
		writers.Go(func() {
			s.Call(201, "POST /memory", object{"text": fmt.Sprint("Likes the number ", i), "scope": "user"})
		})
	}
	writers.Wait()
	rig.Equal(t, strings.Count(ada.call(200, "GET /memory", nil), "Likes the number"), 8)

	ada.call(204, "PUT /uploads/skill?name=greet/SKILL.md", "---\nname: greet\ndescription: Greets people.\n---\nSay hello.\n")
	ada.call(204, "PUT /uploads/skill?name=greet/uv.lock", "pinned")
	plan := rig.JSON[struct{ Name string }](ada.next(), 200, "POST /skills/plans", object{"action": "add", "uploads": "skill"}).Name
	owner.replicas[(ada.turn+1)%2].Call(410, "POST /skills/plans/"+plan, nil)
	rig.Contains(t, ada.call(200, "POST /skills/plans/"+plan, nil), "Greets people")
	for range 2 {
		ada.call(410, "POST /skills/plans/"+plan, nil)
	}
	rig.Contains(t, ada.call(200, "GET /skills", nil), "Greets people")
	rig.Contains(t, ada.call(200, "GET /skills", nil), "Greets people")

	r.Model.Add(rig.Tool("skill", "name", "greet"), bash("cat /mnt/skills/*/greet/uv.lock; echo; env | grep ^TOKEN="),
		rig.Tool("memory", "action", "add", "text", "Deploys on Tuesdays", "scope", "user"), say("done"))
	ada.run("go", belay.Done)
	rig.Contains(t, string(r.Model.Requests()[0].Body), "Likes the number 7")
	rig.Contains(t, r.Told(2), "pinned\nTOKEN=")
	for range 2 {
		rig.Contains(t, ada.call(200, "GET /memory", nil), "Deploys on Tuesdays")
	}
	dump := r.Sh(`pg_dump --data-only "${BELAY_DATABASE_URL%&schema=*}" --schema "${BELAY_DATABASE_URL#*&schema=}_depot"`)
	rig.Contains(t, dump, fmt.Sprintf("%x", "Tuesdays"), fmt.Sprintf("%x", "authority.pem"))
	rig.Lacks(t, dump, fmt.Sprintf("%x", "site.onion"), fmt.Sprintf("%x", "PRIVATE KEY"), fmt.Sprintf("%x", "max_cost"))

	for _, name := range []string{"bank", "shop"} { // as if they had been kept before there was a cluster
		r.Write("../disks/a/profiles/"+name+".tgz", "cookies")
	}
	owner.replicas[0].Call(204, "DELETE /profiles/bank", nil)
	rig.Contains(t, owner.replicas[1].Call(200, "GET /profiles", nil), `"shop"`)
	owner.replicas[1].Call(404, "DELETE /profiles/bank", nil)

	// What the operator does in a room's home is the room's.
	room := r.Machine("a")
	home := filepath.Join(r.BelayHome, "data", "team", "rooms", "slack_C1")
	room.Env = append(room.Env, "BELAY_HOME="+home)
	room.Belay(0, "memory", "add", "--user", "Standup is at ten")
	rig.Lacks(t, owner.call(200, "GET /memory", nil), "Standup")
	room.Disk = r.Machine("b").Disk
	rig.Contains(t, room.Belay(0, "memory").Stdout, "Standup")
}

func TestALoginEndsOnAnotherReplicaAndIsRenewedOnAWorker(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	authority := mcptest.Protect(t, mcptest.New().Handler(true), mcptest.AuthorityOptions{Lifetime: 1})
	r.Settings("allow: ['tool:far/*']\nmcp: {far: {url: '" + authority.Resource + "'}}")
	owner, _, _ := balanced(r)
	login := rig.JSON[struct{ Name, Page string }](owner.next(), 200, "POST /mcp/far/login", nil)
	_, err := mcptest.Browse(login.Page)
	r.Check(err)
	owner.call(200, "POST /mcp-logins/"+login.Name, nil)
	r.Model.Add(rig.Tool("find_tools", "query", "echo"), say("done"))
	owner.run("go", belay.Done)
	rig.Contains(t, r.Told(1), "far/echo")
	for range 2 { // each needs the refresh token that the last was given
		rig.Contains(t, owner.call(200, "POST /mcp/far/tools", nil), "far/echo")
	}
	owner.call(204, "DELETE /mcp/far/login", nil)
	rig.Contains(t, owner.call(200, "GET /mcp", nil), `"logged_in":false`)
}

// view gets a page as a browser would, from a replica whatever the address's host.
func view(r *rig.Rig, s *rig.Server, address string, cookies ...*http.Cookie) (*http.Response, string) {
	req, err := http.NewRequestWithContext(r.T.Context(), http.MethodGet, address, nil)
	r.Check(err)
	at, err := url.Parse(s.URL)
	r.Check(err)
	req.URL.Scheme, req.URL.Host = at.Scheme, at.Host
	for _, c := range cookies {
		req.AddCookie(c)
	}
	resp, err := http.DefaultTransport.RoundTrip(req)
	r.Check(err)
	text, err := io.ReadAll(resp.Body)
	r.Check(err)
	r.Check(resp.Body.Close())
	return resp, string(text)
}

func drain(stream *rig.Stream) {
	for ok := true; ok; {
		_, ok = stream.Next()
	}
}

func TestWhatAnAdministratorChangesCountsEverywhere(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	owner, ada, worker := balanced(r)
	for _, s := range owner.replicas { // the second's start has not voided the first's link
		resp, _ := view(r, &owner.replicas[1], s.Link)
		rig.Equal(t, len(resp.Cookies()), 1)
	}
	group := func(role string, quota object) {
		owner.replicas[0].Call(200, "PUT /admin/groups", object{"groups": []object{{"name": "*", "role": role, "quota": quota}}})
	}
	group("viewer", object{})
	ada.replicas[1].Call(403, "POST /tasks", object{"prompt": "go"})
	group("member", object{"disk": 1 << 20})
	owner.call(200, "PUT /admin/policy", object{"mcp": []string{}})
	rig.Contains(t, owner.call(200, "GET /admin/policy", nil), `"mcp":[]`)

	r.Cast(rig.Parts{
		"page":  {bash("echo page > " + outputs + "a.html"), say("done")},
		"large": {bash("head -c 2000000 /dev/urandom > " + outputs + "large"), say("done")},
		"stall": {modeltest.Give(modeltest.Answer{Text: "Half", Stall: true})},
	})
	id := ada.run("page", belay.Done).ID
	address := rig.JSON[struct{ Outputs []struct{ URL string } }](ada.next(), 200, "GET /tasks/"+id+"/outputs", nil).Outputs[0].URL
	_, text := view(r, ada.next(), address)
	rig.Equal(t, text, "page\n")

	large := start(ada.next(), "large")
	ada.call(200, "GET /tasks/"+large+"/events?attended=false", nil)
	for _, s := range ada.replicas { // neither has any of it on its disk
		r.Until("the disk is full", func() bool { return rig.JSON[map[string]any](&s, 200, "GET /me", nil)["disk_used"].(float64) > 2e6 })
	}
	group("member", object{})

	running := start(ada.next(), "stall")
	spare := ada.replicas[1]
	token := rig.JSON[struct{ ID, Secret string }](&ada.replicas[0], 201, "POST /tokens", object{"name": "spare", "scopes": []string{"read"}})
	spare.Token = token.Secret
	revoked, disabled := spare.Watch("/tasks/"+running+"/events?until=never"), ada.replicas[1].Watch("/tasks/"+running+"/events?until=never")
	revoked.Until("Half")
	ada.replicas[0].Call(204, "DELETE /tokens/"+token.ID, nil)
	drain(revoked)

	user := rig.JSON[struct{ User string }](ada.next(), 200, "GET /me", nil).User
	total := 0
	for _, s := range []*rig.Server{owner.next(), owner.next(), worker} {
		total += strings.Count(s.Call(200, "GET /metrics", nil), `belay_tasks{state="running"} 1`)
		s.Call(200, "GET /readyz", nil)
	}
	rig.Equal(t, total, 1)
	owner.replicas[0].Call(200, "PATCH /admin/users/"+user, object{"disabled": true})
	drain(disabled)
	for range 2 {
		resp, _ := view(r, ada.next(), address)
		rig.Equal(t, resp.StatusCode, 404)
	}
	hers := r.Machine("b")
	hers.Env = append(hers.Env, "BELAY_HOME="+filepath.Join(r.BelayHome, "data", "team", "users", user))
	r.Until("her task is cancelled", func() bool { return strings.Contains(hers.Belay(0, "ls", "--json").Stdout, `"cancelled"`) })
}

// lastWords returns the first text that a WebSocket has a problem or an exit in.
func lastWords(r *rig.Rig, s *rig.Server, path string) string {
	conn, _, err := websocket.Dial(r.T.Context(), s.URL+"/api/v1"+path, &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + s.Token}}})
	r.Check(err)
	defer func() { _ = conn.CloseNow() }()
	_ = conn.Write(r.T.Context(), websocket.MessageText, []byte(`{"line": "true"}`)) // it may have ended
	_, text, err := conn.Read(r.T.Context())
	r.Check(err)
	return string(text)
}

func TestARunningTaskIsWatchedFromAnyReplica(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	r.Internet(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "reached") }))
	owner, _, _ := balanced(r)
	watching := make(chan struct{})
	r.Model.Add(rig.Meanwhile(func() { <-watching }, bash("curl -sS https://site.onion/")), modeltest.Give(modeltest.Answer{Text: "Half a reply", Stall: true}))
	id := start(owner.next(), "go")
	at := "/tasks/" + id
	first := owner.next().Watch(at + "/events?summaries=true")
	first.Until(`"created"`)
	close(watching)
	var pending []belay.Pending
	r.Until("it asks", func() bool {
		pending = rig.JSON[belay.Task](owner.next(), 200, "GET "+at, nil).Pending
		return len(pending) > 0
	})
	owner.call(200, "POST "+at+"/decide", object{"request": pending[0].ID, "answer": "task"})
	for _, m := range first.Until("Half") {
		rig.Lacks(t, m.Data, `"type":"stopped"`)
	}
	rig.Contains(t, r.Told(1), "reached")

	for range 2 {
		s := owner.next()
		s.Watch(at + "/events").Until("Half")
		rig.Contains(t, lastWords(r, s, at+"/terminal"), "elsewhere", "another machine")
		rig.Contains(t, lastWords(r, s, at+"/screen"), "elsewhere", "another machine")
	}
	entrance := rig.JSON[struct{ URL string }](owner.next(), 200, "POST "+at+"/ports/8000/ticket", object{}).URL
	resp, _ := view(r, owner.next(), entrance)
	spent, _ := view(r, owner.next(), entrance)
	rig.Equal(t, spent.StatusCode, 401)
	origin, _, _ := strings.Cut(entrance, "/.belay")
	for range 2 {
		_, text := view(r, owner.next(), origin+"/", resp.Cookies()...)
		rig.Contains(t, text, "another machine")
	}
	for range 2 {
		rig.Lacks(t, owner.call(200, "GET /metrics", nil), "belay_sandbox_starts_total{")
	}
	owner.call(200, "POST "+at+"/pause", nil)
	rig.Contains(t, lastWords(r, owner.next(), at+"/terminal"), `"exit":0`)
}

func TestAMachineSweepsUpWhatAnotherHasRemoved(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	a, b := r.Machine("a"), r.Machine("b")
	s := a.Serve()
	s.Call(204, "PUT /uploads/one?name=given", "given")
	r.Model.Add(bash("echo 1 > made"), say("done"))
	id := s.Settled(rig.JSON[belay.Task](s, 201, "POST /tasks", object{"prompt": "go", "uploads": "one"}).ID, belay.Done).ID
	s.Stop()
	b.Belay(0, "rm", "--force", id)
	long := time.Now().Add(-2 * time.Hour)
	r.Check(os.Chtimes(filepath.Join(a.Disk, "tasks", id), long, long))
	left := func() int {
		tasks, _ := filepath.Glob(filepath.Join(a.Disk, "tasks", "*"))
		folders, _ := filepath.Glob(filepath.Join(a.Disk, "folders", "*"))
		return len(tasks) + len(folders)
	}
	rig.Equal(t, left(), 2)
	a.Serve()
	r.Until("nothing is left", func() bool { return left() == 0 })
}

func TestReplicasMakeUpOneTokenForTheOwner(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	var tokens []string
	for _, name := range []string{"a", "b"} {
		m := r.Machine(name)
		p := m.Command(rig.Program, "serve", "--listen", "127.0.0.1:0")
		r.Check(p.Start())
		t.Cleanup(func() { _ = p.Process.Kill() })
		r.Until("it has a token", func() bool { _, err := os.Stat(filepath.Join(m.Disk, "server-address")); return err == nil })
		token, err := os.ReadFile(filepath.Join(m.Disk, "server-token"))
		r.Check(err)
		tokens = append(tokens, string(token))
	}
	rig.Equal(t, tokens[1], tokens[0])
}

func TestALeaderRunsTheSchedulesOfAUserItHasNeverServed(t *testing.T) {
	t.Parallel()
	r := fleet(t)
	owner, _, _ := balanced(r)
	r.Model.Always(say("done"))
	for i := range owner.replicas {
		user := owner.replicas[i].Invite("Only here")
		user.Call(201, "POST /schedules", object{"name": "job", "cron": "0 0 29 feb *", "prompt": "go"})
		user.Call(200, "POST /schedules/job/run", nil)
		r.Until("it has run", func() bool {
			return rig.JSON[belay.Scheduled](user, 200, "GET /schedules/job", nil).Last().State == belay.Done
		})
	}
}

func TestARefreshReachesOtherMachines(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Settings("setup: echo > ~/ready")
	a, b := r.Machine("a"), r.Machine("b")
	r.Model.Always(func(req modeltest.Request) modeltest.Answer {
		if len(req.Messages) == 1 {
			return bash("true")(req)
		}
		return modeltest.Answer{Text: "done"}
	})
	const setUp = "Running the set-up command"
	rig.Contains(t, a.Belay(0, "run", "go").Stderr, setUp)
	b.Belay(0, "refresh")
	rig.Contains(t, a.Belay(0, "run", "go").Stderr, setUp)
	rig.Lacks(t, a.Belay(0, "run", "go").Stderr, setUp)
}

func TestAReplicaIsReadyOnlyWithItsDatabase(t *testing.T) {
	t.Parallel()
	const socket = "/.s.PGSQL.5432"
	r := rig.New(t, nil)
	database, err := url.Parse(rig.Database)
	r.Check(err)
	far := database.Query().Get("host")
	near, err := os.MkdirTemp("", "") // which is short enough for a socket
	r.Check(err)
	t.Cleanup(func() { _ = os.RemoveAll(near) })
	relay := func() (cut func()) {
		ctx, cancel := context.WithCancel(t.Context())
		l, err := net.Listen("unix", near+socket)
		r.Check(err)
		go func() {
			for in, err := l.Accept(); err == nil; in, err = l.Accept() {
				if out, err := net.Dial("unix", far+socket); err == nil {
					context.AfterFunc(ctx, func() { _, _ = in.Close(), out.Close() })
					go func() { _, _ = io.Copy(in, out) }()
					go func() { _, _ = io.Copy(out, in) }()
				}
			}
		}()
		return func() { _ = l.Close(); cancel() }
	}
	for i, entry := range r.Env {
		r.Env[i] = strings.Replace(entry, far, near, 1)
	}
	cut := relay()
	s := r.Serve()
	s.Call(200, "GET /readyz", nil)
	cut()
	r.Until("it is not ready", func() bool {
		resp := s.Request("GET /readyz", nil)
		return resp.Body.Close() == nil && resp.StatusCode == http.StatusServiceUnavailable
	})
	s.Call(200, "GET /healthz", nil)
	defer relay()()
	r.Until("it is ready again", func() bool {
		resp := s.Request("GET /readyz", nil)
		return resp.Body.Close() == nil && resp.StatusCode == http.StatusOK
	})
	s.Stop()
}
