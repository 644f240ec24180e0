package store

import (
	"context"
	"time"

	"example.org/stargazer/stargazer"
)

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
		err = db.row("SELECT revision, slots, stalled_since IS NOT NULL FROM state").Scan(&m.revision, &m.slots, &m.stalled)
	}
	m.Steady, m.day, m.stalled = s.clock.Steady(), stargazer.DayOf(now), m.stalled || s.ClockState().Held()
	return m, failed("read the state of the data", err)
}
