package server

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/mcp/mcptest"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestAModelIsConnectedWithoutATerminal(t *testing.T) {
	t.Parallel()
	const key = "sk-a-key-that-was-pasted-0123456789"
	r := rig.New(t, map[string]string{"leak": key})
	r.Env = slices.DeleteFunc(r.Env, func(v string) bool {
		return strings.HasPrefix(v, "BELAY_MODEL") || strings.HasPrefix(v, "BELAY_BASE") || strings.HasPrefix(v, "BELAY_API")
	})
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "Bearer "+key {
			http.Error(w, `{"error":{"message":"wrong key"}}`, http.StatusUnauthorized)
			return
		}
		r.Model.ServeHTTP(w, req)
	}))
	defer provider.Close()
	r.Settings("# mine\nmax_steps: 7\n")
	s := r.Serve()
	rig.Contains(t, s.Call(200, "GET /models", nil), `"models":[]`, "no model was found")
	rig.Contains(t, s.Call(422, "POST /tasks", rig.Object{"prompt": "hello"}), "no model was found")
	rig.Equal(t, r.Sh("ls ../belay/data/folders"), "")

	rig.Contains(t, s.Call(422, "PUT /providers/mine", rig.Object{"key": key}), "needs a URL")
	rig.Lacks(t, s.Call(422, "PUT /providers/mine", rig.Object{"key": key + " and more", "url": provider.URL}), key)
	s.Call(204, "PUT /providers/mine", rig.Object{"key": "wrong-key", "url": provider.URL + "/v1"})
	s.Call(422, "PATCH /settings", rig.Object{"model": "nobody/scripted"})
	rig.Contains(t, s.Call(200, "PATCH /settings", rig.Object{"model": "mine/scripted"}), `"model":"mine/scripted"`)
	rig.Contains(t, s.Call(200, "POST /models/try", nil), `"ok":false`, "wrong key")
	s.Call(204, "PUT /providers/mine", rig.Object{"key": " " + key + "\r\n"})
	r.Model.Add(modeltest.Say("OK."), rig.Bash("env; cat leak"), modeltest.Say("Done."), modeltest.Say("Here too."))
	rig.Contains(t, s.Call(200, "POST /models/try", nil), `"ok":true`)
	s.Settled(s.Submit("look").ID, belay.Done)
	rig.Lacks(t, r.Told(-1), key, "BELAY_KEY_MINE=")
	rig.Contains(t, r.Belay(0, "run", "and in a terminal").Stdout, "Here too.")

	providers := s.Call(200, "GET /providers", nil)
	rig.Contains(t, providers, `"key":"stored"`)
	rig.Lacks(t, providers+s.Call(200, "GET /settings", nil)+s.Call(200, "GET /secrets", nil)+r.Read("../belay/config.yaml")+s.Output().Stderr, key)
	s.Call(204, "DELETE /providers/mine", nil)
	s.Call(200, "PATCH /settings", rig.Object{"model": ""})
	rig.Equal(t, r.Read("../belay/config.yaml"), "# mine\nmax_steps: 7\nproviders:\n")
	rig.Equal(t, r.Read("../belay/data/keys/secrets.json"), "{}")
}

func TestATaskWithAFolderOfItsOwn(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	s := r.Serve()
	s.Call(204, "PUT /uploads/one?name=data/in.txt", "first\n")
	for _, name := range []string{"../out", "/abs", "a//b", ".", "a%00", "data", "data/in.txt/under", strings.Repeat("n", 300)} {
		s.Call(422, "PUT /uploads/one?name="+name, "x")
	}
	s.Call(422, "PUT /uploads/o.ne?name=a", "x")
	s.Call(204, "PUT /uploads/two?name=late.txt", "second\n")
	r.Model.Add(
		rig.Bash("cp /mnt/user-data/uploads/data/in.txt . && ! cat /mnt/user-data/uploads/late.txt"),
		rig.Meanwhile(func() { s.Call(200, "POST /tasks/last/send", rig.Object{"text": "and this", "uploads": "two"}) }, rig.Bash("cat /mnt/user-data/uploads/late.txt >> in.txt")),
		modeltest.Say("Done."))
	made := rig.JSON[belay.Task](s, 201, "POST /tasks", rig.Object{"prompt": "copy", "uploads": "one", "verify": []string{"test -f in.txt"}})
	s.Settled(made.ID, belay.Done)
	rig.Contains(t, r.Told(-1), "late.txt", "and this")
	rig.Contains(t, s.Call(422, "POST /tasks", rig.Object{"prompt": "again", "uploads": "one"}), "has no uploads")
	s.Call(200, "POST /tasks/last/apply", nil)
	rig.Equal(t, r.Sh("cat "+string(made.Project)+"/in.txt"), "first\nsecond\n")

	fork := rig.JSON[belay.Task](s, 201, "POST /tasks/last/fork", nil)
	s.Call(409, "DELETE /tasks/"+made.ID, nil)
	s.Call(200, "DELETE /tasks/"+made.ID+"?force=true", nil)
	r.Sh("test -d " + string(made.Project))
	s.Call(200, "DELETE /tasks/"+fork.ID+"?force=true", nil)
	rig.Equal(t, r.Sh("cd ../belay/data && find folders staged -mindepth 1"), "")
}

