package act

import (
	"context"
	"io"
	"net"
)

// Place is what a driver is opened with.
type Place struct {
	Sandbox
	// Home is a folder of the sandbox that lasts as long as the task. A browser keeps
	// its profile in Home/profile, which is what a person may ask to keep for longer.
	Home string
	// Proxy is the host:port in the sandbox that all connections have to go through, those to
	// localhost too, which it leads to the task's own servers. It is empty if nothing is confined.
	Proxy string
	// Trust lists the keys of the authorities that the proxy signs with, each as the
	// SHA-256 of its SubjectPublicKeyInfo in base64.
	Trust []string
	// Saved is from the last driver's Save, or nil. Its programs may have ended since.
	Saved []byte
	// Getenv looks in the user's environment on the host.
	Getenv func(string) string
	// Granted names the windows of the user's own desktop that they have granted, as patterns for Matches.
	Granted []string
}

// Sandbox is what a driver can do in the one that it works in. A path may begin with "~".
type Sandbox interface {
	// Run runs a line of shell to its end, and returns the start and the end of what it printed.
	Run(ctx context.Context, line string) (printed string, exit int, err error)
	// Start runs a line of shell as a program that lasts as long as the sandbox, and connects
	// to its standard input and output. If one of that name is still running, it connects to
	// that instead: then fresh is false, and the first bytes either way may be the rest of a
	// message. Closing the connection leaves the program running; its end is an EOF.
	Start(ctx context.Context, name, line string) (pipes net.Conn, fresh bool, err error)
	// End kills the program of that name with all that it has started, and returns the end of its standard error.
	End(ctx context.Context, name string) (stderr string, err error)
	// Dial connects to a Unix socket, which is abstract if its name begins with "@".
	Dial(ctx context.Context, socket string) (net.Conn, error)
	// Put writes a file, with the folders above it, and Get reads one.
	Put(ctx context.Context, path string, content io.Reader) error
	Get(ctx context.Context, path string, to io.Writer) error
}
