package computer

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	mathrand "math/rand/v2"
	"net"
	"time"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/computer/x11"
	"github.com/belay/belay/internal/config"
)

// folder has the display's files, and the programs' logs.
const folder = "~/.belay-desktop"

//go:embed display.sh
var displayScript string

const install = "install it on the machine or in the sandbox's image; on Debian: apt-get install xvfb dbus-daemon at-spi2-core"

// missing names a program that the display needs and a sandbox lacks, or returns "".
func missing(ctx context.Context, box act.Sandbox) (string, error) {
	_, exit, err := box.Run(ctx, "command -v Xvfb || exit 1; command -v dbus-daemon || exit 2")
	return map[int]string{1: "Xvfb", 2: "dbus-daemon"}[exit], err
}

// Examine says in a line whether a sandbox can have a virtual display.
func Examine(ctx context.Context, box act.Sandbox) string {
	if name, err := missing(ctx, box); err != nil {
		return err.Error()
	} else if name != "" {
		return "the sandbox has no " + name + ", which only GUI programs need; " + install
	}
	return "the sandbox has Xvfb and dbus-daemon"
}

// virtualDesktop joins the sandbox's display, which it starts if there is none that works.
func virtualDesktop(ctx context.Context, box act.Sandbox, display config.Display) (link, error) {
	if name, err := missing(ctx, box); err != nil {
		return link{}, err
	} else if name != "" {
		return link{}, refuse("not_installed", "the sandbox has no "+name, "Tell the user to "+install+".")
	}
	for {
		l, fresh, err := joinDisplay(ctx, box, display)
		if err == nil || ctx.Err() != nil {
			return l, err
		}
		said, failed := box.End(ctx, "display")
		if failed != nil {
			return l, failed
		} else if fresh {
			return l, &act.Refusal{Code: "cannot_start", Message: "the display did not start: " + err.Error(), Suggestion: "Tell the user.", View: said}
		}
	}
}

func joinDisplay(ctx context.Context, box act.Sandbox, display config.Display) (l link, fresh bool, err error) {
	width, height, scale := display.Size()
	pipes, fresh, err := box.Start(ctx, "display", fmt.Sprintf("folder=%s size=%dx%d\n%s", folder, width, height, displayScript))
	if err != nil {
		return l, true, err
	}
	defer func() { _ = pipes.Close() }()
	// Where nothing is confined, a low number could be that of the user's own display.
	number, cookie := 1000+mathrand.IntN(50_000), rand.Text()[:16]
	if fresh {
		err = box.Put(ctx, folder+"/authority", bytes.NewReader(x11.Authority([]byte(cookie))))
	}
	if err = errors.Join(err, pipes.SetDeadline(time.Now().Add(6*patience))); err == nil {
		_, err = fmt.Fprintln(pipes, number, cookie)
	}
	if err == nil {
		_, err = fmt.Fscanln(bufio.NewReader(io.LimitReader(pipes, 64)), &number, &cookie)
	}
	if err != nil {
		return l, fresh, err
	}
	conn, err := box.Dial(ctx, fmt.Sprint("@/tmp/.X11-unix/X", number))
	if err != nil {
		return l, fresh, err
	}
	bus := fmt.Sprint("belay-desktop-", number)
	l.session = bus
	l.dialBus = func(ctx context.Context) (net.Conn, error) { return box.Dial(ctx, "@"+bus) }
	l.env = fmt.Sprintf(`export DISPLAY=:%d XAUTHORITY=%s/authority XDG_CONFIG_DIRS=%[2]s:/etc/xdg `+
		`DBUS_SESSION_BUS_ADDRESS=unix:abstract=%[3]s AT_SPI_BUS_ADDRESS=unix:abstract=%[3]s `+
		`GDK_SCALE=%[4]d QT_SCALE_FACTOR=%[4]d GTK_OVERLAY_SCROLLING=0 QT_LINUX_ACCESSIBILITY_ALWAYS_ON=1 ACCESSIBILITY_ENABLED=1`,
		number, `"$HOME"`+folder[1:], bus, scale)
	if l.x, err = x11.Connect(conn, []byte(cookie), patience); err == nil {
		l.x.SetText(l.x.Root, "AT_SPI_BUS", "unix:abstract="+bus) // where Qt 5 looks
	}
	return l, fresh, err
}
