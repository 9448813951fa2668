package sandboxtest

import (
	"bufio"
	"io"
	"net"

	"github.com/belay/belay/internal/guest"
)

// programs outlast a connection to them and to the guest, and so does a memo.
func programs(f *Fixture) {
	counter := guest.Program{Name: "counter", Line: `echo began >&2; n=0; while read -r word; do echo "$word $((n += 1))"; done`}
	talk := func(g *guest.Client, wantFresh bool, want string) net.Conn {
		conn, fresh, err := g.Join(f.ctx, counter)
		f.Check(err)
		equal(f, fresh, wantFresh)
		_, err = io.WriteString(conn, "line\n")
		f.Check(err)
		got, err := bufio.NewReader(conn).ReadString('\n')
		f.Check(err)
		equal(f, got, want)
		return conn
	}
	f.Start()
	first, err := f.backend.Dial(f.Spec)
	f.Check(err)
	talk(first, true, "line 1\n")
	_, err = first.Memo(f.ctx, []byte("kept"))
	f.Check(err)
	f.Check(first.Close())

	conn := talk(f.guest(), false, "line 2\n")
	memo, err := f.guest().Memo(f.ctx, nil)
	f.Check(err)
	equal(f, string(memo), "kept")
	stderr, err := f.guest().EndProgram(f.ctx, counter.Name)
	f.Check(err)
	equal(f, stderr, "began\n")
	_, err = conn.Read(make([]byte, 1))
	equal(f, err, io.EOF)
	talk(f.guest(), true, "line 1\n")

	conn, _, err = f.guest().Join(f.ctx, guest.Program{Name: "brief", Line: "echo last; exit 3"})
	f.Check(err)
	all, err := io.ReadAll(conn)
	f.Check(err)
	equal(f, string(all), "last\n")
}
