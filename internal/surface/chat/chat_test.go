package chat

import (
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/surface/chat/channel"
	"github.com/belay/belay/internal/surface/chat/channel/channeltest"
	"github.com/belay/belay/internal/surface/chat/slack/slacktest"
	"github.com/belay/belay/internal/surface/desk"
)

func must(t *testing.T, err error) {
	if t.Helper(); err != nil {
		t.Fatal(err)
	}
}

// bare is a bridge to Slack with no server behind it, which has not been started.
func bare(t *testing.T) (*service, *slacktest.Server) {
	slack := slacktest.New(t)
	d, err := desk.Open(t.Context(), t.TempDir(), slog.New(slog.DiscardHandler))
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	c := &Chat{desk: d, homes: t.TempDir(), services: map[string]*service{}}
	ch, err := services()["slack"](func(name string) string { return slack.Env()[name] })
	must(t, errors.Join(err, d.Migrate(t.Context(), "chat", migrations)))
	c.add("slack", ch)
	return c.services["slack"], slack
}

// try has an account say a code, and reports whether it is paired then.
func try(t *testing.T, s *service, account, text string) bool {
	m := channel.Incoming{ID: account + text, Place: channel.Place{Room: "D" + account}, From: channel.Account{ID: account}, Private: true, Addressed: true, Text: text}
	must(t, (&inbox{service: s}).Take(t.Context(), m))
	_, paired, err := pairing(t.Context(), s.desk.DB, s.named(account))
	must(t, err)
	return paired
}

func TestCodesExpire(t *testing.T) {
	s, _ := bare(t)
	code := func() string {
		code, err := s.NewCode(t.Context(), "ada", Rights{})
		must(t, err)
		return code.Say
	}
	replaced, old := code(), code()
	if try(t, s, "A", replaced) {
		t.Error("a code works after a newer one was made")
	}
	must(t, s.desk.Tx(t.Context(), exec(`UPDATE chat_codes SET expires = expires - $1`, int(codeLife.Seconds()))))
	if try(t, s, "A", old) {
		t.Error("a code works after its time")
	}
	for _, wrong := range []string{"X", "Y", "Z"} {
		try(t, s, "A", "!pair "+wrong)
	}
	if try(t, s, "A", code()) {
		t.Error("a sixth try counts")
	}
	must(t, s.desk.Tx(t.Context(), exec(`UPDATE chat_tries SET tried = tried - $1`, int(lockout.Seconds()))))
	if !try(t, s, "A", "`"+code()+"`") {
		t.Error("an account stays locked out")
	}
}

func TestCodesAsTheyAreTyped(t *testing.T) {
	for _, typed := range []string{"ABIO-2345", "abio 2345", "a810–2345", "ＡＢＩＯ－２３４５"} {
		if codeDigest(typed) != codeDigest("ABIO2345") {
			t.Errorf("%q is another code", typed)
		}
	}
}

func TestControlWords(t *testing.T) {
	for text, want := range map[string]string{
		"!stop": "stop ", "/Stop": "stop ", "！status": "status ", "/start": "help ", "`!task last`": "task last", "!new\u3000fix `it`": "new fix `it`",
		"stop": " ", "!stop the leak": " ", "/task is a folder": " ", "/newest": " ", "!approve": " ", "!": " ", "": " ", "`!new` is broken": " ",
		"/pair up the socks in this list": " ",
	} {
		if word, rest := control(channel.Incoming{Text: text}); word+" "+rest != want {
			t.Errorf("%q: %q, %q", text, word, rest)
		} else if word, _ := control(channel.Incoming{Text: text, Forwarded: true}); word != "" {
			t.Errorf("%q counts when it is forwarded", text)
		}
	}
}

func TestFileNames(t *testing.T) {
	sent := turn{}
	for _, name := range []string{"a.txt", `C:\x\a.txt`, "../a.txt", "..", "", "x\x00\ny", strings.Repeat("天", 200) + ".pdf"} {
		sent.in.Files = append(sent.in.Files, channel.File{Name: name})
	}
	got := ""
	for _, f := range sent.files() {
		got += f.Name + "|"
	}
	if want := "a.txt|2-a.txt|3-a.txt|file|2-file|x\ufffd y|" + strings.Repeat("天", 70) + ".pdf|"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAFileLargerThanItClaims(t *testing.T) {
	tooLarge := errors.New("too large")
	for content, want := range map[string]error{"1234": nil, "12345": tooLarge} {
		if _, err := io.ReadAll(&bounded{io.NopCloser(strings.NewReader(content)), 4, tooLarge}); !errors.Is(err, want) {
			t.Errorf("%q: %v", content, err)
		}
	}
}

func TestReports(t *testing.T) {
	s, slack := bare(t)
	ctx := t.Context()
	slack.Say(channeltest.Saying{From: "eve", Group: true, Text: "so the room is there"})
	must(t, s.desk.Tx(ctx, steps(
		exec(`INSERT INTO chat_accounts VALUES ('slack:UADA', 'slack', 'ada', 'ada', 'slack:DADA', FALSE, '', 0), ('slack:UBOB', 'slack', 'bob', 'bob', 'slack:DBOB', FALSE, '', 0)`),
		exec(`INSERT INTO chat_members VALUES ('ada', $1)`, s.named(slacktest.Group)))))
	group := s.named(slacktest.Group)
	for to, want := range map[string]string{"slack": "", "\tSlack:DADA\n": "", group: s.spaceOf(group), "slack:DBOB": "refused", "slack:C9": "refused", "telegram": "refused", "": "refused"} {
		space, _, err := s.Space(ctx, "ada", to)
		if desk.IsRefusal(err) && errors.Is(err, belay.ErrInvalid) {
			space = "refused"
		}
		if space != want {
			t.Errorf("%q: %q, %v", to, space, err)
		}
	}
	if s.MayPost(ctx, "bob", group) == nil || s.MayPost(ctx, "eve", "slack") == nil {
		t.Error("somebody may post where they have never been")
	}

	must(t, s.desk.Tx(ctx, func(tx *desk.Tx) error {
		return errors.Join(s.Report(tx, "run 1", "ada", group, "Nightly", "t1"), s.Report(tx, "run 1", "ada", group, "Nightly", "t1"), s.Tell(tx, "run 2", "ada", group, "It failed."))
	}))
	s.desk.Start()
	slack.Await("It failed.")
	posts := slack.Posts()
	here, _, err := s.threadAt(ctx, s.desk.DB, channel.Place{Room: slacktest.Group, Thread: posts[0].ID}, "bob")
	if must(t, err); len(posts) != 2 || here.Task != "t1" || here.User != "ada" {
		t.Errorf("the posts are %+v, and the thread is %+v", posts, here)
	}
}

func TestAClonesWorkIsNotForApplying(t *testing.T) {
	done := belay.Task{ID: "t1", State: belay.Done, Repository: "acme/shop", Changes: []belay.FileChange{{Path: "a", Kind: "added"}}}
	done.Upstream.PullRequest = "https://git.example/acme/shop/pull/1"
	if text := summary(done).String(); !strings.Contains(text, done.Upstream.PullRequest) || strings.Contains(text, "belay apply") {
		t.Error(text)
	}
}
