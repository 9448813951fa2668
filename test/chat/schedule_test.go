package chat_test

import (
	"testing"

	"github.com/belay/belay/internal/surface/chat"
	"github.com/belay/belay/test/rig"
)

func TestAScheduleDeliversToARoomThatItsUserIsIn(t *testing.T) {
	const never = "0 0 29 feb *"
	w := newWorld(t, "slack")
	bob := w.invite("Bob")
	w.pair("bob", bob, chat.Rights{})
	thread := w.begin(saying{From: "ada", Group: true, Text: "!status"})
	w.Await("This room is")
	room := "slack:" + thread.Room
	rig.Contains(t, bob.Call(403, "POST /schedules", object{"name": "job", "cron": never, "prompt": "pry", "to": room}), "not spoken to Belay")

	w.Cast(rig.Parts{"take notes": {write("note.txt"), say("Noted.")}})
	w.Belay(0, "memory", "add", "--user", "My salary is 123456.")
	w.Belay(0, "schedule", "add", "notes", never, "take notes", "--to", room, "--apply")
	w.SetDown(true)
	w.Belay(0, "schedule", "run", "notes")
	w.AwaitTurnedAway(1)
	w.SetDown(false)
	asked := w.Await("Approval needed")
	rig.Equal(t, asked.Room, thread.Room)
	w.press("ada", asked, "Allow once")
	rig.Lacks(t, w.Await("Noted.").Text, "belay apply") // it is told of once that has been done
	rig.Equal(t, w.Rig.Read("note.txt"), "written\n")
	rig.Equal(t, w.count("Schedule notes"), 1)
	rig.Lacks(t, w.Asked("take notes")[0].System, "123456")

	w.Belay(0, "schedule", "add", "lost", never, "go", "--to", "slack", "--repository", "file:///nowhere")
	rig.Contains(t, w.Belay(1, "schedule", "run", "lost").Stderr, "cannot fetch")
	rig.Equal(t, "slack:"+w.Await("lost could not start").Room, w.ada.Room)

	w.server.Call(204, "DELETE /chat/accounts/"+w.ada.ID, nil)
	rig.Contains(t, w.Belay(1, "schedule", "run", "notes").Stderr, "no account on slack")
	rig.Equal(t, len(w.tasks()), 1)
}

func TestARunThatOthersCanSteerIsNotAppliedUnseen(t *testing.T) {
	w := newWorld(t, "slack")
	room := "slack:" + w.begin(saying{From: "ada", Group: true, Text: "!status"}).Room
	w.Await("This room is")
	w.Cast(rig.Parts{"take notes": {rig.Bash("touch note.txt"), say("Noted.")}})
	w.Belay(0, "schedule", "add", "notes", "0 0 29 feb *", "take notes", "--to", room, "--apply", "--mode", "live")
	w.Belay(0, "chat", "room", room, "--open")
	w.Belay(0, "schedule", "run", "notes")
	rig.Contains(t, w.Await("Noted.").Text, "belay apply")
	rig.Equal(t, w.Rig.Read("note.txt"), rig.Absent)
}
