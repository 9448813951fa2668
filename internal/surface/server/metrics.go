package server

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"runtime/metrics"
	"slices"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/ghapi"
	"github.com/belay/belay/internal/surface/server/telemetry"
)

// meters count what has happened since the server started.
type meters struct {
	runs, tokens, cost, starts, hibernations, wakes, requests *telemetry.Metric
}

func newMeters() meters {
	counter := func(name, help, label string, values ...string) *telemetry.Metric {
		m := &telemetry.Metric{Name: "belay_" + name + "_total", Kind: "counter", Help: help, Label: label}
		for _, value := range values {
			m.Add(value, 0)
		}
		return m
	}
	return meters{
		runs: &telemetry.Metric{
			Name: "belay_task_duration_seconds", Kind: "histogram", Help: "How long tasks ran until they stopped, by the state that they stopped in.",
			Label: "state", Bounds: []float64{1, 5, 15, 60, 300, 900, 3600, 4 * 3600, 24 * 3600},
		},
		tokens:       counter("tokens", "Tokens that tasks have used. Input includes cached_input.", "kind", "input", "cached_input", "output"),
		cost:         counter("cost_usd", "The price of those whose price is known.", "", ""),
		starts:       counter("sandbox_starts", "Sandboxes that were started, for tasks and for checks.", "sandbox"),
		hibernations: counter("hibernations", "Tasks that gave their sandbox up to wait.", "", ""),
		wakes:        counter("wakes", "Tasks that went on after a stop.", "", ""),
		requests:     counter("http_requests", "Requests that were answered.", "status"),
	}
}

func (m meters) spend(u belay.Usage) {
	m.tokens.Add("input", float64(u.Input))
	m.tokens.Add("cached_input", float64(u.CachedInput))
	m.tokens.Add("output", float64(u.Output))
	m.cost.Add("", orZero(u.Cost))
}

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request, _ *Caller) error {
	peak := &telemetry.Metric{Name: "belay_peak_memory_bytes", Kind: "gauge", Help: "The most that the server has had resident, without its sandboxes."}
	peak.Add("", telemetry.PeakMemory())
	goroutines := &telemetry.Metric{Name: "go_goroutines", Kind: "gauge", Help: "Goroutines that exist."}
	goroutines.Add("", float64(runtime.NumGoroutine()))
	heap, live := &telemetry.Metric{Name: "go_gc_heap_live_bytes", Kind: "gauge", Help: "What the last garbage collection found in use."}, []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	heap.Add("", float64(live[0].Value.Uint64()))
	shared, err := s.sharedMetrics(r.Context())
	if err != nil {
		return err
	}
	quota := &telemetry.Metric{Name: "belay_github_quota_remaining", Kind: "gauge", Help: "Requests that GitHub had left for a credential when it was last used.", Label: "credential"}
	for name, left := range ghapi.Remaining() {
		quota.Add(name, float64(left))
	}
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	m := s.meters
	for _, metric := range append([]*telemetry.Metric{m.runs, m.tokens, m.cost, m.starts, m.hibernations, m.wakes, peak, goroutines, heap, quota, m.requests}, shared...) {
		_, _ = fmt.Fprint(w, metric)
	}
	return nil
}

// sharedMetrics describe what all processes have in common. Only the one that leads gives them, so that a sum over all is right.
func (s *Server) sharedMetrics(ctx context.Context) ([]*telemetry.Metric, error) {
	if s.clustered() && !s.crew.leads.Load() {
		return nil, nil
	}
	tasks := &telemetry.Metric{Name: "belay_tasks", Kind: "gauge", Help: "The tasks of all users, but for subagents.", Label: "state"}
	for _, state := range append([]belay.Status{"queued"}, states...) {
		tasks.Add(string(state), 0)
	}
	s.mu.Lock()
	homes := slices.Collect(maps.Values(s.homes))
	s.mu.Unlock()
	for _, h := range homes {
		list, _ := h.Client().Tasks(ctx) // one that cannot be read has no state
		for _, t := range list {
			if t.Queued {
				t.State = "queued"
			}
			tasks.Add(string(t.State), 1)
		}
	}
	ledger, err := s.ledgerMetrics(ctx)
	return append(ledger, tasks), err
}
