// Package home tests that Belay opens what its releases have stored.
package home

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

var (
	keep   = flag.String("keep", "", "keep the new home in testdata, under the `NAME` of a release")
	writer = flag.String("writer", "", "have this `PROGRAM` write the new home, and not the one that is built")
)

func TestMain(m *testing.M) { rig.MainApart(m) }

// newRig gives every home the same path, as tasks know their project by that.
func newRig(t *testing.T) *rig.Rig {
	r := rig.NewIn(t, rig.Private, nil)
	r.Env = append(r.Env, "PATH=/usr/bin:/bin", "TZ=UTC")
	return r
}

func TestKeptHomesOpen(t *testing.T) {
	archives, _ := filepath.Glob("testdata/*.tar.gz")
	if len(archives) == 0 {
		t.Fatal("no home is kept")
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) { open(t, archive) })
	}
}

// pack leaves out the copies of the built-in skills and of the machine's certificates, and the names of its cgroups.
// Belay makes all of those anew. An overlay's scratch files are closed even to their owner.
const pack = `set -o pipefail; find ~ -name work -prune -exec chmod -R u+rwX {} +
	tar -c --sort=name --owner=0 --group=0 --numeric-owner --xattrs --xattrs-include='user.*' \
		--exclude=shelves --exclude='*-certificates' --exclude=guest.cgroups -C ~ . | gzip -9n >"$0"`

func TestANewHomeOpens(t *testing.T) {
	archive, err := filepath.Abs("testdata/" + *keep + ".tar.gz")
	if *keep == "" {
		archive = filepath.Join(t.TempDir(), "home.tar.gz")
	}
	written := t.Run("write", func(t *testing.T) {
		defer func(built string) { rig.Program = built }(rig.Program)
		rig.Program = cmp.Or(*writer, rig.Program)
		r := newRig(t)
		r.Check(err)
		write(r)
		r.StartProgram("bash", "-ec", pack, archive).Wait(0)
	})
	if written {
		open(t, archive)
	}
}

func open(t *testing.T, archive string) {
	r := newRig(t)
	archive, err := filepath.Abs(archive)
	r.Check(err)
	r.StartProgram("tar", "-xpzf", archive, "--no-same-owner", "--xattrs", "--xattrs-include=user.*", "-C", r.Home).Wait(0)
	var rec record
	r.Check(json.Unmarshal([]byte(r.Read(recordFile)), &rec))

	for line, was := range rec.Commands {
		compare(t, "belay "+line, was, r.Belay(0, strings.Fields(line)...).Stdout)
	}
	owner := r.Serve()
	for route, was := range rec.Routes {
		compare(t, route, was, owner.Call(200, "GET "+route, nil))
	}
	// Their token runs out in time.
	member := owner.SignIn(rig.JSON[struct{ Link string }](owner, 200, "POST /admin/users/"+rec.Member+"/link", nil).Link)
	for route, was := range rec.MemberRoutes {
		compare(t, route, was, member.Call(200, "GET "+route, nil))
	}
	owner.Stop()

	goOn(r, rec.Tasks)
	deliver(r, rec.Tasks)
	if rec.Exported != "" {
		r.Belay(0, "import", exportFile)
		rig.Contains(t, r.Belay(0, "diff", rec.Exported).Stdout, "+abroad")
		rec.Tasks["exported"] = rec.Exported
	}
	r.Belay(0, "export", "-o", filepath.Join(r.Home, "tasks.tar.gz"))
	for name, id := range rec.Tasks {
		if name != "child" {
			r.Belay(0, "rm", "--force", id)
		}
	}
	rig.Equal(t, strings.TrimSpace(r.Belay(0, "ls", "--json").Stdout), "[]")
}

// goOn resumes the tasks that wait.
func goOn(r *rig.Rig, ids map[string]string) {
	t, done := r.T, modeltest.Say("Done.")
	r.Model.Add(rig.Bash("cat letter.txt ~/scratch"), done)
	r.Belay(0, "approve", ids["approval"])
	r.Belay(0, "resume", ids["approval"])
	rig.Contains(t, r.Told(-1), "final\nkept")
	rig.Contains(t, string(r.Model.Requests()[0].Body), "approval task", "written before", "Staging listens on port 8443.")
	rig.Equal(t, show(r, ids["approval"]).Verified, true)

	r.Model.Add(done)
	r.Belay(0, "send", ids["question"], "Blue, and "+secretValue)
	r.Belay(0, "resume", ids["question"])
	rig.Contains(t, r.Told(-1), "Blue")
	rig.Lacks(t, r.Told(-1), secretValue) // so the secret's value was read

	r.Model.Add(done)
	r.Belay(0, "resume", ids["exhausted"], "--max-steps", "5")
	rig.Equal(t, show(r, ids["exhausted"]).State, belay.Done)
}

