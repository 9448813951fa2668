package desk

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/store/storetest"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Desk {
	t.Helper()
	d, err := OpenAt(t.Context(), storetest.Site(t, dir), dir, slog.New(slog.DiscardHandler))
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

func until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func ended(t testing.TB, d *Desk, kind, key string) (r Record) {
	t.Helper()
	until(t, key+" has ended", func() bool {
		r, _ = d.Lookup(t.Context(), kind, key)
		return r.State == Done || r.State == Refused
	})
	return r
}

func TestEachLaneKeepsItsOrderThroughFailuresAndRepeats(t *testing.T) {
	t.Parallel()
	const lanes, each = 12, 10
	var (
		d      = open(t, t.TempDir())
		random = rand.New(rand.NewPCG(1, 2))
		mu     sync.Mutex
		got    = map[string][]int{}
	)
	type body struct{ N, Failures int }
	for _, kind := range []string{"a", "b"} {
		Handle(d, kind, func(_ context.Context, a *Attempt, b body) error {
			a.Post(Entry{Kind: "echo", Key: fmt.Sprint(a.Key, " ", a.Tries), Lane: a.Key})
			if a.Tries <= b.Failures {
				return errors.New("down")
			}
			mu.Lock()
			defer mu.Unlock()
			got[a.Lane] = append(got[a.Lane], b.N)
			return nil
		})
	}
	d.Start()
	for n := range each {
		for lane := range lanes {
			e := Entry{Kind: []string{"a", "b"}[random.IntN(2)], Key: fmt.Sprint(lane, "/", n), Lane: fmt.Sprint(lane), Body: body{n, random.IntN(12) / 11}}
			for repeat := range 1 + random.IntN(2) {
				if fresh, err := d.Accept(t.Context(), e); err != nil || fresh != (repeat == 0) {
					t.Fatalf("%s, repeat %d: fresh is %v: %v", e.Key, repeat, fresh, err)
				}
			}
		}
	}
	var depths []Depth
	until(t, "only the echoes wait", func() bool { depths, _ = d.Depths(t.Context()); return len(depths) == 1 && depths[0].Kind == "echo" })
	if depths[0].Count != lanes*each {
		t.Errorf("%d effects were committed for %d entries", depths[0].Count, lanes*each)
	}
	for lane := range lanes {
		if list := got[fmt.Sprint(lane)]; !slices.Equal(list, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}) {
			t.Errorf("lane %d got %v", lane, list)
		}
	}
}

func TestWhatFailsHoldsUpNoMoreThanItMust(t *testing.T) {
	t.Parallel()
	d := open(t, t.TempDir())
	Handle(d, "k", func(_ context.Context, a *Attempt, _ struct{}) error {
		switch a.Receipt = "got " + a.Key; a.Key {
		case "refused":
			return Refuse(errors.New("no such channel"))
		case "panics":
			panic("oh")
		case "limited":
			return RetryAfter(time.Hour, errors.New("slow down"))
		}
		return nil
	})
	d.Start()
	began := time.Now()
	for _, key := range []string{"refused", "panics", "after", "limited", "behind"} {
		check(t, d.Post(t.Context(), Entry{Kind: "k", Key: key, Lane: "one", User: "ann"}))
	}
	if r := ended(t, d, "k", "after"); r.State != Done || r.Receipt != "got after" {
		t.Errorf("%+v", r)
	}
	var limited Record
	until(t, "it is put off", func() bool { limited, _ = d.Lookup(t.Context(), "k", "limited"); return limited.Error != "" })
	if limited.Due.Before(began.Add(time.Hour)) || limited.Unsure {
		t.Errorf("%+v", limited)
	}
	check(t, d.Post(t.Context(), Entry{Kind: "k", Key: "beside", Lane: "two"}))
	_, err := d.Accept(t.Context(), Entry{Kind: "k", Key: "input", Lane: "one"})
	check(t, err)
	ended(t, d, "k", "beside")
	ended(t, d, "k", "input")

	shown, err := d.Undone(t.Context(), "ann", 10)
	check(t, err)
	var lines []string
	for _, r := range shown {
		lines = append(lines, fmt.Sprintf("%s %d %s", r.State, r.Tries, r.Error))
	}
	if want := []string{"waiting 0 ", "waiting 1 slow down", "refused 1 a fault in Belay: oh", "refused 1 no such channel"}; !slices.Equal(lines, want) {
		t.Errorf("got %q", lines)
	}
	if others, _ := d.Undone(t.Context(), "bob", 10); len(others) > 0 {
		t.Errorf("another user is shown %v", others)
	}
}

func TestAnUnknownOutcomeIsHandedOnAndNeverForgotten(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := open(t, dir)
	check(t, first.Post(t.Context(), Entry{Kind: "k", Key: "crashed", Lane: "a"}))
	check(t, first.Post(t.Context(), Entry{Kind: "k", Key: "timed out", Lane: "b"}))
	check(t, first.Post(t.Context(), Entry{Kind: "k", Key: "down", Lane: "c"}))
	check(t, first.Tx(t.Context(), (&Attempt{seq: 1}).begin)) // and there the process dies

	d := open(t, dir)
	Handle(d, "k", func(_ context.Context, a *Attempt, _ struct{}) error {
		if a.Key == "timed out" && a.Tries == 1 {
			return Unsure(errors.New("no answer"))
		} else if a.Tries < 3 {
			return errors.New("down")
		}
		a.Receipt = fmt.Sprint(a.Unsure)
		return nil
	})
	d.Start()
	for key, want := range map[string]string{"crashed": "true", "timed out": "true", "down": "false"} {
		if got := ended(t, d, "k", key).Receipt; got != want {
			t.Errorf("%s: unsure is %s", key, got)
		}
	}
}

