package task_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belay/belay/internal/task"
)

var update = flag.Bool("update", false, "rewrite the transcripts")

// machine plays the engine's part, as far as that needs no I/O.
type machine struct {
	task.State
	events []task.Event
	now    time.Time
	out    strings.Builder
}

func (m *machine) fold(f task.Fact) {
	m.events = append(m.events[:m.Seq], task.Event{Seq: m.Seq + 1, Time: m.now, Fact: f})
	m.State = *task.Replay(m.events)
}

// show prints what a rewind is about.
func (m *machine) show() {
	var texts []string
	for _, message := range m.Messages {
		texts = append(texts, task.Clip(message.Text, 40))
	}
	var files []string
	for _, c := range m.Files.Changes() {
		files = append(files, string(c.Path)+"="+c.New.Blob)
	}
	m.say("%s after %d steps and %d tokens; files %v; grants %d; %q", m.Status, m.Steps, m.Usage.Tokens(), files, len(m.Grants), texts)
}

func (m *machine) say(format string, args ...any) { fmt.Fprintf(&m.out, "  "+format+"\n", args...) }

// next follows Next up to the first action that needs the outside world.
func (m *machine) next() {
	for m.Status == task.Running {
		told := len(m.Messages)
		switch a := task.Next(&m.State, m.now).(type) {
		case task.Record:
			for _, f := range a.Facts {
				if m.fold(f); f.Type() == "offline" {
					m.say("offline")
				}
			}
			for _, message := range m.Messages[told:] {
				m.say("tell %s", strings.ReplaceAll(message.Text, "\n", `\n`))
			}
			continue
		case task.Stop:
			m.fold(a.Stopped)
		case task.Choose:
			if a.Reason != "" {
				m.say("choose %s: %s", a.Choice, a.Reason)
			}
			m.fold(task.Routed{Route: task.Route{Choice: a.Choice, Model: string(a.Choice), Window: 10_000, Output: 2000}})
			continue
		case task.RunTools:
			var ids []string
			for _, call := range a.Calls {
				ids = append(ids, call.ID)
			}
			m.say("run %s", strings.Join(ids, " "))
			return
		case task.Publish:
			m.say("publish in %s", max(0, a.After.Sub(m.now)))
			return
		case task.Wait:
			m.say("wait %s", a.Until.Sub(m.now))
			return
		default:
			m.say("%s %+v", strings.TrimPrefix(fmt.Sprintf("%T", a), "task."), a)
			return
		}
	}
	if m.Due {
		m.say("due")
	}
	m.say("%s, verified: %t %s", m.Status, m.Verified(), strings.ReplaceAll(m.Reason, "\n", `\n`))
}

// TestTranscripts replays testdata/*.txt. A line is a comment, an event's type
// with its JSON, "after DURATION", "rewind STEP", "next" or "show". What is
// indented is the answer. In the JSON, $SNAPSHOT, $GOAL and $REQUEST stand for the current
// ones, and $KILO for a thousand tokens.
func TestTranscripts(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txt")
	if len(names) == 0 {
		t.Fatal("no transcripts")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			want, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			got := replay(t, string(want))
			if *update {
				if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func replay(t *testing.T, transcript string) string {
	m := &machine{now: time.Unix(0, 0)}
	for line := range strings.Lines(transcript) {
		if strings.HasPrefix(line, "  ") {
			continue
		}
		m.out.WriteString(line)
		switch word, rest, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "", "#":
		case "next":
			m.next()
		case "show":
			m.show()
		case "rewind":
			to, _ := m.BeforeRewind()
			if step, err := strconv.Atoi(rest); err == nil {
				to, _ = m.After(step)
			}
			m.fold(task.Rewound{Moment: to, Effects: m.EffectsSince(to)})
		case "after":
			d, err := time.ParseDuration(rest)
			if err != nil {
				t.Fatal(err)
			}
			m.now = m.now.Add(d)
		default:
			request := ""
			if requests := m.Requests(); len(requests) > 0 {
				request = requests[0].ID
			}
			rest = strings.NewReplacer("$SNAPSHOT", m.Digest(), "$GOAL", m.Goal.Digest(), "$REQUEST", request,
				"$KILO", strings.Repeat("word", 1000)).Replace("{" + rest + "}")
			fact, err := task.Decode(word, []byte(rest))
			if err != nil {
				t.Fatal(err)
			}
			if word == "created" {
				m.State = task.State{}
			}
			m.fold(roundTrip(t, fact))
		}
	}
	return strings.ReplaceAll(m.out.String(), " \n", "\n")
}

// roundTrip takes a fact through the form that --json prints.
func roundTrip(t *testing.T, fact task.Fact) task.Fact {
	var back task.Event
	data, err := json.Marshal(task.Event{Seq: 7, Fact: fact})
	if err == nil {
		err = json.Unmarshal(data, &back)
	}
	if err != nil || back.Seq != 7 {
		t.Fatalf("%s came back as %+v: %v", data, back, err)
	}
	return back.Fact
}
