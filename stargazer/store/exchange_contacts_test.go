package store_test

import (
	"fmt"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func hearFrom(t *testing.T, db *storetest.DB, host stargazer.Host, day stargazer.Day) {
	_, err := db.AddExchange(t.Context(), traffic.Tally{Day: day, Traffic: map[stargazer.Host]*traffic.Traffic{
		host: {Received: stargazer.Counts[traffic.ActivityType]{"Like": 1}},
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
		partners, err := db.Partners(t.Context())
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
		wave := func([]notice.Notice) []notice.Finding {
			return []notice.Finding{{Cause: notice.Cause{Kind: notice.SpamWave, Host: "alias.test"}, Holds: true, Ripe: true}}
		}
		db.Must(db.UpdateNotices(t.Context(), wave))
		db.Must(db.Forget(t.Context(), "a.test"))
		db.Must(db.UpdateNotices(t.Context(), wave)) // a finding from before the erasure
		hearFrom(t, db, "alias.test", stargazer.DayOf(db.Clock.Now()))
		var rows int
		db.Must(db.Raw().QueryRowContext(t.Context(), "SELECT (SELECT count(*) FROM partners) + (SELECT count(*) FROM notices)").Scan(&rows))
		if rows > 0 {
			t.Errorf("%d rows still name it", rows)
		}
	})
}

func TestALargeTallyIsStoredWholeInParts(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		const hosts = 2001
		tally := traffic.Tally{
			Day: stargazer.DayOf(db.Clock.Now()), Traffic: map[stargazer.Host]*traffic.Traffic{}, Digests: map[stargazer.Host][]traffic.Digest{},
			Refused: map[stargazer.Host]stargazer.Counts[traffic.Failure]{"999.test": {traffic.Refused: 3}},
		}
		for i := range hosts {
			host := stargazer.Host(fmt.Sprint(i, ".test"))
			tally.Traffic[host] = &traffic.Traffic{Received: stargazer.Counts[traffic.ActivityType]{"Like": 2}}
			tally.Digests[host] = []traffic.Digest{traffic.Digest(i)}
		}
		_, err := db.AddExchange(t.Context(), tally)
		db.Must(err)
		day, err := db.PrivateExchange(t.Context(), tally.Day)
		db.Must(err)
		if len(day.Servers) != hosts || day.Received.Sum() != 2*hosts || day.Accounts != hosts || day.Refused.Sum() != 3 || day.Others.Refused.Sum() != 0 {
			t.Errorf("%d servers, %d accounts, %+v, and others %+v", len(day.Servers), day.Accounts, day.Traffic, day.Others)
		}
	})
}
