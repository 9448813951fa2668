package timetable

import (
	"testing"
	"time"
)

func FuzzAClockMovesOn(f *testing.F) {
	f.Add("30 2 * * sat-7", uint8(1), uint32(1774740000))
	f.Add("*/20 * 29-31 * ?", uint8(2), uint32(1861900000))
	f.Add("@weekly", uint8(3), uint32(0))
	zones := []string{"UTC", "Europe/Berlin", "Australia/Lord_Howe", "Pacific/Apia"}
	f.Fuzz(func(t *testing.T, expression string, zone uint8, seconds uint32) {
		c, err := ParseClock(expression, zones[int(zone)%len(zones)])
		if err != nil {
			return
		}
		now := time.Unix(int64(seconds), 0)
		next := c.Next(now)
		if !next.After(now) {
			t.Fatalf("after %v comes %v", now, next)
		} else if late := c.Next(next.Add(-time.Second)); !late.Equal(next) {
			t.Fatalf("after %v comes %v, but just before that %v", now, next, late)
		}
	})
}
