//go:build actions

package actions_test

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// person is at a task's screen.
type person struct {
	*shop
	conn  *websocket.Conn
	ctx   context.Context
	frame []byte
	state struct {
		Live, Control bool
		Title, Error  string
	}
}

func (s *shop) watch(server *rig.Server, id, surface string) *person {
	s.T.Helper()
	ctx, cancel := context.WithTimeout(s.T.Context(), 3*time.Minute)
	s.T.Cleanup(cancel)
	conn, _, err := websocket.Dial(ctx, server.URL+"/api/v1/tasks/"+id+"/screen?surface="+surface,
		&websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + server.Token}}})
	s.Check(err)
	conn.SetReadLimit(-1)
	s.T.Cleanup(func() { _ = conn.CloseNow() })
	p := &person{shop: s, conn: conn, ctx: ctx}
	p.until(func() bool { return p.frame != nil })
	return p
}

func (p *person) until(holds func() bool) {
	p.T.Helper()
	for !holds() {
		kind, data, err := p.conn.Read(p.ctx)
		switch {
		case err != nil:
			p.T.Fatalf("%v, after %+v", err, p.state)
		case kind == websocket.MessageBinary:
			p.frame = data
		default:
			p.Check(json.Unmarshal(data, &p.state))
		}
	}
}

func (p *person) say(m rig.Object) { p.Check(wsjson.Write(p.ctx, p.conn, m)) }

func (p *person) do(inputs ...belay.Input) {
	for _, in := range inputs {
		p.say(rig.Object{"input": in})
	}
}

// refused sends a message, and returns why it was refused. All earlier ones have been dealt with by then.
func (p *person) refused(m rig.Object) string {
	p.state.Error = ""
	p.say(m)
	p.until(func() bool { return p.state.Error != "" })
	return p.state.Error
}

func (p *person) control(m rig.Object) {
	p.T.Helper()
	p.state.Error = ""
	p.say(m)
	p.until(func() bool { return p.state.Control == (m["control"] == "take") || p.state.Error != "" })
	rig.Equal(p.T, p.state.Error, "")
}

var take, give = rig.Object{"control": "take"}, rig.Object{"control": "give"}

const user, password = "WWWWWWWWWW@example.org", "tr0ub4dor&3 密码"

func (p *person) fillIn() {
	p.do(belay.Input{Type: "down", X: 0.5, Y: 0.1}, belay.Input{Type: "up", X: 0.5, Y: 0.1}, belay.Input{Type: "text", Text: user},
		belay.Input{Type: "key", Key: "Tab"}, belay.Input{Type: "text", Text: password[:5]}, belay.Input{Type: "text", Text: password[5:]})
}

// keepsSecret checks the model's requests, the journal, the server's log and all else that is stored outside the browser's profile.
func (s *shop) keepsSecret(server *rig.Server) {
	s.T.Helper()
	all := s.Belay(0, "log", "last", "--json").Stdout + server.Output().Stderr
	for _, req := range s.Model.Requests() {
		all += string(req.Body)
	}
	rig.Lacks(s.T, all, "WWWWWWWWWW@", "WWWWWWWWWW%40", "tr0ub")
	rig.Equal(s.T, s.Sh("grep -rlE 'WWWWWWWWWW(@|%40)|tr0ub' ../belay --exclude-dir=profile -D skip || true"), "")
}

func TestAPersonSignsInAndKeepsTheProfile(t *testing.T) {
	s := newShop(t, nil)
	s.Model.Add(open("/login"), rig.Deferred("browser/hand_over", "reason", "Sign in."), open("/account"), done)
	rig.Contains(t, s.run(3).Stderr, "take over the browser: Sign in.")
	waiting := s.Show()
	rig.Equal(t, waiting.Pending[0].Screen, "browser")

	server := s.Serve()
	p, other := s.watch(server, waiting.ID, "browser"), s.watch(server, waiting.ID, "browser")
	s.decode(string(p.frame))
	rig.Equal(t, p.state.Title, "https://site.onion/login")
	rig.Contains(t, p.refused(rig.Object{"input": belay.Input{Type: "text", Text: password}}), "take control first")
	p.control(take)
	rig.Contains(t, other.refused(take), "somebody else")
	rig.Contains(t, p.refused(rig.Object{"input": belay.Input{Type: "down", X: 640}}), "from 0 to 1")
	p.fillIn()
	p.do(belay.Input{Type: "key", Key: "Enter"})
	p.until(func() bool { return strings.Contains(p.state.Title, "/enter") })
	rig.Contains(t, p.refused(rig.Object{"control": "give", "keep": "../shop"}), "still have control")
	rig.Equal(t, server.Call(200, "GET /profiles", nil), `{"profiles":[]}`+"\n")
	p.control(rig.Object{"control": "give", "keep": "shop"})

	server.Settled(waiting.ID, belay.Done)
	rig.Equal(t, strings.Count(s.got("/login"), "GET"), 1)
	rig.Contains(t, s.got("/enter"), "word=tr0ub4dor%263+%E5%AF%86%E7%A0%81")
	rig.Contains(t, s.Told(2), "handed it back")
	rig.Contains(t, s.Told(3), "Signed in: true")
	rig.Contains(t, server.Call(200, "GET /admin/audit", nil), "takeControl", "giveControl")
	s.keepsSecret(server)

	s.Model.Add(open("/account"), done, open("/account"), done)
	s.run(0)
	rig.Contains(t, s.Told(-1), "Signed in: false")
	s.run(0, "--profile", "shop")
	rig.Contains(t, s.Told(-1), "Signed in: true")
	rig.Contains(t, s.Belay(0, "profiles").Stdout, "shop")
	server.Call(204, "DELETE /profiles/shop", nil)
	server.Call(404, "DELETE /profiles/shop", nil)
	s.run(2, "--profile", "shop")
}

