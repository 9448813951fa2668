// Package guest is what runs inside a sandbox, and the way to talk to it.
//
// One connection carries many streams. Each stream is one request: a frame
// with a request, and then the frames that its kind calls for. The host must
// treat all that comes back as untrusted.
package guest

import (
	"time"

	"github.com/belay/belay/internal/guest/files"
	"github.com/belay/belay/internal/guest/limit"
)

// request has exactly one field set, beside Key and Name.
type request struct {
	// Key makes a command or a file tool run just once, and outlast the connection.
	Key string `json:"key,omitempty"`
	// Name is what HangUp knows a Terminal by.
	Name string `json:"name,omitempty"`

	Claim *Claim `json:"claim,omitempty"`
	Quit  bool   `json:"quit,omitempty"`
	// Owned asks whether an owner is connected, and Enforcement how the limits are held.
	Owned       bool `json:"owned,omitempty"`
	Enforcement bool `json:"enforcement,omitempty"`

	Run      *Run      `json:"run,omitempty"`
	Attend   *Attend   `json:"attend,omitempty"`
	Terminal *Terminal `json:"terminal,omitempty"`
	HangUp   string    `json:"hang_up,omitempty"`

	// Ports asks for the Listeners. After the answer to Dial, the stream is a connection to one.
	Ports bool `json:"ports,omitempty"`
	Dial  int  `json:"dial,omitempty"`
	// So it is after the answer to Socket or to Program.
	Socket     string   `json:"socket,omitempty"`
	Program    *Program `json:"program,omitempty"`
	EndProgram string   `json:"end_program,omitempty"`
	Memo       *[]byte  `json:"memo,omitempty"`

	Read   *files.ReadArgs   `json:"read,omitempty"`
	Write  *files.WriteArgs  `json:"write,omitempty"`
	Edit   *files.EditArgs   `json:"edit,omitempty"`
	Search *files.SearchArgs `json:"search,omitempty"`

	Scan    *scan    `json:"scan,omitempty"`
	Restore *restore `json:"restore,omitempty"`
	Pack    *pack    `json:"pack,omitempty"`
	Unpack  bool     `json:"unpack,omitempty"`
	Point   *pointer `json:"point,omitempty"`
	Put     string   `json:"put,omitempty"`
	Push    *push    `json:"push,omitempty"`
	Pull    string   `json:"pull,omitempty"`
}

// push updates a Mirror: the guest lists what is Held, and gets the differences.
// A pull is the same the other way round.
type push struct {
	Folder string   `json:"folder"`
	Kept   [][]byte `json:"kept,omitempty"`
	Seed   bool     `json:"seed,omitempty"`
}

// Run starts a shell command in the working folder.
type Run struct {
	Command string `json:"command"`
	// Timeout, if set, is when the command is killed with all its children.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Patience, if set, is when the request returns and leaves it running.
	Patience time.Duration `json:"patience,omitempty"`
	// Input keeps standard input open for Attend. Otherwise it is empty.
	Input bool `json:"input,omitempty"`
	// Limit is how many bytes of output come back.
	Limit int `json:"limit"`
}

// Attend feeds, kills or waits for a command that was left running.
type Attend struct {
	ID    string `json:"id"`
	Input string `json:"input,omitempty"`
	Kill  bool   `json:"kill,omitempty"`
	// Wait is how long to wait for it to end or, with Eager, to print something.
	Wait  time.Duration `json:"wait,omitempty"`
	Eager bool          `json:"eager,omitempty"`
}

// End says how a command ended, or that it has not.
type End string

// A command is interrupted when the request that waits for it is given up.
const (
	StillRunning End = "running"
	Exited       End = "exited"
	TimedOut     End = "timed-out"
	Killed       End = "killed"
	Interrupted  End = "interrupted"
	OverLimit    End = "over-limit"
)

// Outcome is the state of a command, with what it printed since the last one.
type Outcome struct {
	End    End    `json:"end"`
	ID     string `json:"id,omitempty"` // while it is still running
	Exit   int    `json:"exit"`
	Output string `json:"output"`
	// Busy says that a command that is still running has used the processor since the last outcome.
	Busy bool `json:"busy,omitempty"`
	// Breaches are those since the last outcome of any command.
	Breaches []Breach `json:"breaches,omitempty"`
}

