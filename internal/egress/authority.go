package egress

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/belay/belay/internal/depot"
	"github.com/belay/belay/internal/secret"
)

const (
	day           = 24 * time.Hour
	authorityLife = 3650 * day
	leafLife      = 30 * day
)

// Authority signs the certificates by which the proxy plays the hosts that secrets
// are bound to. Only sandboxes are told to trust it.
type Authority struct {
	// Shared is its folder on other machines, whose proxies may come to serve the same sandbox.
	Shared depot.Shared

	path string
	mu   sync.Mutex
	root *tls.Certificate
}

// AuthorityFile is the one that an authority has in its folder.
const AuthorityFile = "authority.pem"

// OpenAuthority returns the authority that is kept in dir. It is read, or made, at first use.
func OpenAuthority(dir string) *Authority {
	return &Authority{path: filepath.Join(dir, AuthorityFile)}
}

// PEM returns the authority's certificate, without its key.
func (a *Authority) PEM() ([]byte, error) {
	root, err := a.load()
	if err != nil {
		return nil, err
	}
	return certificatePEM(root.Leaf.Raw), nil
}

// Pin returns the SHA-256 of the authority's SubjectPublicKeyInfo, in base64.
func (a *Authority) Pin() (string, error) {
	root, err := a.load()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(root.Leaf.RawSubjectPublicKeyInfo)
	return base64.StdEncoding.EncodeToString(sum[:]), nil
}

func certificatePEM(der []byte) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})
}

// load reads the authority, and makes a new one if it is missing, damaged or about to expire.
func (a *Authority) load() (*tls.Certificate, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.root != nil {
		return a.root, nil
	}
	var root tls.Certificate
	read := func() (good bool, err error) {
		data, err := os.ReadFile(a.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
		root, err = tls.X509KeyPair(data, data)
		return err == nil && time.Until(root.Leaf.NotAfter) > leafLife, nil
	}
	if good, _ := read(); good { // it is read again below if not
		a.root = &root
		return a.root, nil
	}
	err := secret.RewriteShared(a.Shared, a.path, func() ([]byte, error) {
		good, err := read()
		if good || err != nil {
			return nil, err
		}
		root, err = sign(&x509.Certificate{
			// Clients look an issuer up by its name, so no two authorities share one.
			Subject:  pkix.Name{CommonName: "Belay sandbox authority " + rand.Text()[:8]},
			KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
			IsCA:     true, MaxPathLenZero: true,
		}, authorityLife, nil)
		if err != nil {
			return nil, err
		}
		key, err := x509.MarshalPKCS8PrivateKey(root.PrivateKey)
		return append(certificatePEM(root.Leaf.Raw), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...), err
	})
	if err != nil {
		return nil, fmt.Errorf("open the sandbox's certificate authority: %w", err)
	}
	a.root = &root
	return a.root, nil
}

// issue returns a new certificate for a name or an address.
func (a *Authority) issue(host string) (tls.Certificate, error) {
	root, err := a.load()
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "Belay proxy"},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if ip := net.ParseIP(host); ip != nil {
		leaf.IPAddresses = []net.IP{ip}
	} else {
		leaf.DNSNames = []string{host}
	}
	signed, err := sign(leaf, leafLife, root)
	signed.Certificate = append(signed.Certificate, root.Leaf.Raw) // for a client that knows only its Pin
	return signed, err
}

// sign completes template with a new key and has issuer sign it, or the key itself if issuer is nil.
// crypto/x509 adds the serial number and the key identifiers that strict verifiers ask for.
func sign(template *x509.Certificate, life time.Duration, issuer *tls.Certificate) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	if issuer == nil {
		issuer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	now := time.Now()
	template.NotBefore, template.NotAfter = now.Add(-day), now.Add(life) // a sandbox's clock may lag
	template.BasicConstraintsValid = true
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
