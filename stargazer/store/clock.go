package store

import (
	"context"
	"errors"
	"time"

	"example.org/stargazer/stargazer"
)

// Now returns the time by the database's clock, leaving out a jump that is not believed yet.
func (s *Store) Now(ctx context.Context) (time.Time, error) { return s.now(s.read(ctx)) }

// now asks no database once the store holds a belief.
func (s *Store) now(db conn) (time.Time, error) {
	if belief := s.belief.Load(); belief != nil {
		return belief.At(s.machine.Steady()).UTC().Truncate(time.Millisecond), nil
	}
	now, err := s.wall(db)
	return now.UTC().Truncate(time.Millisecond), err
}

// wall reads the database's clock as it is.
func (s *Store) wall(db conn) (now time.Time, err error) {
	if s.clockQuery == "" {
		return s.machine.Now(), nil
	}
	err = db.row(s.clockQuery).Scan(stamp{&now})
	return now, err
}

// Clock returns the time of a store that keeps time, as a clock that never waits for the database.
func (s *Store) Clock() stargazer.Clock { return believedClock{s.machine, s} }

type believedClock struct {
	stargazer.Clock
	store *Store
}

func (c believedClock) Now() time.Time {
	if belief := c.store.belief.Load(); belief != nil {
		return belief.At(c.Steady()).UTC()
	}
	return c.Clock.Now()
}

// follow reads the clocks and the stored belief, and returns what follows from them.
func (s *Store) follow(db conn) (next, stored stargazer.Belief, err error) {
	if err := db.row("SELECT belief FROM clock").Scan(asJSON(&stored)); err != nil {
		return next, stored, err
	}
	var own stargazer.Belief
	if held := s.belief.Load(); held != nil {
		own = *held
	}
	wall, err := s.wall(db)
	return stored.Follow(own, wall, s.machine.Steady()), stored, err
}

// startClock gives a new store its belief. A command takes the service's if it can
// tell how much time has passed since, and otherwise goes by the wall clock.
func (s *Store) startClock(ctx context.Context, keepsTime bool) error {
	if s.keepsTime = keepsTime; keepsTime {
		_, err := s.KeepTime(ctx)
		return err
	}
	belief, stored, err := s.follow(s.read(ctx))
	if err == nil && !stored.Time.IsZero() && !belief.Guessed {
		s.belief.Store(&belief)
	}
	return err
}

// readClock returns the time of a transaction.
func (t tx) readClock() (time.Time, error) {
	if !t.keepsTime {
		return t.Store.now(t.conn)
	}
	belief, stored, err := t.follow(t.conn)
	if err != nil {
		return time.Time{}, err
	}
	t.belief.Store(&belief) // It believes no new jump, so it holds even if the transaction fails.
	t.now = belief.Time.UTC().Truncate(time.Millisecond)
	if _, afterGap := stored.LikelyAt(stored.Steady); afterGap && belief.Offset < stored.Offset {
		err = t.redateDeliveries()
	}
	return t.now, errors.Join(err, t.saveBelief(belief))
}

// likelyNow is the time by which deliveries are dated.
func (t tx) likelyNow() time.Time {
	if likely, afterGap := t.LikelyNow(); afterGap {
		return likely
	}
	return t.now
}

func (t tx) saveBelief(belief stargazer.Belief) error {
	return t.exec("UPDATE clock SET belief = $1", asJSON(&belief))
}

func (s *Store) clockHoldsVisits() bool {
	belief := s.belief.Load()
	return s.keepsTime && belief.HoldsVisits(s.machine.Steady(), s.machine.Now())
}

func (s *Store) clockNeedsAdmin() bool {
	return s.keepsTime && s.belief.Load().NeedsAdmin(s.machine.Steady(), s.machine.Now())
}

// LikelyNow is stargazer.Belief.LikelyAt. It never waits for the database.
func (s *Store) LikelyNow() (likely time.Time, afterGap bool) {
	if belief := s.belief.Load(); belief != nil {
		return belief.LikelyAt(s.machine.Steady())
	}
	return likely, false
}

// ClockNews is what KeepTime found and did.
type ClockNews struct {
	Doubted  time.Duration // how far the clock is ahead of the time that we go by
	Believed time.Duration // the jump that was believed just now
	Rewound  bool          // times that lay in the future were taken back
}

// KeepTime believes a jump that has lasted, and mends what a wrong clock has left.
// A store that keeps time needs a call each minute.
func (s *Store) KeepTime(ctx context.Context) (news ClockNews, err error) {
	if !s.keepsTime {
		return news, nil
	}
	var settled stargazer.Belief
	err = s.write(ctx, "keep the time", func(t tx) (err error) {
		held := *s.belief.Load()
		settled = held.Settle()
		news.Doubted, news.Believed = settled.Offset, settled.Stepped-held.Stepped
		from := t.now
		t.now = settled.Time.UTC().Truncate(time.Millisecond)
		if news.Believed > 0 {
			err = t.leap(stargazer.Leap{From: from, To: t.now})
		}
		if err == nil && settled.Offset == 0 {
			news.Rewound, err = t.rewindIfMisdated()
		}
		if err != nil {
			return err
		}
		return t.saveBelief(settled)
	})
	if err != nil {
		return ClockNews{}, err
	}
	if news.Believed != 0 { // An empty write adopts the step, in turn with the other writers.
		err = s.write(ctx, "keep the time", func(tx) error { return nil })
	}
	return news, err
}
