package store_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
)

// pastFirstWeeks is a crawl that has counted a million accounts, and has had early.test waiting from its start.
func pastFirstWeeks(t *testing.T, db *storetest.DB) {
	_, err := db.AdoptFlags(t.Context(), true, false)
	db.Must(err)
	first := claims("giant.test", 1_000_000, 100_000)
	first.Peers = []stargazer.Host{"early.test"}
	db.Visit(first)
	db.Visit(claims("known.test", 4000, 400))
	db.Clock.Advance(db.Schedule().FirstWeeks())
}

func heldNotices(t *testing.T, db *storetest.DB) (words []string) {
	notices, err := db.Notices(t.Context(), 100)
	db.Must(err)
	for _, n := range notices {
		if n.Kind == notice.NewDomainHeld {
			words = append(words, n.Words)
		}
	}
	return words
}

func TestALargeNewDomainWaitsForTheAdmin(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		pastFirstWeeks(t, db)
		accountsAre := func(when string, want int64) {
			t.Helper()
			got, _ := totals(t, db)
			expect.Equal(t, when, got, 1_004_000+want)
		}
		db.Visit(claims("a.herd.test", 3000, 10))
		accountsAre("while it is small", 3000)
		db.Visit(claims("b.herd.test", 3001, 10))
		db.Visit(claims("c.herd.test", 5, 1))
		accountsAre("once its servers add up", 0)
		if s := shown(t, db, "a.herd.test", present); s.Suspicion != stargazer.OnNewDomain || s.Title == "" || s.Location.City == "" {
			t.Errorf("%+v", s)
		}
		db.Clock.Advance(2 * db.Schedule().FirstWeeks())
		db.Visit(claims("giant.test", 1_000_000, 100_000))
		db.Visit(claims("known.test", 4000, 400))
		db.Visit(claims("a.herd.test", 3000, 10))
		accountsAre("months later", 0)
		if told := heldNotices(t, db); len(told) != 1 || !strings.HasSuffix(told[0], "stargazer trust b.herd.test") {
			t.Errorf("%q", told)
		}
		_, err := db.Rule(t.Context(), "b.herd.test", stargazer.Trusted)
		db.Must(err)
		db.Visit(claims("c.herd.test", 5, 1))
		accountsAre("once one of them is trusted", 6006)
		_, err = db.Rule(t.Context(), "b.herd.test", "")
		db.Must(err)
		accountsAre("after an undo", 0)
	})
}

func TestWhichNamesAreNeverNew(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		pastFirstWeeks(t, db)
		ctx := t.Context()
		db.Must(db.TakeIn(ctx, "giant.test", []stargazer.Host{"late.test", "listed.test", "early.test"}))
		db.Must(db.Seed(ctx, []stargazer.Host{"seed.test"}))
		db.Must(db.TakeInDirectory(ctx, queue.Directory{"listed.test": {}}))
		db.Must(db.RequestVisit(ctx, "asked-for.test"))
		db.Visit(claims("settled.test", 4000, 100))
		db.Clock.Advance(db.Schedule().FirstWeeks())
		held := []stargazer.Host{"late.test", "asked-for.test"}
		for _, host := range append([]stargazer.Host{"early.test", "seed.test", "listed.test", "known.test", "new.known.test", "settled.test"}, held...) {
			db.Visit(claims(host, 11_000, 900))
			server := shown(t, db, host, present)
			expect.Equal(t, string(host)+" is listed", server.Listed(), true)
			expect.Equal(t, string(host), server.Suspect(), slices.Contains(held, host))
		}
		_, err := db.AdoptFlags(ctx, false, true)
		db.Must(err)
		db.Visit(claims("partner.test", 11_000, 900))
		expect.Equal(t, "without the crawl", shown(t, db, "partner.test", present).Suspect(), false)
	})
}

func TestAWildcardDomainAddsNothingToTheEstimate(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		pastFirstWeeks(t, db)
		ctx := t.Context()
		for list := range 4 { // No single list has too many.
			var names []stargazer.Host
			for i := range 200 {
				names = append(names, stargazer.Host(fmt.Sprintf("s%d-%d.wild.test", list, i)))
			}
			db.Must(db.TakeIn(ctx, stargazer.Host(fmt.Sprint("liar", list, ".test")), names))
		}
		drawn, err := db.Undrawn(ctx, 0, 10)
		db.Must(err)
		for _, host := range slices.DeleteFunc(drawn, func(host stargazer.Host) bool { return host == "early.test" }) {
			db.Clock.Advance(db.Schedule().Pace)
			claim, err := db.ClaimDrawn(ctx, host)
			db.Must(errors.Join(err, db.SaveVisit(ctx, claim, storetest.Described(host, 1))))
		}
		strata, _, err := db.Strata(ctx, db.Clock.Now())
		if db.Must(err); strata[0].Sample < 9 || strata[0].Servers != 0 || len(heldNotices(t, db)) != 1 {
			t.Errorf("%+v, %q", strata, heldNotices(t, db))
		}
	})
}

func TestWaitingOrOddCountsGetNoNewDomainIntoTheTotals(t *testing.T) {
	manyPosts := claims("posts.test", 50, 5)
	manyPosts.Description.Posts = stargazer.CountOf(900_000_000)
	for name, c := range map[string]struct {
		first, monthLater stargazer.Report
		held              bool
	}{
		"it was absurd at first": {claims("new.test", 9_000_000, 10), claims("new.test", 90_000, 900), true},
		"a tiny one came first":  {claims("herd.test", 1, 1), claims("a.herd.test", 8000, 900), true},
		"only its posts":         {claims("other.test", 1, 1), manyPosts, true},
		"a real surge":           {claims("new.test", 4100, 400), claims("new.test", 12_000, 900), false},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db *storetest.DB) {
				pastFirstWeeks(t, db)
				db.Visit(c.first)
				db.Clock.Advance(db.Schedule().FirstWeeks() + week)
				db.Visit(c.monthLater)
				if c.held {
					db.Visit(c.monthLater)
				}
				expect.Equal(t, "held", shown(t, db, c.monthLater.Host, present).Suspicion == stargazer.OnNewDomain, c.held)
			})
		})
	}
}

func TestANewNeighbourHoldsNoServerThatHasLongCounted(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		pastFirstWeeks(t, db)
		old := claims("old.uni.test", 4100, 400)
		db.Visit(old)
		db.Clock.Advance(db.Schedule().FirstWeeks())
		for range 2 {
			db.Visit(claims("new.uni.test", 700, 600))
			expect.Equal(t, "the old one is held", shown(t, db, old.Host, present).Suspect(), false)
			db.Visit(old)
			expect.Equal(t, "which are held", fmt.Sprint(shown(t, db, old.Host, present).Suspect(), shown(t, db, "new.uni.test", present).Suspect()), "false true")
		}
	})
}

func TestAStrangersListHoldsNoHonestNewcomerBack(t *testing.T) {
	db := storetest.SQLite.Open(t)
	pastFirstWeeks(t, db)
	var names []stargazer.Host
	for i := range 600 {
		names = append(names, stargazer.Host(fmt.Sprintf("x%d.honest.test", i)))
	}
	db.Must(db.TakeIn(t.Context(), "liar.test", names))
	db.Visit(claims("honest.test", 3, 1))
	expect.Equal(t, "its suspicion", shown(t, db, "honest.test", present).Suspicion, "")
}
