package kubernetes

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/belay/belay/internal/cluster/kubernetes/pod"
	"github.com/belay/belay/internal/guest"
	"github.com/belay/belay/internal/sandbox/contained"
)

// errGone is guest.ErrLost, for a pod that has ended or does not answer.
var errGone = fmt.Errorf("%w with its pod", guest.ErrLost)

// hail says hello to a pod's guest until that answers, and returns the bridge. Time without an API server does not count against the pod.
func (a *api) hail(ctx context.Context, name string, hello pod.Hello, patience time.Duration) (io.ReadWriteCloser, pod.Answer, error) {
	for began, deadline := time.Now(), time.Now().Add(patience); ; {
		conn, answer, err := a.hailOnce(ctx, name, hello)
		_, heard := errors.AsType[pod.Refusal](err)
		if err == nil || heard && !errors.Is(err, pod.ErrAgain) || refused(err, http.StatusForbidden) && !a.passing(err) {
			return conn, answer, err
		}
		asked := time.Now()
		p, errGet := a.get(ctx, name)
		if deadline = deadline.Add(time.Since(asked)); errGet != nil {
			return nil, answer, errGet
		} else if p.over() || time.Now().After(deadline) {
			return nil, answer, fmt.Errorf("%w %s: %w", errGone, name, err)
		} else if err := pause(ctx, began); err != nil {
			return nil, answer, err
		}
	}
}

func (a *api) hailOnce(ctx context.Context, name string, hello pod.Hello) (_ io.ReadWriteCloser, answer pod.Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := a.exec(ctx, name, pod.Bridge)
	if err != nil {
		return nil, answer, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err = contained.Say(conn, hello); err == nil {
		answer, err = contained.Hear[pod.Answer](bytewise{conn})
	}
	if answer.Refusal != "" {
		err = answer.Refusal
	}
	if err != nil {
		_ = conn.Close()
		return nil, answer, err
	}
	return conn, answer, nil
}

// bytewise keeps a buffer from taking the frames that follow a line.
type bytewise struct{ io.Reader }

func (b bytewise) Read(p []byte) (int, error) { return b.Reader.Read(p[:min(len(p), 1)]) }

// ask is hail for an answer alone.
func (a *api) ask(ctx context.Context, name string, hello pod.Hello) (pod.Answer, error) {
	conn, answer, err := a.hail(ctx, name, hello, patience)
	if err == nil {
		_ = conn.Close()
	}
	return answer, err
}

// line is the host's end of a link to one run of a pod's guest.
type line struct {
	*pod.Link
	pod, run string
}

// Close waits until the guest knows, as this process may be about to end.
func (l *line) Close() error {
	defer l.Settle()
	return l.Link.Close()
}

// connect opens a link, and finds it a new carrier whenever one breaks.
func (a *api) connect(ctx context.Context, name string, verb pod.Verb, epoch int64) (*line, error) {
	id := rand.Text()
	conn, answer, err := a.hail(ctx, name, pod.Hello{Verb: verb, Epoch: epoch, Link: id}, patience)
	if err != nil {
		return nil, err
	}
	link := pod.NewLink()
	broken := link.Carry(conn)
	go func() {
		defer func() { _ = link.Close() }()
		for <-broken; !link.Closed(); <-link.Carry(conn) {
			if conn, _, err = a.hail(context.WithoutCancel(ctx), name, pod.Hello{Verb: pod.Resume, Link: id}, pod.Grace); err != nil {
				return
			}
		}
	}()
	return &line{link, name, answer.Run}, nil
}
