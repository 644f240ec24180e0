package store

import (
	"context"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
)

// clock is the time that a store goes by.
type clock struct {
	machine stargazer.Clock
	trusted bool // see Config.TrustsClock

	mu    sync.Mutex
	watch stargazer.ClockWatch
	floor time.Time // with trusted, the latest stored time when the store was opened
}

func (c *clock) current() stargazer.ClockWatch {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.watch
}

// Now never waits for the database.
func (c *clock) Now() time.Time {
	if c.trusted {
		return stargazer.Later(c.machine.Now(), c.floor)
	}
	return c.current().Now(c.Steady()).UTC()
}

func (c *clock) Steady() time.Duration { return c.machine.Steady() }

func (c *clock) Sleep(ctx context.Context, d time.Duration) error { return c.machine.Sleep(ctx, d) }

// Clock returns the store's time as a clock that never waits for the database.
func (s *Store) Clock() stargazer.Clock { return s.clock }

// ClockState returns what was wrong with the clock when it was last read.
func (s *Store) ClockState() stargazer.ClockState { return s.clock.current().ClockState }

// Now returns the time by the database's clock. It stands still while that clock is not believed.
func (s *Store) Now(ctx context.Context) (time.Time, error) { return s.now(s.read(ctx)) }

func (s *Store) now(db conn) (time.Time, error) {
	if !s.clock.trusted {
		return s.clock.Now().Truncate(time.Millisecond), nil
	}
	wall, err := s.wall(db)
	return stargazer.Later(wall, s.clock.floor), err
}

// wall reads the database's clock as it is.
func (s *Store) wall(db conn) (now time.Time, err error) {
	if s.engine.ClockQuery == "" {
		return s.clock.machine.Now().UTC().Truncate(time.Millisecond), nil
	}
	err = db.Row(s.engine.ClockQuery).Scan(stamp{&now})
	return now, err
}

// readClock shows the watch a new reading, and returns the time. A caller that has
// the writers' lock also gives the latest stored time.
func (s *Store) readClock(db conn, stored *time.Time) (time.Time, error) {
	if s.clock.trusted {
		return s.now(db)
	}
	wall, err := s.wall(db)
	if err != nil {
		return wall, err
	}
	s.clock.mu.Lock()
	defer s.clock.mu.Unlock()
	steady := s.clock.Steady()
	if stored != nil {
		s.clock.watch = s.clock.watch.ReadBeside(*stored, wall, steady)
	} else {
		s.clock.watch = s.clock.watch.Read(wall, steady)
	}
	return s.clock.watch.Now(steady).Truncate(time.Millisecond), nil
}

// startClock takes the first reading.
func (s *Store) startClock(db conn) error {
	var latest time.Time
	if err := db.Row("SELECT latest_time FROM state").Scan(stamp{&latest}); err != nil {
		return err
	}
	s.clock.floor = latest
	_, err := s.readClock(db, &latest)
	return err
}

// begin returns the time of a transaction, and stores it as the latest. It also
// keeps this release from writing to a database that a newer one has upgraded.
func (t tx) begin() (now time.Time, err error) {
	var latest time.Time
	var format int
	if err := t.Row("SELECT latest_time, (SELECT max(version) FROM migrations) FROM state").Scan(stamp{&latest}, &format); err != nil {
		return now, err
	}
	if format != Format {
		return now, &FormatError{format}
	}
	if now, err = t.readClock(t.conn, &latest); err != nil || t.clock.trusted || !now.After(latest) {
		return now, err
	}
	return now, t.Exec("UPDATE state SET latest_time = $1", now.UnixMilli())
}

// notInFuture returns today in place of a day that a rewind has just made a future one.
func (t tx) notInFuture(day stargazer.Day) stargazer.Day {
	if !t.clock.trusted && day.Start().Sub(t.now) > stargazer.LongestStep {
		return stargazer.DayOf(t.now)
	}
	return day
}

// KeepTime reads the clock and stores the time. A service needs a call each minute,
// so that its next start can tell how long it was stopped.
func (s *Store) KeepTime(ctx context.Context) error {
	return s.write(ctx, "store the time", func(tx) error { return nil })
}
