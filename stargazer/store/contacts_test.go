package store_test

import (
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func hearFrom(t *testing.T, db *storetest.DB, host stargazer.Host, day stargazer.Day) {
	_, err := db.AddExchange(t.Context(), stargazer.Tally{Day: day, Traffic: map[stargazer.Host]*stargazer.Traffic{
		host: {Received: stargazer.Counts[stargazer.ActivityType]{"Like": 1}},
	}})
	db.Must(err)
}

func TestLateCountsMoveNoTimeOfAPartnerBackwards(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Clock.Advance(24 * time.Hour)
		today := stargazer.DayOf(db.Clock.Now())
		hearFrom(t, db, "a.test", today)
		hearFrom(t, db, "a.test", today.Plus(-1))
		partners, err := db.Partners(t.Context(), store.PartnerReading{}, false)
		if db.Must(err); !partners.List[0].LastReceived.Equal(db.Clock.Now()) || stargazer.DayOf(partners.List[0].FirstSeen) != today.Plus(-1) {
			t.Errorf("%+v", partners.List[0].Contact)
		}
	})
}

func TestAnErasedServersAliasIsNoPartnerAndInNoNotice(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 500))
		db.Visit(stargazer.Report{Host: "alias.test", Outcome: stargazer.PointsElsewhere, PointsTo: "a.test"})
		hearFrom(t, db, "alias.test", stargazer.DayOf(db.Clock.Now()))
		db.Must(db.UpdateNotices(t.Context(), func([]stargazer.Notice) []stargazer.Finding {
			return []stargazer.Finding{{Cause: stargazer.Cause{Kind: stargazer.SpamWave, Host: "alias.test"}, Holds: true}}
		}))
		db.Must(db.Forget(t.Context(), "a.test"))
		hearFrom(t, db, "alias.test", stargazer.DayOf(db.Clock.Now()))
		var rows int
		db.Must(db.Raw().QueryRowContext(t.Context(), "SELECT (SELECT count(*) FROM partners) + (SELECT count(*) FROM notices)").Scan(&rows))
		if rows > 0 {
			t.Errorf("%d rows still name it", rows)
		}
	})
}
