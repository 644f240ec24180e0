package store_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// plainPartner shares no memory, so it can be compared and kept.
type plainPartner struct {
	stargazer.Contact
	stargazer.Trend
}

func plain(partners []stargazer.Partner) (all []plainPartner) {
	for _, p := range partners {
		all = append(all, plainPartner{p.Contact, p.Trend()})
	}
	return all
}

func TestAnUpdatedReadingOfThePartnersEqualsAFreshOne(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
		var reading store.PartnerReading
		var most int
		for step := range 200 {
			host, day := stargazer.Host(fmt.Sprintf("p%d.test", step/10+random.IntN(6))), stargazer.DayOf(db.Clock.Now())
			traffic := stargazer.Traffic{Received: stargazer.Counts[stargazer.ActivityType]{"Like": 2}, Sent: stargazer.Counts[stargazer.ActivityType]{"Like": 1}}
			digests := map[stargazer.Host][]stargazer.Digest{host: {stargazer.Digest(step)}}
			var refused map[stargazer.Host]stargazer.Counts[stargazer.Failure]
			switch random.IntN(12) {
			case 0:
				db.Must(db.Forget(ctx, host))
			case 1, 2:
				db.Clock.Advance(time.Duration(random.IntN(100)) * time.Hour)
				day = stargazer.DayOf(db.Clock.Now())
			case 3:
				db.Must(db.CloseDays(ctx, day))
			case 4:
				day = day.Plus(-1)
			case 5, 6:
				refused = map[stargazer.Host]stargazer.Counts[stargazer.Failure]{stargazer.Host(fmt.Sprintf("p%d.test", random.IntN(20))): {stargazer.Refused: 1}}
			}
			if random.IntN(4) > 0 {
				_, err := db.AddExchange(ctx, stargazer.Tally{Day: day, Traffic: map[stargazer.Host]*stargazer.Traffic{host: &traffic}, Digests: digests, Refused: refused})
				db.Must(err)
			}
			db.Clock.Advance(time.Second)
			before, copied := reading, plain(reading.List)
			fresh, err := db.Partners(ctx, store.PartnerReading{}, true)
			db.Must(err)
			reading, err = db.Partners(ctx, reading, true)
			db.Must(err)
			for _, p := range plain(reading.List) {
				if !slices.Contains(plain(fresh.List), p) {
					t.Fatalf("step %d: a fresh reading lacks %v", step, p)
				}
			}
			if !slices.Equal(plain(reading.List), plain(fresh.List)) || reading.All != fresh.All {
				t.Fatalf("step %d: %d partners with %v, want %d with %v", step, len(reading.List), reading.All, len(fresh.List), fresh.All)
			}
			if !slices.Equal(plain(before.List), copied) {
				t.Fatalf("step %d changed the reading before it", step)
			}
			most = max(most, len(reading.List))
		}
		if most < 5 {
			t.Errorf("there were at most %d partners", most)
		}
	})
}
