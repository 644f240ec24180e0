// Package request holds what the pages and the API share when they answer a
// request: reading its parameters (params.go), keeping people's names out of what
// is repeated (typed.go), and refusing it (refusal.go, the place to start).
package request

import (
	"errors"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/stargazer"
)

// Handler answers a request, or returns an error without having written.
type Handler func(http.ResponseWriter, *http.Request) error

// Refusal is an error whose words are for the client. They never quote the
// request, which may name a person.
type Refusal struct {
	Status     int           `json:"-"`
	Message    string        `json:"error"`
	Parameter  string        `json:"parameter,omitempty"`
	RetryAfter time.Duration `json:"-"`

	Advice string `json:"-"` // what a page says in place of Message
	// These let a page ask for the parameter again. Handles and URLs are cut from them.
	Field  string     `json:"-"` // its label; empty if it cannot be asked for
	Typed  string     `json:"-"`
	Others url.Values `json:"-"`
}

// Sentences is the refusal as a page words it.
func (r *Refusal) Sentences() string {
	if r.Advice != "" {
		return r.Advice
	}
	return strings.ToUpper(r.Message[:1]) + strings.TrimSuffix(r.Message[1:], ".") + "."
}

func (r *Refusal) Error() string { return r.Message }

// BadParameter refuses a request with 400, and names the parameter at fault. The
// API gives the problem, and a page gives the advice.
func BadParameter(name, problem, advice string) *Refusal {
	return &Refusal{Status: http.StatusBadRequest, Message: name + ": " + problem, Parameter: name, Advice: advice}
}

// NotFound refuses a request with 404.
func NotFound(reason string) error { return &Refusal{Status: http.StatusNotFound, Message: reason} }

// Unavailable refuses a request with 503.
func Unavailable(reason string, retryAfter time.Duration) error {
	return &Refusal{Status: http.StatusServiceUnavailable, Message: reason, RetryAfter: retryAfter}
}

// RefusalFor returns what the client is told of an error, and sets Retry-After.
// An error that is no Refusal is logged, and the client learns nothing of it.
func RefusalFor(log *slog.Logger, w http.ResponseWriter, r *http.Request, err error) *Refusal {
	refused, ok := errors.AsType[*Refusal](err)
	if !ok {
		LogFailure(log, r, err)
		return &Refusal{Status: http.StatusInternalServerError, Message: "something failed on our side; try again later"}
	}
	if refused.RetryAfter > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(refused.RetryAfter.Seconds()))))
	}
	return refused
}

// LogFailure logs the route's pattern, since the URL may hold a handle. A
// client that went away is no failure.
func LogFailure(log *slog.Logger, r *http.Request, err error) {
	if r.Context().Err() == nil {
		log.Error("request failed", "route", chi.RouteContext(r.Context()).RoutePattern(), "error", err)
	}
}

// Send writes a whole answer.
func Send(w http.ResponseWriter, status int, contentType string, body []byte) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only when the client has left
}

// OutcomeWords says how a visit ended, on pages and in the reason why a name is not listed.
var OutcomeWords = map[stargazer.Outcome]string{
	stargazer.Described:       "described",
	stargazer.KeptOut:         "kept us out",
	stargazer.KeptOutByName:   "kept us out",
	stargazer.PointsElsewhere: "points to another name",
	stargazer.Ended:           "gone",
	stargazer.RobotsUnread:    "robots.txt unreadable",
	stargazer.NotAServer:      "no description offered",
	stargazer.Failed:          "no usable answer",
	stargazer.Unreachable:     "unreachable",
	stargazer.NoSuchName:      "no address in DNS",
	stargazer.BeyondReach:     "beyond the reach of our own network",
	stargazer.Interrupted:     "interrupted on our side",
}