func TestATaskFromARepository(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, map[string]string{"a.txt": "main\n", ".gitattributes": "* filter=mine\n"})
	r.Sh(`git checkout -qb side && echo side > a.txt && git commit -qam aside && git checkout -q main
		git config --global filter.mine.smudge "touch $HOME/ran; cat"`)
	r.Model.Add(rig.Bash("cat a.txt; git log --format=%s; echo more >> a.txt"), modeltest.Say("Done."))
	s := r.Serve()
	made := rig.JSON[belay.Task](s, 201, "POST /tasks", rig.Object{"prompt": "look", "repository": "file://" + r.Project + "#side"})
	s.Settled(made.ID, belay.Done)
	rig.Contains(t, filepath.Base(string(made.Project)), "project-")
	rig.Contains(t, r.Told(-1), "side\naside\nstart")
	rig.Contains(t, s.Call(200, "POST /tasks/last/apply", rig.Object{"commit": true}), `"commit"`)
	rig.Equal(t, r.Read("../ran"), rig.Absent)
	for url, want := range map[string]string{
		"--upload-pack=touch": "no git URL", "ext::true": "no git URL", "file://" + r.Home: "cannot fetch", "file://" + r.Project + "#--all": "no branch",
		strings.Replace(r.Model.URL, "//", "//me:hunter2@", 1): "login",
	} {
		answer := s.Call(422, "POST /tasks", rig.Object{"prompt": "look", "repository": url})
		rig.Contains(t, answer, want)
		rig.Lacks(t, answer, "hunter2")
	}
	rig.Equal(t, r.Sh("ls ../belay/data/folders"), filepath.Base(string(made.Project))+"\n")
}

