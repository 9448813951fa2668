//go:build cluster

package cluster_test

import (
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"

	"github.com/belay/belay"
	"github.com/belay/belay/test/rig"
)

// inPods is a fleet whose tasks run in pods.
func inPods(t *testing.T) *rig.Rig {
	t.Parallel()
	r := fleet(t)
	r.InPods(true)
	t.Cleanup(func() { r.Kubectl("delete --wait=false") })
	return r
}

// held is a command that says when it has begun, and ends when ~/release is there.
const held = ": >~/begun; until [[ -e ~/release ]]; do sleep 0.1; done; "

// awaitHeld looks from a machine that has never had the task, once the model has been asked so often.
func awaitHeld(m *rig.Rig, id string, requests int) {
	m.Until("the model has answered", func() bool { return len(m.Model.Requests()) >= requests })
	m.Belay(0, "shell", id, "--", "until [[ -e ~/begun ]]; do sleep 0.1; done")
}

func TestAUsersTaskRunsInAPodOfThePool(t *testing.T) {
	r := inPods(t)
	api := r.Machine("api").Serve("--pool", "0")
	r.Machine("worker").Worker("--pool", "1")
	var pool []string
	r.Until("the pool is full", func() bool {
		pool = r.Kubectl("get --field-selector status.phase=Running", "!belay/sandbox")
		return len(pool) == 1
	})
	api.Call(200, "PUT /admin/policy", object{"sandboxes": []string{"kubernetes"}})
	api.Call(204, "PUT /admin/keys/BELAY_API_KEY", object{"value": "test-key"})
	ada := api.Invite("Ada")
	ada.Call(403, "POST /tasks", object{"prompt": "go", "sandbox": "native"})
	r.Model.Add(bash("echo $BELAY_SANDBOXED $PWD | tee "+outputs+"report"), say("done"))
	id := start(ada, "go")
	ada.Settled(id, belay.Done)
	rig.Equal(t, ada.Call(200, "GET /tasks/"+id+"/outputs/content?path=report", nil), "kubernetes /mnt/user-data/workspace\n")
	rig.Equal(t, slices.Equal(r.Kubectl("get", "belay/sandbox"), pool), true)
	r.Until("the pool is full again", func() bool { return len(r.Kubectl("get", "!belay/sandbox")) == 1 })

	ada.Call(200, "DELETE /tasks/"+id+"?force=true", nil)
	r.Until("its pod is gone", func() bool { return len(r.Kubectl("get", "belay/sandbox")) == 0 })
}

func TestADeletedPodIsRestoredFromTheLastSnapshot(t *testing.T) {
	r := inPods(t)
	api := r.Machine("api").Serve("--pool", "0")
	r.Machine("worker").Worker("--pool", "0")
	r.Model.Add(bash("echo kept | tee log "+outputs+"report"), bash("echo lost >>log; "+held),
		rig.Meanwhile(func() { r.Kubectl("delete", "belay/sandbox") }, bash("echo unlucky")), // and between two calls
		bash("cat log "+outputs+"report; ls ~ | grep -c begun"), say("done"))
	id := start(api, "go")
	awaitHeld(r.Machine("other"), id, 2)
	r.Kubectl("delete", "belay/sandbox")
	api.Settled(id, belay.Done)
	rig.Contains(t, r.Told(2), "interrupted")
	rig.Contains(t, r.Told(-1), "kept\nkept\n0")
}

