package chat_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/internal/surface/chat"
	"github.com/belay/belay/internal/surface/chat/telegram/telegramtest"
	"github.com/belay/belay/internal/surface/server"
	"github.com/belay/belay/test/rig"
)

func TestAnUnpairedAccountDoesNothing(t *testing.T) {
	w := newWorld(t, "telegram")
	mallory := w.begin(saying{From: "mallory", Text: "a stranger's words", File: "a.txt", Content: "x"})
	mallory.say("!status")
	w.begin(saying{From: "mallory", Group: true, Text: "a stranger's words"})
	w.Await("not paired")

	// Five wrong codes use up an account's tries, and a code that a room has seen is void.
	code := ask[chat.Code](w, "chat", "pair")
	for i := range 5 {
		mallory.say(fmt.Sprintf("!pair AAAA-AAA%c", 'A'+i))
		w.Repeat()
	}
	mallory.say(code.Say)
	w.Await("too many wrong codes")
	rig.Equal(t, w.count("wrong, used or expired"), 5)
	w.begin(saying{From: "bob", Group: true, Text: code.Say})
	w.Await("it is void")
	bob := w.begin(saying{From: "bob", Text: code.Say})
	w.AwaitNth(6, "wrong, used or expired")

	code = ask[chat.Code](w, "chat", "pair", "--project", ".")
	bob.say("/Pair  " + strings.ToLower(strings.ReplaceAll(code.Code, "-", " ")))
	w.Repeat()
	rig.Contains(t, w.AwaitNth(2, "Paired with").Text, "may not decide")
	w.begin(saying{From: "eve", Text: code.Say})
	w.AwaitNth(7, "wrong, used or expired")
	account := "telegram:" + bob.Room
	rig.Contains(t, w.Belay(0, "chat").Stdout, "connected as @belay_bot", account+" (bob) works in "+w.Project+", and may not approve")

	w.Belay(0, "chat", "unpair", account)
	bob.say("a stranger's words")
	w.AwaitNth(2, "not paired")
	rig.Contains(t, w.Belay(2, "chat", "unpair", account).Stderr, "no account")
	rig.Equal(t, len(w.tasks()), 0)
	rig.Equal(t, w.count("not paired"), 2)
	w.server.Stop()
	rig.Equal(t, w.holders("a stranger's words")+w.holders(code.Code), "")
	rig.Contains(t, w.Belay(2, "chat").Stderr, "belay serve")
}

func TestTalkingIsApartFromApproving(t *testing.T) {
	w := newWorld(t, "slack")
	member := w.invite("Bob")
	bob := w.pair("bob", member, chat.Rights{Approve: true})
	w.Cast(rig.Parts{"closed": {write("a.txt"), say("Closed is done.")}, "open": {write("b.txt"), say("Open is done."), say("Heard Bob.")}})
	refusals := 0
	refused := func(why string) {
		t.Helper()
		refusals++
		rig.Contains(t, w.AwaitNth(refusals, "Not done").Text, why)
	}

	closed := w.begin(saying{From: "ada", Group: true, Text: "closed"})
	room, asked := "slack:"+closed.Room, w.Await("a.txt")
	member.Call(403, "PUT /chat/rooms/"+room, object{"open": true})
	member.Call(422, "DELETE /chat/accounts/"+w.ada.ID, nil)
	member.Call(403, "POST /chat/codes", object{"project": w.Home})
	rig.Contains(t, w.Belay(2, "chat", "room", room, "--approvers", "nobody").Stderr, "no user")

	// New rules give nobody a say in a thread that has begun.
	w.Belay(0, "chat", "room", room, "--approvers", bob.User)
	w.Belay(0, "chat", "room", room, "--open")
	w.press("bob", asked, "Allow once")
	refused("another person's task")
	closed.by("bob").say("!stop")
	refused("another person's task")

	w.Belay(0, "chat", "account", w.ada.ID, "--approve=false")
	w.press("ada", asked, "Allow once")
	refused("may talk, but not decide")
	w.Belay(0, "chat", "account", w.ada.ID, "--approve")
	w.press("ada", asked, "Allow once")
	w.Await("Closed is done.")

	open := w.begin(saying{From: "ada", Group: true, Text: "open"})
	w.Await("Every paired person here can steer it")
	asked = w.Await("b.txt")
	member.Call(200, "PATCH /chat/accounts/"+bob.ID, object{"approve": false})
	w.press("bob", asked, "Allow once")
	refused("may talk, but not decide")
	member.Call(200, "PATCH /chat/accounts/"+bob.ID, object{"approve": true})
	w.press("bob", asked, "Allow once")
	w.Await("Bob has answered that")
	w.Await("Open is done.")
	open.by("bob").say("one more thing")
	w.Await("Heard Bob.")
	rig.Contains(t, w.Heard("open"), `From "Bob"`, "one more thing")
	rig.Contains(t, w.server.Call(200, "GET /admin/audit", nil), "via "+bob.ID+" of "+bob.User)

	// A right that is taken away is gone at once, and so is a thread whose owner has left.
	w.Belay(0, "chat", "unpair", w.ada.ID)
	rig.Contains(t, open.by("bob").status(), "No task is here")
	w.pair("ada", w.server, chat.Rights{})
	open = w.begin(saying{From: "ada", Group: true, Text: "open"})
	w.AwaitNth(2, "Every paired person here can steer it")
	w.server.Call(204, "DELETE /chat/rooms/"+room, nil)
	open.by("bob").say("and another")
	refused("another person's task")
	w.server.Call(200, "PUT /admin/groups", object{"groups": []object{{"name": "*", "role": "viewer"}}})
	w.begin(saying{From: "bob", Text: "open"})
	refused("may only look")
	w.server.Call(200, "PATCH /admin/users/"+bob.User, object{"disabled": true})
	w.begin(saying{From: "bob", Text: "open"})
	w.Await("not paired")
}

