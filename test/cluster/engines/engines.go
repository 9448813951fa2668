//go:build cluster

// Package engines runs PostgreSQL, Temporal and an S3 server for tests, from the programs on the PATH.
package engines

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// Engine is one server. It has the same address and data after a restart.
type Engine struct {
	// Env tells tests where it is.
	Env map[string]string
	// Process is the one that runs now.
	Process *os.Process

	dir string
	as  *syscall.Credential
	// serve is its command, and probe one that succeeds once it is ready.
	serve, probe []string
	ended        chan struct{}
}

// Set is some engines, by name.
type Set map[string]*Engine

// The names of the engines.
const (
	Postgres = "postgres"
	Temporal = "temporal"
	S3       = "s3"
)

var recipes = map[string]func(*Engine) error{Postgres: (*Engine).postgres, Temporal: (*Engine).temporal, S3: (*Engine).s3}

// Open starts engines with no data, and names them in this process's environment.
func Open(names ...string) (Set, error) {
	var starting errgroup.Group
	set := Set{}
	for _, name := range names {
		e := &Engine{}
		set[name] = e
		starting.Go(func() (err error) {
			if recipes[name] == nil {
				return fmt.Errorf("there is no engine %q; use postgres, temporal or s3", name)
			} else if e.dir, err = os.MkdirTemp("", "belay-"+name+"-"); err != nil {
				return err
			} else if err := recipes[name](e); err != nil {
				return err
			}
			for variable, value := range e.Env {
				err = errors.Join(err, os.Setenv(variable, value))
			}
			return errors.Join(err, e.Start())
		})
	}
	if err := starting.Wait(); err != nil {
		set.Close()
		return nil, fmt.Errorf("%w\n`make test-cluster` installs the engines, and puts them on the PATH", err)
	}
	return set, nil
}

// Close ends the engines, and deletes their data.
func (s Set) Close() {
	for name, e := range s {
		if name == Postgres { // which has children to end
			e.Stop(syscall.SIGQUIT)
		}
		e.Stop(syscall.SIGKILL)
		_ = os.RemoveAll(e.dir)
	}
}

func (e *Engine) command(args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.SysProcAttr = e.dir, &syscall.SysProcAttr{Credential: e.as, Pdeathsig: syscall.SIGKILL}
	return cmd
}

// Start returns once the engine is ready. It does nothing to one that runs.
func (e *Engine) Start() error {
	if e.Process != nil {
		return nil
	}
	log, err := os.Create(filepath.Join(e.dir, "log"))
	if err != nil {
		return err
	}
	cmd, ended := e.command(e.serve...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	if err := errors.Join(cmd.Start(), log.Close()); err != nil {
		return err
	}
	e.Process, e.ended = cmd.Process, ended
	go func() { _ = cmd.Wait(); close(ended) }()
	for late := time.After(3 * time.Minute); ; {
		select {
		case <-time.After(250 * time.Millisecond):
			if e.command(e.probe...).Run() == nil {
				return nil
			}
			continue
		case <-ended:
		case <-late:
		}
		said, _ := os.ReadFile(log.Name())
		return fmt.Errorf("%s does not start: %s", e.serve[0], said[max(0, len(said)-2000):])
	}
}

// Stop returns once a signal has ended the engine.
func (e *Engine) Stop(signal syscall.Signal) {
	if e.Process != nil {
		_ = e.Process.Signal(signal) // it may have ended already
		<-e.ended
		e.Process = nil
	}
}

func (e *Engine) postgres() error {
	if os.Geteuid() == 0 { // which PostgreSQL refuses to be
		const nobody = 65534
		e.as = &syscall.Credential{Uid: nobody, Gid: nobody}
		if err := os.Chown(e.dir, nobody, nobody); err != nil {
			return err
		}
	}
	e.Env = map[string]string{"BELAY_TEST_DATABASE_URL": "postgres:///postgres?user=belay&host=" + e.dir}
	e.serve = []string{"postgres", "-D", "data", "-k", e.dir, "--listen_addresses=", "--max_connections=500", "--shared_preload_libraries=pg_stat_statements"}
	e.probe = []string{"pg_isready", "--host", e.dir, "--username", "belay", "--dbname", "postgres"}
	if said, err := e.command(strings.Fields("initdb --no-sync --auth trust --username belay --encoding UTF8 --locale C -D data")...).CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w: %s", err, said)
	}
	return nil
}

func (e *Engine) temporal() error {
	at := port()
	e.Env = map[string]string{"BELAY_TEST_TEMPORAL_ADDRESS": "127.0.0.1:" + at}
	e.serve = strings.Fields("temporal server start-dev --headless --log-level error --db-filename db --sqlite-pragma journal_mode=wal --ip 127.0.0.1 --port " + at)
	e.probe = strings.Fields("temporal operator namespace describe --namespace default --address 127.0.0.1:" + at)
	return nil
}

func (e *Engine) s3() error {
	const key, secret = "belay", "only-for-tests"
	at := port()
	e.Env = map[string]string{"BELAY_TEST_BLOB_URL": "s3://belay?endpoint=http://127.0.0.1:" + at, "AWS_ACCESS_KEY_ID": key, "AWS_SECRET_ACCESS_KEY": secret}
	e.serve = strings.Fields("weed server -dir . -ip 127.0.0.1 -ip.bind 127.0.0.1 -master.telemetry=false -master.raftHashicorp -master.volumeSizeLimitMB 256 " +
		"-volume.max 0 -volume.preStopSeconds 0 -s3 -s3.port.iceberg 0 -s3.port " + at)
	for _, flag := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		e.serve = append(e.serve, "-"+flag, port())
	}
	// The bucket is made unless it is there, and has to take an object.
	bucket := "http://127.0.0.1:" + at + "/belay"
	e.probe = []string{"curl", "-sf", "--noproxy", "*", "-X", "PUT", "-d", "", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", key + ":" + secret, bucket, bucket + "/probe"}
	return nil
}

var given sync.Map

// port picks a free one below those that Linux hands out, so that no connection has it after a restart.
func port() string {
	for {
		port := fmt.Sprint(10_000 + rand.IntN(20_000))
		if _, twice := given.LoadOrStore(port, true); twice {
			continue
		} else if l, err := net.Listen("tcp", "127.0.0.1:"+port); err == nil && l.Close() == nil {
			return port
		}
	}
}
