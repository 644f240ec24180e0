package web

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

const (
	daysKept = 8
	// changesChecked is how many changed servers are looked up before reading the day anew costs less.
	changesChecked = 200
	// restPerItem is how long an open day is kept for each of its accounts and
	// rows: many times what counting it took, so a quiet day is nearly live and
	// a busy one is seldom counted.
	restPerItem = time.Millisecond
)

// ledger reads days of exchange for one side, and keeps the latest few. The two
// sides never share one.
type ledger struct {
	store   *store.Store
	private bool
	failing *memo[[]stargazer.HostTraffic] // for the private side

	reading turn
	mu      sync.Mutex
	days    []*exchangeDay // the last used first
}

func newLedger(store *store.Store, private bool) *ledger {
	failing := newMemo(store, func(ctx context.Context, now time.Time) ([]stargazer.HostTraffic, error) {
		return store.FailingPartners(ctx, stargazer.DayOf(now).Plus(1-failingDays), failingRows)
	})
	return &ledger{store: store, private: private, failing: failing, reading: make(turn, 1)}
}

// exchangeDay is a day as one side may see it. It never changes.
type exchangeDay struct {
	stargazer.ExchangeDay           // without Servers, whose maps take four times the room of named
	Counted               bool      // if not, only Day is set
	named                 []traffic // the busiest first
	showsTypes            bool      // in rows, and not only in the total

	revision       int64
	readAt, expiry time.Time
	closed         []stargazer.ExchangeDay // its stored totals, if it is public and was closed
}

// newest is the last day that this side may see.
func (l *ledger) newest(now time.Time) stargazer.Day {
	if l.private {
		return stargazer.DayOf(now)
	}
	return stargazer.DayOf(now).Plus(-1)
}

func (l *ledger) day(ctx context.Context, date stargazer.Day, now time.Time) (*exchangeDay, error) {
	if kept, _, err := l.kept(ctx, date, now); kept != nil || err != nil {
		return kept, err
	}
	if err := l.reading.take(ctx); err != nil {
		return nil, err
	}
	defer l.reading.release()
	now, err := l.store.Now(ctx)
	if err != nil {
		return nil, err
	}
	kept, revision, err := l.kept(ctx, date, now) // the request ahead may have read it
	if kept != nil || err != nil {
		return kept, err
	}
	day, err := l.read(ctx, date, now, revision)
	if errors.Is(err, store.ErrNotFound) {
		return &exchangeDay{ExchangeDay: stargazer.ExchangeDay{Day: date}, named: []traffic{}, showsTypes: l.private}, nil
	}
	if err != nil {
		return nil, err
	}
	day.revision, day.readAt, day.expiry = revision, now, now.Add(l.lifetime(&day, now))
	l.mu.Lock()
	defer l.mu.Unlock()
	l.days = slices.DeleteFunc(l.days, func(d *exchangeDay) bool { return d.Day == date })
	l.days = append([]*exchangeDay{&day}, l.days[:min(len(l.days), daysKept-1)]...)
	return &day, nil
}

// read takes a closed, public day from its last reading if that is still true,
// since checking costs far less than reading thousands of rows.
func (l *ledger) read(ctx context.Context, date stargazer.Day, now time.Time, revision int64) (day exchangeDay, err error) {
	read := l.store.PrivateExchange
	if !l.private {
		read = l.store.PublicExchange
		if day.closed, err = l.store.ExchangeDays(ctx, date, min(date, l.newest(now))); err != nil {
			return day, err
		}
	}
	if last := l.lastRead(date); last != nil && len(day.closed) > 0 && last.revision <= revision && reflect.DeepEqual(last.closed, day.closed) {
		if same, err := l.namesTheSame(ctx, last); same || err != nil {
			return *last, err
		}
	}
	day.ExchangeDay, err = read(ctx, date)
	day.Counted, day.showsTypes, day.named = true, l.private, make([]traffic, len(day.Servers))
	for i, server := range day.Servers {
		day.named[i] = day.part(server, day.LowerBound)
	}
	day.Servers = nil
	slices.SortFunc(day.named, func(a, b traffic) int {
		return cmp.Or(cmp.Compare(b.Received.N+b.Sent.N, a.Received.N+a.Sent.N), cmp.Compare(a.Host, b.Host))
	})
	return day, err
}

func (l *ledger) lastRead(date stargazer.Day) *exchangeDay {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.IndexFunc(l.days, func(d *exchangeDay) bool { return d.Day == date }); i >= 0 {
		return l.days[i]
	}
	return nil
}

// namesTheSame reports whether no server has lost or gained its row since a day was read.
func (l *ledger) namesTheSame(ctx context.Context, day *exchangeDay) (bool, error) {
	var changed []stargazer.Host
	if err := l.store.Changes(ctx, day.revision, func(s stargazer.Server) { changed = append(changed, s.Host) }); err != nil || len(changed) > changesChecked {
		return false, err
	}
	for _, host := range changed {
		named, err := l.store.NamedOn(ctx, day.Day, host)
		if err != nil || named != slices.ContainsFunc(day.named, func(row traffic) bool { return row.Host == host }) {
			return false, err
		}
	}
	return true, nil
}

// lifetime ends for a finished day too: late counts and folding leave the
// revision as it is.
func (l *ledger) lifetime(day *exchangeDay, now time.Time) time.Duration {
	lifetime := l.store.Schedule().Pace
	if day.Day >= stargazer.DayOf(now) {
		lifetime = min(lifetime, time.Duration(day.Accounts+int64(len(day.named)))*restPerItem)
	}
	return max(lifetime, time.Second)
}

// kept returns a day that is still true, if there is one. Any change to a
// server may be an opt-out, so it ends them all; the one asked for stays for
// read to check.
func (l *ledger) kept(ctx context.Context, date stargazer.Day, now time.Time) (kept *exchangeDay, revision int64, err error) {
	if revision, err = l.store.Revision(ctx); err != nil {
		return nil, 0, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	ended := func(d *exchangeDay) bool {
		return d.revision != revision || !now.Before(d.expiry) || d.readAt.Sub(now) > time.Second // the clock was set back
	}
	l.days = slices.DeleteFunc(l.days, func(d *exchangeDay) bool { return ended(d) && (d.Day != date || len(d.closed) == 0) })
	if i := slices.IndexFunc(l.days, func(d *exchangeDay) bool { return d.Day == date && !ended(d) }); i >= 0 {
		kept = l.days[i]
		l.days = slices.Insert(slices.Delete(l.days, i, i+1), 0, kept)
	}
	return kept, revision, nil
}

// history returns the totals of the closed days that a chart shows: those up to
// yesterday or, if counting stopped long ago, up to the last that was counted.
func (l *ledger) history(ctx context.Context, now time.Time) ([]stargazer.ExchangeDay, error) {
	yesterday := stargazer.DayOf(now).Plus(-1)
	days, err := l.store.ExchangeDays(ctx, yesterday.Plus(1-chartDays), yesterday)
	if err == nil && len(days) == 0 {
		return l.store.ExchangeDays(ctx, "", yesterday)
	}
	return days, err
}