func TestARoomHasItsOwnProjectMemoryAndSkills(t *testing.T) {
	w := newWorld(t, "slack")
	w.pair("bob", w.invite("Bob"), chat.Rights{})
	memory := func(action, text string) modeltest.Step { return rig.Tool("memory", "action", action, "text", text) }
	w.Cast(rig.Parts{
		"walrus diary":  {say("Diary kept.")},
		"walrus census": {memory("add", "Standup is at nine."), say("Census kept.")},
		"pry": {
			memory("search", "salary"), memory("history", "walrus"), rig.Tool("skill", "name", "my-diary"),
			rig.Tool("delegate", "task", "assist"), rig.Bash("cat README; ls /mnt/skills/custom"), say("Pried."),
		},
		"assist": {rig.Tool("skill", "name", "my-diary"), say("Assisted.")},
		"hello":  {say("Hello, Bob.")},
	})
	skill := func(name string) string {
		return "---\nname: " + name + "\ndescription: The skill " + name + ".\n---\nSecret steps.\n"
	}
	w.Write("../.claude/skills/my-diary/SKILL.md", skill("my-diary"))
	w.Write("../team-rota/SKILL.md", skill("team-rota"))
	w.Belay(0, "memory", "add", "--user", "My salary is 123456.")
	w.Belay(0, "memory", "add", "The salary bands are 654321.")
	w.private("walrus diary")
	w.Await("Diary kept.")
	rig.Contains(t, w.Asked("walrus diary")[0].System, "123456", "654321", "my-diary")
	diary := w.tasks()[0].ID

	thread := w.begin(saying{From: "ada", Group: true, Text: "!task " + diary})
	w.Await("not this room's")
	room := "slack:" + thread.Room
	rig.Contains(t, thread.status(), room)
	w.Belay(0, "chat", "room", room, "--project", ".")
	home := strings.TrimSpace(w.Belay(0, "chat", "home", room).Stdout)
	w.Sh(fmt.Sprintf("export BELAY_HOME=%q; %q memory add --user 'We ship on Tuesdays.'; %[2]q skills add --user ../team-rota --yes", home, rig.Program))

	thread.say("walrus census")
	w.Await("Census kept.")
	w.begin(saying{From: "ada", Group: true, Text: "pry"})
	w.Await("Pried.")
	pried := w.Asked("pry")
	last := pried[len(pried)-1]
	rig.Contains(t, last.System, "We ship on Tuesdays.", "Standup is at nine.", "team-rota")
	rig.Contains(t, pried[2].Last(), "Census kept.")
	rig.Contains(t, last.Last(), "hello", "team-rota")
	rig.Lacks(t, last.System+last.Last(), "my-diary")
	rig.Lacks(t, last.System+fmt.Sprint(last.Messages)+w.Heard("assist"), "123456", "654321", "Diary kept.", "Secret steps.")
	rig.Lacks(t, w.Belay(0, "memory", "--all").Stdout, "Standup")

	w.begin(saying{From: "bob", Group: true, Text: "hello"})
	w.Await("Hello, Bob.")
	rig.Contains(t, w.Asked("hello")[0].System, "Standup is at nine.", "team-rota")
	rig.Equal(t, rig.JSON[server.ChatOverview](w.server, 200, "GET /chat", nil).Rooms[0].Project, w.Project)
}

