package computer

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/guest"
)

func (d *driver) planLaunch(_ context.Context, args arguments) (act.Action, error) {
	if d.own {
		return act.Action{}, notGranted("no program can be started on the user's own desktop")
	} else if strings.TrimSpace(args.Command) == "" || strings.ContainsRune(args.Command, 0) {
		return act.Action{}, invalid("that is no command", "Give a line of shell, such as python3 app.py.")
	}
	return act.Action{Kind: act.Open, Text: args.Command, Handle: work(func(ctx context.Context) (act.Outcome, error) {
		return d.launch(ctx, args.Command)
	})}, nil
}

func (d *driver) launch(ctx context.Context, command string) (act.Outcome, error) {
	before := d.observe()
	// A count would begin again after a crash, and name a program that still runs.
	name := "program-" + strings.ToLower(rand.Text()[:6])
	log := folder + "/" + name + ".log"
	// All that a line has started ends with it, so it stays if its command may have left a program behind.
	pipes, _, err := d.place.Start(ctx, name, fmt.Sprintf("%s\n(eval %s) </dev/null >%s 2>&1 && echo 0 && read -r _ || echo $?", d.env, guest.Quote(command), log))
	if err != nil {
		return act.Outcome{}, err
	}
	defer func() { _ = pipes.Close() }()
	ended := make(chan int, 1)
	go func() {
		status := -1
		_, _ = fmt.Fscanln(bufio.NewReader(io.LimitReader(pipes, 8)), &status) // if it was killed, there is none
		ended <- status
	}()

	note := "It has opened no window yet, and still runs."
	for deadline := time.Now().Add(3 * patience); time.Now().Before(deadline); {
		s := d.scene()
		if w := s.find(func(w *window) bool { return w.granted && !w.popup && before.byID(w.id) == nil }); w != nil {
			return d.after(ctx, w, "It has started. Its output goes to "+log+".")
		}
		select {
		case status := <-ended:
			if note, deadline = fmt.Sprintf("It has ended with exit status %d, and opened no window.", status), time.Now(); status == 0 {
				deadline = deadline.Add(patience / 2)
			}
		default:
		}
		if err := d.pause(ctx, glance); err != nil {
			return act.Outcome{}, err
		}
	}
	printed, _, err := d.place.Run(ctx, "tail -c 2000 "+log)
	s := d.observe()
	view, _ := d.view(ctx, s, d.front(s))
	return act.Outcome{Note: note + " Its output is in " + log + ".", View: strings.TrimSpace(printed + "\n" + view)}, err
}

func (d *driver) planFocus(_ context.Context, args arguments) (act.Action, error) {
	return d.planWindow(args.Window, act.Target{}, d.activate)
}

func (d *driver) planClose(_ context.Context, args arguments) (act.Action, error) {
	return d.planWindow(args.Window, act.Target{Role: "button", Label: "Close"}, func(_ *scene, w *window) { d.x.AskToClose(w.id) })
}

func (d *driver) planWindow(name string, target act.Target, do func(*scene, *window)) (act.Action, error) {
	w, err := d.named(d.observe(), name)
	if err != nil {
		return act.Action{}, err
	}
	return act.Action{Kind: act.Open, Target: target, Window: w.title, Program: w.class, Handle: work(func(ctx context.Context) (act.Outcome, error) {
		s := d.scene()
		now := s.byID(w.id)
		if now == nil || !now.granted || now.title != w.title {
			return act.Outcome{}, stale("the window")
		}
		do(s, now)
		return d.after(ctx, now, "")
	})}, nil
}
