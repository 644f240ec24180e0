package census

import (
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestCensusesAreKeptUntilSomethingChanges(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 500))
		r := NewReader(db.Store)
		get := func(at time.Time) *Census {
			census, err := r.At(t.Context(), at)
			db.Must(err)
			return census
		}
		for _, at := range []time.Time{{}, storetest.Start} {
			if first := get(at); first != get(at) {
				t.Errorf("the census at %v was built twice", at)
			}
		}
		for i := range 2 * pastKept {
			get(storetest.Start.AddDate(0, 0, -i))
		}
		if len(r.past.slots) != pastKept {
			t.Errorf("%d past censuses are kept", len(r.past.slots))
		}
		r.present.slots[0].Entry = Entry[*Census]{&Census{servers: madeUpServers(3)}, 1000}
		if n := get(time.Time{}).Len(); n != 1 {
			t.Errorf("%d servers after the store went back to an earlier revision", n)
		}
	})
}

func TestARowOfAClosedDayComesAndGoesWithItsServer(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r := NewReader(db.Store)
		db.Visit(storetest.Described("a.test", 500))
		db.Visit(storetest.Described("b.test", 500))
		_, err := db.AddExchange(t.Context(), stargazer.Tally{Day: "2030-01-07", Traffic: map[stargazer.Host]*stargazer.Traffic{
			"a.test": {Received: stargazer.Counts[stargazer.ActivityType]{"Like": 2}},
			"b.test": {Received: stargazer.Counts[stargazer.ActivityType]{"Like": 1}},
		}})
		db.Must(err)
		db.Clock.Advance(24 * time.Hour)
		db.Must(db.CloseDays(t.Context(), "2030-01-08"))
		rows := func(want int) {
			t.Helper()
			day, err := r.Exchange(t.Context(), Public, "2030-01-07", db.Clock.Now())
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
