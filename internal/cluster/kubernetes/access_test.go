package kubernetes

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/belay/belay/internal/sandbox"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fails(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want an error with %q, got %v", want, err)
	}
}

func environment(entries ...string) func(string) string { return sandbox.Spec{Environ: entries}.Getenv }

func write(t *testing.T, dir, name, content string) string {
	name = filepath.Join(dir, name)
	check(t, os.WriteFile(name, []byte(content), 0o600))
	return name
}

// mirror is a server that answers with the token that it was sent.
func mirror(t *testing.T) (server *httptest.Server, authority string) {
	server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprintf(w, "%q", r.Header.Get("Authorization"))
	}))
	t.Cleanup(server.Close)
	return server, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
}

func sends(t *testing.T, a access, token string) {
	t.Helper()
	var got string
	if check(t, newAPI(a, "any").call(t.Context(), http.MethodGet, "", nil, &got)); got != "Bearer "+token {
		t.Errorf("sent %q, want the token %q", got, token)
	}
}

func TestAPodsTokenIsReadAgainForEachRequest(t *testing.T) {
	server, authority := mirror(t)
	dir := t.TempDir()
	host, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	env := environment("KUBERNETES_SERVICE_HOST="+host, "KUBERNETES_SERVICE_PORT="+port)
	_, err := findAccess(env, dir)
	fails(t, err, "no service account")
	write(t, dir, "ca.crt", authority)
	write(t, dir, "token", "first")
	a, err := findAccess(env, dir)
	check(t, err)
	sends(t, a, "first")
	write(t, dir, "token", "second\n")
	sends(t, a, "second")
}

func TestKubeconfigs(t *testing.T) {
	server, authority := mirror(t)
	dir, data := t.TempDir(), "certificate-authority-data: "+base64.StdEncoding.EncodeToString([]byte(authority))
	write(t, dir, "ca", authority)
	write(t, dir, "token", "secret\r\n")
	clean := `current-context: ours
contexts:
- {name: ours, context: {cluster: here, user: belay}}
- {name: other, context: {cluster: there, user: admin}}
clusters:
- name: here
  cluster:
    server: ` + server.URL + `
    ` + data + `
- {name: there, cluster: {server: "https://there.invalid"}}
users:
- name: belay
  user:
    token: secret
- {name: admin, user: {token: wrong}}
`
	with := func(old, replacement string) string { return strings.Replace(clean, old, replacement, 1) }
	read := func(text string) (access, error) {
		return findAccess(environment("KUBECONFIG="+write(t, dir, "config", text)), "")
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	check(t, err)
	for _, text := range []string{
		clean, wide, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), with(data, "certificate-authority: ca"), with("token: secret", "tokenFile: token"),
	} {
		a, err := read(text)
		check(t, err)
		sends(t, a, "secret")
	}
	for text, want := range map[string]string{
		"": "has no cluster", with("context: ours", "context: none"): "has no cluster", with("https:", "http:"): "https://",
		with("token: secret", "exec: {command: aws}"): "runs no plugin", with(data, "insecure-skip-tls-verify: true"): "remove insecure",
		with(data, "certificate-authority: token"): "not in PEM",
	} {
		_, err := read(text)
		fails(t, err, want)
	}
	a, err := read(with(data, ""))
	check(t, err)
	fails(t, newAPI(a, "any").call(t.Context(), http.MethodGet, "", nil, nil), "certificate")
}

func TestWrongSettingsAreExplained(t *testing.T) {
	for setting, want := range map[string]string{
		"NAMESPACE=a/../b": "small letters", "IMAGE=": "set BELAY_KUBERNETES_IMAGE", "KEEP=30": "as in 30m", "NETWORK=none": "fence or policy",
		"PLACEMENT=pool": "has to be JSON", `PLACEMENT={"hostNetwork": true}`: `cannot set "hostNetwork"`, "KEEP=1h": "set KUBECONFIG",
	} {
		_, err := Open(environment(NamespaceVariable+"=ours", "BELAY_KUBERNETES_IMAGE=belay", "BELAY_KUBERNETES_"+setting), "", nil)
		fails(t, err, want)
	}
}
