package server

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/belay/belay/internal/surface/github"
)

func (s *Server) openGitHub(ctx context.Context) (err error) {
	s.github, err = github.Open(ctx, s.desk, s.owner.Client())
	return err
}

func (s *Server) gitHubRoutes() {
	s.handle(public, "POST "+github.Path, func(w http.ResponseWriter, r *http.Request, _ *Caller) error {
		if s.github == nil {
			return refuse(http.StatusNotFound, "not_found", "this server takes no webhooks; list github.repositories in its settings, and start it again")
		} else if r.ContentLength > github.MaxPayload {
			return &http.MaxBytesError{Limit: github.MaxPayload}
		}
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, github.MaxPayload))
		if err != nil {
			return err
		}
		outcome, err := s.github.Receive(r.Context(), r.Header.Get("X-Github-Event"), r.Header.Get("X-Hub-Signature-256"), body)
		if errors.Is(err, github.ErrSignature) {
			return refuse(http.StatusForbidden, "signature", "%v", err)
		} else if err == nil {
			_, _ = io.WriteString(w, outcome+"\n") // GitHub shows it with the delivery
		}
		return err
	})
}
