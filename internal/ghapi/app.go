package ghapi

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/belay/belay/internal/saved"
)

// App is a GitHub App.
type App struct {
	// ID is its app id or its client id.
	ID  string
	Key *rsa.PrivateKey
}

// ParseKey reads an App's key: as PEM, whatever has become of its line breaks
// on the way into a variable, or as base64 of that.
func ParseKey(data []byte) (*rsa.PrivateKey, error) {
	for range 2 {
		text := string(saved.Text(data))
		if parts := strings.Split(text, "-----"); len(parts) >= 4 {
			text = parts[2]
		}
		text = strings.NewReplacer(`\\r`, "", `\\n`, "", `\r`, "", `\n`, "", `"`, "", "'", "", "=", "").Replace(text)
		data, _ = base64.RawStdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
		if key, err := x509.ParsePKCS1PrivateKey(data); err == nil {
			return key, nil
		}
		wrapped, _ := x509.ParsePKCS8PrivateKey(data)
		if key, ok := wrapped.(*rsa.PrivateKey); ok {
			return key, nil
		}
	}
	return nil, errors.New("it is no RSA private key; give the whole .pem file that GitHub made for the App: its text, its path, or base64 of it")
}

// jwt proves that a request is the App's. GitHub takes ten minutes at most, and either clock may be off.
func (a *App) jwt() (string, error) {
	var issuer any = a.ID
	if n, err := strconv.ParseInt(a.ID, 10, 64); err == nil {
		issuer = n
	}
	now, encode := time.Now().Unix(), base64.RawURLEncoding.EncodeToString
	claims, err := json.Marshal(map[string]any{"iat": now - 60, "exp": now + 8*60, "iss": issuer})
	if err != nil {
		return "", err
	}
	signed := encode([]byte(`{"alg":"RS256","typ":"JWT"}`)) + "." + encode(claims)
	sum := sha256.Sum256([]byte(signed))
	signature, err := rsa.SignPKCS1v15(nil, a.Key, crypto.SHA256, sum[:])
	return signed + "." + encode(signature), err
}

// Permissions are those of an installation's token, such as "contents": "read".
type Permissions map[string]string

// ErrNotInstalled says that an App has no access to a repository.
var ErrNotInstalled = errors.New("the GitHub App is not installed on that repository, or there is no such repository")

type minted struct {
	Token   string
	Expires time.Time `json:"expires_at"`
}

// tokens has those of installations, for as long as the process lives.
var tokens sync.Map

// margin is how long a token has to last, which is longer than any one use of it.
const margin = 15 * time.Minute

// On returns the access to one repository. An App gets a token for it alone,
// with just these permissions. A token has whatever it was given.
func (c Client) On(ctx context.Context, repo Repo, permissions Permissions) (Access, error) {
	if c.App == nil {
		return c.Itself()
	}
	owner, name := repo.Split()
	key := fmt.Sprint(c.identity(), " ", repo, " ", permissions)
	cached, _ := tokens.Load(key)
	token, _ := cached.(minted)
	if time.Until(token.Expires) < margin {
		var installation struct{ ID int64 }
		app, err := c.Itself()
		if err == nil {
			err = app.Do(ctx, "GET /repos/"+string(repo)+"/installation", nil, &installation)
		}
		if err == nil {
			err = app.Do(ctx, fmt.Sprintf("POST /app/installations/%d/access_tokens", installation.ID), map[string]any{"repositories": []string{name}, "permissions": permissions}, &token)
		}
		switch StatusOf(err) {
		case http.StatusNotFound:
			return Access{}, ErrNotInstalled
		case http.StatusUnauthorized:
			return Access{}, fmt.Errorf("%w; check the App's id and key, and this machine's clock", err)
		case http.StatusUnprocessableEntity:
			return Access{}, fmt.Errorf("%w; give the App these permissions: %s", err, strings.TrimPrefix(fmt.Sprint(permissions), "map"))
		}
		if err != nil {
			return Access{}, err
		}
		tokens.Store(key, token)
	}
	return Access{Token: token.Token, client: c, quota: c.quota("app:" + strings.ToLower(owner)), forget: func() { tokens.Delete(key) }}, nil
}

// Itself returns the access of the App, or of the token's user. Use it at once.
func (c Client) Itself() (Access, error) {
	if c.App == nil {
		return Access{Token: c.Token, client: c, quota: c.quota("token")}, nil
	}
	jwt, err := c.App.jwt()
	return Access{Token: jwt, client: c, quota: c.quota("app")}, err
}

// identity tells credentials apart by their secret, so that knowing an App's id gets nobody its tokens.
func (c Client) identity() string {
	secret := []byte(c.Token)
	if c.App != nil {
		secret = append(x509.MarshalPKCS1PrivateKey(c.App.Key), c.App.ID...)
	}
	return fmt.Sprintf("%s %x", c.API, sha256.Sum256(secret))
}
