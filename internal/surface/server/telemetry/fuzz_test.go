package telemetry

import (
	"regexp"
	"testing"
	"time"
)

func FuzzParent(f *testing.F) {
	f.Add("00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01")
	ids := regexp.MustCompile(`^(?i:[0-9a-f]{32} [0-9a-f]{16})$`)
	f.Fuzz(func(t *testing.T, header string) {
		if s := new(Tracer).Begin(Parent(header), "name", Server, time.Time{}); !ids.MatchString(s.trace + " " + s.span) {
			t.Fatalf("got %+v", s)
		}
	})
}
