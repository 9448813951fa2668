package kubernetes

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/goccy/go-yaml"

	"github.com/belay/belay/internal/config"
)

// access is where the API server is, and who Belay is to it.
type access struct {
	server string
	tls    *tls.Config
	// token is asked for each request, as the kubelet replaces a pod's before it expires.
	token func() (string, error)
}

// accountDir is where a pod finds its service account.
const accountDir = "/var/run/secrets/kubernetes.io/serviceaccount"

// findAccess never falls back on ~/.kube/config, whose current context could be any cluster.
func findAccess(getenv func(string) string, accountDir string) (access, error) {
	if name := getenv("KUBECONFIG"); name != "" {
		a, err := readKubeconfig(name)
		if err != nil {
			return a, fmt.Errorf("KUBECONFIG, %s: %w", name, err)
		}
		return a, nil
	}
	host := getenv("KUBERNETES_SERVICE_HOST")
	if host == "" {
		return access{}, errors.New("this is no pod, so set KUBECONFIG to a file that says where the cluster is")
	}
	a, err := entry{Server: "https://" + net.JoinHostPort(host, getenv("KUBERNETES_SERVICE_PORT")), Authority: "ca.crt", TokenFile: "token"}.access(accountDir)
	if err != nil {
		return a, fmt.Errorf("this pod has no service account mounted: %w", err)
	}
	return a, nil
}

// entry has the fields of a kubeconfig's cluster, and those of its user.
type entry struct {
	Server        string `yaml:"server"`
	ServerName    string `yaml:"tls-server-name"`
	Authority     string `yaml:"certificate-authority"`
	AuthorityData string `yaml:"certificate-authority-data"`
	Insecure      bool   `yaml:"insecure-skip-tls-verify"`
	Proxy         string `yaml:"proxy-url"`

	Token           string `yaml:"token"`
	TokenFile       string `yaml:"tokenFile"`
	Certificate     string `yaml:"client-certificate"`
	CertificateData string `yaml:"client-certificate-data"`
	Key             string `yaml:"client-key"`
	KeyData         string `yaml:"client-key-data"`
	As              string `yaml:"as"`
}

type kubeconfig struct {
	Current  string `yaml:"current-context"`
	Contexts []struct {
		Name    string
		Context struct{ Cluster, User string }
	}
	Clusters []struct {
		Name    string
		Cluster entry
	}
	Users []struct {
		Name string
		User entry
	}
}

func readKubeconfig(name string) (access, error) {
	f, err := os.Open(name)
	if err != nil {
		return access{}, err
	}
	defer func() { _ = f.Close() }()
	text, err := config.ReadText(f)
	if err != nil {
		return access{}, err
	}
	var file kubeconfig
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return access{}, errors.New(yaml.FormatError(err, false, false)) // with no excerpt, which could hold a key
	}
	var cluster, user string
	for _, c := range file.Contexts {
		if c.Name == file.Current {
			cluster, user = c.Context.Cluster, c.Context.User
		}
	}
	var e entry
	for _, u := range file.Users {
		if u.Name == user {
			e = u.User
		}
	}
	for _, c := range file.Clusters {
		if f := c.Cluster; c.Name == cluster {
			e.Server, e.ServerName, e.Authority, e.AuthorityData, e.Insecure, e.Proxy = f.Server, f.ServerName, f.Authority, f.AuthorityData, f.Insecure, f.Proxy
		}
	}
	switch {
	case !strings.HasPrefix(e.Server, "https://"):
		return access{}, fmt.Errorf("its current context, %q, has no cluster whose server begins with https://", file.Current)
	case e.Insecure || e.Proxy != "" || e.As != "":
		return access{}, errors.New("remove insecure-skip-tls-verify, proxy-url and as, which Belay does not follow")
	case e.Token+e.TokenFile+e.Certificate+e.CertificateData == "":
		return access{}, fmt.Errorf("give its user, %q, a token, a tokenFile or a client certificate; Belay runs no plugin to get one", user)
	}
	return e.access(filepath.Dir(name))
}

// access takes files to be named from dir.
func (e entry) access(dir string) (access, error) {
	load := func(data, file string) ([]byte, error) {
		if data != "" || file == "" {
			return base64.StdEncoding.DecodeString(data)
		} else if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		return os.ReadFile(file)
	}
	a := access{server: strings.TrimSuffix(e.Server, "/"), tls: &tls.Config{ServerName: e.ServerName}, token: func() (string, error) {
		token, err := load("", e.TokenFile)
		return cmp.Or(strings.TrimSpace(string(token)), e.Token), err
	}}
	authority, errAuthority := load(e.AuthorityData, e.Authority)
	certificate, errCertificate := load(e.CertificateData, e.Certificate)
	key, errKey := load(e.KeyData, e.Key)
	_, err := a.token()
	if err := errors.Join(err, errAuthority, errCertificate, errKey); err != nil {
		return a, err
	}
	if len(authority) > 0 {
		if a.tls.RootCAs = x509.NewCertPool(); !a.tls.RootCAs.AppendCertsFromPEM(authority) {
			return a, errors.New("the certificate authority is not in PEM")
		}
	}
	if len(certificate) > 0 {
		a.tls.Certificates = make([]tls.Certificate, 1)
		a.tls.Certificates[0], err = tls.X509KeyPair(certificate, key)
	}
	return a, err
}