func TestABadTokenStopsTheServerAtOnce(t *testing.T) {
	t.Parallel()
	r := rig.New(t, nil)
	r.Env = append(r.Env, "BELAY_TELEGRAM_TOKEN=hunter2")
	said := r.Belay(2, "serve", "--listen", "127.0.0.1:0").Stderr
	rig.Contains(t, said, "BELAY_TELEGRAM_TOKEN", "@BotFather")
	rig.Lacks(t, said, "hunter2")
}

func TestSigningOffAndApplying(t *testing.T) {
	w := newWorld(t, "slack")
	w.Settings("apply: true\nsign_off: true\n")
	w.Cast(rig.Parts{"mine": {write("mine.txt"), say("Mine is ready.")}, "ours": {write("ours.txt"), say("Ours is ready.")}})
	w.private("mine")
	asked := w.Await("Approval needed")
	rig.Contains(t, w.Await("Mine is ready.").Text, "A mine.txt")
	w.press("ada", asked, "Accept")
	w.Await("Applied:\nA mine.txt")

	room := w.begin(saying{From: "ada", Group: true, Text: "!help"}).Room
	w.Belay(0, "chat", "room", "slack:"+room, "--open", "--project", ".")
	w.begin(saying{From: "ada", Group: true, Text: "ours"})
	w.press("ada", w.AwaitNth(2, "Approval needed"), "Accept")
	rig.Contains(t, w.AwaitNth(2, ": done").Text, "belay apply")
	rig.Equal(t, w.Sh("git status --porcelain"), "?? mine.txt\n")
}

func TestAGroupWithoutTopics(t *testing.T) {
	w := newWorld(t, "telegram")
	bob := w.pair("bob", w.invite("Bob"), chat.Rights{})
	w.Cast(rig.Parts{"first": {say("Ada's answer."), say("Ada's next.")}, "second": {say("Bob's answer.")}})
	w.begin(saying{From: "ada", Group: true, Text: "!help"})
	sent := 0
	send := func(from chat.Pairing, text string, repliesTo int) {
		sent++
		w.Service.(*telegramtest.Server).Push("message", object{
			"message_id": sent, "from": object{"id": number(from.ID)}, "chat": object{"id": telegramtest.Group, "type": "supergroup"},
			"text": text, "message_thread_id": sent, "reply_to_message": object{"from": object{"id": repliesTo}},
		})
	}
	send(w.ada, "first", telegramtest.BotID)
	w.Await("Ada's answer.")
	send(w.ada, "small talk", 1)
	send(bob, "second", telegramtest.BotID)
	w.Await("Bob's answer.")
	send(w.ada, "go on", telegramtest.BotID)
	w.Await("Ada's next.")
	rig.Equal(t, w.Heard("first"), "go on")
	rig.Equal(t, len(w.tasks()), 1)
	rig.Equal(t, w.holders("small talk"), "")
}

func TestWhatMayBeForwardedIsNoCommandUntilItIsConfirmed(t *testing.T) {
	w := newWorld(t, "feishu")
	bob := w.invite("Bob")
	w.pair("bob", bob, chat.Rights{})
	w.Cast(rig.Parts{"paint": {rig.Hang}, "sweep": {say("Swept.")}})
	thread := w.private("paint")
	w.Rig.Until("it runs", func() bool { return len(w.Asked("paint")) == 1 })

	thread.say("!new")
	thread.say("!stop")
	earlier, stop := w.Await("mean !new"), w.Await("mean !stop")
	w.press("ada", earlier, "Yes")
	w.press("bob", stop, "Yes")
	w.AwaitNth(2, "out of date")
	rig.Contains(t, thread.status(), ": running")
	w.press("ada", stop, "Yes")
	w.Await(": cancelled")
	w.press("ada", stop, "Yes")
	w.AwaitNth(3, "out of date")

	thread.say("!new sweep")
	w.press("ada", w.AwaitNth(2, "mean !new"), "Yes")
	w.Await("Swept.")

	thread.say(rig.JSON[chat.Code](bob, 201, "POST /chat/codes", chat.Rights{}).Say)
	w.Await("paired already")
	rig.Contains(t, thread.status(), w.ada.User)
}
