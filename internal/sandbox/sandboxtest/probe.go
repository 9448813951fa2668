package sandboxtest

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/belay/belay/internal/detach"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox"
)

// probeName is the name under which the test binary does what bash cannot.
const probeName = "belay-probe"

var probes = map[string]func(args []string) error{
	"dial": func(args []string) error {
		_, err := net.DialTimeout(args[0], args[1], patience)
		return err
	},
	// call sends a word to the host, and prints the answer.
	"call": func(args []string) error {
		conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: os.Getenv("BELAY_SOCKET")})
		if err != nil {
			return err
		}
		_, errWrite := io.WriteString(conn, args[0])
		errClose := conn.CloseWrite()
		_, err = io.Copy(os.Stdout, conn)
		return errors.Join(errWrite, errClose, err)
	},
	"loopback": func(args []string) error {
		listener, err := net.Listen("tcp", "127.0.0.1:"+args[0])
		if err == nil {
			_, err = net.Dial("tcp", listener.Addr().String())
		}
		return err
	},
	// echo serves on an address, once it has printed its port.
	"echo": func(args []string) error {
		listener, err := net.Listen("tcp", args[0])
		if err != nil {
			return err
		}
		fmt.Println(listener.Addr().(*net.TCPAddr).Port)
		for {
			conn, err := listener.Accept()
			if err != nil {
				return err
			}
			_, _ = io.Copy(conn, conn)
			_ = conn.Close()
		}
	},
	"addresses": func([]string) error {
		addresses, err := net.InterfaceAddrs()
		for _, a := range addresses {
			if ip, ok := a.(*net.IPNet); !ok || !ip.IP.IsLoopback() {
				fmt.Println(a)
			}
		}
		return err
	},
	// daemon leaves an orphan with a session of its own and no environment.
	"daemon": func([]string) error {
		cmd := exec.Command("sleep", "300")
		cmd.Env, cmd.SysProcAttr = []string{}, detach.Attr()
		return cmd.Start()
	},
}

// Main runs in place of the tests if the suite has started the test binary as
// its probe, and returns otherwise. Call it first in TestMain.
func Main(backend sandbox.Backend) {
	if filepath.Base(os.Args[0]) != probeName {
		return
	}
	probes["visit"] = func(args []string) error { return visit(backend, args[0], args[1]) }
	probes["crash"] = func(args []string) error { return crash(backend, args[0], args[1]) }
	if err := probes[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	os.Exit(0)
}

// crash starts the sandbox that a file describes, runs a command in it, and
// ends without a word to the guest.
func crash(backend sandbox.Backend, file, command string) error {
	spec := sandbox.Spec{Withheld: nothingWithheld}
	text, err := os.ReadFile(file)
	if err = errors.Join(err, gob.NewDecoder(bytes.NewReader(text)).Decode(&spec)); err != nil {
		return err
	}
	ctx := context.Background()
	box, err := backend.Start(ctx, spec)
	if err != nil {
		return err
	}
	if err := box.Populate(); err != nil {
		return err
	}
	if _, err := box.Guest().Claim(ctx, guest.Claim{Lease: patience}); err != nil {
		return err
	}
	_, err = box.Guest().Run(ctx, guest.Run{Command: command})
	return err
}

// orphan leaves a guest whose host has died after one command.
func (f *Fixture) orphan(command string) {
	f.Helper()
	var spec bytes.Buffer
	f.Check(gob.NewEncoder(&spec).Encode(f.Spec))
	f.Host(f.provideProbe() + " crash " + guest.Quote(f.Write(filepath.Join(f.Base, "spec"), spec.String())) + " " + guest.Quote(command))
}

// visit runs a command in a sandbox that another process has started.
func visit(backend sandbox.Backend, dir, command string) error {
	client, err := backend.Dial(sandbox.Spec{Dir: dir})
	if err != nil {
		return err
	}
	outcome, err := client.Run(context.Background(), guest.Run{Command: command, Timeout: time.Minute})
	fmt.Print(outcome.Output)
	return errors.Join(err, client.Close())
}

// provideProbe uploads the probe, and returns the host's path to it, quoted.
func (f *Fixture) provideProbe() string {
	f.Helper()
	self, err := os.Executable()
	f.Check(err)
	name := filepath.Join(f.Spec.Uploads, probeName)
	if err := os.Link(self, name); err != nil && !errors.Is(err, os.ErrExist) {
		f.Host("cp " + guest.Quote(self) + " " + guest.Quote(name))
	}
	return guest.Quote(name)
}

// probe is the command that runs the probe inside.
func (f *Fixture) probe(args ...string) string {
	return guest.Quote(f.backend.Paths(f.Spec).Uploads+"/"+probeName) + " " + strings.Join(args, " ")
}
