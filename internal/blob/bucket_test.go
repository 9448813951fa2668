package blob_test

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"testing"
	"testing/iotest"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store/storetest"
)

func TestEveryBucketConforms(t *testing.T) {
	ctx, data := t.Context(), t.TempDir()
	b, one, ten, fork := storetest.Bucket(t, data), filepath.Join(data, "1"), filepath.Join(data, "10"), filepath.Join(data, "fork")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	contents := map[string][]byte{}
	for _, size := range []int{1, 100, 20 << 20} { // the last goes in parts
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content)
		for _, dir := range []string{one, one, ten} {
			digest, err := blob.Spool(ctx, b, dir, bytes.NewReader(content))
			check(err)
			contents[digest] = content
		}
	}
	check(errors.Join(b.Share(ctx, one, fork), b.Share(ctx, filepath.Join(data, "none"), fork), b.Delete(ctx, one), b.Delete(ctx, one)))
	if names, err := b.List(ctx, fork); err != nil || len(names) != len(contents) {
		t.Errorf("listed %v: %v", names, err)
	}
	for digest, want := range contents {
		if _, _, err := b.Open(ctx, filepath.Join(one, digest)); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("what was deleted gives %v", err)
		}
		for _, dir := range []string{ten, fork} {
			name := filepath.Join(dir, digest)
			r, size, err := b.Open(ctx, name)
			check(err)
			if size < 1000 {
				check(iotest.TestReader(r, want))
			} else if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, want) || size != int64(len(want)) {
				t.Errorf("read %d of %d bytes: %v", len(got), len(want), err)
			}
			check(errors.Join(r.Close(), b.Delete(ctx, name)))
			if _, _, err := b.Open(ctx, name); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("a deleted file gives %v", err)
			}
		}
	}
}