// deliver uses the stored files.
func deliver(r *rig.Rig, ids map[string]string) {
	t := r.T
	rig.Equal(t, r.Read("notes.txt"), "one\ntwo\n")
	r.Belay(0, "unapply", ids["applied"])
	rig.Equal(t, r.Read("notes.txt"), "one\n")

	r.Belay(0, "apply", ids["verified"])
	rig.Equal(t, r.Read("large.txt") == strings.Repeat(largeLine, largeLines), true)
	rig.Equal(t, r.Sh("cat link données.bin; ./run.sh; test ! -e obsolete.txt"), "Hello\n\x00\xff")

	if id, ok := ids["live"]; ok {
		rig.Equal(t, r.Read("live.txt"), "now\n")
		r.Belay(0, "unapply", id)
		rig.Equal(t, r.Read("live.txt"), rig.Absent)
	}

	r.Belay(0, "rewind", ids["rewound"], "--undo")
	rig.Contains(t, r.Belay(0, "diff", ids["rewound"]).Stdout, "+second")
	rig.Contains(t, r.Belay(0, "shell", ids["office"], "--", "cat", "/mnt/user-data/uploads/sales.csv", "/mnt/user-data/outputs/total.csv", "/mnt/skills/custom/tidy/SKILL.md").Stdout,
		"region,total\nnorth,12\nnorth,12\n", "Sort the lines.")
}

// compare demands all that was said before. JSON may have gained fields, and have lost what goes with time.
func compare(t *testing.T, what, was, now string) {
	t.Helper()
	if before, ok := values(was); ok {
		after, _ := values(now)
		for _, loss := range lost("", before, after) {
			t.Errorf("%s: %s", what, loss)
		}
	} else if now != was {
		t.Errorf("%s: was\n%.2000s\nand is\n%.2000s", what, was, now)
	}
}

func values(text string) (list []any, ok bool) {
	for dec := json.NewDecoder(strings.NewReader(text)); dec.More(); {
		var v any
		if dec.Decode(&v) != nil {
			return nil, false
		}
		list = append(list, v)
	}
	return list, true
}

func lost(at string, was, now any) (losses []string) {
	switch was := was.(type) {
	case nil:
		return nil
	case map[string]any:
		now, _ := now.(map[string]any)
		for key, value := range was {
			if key != "spent_usd" { // that is of the present month
				losses = append(losses, lost(at+"."+key, value, now[key])...)
			}
		}
		return losses
	case []any:
		was = slices.DeleteFunc(slices.Clone(was), expired)
		if now, _ := now.([]any); len(now) == len(was) {
			for i := range was {
				losses = append(losses, lost(fmt.Sprintf("%s[%d]", at, i), was[i], now[i])...)
			}
			return losses
		}
	default:
		if was == now {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s was %.300s, and is %.300s", at, fmt.Sprint(was), fmt.Sprint(now))}
}

func expired(item any) bool {
	fields, _ := item.(map[string]any)
	end, err := time.Parse(time.RFC3339, fmt.Sprint(fields["expires"]))
	return err == nil && end.Before(time.Now())
}

func TestOnlyWhatHasExpiredMayGo(t *testing.T) {
	none, _ := values(`[]`)
	for year, want := range map[string]int{"2001": 0, "2999": 1} {
		was, _ := values(`[{"expires": "` + year + `-01-01T00:00:00Z"}]`)
		rig.Equal(t, len(lost("", was, none)), want)
	}
}

func TestALossIsNoticed(t *testing.T) {
	was, _ := values(`{"a": [1, {"b": "c"}], "d": true} {}`)
	for now, want := range map[string][]string{
		`{"a": [1, {"b": "c", "new": 1}], "d": true} {}`: nil,
		`{"a": [1, {"b": "x"}], "d": true} {}`:           {"[0].a[1].b was c, and is x"},
		`{"a": [1, {"b": "c"}]} {}`:                      {"[0].d was true, and is <nil>"},
		`{"a": [1], "d": true} {}`:                       {"[0].a was [1 map[b:c]], and is [1]"},
	} {
		after, _ := values(now)
		if got := lost("", was, after); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", now, got, want)
		}
	}
}
