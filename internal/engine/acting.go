package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
	"github.com/belay/belay/internal/workspace"
)

// acting is the source of the browser's and the desktop's tools. Like all of
// this file, it is for use while the session is waiting.
type acting struct{ s *Session }

// List implements tool.Source.
func (a acting) List(context.Context) (all []tool.Deferred, problems []string) {
	for _, surface := range []string{act.Browser, act.Computer} {
		if st := a.stage(surface); st != nil {
			all = append(all, st.tools()...)
		}
	}
	return all, nil
}

// Get implements tool.Source.
func (a acting) Get(_ context.Context, name string) (*tool.Deferred, error) {
	surface, _, _ := strings.Cut(name, "/")
	if st := a.stage(surface); st != nil {
		if i := slices.IndexFunc(st.tools(), func(d tool.Deferred) bool { return d.Name == name }); i >= 0 {
			return &st.tools()[i], nil
		}
	}
	return nil, nil
}

func (a acting) stage(surface string) *stage {
	a.s.mu.Lock()
	defer a.s.mu.Unlock()
	return a.s.stage(surface)
}

func (st *stage) listTools() (tools []tool.Deferred) {
	for _, t := range st.kit.Tools {
		tools = append(tools, tool.Deferred{
			Name: st.kit.Surface + "/" + t.Name, Description: t.Description, Schema: json.RawMessage(t.Schema), Run: st.perform,
			Needs: func(ctx context.Context, env tool.Env, args json.RawMessage) ([]tool.Need, error) {
				return st.consider(ctx, env, t.Name, args)
			},
		})
	}
	handOver := tool.HandOver(st.kit.Surface)
	handOver.Needs = func(ctx context.Context, env tool.Env, _ json.RawMessage) ([]tool.Need, error) {
		_, err := st.driver(ctx) // so that there is something to take over
		return nil, st.refusal(ctx, env, err)
	}
	if tools = append(tools, handOver); st.kit.Apart {
		tools = append(tools, st.allowTool())
	}
	for i := range tools {
		tools[i] = tools[i].Checked()
		tools[i].Guide = st.kit.Guide
	}
	return tools
}

// plan is an action that waits for its call to be admitted.
type plan struct {
	act.Action
	key     string
	outside bool
	// driver and touches tell whether it has been overtaken.
	driver  *driver
	touches int64
}

// consider has the driver say what a call would do, and lists what that has to be allowed.
func (st *stage) consider(ctx context.Context, env tool.Env, name string, args json.RawMessage) ([]tool.Need, error) {
	p, err := st.plan(ctx, name, args)
	if errors.Is(err, act.ErrGone) { // since the last call, so nothing is in doubt
		p, err = st.plan(ctx, name, args)
	}
	if err != nil {
		return nil, st.refusal(ctx, env, err)
	}
	hide, fences := st.hider(), st.fences()
	shown := p.Redact(hide)
	if err := fences.check(p.Action); err != nil {
		return []tool.Need{{Act: task.Act{Rule: "only", Detail: shown.String()}, Barred: hide(err.Error())}}, nil
	}
	var needs []tool.Need
	if host, ok := act.HostOf(p.URL); ok && st.confined && !policy.Loopback(host) && p.Kind != act.Look && p.Kind != act.Hover && p.Kind != act.Scroll {
		needs = append(needs, needHost(host))
	}
	content, err := st.stageFiles(ctx, env, &p)
	if err != nil {
		return nil, st.refusal(ctx, env, err)
	}
	where, intent := fences.outside(p.Action), shown.Intent()
	intent.Key, intent.Call, intent.Outside = env.Key, env.Call, where != "" && p.Kind != act.Look
	if deed := p.Deed(); deed != "" && where != "" {
		action := policy.DeedAction(deed, where)
		needs = append(needs, tool.Need{
			Action: action, Act: task.Act{Rule: action.Rule(), Detail: shown.String() + " #" + shown.Digest(content)}, Outside: true,
			Summary: fmt.Sprintf("%s at %s: %s", deed.Title(), strings.TrimSuffix(where, ":443"), shown.Particulars()),
			Picture: func() *task.Image { return st.pictureTarget(ctx, p) },
		})
	}
	p.key, p.outside = env.Key, intent.Outside
	st.planned.Store(&p)
	return append(needs, tool.Need{Intent: intent}), nil
}

func (st *stage) plan(ctx context.Context, name string, args json.RawMessage) (p plan, err error) {
	st.planned.Store(nil)
	end, err := st.takeTurn(ctx)
	if err != nil {
		return p, err
	}
	defer end()
	if p.driver, err = st.driver(ctx); err != nil {
		return p, err
	}
	p.Action, err = p.driver.Plan(ctx, name, args)
	p.Surface, p.touches = st.kit.Surface, st.touches.Load()
	return p, st.notice(ctx, p.driver, err)
}