func TestTheAgentWaitsForAPersonAndSeesNothingThatTheyTyped(t *testing.T) {
	s := newShop(t, nil)
	opened, taken := make(chan struct{}), make(chan struct{})
	s.Model.Add(open("/login"), rig.Meanwhile(func() { close(opened); <-taken }, rig.Deferred("browser/screenshot")),
		rig.Deferred("browser/view"), rig.Deferred("browser/console"), rig.Deferred("browser/network"), at("Go", "click"), rig.Deferred("browser/network"), done)
	server, owner := s.Serve(), s.Start("run", "shop", "--allow", "host:site.onion", "--allow", "action:sign-in") // the task is another process's
	<-opened
	id := s.Show().ID
	p := s.watch(server, id, "browser")
	p.control(take)
	close(taken)
	s.Until("the model has asked for a screenshot", func() bool { return s.Show().Steps == 2 })
	p.fillIn()
	p.refused(rig.Object{})
	rig.Equal(t, s.outcomes(), "open done")
	p.control(give)
	owner.Wait(0)

	rig.Contains(t, s.got("/enter"), "user=WWWWWWWWWW")
	rig.Contains(t, s.Told(2), "has had control")
	for i := range 5 {
		rig.Lacks(t, s.Told(2+i), "error_code")
	}
	s.keepsSecret(server)
	shown := rig.JSON[struct{ Actions []belay.ActionReceipt }](server, 200, "GET /tasks/"+id+"/actions", nil).Actions[1]
	shot := s.decode(server.Call(200, "GET /tasks/"+id+"/screenshots/"+shown.Picture.Blob, nil))
	for x := 20; x < shot.Bounds().Dx()-20; x++ { // through the large letters
		if r, _, _, _ := shot.At(x, shot.Bounds().Dy()*15/100).RGBA(); r < 0x3000 || r > 0xe000 {
			t.Fatalf("the field is not covered at %d", x)
		}
	}
	server.Call(404, "GET /tasks/"+id+"/screenshots/"+strings.Repeat("0", 64), nil)
}

func TestAWaitingTasksServerAndHostsAreThereForAPerson(t *testing.T) {
	link := `<a href="%s" style="position:fixed;inset:0">On</a>`
	s := newShop(t, map[string]string{
		"index.html": strings.Replace(link, "%s", "next.html", 1), "next.html": strings.Replace(link, "%s", "https://sso.site.onion/account", 1),
	})
	s.Model.Add(rig.Tool("bash", "command", "busybox httpd -f -p 8000", "background", true),
		rig.Bash("until busybox wget -Y off -qO- localhost:8000; do sleep 0.05; done"),
		open("http://localhost:8000/"), rig.Deferred("browser/hand_over", "reason", "Click."), modeltest.Say("Fine."))
	s.run(3)
	server, id := s.Serve(), s.Show().ID
	p := s.watch(server, id, "browser")
	p.control(take)
	s.Until("its server is back", func() bool {
		return strings.Contains(server.Call(200, "GET /tasks/"+id+"/ports", nil), `"listening":true`)
	})
	s.Until("the person is asked about the host", func() bool {
		p.do(belay.Input{Type: "down", X: 0.5, Y: 0.5}, belay.Input{Type: "up", X: 0.5, Y: 0.5})
		return len(s.Show().Pending) > 1
	})
	rig.Equal(t, s.got("sso"), "")
	server.Call(200, "POST /tasks/"+id+"/decide", rig.Object{"request": s.Show().Pending[0].ID, "answer": "once"})
	s.Until("the page has loaded", func() bool { return s.got("sso.site.onion/account") != "" })

	s.Check(p.conn.Close(websocket.StatusNormalClosure, ""))
	s.Until("they have left", func() bool { return strings.Contains(s.Belay(0, "log", "last", "--json").Stdout, `"left":true`) })
	rig.Equal(t, s.Show().State, belay.NeedsInput)
	p = s.watch(server, id, "browser")
	p.control(take)
	p.control(give)
	server.Settled(id, belay.Done)
}

func TestADesktopWaitsForItsPerson(t *testing.T) {
	program, err := os.ReadFile("../../internal/computer/testdata/ledger.py")
	s := newShop(t, map[string]string{"ledger.py": string(program)})
	s.Check(err)
	s.Model.Add(rig.Deferred("computer/launch", "command", "/usr/bin/python3 ledger.py /tmp/received Ledger"), rig.Deferred("computer/wait", "text", "Ready", "seconds", 60),
		at(`textbox "Name"`, "computer/click"), rig.Deferred("computer/hand_over", "reason", "Your name."), at(`button "Greet"`, "computer/click"),
		rig.Bash("grep -q W@example /tmp/received && echo arrived; rm /tmp/received"), done)
	server := s.Serve()
	id := server.Submit("greet").ID
	s.Until("it asks", func() bool { return len(s.Show().Pending) > 0 })
	rig.Equal(t, s.Show().State, belay.Running)
	p := s.watch(server, id, "computer")
	p.control(take)
	p.do(belay.Input{Type: "text", Text: user})
	p.control(give)
	server.Settled(id, belay.Done)
	rig.Contains(t, s.Told(-1), "arrived")
	s.keepsSecret(server)
}
