package blob

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Bucket keeps large files, which never change. Each goes by the path that it has, or would have, in the data folder.
type Bucket interface {
	// Put moves a file of this machine in. It is safe there once Put has returned.
	Put(ctx context.Context, name string, file *os.File) error
	// Open fails with fs.ErrNotExist if there is no such file.
	Open(ctx context.Context, name string) (r io.ReadSeekCloser, size int64, err error)
	// List names the files of a folder.
	List(ctx context.Context, dir string) ([]string, error)
	// Share gives one folder the files of another.
	Share(ctx context.Context, from, to string) error
	// Delete deletes a file, or a folder with all in it.
	Delete(ctx context.Context, name string) error
}

// Folder is the Bucket of one machine, where files are what they are named.
type Folder struct{}

// Put implements Bucket.
func (Folder) Put(_ context.Context, name string, file *os.File) error {
	if err := errors.Join(file.Sync(), file.Close(), os.MkdirAll(filepath.Dir(name), 0o700)); err != nil {
		return err
	}
	return os.Rename(file.Name(), name)
}

// Open implements Bucket.
func (Folder) Open(_ context.Context, name string) (io.ReadSeekCloser, int64, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
}

// List implements Bucket.
func (Folder) List(_ context.Context, dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if !strings.HasPrefix(e.Name(), unfinished) {
			names = append(names, e.Name())
		}
	}
	if errors.Is(err, fs.ErrNotExist) { // most tasks have none
		return nil, nil
	}
	return names, err
}

// Share implements Bucket, and copies nothing.
func (f Folder) Share(ctx context.Context, from, to string) error {
	names, err := f.List(ctx, from)
	for i := 0; i < len(names) && err == nil; i++ {
		err = errors.Join(os.MkdirAll(to, 0o700), os.Link(filepath.Join(from, names[i]), filepath.Join(to, names[i])))
	}
	return err
}

// Delete implements Bucket.
func (Folder) Delete(_ context.Context, name string) error { return os.RemoveAll(name) }

// unfinished begins the name of a file that is still being written.
const unfinished = "new-"

// Spool writes content to a file in dir, and puts that into a bucket as dir/DIGEST.
func Spool(ctx context.Context, b Bucket, dir string, r io.Reader) (digest string, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	f, err := os.CreateTemp(dir, unfinished)
	if err != nil {
		return "", err
	}
	defer func() { _, _ = f.Close(), os.Remove(f.Name()) }()
	if digest, err = Digest(io.TeeReader(r, f)); err != nil {
		return "", err
	}
	return digest, b.Put(ctx, filepath.Join(dir, digest), f)
}
