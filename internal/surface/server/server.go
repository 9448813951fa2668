// Package server is Belay's HTTP API, and serves the workbench.
package server

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/chat"
	"github.com/belay/belay/internal/surface/desk"
	"github.com/belay/belay/internal/surface/github"
	"github.com/belay/belay/internal/surface/server/telemetry"
)

// Options say how a Server is set up.
type Options struct {
	// Belay opens the owner's home.
	Belay belay.Options
	// Token is the owner's. Without one, the server keeps one of its own.
	Token string
	// URL is where users reach the server, if not at the address that it listens on.
	URL string
	// Rate is how many requests a user may make in a second, if not DefaultRate.
	Rate    float64
	Version string
	Log     *slog.Logger
	// Worker, if set, makes it one of the workers of Belay.Fleet.
	Worker *Worker
}

// Server answers requests, and runs the tasks of its homes.
type Server struct {
	opts   Options
	log    *slog.Logger
	mux    *http.ServeMux
	api    huma.API
	auth   auth
	team   team
	crew   crew
	desk   *desk.Desk
	chat   *chat.Chat
	owner  *Home
	github *github.Surface // nil unless it takes webhooks
	// stopping ends when the server begins to shut down, and streams end with it.
	stopping context.Context

	users, strangers limiter
	meters           meters
	tracer           *telemetry.Tracer
	passes           passes

	mu    sync.Mutex
	homes map[string]*Home // by user
}

// routes registers all that the server answers. It opens nothing, so that OpenAPI can call it.
func (s *Server) routes() {
	s.mux = http.NewServeMux()
	s.api = newAPI(s.mux, s.opts.Version)
	s.authRoutes()
	s.taskRoutes()
	s.steerRoutes()
	s.changeRoutes()
	s.eventRoutes()
	s.inboxRoutes()
	s.uploadRoutes()
	s.copyRoutes()
	s.exportRoutes()
	s.attemptRoutes()
	s.projectRoutes()
	s.modelRoutes()
	s.settingRoutes()
	s.skillRoutes()
	s.mcpRoutes()
	s.memoryRoutes()
	s.secretRoutes()
	s.usageRoutes()
	s.outputRoutes()
	s.fileRoutes()
	s.terminalRoutes()
	s.actionRoutes()
	s.portRoutes()
	s.scheduleRoutes()
	s.deliveryRoutes()
	s.chatRoutes()
	s.gitHubRoutes()
	s.operationRoutes()
	s.mux.HandleFunc("/", s.fallback)
	finishSchemas(s.api.OpenAPI().Components.Schemas)
}

// patience is how long requests get to end, once the server shuts down.
const patience = 10 * time.Second

// Serve answers requests until the context ends. Then it pauses the running
// tasks, which go on when it is started again. ready is given the sign-in link.
func Serve(ctx context.Context, l net.Listener, opts Options, ready func(url, link string)) (err error) {
	opts.Rate, opts.Belay.Site = cmp.Or(opts.Rate, DefaultRate), cmp.Or[belay.Site](opts.Belay.Site, store.Local{})
	s := &Server{opts: opts, log: cmp.Or(opts.Log, slog.Default()), stopping: ctx, homes: map[string]*Home{}}
	s.crew.draining = make(chan struct{})
	s.routes()
	s.meters = newMeters()
	if s.tracer, err = telemetry.NewTracer(os.Getenv, opts.Version, s.log); err != nil {
		s.log.Warn("no traces are sent", "error", err)
	}
	defer s.tracer.Close()
	defer func() { err = errors.Join(err, s.desk.Close(), s.closeHomes(), s.team.close()) }()
	if err := s.openTeam(ctx); err != nil {
		return err
	}
	if s.desk, err = desk.OpenAt(ctx, opts.Belay.Site, s.team.dir, s.log); err != nil {
		return err
	}
	if s.owner, err = s.home(ctx, Owner, s.opts.Belay, nil); err != nil {
		return err
	}
	if err := s.openAuth(ctx, l.Addr()); err != nil {
		return err
	}
	link, err := s.gather(ctx, l.Addr())
	if err != nil {
		return err
	}
	if opts.Worker == nil {
		if err := s.staffDesk(ctx); err != nil {
			return err
		}
	}
	var leading sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	defer func() { stop(); leading.Wait() }()
	leading.Go(func() { s.lead(ctx) })
	leading.Go(func() { s.heed(ctx) })
	web := &http.Server{
		Handler: revocable(s.observed(s)), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	defer s.advertise(l.Addr())()
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(l) }()
	ready(s.auth.url.String(), link)
	if opts.Worker != nil {
		err = s.work(ctx)
	}
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.log.Info("stopping")
	wait, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	if web.Shutdown(wait) != nil {
		err = errors.Join(err, web.Close())
	}
	return err
}

// ServeHTTP implements http.Handler.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin") // see fromOurPage
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
	if !s.answers(r) {
		http.NotFound(w, r)
		return
	} else if s.show(w, r) {
		return
	} else if err := s.checkSite(r); err != nil {
		s.fail(w, r, nil, err)
		return
	}
	s.mux.ServeHTTP(w, r)
}