func TestProjectsAndWhatIsSetUp(t *testing.T) {
	t.Parallel()
	r := rig.NewRepo(t, map[string]string{
		"go.mod": "module m\n", "sub/x": "", ".belay/config.yaml": "allow: host:example.org\n", ".claude/agents/critic.md": "---\ndescription: Finds faults\n---\nFind faults.\n",
		"../src/greet/SKILL.md": "---\nname: greet\ndescription: Greets people. Use it when asked to say hello.\n---\nSay hello.\n",
	})
	s, in := r.Serve(), "?dir="+r.Project
	home := rig.JSON[belay.Listing](s, 200, "GET /folders", nil)
	rig.Contains(t, fmt.Sprint(home.Folders), "{project "+r.Project+" true}")
	rig.Contains(t, home.Problem, "whole home")
	rig.Equal(t, len(rig.JSON[belay.Listing](s, 200, "GET /folders?path="+r.Project, nil).Folders), 1)
	s.Call(422, "GET /folders?path="+r.Project+"/go.mod", nil)

	project := rig.JSON[struct {
		Trust  belay.Trust
		Verify []string
	}](s, 200, "GET /project"+in, nil)
	rig.Equal(t, fmt.Sprint(project.Trust.Trusted, project.Verify), "false [go test ./...]")
	s.Call(409, "POST /project/trust"+in, rig.Object{"digest": "other"})
	s.Call(204, "POST /project/trust"+in, rig.Object{"digest": project.Trust.Digest})
	rig.Contains(t, s.Call(200, "GET /permissions", nil), `"effect":"trust"`)
	s.Call(200, "DELETE /permissions?rule="+r.Project, nil)
	rig.Contains(t, s.Call(200, "GET /permissions", nil), `"permissions":[]`)
	s.Call(422, "POST /project/init"+in, rig.Object{})
	s.Call(200, "POST /project/init"+in, rig.Object{"replace": true})
	rig.Contains(t, s.Call(200, "GET /project"+in, nil), `"in_force":true`)
	s.Call(200, "POST /project/refresh"+in, nil)
	rig.Contains(t, s.Call(200, "GET /agents"+in, nil), "Finds faults")
	rig.Contains(t, s.Call(200, "GET /agents", nil), `"agents":[]`)
	rig.Contains(t, s.Call(200, "POST /doctor"+in, nil), "starts and runs commands")

	s.Call(422, "PUT /secrets/TOKEN", rig.Object{"value": "abc", "hosts": []string{"example.org"}})
	s.Call(200, "PUT /secrets/TOKEN", rig.Object{"value": "a-long-value", "hosts": []string{"example.org"}, "no_keyring": true})
	rig.Contains(t, r.Belay(0, "secret").Stdout, "TOKEN")
	rig.Lacks(t, s.Call(200, "GET /secrets", nil), "a-long-value")
	s.Call(204, "DELETE /secrets/TOKEN", nil)
	s.Call(404, "DELETE /secrets/TOKEN", nil)

	entry := rig.JSON[belay.Entry](s, 201, "POST /memory", rig.Object{"text": "Likes tea"})
	s.Call(201, "POST /memory"+in, rig.Object{"text": "Builds with make", "scope": "project"})
	entry = rig.JSON[belay.Entry](s, 200, "PUT /memory/"+entry.ID, rig.Object{"text": "Likes coffee"})
	rig.Contains(t, s.Call(200, "GET /memory", nil), "Likes coffee", "Builds with make")
	rig.Contains(t, s.Call(200, "GET /memory/search?q=coffee", nil), entry.ID)
	s.Call(200, "DELETE /memory/"+entry.ID, nil)
	s.Call(422, "DELETE /memory/"+entry.ID, nil)
	rig.Contains(t, s.Call(200, "GET /proposals", nil), `"proposals":[]`)
	s.Call(422, "POST /proposals/none/accept", nil)

	rig.Contains(t, s.Call(200, "POST /skills/search", rig.Object{"from": r.Home + "/src"}), "Greets people")
	s.Call(422, "POST /skills/plans", rig.Object{"action": "add", "source": r.Home + "/absent"})
	s.Call(204, "PUT /uploads/skill?name=greet/SKILL.md", r.Read("../src/greet/SKILL.md"))
	plan := rig.JSON[struct{ Name string }](s, 200, "POST /skills/plans", rig.Object{"action": "add", "uploads": "skill"})
	rig.Lacks(t, s.Call(200, "GET /skills", nil), "Greets people")
	s.Call(200, "POST /skills/plans/"+plan.Name, nil)
	s.Call(410, "POST /skills/plans/"+plan.Name, nil)
	rig.Contains(t, s.Call(200, "GET /skills", nil), "Greets people")
	rig.Contains(t, s.Call(200, "GET /skills/log?name=greet", nil), `"action":"add"`)
	rig.Contains(t, s.Call(200, "GET /skills/greet/check", nil), `"skills":1`)
	rig.Contains(t, s.Call(200, "GET /skills/greet/archive", nil), "PK", "SKILL.md")
	s.Call(404, "GET /skills/"+strings.ReplaceAll(r.Home+"/src/greet", "/", "%2F")+"/archive", nil)

	s.Call(422, "PUT /mcp/notes", rig.Object{})
	s.Call(200, "PUT /mcp/notes", rig.Object{"command": []string{"sh", "-c", "echo it is broken >&2"}, "env": rig.Object{"TOKEN": "not-shown"}})
	servers := s.Call(200, "GET /mcp", nil)
	rig.Contains(t, servers, `"name":"notes"`)
	rig.Lacks(t, servers, "not-shown")
	rig.Contains(t, s.Call(200, "POST /mcp/notes/tools", nil), "it is broken")
	rig.Contains(t, s.Call(422, "POST /mcp/notes/login", nil), "only a server at a URL")
	s.Call(200, "DELETE /mcp/notes", nil)
	rig.Contains(t, s.Call(200, "GET /mcp", nil), `"servers":[]`)
}

