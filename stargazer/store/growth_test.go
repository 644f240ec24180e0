package store_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestGrowthTellsDiscoveryFromRealGrowth(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 100))
		db.Visit(storetest.Described("b.test", 30))
		db.Visit(storetest.Described("a.test", 110))
		db.Visit(storetest.Described("c.test", 1000))
		db.Visit(outcome("b.test", stargazer.Failed))
		days, err := db.Growth(t.Context(), stargazer.DayOf(db.Clock.Now()))
		if db.Must(err); len(days) != 2 || days[1].Accounts != (stargazer.Change{Found: 1000, Grown: 10, Moved: -30}) {
			t.Errorf("%+v", days)
		}
	})
}

func TestGrowthAddsUpToTheTotalsOfEveryDay(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		random := rand.New(rand.NewPCG(5, 6))
		pick := func() stargazer.Host { return stargazer.Host(fmt.Sprintf("s%d.test", random.IntN(12))) }
		for range 200 {
			db.Clock.Advance(time.Duration(random.IntN(100)) * time.Hour)
			report := storetest.Described(pick(), []int64{50, 50, 50, 60, 9000, -1}[random.IntN(6)])
			switch odd := random.IntN(40); {
			case odd < 8:
				report = outcome(report.Host, []stargazer.Outcome{"failed", "failed", "failed", "failed", "gone", "kept_out", "kept_out", "kept_out_by_name"}[odd])
			case odd < 11:
				report = points(report.Host, pick())
			case odd == 11:
				report.NoHistory = true
			case odd == 12:
				removed := pick()
				db.Must(db.Forget(t.Context(), removed))
				if removed != report.Host {
					db.Visit(points(report.Host, removed))
				}
				db.Must(db.UndoForget(t.Context(), removed))
			}
			db.Visit(report)
		}
		largest := int64(0)
		for day := stargazer.DayOf(storetest.Start); day.Start().Before(db.Clock.Now().Add(15 * week)); day = day.Plus(9) {
			var got, want [3]int64
			end := day.Plus(1).Start().Add(-time.Millisecond)
			for server, err := range db.Servers(t.Context(), end) {
				if db.Must(err); server.Counted(end) {
					want = [3]int64{want[0] + 1, want[1] + server.Accounts.N, want[2] + server.MonthlyActive.N}
				}
			}
			days, err := db.Growth(t.Context(), day)
			db.Must(err)
			for _, g := range days {
				got = [3]int64{got[0] + g.Servers.Sum(), got[1] + g.Accounts.Sum(), got[2] + g.MonthlyActive.Sum()}
			}
			if largest = max(largest, want[0]); got != want {
				t.Errorf("%s: growth gives %v, the census %v", day, got, want)
			}
		}
		if largest < 4 {
			t.Errorf("never more than %d servers", largest)
		}
	})
}
