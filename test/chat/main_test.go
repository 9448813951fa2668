// Package chat_test talks to the built program through local chat servers.
package chat_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/surface/chat"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
	"github.com/belay/belay/internal/surface/chat/discord/discordtest"
	"github.com/belay/belay/internal/surface/chat/feishu/feishutest"
	"github.com/belay/belay/internal/surface/chat/slack/slacktest"
	"github.com/belay/belay/internal/surface/chat/telegram/telegramtest"
	"github.com/belay/belay/internal/surface/server"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var services = map[string]func(testing.TB) channeltest.Service{
	"discord":  func(t testing.TB) channeltest.Service { return discordtest.New(t) },
	"feishu":   func(t testing.TB) channeltest.Service { return feishutest.New(t) },
	"slack":    func(t testing.TB) channeltest.Service { return slacktest.New(t) },
	"telegram": func(t testing.TB) channeltest.Service { return telegramtest.New(t) },
}

type (
	saying = channeltest.Saying
	object = rig.Object
)

var say = modeltest.Say

func write(path string) modeltest.Step {
	return rig.Tool("write", "path", path, "content", "written\n")
}

// world is a server with one chat service, on which "ada" is the owner's account. Writing a file needs approval.
type world struct {
	*rig.Rig
	channeltest.Service
	*channeltest.Stage
	name   string
	server *rig.Server
	ada    chat.Pairing
	paired int
}

func newWorld(t *testing.T, service string) *world {
	t.Parallel()
	w := &world{Rig: rig.NewRepo(t, map[string]string{"README": "hello\n"}), Service: services[service](t), name: service}
	w.Stage = w.Service.Backstage()
	for name, value := range w.Service.Env() {
		w.Rig.Env = append(w.Rig.Env, name+"="+value)
	}
	w.Rig.Env = append(w.Rig.Env, "BELAY_TOKEN="+rig.OwnerToken)
	w.Settings("ask: [tool:write]\n")
	w.Write("../belay/team.yaml", "folders: "+w.Project+"\n")
	w.server = w.Serve()
	w.ada = w.pair("ada", w.server, chat.Rights{Approve: true, Project: w.Project})
	return w
}

func onEach(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for name := range services {
		t.Run(name, func(t *testing.T) { test(t, newWorld(t, name)) })
	}
}

func (w *world) pair(name string, as *rig.Server, rights chat.Rights) chat.Pairing {
	w.T.Helper()
	w.Say(saying{From: name, Text: rig.JSON[chat.Code](as, 201, "POST /chat/codes", rights).Say})
	w.paired++
	room := w.AwaitNth(w.paired, "Paired with").Room
	for _, p := range rig.JSON[server.ChatOverview](as, 200, "GET /chat", nil).Accounts {
		if p.Room == w.name+":"+room {
			return p
		}
	}
	w.T.Fatal(name, "is not listed")
	return chat.Pairing{}
}

// invite adds a member who may use the model.
func (w *world) invite(name string) *rig.Server {
	w.T.Helper()
	w.server.Call(204, "PUT /admin/keys/BELAY_API_KEY", object{"value": "the-shared-key-0123456789-abcdefghij"})
	return w.server.Invite(name)
}

// crash kills the server, does something, and starts another.
func (w *world) crash(meanwhile func()) {
	w.T.Helper()
	w.Check(w.server.Process.Process.Kill())
	w.server.Wait(-1)
	meanwhile()
	w.server = w.Serve()
}

// talk is one person's side of a thread.
type talk struct {
	w *world
	saying
	channel.Place
}

func (w *world) begin(s saying) talk {
	s.Mention = s.Group
	place := w.Say(s)
	return talk{w, saying{From: s.From, Group: s.Group, Mention: s.Group, Thread: place.Thread}, place}
}

func (w *world) private(text string) talk { return w.begin(saying{From: "ada", Text: text}) }

func (t talk) by(name string) talk {
	t.From = name
	return t
}

func (t talk) say(text string) {
	t.Text = text
	t.w.Say(t.saying)
}

// status asks how the thread stands. All that was said in it before has been dealt with when it returns.
func (t talk) status() string {
	t.w.T.Helper()
	n := t.w.count("This room is")
	t.say("!status")
	return t.w.AwaitNth(n+1, "This room is").Text
}

func (w *world) press(name string, p channeltest.Post, label string) {
	w.T.Helper()
	for _, b := range p.Buttons {
		if strings.Contains(b.Label, label) {
			w.Press(name, p, b)
			return
		}
	}
	w.T.Fatalf("there is no button %q in %+v", label, p)
}

func (w *world) count(words string) (n int) {
	for _, p := range w.Posts() {
		if strings.Contains(p.Text+p.File, words) {
			n++
		}
	}
	return n
}

func (w *world) tasks() []belay.Task {
	w.T.Helper()
	return rig.JSON[server.TaskPage](w.server, 200, "GET /tasks", nil).Tasks
}

func ask[T any](w *world, args ...string) (result T) {
	w.T.Helper()
	w.Check(json.Unmarshal([]byte(w.Belay(0, append(args, "--json")...).Stdout), &result))
	return result
}
