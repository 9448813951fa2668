package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/belay/belay/internal/act"
	"github.com/belay/belay/internal/egress"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/task"
	"github.com/belay/belay/internal/tool"
)

// mostRefused is how many hosts that a browser was refused are kept track of.
const mostRefused = 256

// hosts is what a browser has asked of the network, under the session's lock.
type hosts struct {
	admitted, refused map[string]bool
	// unasked have been refused only for want of an answer, and barred for good. The model has heard of neither.
	unasked, barred []string
}

// browserAuthority is apart from the other sandboxes', as Chromium takes any chain that merely shows its certificate.
func (e *Engine) browserAuthority() *egress.Authority { return e.openAuthority("browser") }

func (e *Engine) lendProxy(place *act.Place) error {
	pin, err := e.browserAuthority().Pin()
	place.Proxy, place.Trust = fmt.Sprint("127.0.0.1:", ProxyPort), []string{pin}
	return err
}

// relay is the session's relay for a browser's sandbox, which can call no tools.
func (st *stage) relay(b *box) (end func()) {
	e := st.s.engine
	secrets, _ := e.Secrets().List() // the task's own sandbox has read them
	proxy := e.proxy(egress.Config{
		Admit: st.admitHost, Secrets: secrets, Value: e.Secrets().Value, CA: e.browserAuthority(),
		// Chromium has roots of its own, so the proxy verifies by the user's.
		Inspect: e.Getenv("SSL_CERT_FILE")+e.Getenv("SSL_CERT_DIR") != "",
		Own:     func(host policy.Action) bool { f := st.fences(); return f.own(host) && f.reach(host) },
		DialOwn: st.dialOwn,
	})
	return st.s.accept(b, proxy, func(_ context.Context, _ int, conn net.Conn) { _ = conn.Close() })
}

func (st *stage) dialOwn(ctx context.Context, port int) (net.Conn, error) {
	var g *guest.Client
	st.locked(func(s *Session) {
		if s.box != nil {
			g = s.box.Guest()
		}
	})
	if g == nil {
		return nil, errors.New("the task's sandbox is not running")
	}
	return g.Dial(ctx, port)
}

// needHost is the browser's need of a host. A page goes on loading after its call, so a yes lasts.
func needHost(host policy.Action) tool.Need {
	return tool.Need{
		Action: host, Act: task.Act{Rule: host.Rule(), Detail: "in the browser", Lasting: true}, Outside: true,
		Summary: fmt.Sprintf("Connect to %s, for the rest of this task", host.Subject),
	}
}

// admitHost asks nobody unless a person has control, since one page may want dozens of hosts.
func (st *stage) admitHost(ctx context.Context, host policy.Action) (named bool, err error) {
	s, h := st.s, &st.hosts
	s.mu.Lock()
	defer s.mu.Unlock()
	answer, fences, need := ruling{Verdict: policy.Deny, by: "the list of domains"}, s.fences(), needHost(host)
	forwarded := policy.Loopback(host) && !fences.own(host)
	switch {
	case !fences.reach(host):
	case forwarded:
		answer = ruling{Verdict: policy.Allow, by: "--forward"}
	default:
		answer, err = s.rule(ctx, host, need.Act)
	}
	switch {
	case err != nil, answer.Verdict != policy.Deny && h.admitted[host.Subject]:
	case answer.Verdict == policy.Allow:
		err = s.record(ctx, task.Permitted{Act: need.Act, By: answer.by, Request: answer.request, Outside: true})
	case answer.Verdict == policy.Ask && st.present.Load() > 0:
		s.waiting(func() { _, err = s.admitHost(ctx, host) })
	case answer.Verdict == policy.Ask:
		h.refuse(host, &h.unasked)
		err = fmt.Errorf("%s was refused: the user has not allowed it", host.Subject)
	default:
		if err = fmt.Errorf("%s was refused: denied by %s", host.Subject, answer.by); h.refuse(host, &h.barred) {
			err = errors.Join(err, s.Append(ctx, task.Forbidden{Act: need.Act, Why: "denied by " + answer.by}))
		}
	}
	if err == nil {
		h.admitted[host.Subject] = true
	}
	return forwarded || s.policy().Names(host), err
}

// refuse adds a host to a list, and reports whether it is new.
func (h *hosts) refuse(host policy.Action, list *[]string) bool {
	if h.refused[host.Subject] || len(h.refused) >= mostRefused {
		return false
	}
	h.refused[host.Subject], *list = true, append(*list, strings.TrimSuffix(host.Subject, ":443"))
	return true
}

// refusedHosts tells the model of each just once.
func (st *stage) refusedHosts() (notes []string) {
	st.locked(func(*Session) {
		tell := func(format string, list []string) {
			if list != nil {
				notes = append(notes, fmt.Sprintf(format, strings.Join(list[:min(len(list), maxApprovals)], ", ")))
			}
		}
		tell("The page wants hosts that are not allowed yet: %s. If it needs them, ask with browser/allow and load it again.", st.hosts.unasked)
		tell("The page wants hosts that are denied: %s.", st.hosts.barred)
		st.hosts.unasked, st.hosts.barred = nil, nil
	})
	return notes
}

func (st *stage) allowTool() tool.Deferred {
	return tool.Deferred{
		Name: st.kit.Surface + "/allow", Description: "Ask the user to let pages reach more hosts, such as one that a redirect or a script needs.",
		Schema: fmt.Appendf(nil, `{"type":"object","properties":{"hosts":{"type":"array","items":{"type":"string"},"minItems":1,"maxItems":%d}},"required":["hosts"]}`, maxApprovals),
		Needs: func(ctx context.Context, env tool.Env, raw json.RawMessage) (needs []tool.Need, _ error) {
			var args struct{ Hosts []string }
			_ = json.Unmarshal(raw, &args) // they fit the schema
			for _, name := range args.Hosts {
				if !strings.Contains(name, "://") {
					name = "https://" + name
				}
				host, _ := act.HostOf(name)
				need := needHost(host)
				if host.Subject == "" {
					return nil, env.Refused(ctx, act.Refusal{Code: "invalid_arguments", Message: fmt.Sprintf("%.80q is no host", name), Suggestion: "Write NAME or NAME:PORT."})
				} else if !st.fences().reach(host) {
					need.Barred = host.Subject + " is not among the domains that are allowed"
				}
				if !slices.ContainsFunc(needs, func(n tool.Need) bool { return n.Act == need.Act }) {
					needs = append(needs, need)
				}
			}
			return needs, nil
		},
		Run: func(ctx context.Context, env tool.Env, _ json.RawMessage) (tool.Result, error) {
			return env.Seen(ctx, act.Outcome{Note: "They are allowed. Load the page again."})
		},
	}
}
