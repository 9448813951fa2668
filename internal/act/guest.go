package act

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/belay/belay/internal/guest"
)

// In is the sandbox of a guest.
func In(g *guest.Client) Sandbox { return guestBox{g} }

type guestBox struct{ *guest.Client }

func (g guestBox) Run(ctx context.Context, line string) (string, int, error) {
	o, err := g.Client.Run(ctx, guest.Run{Command: line, Limit: 16 << 10})
	return o.Output, o.Exit, cmp.Or(err, ctx.Err())
}

func (g guestBox) Start(ctx context.Context, name, line string) (net.Conn, bool, error) {
	return g.Join(ctx, guest.Program{Name: name, Line: line})
}

func (g guestBox) End(ctx context.Context, name string) (string, error) {
	return g.EndProgram(ctx, name)
}

func (g guestBox) Dial(ctx context.Context, socket string) (net.Conn, error) {
	return g.DialSocket(ctx, socket)
}

func (g guestBox) Put(ctx context.Context, path string, content io.Reader) error {
	return g.pipe(ctx, fmt.Sprintf(`mkdir -p -- "$(dirname -- %s)" && cat > %[1]s`, QuotePath(path)), content, io.Discard)
}

func (g guestBox) Get(ctx context.Context, path string, to io.Writer) error {
	return g.pipe(ctx, fmt.Sprintf(`test -f %s || { echo %[1]s is no file >&2; exit 1; }; cat < %[1]s`, QuotePath(path)), strings.NewReader(""), to)
}

func (g guestBox) pipe(ctx context.Context, line string, in io.Reader, out io.Writer) error {
	var stderr bytes.Buffer
	exit, err := g.Terminal(ctx, guest.Terminal{Line: &line}, guest.Console{Stdin: in, Stdout: out, Stderr: &stderr})
	if err == nil && exit != 0 {
		err = errors.New(cmp.Or(strings.TrimSpace(stderr.String()), fmt.Sprint("exit status ", exit)))
	}
	return err
}

// QuotePath makes a path one word of shell, in which a leading ~ is still the home.
func QuotePath(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return "~/" + guest.Quote(rest)
	}
	return guest.Quote(path)
}

// NewPlace is the place of a driver that works in a guest's sandbox.
func NewPlace(ctx context.Context, g *guest.Client) (Place, error) {
	box := guestBox{g}
	home, _, err := box.Run(ctx, `printf %s "$HOME"`)
	return Place{Sandbox: box, Home: home}, err
}
