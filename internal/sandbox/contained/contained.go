// Package contained is the guest of a container that some engine has made.
//
// It starts as root, only to open what commands must not reach, and then
// becomes the user that they run as. The host gets to its socket through a
// second process, a bridge, which stays root. A pod, where nothing is root,
// gets there in a way of its own, and shares all from the Greeting on.
package contained

import (
	"bufio"
	"encoding/json"
	"io"
)

// The places in a container. Only root can enter Private.
const (
	Private = "/.belay"
	Program = Private + "/belay-guest"
	Sockets = Private + "/run"
	// Store has the volumes Files and Shown, both writable.
	Store = Private + "/store"

	// Files is where commands find the first, and Shown the second, read-only.
	Files = "/mnt/user-data"
	Shown = "/mnt/belay"

	// SkillsName is the folder of Shown that sandbox.Skills leads to.
	SkillsName = "skills"

	// TemplateMark is a folder in Store that comes with a template, and goes if that is lost.
	TemplateMark = "files/.template"
)

// User is the id of commands. Many images have a name for it.
const User = 1000

// The arguments of Program.
const (
	// Serve is the guest itself.
	Serve = "serve"
	// First is the bridge over which it is greeted, and Again is any later one.
	First = "first"
	Again = "again"
)

// Greeting is what a new guest says of the one before it. The host answers with
// a guest.Config, and the guest with an error's text, or "" as it begins to serve.
type Greeting struct {
	Transcript []byte
	// Intact says that the files have been there since the machine last started.
	Intact bool
}

// Say sends one message of the greeting.
func Say(w io.Writer, message any) error {
	return json.NewEncoder(w).Encode(message)
}

// Hear reads one. The two sides take turns, so nothing follows it.
func Hear[T any](r io.Reader) (message T, err error) {
	line, err := bufio.NewReader(io.LimitReader(r, 16<<20)).ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, &message)
	}
	return message, err
}
