//go:build harbor

// Package harbor has the real Harbor run Belay in containers. The script run sets that up.
package harbor

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

const (
	asModel = "BELAY_TEST_AS_MODEL"
	address = "127.0.0.1:8080"
	key     = "key-from-the-host"
)

// scripts are by the name of the task.
var scripts = map[string][]modeltest.Step{
	"solved": {
		rig.Tool("ask", "question", "May I?"),
		rig.Tool("write", "path", "/app/written", "content", "by a tool\n"),
		rig.Bash(`cd /app && echo "$FROM_IMAGE $HOME key=$ANTHROPIC_API_KEY" > /etc/ran; echo 'echo "$PWD key=$ANTHROPIC_API_KEY" > /etc/served; sleep 700; :' > /installed-agent/state/services`),
		modeltest.Say("Done."),
	},
	"wrong":   {modeltest.Say("Done.")},
	"slow":    {rig.Bash("sleep 600")},
	"refused": {modeltest.Fail(http.StatusUnauthorized, `{"error": {"message": "Invalid API key"}}`)},
}

func TestMain(m *testing.M) {
	name := os.Getenv(asModel)
	if name == "" {
		rig.Main(m)
		return
	}
	model := modeltest.Serve()
	for _, step := range scripts[name] { // the engine has no network, so each container has a model of its own
		model.Add(func(req modeltest.Request) modeltest.Answer {
			if req.Header.Get("X-Api-Key") != key || !strings.Contains(req.Messages[0].Text, "in /app:") || !strings.Contains(req.Messages[0].Text, instruction) {
				return modeltest.Answer{Status: http.StatusBadRequest, Body: "the key or the prompt is wrong"}
			}
			answer := step(req)
			answer.Input, answer.Cached, answer.Output = 1000, 400, 10
			return answer
		})
	}
	panic(http.ListenAndServe(address, model))
}

const instruction = "Write 'two' \"files\", with $(no) `command` in {this}."

func TestHarborRunsBelay(t *testing.T) {
	self, err := os.Executable()
	r := rig.New(t, map[string]string{"config.yaml": "models: {anthropic/scripted: {price: {input: 1, cached_input: 1, output: 100}}}"})
	r.Check(err)
	for name := range scripts {
		r.Write("tasks/"+name+"/instruction.md", instruction)
		r.Write("tasks/"+name+"/task.toml", fmt.Sprintf("[agent]\ntimeout_sec = %d\n[environment]\ndocker_image = \"belay-harbor\"\n", map[bool]int{true: 20, false: 120}[name == "slow"]))
		r.Write("tasks/"+name+"/environment/docker-compose.yaml", fmt.Sprintf(`services:
  main:
    network_mode: none
    working_dir: /app
    environment: {FROM_IMAGE: kept, HOME: /root}
    volumes: [%q]
    command: [env, %s=%s, /model]
`, self+":/model:ro", asModel, name))
		r.Write("tasks/"+name+"/tests/test.sh", `#!/usr/bin/bash
[[ $(cat /app/written) == 'by a tool' && $(cat /etc/ran) == 'kept /root key=' && $(cat /etc/served) == '/app key=' ]] &&
  grep -qs 'slee[p].700' /proc/*/cmdline
echo $((!$?)) > /logs/verifier/reward.txt
grep -ls 'slee[p].600' /proc/*/cmdline > /logs/verifier/left
`)
	}
	adapter, err := filepath.Abs("../../evals/harbor")
	r.Check(err)
	r.Env = append(r.Env, "PYTHONPATH="+adapter, "PYTHONDONTWRITEBYTECODE=1", "HARBOR_TELEMETRY=off", "LITELLM_LOCAL_MODEL_COST_MAP=True",
		"DOCKER_HOST="+os.Getenv("BELAY_TEST_ENGINE"), "DOCKER_CONFIG="+r.Home+"/.docker", "ANTHROPIC_API_KEY="+key, "ANTHROPIC_BASE_URL=http://"+address)
	r.Sh(`mkdir -p ~/.docker/cli-plugins; ln -s ` + os.Getenv("BELAY_TEST_COMPOSE") + ` ~/.docker/cli-plugins/docker-compose`)
	r.Sh(`docker run --name base --network none belay-test bash -c 'echo root:x:0:0::/root:/usr/bin/bash > /etc/passwd'; docker commit base belay-harbor`)
	defer rig.BePatient()()
	r.StartProgram("harbor", "run", "--path", "tasks", "--agent", "belay_agent:Belay", "--model", "anthropic/scripted",
		"--agent-kwarg", "program="+rig.Program, "--agent-kwarg", "settings=config.yaml", "--agent-kwarg", "max_steps=9", "--job-name", "job").Wait(0)

	for name, want := range map[string]string{
		"solved":  "reward 1, done after 4 steps, 4000 in, 1600 cached, 40 out, $0.008, ",
		"wrong":   "reward 0, done after 1 steps, 1000 in, 400 cached, 10 out, $0.002, ",
		"slow":    "reward 0, cancelled after 1 steps, 1000 in, 400 cached, 10 out, $0.002, AgentTimeoutError",
		"refused": "reward 0, blocked after 0 steps, 0 in, 0 cached, 0 out, $0.000, AgentAuthenticationError",
	} {
		dir := strings.TrimSpace(r.Sh("echo jobs/job/"+name+"__*")) + "/"
		var got struct {
			Verifier struct{ Rewards struct{ Reward float64 } } `json:"verifier_result"`
			Agent    struct {
				In       int     `json:"n_input_tokens"`
				Cached   int     `json:"n_cache_tokens"`
				Out      int     `json:"n_output_tokens"`
				Cost     float64 `json:"cost_usd"`
				Metadata struct {
					State string
					Steps int
				}
			} `json:"agent_result"`
			Exception struct {
				Type    string `json:"exception_type"`
				Message string `json:"exception_message"`
			} `json:"exception_info"`
		}
		r.Check(json.Unmarshal([]byte(r.Read(dir+"result.json")), &got))
		a := got.Agent
		if said := fmt.Sprintf("reward %g, %s after %d steps, %d in, %d cached, %d out, $%.3f, %s",
			got.Verifier.Rewards.Reward, a.Metadata.State, a.Metadata.Steps, a.In, a.Cached, a.Out, a.Cost, got.Exception.Type); said != want {
			t.Errorf("%s: got %q, want %q\n%s\n%s", name, said, want, got.Exception.Message, r.Read(dir+"agent/belay.txt"))
		}
		rig.Contains(t, r.Read(dir+"agent/belay.jsonl"), `"type":"stopped"`, `"steps":9`)
		rig.Lacks(t, r.Read(dir+"agent/belay.jsonl")+r.Read(dir+"agent/belay.txt")+r.Read(dir+"trial.log"), key)
		if name != "refused" { // which Harbor does not grade
			rig.Equal(t, r.Read(dir+"verifier/left"), "")
		}
	}
}
