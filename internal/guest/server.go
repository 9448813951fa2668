package guest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"

	"github.com/hashicorp/yamux"

	"github.com/belay/belay/internal/guest/files"
	"github.com/belay/belay/internal/guest/limit"
	"github.com/belay/belay/internal/tree"
)

// Config is what a guest's commands get to see, in the guest's own paths.
type Config struct {
	Project string
	Dir     string // the working folder
	Home    string
	Spool   string // where long output is kept
	Env     []string
	Clan    Clan
	// Ports are those of the guest's loopback whose connections go to the owner.
	Ports  []int
	Limits limit.Plan
	// Copy is the project's folder in Platform.Store, if it has no overlay.
	Copy string
	// Links maps paths in the home to the folders that they are to lead to.
	Links map[string]string
}

// Volumes is where back ends mount named volumes.
const Volumes = "/mnt/volumes"

// Clan is a random number that tells a guest's commands from all other
// processes. A guest that shares the host's processes needs one.
type Clan uint32

// Platform is what a back end adds to a guest.
type Platform struct {
	// Changes is where the task's writes to the project land: the upper layer
	// of an overlay, or else the project itself. Home is the task's own part of
	// the home, without what is mounted in it.
	Changes, Home *os.Root
	Overlay       bool
	// Store holds the folders that the host pushes and pulls.
	Store *os.Root
	// Calls, if set, is a Unix socket whose connections go to the owner. Commands find it at CallsAt.
	Calls   net.Listener
	CallsAt string
	// Refresh, if set, makes the user's latest edits visible.
	Refresh func() error
	// Start and Wait, if set, stand in for the methods of a command.
	Start, Wait func(*exec.Cmd) error
	// Transcript, if set, is where the running call's output outlives the guest.
	Transcript *os.File
	// Thread, if set, was made for Config.Limits, and Start forks from it.
	Thread *limit.Thread
	Site   limit.Site
}

// Server is a guest.
type Server struct {
	config   Config
	platform Platform
	project  *os.Root
	folder   fs.FileInfo // the project's, at the start
	shells   *shells
	tracker  *tracker
	views    views
	lines    lines
	programs programs

	ownership *ownership
	results   results
}

// NewServer prepares a guest.
func NewServer(config Config, platform Platform) (*Server, error) {
	if platform.Thread == nil {
		platform.Thread = limit.NewThread(config.Limits)
	}
	if platform.Start == nil {
		platform.Start = func(cmd *exec.Cmd) error { return platform.Thread.Do(cmd.Start) }
		platform.Wait = (*exec.Cmd).Wait
	}
	project, err := os.OpenRoot(config.Project)
	if err != nil {
		return nil, err
	}
	folder, err := os.Lstat(config.Project)
	if err := errors.Join(err, link(config)); err != nil {
		return nil, err
	}
	if platform.Calls != nil {
		config.Env = append(config.Env, "BELAY_SOCKET="+platform.CallsAt)
	}
	shells, err := newShells(config, platform)
	s := &Server{config: config, platform: platform, project: project, folder: folder, shells: shells, tracker: newTracker(project, platform), ownership: newOwnership()}
	s.programs.all = map[string]*program{}
	for _, port := range config.Ports {
		err = errors.Join(err, s.relayPort(port))
	}
	if platform.Calls != nil {
		go s.relay(platform.Calls, CallPort)
	}
	return s, err
}

// Serve answers the connections of a listener until that is closed.
func (s *Server) Serve(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		s.ServeConn(conn)
	}
}

// ServeConn begins to answer a connection. The channel is closed when that has ended.
func (s *Server) ServeConn(conn io.ReadWriteCloser) <-chan struct{} {
	mux, _ := yamux.Server(conn, muxConfig(conn)) // only a wrong configuration fails
	connected, hangUp := context.WithCancel(context.Background())
	go func() {
		defer hangUp()
		for stream, err := mux.AcceptStream(); err == nil; stream, err = mux.AcceptStream() {
			go s.serve(connected, mux, stream)
		}
	}()
	return connected.Done()
}

// Close kills every command.
func (s *Server) Close() { s.shells.close() }

func (s *Server) serve(connected context.Context, mux *yamux.Session, stream io.ReadWriteCloser) {
	defer func() { _ = stream.Close() }()
	w := newWire(stream)
	var req request
	err := w.receive(&req)
	switch {
	case err != nil:
	case req.Dial != 0:
		err = s.dial(w, stream, req.Dial)
	case req.Socket != "":
		err = dialSocket(w, stream, req.Socket)
	case req.Program != nil:
		err = s.join(w, stream, *req.Program)
	default:
		err = s.handle(connected, mux, w, req)
	}
	if err != nil {
		_ = w.finish(err) // if this fails too, nobody is left to tell
	}
}

