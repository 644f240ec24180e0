package census

import (
	"context"
	"math"
	"time"

	"example.org/stargazer/stargazer"
)

// readPartners returns every partner as the database has it now. Callers share the list, and must not change it.
func (r *Reader) readPartners(ctx context.Context) (stargazer.Partners, error) {
	now, err := r.store.Now(ctx)
	if err != nil {
		return stargazer.Partners{}, err
	}
	totals, err := r.store.RecentTotals(ctx, stargazer.DayOf(now))
	if err != nil {
		return stargazer.Partners{}, err
	}
	partners, err := r.partners.Get(ctx, totals, func(Entry[*stargazer.Partners]) (*stargazer.Partners, time.Duration, error) {
		partners, err := r.store.Partners(ctx, false)
		return partners, math.MaxInt64, err
	})
	if err != nil {
		return stargazer.Partners{}, err
	}
	return stargazer.Partners{At: stargazer.Later(now, partners.At), List: partners.List, All: partners.All}, nil
}
