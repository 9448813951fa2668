package docker

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	_ "embed" // for the Dockerfile
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/sandbox/contained"
)

//go:embed Dockerfile
var dockerfile string

// The repositories of the images that have had a guest added, and of those built from the Dockerfile.
const (
	guestImages   = "belay-sandbox"
	defaultImages = "belay-default"
)

type image struct{ ID, Os, Architecture string }

// inspect tries a few times, as Podman fails if another image is removed while it answers.
func (a *api) inspect(ctx context.Context, name string) (i image, err error) {
	for range 4 {
		if err = a.call(ctx, "GET /images/"+(&url.URL{Path: name}).EscapedPath()+"/json", nil, &i); !refused(err, http.StatusInternalServerError) {
			break
		}
	}
	return i, err
}

func (b *Backend) defaultImage() string { return defaultImages + ":" + sandbox.Digest(b.dockerfile) }

// base finds the named image or, for "", the default one, which it builds at first.
func (b *Backend) base(ctx context.Context, name string) (image, error) {
	tag := cmp.Or(name, b.defaultImage())
	found, err := b.api.inspect(ctx, tag)
	switch {
	case err == nil && found.Os != "linux":
		return found, fmt.Errorf("the image %s is for %s; Belay needs Linux containers", tag, found.Os)
	case !refused(err, http.StatusNotFound):
		return found, err
	case name != "":
		return found, fmt.Errorf("the container engine has no image %s; get it with `docker pull %[1]s`, or name another with --image", name)
	}
	b.notice("Building the sandbox's default image. That takes a few minutes, once.")
	if err := b.api.build(ctx, tag, b.dockerfile, b.labels()); err != nil {
		return found, fmt.Errorf("build the default image: %w\nThe engine needs the internet for that. Or name an image that it has, with --image", err)
	}
	return b.api.inspect(ctx, tag)
}

func (a *api) build(ctx context.Context, tag, dockerfile string, labels object) error {
	list, _ := json.Marshal(labels) // it cannot fail on these
	log, err := a.open(ctx, "POST /build?forcerm=1&t="+tag+"&labels="+url.QueryEscape(string(list)), archive("Dockerfile", []byte(dockerfile)))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	for lines, tail := json.NewDecoder(log), ""; ; {
		var line struct {
			Stream      string
			ErrorDetail struct{ Message string }
		}
		if err := lines.Decode(&line); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if tail = tail[max(0, len(tail)-500):] + line.Stream; line.ErrorDetail.Message != "" {
			return fmt.Errorf("%s, after:\n%s", line.ErrorDetail.Message, strings.TrimSpace(tail))
		}
	}
}

// archive holds some folders or links, and then one file that is root's alone.
func archive(name string, content []byte, before ...tar.Header) io.Reader {
	var data bytes.Buffer
	w := tar.NewWriter(&data) // it cannot fail on these
	for _, header := range before {
		_ = w.WriteHeader(&header)
	}
	_ = w.WriteHeader(&tar.Header{Name: name, Mode: 0o500, Size: int64(len(content))})
	_, _ = w.Write(content)
	_ = w.Close()
	return &data
}

// image returns the name of an image that has the guest added. The engine
// keeps that, so the guest is sent once for each image and build of Belay.
func (b *Backend) image(ctx context.Context, name string) (string, error) {
	b.imaging.Lock()
	defer b.imaging.Unlock()
	base, err := b.base(ctx, name)
	if err != nil {
		return "", err
	}
	stamp, err := buildStamp()
	if err != nil {
		return "", err
	}
	tag := sandbox.Digest(base.ID, stamp)
	name = guestImages + ":" + tag
	b.inUse[name] = true
	if _, err := b.api.inspect(ctx, name); !refused(err, http.StatusNotFound) {
		return name, err
	}
	content, err := b.guestFor(ctx, base.Architecture)
	if err != nil {
		return "", err
	}
	return name, b.withStill(ctx, base.ID, 0, nil, func(container string) error {
		layer := archive(contained.Program[1:], content,
			tar.Header{Name: contained.Private[1:] + "/", Typeflag: tar.TypeDir, Mode: 0o700},
			tar.Header{Name: path.Dir(sandbox.Skills)[1:] + "/", Typeflag: tar.TypeDir, Mode: 0o755},
			tar.Header{Name: sandbox.Skills[1:], Typeflag: tar.TypeSymlink, Mode: 0o777, Linkname: path.Join(contained.Shown, contained.SkillsName)})
		if err := b.api.call(ctx, "PUT /containers/"+container+"/archive?path=/", layer, nil); err != nil {
			return err
		}
		return b.api.call(ctx, "POST /commit?container="+container+"&repo="+guestImages+"&tag="+tag, object{}, nil)
	})
}
