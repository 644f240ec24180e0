package store_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

const aDay, aYear = 24 * time.Hour, 365 * 24 * time.Hour

// outlast has the store see the clock as it is now, and again after d.
func outlast(t *testing.T, db *storetest.DB, d time.Duration) {
	db.Must(db.KeepTime(t.Context()))
	db.Clock.Advance(d)
	db.Must(db.KeepTime(t.Context()))
}

func wantTime(t *testing.T, s *store.Store, want time.Time) {
	t.Helper()
	if now, err := s.Now(t.Context()); err != nil || !now.Equal(want) {
		t.Fatalf("the time is %s, want %s (%v)", now, want, err)
	}
}

// wantWeekEnds checks that a host may be visited after d, and not a minute sooner.
func wantWeekEnds(t *testing.T, db *storetest.DB, host stargazer.Host, d time.Duration) {
	t.Helper()
	db.Clock.Advance(d - time.Minute)
	if _, err := db.Claim(t.Context(), host); err == nil {
		t.Fatalf("%s is visited within its week", host)
	}
	db.Clock.Advance(time.Minute)
	_, err := db.Claim(t.Context(), host)
	db.Must(err)
}

func deliver(t *testing.T, db *storetest.DB, host stargazer.Host) {
	t.Helper()
	_, err := db.AddExchange(t.Context(), traffic.Tally{
		Day:     stargazer.DayOf(db.Store.Clock().Now()),
		Traffic: map[stargazer.Host]*traffic.Traffic{host: {Received: stargazer.Counts[traffic.ActivityType]{"Like": 1}}},
	})
	db.Must(err)
}

// asCommand runs work on a store of its own, as a command beside the service has.
func asCommand(t *testing.T, db *storetest.DB, work func(*store.Store) error) {
	t.Helper()
	config := db.Config
	config.Existing = true
	command, err := store.Open(t.Context(), config)
	db.Must(err)
	db.Must(errors.Join(work(command), command.Close()))
}

func TestAJumpThatIsSoonCorrectedLeavesNoTrace(t *testing.T) {
	for name, meanwhile := range map[string]func(*testing.T, *storetest.DB){
		"running":   func(*testing.T, *storetest.DB) {},
		"restarted": func(_ *testing.T, db *storetest.DB) { db.Reopen() },
		"a command": func(t *testing.T, db *storetest.DB) {
			asCommand(t, db, func(s *store.Store) error { _, err := s.Rule(t.Context(), "a.example", stargazer.Doubted); return err })
		},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db *storetest.DB) {
				db.StartAsService()
				db.Visit(storetest.Described("a.example", 500))
				visited := db.Clock.Now()
				db.Clock.Jump(aYear)
				meanwhile(t, db)
				outlast(t, db, stargazer.JumpWait-time.Second)
				wantTime(t, db.Store, visited)
				if _, err := db.Claim(t.Context(), "b.example"); !errors.Is(err, store.ErrTooSoon) {
					t.Errorf("a claim while the clock is not believed: %v", err)
				}
				db.Clock.Jump(-aYear)
				outlast(t, db, time.Second)
				if future, err := db.Future(t.Context()); err != nil || future != (store.Future{Clock: db.Clock.Now()}) {
					t.Errorf("%+v (%v)", future, err)
				}
				wantWeekEnds(t, db, "a.example", week-stargazer.JumpWait)
			})
		})
	}
}

func TestNightsWithTheMachineOffCountTowardsTheWeek(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.StartAsService()
		db.Visit(storetest.Described("a.example", 500))
		for range 6 {
			outlast(t, db, 8*time.Hour)
			db.Clock.Advance(16 * time.Hour)
			db.Reopen()
		}
		wantWeekEnds(t, db, "a.example", aDay)
	})
}

func TestASmallStepForwardDoesNotShortenThePace(t *testing.T) {
	db := storetest.SQLite.Open(t)
	db.StartAsService()
	db.Visit(storetest.Described("a.example", 500))
	db.Clock.Jump(stargazer.LongestStep)
	db.Must(db.KeepTime(t.Context()))
	wantTime(t, db.Store, db.Clock.Now())
	wantWeekEnds(t, db, "b.example", db.Schedule().Pace)
}

