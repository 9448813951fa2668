//go:build github

// Package github tests pushes, pull requests and webhooks, with real git over HTTP.
package github

import (
	"bytes"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/belay/belay/internal/model/modeltest"
	"github.com/belay/belay/test/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const lines = "1\n2\n3\n4\n5\n6\n7\n8\n9\n"

// start gives a parallel test a hub, of which the user has a token.
func start(t *testing.T) *hub {
	t.Parallel()
	h := newHub(rig.NewRepo(t, map[string]string{"a.txt": lines, "gone.txt": "old\n"}))
	h.Env = append(h.Env, "GH_HOST="+h.URL, "GITHUB_TOKEN="+usersToken)
	return h
}

// asApp has Belay be the App instead.
func (h *hub) asApp() *hub {
	key := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appKey())})
	h.Env = append(h.Env, "GITHUB_TOKEN=", fmt.Sprint("GITHUB_APP_ID=", appID), "GITHUB_APP_PRIVATE_KEY="+base64.StdEncoding.EncodeToString(key))
	return h
}

// turn scripts one in which the model runs a command.
func (h *hub) turn(command string) { h.Model.Add(rig.Bash(command), modeltest.Say("It is done.")) }

// next has the last task take another turn.
func (h *hub) next(status int, request, command string) rig.Output {
	h.T.Helper()
	h.turn(command)
	h.Belay(0, "send", "last", request)
	return h.Belay(status, "resume", "last")
}

// only returns the one pull request that there has to be.
func (h *hub) only() pull {
	h.T.Helper()
	h.Lock()
	defer h.Unlock()
	if len(h.pulls) != 1 {
		h.T.Fatalf("there are %d pull requests", len(h.pulls))
	}
	return *h.pulls[0]
}

// commit is someone else's, on a ref of the repository that begins at another.
func (h *hub) commit(from, to, command string) {
	h.T.Helper()
	h.Sh(fmt.Sprintf("cd $(mktemp -d -p ..) && git clone -q -b %s ../hub/acme/app.git . && %s && git add -A && git commit -qm theirs && git push -q origin HEAD:%s", from, command, to))
}

// keepsTokens checks that none is in any file of Belay's, or in what the model was told.
func (h *hub) keepsTokens(texts ...string) {
	h.T.Helper()
	tokens := []string{usersToken}
	h.with(func() { tokens = slices.AppendSeq(tokens, maps.Keys(h.minted)) })
	for _, token := range tokens {
		tokens = append(tokens, base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)))
	}
	rig.Lacks(h.T, fmt.Sprint(texts, h.Model.Requests()), tokens...)
	_ = filepath.WalkDir(h.BelayHome, func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() {
			return nil //nolint:nilerr // an overlay's own folder
		}
		if data, _ := os.ReadFile(path); slices.ContainsFunc(tokens, func(token string) bool { return bytes.Contains(data, []byte(token)) }) {
			h.T.Errorf("%s has a token", path)
		}
		return nil
	})
}

// invite adds a user to a server, and shares the model with them.
func invite(owner *rig.Server) *rig.Server {
	owner.Call(204, "PUT /admin/keys/BELAY_API_KEY", object{"value": "the-shared-key-0123456789"})
	return owner.Invite("ada")
}