// stageFiles copies what is to be uploaded to where the task cannot change it, and returns the digests.
func (st *stage) stageFiles(ctx context.Context, env tool.Env, p *plan) (content string, _ error) {
	if !st.kit.Apart || len(p.Files) == 0 {
		return "", nil
	}
	copies := make([]string, len(p.Files))
	for i, name := range p.Files {
		copies[i] = path.Join(p.driver.place.Home, "uploads", workspace.Key(env.Key), fmt.Sprint(i), path.Base(name))
		digest, err := act.Copy(ctx, p.driver.place, copies[i], act.In(env.Guest), name)
		if content += digest; err != nil {
			return "", &act.Refusal{Code: "bad_file", Message: fmt.Sprintf("%s cannot be uploaded: %v", name, err), Suggestion: "Name a file of the sandbox."}
		}
	}
	p.Files = copies
	return content, nil
}

// perform does what was planned for a call, once that has been admitted.
func (st *stage) perform(ctx context.Context, env tool.Env, _ json.RawMessage) (r tool.Result, err error) {
	if env.Again {
		return r, tool.Unknown("the action", "Belay stopped unexpectedly")
	}
	p := st.planned.Swap(nil)
	o, err := st.do(ctx, env.Key, p)
	hide, acted := st.hider(), task.Acted{Key: env.Key, Outcome: task.OutcomeDone}
	if refusal, ok := errors.AsType[*act.Refusal](err); ok {
		acted.Outcome, acted.Why, err = task.OutcomeRefused, hide(refusal.Message), st.refusal(ctx, env, err)
	} else if err != nil {
		acted.Outcome, acted.Why = task.OutcomeUnknown, hide(err.Error())
		err = tool.Unknown("the action", acted.Why)
	} else {
		notes := append(st.deliver(ctx, env, p.driver, o), st.refusedHosts()...)
		o.Note, o.View, o.Site, o.Window = hide(o.Note), hide(o.View), hide(o.Site), hide(o.Window)
		r, err = env.Seen(ctx, o)
		for _, note := range notes {
			r.Output += "\n[Belay] " + hide(note)
		}
	}
	if r.Facts = append(r.Facts, acted); p != nil && p.Kind == act.Look && len(r.Images) > 0 {
		r.Facts = append(r.Facts, task.Pictured{Keys: []string{env.Key}, Picture: r.Images[0]})
	}
	return r, err
}

func (st *stage) do(ctx context.Context, key string, p *plan) (o act.Outcome, err error) {
	end, err := st.takeTurn(ctx)
	if err != nil {
		return o, &act.Refusal{Code: "interrupted", Message: "the task was stopped before the action", Suggestion: "Call it again if it is still needed."}
	}
	defer end()
	if p == nil || p.key != key || p.touches != st.touches.Load() || p.driver != st.open.Load() {
		return o, &act.Refusal{Code: "overtaken", Message: "the user or another call has come in between", Suggestion: "Look again, and then repeat it."}
	}
	if p.Kind != act.Look {
		st.album.before(p.outside)
	}
	if o, err = p.driver.Do(ctx, p.Action); p.Kind != act.Look {
		st.album.after(p.driver, key, p.outside)
	}
	return o, st.notice(ctx, p.driver, err)
}

// deliver moves what an action has made to the task's sandbox, and says where it is.
func (st *stage) deliver(ctx context.Context, env tool.Env, d *driver, o act.Outcome) (notes []string) {
	tell := func(what, where string, err error) {
		if err != nil {
			notes = append(notes, fmt.Sprintf("%s could not be saved: %v", what, err))
		} else {
			notes = append(notes, fmt.Sprintf("%s is in %q.", what, where))
		}
	}
	own := act.In(env.Guest)
	if o.SaveAs != "" && o.Picture != nil {
		tell("The screenshot", o.SaveAs, own.Put(ctx, o.SaveAs, bytes.NewReader(o.Picture.Data)))
	}
	for i, source := range o.Downloads {
		target := fmt.Sprintf("~/downloads/%.8s-%d/%s", workspace.Key(env.Key), i+1, path.Base(source))
		err := st.fences().checkKind(act.Download) // any click may start one
		if err == nil {
			_, err = act.Copy(ctx, own, target, d.place, source)
		}
		tell("A download, which is not to be trusted,", target, err)
		_, _, _ = d.place.Run(ctx, "rm -f -- "+act.QuotePath(source)) // or else it goes with the task
	}
	return notes
}

// refusal makes an error that has come before any effect one that the model can act on.
func (st *stage) refusal(ctx context.Context, env tool.Env, err error) error {
	if err == nil || ctx.Err() != nil {
		return cmp.Or(ctx.Err(), err)
	}
	why := act.Refusal{Code: "unavailable", Message: fmt.Sprintf("the %s: %v", st.kit.Surface, err), Suggestion: "Nothing was done. Try again, or do without it."}
	if refusal, ok := errors.AsType[*act.Refusal](err); ok {
		why = *refusal
	}
	hide := st.hider()
	why.Message, why.View = hide(why.Message), hide(why.View)
	return env.Refused(ctx, why)
}
