package store_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func refused(err error) bool {
	_, notYet := errors.AsType[*store.NotYetError](err)
	return notYet
}

func TestClaimsKeepThePaceAndTheWeek(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for _, step := range []struct {
			name  string
			after time.Duration // the first claim
			host  stargazer.Host
			want  string
		}{
			{"the first", 0, "a.test", "claimed"},
			{"within the minute", time.Minute - time.Millisecond, "b.test", "too soon"},
			{"with the clock set back", -time.Hour, "b.test", "too soon"},
			{"while the first may have arrived late", time.Minute + time.Second, "b.test", "too soon"},
			{"the same host, its outcome lost", time.Minute + 2*time.Second, "a.test", "refused"},
			{"after a minute", time.Minute + 2*time.Second, "b.test", "claimed"},
			{"after idle days", 3 * 24 * time.Hour, "c.test", "claimed"},
			{"which are not made up", 3*24*time.Hour + time.Second, "d.test", "too soon"},
			{"within the week", week - time.Millisecond, "a.test", "refused"},
			{"after a week", week + 2*time.Second, "a.test", "claimed"},
		} {
			db.Reopen()
			db.Clock.Set(storetest.Start.Add(step.after))
			_, err := db.Claim(t.Context(), step.host)
			got := map[bool]string{true: "claimed"}[err == nil]
			if errors.Is(err, store.ErrTooSoon) {
				got = "too soon"
			} else if refused(err) {
				got = "refused"
			}
			if got != step.want {
				t.Errorf("%s: %v, want %s", step.name, err, step.want)
			}
		}
	})
}

func TestThePaceCountsFromTheFirstRequestUnlessThatWasSlow(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for host, c := range map[stargazer.Host]struct{ connecting, next time.Duration }{
			"quick.test": {time.Second, time.Minute + time.Second + time.Millisecond},
			"slow.test":  {20 * time.Second, time.Minute + 2*time.Second},
		} {
			db.Clock.Advance(time.Hour)
			claim, err := db.Claim(t.Context(), host)
			db.Must(err)
			db.Clock.Advance(c.connecting)
			db.Must(db.Arrived(t.Context(), claim))
			state, err := db.CrawlState(t.Context())
			db.Must(err)
			queued, err := db.Queued(t.Context(), host)
			db.Must(err)
			if got := state.NextSlot.Sub(claim.At); got != c.next || queued.Earliest.Sub(claim.At) < week+c.connecting {
				t.Errorf("%s: next slot after %s, want %s; its own after %s", host, got, c.next, queued.Earliest.Sub(claim.At))
			}
		}
	})
}

func TestADomainGetsFewFailedVisitsAWeek(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		names := 0
		misses := func() (n int) {
			for ; n < 50; n++ {
				names++
				db.Clock.Advance(time.Minute)
				claim, err := db.Claim(t.Context(), stargazer.Host(fmt.Sprintf("n%d.victim.test", names)))
				if refused(err) {
					break
				}
				db.Must(err)
				db.Must(db.SaveVisit(t.Context(), claim, outcome(claim.Host, stargazer.NotAServer)))
			}
			return n
		}
		if got := misses(); got != 5 {
			t.Errorf("%d failed visits, want 5", got)
		}
		db.Clock.Advance(week)
		db.Visit(storetest.Described("live.victim.test", 10))
		db.Clock.Advance(week - time.Hour)
		if got := misses(); got != 8 {
			t.Errorf("%d failed visits beside a live server, want 8", got)
		}
		db.Visit(storetest.Described("live.victim.test", 11)) // fails the test if the cap holds up a known server
	})
}

func TestDueTimesFollowAChangedRevisit(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Must(db.AdoptSchedule(t.Context()))
		db.Visit(storetest.Described("a.test", 5))
		for range 3 {
			db.Visit(outcome("a.test", stargazer.Failed))
		}
		db.Config.Schedule = stargazer.Schedule{Pace: time.Minute, Revisit: 2 * week}
		db.Reopen()
		db.Must(db.AdoptSchedule(t.Context()))
		queued, err := db.Queued(t.Context(), "a.test")
		db.Must(err)
		if got := queued.Due.Sub(queued.LastVisit); got != 8*week {
			t.Errorf("due after %s, want four times two weeks", got)
		}
	})
}
