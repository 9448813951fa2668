package s3

import (
	"context"
	"errors"
	"io"

	"github.com/minio/minio-go/v7"
)

// object reads one, and goes on from where it was if the connection breaks.
type object struct {
	ctx      context.Context
	bucket   *Bucket
	key      string
	at, size int64
	body     io.ReadCloser
}

func (o *object) Read(p []byte) (n int, err error) {
	if o.at >= o.size {
		return 0, io.EOF
	}
	err = persist(o.ctx, func() (err error) {
		if o.body == nil {
			var from minio.GetObjectOptions
			if err = from.SetRange(o.at, o.size-1); err == nil {
				o.body, _, _, err = minio.Core{Client: o.bucket.client}.GetObject(o.ctx, o.bucket.name, o.key, from)
			}
			if err != nil {
				return err
			}
		}
		if n, err = o.body.Read(p); err != nil {
			_ = o.Close()
		}
		if o.at += int64(n); n > 0 {
			return nil
		}
		return err
	})
	return n, err
}

func (o *object) Seek(offset int64, whence int) (int64, error) {
	if offset += map[int]int64{io.SeekCurrent: o.at, io.SeekEnd: o.size}[whence]; offset < 0 {
		return o.at, errors.New("seek before the start")
	} else if offset != o.at {
		o.at, _ = offset, o.Close()
	}
	return o.at, nil
}

func (o *object) Close() error {
	if o.body != nil {
		_ = o.body.Close() // nothing was written
		o.body = nil
	}
	return nil
}
