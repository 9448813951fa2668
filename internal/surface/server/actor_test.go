package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/account"
	"github.com/belay/belay/internal/surface/desk"
)

func TestAnActorIsHeldToWhatTheAPIHoldsItsUserTo(t *testing.T) {
	ctx := t.Context()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	refused := func(want string) func(belay.Task, error) {
		return func(_ belay.Task, err error) {
			t.Helper()
			if !desk.IsRefusal(err) || !strings.Contains(err.Error(), want) {
				t.Errorf("want a refusal with %q, got %v", want, err)
			}
		}
	}
	s := &Server{log: slog.New(slog.DiscardHandler), homes: map[string]*Home{}, meters: newMeters()}
	s.opts.Belay = belay.Options{Site: store.Local{}, Home: t.TempDir(), Environ: []string{"HOME=" + t.TempDir(), "BELAY_MODEL=anthropic/claude-sonnet-4-5"}} // with no key, so tasks stop at once
	check(s.openTeam(ctx))
	var err error
	s.desk, err = desk.Open(ctx, s.team.dir, s.log)
	check(err)
	s.owner, err = s.home(ctx, Owner, s.opts.Belay, nil)
	check(err)
	defer func() { check(errors.Join(s.desk.Close(), s.closeHomes(), s.team.close())) }()

	opened, owner := 0, s.As(Owner, "a test")
	file := desk.File{Name: "notes.txt", Open: func(context.Context) (io.ReadCloser, error) {
		opened++
		return io.NopCloser(strings.NewReader("x")), nil
	}}
	var task belay.Task
	for range 2 {
		task, err = owner.Start(ctx, "start", desk.Request{Prompt: "go", Files: []desk.File{file}})
		check(err)
		_, err = owner.Send(ctx, "send", task.ID, "more", file)
		check(err)
	}
	log, err := s.team.Audit(ctx, 0, Owner, 10)
	if check(err); opened != 2 || len(log) != 2 || log[0].Action != "sendMessage" || log[1].Subject != task.ID || log[0].Detail != "(via a test)" {
		t.Errorf("after repeats, a file was opened %d times, and the audit log is %+v", opened, log)
	}
	for _, request := range []string{"", "r1"} {
		refused(desk.ErrStale.Error())(owner.Decide(ctx, task.ID, request, belay.Once))
	}

	u, err := s.team.Enrol(ctx, account.Person{Provider: account.Invited, Name: "Ann"})
	check(err)
	ann := s.As(u.ID, "a test")
	grouped := func(g account.Group) {
		g.Name = account.Everybody
		check(s.team.replace(ctx, groupsDocument, account.Groups{g}))
	}
	refused("no such task")(ann.Cancel(ctx, task.ID))
	refused("cannot work in")(ann.Start(ctx, "", desk.Request{Prompt: "go", Dir: t.TempDir()}))
	refused("public repository")(ann.Start(ctx, "", desk.Request{Prompt: "go", Repository: "file:///nowhere"}))
	grouped(account.Group{Role: account.Member, Quota: account.Quota{Disk: 1}})
	refused("no room left")(ann.Start(ctx, "", desk.Request{Prompt: "go"}))
	grouped(account.Group{Role: account.Viewer})
	refused("viewer")(ann.Start(ctx, "", desk.Request{Prompt: "go"}))
	check(s.team.SetDisabled(ctx, u.ID, true))
	refused("disabled")(ann.Task(ctx, "last"))
	refused("gone")(s.As("nobody", "a test").Task(ctx, "last"))
}
