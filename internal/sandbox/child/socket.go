package child

import (
	"net"
	"os"

	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/socket"
)

// Dial connects to the guest of the sandbox in dir.
func Dial(dir string) (*guest.Client, error) {
	conn, err := socket.Dial(dir, socketName)
	if err != nil {
		return nil, err
	}
	return guest.NewClient(conn)
}

// forgetWay gives up the path that Listen has made, as the guest ends.
var forgetWay = func() {}

// Listen opens guest.Platform.Calls in the sandbox's folder, for a guest whose commands can reach that.
func Listen(dir string) (calls net.Listener, at string, err error) {
	_ = os.Remove(callsName) // the last guest's
	if calls, err = net.Listen("unix", callsName); err != nil {
		return nil, "", err
	}
	at, forget, err := socket.Shorten(dir, callsName)
	if err == nil {
		forgetWay = forget
	}
	return calls, at, err
}
