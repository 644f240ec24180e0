package store_test

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestThePastIsWhatThePresentWas(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		was := map[time.Time]stargazer.Server{}
		for _, report := range []stargazer.Report{
			storetest.Described("a.test", 500), storetest.Described("a.test", 500), storetest.Described("a.test", 600),
			outcome("a.test", stargazer.RobotsUnread), outcome("a.test", stargazer.Failed),
			storetest.Described("a.test", 600), outcome("a.test", stargazer.Ended),
		} {
			db.Visit(report)
			was[db.Clock.Now().Add(time.Hour)] = shown(t, db, "a.test", present)
		}
		for at, want := range was {
			if diff := cmp.Diff(want, shown(t, db, "a.test", at)); diff != "" || want.Accounts.N < 500 {
				t.Errorf("at %s, %d accounts: %s", at, want.Accounts.N, diff)
			}
		}
		var statuses []stargazer.Status
		for _, snapshot := range history(t, db, "a.test") {
			statuses = append(statuses, snapshot.Status)
		}
		if want := []stargazer.Status{"up", "up", "down", "down", "up", "gone"}; !slices.Equal(statuses, want) {
			t.Errorf("snapshots are %v, want one for each change: %v", statuses, want)
		}
		if got := listed(t, db, storetest.Start); got != nil {
			t.Errorf("before the first visit: %v", got)
		}
	})
}

func TestHistoryIsNoFinerThanThePresentButNotErased(t *testing.T) {
	behindCDN := storetest.Described("a.test", 500)
	behindCDN.Location.CDN = "Fastly"
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		first := storetest.Described("a.test", 500)
		db.Visit(first)
		then := db.Clock.Now()
		for _, c := range []struct {
			report stargazer.Report
			title  string
			place  stargazer.Location
		}{
			{storetest.Described("a.test", 5), "", stargazer.Location{Country: "DE"}},
			{behindCDN, first.Description.Title, stargazer.Location{}},
			{first, first.Description.Title, first.Location},
		} {
			db.Visit(c.report)
			for _, got := range []stargazer.Server{shown(t, db, "a.test", then), history(t, db, "a.test")[0].Server} {
				if got.Title != c.title || got.Location != c.place {
					t.Errorf("the past shows %q at %+v, want %q at %+v", got.Title, got.Location, c.title, c.place)
				}
			}
		}
	})
}

func TestNamesThatAreNoServersAreNotShown(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 5))
		db.Visit(outcome("blog.test", stargazer.NotAServer))
		db.Visit(outcome("shy.test", stargazer.KeptOut))
		visits, err := db.LatestVisits(t.Context(), 5)
		db.Must(err)
		var named []stargazer.Host
		for _, visit := range visits {
			named = append(named, visit.Host)
		}
		if !slices.Equal(named, []stargazer.Host{"", "", "a.test"}) || len(listed(t, db, present)) != 1 || shown(t, db, "blog.test", present).Status != "" {
			t.Errorf("visits name %q; listed are %v", named, listed(t, db, present))
		}
	})
}

func TestListsLongerThanAPageComeWholeAndInOrder(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Fill(150)
		db.Exec(`INSERT INTO servers (host, domain, status, revision, erased, no_history, leap_readings, first_seen)
			SELECT host || '.' || observed_at || '.' || n, domain, 'up', 0, FALSE, FALSE, 0, 1
			FROM snapshots JOIN (SELECT host, domain FROM hosts) AS h USING (host), (SELECT 1 AS n UNION SELECT 2) AS twice`)
		const snapshots = 5*52 + 145*16
		if hosts := listed(t, db, present); len(slices.Compact(hosts)) != 150+2*snapshots || !slices.IsSorted(hosts) {
			t.Errorf("%d servers now", len(hosts))
		}
		if hosts := listed(t, db, db.Clock.Now()); len(slices.Compact(hosts)) != 150 || !slices.IsSorted(hosts) {
			t.Errorf("%d servers with a past", len(hosts))
		}
		n := 0
		for _, err := range db.Snapshots(t.Context(), present) {
			db.Must(err)
			n++
		}
		if n != snapshots {
			t.Errorf("%d snapshots, want %d", n, snapshots)
		}
	})
}
