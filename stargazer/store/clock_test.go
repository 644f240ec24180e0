package store_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

const aYear = 365 * 24 * time.Hour

func keepingTime(db *storetest.DB) {
	db.Config.KeepsTime = true
	db.Reopen()
}

// outlast has the store see the clock as it is now, and again after d.
func outlast(t *testing.T, db *storetest.DB, d time.Duration) store.ClockNews {
	_, err := db.KeepTime(t.Context())
	db.Must(err)
	db.Clock.Advance(d)
	news, err := db.KeepTime(t.Context())
	db.Must(err)
	return news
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

func TestAJumpThatIsSoonCorrectedLeavesNoTrace(t *testing.T) {
	for name, meanwhile := range map[string]func(*storetest.DB){
		"running":   func(*storetest.DB) {},
		"restarted": (*storetest.DB).Reopen,
		"rebooted":  func(db *storetest.DB) { db.Clock.Reboot(); db.Reopen() },
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db *storetest.DB) {
				keepingTime(db)
				db.Visit(storetest.Described("a.example", 500))
				visited := db.Clock.Now()
				db.Clock.Jump(aYear)
				meanwhile(db)
				outlast(t, db, 5*time.Minute)
				wantTime(t, db.Store, visited.Add(5*time.Minute))
				if _, err := db.Claim(t.Context(), "b.example"); !errors.Is(err, store.ErrTooSoon) {
					t.Errorf("a claim while the clock is in doubt: %v", err)
				}
				db.Clock.Jump(-aYear)
				wantWeekEnds(t, db, "a.example", week-5*time.Minute)
			})
		})
	}
}

func TestACommandIsNeverHeldUpByTheClock(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		keepingTime(db)
		db.Config.KeepsTime = false
		db.Clock.Jump(aYear)
		db.Reopen()
		wantTime(t, db.Store, storetest.Start)
		db.Clock.Reboot() // It now has only the wall clock to go by.
		db.Reopen()
		wantTime(t, db.Store, storetest.Start.Add(aYear))
	})
}

func TestATrueGapIsBelievedAndShortensNoWeek(t *testing.T) {
	const month = 30 * 24 * time.Hour
	for name, c := range map[string]struct {
		gap         func(*storetest.DB)
		delay, left time.Duration
	}{
		"suspended":     {func(db *storetest.DB) { db.Clock.Advance(month) }, 0, 0},
		"off":           {func(db *storetest.DB) { db.Clock.Advance(month); db.Clock.Reboot(); db.Reopen() }, stargazer.GapProbation, week - stargazer.GapProbation},
		"a slow clock":  {func(db *storetest.DB) { db.Clock.Jump(time.Hour) }, stargazer.ClockProbation, week - stargazer.ClockProbation},
		"a fast reboot": {func(db *storetest.DB) { db.Clock.Advance(time.Minute); db.Clock.Reboot(); db.Reopen() }, 0, week - time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db *storetest.DB) {
				keepingTime(db)
				db.Visit(storetest.Described("a.example", 500))
				c.gap(db)
				outlast(t, db, c.delay)
				wantTime(t, db.Store, db.Clock.Now())
				_, err := db.Claim(t.Context(), "b.example")
				if db.Must(err); c.left > 0 {
					wantWeekEnds(t, db, "a.example", c.left)
				}
			})
		})
	}
}

