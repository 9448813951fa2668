package egress

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/belay/belay/internal/policy"
)

func TestOwnHostsLeadIntoTheSandbox(t *testing.T) {
	r := newRig(t)
	inside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { _, _ = io.WriteString(w, "inside "+req.Host) }))
	defer inside.Close()
	r.proxy.config.Own, r.proxy.config.Inspect = policy.Loopback, true
	r.proxy.config.DialOwn = func(ctx context.Context, port int) (net.Conn, error) {
		r.note("own", fmt.Sprint(port))
		return new(net.Dialer).DialContext(ctx, "tcp", inside.Listener.Addr().String())
	}
	_, body := r.do("GET", "http://app.localhost:3000/", "")
	wantIn(t, body, "inside app.localhost:3000")
	wantIn(t, exchange(r.addr, connectTo("127.0.0.1:3001")+"GET / HTTP/1.0\r\nHost: tunnel\r\n\r\n"), established, "inside tunnel")
	r.wantLog("own 3000", "own 3001")
}

func TestInspectingVerifiesForTheClient(t *testing.T) {
	r := newRig(t)
	r.proxy.config.Inspect = true
	sound := r.site("https://sound.test", func(http.ResponseWriter, *http.Request) {})
	res, _ := r.do("GET", sound, "")
	chain := res.TLS.PeerCertificates
	pin := sha256.Sum256(chain[len(chain)-1].RawSubjectPublicKeyInfo)
	wantIn(t, res.Status+base64.StdEncoding.EncodeToString(pin[:]), "200", must(r.proxy.config.CA.Pin()))

	forged := httptest.NewUnstartedServer(http.NotFoundHandler())
	forged.Config.ErrorLog = quiet()
	forged.TLS = &tls.Config{Certificates: []tls.Certificate{must(OpenAuthority(t.TempDir()).issue("forged.test"))}}
	forged.StartTLS()
	defer forged.Close()
	res, body := r.do("GET", "https://forged.test"+portOf(forged.Listener.Addr().String()), "")
	wantIn(t, res.Status+body, "502", "certificate")
}
