package workspace

import (
	"bytes"
	"context"
	"path/filepath"

	"github.com/belay/belay/internal/guest/files"
	"github.com/belay/belay/internal/task"
)

// maxPictures is how many uploads can come with a message and still be something to look at, and not data.
const maxPictures = 8

// Pictures stores the images among some uploads, to show the model at once. It can read any other by itself.
func (w *Workspace) Pictures(ctx context.Context, uploads []string) (images []task.Image, err error) {
	if len(uploads) > maxPictures {
		return nil, nil
	}
	for _, name := range uploads {
		picture, err := files.ReadPicture(filepath.Join(UploadsIn(w.dir), name))
		if err != nil {
			continue
		}
		digest, err := w.blobs.Put(ctx, bytes.NewReader(picture.Image))
		if err != nil {
			return nil, err
		}
		images = append(images, task.Image{MediaType: picture.MediaType, Blob: digest})
	}
	return images, nil
}
