package sandboxtest

import (
	"bytes"
	"io"
	"net"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/belay/belay/internal/guest"
)

// ports are noticed, and reached by one who is not the owner. No other port is.
func ports(f *Fixture) {
	if runtime.GOOS != "linux" {
		f.Skip("only a guest on Linux notices ports")
	}
	hosts, err := net.Listen("tcp", "127.0.0.1:0")
	f.Check(err)
	defer func() { _ = hosts.Close() }()
	f.provideProbe()
	f.Spec.Ports = []int{hosts.Addr().(*net.TCPAddr).Port}
	f.Start()
	visitor, err := f.backend.Dial(f.Spec)
	f.Check(err)
	defer func() { _ = visitor.Close() }()
	if _, err := visitor.Dial(f.Context(), f.Spec.Ports[0]); err == nil {
		f.Fatal("a port that is no command's was reached")
	}

	var want []string
	for _, address := range []string{"127.0.0.1:0", "127.0.0.2:0", ":0", "[::1]:0"} {
		command := "{ " + f.probe("echo", guest.Quote(address)) + " & } | head -n 1"
		printed := strings.TrimSpace(f.Sh(command))
		port, err := strconv.Atoi(printed)
		if err != nil && address == "[::1]:0" {
			f.Log("no IPv6 here: ", printed)
			continue
		}
		f.Check(err)
		want = append(want, printed+" "+command)

		conn, err := visitor.Dial(f.Context(), port)
		f.Check(err)
		sent := bytes.Repeat([]byte(address), 100_000) // more than a stream's window
		go func() { _, _ = conn.Write(sent) }()
		got := make([]byte, len(sent))
		_, err = io.ReadFull(conn, got)
		f.Check(err)
		equal(f, bytes.Equal(got, sent), true)
		f.Check(conn.Close())
	}
	listeners, err := visitor.Listeners(f.Context())
	f.Check(err)
	var got []string
	for _, l := range listeners {
		got = append(got, strconv.Itoa(l.Port)+" "+l.Command)
	}
	equal(f, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}
