package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"example.org/stargazer/stargazer"
)

// strangersRemoved is how many names under one domain may be removed that were
// never visited. Each leaves a row for good, and one wildcard record vouches for
// any number of them.
const strangersRemoved = 50

// discreetRemovalTime is the least time that a removal takes where no server is
// named. Erasing a partner is slower than noting a stranger.
const discreetRemovalTime = time.Second

var errTooManyStrangers = forbidden("we have never visited this name, and too many such names under its domain are removed already; robots.txt keeps us out all the same")

func (s *Site) requestRemoval(r *http.Request, host stargazer.Host) (notice, error) {
	if err := s.checkRecord(r, host); err != nil {
		return notice{}, err
	}
	if !s.shows.Census {
		return s.removeDiscreetly(r, host)
	}
	if err := s.remove(r, host); err != nil {
		return notice{}, err
	}
	message := fmt.Sprintf("removed: %s is erased, history too, and will not be visited again", host)
	along, err := s.config.Store.ForgottenWith(r.Context(), host)
	if len(along) > 0 {
		message += "; the same goes for the server behind it, under " + plural(int64(len(along)), "other name")
	}
	return notice{http.StatusOK, message}, err
}

func (s *Site) checkRecord(r *http.Request, host stargazer.Host) error {
	if s.config.AsksRemoval == nil {
		return forbidden("this observatory looks nothing up in DNS; ask its admin")
	}
	if err := s.admit(r, removalLimit); err != nil {
		return err
	}
	record := stargazer.OptOutLabel + "." + string(host)
	switch asks, err := s.config.AsksRemoval(r.Context(), host); {
	case err != nil:
		return &refusal{
			Status: http.StatusServiceUnavailable, retryAfter: time.Minute,
			Message: "the DNS look-up of " + record + " failed, so we cannot tell whether the record is there; nothing was changed, so try again in a minute",
		}
	case !asks:
		return forbidden(fmt.Sprintf("DNS has no TXT record %q at %s, so nothing was changed; a new record can take some minutes to reach us",
			stargazer.OptOutValue, record))
	}
	return nil
}

// removeDiscreetly gives one answer, which is true of a partner and of a
// stranger, below the cap on strangers and above it.
func (s *Site) removeDiscreetly(r *http.Request, host stargazer.Host) (notice, error) {
	done := time.After(s.forms.removalTime)
	if err := s.remove(r, host); err != nil && !errors.Is(err, errTooManyStrangers) {
		return notice{}, err
	}
	select {
	case <-done:
	case <-r.Context().Done():
	}
	return notice{http.StatusOK, fmt.Sprintf("removed: whatever we held on %s is erased, history too, and it will not be visited again. "+
		"Of names that we never met, we remember only the first %d removed under one domain; robots.txt keeps us out of any more", host, strangersRemoved)}, nil
}

func (s *Site) remove(r *http.Request, host stargazer.Host) error {
	// The record is there, so a client that leaves now is removed all the same.
	ctx := context.WithoutCancel(r.Context())
	if err := s.forget(ctx, host); err != nil {
		return err
	}
	if err := s.config.Store.Scrub(ctx); err != nil { // it is gone from every answer, and upkeep scrubs again
		s.logFailure(r, err)
	}
	return nil
}

func (s *Site) forget(ctx context.Context, host stargazer.Host) error {
	s.forms.removing.Lock()
	defer s.forms.removing.Unlock()
	standing, err := s.standingOf(ctx, host)
	if err != nil {
		return err
	}
	if standing.Status == "" && standing.Visit.Outcome == "" {
		if err := s.admitStranger(ctx, host); err != nil {
			return err
		}
	}
	return s.config.Store.Forget(ctx, host)
}

// admitStranger applies the cap to a name that was never visited. A partner is
// exempt only where the answer does not show it.
func (s *Site) admitStranger(ctx context.Context, host stargazer.Host) error {
	removed, err := s.config.Store.ForgottenStrangers(ctx, host.Domain())
	if err != nil || removed < strangersRemoved {
		return err
	}
	if s.shows.Census {
		return errTooManyStrangers
	}
	if partner, err := s.config.Store.IsPartner(ctx, host); err != nil || partner {
		return err
	}
	return errTooManyStrangers
}
