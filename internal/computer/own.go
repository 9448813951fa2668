package computer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/computer/atspi"
	"github.com/belay/belay/internal/computer/x11"
)

// ownDesktop connects to the user's display, from the host. Nothing of it enters the sandbox.
func ownDesktop(ctx context.Context, getenv func(string) string) (l link, err error) {
	if l.x, err = dialDisplay(ctx, getenv); err != nil {
		return l, refuse("no_desktop", "the user's desktop cannot be reached: "+err.Error(),
			"Tell the user that granting windows needs an X11 session on Linux, with Belay started in it.")
	}
	address := cmp.Or(getenv("AT_SPI_BUS_ADDRESS"), l.x.Text(l.x.Root, "AT_SPI_BUS"))
	l.session = getenv("DISPLAY")
	l.dialBus = func(ctx context.Context) (conn net.Conn, err error) {
		if address == "" {
			if address, err = askSession(ctx, getenv("DBUS_SESSION_BUS_ADDRESS")); err != nil {
				return nil, err
			}
		}
		return dialUnix(ctx, atspi.Socket(address))
	}
	return l, nil
}

func dialUnix(ctx context.Context, socket string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", socket)
}

func dialDisplay(ctx context.Context, getenv func(string) string) (*x11.Conn, error) {
	rest, local := strings.CutPrefix(strings.TrimPrefix(getenv("DISPLAY"), "unix"), ":")
	number := strings.TrimSuffix(rest, ".0")
	switch _, err := strconv.ParseUint(number, 10, 16); {
	case runtime.GOOS != "linux":
		return nil, errors.New("this is not Linux")
	case getenv("WAYLAND_DISPLAY") != "": // X11 knows nothing of the other windows there, nor which has the keyboard
		return nil, errors.New("it runs on Wayland")
	case !local || err != nil:
		return nil, fmt.Errorf("DISPLAY is %q, and not one of this machine such as :0", getenv("DISPLAY"))
	}
	socket := "/tmp/.X11-unix/X" + number
	conn, err := dialUnix(ctx, socket)
	if err != nil {
		if conn, _ = dialUnix(ctx, "@"+socket); conn == nil {
			return nil, err
		}
	}
	// Without these, the display may still admit the user by their id.
	authority, _ := os.ReadFile(cmp.Or(getenv("XAUTHORITY"), filepath.Join(getenv("HOME"), ".Xauthority")))
	hostname, _ := os.Hostname()
	return x11.Connect(conn, x11.Cookie(authority, hostname, number), patience)
}

// askSession has a session's bus say where the one for accessibility is.
func askSession(ctx context.Context, address string) (string, error) {
	conn, err := dialUnix(ctx, atspi.Socket(address))
	if err != nil {
		return "", err
	}
	deadline := time.Now().Add(patience)
	session, err := atspi.Connect(conn, deadline)
	if err != nil {
		return "", err
	}
	defer func() { _ = session.Close() }()
	return session.Address(deadline)
}