func TestOneProcessLeadsAndAnotherTakesOver(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first, second := open(t, dir), open(t, dir)
	tables := fstest.MapFS{"migrations/00001_a.sql": {Data: []byte("-- +goose Up\nCREATE TABLE own (n INTEGER);")}}
	for name, d := range map[string]*Desk{"first": first, "second": second} {
		check(t, d.Migrate(t.Context(), "own", tables))
		Handle(d, "k", func(_ context.Context, a *Attempt, _ struct{}) error { a.Receipt = name; return nil })
	}
	first.Start()
	<-first.terms
	second.Start()
	for _, leader := range []string{"first", "second"} {
		check(t, second.Post(t.Context(), Entry{Kind: "k", Key: leader}))
		if got := ended(t, second, "k", leader).Receipt; got != leader {
			t.Errorf("the %s has sent it, and not the %s", got, leader)
		}
		check(t, first.Close())
	}
}

func TestOutcome(t *testing.T) {
	answer := func(status int, retryAfter string) error {
		return Outcome(&http.Response{StatusCode: status, Header: http.Header{"Retry-After": {retryAfter}}}, nil)
	}
	broken := func(op string) error {
		return Outcome(nil, &url.Error{URL: "https://example.org/botTOKEN", Err: &net.OpError{Op: op, Err: errors.New("broken")}})
	}
	later := time.Now().Add(2 * time.Hour).UTC().Format(http.TimeFormat)
	for i, c := range []struct {
		err           error
		final, unsure bool
		wait          time.Duration
	}{
		{err: answer(404, ""), final: true}, {err: answer(403, "soon"), final: true}, {err: answer(401, "")}, {err: answer(503, "")},
		{err: answer(504, ""), unsure: true}, {err: answer(429, "7200"), wait: time.Hour}, {err: answer(403, later), wait: time.Hour},
		{err: answer(429, "1e300"), wait: longestAsked}, {err: broken("dial")}, {err: broken("read"), unsure: true},
	} {
		if c.err == nil || IsRefusal(c.err) != c.final || errors.As(c.err, new(doubt)) != c.unsure || backOff(1, c.err) < c.wait || strings.Contains(c.err.Error(), "TOKEN") {
			t.Errorf("case %d: %#v", i, c.err)
		}
	}
	check(t, answer(201, ""))
	if wait := backOff(1e6, nil); wait <= longestWait/2 || wait > longestWait {
		t.Errorf("after many failures the wait is %v", wait)
	}
}

func TestASecretIsReadHoweverItsFileWasSaved(t *testing.T) {
	file := filepath.Join(t.TempDir(), "token")
	t.Setenv("A_TOKEN_FILE", file)
	if _, err := new(Desk).Secret("A_TOKEN"); err == nil || !strings.Contains(err.Error(), "A_TOKEN_FILE") {
		t.Errorf("for a missing file: %v", err)
	}
	for _, saved := range []string{"a1", "\ufeffa1\r\n", "\xff\xfea\x001\x00\r\x00\n\x00", "\xfe\xff\x00a\x001"} {
		check(t, os.WriteFile(file, []byte(saved), 0o600))
		if got, err := new(Desk).Secret("A_TOKEN"); got != "a1" {
			t.Errorf("%q gives %q: %v", saved, got, err)
		}
	}
}

// stalling is a site whose locks are taken away when a test says so.
type stalling struct {
	store.Site
	lost chan struct{}
}

type losable struct {
	store.Lock
	lost chan struct{}
}

func (l losable) Lost() <-chan struct{} { return l.lost }

func (s stalling) TryLock(ctx context.Context, file string) (store.Lock, error) {
	lock, err := s.Site.TryLock(ctx, file)
	if err != nil {
		return nil, err
	}
	return losable{lock, s.lost}, nil
}

func TestALeaderThatHasStalledStopsAndCommitsNothing(t *testing.T) {
	t.Parallel()
	d, lost, runs := open(t, t.TempDir()), make(chan struct{}), make(chan context.Context)
	d.site = stalling{d.site, lost}
	d.Go("poller", func(ctx context.Context) error { runs <- ctx; <-ctx.Done(); return nil })
	d.Start()
	first := <-runs
	lost <- struct{}{}
	if second := <-runs; first.Err() == nil || second.Err() != nil { // nobody else wants the lead, so it is its again
		t.Errorf("the first term's work has %v, and the second's %v", first.Err(), second.Err())
	}

	check(t, d.Post(t.Context(), Entry{Kind: "k", Key: "one"}))
	stale, fresh := &Attempt{seq: 1, Receipt: "stale"}, &Attempt{seq: 1, Receipt: "fresh"}
	stale.Then(func(*Tx) error { return errors.New("its effects were committed") })
	check(t, errors.Join(d.Tx(t.Context(), stale.begin), d.Tx(t.Context(), fresh.begin)))
	check(t, d.Tx(t.Context(), func(tx *Tx) error { return errors.Join(fresh.end(tx, nil), stale.end(tx, nil)) }))
	if r := ended(t, d, "k", "one"); r.Receipt != "fresh" || !r.Unsure {
		t.Errorf("%+v", r)
	}
}