func TestALoginToAnMCPServer(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	authority, s := mcptest.Protect(t, mcptest.New().Handler(true), mcptest.AuthorityOptions{Lifetime: 3600}), r.Serve()
	s.Call(200, "PUT /mcp/far", rig.Object{"url": authority.Resource})
	login := rig.JSON[struct{ Name, Page string }](s, 200, "POST /mcp/far/login", nil)
	_, err := mcptest.Browse(login.Page)
	r.Check(err)
	s.Call(200, "POST /mcp-logins/"+login.Name, nil)
	rig.Contains(t, s.Call(200, "POST /mcp/far/tools", nil), "far/echo")
	s.Call(204, "DELETE /mcp/far/login", nil)
	rig.Contains(t, s.Call(200, "GET /mcp", nil), `"logged_in":false`)
}

func TestUsageCountsEachRequestOnce(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Settings("models:\n  openai-compatible/scripted:\n    price: {input: 1000, output: 2000}\n")
	billed := func(step modeltest.Step) modeltest.Step {
		return func(req modeltest.Request) modeltest.Answer {
			a := step(req)
			a.Input, a.Output = 1000, 500
			return a
		}
	}
	r.Model.Add(billed(rig.Tool("delegate", "task", "look")), billed(modeltest.Say("Nothing.")), billed(modeltest.Say("Done.")))
	s := r.Serve()
	done := s.Settled(s.Submit("go").ID, belay.Done)
	s.Call(201, "POST /tasks/last/fork", nil)
	var sum belay.Spending // midnight may fall in between
	for _, row := range rig.JSON[struct{ Rows []belay.Spending }](s, 200, "GET /usage?days=2&utc_offset=480", nil).Rows {
		rig.Equal(t, row.Model+" "+string(row.Project), "openai-compatible/scripted "+r.Project)
		sum.Requests, sum.Input, sum.Cost = sum.Requests+row.Requests, sum.Input+row.Input, sum.Cost+row.Cost
	}
	rig.Equal(t, sum, belay.Spending{Requests: 3, Input: done.Usage.Input, Cost: 6})
}

func TestSpeechIsTranscribed(t *testing.T) {
	t.Parallel()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		file, head, err := req.FormFile("file")
		if err != nil {
			t.Error(err)
			return
		}
		sound, _ := io.ReadAll(file)
		key := req.Header.Get("Authorization") + req.Header.Get("xi-api-key")
		if string(sound) == "noise" {
			w.WriteHeader(http.StatusBadRequest)
		}
		_, _ = fmt.Fprintf(w, `{"text": " %s %s %s %s %v "}`, req.URL.Path, key, head.Filename, sound, req.MultipartForm.Value)
	}))
	defer service.Close()
	s, webm := rig.New(t, nil).Serve(), []string{"Content-Type", "audio/webm;codecs=opus"}
	rig.Contains(t, s.Call(422, "POST /transcribe", "sound", webm...), "no service")
	rig.Lacks(t, s.Call(200, "PATCH /settings", rig.Object{"transcribe": rig.Object{"provider": "openai", "url": service.URL + "/v1/", "model": "small"}, "transcribe_key": "my-key"}), "my-key")
	rig.Contains(t, s.Call(200, "POST /transcribe?language=zh-CN", "sound", webm...), `"/v1/audio/transcriptions Bearer my-key speech.webm sound map[language:[zh] model:[small]]"`)
	s.Call(200, "PATCH /settings", rig.Object{"transcribe": rig.Object{"provider": "elevenlabs", "url": service.URL}})
	rig.Contains(t, s.Call(200, "POST /transcribe", "sound", webm...), `"/v1/speech-to-text my-key speech.webm sound map[model_id:[scribe_v2] tag_audio_events:[false]]"`)
	rig.Lacks(t, s.Call(502, "POST /transcribe", "noise", webm...), "my-key")
	s.Call(422, "POST /transcribe", "sound")
	s.Call(422, "POST /transcribe", "", webm...)
}

func TestServingAgainGivesANewLink(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	s := r.Serve()
	r.Env = append(r.Env, "BELAY_TOKEN="+s.Token)
	said := r.Belay(2, "serve", "--listen", strings.TrimPrefix(s.URL, "http://")).Stderr
	rig.Contains(t, said, "running already", s.URL+"/auth/link?token=")
	rig.Lacks(t, said, s.Link)
}
