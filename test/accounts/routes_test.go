package accounts

import (
	"io"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

// operation is a route of the OpenAPI document.
type operation struct {
	method, path string
	OperationID  string
	Security     []map[string][]string
	Parameters   []input
}

type input struct {
	Name, In string
	Required bool
}

func operations(s *rig.Server) (all []operation) {
	paths := rig.JSON[struct {
		Paths map[string]map[string]operation
	}](s, 200, "GET /openapi.json", nil).Paths
	for _, path := range slices.Sorted(maps.Keys(paths)) {
		for _, method := range slices.Sorted(maps.Keys(paths[path])) {
			op := paths[path][method]
			op.method, op.path = strings.ToUpper(method), path
			all = append(all, op)
		}
	}
	return all
}

func (op operation) scope() string {
	if op.Security == nil {
		return ""
	}
	return op.Security[0]["token"][0]
}

var parameter = regexp.MustCompile(`\{[^}]*\}`)

// call makes a request with the given parameters, and 1 for any other that it needs. It does not wait for a stream's end.
func (op operation) call(s *rig.Server, values map[string]string, body any) (status int, text string) {
	path := parameter.ReplaceAllStringFunc(op.path, func(name string) string {
		if value, ok := values[strings.Trim(name, "{.}")]; ok {
			return value
		}
		return "1"
	})
	query := url.Values{}
	for _, p := range op.Parameters {
		if value, ok := values[p.Name]; p.In == "query" && ok {
			query.Set(p.Name, value)
		} else if p.In == "query" && p.Required {
			query.Set(p.Name, "1")
		}
	}
	resp := s.Request(op.method+" "+path+"?"+query.Encode(), body)
	defer func() { _ = resp.Body.Close() }()
	if resp.Header.Get("Content-Type") == "text/event-stream" {
		return resp.StatusCode, ""
	}
	data, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data)
}

func TestEveryRouteNeedsItsScope(t *testing.T) {
	t.Parallel()
	m := newTeam(rig.New(t, nil), "")
	scopes, lacking := []string{"read", "write", "manage", "admin"}, map[string]*rig.Server{}
	for i, scope := range scopes {
		lacking[scope] = m.as(tokenOf(m.owner, slices.Delete(slices.Clone(scopes), i, i+1)...).Secret)
	}
	ada := m.invite("Ada")
	var open []string
	for _, op := range operations(m.owner) {
		if op.scope() == "" {
			open = append(open, op.OperationID)
			continue
		}
		// A stranger who keeps trying is told to wait.
		if status, text := op.call(m.as(""), nil, nil); status != 401 && status != 429 {
			t.Errorf("%s with no token: %d %s", op.OperationID, status, text)
		}
		if status, text := op.call(lacking[op.scope()], nil, nil); status != 403 || !strings.Contains(text, `"scope"`) {
			t.Errorf("%s without the scope %s: %d %s", op.OperationID, op.scope(), status, text)
		}
		if strings.Contains(op.path, "/admin/") {
			status, _ := op.call(ada.Server, nil, nil)
			rig.Equal(t, status, 403)
		}
		if op.method != "GET" && op.scope() == "read" && !slices.Contains([]string{"signOut", "makeSignInLink"}, op.OperationID) && !strings.Contains(op.path, "preview") {
			t.Errorf("%s needs only the scope read", op.OperationID)
		}
	}
	rig.Equal(t, strings.Join(open, " "), "listWaysToSignIn")
	ada.Call(403, "GET /metrics", nil)
}

// bodies are valid ones for the routes that need one, so that a refusal is not merely of the form.
var bodies = map[string]any{
	"sendMessage": object{"text": "more"}, "decide": object{"answer": "once"}, "rewindTask": object{"step": 0},
	"correctEntry": object{"text": "changed"}, "makeOffer": object{}, "recordOffer": object{}, "tuneTask": object{},
}