func (s *Server) handle(connected context.Context, mux *yamux.Session, w *wire, req request) error {
	switch {
	case req.Claim != nil:
		if !s.ownership.claim(mux, *req.Claim) {
			return mux.Close()
		}
		return w.send(claimed{protocol, s.tracker.fallBack(req.Claim.Committed)})
	case req.Quit:
		defer s.ownership.end()
		s.Close()
		s.shells.transcript.erase()
		return w.send(struct{}{})
	case req.Owned:
		owner, _ := s.ownership.current()
		return w.send(owner != nil && !owner.IsClosed())
	case req.HangUp != "":
		s.lines.named(req.HangUp).hangUp()
		return w.send(struct{}{})
	case req.EndProgram != "":
		return w.send(s.programs.end(req.EndProgram))
	case req.Memo != nil:
		return w.send(s.programs.remember(*req.Memo))
	case req.Ports:
		return w.send(s.ports())
	case req.Enforcement:
		return w.send(s.shells.watchdog.Enforcement())
	case req.Scan != nil && s.replaced():
		return mux.Close() // the next guest salvages what is there now
	case req.Scan != nil:
		defer s.shells.refillNow()
		return w.finish(s.tracker.scan(*req.Scan, w.putTouch))
	case req.Push != nil && s.platform.Store != nil:
		return reply(w)(struct{}{}, s.follow(w, *req.Push))
	case req.Pull != "" && s.platform.Store != nil:
		return s.lead(connected, w, req.Pull)
	case req.Point != nil:
		return reply(w)(s.point(*req.Point))
	case req.Pack != nil:
		return w.finish(s.pack(*req.Pack, w.putTouch))
	}
	if s.platform.Refresh != nil {
		if err := s.platform.Refresh(); err != nil {
			return err
		}
	}
	switch {
	case req.Terminal != nil:
		return s.terminal(connected, w, req.Name, *req.Terminal)
	case req.Restore != nil:
		return reply(w)(struct{}{}, s.restore(w, *req.Restore))
	case req.Put != "":
		return reply(w)(struct{}{}, s.put(w, req.Put))
	case req.Unpack:
		return reply(w)(struct{}{}, s.unpack(w))
	}

	// The host sends nothing more, except when it gives up. A keyed request
	// goes on if the host just goes away.
	if req.Key != "" {
		r := s.results.once(req.Key, func(ctx context.Context) (any, error) { return s.call(ctx, req) })
		go func() {
			if _, err := w.r.ReadByte(); err == nil {
				r.giveUp()
			}
		}()
		<-r.done
		return reply(w)(r.value, r.err)
	}
	ctx, cancel := context.WithCancel(connected)
	go func() {
		_, _ = w.r.ReadByte()
		cancel()
	}()
	return reply(w)(s.call(ctx, req))
}

// replaced reports whether a command has moved or removed the very folder of a copy.
func (s *Server) replaced() bool {
	if s.platform.Overlay {
		return false
	}
	now, err := os.Lstat(s.config.Project)
	return tree.Absent(err) || err == nil && !os.SameFile(now, s.folder)
}

// call runs a command or a file tool.
func (s *Server) call(ctx context.Context, req request) (any, error) {
	tools := files.Tools{Dir: s.config.Dir, Root: s.config.Project, Excludes: s.tracker.baseExcludes()}
	switch {
	case req.Run != nil:
		return s.shells.run(ctx, *req.Run, req.Key)
	case req.Attend != nil:
		return s.shells.attend(ctx, *req.Attend)
	case req.Read != nil:
		return s.views.note(tools.Read(ctx, *req.Read))
	case req.Write != nil:
		if err := s.checkUnseenEdits(req.Write.Path); err != nil {
			return nil, err
		}
		return tools.Write(ctx, *req.Write)
	case req.Edit != nil:
		return tools.Edit(ctx, *req.Edit)
	case req.Search != nil:
		return tools.Search(ctx, *req.Search)
	}
	return nil, errors.New("unknown request")
}

func reply(w *wire) func(any, error) error {
	return func(v any, err error) error {
		if err != nil {
			return err
		}
		return w.send(v)
	}
}
