package views

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/surface/server"
	"github.com/belay/belay/test/rig"
)

// serving is the steps of a model that starts a server, and waits for it.
func serving(command string, port int) []modeltest.Step {
	return []modeltest.Step{
		rig.Tool("bash", "command", command, "background", true),
		rig.Bash(fmt.Sprintf("until (: </dev/tcp/localhost/%d) 2>/dev/null; do sleep 0.05; done", port)),
	}
}

func (b bench) ports(id string) server.PortList {
	return rig.JSON[server.PortList](b.Server, http.StatusOK, "GET /tasks/"+id+"/ports", nil)
}

func (b bench) ticket(id string, port int) string {
	return rig.JSON[server.Ticket](b.Server, http.StatusOK, fmt.Sprintf("POST /tasks/%s/ports/%d/ticket", id, port), nil).URL
}

// enter trades a ticket, and returns the preview's origin and its cookie.
func (b bench) enter(id string, port int) (origin, cookie string) {
	b.T.Helper()
	in := b.get(http.StatusOK, b.ticket(id, port))
	cookie, _, _ = strings.Cut(in.Header.Get("Set-Cookie"), ";")
	return strings.TrimSuffix(strings.TrimPrefix(in.Header.Get("Refresh"), "0; url="), "/"), cookie
}

func TestPreviewOfATaskThatATerminalRuns(t *testing.T) {
	b := newBench(t, map[string]string{"index.html": "home"}, "")
	release := make(chan struct{})
	defer close(release)
	b.Model.Add(append(serving(site+" localhost:3000", 3000), rig.Meanwhile(func() { <-release }, modeltest.Say("Done.")))...)
	run := b.Start("run", "serve it")
	t.Cleanup(func() { run.Wait(0) })
	b.Until("it serves", func() bool { return len(b.Model.Requests()) == 3 })
	id := b.Show().ID
	address, _ := url.Parse(b.URL)
	origin, cookie := b.enter(id, 3000)
	rig.Equal(t, origin, "http://3000-"+id+".localhost:"+address.Port())
	rig.Equal(t, fmt.Sprint(b.ports(id)), fmt.Sprintf("{[{{3000 %s localhost:3000 true} %s}] true }", site, origin))
	rig.Contains(t, b.get(http.StatusOK, "/").Header.Get("Content-Security-Policy"), "frame-src 'self' http://*.localhost:"+address.Port()+";")

	t.Run("the sandbox sees a local browser, and no pass", func(t *testing.T) {
		var seen http.Header
		b.Check(json.Unmarshal([]byte(b.get(http.StatusOK, origin+"/seen?import&a=1;b", "Cookie", `a=1; `+cookie+`; b="x y"`, "Origin", origin, "Referer", origin+"/page").text), &seen))
		rig.Equal(t, fmt.Sprint(seen["Host"], seen["Origin"], seen["Referer"], seen["Cookie"], seen["Query"]),
			`[localhost:3000] [http://localhost:3000] [http://localhost:3000/page] [a=1; b="x y"] [import&a=1;b]`)
		rig.Contains(t, b.get(http.StatusNotFound, origin+"/api/v1/me", "Cookie", cookie).text, "404 page not found")
	})
	t.Run("its answers stay within the origin", func(t *testing.T) {
		got := b.get(http.StatusOK, origin+"/headers?"+url.Values{
			"Set-Cookie": {"mine=1; Domain=localhost", "belay-preview=mine"}, "Clear-Site-Data": {`"cookies"`}, "Location": {"http://localhost:3000/next?a=1"},
		}.Encode(), "Cookie", cookie).Header
		rig.Equal(t, fmt.Sprint(got["Set-Cookie"], got["Clear-Site-Data"], got["Location"], got["Content-Security-Policy"]),
			fmt.Sprintf("[mine=1; Secure; SameSite=None; Partitioned] [] [%s/next?a=1] [frame-ancestors 'self' %s]", origin, b.URL))
	})
	t.Run("upgrades pass", func(t *testing.T) {
		conn := b.send(origin+"/echo", "Cookie", cookie, "Origin", origin, "Connection", "Upgrade", "Upgrade", "echo").Body.(io.ReadWriteCloser)
		defer func() { _ = conn.Close() }()
		_, err := io.WriteString(conn, "ping")
		b.Check(err)
		got, _ := io.ReadAll(io.LimitReader(conn, 4))
		rig.Equal(t, string(got), "ping")
	})
	t.Run("it needs its own pass", func(t *testing.T) {
		neighbour, theirs := b.enter(id, 3001)
		b.get(http.StatusUnauthorized, origin)
		b.get(http.StatusUnauthorized, origin, "Authorization", "Bearer "+b.Token)
		b.get(http.StatusUnauthorized, origin, "Cookie", theirs)
		b.get(http.StatusUnauthorized, origin, "Cookie", cookie, "Origin", neighbour)
		b.get(http.StatusUnauthorized, origin, "Cookie", cookie, "Sec-Fetch-Site", "same-site")
		b.get(http.StatusUnauthorized, "/api/v1/me", "Cookie", cookie)
		b.get(http.StatusNotFound, "/view/"+strings.TrimPrefix(cookie, "belay-preview=")+"/x")
		ticket := b.ticket(id, 3000)
		b.get(http.StatusUnauthorized, strings.Replace(ticket, origin, neighbour, 1))
		b.get(http.StatusOK, ticket)
		b.get(http.StatusUnauthorized, ticket)
		rig.Contains(t, b.get(http.StatusServiceUnavailable, neighbour, "Cookie", theirs).text, "at work")
	})
	t.Run("a bookmark signs in by way of the workbench", func(t *testing.T) {
		signIn := b.get(http.StatusSeeOther, origin+"/a?b=1", "Sec-Fetch-Site", "none").Header.Get("Location")
		b.get(http.StatusUnauthorized, signIn)
		ticket := b.get(http.StatusSeeOther, signIn, "Authorization", "Bearer "+b.Token).Header.Get("Location")
		rig.Equal(t, b.get(http.StatusOK, ticket).Header.Get("Refresh"), "0; url="+origin+"/a?b=1")
	})
}

