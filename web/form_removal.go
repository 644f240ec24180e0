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

func (s *side) requestRemoval(r *http.Request, host stargazer.Host) (formAnswer, error) {
	if err := s.checkRecord(r, host); err != nil {
		return formAnswer{}, err
	}
	if !s.shows.Census {
		return s.removeDiscreetly(r, host)
	}
	removal, err := s.remove(r, host)
	return formAnswer{http.StatusOK, removalWords(host, removal)}, err
}

// removalWords says what was erased and what was not. It names only servers that were listed.
func removalWords(host stargazer.Host, r store.Removal) string {
	words := fmt.Sprintf("We have removed %s. It is erased with its history, and will not be visited again.", host)
	if !r.WasListed {
		words = fmt.Sprintf("We have removed the name %s, and will not visit it. No server was listed under exactly this name, and whatever we held on it is erased.", host)
	}
	if len(r.Unlisted) > 0 {
		words += " The server behind it is erased too, with its history: " + someOf(r.Unlisted) + "."
	} else if len(r.Along) > 0 {
		words += " The same goes for " + plural(int64(len(r.Along)), "other name") + " that belonged to it."
	}
	if len(r.StillListed) > 0 {
		words += fmt.Sprintf(" Not removed, and still listed and visited: %s. We cannot tell that the same people run those names. For one that is yours, %s.",
			someOf(r.StillListed), removeByOwnName(r.StillListed[0]))
	} else if !r.WasListed && len(r.Unlisted) == 0 {
		words += " If your server is listed under another name, it is not removed. In that case, " + removeByOwnName("SERVER") + "."
	}
	return words
}

func removeByOwnName(server stargazer.Host) string {
	return fmt.Sprintf("publish the record at the server's own name, as in %s.%s, and send this form with that name", stargazer.OptOutLabel, server)
}

// someOf lists the first few hosts, since a hosting domain has hundreds.
func someOf(hosts []stargazer.Host) string {
	const most = 10
	var names []string
	for _, host := range hosts[:min(len(hosts), most)] {
		names = append(names, string(host))
	}
	if len(hosts) > most {
		names = append(names, "and "+plural(int64(len(hosts)-most), "other"))
	}
	return strings.Join(names, ", ")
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
func (s *side) removeDiscreetly(r *http.Request, host stargazer.Host) (formAnswer, error) {
	done := time.After(s.removalTime)
	if _, err := s.remove(r, host); err != nil && !errors.Is(err, errTooManyUnvisited) {
		return formAnswer{}, err
	}
	select {
	case <-done:
	case <-r.Context().Done():
	}
	return formAnswer{http.StatusOK, fmt.Sprintf("We have removed whatever we held on %s, history included, and it will not be visited again. "+
		"If your server runs under another name, it is removed too only if it had told us that its accounts are at this one. To be sure, %s. "+
		"Under one domain, we remember at most %d removed names that we had never met. For any more, use robots.txt to keep us out.", host, removeByOwnName("SERVER"), maxUnvisitedRemovals)}, nil
}

func (s *side) remove(r *http.Request, host stargazer.Host) (store.Removal, error) {
	// The record is there, so a client that leaves now is removed all the same.
	ctx := context.WithoutCancel(r.Context())
	s.removing.Lock()
	defer s.removing.Unlock()
	report, err := s.hostReport(ctx, host)
	if err == nil && report.Status == "" && report.Visit.Outcome == "" {
		err = s.checkUnvisitedCap(ctx, host)
	}
	if err != nil {
		return store.Removal{}, err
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
	if partner, err := s.config.Store.IsPartner(ctx, host); err != nil || partner {
		return err
	}
	return errTooManyUnvisited
}
