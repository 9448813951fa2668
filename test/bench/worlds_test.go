//go:build linux

package bench_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/belay/belay/internal/journal"
	"github.com/belay/belay/internal/task"
)

// addFiles makes folders of 50 files. They are hard links, which are ten times as quick to make.
func (t *trial) addFiles() {
	const kinds = 50
	for i := range t.n {
		original, name := fmt.Sprint("../originals/", i%kinds), filepath.Join(t.Project, fmt.Sprintf("pkg%d/mod%d/file%d.txt", i/1000, i/kinds, i))
		if i < kinds {
			t.Write(original, strings.Repeat(fmt.Sprintln("generated file", i), 20))
		}
		if i%kinds == 0 {
			t.Check(os.MkdirAll(filepath.Dir(name), 0o755))
		}
		t.Check(os.Link(filepath.Join(t.Project, original), name))
	}
}

func (t *trial) addUpload() { t.Sh(t.expand("head -c $n /dev/urandom >../upload")) }

func (t *trial) withJournal(use func(*journal.Journal)) {
	j, err := journal.Open(t.T.Context(), filepath.Join(t.BelayHome, "data"))
	t.Check(err)
	use(j)
	t.Check(j.Close())
}

// addSteps appends what steps that each change a file would, with a compaction after each hundred.
func (t *trial) addSteps() {
	t.withJournal(func(j *journal.Journal) {
		ctx := t.T.Context()
		o, err := j.Own(ctx, t.names["task"])
		t.Check(err)
		defer o.Release()
		facts, reply := []task.Fact{task.Resumed{}}, task.Reply{Model: o.State.Model, Usage: task.Usage{Input: 9000, Output: 30}}
		for i := range t.n {
			id := fmt.Sprint("step_", i)
			blob, err := j.Blobs(o.ID).Put(ctx, strings.NewReader(fmt.Sprintln(i)))
			t.Check(err)
			reply.Calls = []task.Call{{ID: id, Name: "bash", Args: fmt.Appendf(nil, `{"command":"echo %d >count; echo counted %[1]d"}`, i)}}
			changed := task.Changed{Own: true, Set: []task.Change{{Path: "count", New: task.File{Blob: blob, Mode: task.ModeFile | 0o644}}}}
			changed.Was = changed.Set
			facts = append(facts, task.Replied{Reply: reply}, task.Called{Call: id}, changed, task.Returned{Call: id, Output: fmt.Sprintln("counted", i)})
			if i%100 == 99 {
				t.Check(o.Append(ctx, facts...))
				facts = []task.Fact{task.Compacted{Keep: len(o.State.Messages) - 2, Text: "work", Summary: "work", Model: reply.Model}}
			}
		}
		t.Check(o.Append(ctx, append(facts, task.Replied{Reply: task.Reply{Model: reply.Model, Text: "done"}}, task.Stopped{Status: task.Done})...))
	})
}

// addTasks copies the task's rows in the database.
func (t *trial) addTasks() {
	t.withJournal(func(j *journal.Journal) {
		const copies = ` FROM tasks AS copy, tasks AS original, %s AS source WHERE copy.key > original.key AND original.id = ?2 AND source.task = original.%s`
		tx, err := j.DB().BeginTx(t.T.Context(), nil)
		t.Check(err)
		for _, statement := range []string{
			`WITH RECURSIVE count (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM count WHERE n < ?1) INSERT INTO tasks (id) SELECT printf('c0%06x', n) FROM count WHERE ?2 != ''`,
			`INSERT INTO events SELECT copy.key, seq, time, type, data` + fmt.Sprintf(copies, "events", "key") + ` ORDER BY 1, 2`,
			`INSERT INTO summaries SELECT copy.key, seq, CAST(replace(CAST(data AS TEXT), ?2, copy.id) AS BLOB)` + fmt.Sprintf(copies, "summaries", "key"),
			`INSERT INTO blobs SELECT copy.id, digest, data` + fmt.Sprintf(copies, "blobs", "id"),
		} {
			_, err := tx.Exec(statement, t.n, t.names["task"])
			t.Check(err)
		}
		t.Check(tx.Commit())
	})
}
