package web

import (
	"errors"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"
)

// handler answers a request, or returns an error without having written.
type handler func(http.ResponseWriter, *http.Request) error

// refusal is an error whose words are for the client. They never quote the
// request, which may name a person.
type refusal struct {
	Status    int    `json:"-"`
	Message   string `json:"error"`
	Parameter string `json:"parameter,omitempty"`

	retryAfter time.Duration
}

func (r *refusal) Error() string { return r.Message }

var (
	errBusy = &refusal{Status: http.StatusServiceUnavailable, Message: "too many past dates are being worked out; try again in a few seconds", retryAfter: 5 * time.Second}
	errOurs = &refusal{Status: http.StatusInternalServerError, Message: "something failed on our side; try again later"}
)

func badParameter(name, problem string) error {
	return &refusal{Status: http.StatusBadRequest, Message: name + ": " + problem, Parameter: name}
}

func notFound(reason string) error { return &refusal{Status: http.StatusNotFound, Message: reason} }

func noSuchRoute(http.ResponseWriter, *http.Request) error {
	return notFound("there is nothing at this address")
}

// api serves a handler whose errors are JSON.
func (s *Site) api(handle handler) http.HandlerFunc {
	return s.serve(handle, func(w http.ResponseWriter, _ *http.Request, refused *refusal) error {
		return writeJSON(w, refused.Status, refused)
	})
}

type errorPage struct {
	frame
	Message string
}

// page serves a handler whose errors are pages.
func (s *Site) page(handle handler) http.HandlerFunc {
	return s.serve(handle, func(w http.ResponseWriter, r *http.Request, refused *refusal) error {
		return s.views.render(w, refused.Status, "error", errorPage{s.frame(r, http.StatusText(refused.Status)), refused.Message})
	})
}

func (s *Site) serve(handle handler, refuse func(http.ResponseWriter, *http.Request, *refusal) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		err := handle(w, r)
		if err == nil {
			return
		}
		refused, ok := errors.AsType[*refusal](err)
		if !ok {
			s.logFailure(r, err)
			refused = errOurs
		}
		if refused.retryAfter > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(refused.retryAfter.Seconds()))))
		}
		if err := refuse(w, r, refused); err != nil {
			s.logFailure(r, err)
			http.Error(w, refused.Message, refused.Status)
		}
	}
}

// logFailure logs the route's pattern, since the URL may hold a handle. A
// client that went away is no failure.
func (s *Site) logFailure(r *http.Request, err error) {
	if r.Context().Err() == nil {
		s.config.Log.Error("request failed", "route", chi.RouteContext(r.Context()).RoutePattern(), "error", err)
	}
}
