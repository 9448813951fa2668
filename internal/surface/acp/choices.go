package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/belay/belay"
)

// usual is the choice that leaves the model, or the effort, to the settings.
const usual = "default"

var modes = [...]struct {
	mode              belay.Mode
	name, description string
}{
	{belay.Normal, "Normal", "Work on a copy, and ask before applying"},
	{belay.Plan, "Plan", "Read and propose, and change nothing"},
	{belay.Live, "Live", "Apply changes as they are made"},
}

// choices are the mode, the model and the effort, as the editor shows them.
type choices struct {
	guard  sync.Mutex
	chosen belay.Tuning
	models []string
}

func (c *choices) current() belay.Tuning {
	c.guard.Lock()
	defer c.guard.Unlock()
	return belay.Tuning{Mode: cmp.Or(c.chosen.Mode, belay.Normal), Effort: cmp.Or(c.chosen.Effort, usual), Model: cmp.Or(c.chosen.Model, usual)}
}

func (c *choices) choose(to belay.Tuning) {
	c.guard.Lock()
	defer c.guard.Unlock()
	was := c.chosen
	c.chosen = belay.Tuning{Mode: cmp.Or(to.Mode, was.Mode), Effort: cmp.Or(to.Effort, was.Effort), Model: cmp.Or(to.Model, was.Model)}
}

func (s *session) listModels(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	models, _ := s.client.Models(ctx) // if there is none, the first prompt says how to get one
	for _, m := range models {
		s.models = append(s.models, m.Ref)
	}
}

func (c *choices) modeState() object {
	var list []object
	for _, m := range modes {
		list = append(list, object{"id": m.mode, "name": m.name, "description": m.description})
	}
	return object{"currentModeId": c.current().Mode, "availableModes": list}
}

func (c *choices) configOptions() []object {
	now := c.current()
	var modeList, modelList, effortList []object
	for _, m := range modes {
		modeList = append(modeList, object{"value": m.mode, "name": m.name, "description": m.description})
	}
	models := c.models
	if !slices.Contains(models, now.Model) {
		models = append([]string{now.Model}, models...)
	}
	for _, model := range models {
		modelList = append(modelList, object{"value": model, "name": model})
	}
	for _, effort := range belay.Efforts {
		effortList = append(effortList, object{"value": effort, "name": effort})
	}
	option := func(id, name, category string, value any, options []object) object {
		return object{"id": id, "name": name, "category": category, "type": "select", "currentValue": value, "options": options}
	}
	return []object{
		option("mode", "Mode", "mode", now.Mode, modeList),
		option("model", "Model", "model", now.Model, modelList),
		option("effort", "Effort", "thought_level", now.Effort, effortList),
	}
}

func (s *session) setMode(ctx context.Context, p struct{ ModeID string }) (object, error) {
	_, err := s.setOption(ctx, setting{"mode", p.ModeID})
	return object{}, err
}

type setting struct{ ConfigID, Value string }

func (s *session) setOption(ctx context.Context, p setting) (object, error) {
	options := s.configOptions()
	i := slices.IndexFunc(options, func(o object) bool { return o["id"] == p.ConfigID })
	if i < 0 {
		return nil, badParams("there is no option %.100q; there are mode, model and effort", p.ConfigID)
	}
	to := map[string]belay.Tuning{"mode": {Mode: belay.Mode(p.Value)}, "model": {Model: p.Value}, "effort": {Effort: belay.Effort(p.Value)}}[p.ConfigID]
	if !slices.ContainsFunc(options[i]["options"].([]object), func(o object) bool { return fmt.Sprint(o["value"]) == p.Value }) {
		return nil, badParams("%.100q is not among the choices of %s", p.Value, p.ConfigID)
	}
	err := s.tune(ctx, to)
	return object{"configOptions": s.configOptions()}, err
}

// tune changes the task, or the one to come.
func (s *session) tune(ctx context.Context, to belay.Tuning) error {
	s.tuning.Lock()
	defer s.tuning.Unlock()
	if id := s.taskID(); id != "" {
		if _, err := s.client.Tune(ctx, id, s.forTask(to)); err != nil {
			return err
		}
	}
	s.showChange(func() { s.choose(to) })
	return nil
}

// forTask is what a task is told of some choices. A server cannot apply to this
// machine's files as it goes, so there a live session applies when a turn ends.
func (s *session) forTask(to belay.Tuning) belay.Tuning {
	if to.Mode == belay.Live && onServer(s.client) {
		to.Mode = belay.Normal
	}
	if to.Model == usual {
		to.Model = ""
	}
	return to
}

// follow takes the choices over from a task.
func (s *session) follow(t belay.Task) {
	its := belay.Tuning{Mode: cmp.Or(t.Mode, belay.Normal), Effort: cmp.Or(t.Effort, usual), Model: t.Model}
	if its.Mode == s.forTask(s.current()).Mode {
		its.Mode = ""
	}
	s.choose(its)
}

// adopt shows the choices that the task has now, wherever they were made.
func (s *session) adopt(ctx context.Context, id string) {
	if t, err := s.client.Task(ctx, id); err == nil { // or else the next change mends it
		s.showChange(func() { s.follow(t) })
	}
}

func (s *session) showChange(change func()) {
	before := s.current()
	change()
	now := s.current()
	if now.Mode != before.Mode {
		s.update("current_mode_update", object{"currentModeId": now.Mode})
	}
	if now != before {
		s.update("config_option_update", object{"configOptions": s.configOptions()})
	}
}
