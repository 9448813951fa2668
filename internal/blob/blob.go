// Package blob keeps a task's bytes by their SHA-256 digest.
//
// Small blobs are rows of the journal's database, so they reach the disk
// before any event that names them, with no sync of their own. Large ones are
// files in a bucket, which has them safe before they are named.
package blob

import (
	"bytes"
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"math"
	"path/filepath"
)

const maxRow = 256 << 10

const insert = `INSERT INTO blobs VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`

// Store holds the blobs of one task.
type Store struct {
	db     *sql.DB
	bucket Bucket
	task   string
	dir    string
	held   held
}

// New returns the store of a task, whose large blobs lie in a bucket under dir.
func New(db *sql.DB, bucket Bucket, task, dir string) *Store {
	return &Store{db: db, bucket: bucket, task: task, dir: dir}
}

// Digest names content without storing it.
func Digest(r io.Reader) (string, error) {
	h := sha256.New()
	_, err := io.Copy(h, r)
	return hex.EncodeToString(h.Sum(nil)), err
}

// Put stores all that r holds, and returns its digest.
func (s *Store) Put(ctx context.Context, r io.Reader) (string, error) {
	head, err := io.ReadAll(io.LimitReader(r, maxRow+1))
	if err != nil {
		return "", err
	}
	if len(head) > maxRow {
		return Spool(ctx, s.bucket, s.dir, io.MultiReader(bytes.NewReader(head), r))
	}
	sum := sha256.Sum256(head)
	digest := hex.EncodeToString(sum[:])
	if !s.held.keep(digest, head) {
		_, err = s.db.ExecContext(ctx, insert, s.task, digest, head)
	}
	return digest, err
}

// ShareFiles gives another store this one's large blobs.
func (s *Store) ShareFiles(ctx context.Context, to *Store) error {
	return s.bucket.Share(ctx, s.dir, to.dir)
}

// DeleteFiles deletes the large blobs. The others go with their task's row.
func (s *Store) DeleteFiles(ctx context.Context) error { return s.bucket.Delete(ctx, s.dir) }

// Open reads a blob. The read that reaches the end fails if the blob is damaged.
func (s *Store) Open(ctx context.Context, digest string) (r io.ReadCloser, size int64, err error) {
	data, held := s.held.find(digest)
	if !held {
		err = s.db.QueryRowContext(ctx, `SELECT data FROM blobs WHERE task = $1 AND digest = $2`, s.task, digest).Scan(&data)
	}
	if err == nil {
		return &checked{row{bytes.NewReader(data)}, sha256.New(), digest}, int64(len(data)), nil
	}
	if !errors.Is(err, sql.ErrNoRows) {
		return nil, 0, err
	}
	if _, err := hex.DecodeString(digest); err != nil || digest == "" {
		return nil, 0, fmt.Errorf("%.80q is no digest: %w", digest, fs.ErrNotExist)
	}
	f, size, err := s.bucket.Open(ctx, filepath.Join(s.dir, digest))
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("the task's stored data is damaged: blob %.12s is missing: %w", digest, err)
	}
	if err != nil {
		return nil, 0, err
	}
	return &checked{f, sha256.New(), digest}, size, nil
}

// Get returns a whole blob.
func (s *Store) Get(ctx context.Context, digest string) ([]byte, error) {
	return s.GetUpTo(ctx, digest, math.MaxInt64)
}

// ErrTooLarge is GetUpTo's error for a blob past its limit.
var ErrTooLarge = errors.New("the blob is too large")

// GetUpTo returns a whole blob of at most limit bytes.
func (s *Store) GetUpTo(ctx context.Context, digest string, limit int64) ([]byte, error) {
	r, size, err := s.Open(ctx, digest)
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	if size > limit {
		return nil, ErrTooLarge
	}
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = data.ReadFrom(r)
	return data.Bytes(), err
}

// Checked reads r, and fails at its end if that does not have a digest.
func Checked(r io.Reader, digest string) io.Reader {
	return &checked{struct {
		io.Reader
		io.Seeker
		io.Closer
	}{Reader: r}, sha256.New(), digest}
}

type checked struct {
	io.ReadSeekCloser
	hash   hash.Hash
	digest string
}

func (c *checked) Read(p []byte) (int, error) {
	n, err := c.ReadSeekCloser.Read(p)
	c.hash.Write(p[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(c.hash.Sum(nil)) != c.digest {
		err = fmt.Errorf("the task's stored data is damaged: blob %.12s does not match its digest", c.digest)
	}
	return n, err
}
