// Package task is Belay's state machine: the events of a task, the State that
// they fold into, and Next, which says what to do about it. It does no I/O and
// reads no clock.
package task

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"time"
)

// Event is one entry of a task's journal.
type Event struct {
	Seq  int64
	Time time.Time
	Fact Fact
}

// Fact is what an event says. Its JSON form is stored, so fields may be added
// but never renamed or given another meaning.
type Fact interface {
	// Type names the fact in the journal.
	Type() string
	fold(*State)
}

// Input is a fact that anyone may append. All others come from the task's owner.
type Input interface {
	Fact
	input()
}

var facts = []Fact{
	Created{}, Resumed{}, Stopped{}, Replied{}, Called{}, Returned{}, Asked{}, Noted{}, Delivered{},
	Routed{}, Failed{}, Offline{}, Compacted{}, Warned{},
	Changed{}, Produced{}, Checking{}, Receipt{}, Applying{}, Applied{}, RolledBack{},
	Reattached{}, Woke{}, Rewound{}, Requested{}, Permitted{}, Forbidden{}, Withdrawn{}, Hooked{},
	Loaded{}, Inherited{}, Delegated{}, Joined{}, Invoked{}, Answered{}, HandedOff{},
	Acting{}, Acted{}, Pictured{}, TookOver{}, HandedBack{},
	Pushing{}, Pushed{}, Pulled{}, Published{}, Delayed{},
	Rewinding{}, Forked{}, Imported{}, Spent{}, Revoked{}, Said{}, Decided{}, Halted{}, Amended{}, Orphaned{}, Queued{}, Uploaded{}, Tuned{},
}

// Facts returns one of each kind.
func Facts() []Fact { return slices.Clone(facts) }

// Encode returns a fact's JSON form. It leaves the JSON that a model wrote as it
// is, so that a call is the same call once it has been read back.
func Encode(f Fact) ([]byte, error) {
	var data bytes.Buffer
	enc := json.NewEncoder(&data)
	enc.SetEscapeHTML(false)
	err := enc.Encode(f)
	return bytes.TrimSuffix(data.Bytes(), []byte("\n")), err
}

// Decode reads a fact of the named type from its JSON form.
func Decode(name string, data []byte) (Fact, error) {
	for _, f := range facts {
		if f.Type() != name {
			continue
		}
		v := reflect.New(reflect.TypeOf(f))
		if err := json.Unmarshal(data, v.Interface()); err != nil {
			return nil, fmt.Errorf("%s event: %w", name, err)
		}
		return v.Elem().Interface().(Fact), nil
	}
	return nil, fmt.Errorf("unknown event type %q; a newer Belay may have written it", name)
}

type envelope struct {
	Seq  int64     `json:"seq"`
	Type string    `json:"type"`
	Time time.Time `json:"time"`
}

// MarshalJSON writes one flat object: seq, type, time and the fact's fields.
func (e Event) MarshalJSON() ([]byte, error) {
	head, err := json.Marshal(envelope{e.Seq, e.Fact.Type(), e.Time})
	if err != nil {
		return nil, err
	}
	body, err := Encode(e.Fact)
	if err != nil || len(body) == len("{}") {
		return head, err
	}
	head[len(head)-1] = ','
	return append(head, body[1:]...), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (e *Event) UnmarshalJSON(data []byte) error {
	var head envelope
	if err := json.Unmarshal(data, &head); err != nil {
		return err
	}
	fact, err := Decode(head.Type, data)
	*e = Event{Seq: head.Seq, Time: head.Time, Fact: fact}
	return err
}
