package timetable

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestNextTimes(t *testing.T) {
	const layout = "2006-01-02 15:04 -0700"
	for _, c := range []struct{ cron, zone, after, want string }{
		{"30 9 * * MON-FRI", "Asia/Kolkata", "2027-01-01 09:30 +0530", "2027-01-04 09:30 +0530, 2027-01-05 09:30 +0530"},
		{" 0\t0 * * 6-7\r\n", "utc", "2027-01-01 00:00 +0000", "2027-01-02 00:00 +0000, 2027-01-03 00:00 +0000, 2027-01-09 00:00 +0000"},
		{"0 0 * * 7", "", "2027-01-01 00:00 +0000", "2027-01-03 00:00 +0000"},
		{"0 0 29 feb *", "Europe/Berlin", "2037-01-01 00:00 +0100", "2040-02-29 00:00 +0100, 2044-02-29 00:00 +0100"},
		{"@Daily", "Europe/Berlin", "2040-12-30 12:00 +0100", "2040-12-31 00:00 +0100, 2041-01-01 00:00 +0100"},
		// The clocks go forward.
		{"15,45 2 * * *", "America/New_York", "2027-03-13 02:45 -0500", "2027-03-14 03:00 -0400, 2027-03-15 02:15 -0400"},
		{"0 2,3 * * *", "America/New_York", "2027-03-14 00:00 -0500", "2027-03-14 03:00 -0400, 2027-03-15 02:00 -0400"},
		{"0 12 * * *", "Pacific/Apia", "2011-12-29 12:00 -1000", "2011-12-31 00:00 +1400, 2011-12-31 12:00 +1400"},
		// They go back.
		{"30 1 * * *", "America/New_York", "2027-11-07 00:00 -0400", "2027-11-07 01:30 -0400, 2027-11-08 01:30 -0500"},
		{"30 1 * * *", "America/New_York", "2027-11-07 01:10 -0500", "2027-11-08 01:30 -0500"},
		{"@hourly", "America/New_York", "2027-11-07 00:30 -0400", "2027-11-07 01:00 -0400, 2027-11-07 01:00 -0500, 2027-11-07 02:00 -0500"},
	} {
		clock, err := ParseClock(c.cron, c.zone)
		if err != nil {
			t.Fatal(err)
		}
		at, _ := time.Parse(layout, c.after)
		for want := range strings.SplitSeq(c.want, ", ") {
			if at = clock.Next(at); at.Format(layout) != want {
				t.Errorf("%q in %s: got %s, want %s", c.cron, c.zone, at.Format(layout), want)
			}
		}
	}
}

func TestADailyTimeComesOnceOnEachDayInAnyZone(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, zone := range []string{"Europe/London", "America/Santiago", "America/Havana", "Australia/Lord_Howe", "Africa/Casablanca", "Antarctica/Troll", "Pacific/Chatham"} {
		for hour := range 4 {
			minute, year := random.IntN(60), 2020+random.IntN(30)
			clock, err := ParseClock(fmt.Sprintf("%d %d * * *", minute, hour), zone)
			if err != nil {
				t.Fatal(err)
			}
			at := time.Date(year, 1, 0, 12, 0, 0, 0, clock.Zone)
			for day := 1; day <= 400; day++ {
				at = clock.Next(at)
				wall := func(t time.Time) string { return t.Format(time.DateTime) }
				// It is the first instant at which the clocks show that time, or a later one.
				if want := wall(time.Date(year, 1, day, hour, minute, 0, 0, time.UTC)); wall(at) < want || wall(at.Add(-time.Second)) >= want {
					t.Fatalf("%s: got %s, want %s", zone, at, want)
				}
			}
		}
	}
}

func TestWhatIsNoClockSaysWhy(t *testing.T) {
	for expression, want := range map[string]string{
		"": "has 0", "daily": "has 1", "0 0 9 * * *": "has 6", "@reboot": "@reboot", "@every 5m": "intervals", "@every": "unrecognized", "TZ=UTC": "zone",
		"60 * * * *": "maximum (59)", "0 0 30 2 *": "never", ", * * * *": "never", "*/0 * * * *": "positive", "0 0 L * *": "mon-fri",
		strings.Repeat("1,", 1e5) + " * * * *": "too long",
	} {
		if _, err := ParseClock(expression, "UTC"); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 400 {
			t.Errorf("%.40q: want %q, got %v", expression, want, err)
		}
	}
	for _, zone := range []string{"UTC+2", "Berlin", "../../etc/passwd", "Europe"} {
		if _, err := ParseClock("@daily", zone); err == nil || !strings.Contains(err.Error(), "Europe/Berlin") {
			t.Errorf("%s: %v", zone, err)
		}
	}
}