func TestOldRowsAreTidiedOnlyAfterAnHourOfSteadyRunning(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.StartAsService()
		day := stargazer.DayOf(db.Clock.Now())
		deliver(t, db, "small.example")
		db.Clock.Jump(aYear)
		for _, wantRows := range []int{1, 0} {
			outlast(t, db, stargazer.SettledAfter-time.Second)
			db.Must(errors.Join(db.CloseDays(t.Context(), stargazer.DayOf(db.Clock.Now())), db.Tidy(t.Context())))
			if got, err := db.PrivateExchange(t.Context(), day); err != nil || len(got.Servers) != wantRows || got.Received.Sum() != 1 {
				t.Errorf("want %d rows: %+v (%v)", wantRows, got, err)
			}
		}
	})
}

func TestRewindKeepsWhatAClockThatWasAheadStored(t *testing.T) {
	for _, restored := range []bool{false, true} {
		storetest.Each(t, func(t *testing.T, db *storetest.DB) {
			ctx := t.Context()
			db.StartAsService()
			db.Visit(storetest.Described("a.example", 500))
			deliver(t, db, "a.example")
			db.Clock.Jump(aYear)
			outlast(t, db, stargazer.JumpWait)
			for accounts := range int64(3) {
				db.Visit(storetest.Described("a.example", 501+accounts))
				deliver(t, db, "a.example")
			}
			db.Visit(storetest.Described("b.example", 200))
			wrong := db.Clock.Now()
			db.Must(errors.Join(db.SaveSurvey(ctx, stats.Survey{At: wrong, Sample: 7}), db.CloseDays(ctx, stargazer.DayOf(wrong))))
			file := backUp(t, db)
			db.Clock.Jump(storetest.Start.Add(time.Hour).Sub(wrong))
			if restored {
				db.Config = store.Config{Dir: t.TempDir(), Clock: db.Clock, Disposable: true}
				db.Reopen()
				restore(t, db, file, true)
			}
			outlast(t, db, time.Hour)
			if !db.ClockState().FarBehind() {
				t.Error("the service does not know that the clock is behind")
			}

			now := db.Clock.Now()
			want := store.Future{Clock: now, Latest: wrong, Visits: 4, Snapshots: 4, ExchangeDays: 3, Surveys: 1}
			asCommand(t, db, func(s *store.Store) error {
				for _, act := range []func(context.Context) (store.Future, error){s.Future, s.Future, s.Rewind} {
					if got, err := act(ctx); err != nil || got != want {
						t.Errorf("%+v, want %+v (%v)", got, want, err)
					}
				}
				return nil
			})
			deliver(t, db, "a.example") // It is dated before the service has seen the rewind.
			if future, err := db.Future(ctx); err != nil || future != (store.Future{Clock: now}) || db.ClockState().Held() {
				t.Errorf("left: %+v, %+v (%v)", future, db.ClockState(), err)
			}

			var accounts []int64
			for _, snapshot := range history(t, db, "a.example") {
				accounts = append(accounts, snapshot.Accounts.N)
			}
			if !slices.Equal(accounts, []int64{500, 501, 502, 503}) {
				t.Errorf("the history has %v accounts", accounts)
			}
			for host, accounts := range map[stargazer.Host]int64{"a.example": 503, "b.example": 200} {
				for _, at := range []time.Time{{}, now} {
					server, err := db.Server(ctx, host, at)
					if db.Must(err); server.Accounts.N != accounts || server.DescribedAt.After(now) || server.FirstSeen.After(now) {
						t.Errorf("at %s: %+v", at, server)
					}
				}
			}
			if survey, err := db.Survey(ctx, now); err != nil || survey.Sample != 7 || !survey.At.Equal(now) {
				t.Errorf("the survey: %+v (%v)", survey, err)
			}
			today, err := db.PrivateExchange(ctx, stargazer.DayOf(now))
			if db.Must(err); today.Received.Sum() != 5 || len(today.Servers) != 1 || !today.LowerBound || !today.Uptime.Partial(0).Yes {
				t.Errorf("today: %+v", today)
			}
			if finished, err := db.ExchangeDays(ctx, "", "9999-12-31"); err != nil || len(finished) != 0 {
				t.Errorf("finished days: %+v (%v)", finished, err)
			}
			days, err := db.Growth(ctx, stargazer.DayOf(now))
			var total int64
			for _, day := range days {
				total += day.Accounts.Sum()
			}
			if db.Must(err); total != 703 {
				t.Errorf("the daily totals add up to %d accounts", total)
			}
			if due, err := db.Due(ctx, queue.LargeLane, now.Add(week), false, 5); err != nil || len(due) != 2 {
				t.Errorf("due in a week: %v (%v)", due, err)
			}
			db.Clock.Advance(2 * time.Minute)
			_, err = db.Claim(ctx, "c.example")
			db.Must(err)
			wantWeekEnds(t, db, "b.example", week-2*time.Minute)
		})
	}
}
