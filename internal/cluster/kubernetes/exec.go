package kubernetes

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/coder/websocket"

	"github.com/belay/belay/internal/cluster/kubernetes/pod"
)

// Each message of an exec begins with the number of its stream.
const stdin, stdout = 0, 1

// exec runs Belay's program beside a pod's keeper, and returns its standard input and output.
func (a *api) exec(ctx context.Context, name, verb string) (io.ReadWriteCloser, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	header, err := a.header()
	if err != nil {
		return nil, err
	}
	query := url.Values{"container": {keeperContainer}, "command": {pod.Source, verb}, "stdin": {"true"}, "stdout": {"true"}}
	conn, resp, err := websocket.Dial(ctx, a.pods+"/"+name+"/exec?"+query.Encode(), &websocket.DialOptions{ //nolint:bodyclose // Dial does
		HTTPClient: a.client, HTTPHeader: header, Subprotocols: []string{"v5.channel.k8s.io", "v4.channel.k8s.io"},
	})
	if err != nil && resp != nil && resp.StatusCode != http.StatusSwitchingProtocols {
		return nil, refusalIn(resp)
	} else if err != nil {
		return nil, err
	}
	conn.SetReadLimit(1 << 20)
	return &process{conn: conn}, nil
}

// process is the streams of an exec.
type process struct {
	conn   *websocket.Conn
	unread []byte
}

func (p *process) Read(into []byte) (int, error) {
	for len(p.unread) == 0 {
		_, message, err := p.conn.Read(context.Background())
		if err != nil {
			return 0, err
		} else if len(message) > 0 && message[0] == stdout {
			p.unread = message[1:]
		}
	}
	n := copy(into, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

func (p *process) Write(data []byte) (int, error) {
	if err := p.conn.Write(context.Background(), websocket.MessageBinary, append([]byte{stdin}, data...)); err != nil {
		return 0, err
	}
	return len(data), nil
}

func (p *process) Close() error { return p.conn.CloseNow() }
