package server

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/belay/belay"
	"github.com/belay/belay/internal/store"
	"github.com/belay/belay/internal/surface/account"
)

// Problem is the body of every error, as in RFC 9457.
type Problem struct {
	Status int    `json:"status"`
	Title  string `json:"title"`
	Code   string `json:"code" doc:"The kind of error, for programs."`
	Detail string `json:"detail" doc:"Its cause and its cure, for people."`
	// Delivery has the details of an apply that changed nothing.
	Delivery *belay.Delivery `json:"delivery,omitempty"`
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus implements huma.StatusError.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType implements huma.ContentTypeFilter.
func (*Problem) ContentType(string) string { return "application/problem+json" }

// refuse makes an error that the caller is told as it is.
func refuse(status int, code, format string, args ...any) *Problem {
	return &Problem{Status: status, Title: http.StatusText(status), Code: code, Detail: fmt.Sprintf(format, args...)}
}

func invalid(format string, args ...any) *Problem {
	return refuse(http.StatusUnprocessableEntity, "invalid", format, args...)
}

var errStopping = errors.New("the server is stopping; try again when it is back")

// classify returns the problem that an error stands for, or nil if it is a fault of the server.
func classify(err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	} else if _, ok := errors.AsType[belay.Conflicts](err); ok {
		return refuse(http.StatusConflict, "conflicts", "%v", err)
	} else if large, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return refuse(http.StatusRequestEntityTooLarge, "too_large", "the body has more than the %d bytes that there is room for", large.Limit)
	}
	for _, kind := range []struct {
		err    error
		status int
		code   string
	}{
		{store.ErrUnavailable, http.StatusServiceUnavailable, "unavailable"},
		{belay.ErrNotFound, http.StatusNotFound, "not_found"},
		{belay.ErrNoSchedule, http.StatusNotFound, "not_found"},
		{belay.ErrNoSecret, http.StatusNotFound, "not_found"},
		{belay.ErrNoProfile, http.StatusNotFound, "not_found"},
		{belay.ErrService, http.StatusBadGateway, "service"},
		{account.ErrNotFound, http.StatusNotFound, "not_found"},
		{account.ErrTooMany, http.StatusTooManyRequests, "too_many"},
		{belay.ErrPolicy, http.StatusForbidden, "policy"},
		{belay.ErrNoFile, http.StatusNotFound, "no_file"},
		{belay.ErrWanted, http.StatusConflict, "gave_way"},
		{belay.ErrOffLimits, http.StatusForbidden, "folder"},
		{belay.ErrKeyReused, http.StatusUnprocessableEntity, "key_reused"},
		{belay.ErrSubagent, http.StatusConflict, "subagent"},
		{belay.ErrElsewhere, http.StatusConflict, "elsewhere"},
		{belay.ErrBusy, http.StatusConflict, "busy"},
		{belay.ErrUnapplied, http.StatusConflict, "unapplied"},
		{belay.ErrNeedsConsent, http.StatusConflict, "needs_consent"},
		{belay.ErrCheckFailed, http.StatusConflict, "check_failed"},
		{belay.ErrNotApplied, http.StatusConflict, "not_applied"},
		{belay.ErrStale, http.StatusConflict, "stale"},
		{belay.ErrDiskFull, http.StatusInsufficientStorage, "disk_full"},
		{belay.ErrInvalid, http.StatusUnprocessableEntity, "invalid"},
		{errStopping, http.StatusServiceUnavailable, "stopping"},
		{context.Canceled, http.StatusRequestTimeout, "abandoned"},
	} {
		if errors.Is(err, kind.err) {
			return refuse(kind.status, kind.code, "%v", err)
		}
	}
	return nil
}

// problem is the one place where errors become statuses.
func (s *Server) problem(r *http.Request, c *Caller, err error) *Problem {
	if p := classify(err); p != nil {
		return p
	}
	s.log.Error("a request failed", "route", r.Pattern, "error", err)
	if !c.Can(ScopeAdmin) {
		err = errors.New("that failed on the server, whose log says why")
	}
	return refuse(http.StatusInternalServerError, "failed", "%v", err)
}

// fail answers with an error, unless that is nil.
func (s *Server) fail(w http.ResponseWriter, r *http.Request, c *Caller, err error) {
	if err == nil {
		return
	}
	p := s.problem(r, c, err)
	if p.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.Header().Set("Content-Type", p.ContentType(""))
	w.WriteHeader(p.Status)
	_ = json.NewEncoder(w).Encode(p) // if this fails, the caller has left
}

// malformed is what huma makes of a request that does not fit its route. It
// names places and never values, which may be keys.
func malformed(status int, message string, errs ...error) huma.StatusError {
	var details []string
	for _, err := range errs[:min(len(errs), 10)] {
		if d, ok := errors.AsType[*huma.ErrorDetail](err); ok {
			details = append(details, d.Location+": "+d.Message)
		} else if err != nil {
			details = append(details, err.Error())
		}
	}
	if len(details) > 0 {
		message = strings.Join(details, "; ")
	}
	code := "invalid"
	if status == http.StatusRequestEntityTooLarge {
		code = "too_large"
	}
	return refuse(status, code, "%.1000s", message)
}
