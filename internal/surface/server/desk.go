package server

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/config"
	"github.com/belay/belay/internal/surface/desk"
	"github.com/belay/belay/internal/surface/server/telemetry"
)

// staffDesk opens the surfaces that the server runs by itself, and sets them to work.
func (s *Server) staffDesk(ctx context.Context) (err error) {
	d := s.desk
	d.Host, d.Accounts, d.URL = s, s.team.Records, s.auth.url.String()
	if d.Settings, err = config.Load(s.owner.Client().Home(), os.Getenv); err != nil {
		return fmt.Errorf("%w: %w", belay.ErrInvalid, err)
	}
	surfaces := []func(context.Context) error{
		// Each may use those above it.
		s.openChat,
		s.openSchedules,
		s.openGitHub,
	}
	for _, open := range surfaces {
		if err := open(ctx); err != nil {
			return err
		}
	}
	d.Start()
	return nil
}

func (s *Server) deliveryRoutes() {
	route(s, ScopeRead, "GET /deliveries", "listDeliveries", "Messages from and to other services that wait or were refused, the newest first", s.listDeliveries,
		explained("An administrator gets everybody's. None has its content."))
}

// DeliveryList has entries of the ledger.
type DeliveryList struct {
	Entries []desk.Record `json:"entries" nullable:"false"`
}

func (s *Server) listDeliveries(ctx context.Context, c *Caller, in *struct {
	Limit int `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}) (l DeliveryList, err error) {
	whose := c.User
	if c.Can(ScopeAdmin) {
		whose = ""
	}
	l.Entries, err = s.desk.Undone(ctx, whose, in.Limit)
	return l, err
}

func (s *Server) ledgerMetrics(ctx context.Context) ([]*telemetry.Metric, error) {
	gauge := func(name, help string) *telemetry.Metric {
		return &telemetry.Metric{Name: "belay_ledger_" + name, Kind: "gauge", Help: help, Label: "kind"}
	}
	waiting := gauge("waiting", "Messages from and to other services that are not yet dealt with.")
	oldest := gauge("oldest_seconds", "How long the oldest of them has waited.")
	refused := gauge("refused", "Those that were refused for good in the last 30 days.")
	depths, err := s.desk.Depths(ctx)
	for _, n := range depths {
		if n.State == desk.Refused {
			refused.Add(n.Kind, float64(n.Count))
		} else {
			waiting.Add(n.Kind, float64(n.Count))
			oldest.Add(n.Kind, time.Since(n.Oldest).Seconds())
		}
	}
	return []*telemetry.Metric{waiting, oldest, refused}, err
}
