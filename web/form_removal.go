package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/web/internal/request"
)

// maxUnvisitedRemovals is how many names under one domain may be removed that were
// never visited. Each leaves a row for good, and one wildcard record vouches for
// any number of them.
const maxUnvisitedRemovals = 50

// discreetRemovalTime is the least time that a removal takes where no server is
// named. Erasing a partner takes longer than noting an unknown name, and the
// difference would reveal who our partners are.
const discreetRemovalTime = time.Second

var errTooManyUnvisited = forbidden("we have never visited this name, and too many such names under its domain are removed already. Use robots.txt to keep us out instead")

func (s *side) requestRemoval(r *http.Request, host stargazer.Host) (notice, error) {
	if err := s.checkRecord(r, host); err != nil {
		return notice{}, err
	}
	if !s.shows.Census {
		return s.removeDiscreetly(r, host)
	}
	if err := s.remove(r, host); err != nil {
		return notice{}, err
	}
	message := fmt.Sprintf("We have removed %s. It is erased with its history, and will not be visited again.", host)
	along, err := s.config.Store.ForgottenWith(r.Context(), host)
	if len(along) > 0 {
		message += " The same goes for the server behind it, which had " + plural(int64(len(along)), "other name") + "."
	}
	return notice{http.StatusOK, message}, err
}

func (s *side) checkRecord(r *http.Request, host stargazer.Host) error {
	if s.config.AsksRemoval == nil {
		return forbidden("this observatory looks nothing up in DNS. Ask its admin to remove your server")
	}
	if err := s.admit(r, removalLimit); err != nil {
		return err
	}
	record := stargazer.OptOutLabel + "." + string(host)
	switch asks, err := s.config.AsksRemoval(r.Context(), host); {
	case err != nil:
		return request.Unavailable("the DNS look-up of "+record+" failed, so we cannot tell whether the record is there. Nothing was changed. Try again in a minute", time.Minute)
	case !asks:
		return forbidden(fmt.Sprintf("DNS has no TXT record %q at %s, so nothing was changed. Publish the record and try again. A new record can take some minutes to reach us",
			stargazer.OptOutValue, record))
	}
	return nil
}

// removeDiscreetly gives the same answer for a partner and for an unknown name,
// whether or not maxUnvisitedRemovals was reached.
func (s *side) removeDiscreetly(r *http.Request, host stargazer.Host) (notice, error) {
	done := time.After(s.removalTime)
	if err := s.remove(r, host); err != nil && !errors.Is(err, errTooManyUnvisited) {
		return notice{}, err
	}
	select {
	case <-done:
	case <-r.Context().Done():
	}
	return notice{http.StatusOK, fmt.Sprintf("We have removed whatever we held on %s, history included, and it will not be visited again. "+
		"Under one domain, we remember at most %d removed names that we had never met. For any more, use robots.txt to keep us out.", host, maxUnvisitedRemovals)}, nil
}

func (s *side) remove(r *http.Request, host stargazer.Host) error {
	// The record is there, so a client that leaves now is removed all the same.
	ctx := context.WithoutCancel(r.Context())
	if err := s.forget(ctx, host); err != nil {
		return err
	}
	if err := s.config.Store.Scrub(ctx); err != nil { // it is gone from every answer, and upkeep scrubs again
		request.LogFailure(s.config.Log, r, err)
	}
	return nil
}

func (s *side) forget(ctx context.Context, host stargazer.Host) error {
	s.removing.Lock()
	defer s.removing.Unlock()
	report, err := s.hostReport(ctx, host)
	if err != nil {
		return err
	}
	if report.Status == "" && report.Visit.Outcome == "" {
		if err := s.checkUnvisitedCap(ctx, host); err != nil {
			return err
		}
	}
	return s.config.Store.Forget(ctx, host)
}

// checkUnvisitedCap applies the cap to a name that was never visited. A partner is
// exempt only on a side whose answer does not reveal the exemption.
func (s *side) checkUnvisitedCap(ctx context.Context, host stargazer.Host) error {
	removed, err := s.config.Store.ForgottenStrangers(ctx, host.Domain())
	if err != nil || removed < maxUnvisitedRemovals {
		return err
	}
	if s.shows.Census {
		return errTooManyUnvisited
	}
	if queued, err := s.config.Store.Queued(ctx, host); err != nil || queued.Partner {
		return err
	}
	return errTooManyUnvisited
}
