package pod

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// The archive of a pod was written where commands ran.
func FuzzUnpackStaysInTheStore(f *testing.F) {
	f.Add("link", "..", "link/escaped", byte(tar.TypeReg))
	f.Add("link", ".", "../escaped", byte(tar.TypeDir))
	f.Fuzz(func(t *testing.T, link, target, name string, kind byte) {
		var packed bytes.Buffer
		w := tar.NewWriter(&packed)
		if errors.Join(w.WriteHeader(&tar.Header{Name: link, Linkname: target, Typeflag: tar.TypeSymlink}), w.WriteHeader(&tar.Header{Name: name, Typeflag: kind}), w.Close()) != nil {
			return
		}
		outer := t.TempDir()
		_ = os.Mkdir(filepath.Join(outer, "store"), 0o700)
		store, err := os.OpenRoot(filepath.Join(outer, "store"))
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = store.Close() }()
		_ = unpack(store, &packed)
		if entries, _ := os.ReadDir(outer); len(entries) != 1 {
			t.Fatalf("it has written %v", entries)
		}
	})
}
