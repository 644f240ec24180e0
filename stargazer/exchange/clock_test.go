package exchange_test

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"math/rand/v2"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

const aDay, aYear = 24 * time.Hour, 365 * 24 * time.Hour

// boot starts the store and the counter anew, as serve does.
func (r *rig) boot() {
	r.StartAsService()
	var err error
	r.counter, err = exchange.NewCounter(exchange.Config{Store: r.Store, Clock: r.Store.Clock(), KeyDir: r.keys, Log: slog.New(slog.DiscardHandler)})
	r.Must(err)
	r.flush()
}

// runFor does the service's upkeep now, and again after d.
func (r *rig) runFor(d time.Duration) {
	for _, wait := range []time.Duration{0, d} {
		r.Clock.Advance(wait)
		r.Must(errors.Join(r.KeepTime(r.t.Context()), r.Tidy(r.t.Context())))
		r.flush()
	}
}

func (r *rig) hasKeyOf(day stargazer.Day) bool {
	_, err := os.Stat(filepath.Join(r.keys, string(day)+".key"))
	return err == nil
}

func (r *rig) isMisdated(day stargazer.Day) bool { return r.day(day).Uptime.Partial(0).Yes }

func TestAShortJumpClosesNoDay(t *testing.T) {
	for _, jump := range []time.Duration{time.Hour, aYear} {
		storetest.Each(t, func(t *testing.T, db *storetest.DB) {
			today := stargazer.DayOf(db.Clock.Now())
			db.Clock.Set(today.Plus(1).Start().Add(-53 * time.Minute))
			r := newRig(t, db)
			r.boot()
			r.count(from("a.test", "one"))
			db.Clock.Jump(jump)
			r.count(from("a.test", "two"))
			r.boot()
			r.runFor(time.Minute)
			db.Clock.Jump(-jump)
			r.count(from("a.test", "one"), from("a.test", "three"))
			if _, err := r.PrivateExchange(t.Context(), stargazer.DayOf(db.Clock.Now().Add(jump))); !errors.Is(err, store.ErrNotFound) {
				t.Errorf("the day that the clock showed: %v", err)
			}
			r.runFor(53 * time.Minute)
			if day := r.day(today); day.Accounts != 3 || day.LowerBound || r.isMisdated(today) || r.hasKeyOf(today) {
				t.Errorf("key kept: %t; %+v", r.hasKeyOf(today), day)
			}
		})
	}
}

func TestAfterABootTheNewDayBeginsWithinTwoMinutes(t *testing.T) {
	for name, boot := range map[string]func(*rig){
		"with the right time": (*rig).boot,
		"with the old time, which is then corrected": func(r *rig) {
			r.Clock.Jump(-2 * aDay)
			r.boot()
			r.runFor(20 * time.Second)
			r.Clock.Jump(2 * aDay)
		},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db *storetest.DB) {
				stopped, r := stargazer.DayOf(db.Clock.Now()), newRig(t, db)
				r.boot()
				r.count(from("a.test", "one"))
				db.Clock.Advance(2 * aDay)
				boot(r)
				r.count(from("a.test", "one"))
				r.runFor(stargazer.JumpWait)
				r.count(from("a.test", "one"), from("a.test", "two"), from("a.test", "three"))
				before, after := r.day(stopped), r.day(stopped.Plus(2))
				if before.Received.Sum() != 2 || before.Accounts != 1 || after.Accounts != 3 || before.LowerBound || after.LowerBound || r.hasKeyOf(stopped) {
					t.Errorf("before the stop: %+v; after it: %+v", before, after)
				}
			})
		})
	}
}

func TestNoKeyOutlivesADayOfRunningWhileTheClockIsBehind(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		today, r := stargazer.DayOf(db.Clock.Now()), newRig(t, db)
		key := func() string {
			secret, err := os.ReadFile(filepath.Join(r.keys, string(today)+".key"))
			r.Must(err)
			return string(secret)
		}
		r.boot()
		first := key()
		db.Clock.Jump(-aYear)
		for range 3 { // No single run lasts a day.
			r.boot()
			r.count(from("a.test", "one"), from("a.test", "two"))
			r.runFor(8 * time.Hour)
		}
		if day := r.day(today); key() != first || day.Accounts != 2 || day.LowerBound || !r.isMisdated(today) {
			t.Errorf("after 24 hours: %+v", day)
		}
		r.runFor(2 * time.Second)
		if key() == first || bytes.Contains(r.Dump(), []byte("\ndigests:")) {
			t.Error("the key or its digests are kept")
		}
		r.count(from("a.test", "one"))
		if day := r.day(today); day.Received.Sum() != 7 || day.Accounts != 2 || !day.LowerBound {
			t.Errorf("under the new key: %+v", day)
		}
	})
}

