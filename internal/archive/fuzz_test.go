package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// The input is the tar, as no mutation gets past the checksum of a gzip.
func FuzzRead(f *testing.F) {
	var seed bytes.Buffer
	w, _ := NewWriter(&seed)
	_ = errors.Join(w.Text("events/0000000a", events), w.Task("0000000a"), w.Close())
	zip, _ := gzip.NewReader(&seed)
	plain, _ := io.ReadAll(zip)
	f.Add(plain)
	f.Fuzz(func(t *testing.T, plain []byte) {
		var packed bytes.Buffer
		zip, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
		_, _ = zip.Write(plain)
		_ = zip.Close()
		staysInside(t, &packed)
	})
}

// A tar's headers have checksums too, so here the entries are made up: a link, and a file after it.
func FuzzEntries(f *testing.F) {
	f.Add("project/link", "../..", "project/link/escaped")
	f.Add("project/link", "..", "../escaped")
	f.Fuzz(func(t *testing.T, link, target, name string) {
		var packed bytes.Buffer
		w, _ := NewWriter(&packed)
		if errors.Join(w.add(&tar.Header{Name: link, Linkname: target, Typeflag: tar.TypeSymlink}, nil), w.Text(name, "x"), w.Task("0000000a"), w.Close()) == nil {
			staysInside(t, &packed)
		}
	})
}

func staysInside(t *testing.T, packed io.Reader) {
	outer := t.TempDir()
	_ = Read(packed, filepath.Join(outer, "in"), func(id string) error {
		if !IsID(id) {
			t.Errorf("%q passes for an id", id)
		}
		return nil
	})
	if entries, _ := os.ReadDir(outer); slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != "in" }) {
		t.Errorf("it has written %v", entries)
	}
}

const events = `{"seq":1,"type":"created","prompt":"go"}
{"seq":2,"type":"replied","calls":[{"id":"c","name":"bash","args":{}}]}
{"seq":3,"type":"returned","call":"c","output":"ok"}
{"seq":4,"type":"stopped","state":"done"}
`

// What an import takes is listed from then on, so it has to have a summary.
func FuzzEvents(f *testing.F) {
	f.Add(events)
	f.Add(events + `{"seq":5,"type":"applying","commit":{"branch":true}}` + "\n" + `{"seq":6,"type":"applied"}`)
	f.Add("")
	f.Fuzz(func(t *testing.T, lines string) {
		dir := t.TempDir()
		if err := errors.Join(os.Mkdir(filepath.Join(dir, "events"), 0o700), os.WriteFile(filepath.Join(dir, "events", "0000000a"), []byte(lines), 0o600)); err != nil {
			t.Fatal(err)
		}
		if family, state, err := Tree(dir, "0000000a"); err == nil {
			if sum := state.Summary("0000000a"); len(family) != 1 || sum.Seq != int64(len(family[0].Events)) {
				t.Fatalf("%+v has become %+v", family, sum)
			}
		}
	})
}

// A task that is taken stays, as a second import passes it over. So damage has to be noticed before.
func FuzzDamage(f *testing.F) {
	var whole bytes.Buffer
	w, _ := NewWriter(&whole)
	_ = errors.Join(w.Text("events/0000000a", events), w.Task("0000000a"), w.Text("events/0000000b", events), w.Task("0000000b"), w.Close())
	for at := 0; at < whole.Len(); at += 5 {
		f.Add(uint16(at), byte(1<<(at%8)), uint16(0))
	}
	f.Add(uint16(0), byte(0), uint16(9))
	f.Add(uint16(273), byte('*'), uint16(0)) // makes a task's last entry longer
	f.Fuzz(func(t *testing.T, at uint16, bits byte, cut uint16) {
		packed, dir, taken := bytes.Clone(whole.Bytes()), t.TempDir(), 0
		packed[int(at)%len(packed)] ^= bits
		err := Read(bytes.NewReader(packed[:len(packed)-int(cut)%len(packed)]), dir, func(id string) error {
			got, err := os.ReadFile(filepath.Join(dir, "events", id))
			if taken++; string(got) != events {
				t.Errorf("task %s is taken as %q, %v", id, got, err)
			}
			return nil
		})
		if !errors.Is(err, ErrUnfit) && (err != nil || taken != 2) {
			t.Errorf("got %v, after %d tasks", err, taken)
		}
	})
}
