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

// totals returns the census's accounts and active accounts, after checking that growth agrees.
func totals(t *testing.T, db *storetest.DB) (accounts, active int64) {
	t.Helper()
	for server, err := range db.Servers(t.Context(), present) {
		if db.Must(err); server.Counted(db.Clock.Now()) {
			accounts, active = accounts+server.Accounts.N, active+server.MonthlyActive.N
		}
	}
	days, err := db.Growth(t.Context(), stargazer.DayOf(db.Clock.Now()))
	db.Must(err)
	var grown int64
	for _, day := range days {
		grown += day.Accounts.Sum()
	}
	if grown != accounts {
		t.Errorf("growth adds up to %d accounts, the census to %d", grown, accounts)
	}
	return accounts, active
}

func claims(host stargazer.Host, accounts, active int64) stargazer.Report {
	report := storetest.Described(host, accounts)
	report.Description.MonthlyActive = stargazer.CountOf(active)
	return report
}

func TestNoServerOrDomainSwampsATotalByRepeatingItself(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(claims("giant.test", 3_000_000, 260_000))
		if _, active := totals(t, db); active != 260_000 {
			t.Errorf("a true giant's first visit gives %d", active)
		}
		for range 4 {
			db.Visit(claims("liar.test", 2_000_000, 1_999_999))
			for i := range int64(5) {
				db.Visit(claims(stargazer.Host(fmt.Sprintf("s%d.herd.test", i)), 500_000+50_000*i, 499_000))
			}
		}
		relay := claims("relay.test", 5000, 5000)
		relay.Description.Software = "Activity-Relay"
		db.Visit(relay)
		if accounts, active := totals(t, db); accounts != 3_500_000 || active != 759_000 || !shown(t, db, "relay.test", present).Listed() {
			t.Errorf("%d accounts, %d active", accounts, active)
		}
	})
}

func TestTheAdminsWordOverridesTheRules(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(claims("sly.test", 9000, 900))
		db.Visit(claims("huge.test", 3_000_000, 600_000))
		before := db.Clock.Now()
		expect := func(host stargazer.Host, ruling stargazer.Ruling, want int64) {
			t.Helper()
			db.Clock.Advance(time.Hour)
			_, err := db.Rule(t.Context(), host, ruling)
			if db.Must(err); shown(t, db, host, present).Ruling != ruling {
				t.Errorf("%s does not show that it is %q", host, ruling)
			}
			if accounts, _ := totals(t, db); accounts != want {
				t.Errorf("with %s %q there are %d accounts, want %d", host, ruling, accounts, want)
			}
		}
		expect("sly.test", stargazer.Doubted, 0)
		if server := shown(t, db, "sly.test", present); server.Title != "" || server.Suspicion != stargazer.DoubtedByAdmin {
			t.Errorf("a doubted server shows %+v", server)
		}
		expect("sly.test", "", 9000)
		if server := shown(t, db, "sly.test", present); server.Title == "" || server.Location.City == "" {
			t.Errorf("an undone doubt lost something: %+v", server)
		}
		expect("sly.test", stargazer.Doubted, 0)
		expect("huge.test", stargazer.Trusted, 3_000_000)
		db.Visit(claims("sly.test", 9001, 900))
		db.Visit(claims("huge.test", 3_100_000, 700_000))
		if accounts, _ := totals(t, db); accounts != 3_100_000 || shown(t, db, "sly.test", before).Suspect() {
			t.Errorf("after later visits there are %d accounts, or the past has changed", accounts)
		}
		expect("huge.test", "", 0)
		if _, err := db.Rule(t.Context(), "unknown.test", stargazer.Doubted); !errors.Is(err, store.ErrNotFound) {
			t.Errorf("an unknown name gives %v", err)
		}
	})
}

func TestTrustEndsAnAliasThatRestsOnLikeCounts(t *testing.T) {
	db := storetest.SQLite.Open(t)
	db.Visit(serves("a.test", "", 5000))
	db.Visit(serves("b.test", "", 5000))
	_, err := db.Rule(t.Context(), "b.test", stargazer.Trusted)
	db.Must(err)
	db.Visit(serves("b.test", "", 5000))
	if got := listed(t, db, present); len(got) != 2 {
		t.Errorf("listed: %v", got)
	}
}

func TestADoubtIsNotShed(t *testing.T) {
	db := storetest.SQLite.Open(t)
	db.Visit(serves("a.test", "a.test", 24_000))
	db.Visit(serves("twin.test", "twin.test", 24_001))
	db.Clock.Advance(time.Hour)
	_, err := db.Rule(t.Context(), "a.test", stargazer.Doubted)
	db.Must(err)
	if history, err := db.History(t.Context(), "a.test"); err != nil || !history[1].DescribedAt.Equal(history[0].DescribedAt) {
		t.Errorf("the ruling passes for a reading: %v, %v", history, err)
	}
	db.Visit(serves("twin.test", "twin.test", 24_001))
	db.Visit(outcome("a.test", stargazer.KeptOutByName))
	db.Visit(serves("a.test", "a.test", 24_000))
	if accounts, _ := totals(t, db); accounts != 0 {
		t.Errorf("%d doubted accounts are counted", accounts)
	}
}

func TestAStrangerCannotClaimAListedName(t *testing.T) {
	db := storetest.SQLite.Open(t)
	blog := serves("a.test", "a.test", 1)
	blog.Description.Software = "wordpress"
	db.Visit(blog)
	for _, step := range [][2]stargazer.Host{{"evil.test", ""}, {"social.a.test", "social.a.test"}} {
		db.Visit(serves(step[0], "a.test", 3))
		if got, err := db.ServerOfDomain(t.Context(), "a.test"); err != nil || got != step[1] {
			t.Errorf("after %s, a.test leads to %q, %v", step[0], got, err)
		}
	}
}