// Breach is a command that was killed for passing a limit.
type Breach struct {
	// Limit is memory, disk, pids or cpu-time, and Amount is its size, as in "2 GiB".
	Limit   string `json:"limit"`
	Amount  string `json:"amount"`
	Command string `json:"command"`
	// Own is set if it is the command that the outcome is about.
	Own bool `json:"own,omitempty"`
}

// Limits bound what a guest's commands may use together. Zero is the default.
type Limits = limit.Limits

// Terminal runs a command for a person, or a server on its standard streams. An empty one is an interactive shell.
type Terminal struct {
	Command []string `json:"command,omitempty"`
	// Line, in place of Command, is for the sandbox's shell to run.
	Line *string `json:"line,omitempty"`
	// Size, if set, asks for a pseudo-terminal of the kind that Term names.
	Size *Size  `json:"size,omitempty"`
	Term string `json:"term,omitempty"`
}

// Size is a terminal's size in characters.
type Size struct{ Rows, Cols uint16 }

// terminalFrame goes either way on a Terminal's stream.
type terminalFrame struct {
	Data   []byte `json:"data,omitempty"`
	Stderr bool   `json:"stderr,omitempty"`
	EOF    bool   `json:"eof,omitempty"`
	Size   *Size  `json:"size,omitempty"`
	Exit   *int   `json:"exit,omitempty"`
}

// scan asks for the Touches since the last one. Paths travel as bytes, since
// JSON would damage those that are not UTF-8.
type scan struct {
	// Keep adds paths that are deliverables whatever .gitignore says.
	Keep [][]byte `json:"keep,omitempty"`
	// At is the journal's position. A scan at the same one is part of the same snapshot.
	At int64 `json:"at,omitempty"`
	// Thorough asks for a walk, which also finds what inotify does not tell of.
	Thorough bool `json:"thorough,omitempty"`
}

// restore is followed by Touches for the guest to carry out. Scans count from there.
type restore struct {
	scan
	// Excludes are the ignore patterns that lie outside the project.
	Excludes []string `json:"excludes,omitempty"`
	// Salvage is set if the files are those of a dead guest.
	// Keep and Deleted are what the snapshot knew of them.
	Salvage bool     `json:"salvage,omitempty"`
	Deleted [][]byte `json:"deleted,omitempty"`
	// Untracked is set if no scan will follow.
	Untracked bool `json:"untracked,omitempty"`
}

// pack asks for undelivered files, as Touches that unpack takes. The paths
// are in the project, or begin with "~".
type pack struct {
	Paths   []string `json:"paths"`
	Protect []string `json:"protect,omitempty"`
}

// pointer is a link to be made, at a path of the home.
type pointer struct {
	Name   string `json:"name"`
	Target string `json:"target"`
}

// Kind says what became of a path.
type Kind string

// Each Touch has one of these kinds.
const (
	// Written is a file or a symlink. Its content follows the Touch.
	Written Kind = "written"
	// Overwritten precedes the Written of a file that the sandbox's copy of the
	// project already had. An overlay cannot tell.
	Overwritten Kind = "overwritten"
	// Gone says that there is no longer a file at the path.
	Gone Kind = "gone"
	// Forgotten is a file that has become ignored.
	Forgotten Kind = "forgotten"
	// Ignored and Unignored begin and end a path's time as no deliverable.
	Ignored   Kind = "ignored"
	Unignored Kind = "unignored"
	// Held is what a Mirror has, and Folder is one that it is to make.
	Held   Kind = "held"
	Folder Kind = "folder"
)

// Touch is one difference in a sandbox's files.
type Touch struct {
	Kind Kind   `json:"kind"`
	Path []byte `json:"path"`
	Mode uint32 `json:"mode,omitempty"`
	// Time is when it happened, as near as the guest can tell. A copy of the
	// project gives none: it has not seen the user's files since it was made.
	Time time.Time `json:"time,omitzero"`
	// Covers says that from now on the task sees nothing that the user has at
	// or below the path. Blind says that this was already so.
	Covers bool `json:"covers,omitempty"`
	Blind  bool `json:"blind,omitempty"`
	// Stamp names a version of a file of an Original.
	Stamp string `json:"stamp,omitempty"`

	size int64
}
