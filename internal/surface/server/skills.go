package server

import (
	"context"
	"mime"
	"net/http"
	"slices"

	"github.com/belay/belay"
)

func (s *Server) skillRoutes() {
	route(s, ScopeRead, "GET /skills", "listSkills", "The skills that tasks can use", listSkills)
	route(s, ScopeManage, "POST /skills/search", "findSkills", "Search for skills, and install nothing", findSkills)
	route(s, ScopeManage, "POST /skills/plans", "planSkills", "Fetch what a change needs, and say what it would do", planSkills)
	route(s, ScopeManage, "POST /skills/plans/{name}", "applySkills", "Carry out just that plan", func(ctx context.Context, c *Caller, in *Named) (belay.SkillPlan, error) {
		return c.Home.plans.finish(ctx, in.Name, "")
	})
	route(s, ScopeRead, "GET /skills/log", "getSkillLog", "Every search and change, the oldest first", skillLog)
	route(s, ScopeRead, "GET /skills/{name}/check", "checkSkill", "Judge a skill", func(ctx context.Context, c *Caller, in *SkillName) (belay.SkillReport, error) {
		dir, err := c.skill(ctx, in)
		if err != nil {
			return belay.SkillReport{}, err
		}
		return c.Client.CheckSkills(dir, []string{in.Name})
	})
	rawRoute(s, ScopeRead, "GET /skills/{name}/archive", "packSkill", "A skill as a .skill archive", packSkill, produces("application/zip", nil))
}

// SkillList has skills.
type SkillList struct {
	Skills   []belay.Skill `json:"skills" nullable:"false"`
	Warnings []string      `json:"warnings,omitempty"`
}

func listSkills(ctx context.Context, c *Caller, in *InDir) (l SkillList, err error) {
	dir, err := c.place(in.Dir)
	if err == nil {
		l.Skills, l.Warnings, err = c.Client.Skills(ctx, dir)
	}
	return l, err
}

// SkillQuery says where to look for what.
type SkillQuery struct {
	Query  string `json:"query,omitempty"`
	From   string `json:"from,omitempty" doc:"A source to look in."`
	Online bool   `json:"online,omitempty" doc:"Look in the public directory. With neither, the skills that tasks have are searched."`
}

// SkillMatches are what a search has found.
type SkillMatches struct {
	Matches  []belay.SkillMatch `json:"matches" nullable:"false"`
	Warnings []string           `json:"warnings,omitempty"`
}

func findSkills(ctx context.Context, c *Caller, in *struct {
	InDir
	Body SkillQuery
}) (m SkillMatches, err error) {
	dir, err := c.place(in.Dir)
	if err == nil {
		m.Matches, m.Warnings, err = c.Client.FindSkills(ctx, belay.SkillSearch{Dir: dir, Query: in.Body.Query, From: in.Body.From, Online: in.Body.Online, Public: !c.ownsMachine()})
	}
	m.Matches = append([]belay.SkillMatch{}, m.Matches...)
	return m, blameRequest(err)
}

// blameRequest is for work that fails by what was named, such as a source or a server.
func blameRequest(err error) error {
	if err != nil && classify(err) == nil {
		return invalid("%v", err)
	}
	return err
}

// SkillWish asks for a change to the user's skills or, with a dir, to a project's.
type SkillWish struct {
	Action belay.SkillAction `json:"action" enum:"add,update,remove,rollback"`
	Source string            `json:"source,omitempty" doc:"Where to add from: a git URL, OWNER/REPO, a site, or for the owner a full path."`
	Batch  string            `json:"uploads,omitempty" doc:"In place of a source, a batch of uploads with one archive or folder."`
	Names  []string          `json:"names,omitempty"`
	Force  bool              `json:"force,omitempty" doc:"Replace a skill that was edited, or that has another source."`
}

// PlannedSkills is a plan, and the name to carry it out by.
type PlannedSkills struct {
	Name string `json:"name"`
	belay.SkillPlan
}

func planSkills(ctx context.Context, c *Caller, in *struct {
	InDir
	Body SkillWish
}) (p PlannedSkills, err error) {
	wish := in.Body
	req := belay.SkillRequest{Action: wish.Action, User: in.Dir == "", Source: wish.Source, Names: wish.Names, Force: wish.Force, Public: !c.ownsMachine()}
	files, err := c.Client.Staged(wish.Batch)
	if len(files) > 1 || files != nil && wish.Source != "" {
		return p, invalid("give one source: a URL, or one uploaded archive or folder")
	} else if files != nil {
		req.Source, req.Public = files[0], false
	}
	if err == nil {
		req.Dir, err = c.place(in.Dir)
	}
	if err == nil {
		p.SkillPlan, err = c.Client.PlanSkills(ctx, req)
	}
	if err == nil {
		plan := p.SkillPlan
		p.Name, err = c.Home.plans.park(ctx, func(ctx context.Context, _ string) (belay.SkillPlan, error) {
			return plan, c.Client.ApplySkills(context.WithoutCancel(ctx), plan)
		})
	}
	return p, blameRequest(err)
}

// SkillLog is every search and change.
type SkillLog struct {
	Records []belay.SkillRecord `json:"records" nullable:"false"`
}

func skillLog(ctx context.Context, c *Caller, in *struct {
	Name string `query:"name" doc:"Only those of this skill."`
}) (SkillLog, error) {
	records, err := c.Client.SkillLog(ctx, in.Name)
	return SkillLog{append([]belay.SkillRecord{}, records...)}, err
}

// SkillName is the parameters of a route about one skill.
type SkillName struct {
	Named
	InDir
}

// skill returns the folder from which a skill is seen. It refuses a name that is no skill's, which would be taken for a path.
func (c *Caller) skill(ctx context.Context, in *SkillName) (dir string, err error) {
	l, err := listSkills(ctx, c, &in.InDir)
	if err != nil {
		return "", err
	} else if !slices.ContainsFunc(l.Skills, func(s belay.Skill) bool { return s.Name == in.Name }) {
		return "", refuse(http.StatusNotFound, "not_found", "there is no skill %q", in.Name)
	}
	return c.place(in.Dir)
}

func packSkill(w http.ResponseWriter, r *http.Request, c *Caller, in *SkillName) error {
	dir, err := c.skill(r.Context(), in)
	if err != nil {
		return err
	}
	packed, err := c.Client.PackSkill(dir, in.Name)
	if err == nil {
		w.Header().Set("Content-Type", "application/zip")
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": packed.Name + ".skill"}))
		_, _ = w.Write(packed.Archive)
	}
	return err
}
