// Package partners holds our own server's exchange as readers see it: each day's figures,
// and the table of partners joined with the census. It reads from the store.
package partners

import (
	"context"
	"math"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/traffic"
)

// Reader answers the questions that the pages and the API ask about exchange.
// It is safe for concurrent use.
type Reader struct {
	store    *store.Store
	census   *census.Reader
	exchange map[stargazer.Side]exchangeCache
	partners *census.Cache[string, *traffic.Partners] // by the recent totals
}

// NewReader returns a reader that has read nothing yet.
func NewReader(db *store.Store, servers *census.Reader) *Reader {
	return &Reader{
		store: db, census: servers,
		exchange: map[stargazer.Side]exchangeCache{stargazer.Public: newExchangeCache(db), stargazer.Private: newExchangeCache(db)},
		partners: census.NewCache[string, *traffic.Partners](db.Revision, db.Clock().Steady, 1),
	}
}

// readPartners returns every partner as the database has it now.
func (r *Reader) readPartners(ctx context.Context) (*traffic.Partners, error) {
	now, err := r.store.Now(ctx)
	if err != nil {
		return nil, err
	}
	totals, err := r.store.RecentTotals(ctx, stargazer.DayOf(now))
	if err != nil {
		return nil, err
	}
	partners, err := r.partners.Get(ctx, totals, func(census.Entry[*traffic.Partners]) (*traffic.Partners, time.Duration, error) {
		partners, err := r.store.Partners(ctx)
		return partners, math.MaxInt64, err
	})
	if err != nil {
		return nil, err
	}
	return partners.AsOf(now), nil
}
