package partners

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/semaphore"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/store"
)

const (
	daysKept = 8
	// lifetimePerItem is how long an unfinished day is kept for each of its accounts
	// and rows. That is many times what counting it took, so a quiet day is nearly
	// live and a busy one is seldom counted.
	lifetimePerItem = time.Millisecond
)

// exchangeCache holds the days of one side, and reads one day at a time.
type exchangeCache struct {
	days    *census.Cache[stargazer.Day, ExchangeDay]
	reading *semaphore.Weighted
}

func newExchangeCache(db *store.Store) exchangeCache {
	return exchangeCache{census.NewCache[stargazer.Day, ExchangeDay](db.Revision, db.Clock().Steady, daysKept), semaphore.NewWeighted(1)}
}

// Exchange returns a day as a side may see it. An empty date is the side's last day.
func (r *Reader) Exchange(ctx context.Context, side stargazer.Side, date stargazer.Day, now time.Time) (ExchangeDay, error) {
	date, cache := cmp.Or(date, side.LastDay(now)), r.exchange[side]
	unfinished := date >= stargazer.DayOf(now)
	day, err := cache.days.Get(ctx, date, func(census.Entry[ExchangeDay]) (ExchangeDay, time.Duration, error) {
		if err := cache.reading.Acquire(ctx, 1); err != nil {
			return ExchangeDay{}, 0, err
		}
		defer cache.reading.Release(1)
		read := r.store.PublicExchange
		if side == stargazer.Private {
			read = r.store.PrivateExchange
		}
		stored, err := read(ctx, date)
		day := exchangeDayOf(stored, side, now)
		// A finished day expires too: counts that arrive late, and the merging of
		// old rows into others, do not change the revision.
		lifetime := r.store.Schedule().MaxLag()
		if unfinished {
			items := day.Total.Accounts.N + int64(len(day.Servers))
			lifetime = max(min(lifetime, time.Duration(items)*lifetimePerItem), time.Second)
		}
		if errors.Is(err, store.ErrNotFound) {
			return uncountedDay(date, side), 0, nil
		}
		return day, lifetime, err
	})
	day.Unfinished = unfinished
	return day, err
}

// RecentExchange returns the totals of up to that many closed days, oldest first.
// The last element is always a whole day: the given one, or, if nothing was
// counted on that, the last that was counted, however long ago.
func (r *Reader) RecentExchange(ctx context.Context, side stargazer.Side, last stargazer.Day, count int, now time.Time) (days []ExchangeDay, err error) {
	lastClosed := min(stargazer.Public.LastDay(now), last)
	totals := r.store.ExchangeDays
	if side == stargazer.Private {
		totals = r.store.PrivateExchangeDays
	}
	closed, err := totals(ctx, lastClosed.Plus(1-count), lastClosed)
	if err == nil && len(closed) == 0 {
		closed, err = totals(ctx, "", lastClosed)
	}
	if err != nil {
		return nil, err
	}
	latest, err := r.Exchange(ctx, side, last, now)
	if err == nil && !latest.Counted && len(closed) > 0 {
		latest, err = r.Exchange(ctx, side, closed[len(closed)-1].Day, now)
	}
	for _, day := range closed[max(len(closed)-count, 0):] {
		if day.Day != latest.Day {
			days = append(days, exchangeDayOf(day, side, now))
		}
	}
	return append(days, latest), err
}