func TestUsersCannotSeeEachOtherOnAnyRoute(t *testing.T) {
	t.Parallel()
	m := newTeam(rig.New(t, nil), "")
	m.groups(object{"name": "admins", "role": "admin"})
	m.Model.Always(func(req modeltest.Request) modeltest.Answer {
		if len(req.Messages) == 1 {
			return rig.Bash("echo classified > classified.txt; echo classified > /mnt/user-data/outputs/classified.txt")(req)
		}
		return modeltest.Answer{Text: "It is classified."}
	})
	bob := m.invite("Bob", "admins")
	for _, victim := range []*rig.Server{m.invite("Ada").Server, m.owner} {
		task := run(victim, belay.Done, object{"prompt": "the classified plan"})
		rig.Contains(t, victim.Call(200, "GET /tasks/last/files", nil), "classified.txt")
		entry := rig.JSON[made](victim, 201, "POST /memory", object{"text": "classified memory", "scope": "user"})
		victim.Call(200, "PUT /secrets/DEPLOY_KEY", object{"value": "classified-value", "hosts": []string{"classified.example"}, "no_keyring": true})
		victim.Call(200, "PUT /mcp/classified", object{"command": []string{"classified"}})
		victim.Call(204, "PUT /uploads/private-batch?name=classified.txt", "classified")
		token := rig.JSON[made](victim, 201, "POST /tokens", object{"name": "classified", "scopes": []string{"read"}})
		share := rig.JSON[made](victim, 201, "POST /tasks/"+task.ID+"/shares", nil)
		state := func() (all string) {
			for _, path := range []string{"/tasks", "/memory", "/secrets", "/mcp", "/shares"} {
				all += victim.Call(200, "GET "+path, nil)
			}
			return all
		}
		before := state()
		bob.Call(204, "DELETE /uploads/private-batch", nil)
		rig.Contains(t, bob.Call(422, "POST /tasks", object{"prompt": "look", "uploads": "private-batch"}), "has no uploads")

		values := map[string]string{"id": task.ID, "token": token.ID, "share": share.ID, "batch": "private-batch", "q": "plan", "force": "true"}
		for _, op := range operations(m.owner) {
			if op.OperationID == "signOut" || strings.Contains(op.path, "/admin/") { // whose audit log names the things that were set up
				continue
			}
			for _, values["name"] = range []string{entry.ID, "DEPLOY_KEY"} {
				status, text := op.call(bob.Server, values, bodies[op.OperationID])
				if strings.Contains(text, "classified") || status >= 500 {
					t.Errorf("%s: %d %.500s", op.OperationID, status, text)
				}
				if strings.Contains(op.path, "/tasks/{id}") && status != 404 && (status != 422 || bodies[op.OperationID] != nil) {
					t.Errorf("%s of another's task (a new route may need an entry in bodies): %d %.500s", op.OperationID, status, text)
				}
			}
		}
		for _, dir := range []string{string(task.Project), m.BelayHome} {
			for _, op := range operations(m.owner) {
				if slices.ContainsFunc(op.Parameters, func(p input) bool { return p.Name == "dir" }) {
					if status, text := op.call(bob.Server, map[string]string{"dir": dir}, nil); status < 400 || status >= 500 {
						t.Errorf("%s in %s: %d %.500s", op.OperationID, dir, status, text)
					}
				}
			}
			bob.Call(403, "POST /tasks", object{"prompt": "look", "dir": dir})
			bob.Call(403, "GET /folders?path="+dir, nil)
		}
		rig.Equal(t, state(), before)
		m.as(token.Secret).Call(200, "GET /me", nil)
		rig.Lacks(t, bob.Call(200, "GET /admin/audit", nil), "classified plan", "classified-value", "classified memory")
	}
	rig.Contains(t, bob.Call(200, "GET /tasks", nil), `"tasks":[]`)
}

func TestAShareShowsOneTreeAndChangesNothing(t *testing.T) {
	t.Parallel()
	m := newTeam(rig.New(t, nil), "")
	m.Cast(rig.Parts{"lead": {rig.Tool("delegate", "task", "help"), modeltest.Say("Led.")}, "help": {modeltest.Say("Helped.")}, "other": {modeltest.Say("Private.")}})
	ada := m.invite("Ada")
	other, task := run(ada.Server, belay.Done, object{"prompt": "other"}), run(ada.Server, belay.Done, object{"prompt": "lead"})
	share := rig.JSON[made](ada.Server, 201, "POST /tasks/last/shares", nil)
	rig.Equal(t, share.Link, m.owner.URL+"/shared/"+task.ID+"#"+share.Secret)
	rig.Lacks(t, ada.Call(200, "GET /shares?task="+task.ID, nil), share.Secret)

	guest := m.as(share.Secret)
	rig.Lacks(t, guest.Call(200, "GET /me", nil), "Ada", ada.id)
	rig.Contains(t, guest.Call(200, "GET /tasks/"+task.Children[0].ID+"/history", nil), "Helped.")
	rig.Contains(t, m.as("").Call(200, "GET /tasks/"+task.ID+"/events?share="+share.Secret, nil), "Led.")
	m.as("").Call(401, "GET /tasks?share="+ada.Token, nil)
	for _, id := range []string{other.ID, "last", task.ID[:4]} {
		guest.Call(404, "GET /tasks/"+id, nil)
	}
	readable := regexp.MustCompile(`^GET /api/v1/(me|sign-in|tasks/\{id\}(|/events|/history|/diff|/changes|/outputs.*))$`)
	for _, op := range operations(m.owner) {
		status, text := op.call(guest, map[string]string{"id": task.ID}, bodies[op.OperationID])
		if readable.MatchString(op.method+" "+op.path) == (status == 403) {
			t.Errorf("%s for a guest: %d %.300s", op.OperationID, status, text)
		}
	}

	stream := guest.Watch("/tasks/" + task.ID + "/events?until=never")
	ada.Call(204, "DELETE /shares/"+share.ID, nil)
	ends(t, stream)
	guest.Call(401, "GET /tasks/"+task.ID, nil)

	ada.Call(201, "POST /tasks/"+other.ID+"/shares", nil)
	ada.Call(200, "DELETE /tasks/"+other.ID, nil)
	rig.Contains(t, ada.Call(200, "GET /shares", nil), `"shares":[]`)
}
