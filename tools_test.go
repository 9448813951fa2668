package belay_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestAProgramAddsToolsOfItsOwn(t *testing.T) {
	call := func(name, args string) modeltest.Step {
		return rig.Tool("call_tool", "name", name, "arguments", json.RawMessage(args))
	}
	model := modeltest.Serve(rig.Tool("find_tools", "query", "customer"), call("crm/lookup", `{"id":"x"}`), call("crm/lookup", `{"id":7}`),
		call("crm/erase", `{}`), modeltest.Say("done"))
	defer model.Close()
	erased := 0
	options := belay.Options{Home: t.TempDir(), Environ: []string{"PATH=" + os.Getenv("PATH"), "BELAY_BASE_URL=" + model.URL + "/v1"}, Tools: []belay.Tool{{
		Name: "crm/lookup", Description: "Look a customer up", ReadOnly: true, Schema: json.RawMessage(`{"type":"object","properties":{"id":{"type":"integer"}}}`),
		Run: func(_ context.Context, args json.RawMessage) (string, error) { return "found " + string(args), nil },
	}, {
		Name: "crm/erase", Run: func(context.Context, json.RawMessage) (string, error) {
			erased++
			return "", errors.New("it is locked")
		},
	}}}
	client := must(belay.Open(t.Context(), options))
	defer func() { _ = client.Close() }()

	task := must(client.Run(t.Context(), belay.Request{Prompt: "go", Dir: t.TempDir(), Terms: belay.Terms{Model: "openai-compatible/scripted"}}, belay.Watcher{}))
	rig.Equal(t, task.State, belay.NeedsInput)
	rig.Equal(t, erased, 0)
	must(client.Decide(t.Context(), task.ID, "", belay.Once))
	rig.Equal(t, must(client.Resume(t.Context(), task.ID, belay.Terms{}, belay.Watcher{})).State, belay.Done)
	rig.Equal(t, erased, 1)
	for i, want := range []string{"Look a customer up", "invalid_arguments", `found {"id":7}`, "it is locked"} {
		rig.Contains(t, model.Requests()[i+1].Last(), want)
	}
	must(client.Remove(t.Context(), task.ID, true))

	options.Tools[0].Name = "lookup"
	_, err := belay.Open(t.Context(), options)
	rig.Equal(t, errors.Is(err, belay.ErrInvalid), true)
}

func TestAKeyMakesOneTask(t *testing.T) {
	model := modeltest.Serve(modeltest.Say("done"))
	defer model.Close()
	client := must(belay.Open(t.Context(), belay.Options{Home: t.TempDir(), Environ: []string{"PATH=" + os.Getenv("PATH"), "BELAY_BASE_URL=" + model.URL + "/v1"}}))
	defer func() { _ = client.Close() }()

	req := belay.Request{Prompt: "go", Dir: t.TempDir(), Key: "mine", Terms: belay.Terms{Model: "openai-compatible/scripted"}}
	first := must(client.Run(t.Context(), req, belay.Watcher{}))
	rig.Equal(t, first.Key, "mine")
	rig.Equal(t, must(client.Run(t.Context(), req, belay.Watcher{})).ID, first.ID)
	req.Prompt = "stay"
	_, err := client.Run(t.Context(), req, belay.Watcher{})
	rig.Equal(t, errors.Is(err, belay.ErrKeyReused), true)

	fork := must(client.Fork(t.Context(), first.ID, 1))
	rig.Equal(t, fork.Key, "")
	for _, id := range []string{fork.ID, first.ID} {
		must(client.Remove(t.Context(), id, true))
	}
}
