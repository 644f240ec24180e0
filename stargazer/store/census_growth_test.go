package store_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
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
		if db.Must(err); len(days) != 2 || days[1].Accounts != (stats.Change{Found: 1000, Grown: 10, Moved: -30}) {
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

// accountGrowth sums the changes of accounts up to today.
func accountGrowth(t *testing.T, db *storetest.DB) (sum stats.Change) {
	t.Helper()
	days, err := db.Growth(t.Context(), stargazer.DayOf(db.Clock.Now()))
	db.Must(err)
	for _, day := range days {
		sum.Found += day.Accounts.Found
		sum.Grown += day.Accounts.Grown
		sum.Moved += day.Accounts.Moved
	}
	return sum
}

func TestRealGrowthDoesNotDependOnTheWayThere(t *testing.T) {
	const down, hidden = 0, -1
	for name, readings := range map[string][]int64{
		"a believed leap and its return":    {1500, 9000, 9000, 9000, 9000, 1500},
		"a leap that was never believed":    {1500, 9000, 1500},
		"a rise while it was down":          {1500, down, 2500, 1500},
		"a fall while the count was hidden": {1500, hidden, 1000, 1500},
	} {
		db := storetest.SQLite.Open(t)
		for _, accounts := range readings {
			if accounts == down {
				db.Visit(outcome("a.test", stargazer.Failed))
			} else {
				db.Visit(storetest.Described("a.test", accounts))
			}
		}
		if got := accountGrowth(t, db); got != (stats.Change{Found: 1500}) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestAServerThatBarsArchiversIsFoundOnlyOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		report := storetest.Described("a.test", 500)
		report.NoHistory = true
		for visit, want := range []stats.Change{{Found: 500}, {Moved: 500}, {Moved: 500}} {
			if db.Visit(report); accountGrowth(t, db) != want {
				t.Errorf("after visit %d: %+v", visit+1, accountGrowth(t, db))
			}
		}
	})
}
