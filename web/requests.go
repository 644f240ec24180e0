package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// notice is the answer to a form.
type notice struct {
	Status  int
	Message string
}

func (n notice) Refused() bool { return n.Status >= http.StatusBadRequest }

// request serves a form that names a host. A browser gets the operators' page
// with the answer on it, and any other client one line of text.
func (s *Site) request(act func(*http.Request, stargazer.Host) (notice, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		host, unread := s.postedHost(w, r)
		tell := func(n notice) error {
			if strings.Contains(r.Header.Get("Accept"), "text/html") {
				return s.showOperators(w, r, operatorsPage{Notice: n}, host)
			}
			send(w, n.Status, "text/plain; charset=utf-8", []byte(n.Message+"\n"))
			return nil
		}
		s.serve(func(_ http.ResponseWriter, r *http.Request) error {
			if unread != nil {
				return unread
			}
			done, err := act(r, host)
			if err != nil {
				return err
			}
			return tell(done)
		}, func(_ http.ResponseWriter, _ *http.Request, refused *refusal) error {
			return tell(notice{refused.Status, refused.Message})
		})(w, r)
	}
}

// visitBar returns why no visit may be requested for a server, or nothing.
func (s *Site) visitBar(server serverView) string {
	switch {
	case s.config.PublicURL == "":
		return "this observatory makes no visits, so none can be requested"
	case !s.config.Crawl && !server.Listed():
		return "the crawler is off, so a visit can be requested only for a server that is listed"
	}
	return ""
}

// strangersWaiting is how many names under one domain may be requested at once
// without being known as servers. More follow as fast as the crawler may try
// them, or made-up names would fill the lane for years.
const strangersWaiting = 20

func (s *Site) requestVisit(r *http.Request, host stargazer.Host) (notice, error) {
	if err := s.admit(r, visitLimit); err != nil {
		return notice{}, err
	}
	ctx, schedule := r.Context(), s.config.Store.Schedule()
	standing, err := s.standingOf(ctx, host)
	if err != nil {
		return notice{}, err
	}
	if standing.VisitBar != "" {
		return notice{}, forbidden(standing.VisitBar)
	}
	if standing.Status == "" && !standing.Requested {
		strangers := claim{"strangers " + host.Domain(), rate{strangersWaiting, schedule.Revisit / stargazer.MissesPerDomain}}
		if err := s.allow(r, "too many names under this domain are waiting for a visit", strangers); err != nil {
			return notice{}, err
		}
	}
	if err := s.config.Store.RequestVisit(ctx, host); errors.Is(err, store.ErrTooManyRequests) {
		return notice{}, tooMany(err.Error(), time.Hour)
	} else if err != nil {
		return notice{}, err
	}
	turn := "it waits only for its turn"
	switch {
	case standing.Status == stargazer.OptedOut:
		turn = "we will read robots.txt again, at least " + exactly(schedule.Revisit) + " after any earlier visit, unless the server was removed on request"
	case !standing.Earliest.IsZero():
		turn = "it will not start before " + standing.Earliest.UTC().Format(time.RFC3339)
	}
	return notice{http.StatusAccepted, fmt.Sprintf("a visit to %s is requested; %s", host, turn)}, nil
}

func (s *Site) requestRemoval(r *http.Request, host stargazer.Host) (notice, error) {
	if s.config.AsksRemoval == nil {
		return notice{}, forbidden("this observatory looks nothing up in DNS; ask its admin")
	}
	if err := s.admit(r, removalLimit); err != nil {
		return notice{}, err
	}
	record := stargazer.OptOutLabel + "." + string(host)
	switch asks, err := s.config.AsksRemoval(r.Context(), host); {
	case err != nil:
		return notice{}, &refusal{
			Status: http.StatusServiceUnavailable, retryAfter: time.Minute,
			Message: "the DNS look-up of " + record + " failed, so we cannot tell whether the record is there; nothing was changed, so try again in a minute",
		}
	case !asks:
		return notice{}, forbidden(fmt.Sprintf("DNS has no TXT record %q at %s, so nothing was changed; a new record can take some minutes to reach us",
			stargazer.OptOutValue, record))
	}
	// The record is there, so a client that leaves now is removed all the same.
	ctx := context.WithoutCancel(r.Context())
	if err := s.forget(ctx, host); err != nil {
		return notice{}, err
	}
	if err := s.config.Store.Scrub(ctx); err != nil { // it is gone from every answer, and upkeep scrubs again
		s.logFailure(r, err)
	}
	return notice{http.StatusOK, fmt.Sprintf("removed: %s is erased, history too, and will not be visited again", host)}, nil
}

// strangersRemoved is how many names under one domain may be removed that were
// never visited. Each leaves a row for good, and one wildcard record vouches for
// any number of them.
const strangersRemoved = 50

func (s *Site) forget(ctx context.Context, host stargazer.Host) error {
	s.forms.removing.Lock()
	defer s.forms.removing.Unlock()
	standing, err := s.standingOf(ctx, host)
	if err != nil {
		return err
	}
	if standing.Status == "" && standing.Visit.Outcome == "" {
		removed, err := s.config.Store.ForgottenStrangers(ctx, host.Domain())
		if err != nil {
			return err
		}
		if removed >= strangersRemoved {
			return forbidden("we have never visited this name, and too many such names under its domain are removed already; robots.txt keeps us out all the same")
		}
	}
	return s.config.Store.Forget(ctx, host)
}
