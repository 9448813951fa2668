package belay

import "github.com/belay/belay/internal/task"

// Event is one entry of a task's journal. Its Fact has one of the types below.
type Event = task.Event

type (
	// Created is a task's first fact.
	Created = task.Created
	// Resumed says that a new owner advances the task.
	Resumed = task.Resumed
	// Stopped says that the owner let go of it.
	Stopped = task.Stopped
	// Queued leaves the task to a Scheduler.
	Queued = task.Queued
	// Orphaned says that the owner died.
	Orphaned = task.Orphaned
	// Reattached says that the sandbox outlived that, and was taken over.
	Reattached = task.Reattached
	// Woke says that the last sandbox is gone.
	Woke = task.Woke
	// Routed is the choice of a model.
	Routed = task.Routed
	// Replied is a reply of the model, which begins a step.
	Replied = task.Replied
	// Failed is a request that gave no reply.
	Failed = task.Failed
	// Offline says that the task waits for the network.
	Offline = task.Offline
	// Compacted replaces the start of the model's context.
	Compacted = task.Compacted
	// Called is the intent to run a call.
	Called = task.Called
	// Returned is a call's result.
	Returned = task.Returned
	// Asked is the model's question to the user.
	Asked = task.Asked
	// Noted is a note from Belay to the model.
	Noted = task.Noted
	// Delivered moves messages and notes into the model's context.
	Delivered = task.Delivered
	// Warned is a note from Belay to the user.
	Warned = task.Warned
	// Changed is a snapshot of the project.
	Changed = task.Changed
	// Produced is a snapshot of the outputs.
	Produced = task.Produced
	// Checking says that the verifiers are about to run.
	Checking = task.Checking
	// Receipt is their verdict.
	Receipt = task.Receipt
	// Requested asks for an approval.
	Requested = task.Requested
	// Decided is a person's answer.
	Decided = task.Decided
	// Withdrawn drops a request that the rules have settled.
	Withdrawn = task.Withdrawn
	// Revoked takes an answer back.
	Revoked = task.Revoked
	// Permitted says who let something happen.
	Permitted = task.Permitted
	// Forbidden says why something was refused.
	Forbidden = task.Forbidden
	// Hooked says that a hook runs on the host.
	Hooked = task.Hooked
	// Applying is the plan of an apply or an unapply.
	Applying = task.Applying
	// Applied says that it was carried out.
	Applied = task.Applied
	// RolledBack says that it was taken out again.
	RolledBack = task.RolledBack
	// Pushing is the intent to push a commit.
	Pushing = task.Pushing
	// Pushed says that the branch has it.
	Pushed = task.Pushed
	// Pulled says that the task's clone has been given the commits of others.
	Pulled = task.Pulled
	// Published says that nothing is left to push, and names the pull request.
	Published = task.Published
	// Delayed says that a push is tried again later.
	Delayed = task.Delayed
	// Said is a message from the user.
	Said = task.Said
	// Uploaded says that the user has given it more files.
	Uploaded = task.Uploaded
	// Tuned changes the mode, the effort or the model, or asks for a compaction.
	Tuned = task.Tuned
	// Halted asks for a pause or a cancel.
	Halted = task.Halted
	// Amended replaces the task's terms.
	Amended = task.Amended
	// Spent adds the usage of a subagent, or of attempts that were not kept.
	Spent = task.Spent
	// Loaded says that the model has loaded a skill.
	Loaded = task.Loaded
	// Delegated says that a subagent has been started.
	Delegated = task.Delegated
	// Inherited is what a subagent begins with.
	Inherited = task.Inherited
	// Joined says that it has ended, and that its work is merged in.
	Joined = task.Joined
	// Invoked is the intent to run a script's call.
	Invoked = task.Invoked
	// Answered is its result.
	Answered = task.Answered
	// HandedOff passes the task to another agent.
	HandedOff = task.HandedOff
	// Acting is the intent of an action in a browser or on a desktop.
	Acting = task.Acting
	// Acted says how it ended.
	Acted = task.Acted
	// Pictured is the screen after it.
	Pictured = task.Pictured
	// TookOver says that a person has taken control of a screen.
	TookOver = task.TookOver
	// HandedBack says that they have given it up.
	HandedBack = task.HandedBack
	// Rewinding asks for a rewind.
	Rewinding = task.Rewinding
	// Rewound carries it out.
	Rewound = task.Rewound
	// Imported says that the task has come from an archive.
	Imported = task.Imported
	// Forked makes the facts so far the past of a new task.
	Forked = task.Forked
)
