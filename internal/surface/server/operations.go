package server

import (
	"context"
	"encoding/json"
	"net/http"
	"sync"
	"time"
)

func (s *Server) operationRoutes() {
	s.handle(public, "GET /healthz", func(w http.ResponseWriter, _ *http.Request, _ *Caller) error {
		_, err := w.Write([]byte("ok\n"))
		return err
	})
	s.handle(public, "GET /readyz", s.serveReadiness)
	s.handle(ScopeAdmin, "GET /metrics", s.serveMetrics)
	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(s.api.OpenAPI()) })
	s.handle(public, "GET /openapi.json", func(w http.ResponseWriter, _ *http.Request, _ *Caller) error {
		data, err := document()
		if err == nil {
			w.Header().Set("Content-Type", "application/json")
			_, _ = w.Write(data)
		}
		return err
	})
}

// serveReadiness says whether requests should be sent here. Unlike health, that depends on the database.
func (s *Server) serveReadiness(w http.ResponseWriter, r *http.Request, _ *Caller) error {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
	defer cancel()
	if s.stopping.Err() != nil {
		return errStopping
	} else if s.team.Ping(ctx) != nil {
		return refuse(http.StatusServiceUnavailable, "database", "the database does not answer")
	}
	_, err := w.Write([]byte("ok\n"))
	return err
}
