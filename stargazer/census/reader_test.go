package census

import (
	"testing"
	"time"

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