func TestTheServiceRecoversFromALongWrongSpell(t *testing.T) {
	for _, restored := range []bool{false, true} {
		storetest.Each(t, func(t *testing.T, db *storetest.DB) {
			ctx := t.Context()
			keepingTime(db)
			db.Visit(storetest.Described("a.example", 500))
			db.Clock.Jump(aYear)
			outlast(t, db, stargazer.ClockProbation)
			for accounts := range int64(3) {
				db.Visit(storetest.Described("a.example", 501+accounts))
			}
			db.Visit(storetest.Described("b.example", 200))
			wrong := db.Clock.Now()
			db.Must(db.SaveSurvey(ctx, stargazer.Survey{At: wrong}))
			_, err := db.AddExchange(ctx, stargazer.Tally{Day: stargazer.DayOf(wrong), Traffic: map[stargazer.Host]*stargazer.Traffic{"a.example": {}}})
			db.Must(err)
			file := filepath.Join(t.TempDir(), "backup.db")
			db.Must(db.Backup(ctx, file))
			db.Clock.Jump(-aYear)

			wait := stargazer.ClockProbation
			if restored {
				db.Config, wait = store.Config{Dir: t.TempDir(), Clock: db.Clock, Disposable: true}, 0
				db.Reopen()
				backup, err := store.OpenBackup(ctx, file)
				db.Must(err)
				_, err = db.Restore(ctx, backup, true)
				db.Must(errors.Join(err, backup.Close()))
				keepingTime(db)
			}
			outlast(t, db, wait)
			now := db.Clock.Now()
			for host, accounts := range map[stargazer.Host]int64{"a.example": 503, "b.example": 200} {
				for _, at := range []time.Time{{}, now} {
					server, err := db.Server(ctx, host, at)
					if db.Must(err); server.Accounts.N != accounts || server.DescribedAt.After(now) || server.FirstSeen.After(now) {
						t.Errorf("at %s: %+v", at, server)
					}
				}
			}
			if survey, err := db.Survey(ctx, wrong); err != nil || survey.At.After(now) {
				t.Errorf("a survey of %s is left (%v)", survey.At, err)
			}
			if _, err := db.PrivateExchange(ctx, stargazer.DayOf(wrong)); !errors.Is(err, store.ErrNotFound) {
				t.Errorf("the day in the future: %v", err)
			}
			days, err := db.Growth(ctx, stargazer.DayOf(now))
			var accounts int64
			for _, day := range days {
				accounts += day.Accounts.Found + day.Accounts.Grown + day.Accounts.Moved
			}
			if db.Must(err); accounts != 703 {
				t.Errorf("the daily totals add up to %d accounts", accounts)
			}
			if due, err := db.Due(ctx, stargazer.LargeLane, now.Add(week), false, 5); err != nil || len(due) != 2 {
				t.Errorf("due in a week: %v (%v)", due, err)
			}
			db.Clock.Advance(2 * time.Minute)
			_, err = db.Claim(ctx, "c.example")
			db.Must(err)
			wantWeekEnds(t, db, "b.example", week-2*time.Minute)
		})
	}
}

func TestAClockThatStaysBackRedatesNoHistory(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		keepingTime(db)
		for accounts := range int64(3) {
			db.Visit(storetest.Described("a.example", 500+accounts))
		}
		db.Clock.Jump(-20 * aYear)
		news := outlast(t, db, stargazer.ClockProbation)
		if state, err := db.CrawlState(t.Context()); err != nil || news.Rewound || !state.ClockBehind() {
			t.Errorf("%+v, %+v (%v)", news, state, err)
		}
	})
}

func TestAJumpThatLastsIsNewsAndARebootIsNot(t *testing.T) {
	for reboot, want := range map[bool]int{false: 20, true: 0} {
		db := storetest.SQLite.Open(t)
		db.Config.KeepsTime = true
		db.Reopen()
		if db.Clock.Jump(72 * time.Hour); reboot {
			db.Clock.Reboot()
			db.Reopen()
		}
		minutes := 0
		for range 40 {
			_, err := db.KeepTime(t.Context())
			db.Must(err)
			state, err := db.CrawlState(t.Context())
			if db.Must(err); state.Finding(db.Schedule()).Holds {
				minutes++
			}
			db.Clock.Advance(time.Minute)
		}
		if minutes != want {
			t.Errorf("reboot: %t; the notice held for %d minutes, want %d", reboot, minutes, want)
		}
	}
}
