package census

import (
	"context"
	"maps"
	"math"
	"time"

	"golang.org/x/sync/semaphore"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// partnerCache holds the latest reading of the partners, on which the next one builds.
type partnerCache struct {
	lock    *semaphore.Weighted
	reading store.PartnerReading
}

// Partners returns every partner as the database has it now, for the private side.
// Only today's Accounts may be a few minutes old. Callers share the list, and must not change it.
func (r *Reader) Partners(ctx context.Context) (*stargazer.Partners, error) {
	return r.readPartners(ctx, true)
}

func (r *Reader) readPartners(ctx context.Context, withAccounts bool) (*stargazer.Partners, error) {
	if err := r.partners.lock.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.partners.lock.Release(1)
	reading, err := r.store.Partners(ctx, r.partners.reading, withAccounts)
	if err != nil {
		return nil, err
	}
	r.partners.reading = reading
	return &reading.Partners, nil
}

// unlistedNames are the names that have a status but no place in the census. An
// alias leads to its original, and a server that opted out to nothing.
type unlistedNames map[stargazer.Host]stargazer.Host

func (r *Reader) unlistedNames(ctx context.Context) (unlistedNames, error) {
	return r.unlisted.Get(ctx, struct{}{}, func(previous Entry[unlistedNames]) (unlistedNames, time.Duration, error) {
		names, shared := previous.Value, true
		err := r.store.Changes(ctx, previous.Revision, func(s stargazer.Server) {
			unlisted := s.Status == stargazer.OptedOut || s.Status == stargazer.Alias
			if original, held := names[s.Host]; held == unlisted && original == s.AliasOf {
				return
			}
			if shared {
				names, shared = unlistedNames{}, false
				maps.Copy(names, previous.Value)
			}
			if delete(names, s.Host); unlisted {
				names[s.Host] = s.AliasOf
			}
		})
		return names, math.MaxInt64, err
	})
}
