package timetable

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
	_ "time/tzdata" // Windows and small containers have no zones of their own

	"github.com/robfig/cron/v3"
)

// Clock says when a schedule runs.
type Clock struct {
	wall *cron.SpecSchedule // over wall-clock times, written as if they were UTC
	Zone *time.Location
}

const cronHelp = `write minute, hour, day, month and weekday, as in "30 9 * * mon-fri", or @hourly, @daily, @weekly, @monthly or @yearly`

// ParseClock reads a cron expression and the name of a time zone.
func ParseClock(expression, zone string) (c Clock, err error) {
	if zone = strings.TrimSpace(zone); strings.EqualFold(zone, "UTC") {
		zone = "UTC"
	}
	if c.Zone, err = time.LoadLocation(zone); err != nil {
		return c, fmt.Errorf("%.80q is no time zone; name one as in Europe/Berlin, America/New_York or UTC", zone)
	}
	fields := strings.Fields(strings.ToLower(expression))
	switch {
	case len(expression) > 500:
		err = errors.New("it is too long")
	case strings.Contains(expression, "="):
		err = errors.New("give the time zone by itself")
	case len(fields) == 5:
		fields[4] = sundayFirst(fields[4])
	case len(fields) > 1 && fields[0] == "@every":
		err = errors.New("a schedule goes by the clock, and not by intervals")
	case len(fields) != 1 || fields[0][0] != '@':
		err = fmt.Errorf("it needs 5 fields, and has %d", len(fields))
	}
	var parsed cron.Schedule
	if err == nil {
		parsed, err = cron.ParseStandard(strings.Join(fields, " "))
	}
	if c.wall, _ = parsed.(*cron.SpecSchedule); c.wall == nil {
		why, _, _ := strings.Cut(fmt.Sprint(err), ": strconv.")
		return c, fmt.Errorf("%.80q is no cron expression: %s; %s", expression, why, cronHelp)
	}
	if c.wall.Location = time.UTC; c.wall.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return c, fmt.Errorf("%.80q names a time that never comes; %s", expression, cronHelp)
	}
	return c, nil
}

// sundayFirst rewrites weekdays that have Sunday as the seventh, as crontab allows and the library does not.
func sundayFirst(weekdays string) string {
	parts := strings.Split(weekdays, ",")
	for i, part := range parts {
		if from, to, _ := strings.Cut(part, "-"); part == "7" {
			parts[i] = "0"
		} else if to == "7" || to == "sun" && from != "sun" {
			parts[i] = from + "-6,0"
		}
	}
	return strings.Join(parts, ",")
}

// Next returns the first time after another. A time that the clocks skip comes when they do so,
// and one that they pass twice comes the first time, unless the schedule is for every hour.
func (c Clock) Next(after time.Time) time.Time {
	const everyHour = 1<<24 - 1
	offset := func(t time.Time) time.Duration {
		_, seconds := t.In(c.Zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	// Each round looks at a stretch of time in which the clocks are not changed.
	for within := after; ; after = within.Add(-time.Second) {
		start, end := within.In(c.Zone).ZoneBounds()
		if !end.IsZero() && !end.After(within) { // as on the last day of a leap year
			end = within.Add(24 * time.Hour)
		}
		from := after.Add(offset(within))
		if last := start.Add(-time.Second); c.wall.Hour&everyHour != everyHour && last.Add(offset(last)).After(from) {
			from = last.Add(offset(last))
		}
		wall := c.wall.Next(from.UTC())
		if at := wall.Add(-offset(within)); end.IsZero() || at.Before(end) {
			return at.In(c.Zone)
		} else if wall.Before(end.Add(offset(end))) {
			return end.In(c.Zone)
		}
		within = end
	}
}

// OwnZone names this machine's time zone. If that has no name, it is "Local", which means that of whichever machine reads it.
func OwnZone() string {
	link, _ := os.Readlink("/etc/localtime")
	name := cmp.Or(strings.TrimPrefix(os.Getenv("TZ"), ":"), link)
	if _, below, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = below
	}
	if _, err := time.LoadLocation(name); err != nil || name == "" {
		return "Local"
	}
	return name
}
