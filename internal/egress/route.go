package egress

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belay/belay/internal/policy"
)

// shortLookup bounds a lookup whose only use is to guard a request to the user's
// proxy, since behind one there may be no DNS at all.
const shortLookup = 2 * time.Second

// A route is leave to reach one host and port, and the way there.
type route struct {
	action policy.Action
	scheme string
	addrs  []netip.Addr // passed by the guard, and the only ones dialled
	via    *url.URL     // the user's proxy, if that is the way
	own    bool         // it leads to Config.DialOwn
}

// Denied is the error for a host that Admit refused, or that lies at a private address.
type Denied struct {
	Action policy.Action
	// Private is set if the host was admitted, and its address barred. Else Err is Admit's.
	Private bool
	Err     error
}

func (d *Denied) Error() string { return d.Err.Error() }
func (d *Denied) Unwrap() error { return d.Err }

// route admits authority, resolves it once, and guards its addresses.
func (p *Proxy) route(ctx context.Context, scheme, authority string) (route, error) {
	action, err := ActionFor(scheme, authority)
	if err != nil {
		return route{}, refusal(http.StatusBadRequest, "%w", err)
	}
	if p.config.Own != nil && p.config.Own(action) {
		return route{action: action, scheme: scheme, own: true}, nil
	}
	named, err := p.config.Admit(ctx, action)
	if err != nil {
		return route{}, &Denied{Action: action, Err: err}
	}
	to := route{action: action, scheme: scheme}
	if to.via, err = p.upstream()(&url.URL{Scheme: scheme, Host: action.Subject}); err != nil {
		return route{}, err
	}
	host, port := action.Target()
	addrs, err := p.resolve(ctx, host, to.via != nil)
	if err != nil {
		return route{}, err
	}
	var barred netip.Addr
	for _, addr := range addrs {
		if addr = addr.Unmap(); policy.Reachable(host, addr, port, p.config.Internal, named) {
			to.addrs = append(to.addrs, addr)
		} else {
			barred = cmp.Or(barred, addr)
		}
	}
	// The user's proxy picks an address for itself, so with one, all must pass.
	if barred.IsValid() && (to.addrs == nil || to.via != nil) {
		why := whyBarred(action, barred)
		if p.config.Refused != nil {
			p.config.Refused(action, why)
		}
		return route{}, &Denied{Action: action, Private: true, Err: errors.New(why)}
	}
	return to, nil
}

// ActionFor is the action of connecting to the host of a URL.
func ActionFor(scheme, authority string) (policy.Action, error) {
	u := url.URL{Host: authority}
	port := 443
	if scheme == "http" {
		port = 80
	}
	if u.Port() != "" {
		var err error
		if port, err = strconv.Atoi(u.Port()); err != nil {
			return policy.Action{}, fmt.Errorf("%.20q is not a port", u.Port())
		}
	}
	return policy.HostAction(u.Hostname(), port)
}

// resolve returns host's addresses. If optional, a name may have none.
func (p *Proxy) resolve(ctx context.Context, host string, optional bool) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	if strings.HasSuffix("."+host, ".localhost") { // RFC 6761
		return loopback(), nil
	}
	timeout := dialTimeout
	if optional {
		timeout = shortLookup
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	addrs, err := p.config.Lookup(ctx, host)
	if optional {
		return addrs, nil
	}
	return addrs, err
}

func loopback() []netip.Addr {
	return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
}

func whyBarred(a policy.Action, addr netip.Addr) string {
	if host, _ := a.Target(); host != addr.String() && host != "localhost" {
		return fmt.Sprintf("%s resolves to the private address %s, and the settings name neither as internal; if the host is yours, list it under `internal`", host, addr)
	}
	return fmt.Sprintf("%s is a private address, which only the user's own rule %s opens", a.Subject, a.Rule())
}

// private reports whether the route stays off the internet.
func (r route) private() bool {
	return len(r.addrs) > 0 && !slices.ContainsFunc(r.addrs, policy.Public)
}

// authority is the route's host as a Host header has it: without the scheme's usual port.
func (r route) authority() string {
	return strings.TrimSuffix(r.action.Subject, map[string]string{"http": ":80", "https": ":443"}[r.scheme])
}