func TestAKilledWorkersCommandIsCollectedByAnother(t *testing.T) {
	r := inPods(t)
	api, first, other := r.Machine("api").Serve("--pool", "0"), r.Machine("first").Worker("--pool", "0"), r.Machine("other")
	r.Model.Add(bash("true"), bash("echo once >>log; "+held+"echo the real result | tee "+outputs+"report; exit 7"), bash("cat log"), say("done"))
	id := start(api, "go")
	awaitHeld(other, id, 2)
	r.Check(first.Process.Process.Kill())
	first.Wait(-1)
	other.Belay(0, "shell", id, "--", ": >~/release")
	r.Machine("second").Worker("--pool", "0")
	api.Settled(id, belay.Done)
	rig.Contains(t, r.Told(2), "the real result", "7")
	rig.Equal(t, strings.TrimSpace(r.Told(-1)), "once")
	rig.Equal(t, api.Call(200, "GET /tasks/"+id+"/outputs/content?path=report", nil), "the real result\n")
	rig.Equal(t, len(r.Kubectl("get")), 1)
}

func TestAnyReplicaHasAPodsTerminalAndPreview(t *testing.T) {
	r := inPods(t)
	api, replica := r.Machine("api").Serve("--pool", "0"), r.Machine("replica").Serve("--pool", "0")
	r.Machine("worker").Worker("--pool", "0")
	release := make(chan struct{})
	r.Model.Add(rig.Tool("bash", "command", "busybox httpd -f -p 3000", "background", true),
		bash("echo home >index.html; until (: </dev/tcp/127.0.0.1/3000) 2>/dev/null; do sleep 0.05; done"), rig.Meanwhile(func() { <-release }, say("done")))
	id := start(api, "go")
	r.Until("it serves", func() bool { return len(r.Model.Requests()) == 3 })

	rig.Equal(t, previewed(r, replica, id), "home\n")
	conn, _, err := websocket.Dial(t.Context(), replica.URL+"/api/v1/tasks/"+id+"/terminal", &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + replica.Token}}})
	r.Check(err)
	r.Check(conn.Write(t.Context(), websocket.MessageText, []byte(`{"command": ["bash", "-c", "echo edited >index.html; cat index.html"]}`)))
	_, printed, err := conn.Read(t.Context())
	r.Check(err)
	rig.Contains(t, string(printed), "edited")
	_ = conn.CloseNow()
	rig.Equal(t, previewed(r, replica, id), "edited\n")

	close(release)
	api.Settled(id, belay.Done)
	rig.Equal(t, previewed(r, replica, id), "edited\n") // which wakes it
}

// previewed is the front page of port 3000, as a browser gets to it.
func previewed(r *rig.Rig, s *rig.Server, id string) string {
	ticket, err := url.Parse(rig.JSON[struct{ URL string }](s, 200, "POST /tasks/"+id+"/ports/3000/ticket", nil).URL)
	r.Check(err)
	get := func(path, cookie string) (*http.Response, string) {
		req, err := http.NewRequestWithContext(r.T.Context(), http.MethodGet, s.URL+path, nil)
		r.Check(err)
		req.Host, req.Header = ticket.Host, http.Header{"Cookie": {cookie}}
		resp, err := http.DefaultTransport.RoundTrip(req)
		r.Check(err)
		text, err := io.ReadAll(resp.Body)
		r.Check(err)
		r.Check(resp.Body.Close())
		return resp, string(text)
	}
	in, _ := get(ticket.RequestURI(), "")
	cookie, _, _ := strings.Cut(in.Header.Get("Set-Cookie"), ";")
	_, page := get("/", cookie)
	return page
}

func TestAPodReachesWhatTheProxyAllowsAndIsThenCollected(t *testing.T) {
	r := inPods(t)
	r.Internet(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "from outside") }))
	r.Env = append(r.Env, "BELAY_KUBERNETES_KEEP=10s", "BELAY_TEMPORAL_ADDRESS=")
	r.Model.Add(bash("curl --silent --show-error https://site.onion"), say("done"))
	r.Machine("gone").Belay(0, "run", "--allow", "host:site.onion", "go")
	rig.Contains(t, r.Told(-1), "from outside")
	r.Machine("next").Serve("--pool", "1")
	r.Until("the orphan is gone", func() bool { return len(r.Kubectl("get", "belay/sandbox")) == 0 })
}
