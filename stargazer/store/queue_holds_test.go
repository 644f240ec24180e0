package store_test

import (
	"fmt"
	"slices"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func hold(t *testing.T, db *storetest.DB, host stargazer.Host) store.NotYetError {
	t.Helper()
	hold, err := db.Hold(t.Context(), host)
	db.Must(err)
	return hold
}

func TestRemovingAnAccountDomainStopsVisitsToItsServer(t *testing.T) {
	type visits = []stargazer.Report
	for name, c := range map[string]struct {
		before, after visits
		server        stargazer.Host
		removed       bool
	}{
		"it names the domain":         {visits{serves("social.split.test", "split.test", 500)}, nil, "social.split.test", true},
		"it is hosted elsewhere":      {visits{serves("split.hoster.test", "split.test", 500)}, nil, "split.hoster.test", true},
		"it is met after the removal": {nil, visits{serves("social.split.test", "split.test", 500)}, "social.split.test", true},
		"the domain leads to it":      {visits{serves("social.split.test", "", 500), points("split.test", "social.split.test")}, nil, "social.split.test", true},
		"it is a server of its own":   {visits{serves("video.split.test", "video.split.test", 500)}, nil, "video.split.test", false},
		"it is somebody else's":       {visits{serves("other.test", "", 500), points("split.test", "other.test")}, nil, "other.test", false},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db *storetest.DB) {
				for _, report := range c.before {
					db.Visit(report)
				}
				db.Must(db.Forget(t.Context(), "split.test"))
				for _, report := range c.after {
					db.Visit(report)
				}
				db.Clock.Advance(2 * week)
				_, err := db.Claim(t.Context(), c.server)
				if refused(err) != c.removed || slices.Contains(listed(t, db, present), c.server) == c.removed {
					t.Errorf("a claim gives %v, and listed are %v", err, listed(t, db, present))
				}
				if c.removed && db.UndoForget(t.Context(), c.server) == nil {
					t.Error("the server came back while its domain is removed")
				}
				if db.Must(db.UndoForget(t.Context(), "split.test")); hold(t, db, c.server).Removed {
					t.Error("the undo left the server out")
				}
			})
		})
	}
}

func TestALongRetryAfterIsObeyedAndAShortOneShortensNothing(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for weeks, want := range map[float64]float64{5: 5, 0.5: 1} {
			report := outcome(stargazer.Host(fmt.Sprintf("w%.0f.test", weeks)), stargazer.RobotsUnread)
			report.RetryAfter = scaled(week, weeks)
			db.Visit(report)
			db.Must(db.RequestVisit(t.Context(), report.Host))
			until := db.Clock.Now().Add(scaled(week, want))
			if got := hold(t, db, report.Host).Until; !got.Equal(until) {
				t.Errorf("held until %s, want %s", got, until)
			}
			db.Clock.Set(until.Add(-scaled(week, 0.001)))
			if _, err := db.Claim(t.Context(), report.Host); !refused(err) {
				t.Errorf("an early claim gives %v", err)
			}
		}
	})
}

func scaled[T ~int64](unit T, times float64) T { return T(float64(unit) * times) }

func TestAServerBeyondOurReachIsNotDown(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 500))
		described := db.Clock.Now()
		db.Visit(outcome("a.test", stargazer.BeyondReach))
		for _, server := range []stargazer.Server{shown(t, db, "a.test", present), shown(t, db, "a.test", db.Clock.Now())} {
			if server.Status != stargazer.Up || !server.DescribedAt.Equal(described) {
				t.Errorf("it is %s, described at %s", server.Status, server.DescribedAt)
			}
		}
	})
}
