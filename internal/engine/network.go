package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/belay/belay/internal/egress"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/policy"
	"github.com/belay/belay/internal/sandbox"
	"github.com/belay/belay/internal/task"
)

// ProxyPort is where commands find the proxy, above the ports that Linux hands out.
const ProxyPort = 61080

// maxConnections bounds what one sandbox's connections can cost the host.
const maxConnections = 1024

func (e *Engine) authority() *egress.Authority { return e.openAuthority("") }

// connect gives a sandbox its ways out, and the variables that it is to have.
func (s *Session) connect(spec *sandbox.Spec, backend sandbox.Backend) error {
	e, passed := s.engine, s.State.Env
	if s.State.Sandbox == Unsandboxed { // it has the user's own network
		passed = slices.Concat(passed, []string{
			"HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS",
		})
	} else if err := s.addProxy(spec, backend); err != nil {
		return err
	}
	for _, name := range passed {
		if value := e.Getenv(name); value != "" {
			spec.Extra = append(spec.Extra, name+"="+s.redact(value))
		}
	}
	return nil
}

func (s *Session) addProxy(spec *sandbox.Spec, backend sandbox.Backend) error {
	secrets, err := s.engine.Secrets().List()
	if err != nil {
		return err
	}
	var authority *egress.Authority
	for _, secret := range secrets {
		authority, spec.Extra = s.engine.authority(), append(spec.Extra, secret.Name+"="+secret.Placeholder)
	}
	collect := egress.Bundle
	if backend.Paths(*spec).Image {
		collect = egress.ImageBundle
	}
	bundle, err := collect(s.engine.Getenv, authority)
	inside := ""
	if err == nil && bundle != nil {
		spec.Bundle, inside = spec.Dir+"-certificates", path.Join(backend.Paths(*spec).Bundle, "bundle.pem")
		wgetrc, wgetSettings := egress.Wgetrc(inside)
		err = errors.Join(os.MkdirAll(spec.Bundle, 0o755),
			os.WriteFile(filepath.Join(spec.Bundle, path.Base(inside)), bundle, 0o644),
			os.WriteFile(filepath.Join(spec.Bundle, path.Base(wgetrc)), wgetSettings, 0o644))
	}
	spec.Ports = append([]int{ProxyPort}, s.State.Forward...)
	spec.Extra = append(spec.Extra, egress.Env(fmt.Sprint("127.0.0.1:", ProxyPort), inside)...)
	return err
}

// relay serves a sandbox's connections until its guest is gone. It returns a
// function that ends them all, to be called after that.
func (s *Session) relay(b *box) (end func()) {
	e, forward := s.engine, s.State.Forward
	secrets, _ := e.Secrets().List() // a start has just read them
	admit := s.admitHost
	if b.only != nil || s.previewing {
		admit = admitOnly(b.only, s.policy())
	}
	proxy := e.proxy(egress.Config{
		Admit: admit, Secrets: secrets, Value: e.Secrets().Value, CA: e.authority(),
		Refused: func(action policy.Action, why string) {
			s.mu.Lock()
			defer s.mu.Unlock()
			_ = s.forbid(context.Background(), task.Act{Rule: action.Rule()}, why)
		},
	})
	return s.accept(b, proxy, func(ctx context.Context, port int, conn net.Conn) {
		if port == guest.CallPort {
			s.serveScript(ctx, b, conn)
		} else {
			s.forward(ctx, conn, port, slices.Contains(forward, port))
		}
	})
}

// accept hands a sandbox's connections to the proxy or, if they are for another port, to serve.
func (s *Session) accept(b *box, proxy *egress.Proxy, serve func(ctx context.Context, port int, conn net.Conn)) (end func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var all sync.WaitGroup
	all.Go(func() {
		defer b.lost.Store(true)
		slots := make(chan struct{}, maxConnections)
		for port, conn, err := b.Guest().Accept(); err == nil; port, conn, err = b.Guest().Accept() {
			if slots <- struct{}{}; s.Epoch != 0 {
				conn = fencedConn{conn, s.Owner}
			}
			all.Go(func() {
				defer func() { <-slots }()
				if port == ProxyPort {
					proxy.ServeConn(conn)
				} else {
					serve(ctx, port, conn)
				}
			})
		}
	})
	return func() {
		cancel()
		proxy.Close()
		all.Wait()
	}
}

// admitOnly is for a sandbox whose hosts have been approved beforehand.
func admitOnly(hosts []string, p policy.Policy) func(context.Context, policy.Action) (bool, error) {
	return func(_ context.Context, action policy.Action) (named bool, err error) {
		if verdict, rule := p.Decide(action); verdict == policy.Deny {
			return false, fmt.Errorf("%s is denied by the rule %s", action.Subject, rule)
		} else if verdict != policy.Allow && !action.Among(hosts) {
			return false, fmt.Errorf("%s is not among the hosts that this sandbox may reach: those that rules allow, and that a set-up declares", action.Subject)
		}
		return p.Names(action), nil
	}
}

// forward joins a connection to a port of the host, if the user has named that.
func (s *Session) forward(ctx context.Context, conn net.Conn, port int, named bool) {
	defer func() { _ = conn.Close() }()
	if !named {
		return
	}
	s.mu.Lock()
	rule := fmt.Sprint("port:", port)
	if !s.visits.admitted[rule] {
		s.visits.admitted[rule] = s.AppendDurably(ctx, task.Permitted{Act: task.Act{Rule: rule}, By: "--forward", Outside: true}) == nil
	}
	admitted := s.visits.admitted[rule]
	s.mu.Unlock()
	if admitted {
		_ = egress.Forward(ctx, conn, port) // the command sees the connection end
	}
}
