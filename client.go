package belay

import (
	"context"
	"io"
	"iter"
)

// Client runs tasks and looks after them: in this process if it comes from
// [Open], and on a server if it comes from [Connect]. Either way, folders and
// files are this machine's. It is safe for concurrent use. The methods are
// described at [Local].
type Client interface {
	Runner
	Steerer
	Viewer
	Deliverer
	SkillKeeper
	MCPKeeper
	MemoryKeeper
	Onlooker
	ScheduleKeeper
	Guard
	Installation
}

// Runner makes tasks, and advances them until they stop.
type Runner interface {
	Run(ctx context.Context, req Request, w Watcher) (Task, error)
	Attempt(ctx context.Context, req Request, n int, w Watcher) (Task, error)
	RunSkill(ctx context.Context, dir, name, script string, args []string, terms Terms, w Watcher) (Task, error)
	Resume(ctx context.Context, id string, terms Terms, w Watcher) (Task, error)
}

// Steerer gives a task a person's word, whoever advances it.
type Steerer interface {
	Send(ctx context.Context, id, text string) (Task, error)
	Say(ctx context.Context, id string, m Message) (Task, error)
	Tune(ctx context.Context, id string, t Tuning) (Task, error)
	Decide(ctx context.Context, id, request string, answer Answer) (Task, error)
	Pause(ctx context.Context, id string) (Task, error)
	Cancel(ctx context.Context, id string) (Task, error)
	Rewind(ctx context.Context, id string, step int) (Rewound, error)
	Fork(ctx context.Context, id string, step int) (Task, error)
	Remove(ctx context.Context, id string, force bool) (string, error)
}

// Viewer looks at tasks, and changes nothing.
type Viewer interface {
	Task(ctx context.Context, id string) (Task, error)
	Tasks(ctx context.Context) ([]Task, error)
	Export(ctx context.Context, ids []string, to io.Writer) error
	Follow(ctx context.Context, id string, after int64, w Watcher) (Task, error)
	Events(ctx context.Context, id string, after int64, follow bool) iter.Seq2[Event, error]
}

// Deliverer gets at a task's files, and takes its changes into the user's.
type Deliverer interface {
	Edits(ctx context.Context, id string, seq int64, whole bool) ([]FileDiff, error)
	Diff(ctx context.Context, id string, w io.Writer) error
	Shell(ctx context.Context, id string, t Terminal, console Console) (int, error)
	Apply(ctx context.Context, id string, opts ApplyOptions) (Delivery, error)
	Unapply(ctx context.Context, id string) (Delivery, error)
}

// SkillKeeper finds, changes and judges skills.
type SkillKeeper interface {
	Skills(ctx context.Context, dir string) (list []Skill, warnings []string, err error)
	Commands(ctx context.Context, dir string) (list []Command, warnings []string, err error)
	FindSkills(ctx context.Context, s SkillSearch) (matches []SkillMatch, warnings []string, err error)
	PlanSkills(ctx context.Context, r SkillRequest) (SkillPlan, error)
	ApplySkills(ctx context.Context, p SkillPlan) error
	SkillLog(ctx context.Context, name string) ([]SkillRecord, error)
	CheckSkills(dir string, which []string) (SkillReport, error)
	PackSkill(dir, which string) (PackedSkill, error)
}

// MCPKeeper looks after the MCP servers that tasks use.
type MCPKeeper interface {
	MCPServers(ctx context.Context, dir string) ([]MCPEntry, error)
	MCPTools(ctx context.Context, dir, name string, terms Terms, w Watcher) (tools []MCPTool, problems []string, err error)
	MCPAdd(ctx context.Context, dir, name string, server MCPServer) (file string, err error)
	MCPRemove(ctx context.Context, dir, name string) (file string, err error)
	MCPLogin(ctx context.Context, dir, name string, opts MCPLoginOptions) (where string, err error)
	MCPLogout(ctx context.Context, dir, name string) error
}

// MemoryKeeper looks after what tasks remember, and what they propose to.
type MemoryKeeper interface {
	Memory(dir string, all bool) Memory
	Learn(ctx context.Context, id string, opts LearnOptions) (Lessons, error)
	Proposals() ([]Proposal, error)
	Accept(ctx context.Context, id string) (Proposal, error)
	Reject(id string) (Proposal, error)
}

// ScheduleKeeper looks after the tasks that a server starts by the clock.
type ScheduleKeeper interface {
	AddSchedule(ctx context.Context, req ScheduleRequest, w Watcher) (Scheduled, error)
	Schedules(ctx context.Context) ([]Scheduled, error)
	Scheduled(ctx context.Context, name string) (Scheduled, error)
	RunSchedule(ctx context.Context, name string) (Scheduled, error)
	PauseSchedule(ctx context.Context, name string) (Scheduled, error)
	ResumeSchedule(ctx context.Context, name string) (Scheduled, error)
	RemoveSchedule(ctx context.Context, name string) (Scheduled, error)
}

// Guard keeps what the user has allowed, trusted and entrusted.
type Guard interface {
	Permissions(ctx context.Context) ([]Permission, error)
	Revoke(ctx context.Context, rule string) ([]Permission, error)
	Trust(ctx context.Context, dir string) (root string, t Trust, err error)
	Vouch(ctx context.Context, root string, t Trust) error
	Secrets() Secrets
}

// Installation is the place where tasks run, and its upkeep.
type Installation interface {
	Settings(ctx context.Context, t Task) Settings
	Models(ctx context.Context) ([]ModelInfo, error)
	Doctor(ctx context.Context, dir string) []Finding
	Refresh(dir string) (int, error)
	Prune(ctx context.Context) (removed []string, err error)
	Close() error
}

var _ Client = (*Local)(nil)
