package guest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/belay/belay/internal/tree"
)

// Carry copies undelivered files from this sandbox to another, but none that
// protect matches. The paths are in the project, or are "~" or below it.
func (c *Client) Carry(ctx context.Context, to *Client, paths, protect []string) (count int, err error) {
	err = to.upload(ctx, request{Unpack: true}, func(send Visit) error {
		return c.pack(ctx, pack{paths, protect}, func(t Touch, content io.Reader) error {
			count++
			return send(t, content)
		})
	})
	return count, err
}

// Save is Carry to a file, for Load.
func (c *Client) Save(ctx context.Context, paths []string, to io.Writer) error {
	file := &wire{w: bufio.NewWriter(to)}
	if err := c.pack(ctx, pack{Paths: paths}, file.putTouch); err != nil {
		return err
	}
	return file.finish(nil)
}

// Load puts in what Save has written.
func (c *Client) Load(ctx context.Context, from io.Reader) error {
	return c.upload(ctx, request{Unpack: true}, (&wire{r: bufio.NewReader(from)}).getTouches)
}

// Extract writes out, under a root on this side, what Save has written of a folder of the home.
func Extract(from io.Reader, folder string, to *os.Root) error {
	files := tree.Filler{Root: to, Unseen: true}
	defer files.Leave()
	return (&wire{r: bufio.NewReader(from)}).getTouches(func(t Touch, content io.Reader) error {
		name, ok := strings.CutPrefix(string(t.Path), inHome+folder+"/")
		if !ok || t.Kind != Written || !tree.Local(name) || !tree.ValidMode(t.Mode) {
			return fmt.Errorf("%q is no file of %s", t.Path, folder)
		}
		return files.Put(name, t.Mode, content, t.Time)
	})
}

// Point makes a path of the home a link to a folder, and reports false if the sandbox does not have that.
func (c *Client) Point(ctx context.Context, name, target string) (bool, error) {
	return call[bool](ctx, c, request{Point: &pointer{name, target}})
}

// Put writes and deletes the files that source names, as a command would. The
// folder is a path in the sandbox, and may begin with "~".
func (c *Client) Put(ctx context.Context, folder string, source func(Visit) error) error {
	return c.upload(ctx, request{Put: folder}, source)
}

func (c *Client) pack(ctx context.Context, p pack, visit Visit) error {
	return c.exchange(ctx, request{Pack: &p}, func(w *wire) error { return w.getTouches(visit) })
}
