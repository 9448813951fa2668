package journal

import (
	"context"
	"fmt"
	"os"
)

// StoredElsewhere is the bytes of the events and blobs that lie in a database server or an object store.
func (j *Journal) StoredElsewhere(ctx context.Context) (size int64, err error) {
	if bucket, ok := j.Bucket.(interface {
		Size(ctx context.Context, dir string) (int64, error)
	}); ok {
		size, err = bucket.Size(ctx, j.Dir(""))
	}
	var rows int64
	if _, server := j.dialect.(postgres); server && err == nil {
		err = j.db.QueryRowContext(ctx, `
			SELECT coalesce((SELECT sum(octet_length(data)) FROM events), 0) + coalesce((SELECT sum(octet_length(data)) FROM blobs), 0)`).Scan(&rows)
	}
	return size + rows, err
}

// Away reports whether a task's present or last owner is on another machine.
func (j *Journal) Away(ctx context.Context, id string) bool {
	var epoch int64
	if _, server := j.dialect.(postgres); server { // if it cannot say, what follows will fail
		_ = j.db.QueryRowContext(ctx, `SELECT epoch FROM heads JOIN tasks ON task = key WHERE id = $1`, id).Scan(&epoch)
	}
	return j.movedSince(id, epoch)
}

// movedSince reports whether the owner of an epoch has left no mark on this machine.
func (j *Journal) movedSince(id string, epoch int64) bool {
	if epoch == 0 {
		return false
	}
	mark, _ := os.ReadFile(j.markFile(id))
	return string(mark) != fmt.Sprint(epoch)
}
