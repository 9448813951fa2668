package belay_test

import (
	"testing"

	"github.com/belay/belay"
	"github.com/belay/belay/test/rig"
)

func TestACommandTakesItsArguments(t *testing.T) {
	commands := []belay.Command{
		{Name: "all", Template: "Fix $ARGUMENTS now"}, {Name: "each", Template: "$2 then $1, for $5"}, {Name: "zero", Template: "$0 $1 $ARGUMENTS[1]"},
		{Name: "web:plain", Template: "Review."},
	}
	for text, want := range map[string]string{
		"/all a  $1 $ARGUMENTS": "Fix a  $1 $ARGUMENTS now", " /ALL\n甲": "Fix 甲 now", `/each "a b" $1`: "$1 then a b, for $5", "/zero a 'b c'": "a b c b c",
		"/web:plain": "Review.", "/plain this": "Review.\n\nthis", "/etc/hosts is wrong": "/etc/hosts is wrong", "all": "all", "/": "/", "": "",
	} {
		got, ok := belay.Expand(commands, text)
		rig.Equal(t, got, want)
		rig.Equal(t, ok, want != text)
	}
}
