package store

import (
	"context"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// Ping makes a small write, which a locked database or a full disk refuses.
func (s *Store) Ping(ctx context.Context) error {
	if format, err := s.read(ctx).StoredFormat(); err == nil && format > Format { // The write may fail in any way then.
		return &FormatError{format}
	}
	return s.write(ctx, "try a write", func(t tx) error { return t.Exec("UPDATE state SET pings = pings + 1") })
}

// Figures are bare counts for monitoring.
type Figures struct {
	Servers stargazer.Counts[stargazer.Status]
	traffic.Traffic
}

// Figures counts servers, and one day's traffic.
func (s *Store) Figures(ctx context.Context, day stargazer.Day) (f Figures, err error) {
	db := s.read(ctx)
	var status stargazer.Status
	var n int64
	err = db.Each([]any{&status, &n}, func() error { f.Servers.Add(status, n); return nil },
		"SELECT status, count(*) FROM servers WHERE first_seen IS NOT NULL OR status <> 'down' GROUP BY status")
	if err == nil {
		err = db.Row("SELECT traffic FROM exchange_days WHERE day = $1", day).Scan(asJSON(&f.Traffic))
	}
	return f, failed("count servers and traffic", unlessMissing(err))
}

// Traded reports whether any delivery came to our inbox since a day, and whether any was sent.
func (s *Store) Traded(ctx context.Context, since stargazer.Day) (received, sent bool, err error) {
	days, err := s.read(ctx).dayRows("day >= $1", since)
	for _, day := range days {
		received, sent = received || len(day.Received)+len(day.Refused) > 0, sent || len(day.Sent) > 0
	}
	return received, sent, failed("read the days of exchange", err)
}

// State differs after any change that a public page must show at once.
type State struct {
	revision, slots int64
	stalled         bool
	day             stargazer.Day
}

// Moment is the state of the data at a time.
type Moment struct {
	State
	Steady time.Duration // by the steady clock
}

// Moment reads the state, at the cost of one row.
func (s *Store) Moment(ctx context.Context) (m Moment, err error) {
	db := s.read(ctx)
	now, err := s.now(db)
	if err == nil {
		err = db.Row("SELECT revision, slots, stalled_since IS NOT NULL FROM state").Scan(&m.revision, &m.slots, &m.stalled)
	}
	m.Steady, m.day, m.stalled = s.clock.Steady(), stargazer.DayOf(now), m.stalled || s.ClockState().Held()
	return m, failed("read the state of the data", err)
}
