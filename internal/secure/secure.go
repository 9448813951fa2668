// Package secure says which addresses a token may be sent to.
package secure

import (
	"net/netip"
	"net/url"
	"strings"
)

// URL reports whether nobody on the way can read or change a request: it goes by HTTPS, or stays on this machine.
func URL(u *url.URL) bool { return u.Scheme == "https" || u.Scheme == "http" && Loopback(u) }

// Loopback reports whether a URL names this machine.
func Loopback(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
}