func TestAPreviewWakesAStoppedTaskAndGivesWay(t *testing.T) {
	b := newBench(t, nil, "")
	id := b.done(append([]modeltest.Step{rig.Bash("printf one > index.html")}, serving(site+" :8000", 8000)...)...)
	list := b.ports(id)
	rig.Equal(t, fmt.Sprint(list.Awake, list.Ports[0].Port), fmt.Sprintf("false {8000 %s :8000 false}", site))
	origin, cookie := b.enter(id, 8000)
	shows := func(want string) {
		t.Helper()
		rig.Equal(t, b.get(http.StatusOK, origin, "Cookie", cookie).text, want)
		rig.Equal(t, b.ports(id).Ports[0].Listening, true)
	}
	asleep := func() {
		t.Helper()
		rig.Equal(t, b.ports(id).Awake, false)
	}
	b.get(http.StatusBadGateway, origin+"/echo", "Cookie", cookie, "Connection", "Upgrade", "Upgrade", "echo")
	asleep()
	shows("one")
	b.get(http.StatusOK, origin+"/scribble", "Cookie", cookie)
	b.Settled(id, belay.Done)

	b.Belay(0, "apply", id) // another process
	asleep()
	rig.Equal(t, b.Read("index.html")+b.Read("scribble.txt"), "one"+rig.Absent)
	shows("one")

	b.Model.Add(rig.Bash("printf two > index.html"), modeltest.Say("Done."))
	b.Call(http.StatusOK, "POST /tasks/"+id+"/send", rig.Object{"text": "change it"})
	rig.Equal(t, len(b.Settled(id, belay.Done).Changes), 1)
	shows("two")

	shell := b.terminal(id, "", `{"line": "printf three > index.html; echo written; cat"}`)
	shell.until("written")
	shows("three")
	shell.say(`{"eof": true}`)
	shell.until(`{"exit":0}`)
	shows("three")

	b.Belay(0, "rm", "--force", id)
	b.get(http.StatusNotFound, origin, "Cookie", cookie)
}

func TestAPreviewWaitsForATerminalThatIsOnItsWayOut(t *testing.T) {
	b := newBench(t, map[string]string{"index.html": "home"}, "")
	id := b.done(serving(site+" :8000", 8000)...)
	origin, cookie := b.enter(id, 8000)
	leaving := flock.New(filepath.Join(b.BelayHome, "data/tasks", id, string(journal.Terminal)))
	b.Check(leaving.Lock())
	time.AfterFunc(200*time.Millisecond, func() { _ = leaving.Close() })
	rig.Equal(t, b.get(http.StatusOK, origin, "Cookie", cookie).text, "home")
}

func TestAPreviewSaysWhatIsMissingAndSleepsAgain(t *testing.T) {
	b := newBench(t, map[string]string{"works": ""}, "previews: {idle: 3s, domain: previews.example}")
	id := b.done(append(serving("[ -e works ] || { echo '<b>gone</b>'; exit 3; }; "+site+" localhost:4321", 4321), rig.Bash("rm works"))...)
	origin, cookie := b.enter(id, 9000)
	rig.Contains(t, origin, "http://9000-"+id+".previews.example:")
	rig.Contains(t, b.get(http.StatusBadGateway, origin, "Cookie", cookie).text, "start a server on port 9000")
	rig.Equal(t, b.ports(id).Awake, false)

	origin, cookie = b.enter(id, 4321)
	b.Until("it has failed", func() bool { // on a slow machine, the sandbox may be idle first
		resp := b.send(origin, "Cookie", cookie)
		defer func() { _ = resp.Body.Close() }()
		text, _ := io.ReadAll(resp.Body)
		return strings.Contains(string(text), "ended with exit status 3\n\n&lt;b&gt;gone")
	})
	b.Until("it sleeps", func() bool { return !b.ports(id).Awake })
}

func TestPreviewsFromAnotherMachineNeedADomain(t *testing.T) {
	b := newBench(t, nil, "")
	id := b.done()
	rig.Contains(t, b.Call(http.StatusOK, "GET /tasks/"+id+"/ports", nil, "Host", "192.0.2.1:7420"), "previews.domain")
	rig.Contains(t, b.Call(http.StatusConflict, "POST /tasks/"+id+"/ports/80/ticket", nil, "Host", "192.0.2.1:7420"), "previews.domain")
	b.Call(http.StatusUnprocessableEntity, "POST /tasks/"+id+"/ports/65536/ticket", nil)
	b.Settings("previews: {domain: 'https://*.example.net'}")
	rig.Contains(t, b.Belay(2, "ls").Stderr, "no scheme")
}
