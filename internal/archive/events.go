package archive

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/task"
)

// Tree reads the events of a task that Read has unpacked, and then those of its subagents.
func Tree(unpacked, id string) (family []journal.Record, root *task.State, err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("its events do not follow from each other")
		}
	}()
	files, err := os.ReadDir(filepath.Join(unpacked, "events"))
	family = []journal.Record{{}}
	for i := 0; i < len(files) && err == nil; i++ {
		r := journal.Record{ID: files[i].Name()}
		if r.Events, err = readEvents(filepath.Join(unpacked, "events", r.ID)); err != nil {
			break
		}
		_, begins := r.Events[0].Fact.(task.Created)
		switch state := task.Replay(r.Events); {
		case !begins || !IsID(r.ID) || state.Store(r.ID) != id:
			err = fmt.Errorf("%q is no part of it", r.ID)
		case r.ID == id:
			family[0], root = r, state
		default:
			family = append(family, r)
		}
	}
	if err == nil && root == nil {
		err = errors.New("it has no events")
	}
	return family, root, err
}

func readEvents(file string) (events []task.Event, err error) {
	data, err := os.ReadFile(file)
	for line := range strings.Lines(string(data)) {
		var e task.Event
		if err := json.Unmarshal([]byte(line), &e); err != nil {
			return nil, err
		} else if events = append(events, e); e.Seq != int64(len(events)) {
			return nil, fmt.Errorf("its event %d is missing", len(events))
		}
	}
	return events, err
}
