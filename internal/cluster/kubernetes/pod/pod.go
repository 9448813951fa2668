// Package pod is the inside of a sandbox's pod, and the way to talk to it.
//
// Nothing there is root, so what commands must not reach is in a second
// container, the keeper. That hands the guest its store and a listening socket,
// and the host gets to the socket by running a bridge beside the keeper.
//
// A pod outlives its guests, for the sake of its files: a guest that is over
// kills its commands and runs itself anew. When none has been asked for in a
// while the pod ends, whether or not any Belay is left.
package pod

import (
	"time"

	"github.com/belay/belay/internal/sandbox/contained"
)

// The places in a pod.
const (
	// Source is the program in Belay's image, and Program is its copy in the sandbox's.
	Source  = "/usr/local/bin/belay-pod"
	Program = contained.Private + "/belay-pod"
	// Will is where the kubelet's termination log goes, which anybody could fill. Nobody can enter its folder.
	Will = contained.Private + "/locked/will"
	// Store is the keeper's way to all of the sandbox's files.
	Store = "/store"
)

// Folders maps places of the guest's to the folders of the store that commands can write to there.
func Folders() map[string]string {
	return map[string]string{contained.Files: "files", "/tmp": "tmp", "/var/tmp": "vartmp"}
}

// The program's first argument.
const (
	// Install prepares the volumes.
	Install = "install"
	Keep    = "keep"
	// Serve is the guest. It takes how long the pod may rest, and a Network.
	Serve  = "serve"
	Bridge = "bridge"
	// Pack prints Folders as an archive. Unpack reads one, and then prints a line.
	Pack   = "pack"
	Unpack = "unpack"
)

// Network says what keeps commands from the pod's own network.
type Network string

// Under Fence the guest does, and under Policy the cluster's network plugin.
const (
	Fence  Network = "fence"
	Policy Network = "policy"
)

// Grace is how long a Link waits for a new carrier.
const Grace = 5 * time.Minute

// Hello is the first line over a bridge.
type Hello struct {
	Verb Verb
	// Epoch, unless it is 0, has to be the latest that the pod has heard of.
	Epoch int64
	// Run, if set, names the only guest that a Stop is meant for.
	Run string
	// Link names the one that is carried after the Answer to Start, Dial or Resume.
	Link string
}

// Verb is what a Hello asks for.
type Verb string

// After Start, the link begins with a contained.Greeting.
const (
	Start   Verb = "start"
	Dial    Verb = "dial"
	Resume  Verb = "resume"
	Stop    Verb = "stop"
	Remains Verb = "remains"
)

// Answer is the first line back.
type Answer struct {
	Refusal Refusal
	Run     string
	// Busy says that another guest runs than the one that a Stop was meant for.
	Busy    bool
	Remains contained.Greeting
}

// Refusal is why a Hello was not heeded.
type Refusal string

// All refusals.
const (
	ErrIdle    Refusal = "no such guest runs in the pod"
	ErrDeposed Refusal = "another process has taken the task over, and has its pod"
	ErrAgain   Refusal = "the last guest is making way"
)

func (r Refusal) Error() string { return string(r) }
