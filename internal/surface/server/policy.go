package server

import (
	"context"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
)

func (s *Server) policyRoutes() {
	route(s, ScopeAdmin, "GET /admin/policy", "getPolicy", "The most that users may have", func(context.Context, *Caller, *none) (config.Ceiling, error) {
		return s.team.policy(), nil
	})
	route(s, ScopeAdmin, "PUT /admin/policy", "setPolicy", "Replace it", func(ctx context.Context, _ *Caller, in *struct{ Body config.Ceiling }) (config.Ceiling, error) {
		if err := belay.CheckCeiling(in.Body); err != nil {
			return in.Body, err
		}
		return in.Body, s.team.replace(ctx, policyDocument, in.Body)
	}, explained("A list that is left out allows anything, and an empty one nothing. The policy binds everybody but the owner."))

	route(s, ScopeAdmin, "GET /admin/keys", "listSharedKeys", "The names of the keys that all users' tasks may use", func(ctx context.Context, _ *Caller, _ *none) (SharedKeys, error) {
		list, err := []SharedKey{}, s.team.shared.CatchUp(ctx)
		for _, name := range s.team.shared.StoredKeys() {
			list = append(list, SharedKey{name})
		}
		return SharedKeys{list}, err
	})
	route(s, ScopeAdmin, "PUT /admin/keys/{name}", "shareKey", "Share a key, by the variable that it stands in for", func(_ context.Context, _ *Caller, in *struct {
		Named
		Body KeyValue
	}) (none, error) {
		return none{}, s.owner.Client().ShareKey(s.team.shared, in.Name, in.Body.Value)
	}, explained("No route returns it. It comes with the owner's settings for its provider."))
	route(s, ScopeAdmin, "DELETE /admin/keys/{name}", "unshareKey", "Delete a shared key", func(_ context.Context, _ *Caller, in *Named) (none, error) {
		return none{}, s.team.shared.ForgetKey(in.Name)
	})

	route(s, ScopeAdmin, "GET /admin/skills", "listSharedSkills", "The skills that all users have", s.sharedSkills)
	route(s, ScopeAdmin, "POST /admin/skills", "shareSkills", "Install or update skills for all users", func(ctx context.Context, c *Caller, in *struct{ Body SkillSource }) (belay.SkillPlan, error) {
		return s.changeShared(ctx, belay.SkillRequest{Action: belay.AddSkills, Source: in.Body.Source, Names: in.Body.Names, Force: true, Public: !c.ownsMachine()})
	})
	route(s, ScopeAdmin, "DELETE /admin/skills/{name}", "unshareSkill", "Remove a shared skill", func(ctx context.Context, _ *Caller, in *Named) (belay.SkillPlan, error) {
		return s.changeShared(ctx, belay.SkillRequest{Action: belay.RemoveSkills, Names: []string{in.Name}, Force: true})
	})
}

// SharedKey names one.
type SharedKey struct {
	Name string `json:"name"`
}

// SharedKeys has them all.
type SharedKeys struct {
	Keys []SharedKey `json:"keys" nullable:"false"`
}

// KeyValue is a key.
type KeyValue struct {
	Value string `json:"value" pattern:"\\S" writeOnly:"true"`
}

// SkillSource says which skills to install from where.
type SkillSource struct {
	Source string   `json:"source" minLength:"1" doc:"A git URL, OWNER/REPO, a site, or for the owner a full path."`
	Names  []string `json:"names,omitempty"`
}

func (s *Server) sharedSkills(ctx context.Context, _ *Caller, _ *none) (SkillList, error) {
	all, _, err := s.team.shared.Skills(ctx, nowhere) // the warnings are of the owner's own
	list := SkillList{Skills: []belay.Skill{}}
	for _, skill := range all {
		if skill.Lock != nil {
			list.Skills = append(list.Skills, skill)
		}
	}
	return list, err
}

func (s *Server) changeShared(ctx context.Context, req belay.SkillRequest) (belay.SkillPlan, error) {
	req.Dir, req.User = nowhere, true
	plan, err := s.team.shared.PlanSkills(ctx, req)
	if err != nil {
		return plan, blameRequest(err)
	}
	note(ctx, req.Source, req.Names)
	return plan, s.team.shared.ApplySkills(context.WithoutCancel(ctx), plan)
}
