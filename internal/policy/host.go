package policy

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

const (
	maxName  = 253
	maxLabel = 63
	digits   = "0123456789"
)

// normalise returns the one spelling of a name or an address.
func normalise(host string) (string, error) {
	if len(host) > utf8.UTFMax*maxName {
		return "", fmt.Errorf("%.40q… is too long for a host name", host)
	}
	name := host
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		var err error
		if name, err = idna.Lookup.ToASCII(name); err != nil || !utf8.ValidString(host) {
			return "", fmt.Errorf("%q is not a host name", host)
		}
	}
	name = strings.ToLower(name)
	if inner, ok := strings.CutPrefix(name, "["); ok && strings.HasSuffix(inner, "]") && strings.Contains(inner, ":") {
		name = inner[:len(inner)-1]
	} else {
		name = strings.TrimSuffix(name, ".")
	}
	if addr, err := netip.ParseAddr(name); err == nil && addr.Zone() == "" {
		return addr.Unmap().String(), nil
	}
	var last string
	for last = range strings.SplitSeq(name, ".") {
		if len(name) > maxName || !isLabel(last) {
			return "", fmt.Errorf("%q is not a host name", host)
		}
	}
	if isNumber(last) {
		// Some resolvers read 127.1, 0x7f000001 and 0177.0.0.1 as addresses, and others do not.
		return "", fmt.Errorf("%q is not a host name: write an address as four decimal numbers", host)
	}
	return name, nil
}

func isLabel(s string) bool {
	return s != "" && len(s) <= maxLabel && s[0] != '-' && strings.Trim(s, "abcdefghijklmnopqrstuvwxyz-_"+digits) == ""
}

func isNumber(label string) bool {
	if hex, ok := strings.CutPrefix(label, "0x"); ok {
		return strings.Trim(hex, digits+"abcdef") == ""
	}
	return strings.Trim(label, digits) == ""
}

func parsePort(text string) (int, error) {
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port == 0 {
		return 0, fmt.Errorf("%.20q is not a port from 1 to 65535", text)
	}
	return int(port), nil
}

// Loopback reports whether an action's host is one of the names by which a program means its own machine.
func Loopback(a Action) bool {
	host, _ := a.Target()
	return host == "127.0.0.1" || host == "::1" || host == "0.0.0.0" || strings.HasSuffix("."+host, ".localhost")
}
