package desk

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"runtime/debug"
	"strconv"
	"time"
)

// The bounds of the wait between two tries, and of one that a service asks for.
const (
	firstWait    = 500 * time.Millisecond
	longestWait  = 5 * time.Minute
	longestAsked = 24 * time.Hour
)

type (
	refusal  struct{ error }
	doubt    struct{ error }
	deferral struct {
		error
		wait time.Duration
	}
)

func (e refusal) Unwrap() error  { return e.error }
func (e doubt) Unwrap() error    { return e.error }
func (e deferral) Unwrap() error { return e.error }

// Refuse marks an error as final: trying again would not help.
func Refuse(err error) error {
	if err == nil {
		return nil
	}
	return refusal{err}
}

// IsRefusal reports whether an error is final.
func IsRefusal(err error) bool { return errors.As(err, new(refusal)) }

// Unsure marks the error of a try that may have had its effect all the same.
func Unsure(err error) error {
	if err == nil {
		return nil
	}
	return doubt{err}
}

// RetryAfter marks an error with the time that has to pass before the next try.
func RetryAfter(wait time.Duration, err error) error {
	if err == nil {
		return nil
	}
	return deferral{err, wait}
}

func backOff(failures int, err error) time.Duration {
	wait := min(firstWait<<min(failures-1, 16), longestWait)
	wait -= rand.N(wait / 4) // so that lanes which failed together part
	asked, _ := errors.AsType[deferral](err)
	return max(wait, min(asked.wait, longestAsked))
}

// Outcome sorts the result of an HTTP request into success and the kinds of failure. It
// reads no body, and leaves the URL out of its error, as that may have a token in it.
func Outcome(resp *http.Response, err error) error {
	if u, ok := errors.AsType[*url.Error](err); ok {
		err = u.Err
	}
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return err
	} else if err != nil || resp.StatusCode < http.StatusBadRequest {
		return Unsure(err)
	}
	err = fmt.Errorf("the service answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	wait, asked := retryAfter(resp.Header.Get("Retry-After"))
	switch code := resp.StatusCode; {
	case code == http.StatusGatewayTimeout:
		return RetryAfter(wait, Unsure(err))
	case asked, code >= http.StatusInternalServerError, code == http.StatusTooManyRequests, code == http.StatusRequestTimeout,
		code == http.StatusUnauthorized: // the owner can mend a token
		return RetryAfter(wait, err)
	}
	return Refuse(err)
}

func retryAfter(header string) (time.Duration, bool) {
	if seconds, err := strconv.ParseFloat(header, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, longestAsked.Seconds()) * float64(time.Second)), true
	}
	at, err := http.ParseTime(header)
	return max(0, time.Until(at)), err == nil
}

// guarded keeps one stored entry from ending the server at each start.
func guarded(do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			debug.PrintStack()
			err = Refuse(fmt.Errorf("a fault in Belay: %v", p))
		}
	}()
	return do()
}
