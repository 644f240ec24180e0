package partners

import (
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func TestARowOfAClosedDayComesAndGoesWithItsServer(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r := NewReader(db.Store, census.NewReader(db.Store))
		db.Visit(storetest.Described("a.test", 500))
		db.Visit(storetest.Described("b.test", 500))
		_, err := db.AddExchange(t.Context(), traffic.Tally{Day: "2030-01-07", Traffic: map[stargazer.Host]*traffic.Traffic{
			"a.test": {Received: stargazer.Counts[traffic.ActivityType]{"Like": 2}},
			"b.test": {Received: stargazer.Counts[traffic.ActivityType]{"Like": 1}},
		}})
		db.Must(err)
		db.Clock.Advance(24 * time.Hour)
		db.Must(db.CloseDays(t.Context(), "2030-01-08"))
		rows := func(want int) {
			t.Helper()
			day, err := r.Exchange(t.Context(), stargazer.Public, "2030-01-07", db.Clock.Now())
			if db.Must(err); len(day.Servers) != want {
				t.Fatalf("the rows are %+v, want %d", day.Servers, want)
			}
		}
		rows(2)
		db.Visit(storetest.Described("b.test", 50))
		rows(1)
		db.Visit(storetest.Described("b.test", 600))
		rows(2)
		db.Must(db.Forget(t.Context(), "b.test"))
		rows(1)
	})
}
func TestMain(m *testing.M) { storetest.Main(m) }
