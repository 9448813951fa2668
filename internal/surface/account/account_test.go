package account

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/belay/belay/internal/store/storetest"
)

func TestPeriodsTileTheCalendar(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q := Quota{Period: rapid.SampledFrom([]string{"", "day", "week", "month"}).Draw(t, "period")}
		now := time.Unix(rapid.Int64Range(0, 1<<33).Draw(t, "now"), 0).In(time.FixedZone("", 3600*rapid.IntRange(-12, 14).Draw(t, "zone")))
		from, to := q.Span(now)
		next, _ := q.Span(to)
		aligned := q.Period == "day" || q.Period == "week" && from.Weekday() == time.Monday || q.Period != "week" && from.Day() == 1
		if now.Before(from) || !now.Before(to) || !next.Equal(to) || !aligned {
			t.Fatalf("%v lies in %v to %v, and the next period begins at %v", now, from, to, next)
		}
	})
}

func TestWhatHasExpiredIsGone(t *testing.T) {
	ctx := t.Context()
	dir := t.TempDir()
	r, err := Open(ctx, storetest.Site(t, dir), filepath.Join(dir, "accounts.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	_, secret, err := r.Issue(ctx, Credential{Kind: Link, User: "ada", Expires: time.Now().Add(-time.Second)})
	if err != nil {
		t.Fatal(err)
	}
	_, found := r.Find(ctx, secret)
	_, redeemed := r.Redeem(ctx, secret)
	if held, _ := r.Held(ctx, "ada"); len(held) > 0 || !errors.Is(found, ErrNotFound) || !errors.Is(redeemed, ErrNotFound) {
		t.Errorf("held %v, found %v, redeemed %v", held, found, redeemed)
	}

	if _, err := r.db.ExecContext(ctx, "INSERT INTO spending VALUES ('ada', '2001-01-01', 't', 'm', 1, 1, 5, '')"); err != nil {
		t.Fatal(err)
	} else if err := r.Charge(ctx, Spending{User: "ada", Cost: 2}); err != nil {
		t.Fatal(err)
	}
	if spent, err := r.Spent(ctx, "ada", time.Now().AddDate(0, 0, -30)); spent != 2 {
		t.Errorf("spent %g (%v), want 2", spent, err)
	}
	for _, name := range []string{"one ", "two ", "one "} { // the answer to the first was lost
		if err := r.book(ctx, Spending{User: "ada", Cost: 10}, time.Now().UTC().Format(time.DateOnly), name); err != nil {
			t.Fatal(err)
		}
	}
	if spent, err := r.Spent(ctx, "ada", time.Now().AddDate(0, 0, -30)); spent != 22 {
		t.Errorf("spent %g (%v), want 22", spent, err)
	}
}
