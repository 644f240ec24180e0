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

func TestAfterTheMachineWasOffTheOldKeyGoesAtTheStart(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		stopped, r := stargazer.DayOf(db.Clock.Now()), newRig(t, db)
		r.startKeepingTime()
		r.count(from("a.test", "one"))
		db.Clock.Advance(48 * time.Hour)
		db.Clock.Reboot()
		if r.startKeepingTime(); r.hasKeyOf(stopped) {
			t.Error("the old key is kept")
		}
		r.count(from("a.test", "two"), from("a.test", "three"))
		r.keepTimeFor(stargazer.GapProbation)
		r.count(from("a.test", "two"))
		before, after := r.day(stopped), r.day(stopped.Plus(2))
		if before.Received.Sum() != 1 || before.Accounts != 1 || after.Received.Sum() != 3 || after.Accounts != 2 || before.LowerBound || after.LowerBound {
			t.Errorf("before the stop: %+v; after it: %+v", before, after)
		}
	})
}

func TestAClockThatIsAheadAtBootLosesNoDeliveryAndLeavesNoFalseTime(t *testing.T) {
	for _, ahead := range []time.Duration{time.Hour, 24 * time.Hour, 365 * 24 * time.Hour} {
		storetest.Each(t, func(t *testing.T, db *storetest.DB) {
			today, r := stargazer.DayOf(db.Clock.Now()), newRig(t, db)
			r.startKeepingTime()
			r.count(from("a.test", "one"))
			db.Clock.Jump(ahead)
			db.Clock.Reboot()
			r.startKeepingTime()
			r.keepTimeFor(time.Minute)
			r.count(from("b.test", "four"))
			db.Clock.Jump(-ahead)
			r.count(from("c.test", "five")) // It is dated before the store has seen the correction.
			for range 3 {
				r.count(from("a.test", "one"), from("a.test", "two"), from("a.test", "three"))
			}
			day, keyLost := r.day(today), ahead > time.Hour
			if want := map[bool]int64{true: 3, false: 5}[keyLost]; day.Received.Sum() != 12 || len(day.Servers) != 3 || day.Accounts != want || day.LowerBound != keyLost {
				t.Errorf("%s ahead: %+v", ahead, day)
			}
			var days, digests int
			var lastSeen, partnerUntil int64
			raw := r.Raw()
			r.Must(errors.Join(raw.QueryRowContext(t.Context(), `SELECT count(*), max(digests), (SELECT max(last_received) FROM partners),
				(SELECT max(partner_until) FROM hosts) FROM exchange_days`).Scan(&days, &digests, &lastSeen, &partnerUntil), raw.Close()))
			if days != 1 || digests > 5 || lastSeen > db.Clock.Now().UnixMilli() || partnerUntil != stargazer.PartnerUntil(today).UnixMilli() {
				t.Errorf("%s ahead: %d days, %d digests, received at %s, partners until %s", ahead, days, digests, time.UnixMilli(lastSeen), time.UnixMilli(partnerUntil))
			}
		})
	}
}
