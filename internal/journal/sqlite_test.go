//go:build !cluster

package journal

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDeleteLeavesNoTrace(t *testing.T) {
	dir, ctx := t.TempDir(), t.Context()
	j := open(t, dir)
	traces := func() (n, size int) {
		names := must(filepath.Glob(filepath.Join(dir, "journal.db*")))
		for _, name := range names {
			data := must(os.ReadFile(name))
			n, size = n+bytes.Count(data, []byte("canary")), size+len(data)
		}
		return n, size
	}
	check(t, j.dialect.shrink(ctx))
	_, empty := traces()
	o := create(t, j, "canary")
	must(j.Blobs(o.ID).Put(ctx, strings.NewReader(strings.Repeat("canary", 30_000))))
	if n, _ := traces(); n == 0 || !errors.Is(j.Delete(ctx, o.ID, func() error { return nil }), ErrOwned) {
		t.Fatal("an owned task was deleted, or never stored")
	}
	o.Release()
	check(t, j.Delete(ctx, o.ID, func() error { return nil }))
	if n, size := traces(); n > 0 || size > empty+8192 || len(must(os.ReadDir(filepath.Join(dir, "tasks")))) > 0 {
		t.Errorf("%d traces are left, in %d bytes", n, size)
	}
}

func TestANewerOrBrokenDatabaseIsRefused(t *testing.T) {
	dir := t.TempDir()
	j := must(Open(t.Context(), dir))
	must(j.db.Exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, 1)`))
	check(t, j.Close())
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "upgrade Belay") {
		t.Errorf("a newer format: %v", err)
	}
	check(t, os.WriteFile(filepath.Join(dir, "journal.db"), bytes.Repeat([]byte("junk"), 4096), 0o600))
	if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("junk: %v", err)
	}
}
