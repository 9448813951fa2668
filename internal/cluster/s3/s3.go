// Package s3 is the blob.Bucket of a cluster.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"github.com/belay/belay/internal/blob"
	"github.com/belay/belay/internal/store"
)

// patience is how long a request waits for a store that is down.
const patience = 5 * time.Minute

// Bucket is a part of one.
type Bucket struct {
	client             *minio.Client
	name, prefix, data string
}

var _ blob.Bucket = (*Bucket)(nil)

// Open connects to s3://BUCKET/PREFIX?endpoint=URL&region=REGION, with the credentials that
// AWS's own tools would take. Files are named from the data folder.
func Open(ctx context.Context, address, data string) (*Bucket, error) {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "s3" || u.Host == "" || u.User != nil {
		return nil, errors.New("write BELAY_BLOB_URL as s3://BUCKET/PREFIX?endpoint=https://HOST, and give the keys as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	endpoint, err := url.Parse(cmp.Or(u.Query().Get("endpoint"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("the endpoint in BELAY_BLOB_URL has to begin with https:// or http://")
	}
	sources := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if !u.Query().Has("endpoint") { // only on AWS is there a role to ask for
		sources = append(sources, &credentials.IAM{})
	}
	b := &Bucket{name: u.Host, prefix: strings.Trim(u.Path, "/"), data: data}
	if b.client, err = minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewChainCredentials(sources), Secure: endpoint.Scheme == "https", Region: u.Query().Get("region"), MaxRetries: 1,
	}); err != nil {
		return nil, fmt.Errorf("BELAY_BLOB_URL: %w", err)
	}
	if found, err := b.client.BucketExists(ctx, b.name); err != nil {
		return nil, fmt.Errorf("cannot use the bucket %s; check BELAY_BLOB_URL and the keys: %w", b.name, err)
	} else if !found {
		return nil, fmt.Errorf("there is no bucket %s at %s; make it, or mend BELAY_BLOB_URL", b.name, endpoint.Host)
	}
	return b, nil
}

func (b *Bucket) key(name string) string {
	if rel, err := filepath.Rel(b.data, name); err == nil && filepath.IsLocal(rel) {
		name = rel
	}
	return strings.TrimPrefix(path.Join(b.prefix, filepath.ToSlash(name)), "/")
}

// persist repeats a request while the store is down, so that a restart only delays. All of them are safe to repeat.
func persist(ctx context.Context, do func() error) error {
	for began := time.Now(); ; {
		err := do()
		answer := minio.ToErrorResponse(err)
		switch status := answer.StatusCode; {
		case err == nil:
			return nil
		case answer.Code == minio.NoSuchKey:
			return fs.ErrNotExist
		case status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests:
			return fmt.Errorf("the object store: %w", err)
		case time.Since(began) > patience:
			return fmt.Errorf("%w: the object store: %w", store.ErrUnavailable, err)
		}
		select {
		case <-time.After(250 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Put implements blob.Bucket.
func (b *Bucket) Put(ctx context.Context, name string, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return persist(ctx, func() error {
		_, err := b.client.PutObject(ctx, b.name, b.key(name), io.NewSectionReader(file, 0, info.Size()), info.Size(), minio.PutObjectOptions{})
		return err
	})
}

// Open implements blob.Bucket.
func (b *Bucket) Open(ctx context.Context, name string) (io.ReadSeekCloser, int64, error) {
	o := &object{ctx: ctx, bucket: b, key: b.key(name)}
	err := persist(ctx, func() error {
		info, err := b.client.StatObject(ctx, b.name, o.key, minio.StatObjectOptions{})
		o.size = info.Size
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	return o, o.size, nil
}

// each visits the objects in a folder.
func (b *Bucket) each(ctx context.Context, name string, visit func(key string) error) error {
	return b.objects(ctx, name, func(o minio.ObjectInfo) error { return visit(o.Key) })
}

func (b *Bucket) objects(ctx context.Context, name string, visit func(minio.ObjectInfo) error) error {
	return persist(ctx, func() error {
		for o := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.key(name) + "/", Recursive: true}) {
			if o.Err != nil {
				return o.Err
			} else if err := visit(o); err != nil {
				return err
			}
		}
		return ctx.Err() // which ends a listing as if it were whole
	})
}

// List implements blob.Bucket.
func (b *Bucket) List(ctx context.Context, dir string) ([]string, error) {
	names := map[string]bool{} // a listing may begin again
	err := b.each(ctx, dir, func(key string) error { names[path.Base(key)] = true; return nil })
	return slices.Sorted(maps.Keys(names)), err
}

// Share implements blob.Bucket. The store makes the copies itself.
func (b *Bucket) Share(ctx context.Context, from, to string) error {
	return b.each(ctx, from, func(key string) error {
		_, err := b.client.ComposeObject(ctx, minio.CopyDestOptions{Bucket: b.name, Object: path.Join(b.key(to), path.Base(key))}, minio.CopySrcOptions{Bucket: b.name, Object: key})
		return err
	})
}

// Delete implements blob.Bucket.
func (b *Bucket) Delete(ctx context.Context, name string) error {
	remove := func(key string) error { return b.client.RemoveObject(ctx, b.name, key, minio.RemoveObjectOptions{}) }
	if err := b.each(ctx, name, remove); err != nil {
		return err
	}
	return persist(ctx, func() error { return remove(b.key(name)) })
}

// Size is the bytes of all in a folder.
func (b *Bucket) Size(ctx context.Context, dir string) (total int64, err error) {
	sizes := map[string]int64{} // a listing may begin again
	err = b.objects(ctx, dir, func(o minio.ObjectInfo) error { sizes[o.Key] = o.Size; return nil })
	for _, size := range sizes {
		total += size
	}
	return total, err
}
