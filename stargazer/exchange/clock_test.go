package exchange_test

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// startKeepingTime starts the store and the counter anew, as serve does.
func (r *rig) startKeepingTime() {
	r.Config.KeepsTime = true
	r.Reopen()
	var err error
	r.counter, err = exchange.NewCounter(exchange.Config{Store: r.Store, Clock: r.Store.Clock(), KeyDir: r.keys, Log: slog.New(slog.DiscardHandler)})
	r.Must(err)
	r.flush()
}

func (r *rig) keepTimeFor(d time.Duration) {
	for range d/time.Minute + 1 {
		_, err := r.KeepTime(r.t.Context())
		r.Must(err)
		r.flush()
		r.Clock.Advance(time.Minute)
	}
}

func (r *rig) hasKeyOf(day stargazer.Day) bool {
	_, err := os.Stat(filepath.Join(r.keys, string(day)+".key"))
	return err == nil
}

func TestAShortJumpClosesNoDayAndMidnightStillDoes(t *testing.T) {
	for _, jump := range []time.Duration{time.Hour, 365 * 24 * time.Hour} {
		storetest.Each(t, func(t *testing.T, db *storetest.DB) {
			today := stargazer.DayOf(db.Clock.Now())
			midnight := today.Plus(1).Start()
			db.Clock.Set(midnight.Add(-53 * time.Minute))
			r := newRig(t, db)
			r.startKeepingTime()
			r.count(from("a.test", "one"))
			db.Clock.Jump(jump)
			r.count(from("a.test", "two"))
			r.startKeepingTime()
			r.keepTimeFor(5 * time.Minute)
			db.Clock.Jump(-jump)
			r.count(from("a.test", "one"), from("a.test", "three"))
			if _, err := r.PrivateExchange(t.Context(), stargazer.DayOf(db.Clock.Now().Add(jump))); !errors.Is(err, store.ErrNotFound) {
				t.Errorf("the day that the clock showed: %v", err)
			}
			db.Clock.Jump(-jump) // Midnight comes on time even while the clock is in doubt.
			db.Clock.Advance(47 * time.Minute)
			r.flush()
			if day := r.day(today); day.Accounts != 3 || day.LowerBound || r.hasKeyOf(today) {
				t.Errorf("key kept: %t; %+v", r.hasKeyOf(today), day)
			}
		})
	}
}

func TestADayThatAWrongClockClosedIsMarked(t *testing.T) {
	const year = 365 * 24 * time.Hour
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		today, r := stargazer.DayOf(db.Clock.Now()), newRig(t, db)
		r.startKeepingTime()
		r.count(from("a.test", "one"))
		db.Clock.Jump(year)
		r.keepTimeFor(stargazer.ClockProbation)
		wrong := stargazer.DayOf(db.Clock.Now())
		r.count(from("a.test", "two"))
		db.Clock.Jump(-year)
		r.keepTimeFor(stargazer.ClockProbation)
		if _, err := r.PrivateExchange(t.Context(), wrong); !errors.Is(err, store.ErrNotFound) || r.hasKeyOf(wrong) || !r.day(today).LowerBound {
			t.Errorf("the wrong day: %v, key kept: %t; today: %+v", err, r.hasKeyOf(wrong), r.day(today))
		}
	})
}