// history is all that is stored of visits, with their dates.
func (r *rig) history() (rows []string) {
	for snapshot, err := range r.Snapshots(r.t.Context(), time.Time{}) {
		r.Must(err)
		rows = append(rows, fmt.Sprintln("snapshot", snapshot.Host, snapshot.ObservedAt, snapshot.Accounts))
	}
	for visit, err := range r.Visits(r.t.Context(), time.Time{}) {
		r.Must(err)
		rows = append(rows, fmt.Sprintln("visit", visit.Host, visit.EndedAt))
	}
	return rows
}

func (r *rig) receivedByDay() stargazer.Counts[stargazer.Day] {
	received := stargazer.Counts[stargazer.Day]{}
	for line := range strings.Lines(string(r.Dump())) {
		if row, found := strings.CutPrefix(line, "exchange_days: "); found {
			day := stargazer.Day(row[:len(time.DateOnly)])
			received[day] = r.day(day).Received.Sum()
		}
	}
	return received
}

func TestNoClockLosesOrRedatesAnythingWithoutRewind(t *testing.T) {
	lengths := []time.Duration{
		time.Second, time.Minute, 2 * time.Minute, 10 * time.Minute, 2 * time.Hour, 16 * time.Hour, 2 * aDay, 10 * aDay, 90 * aDay, 10 * aYear,
	}
	for _, engine := range storetest.Engines {
		t.Run(engine.Name, func(t *testing.T) {
			t.Parallel()
			for seed := range 6 {
				r, random := newRig(t, engine.Open(t)), rand.New(rand.NewPCG(uint64(seed), 0))
				r.boot()
				var wrongBy time.Duration
				jump := func(by time.Duration) { r.Clock.Jump(by); wrongBy += by }
				var history []string
				var received stargazer.Counts[stargazer.Day]
				var visits, deliveries int64
				stoppedAt := r.Clock.Now()
				for step := range 50 {
					length := lengths[random.IntN(len(lengths))]
					switch random.IntN(8) {
					case 0:
						stoppedAt = r.Clock.Now()
						r.Clock.Advance(length)
						r.boot()
					case 1: // A board with no battery starts at the time of an earlier stop.
						jump(stoppedAt.Sub(r.Clock.Now()))
						r.boot()
					case 2:
						jump(length)
					case 3:
						jump(-length)
					case 4, 5:
						jump(-wrongBy)
					default:
						r.runFor(min(length, 90*aDay))
					}
					host := stargazer.Host(fmt.Sprintf("s%d.test", step%7))
					if claim, err := r.Claim(t.Context(), host); err == nil {
						r.Must(r.SaveVisit(t.Context(), claim, storetest.Described(host, 100+int64(step))))
						visits++
					}
					r.count(from(host, "one"))
					deliveries++
					r.runFor(3 * time.Minute)

					nowHistory, nowReceived := r.history(), r.receivedByDay()
					if int64(len(nowHistory)) != 2*visits || nowReceived.Sum() != deliveries {
						t.Fatalf("seed %d, step %d: %d rows of %d visits, %d of %d deliveries", seed, step, len(nowHistory), visits, nowReceived.Sum(), deliveries)
					}
					for _, row := range history {
						if !slices.Contains(nowHistory, row) {
							t.Fatalf("seed %d, step %d: lost or changed: %s", seed, step, row)
						}
					}
					for day, n := range received {
						if nowReceived[day] < n {
							t.Fatalf("seed %d, step %d: %s lost deliveries", seed, step, day)
						}
					}
					history, received = nowHistory, nowReceived
				}

				jump(-wrongBy)
				_, err := r.Rewind(t.Context())
				r.Must(err)
				if got := r.receivedByDay().Sum(); visits == 0 || len(r.history()) != len(history) || got != deliveries {
					t.Errorf("seed %d: the rewind left %d of %d rows, and %d of %d deliveries", seed, len(r.history()), len(history), got, deliveries)
				}
			}
		})
	}
}

func TestAWrongClockLeavesNoKeyThatIsNotInUse(t *testing.T) {
	db := storetest.SQLite.Open(t)
	today, r := stargazer.DayOf(db.Clock.Now()), newRig(t, db)
	r.boot()
	db.Clock.Jump(aDay)
	r.runFor(stargazer.JumpWait)
	db.Clock.Jump(-aDay)
	_, err := r.Rewind(t.Context())
	r.Must(err)
	if r.boot(); r.hasKeyOf(today.Plus(1)) || !r.hasKeyOf(today) {
		t.Error("after a rewind, tomorrow's key is kept, or today has none")
	}

	db.Clock.Jump(-aYear)
	r.StartAsService()
	r.counter, err = exchange.NewCounter(exchange.Config{Store: r.Store, Clock: r.Store.Clock(), KeyDir: r.keys, Idle: true})
	r.Must(err)
	if r.flush(); r.hasKeyOf(today) {
		t.Error("a service that counts nothing keeps the key while the clock is behind")
	}
}
