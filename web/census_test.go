package web

import (
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestChangesLeaveWhatAMapWouldHold(t *testing.T) {
	hosts := rapid.Map(rapid.StringMatching(`[a-c]{1,2}`), func(s string) stargazer.Host { return stargazer.Host(s) })
	rapid.Check(t, func(t *rapid.T) {
		var entries []*entry
		model := map[stargazer.Host]*entry{}
		for _, batch := range rapid.SliceOf(rapid.MapOf(hosts, rapid.Bool())).Draw(t, "batches") {
			var changes []change
			for host, listed := range batch {
				if delete(model, host); listed {
					model[host] = &entry{host: host}
				}
				changes = append(changes, change{host, model[host]})
			}
			entries = applied(entries, changes)
		}
		if !slices.EqualFunc(entries, slices.Sorted(maps.Keys(model)), func(e *entry, host stargazer.Host) bool { return e == model[host] }) {
			t.Fatalf("%d entries differ from %v", len(entries), model)
		}
	})
}

// madeUp returns the i-th server of a synthetic census, in which every third has a title and a city.
func madeUp(i int) stargazer.Server {
	at := storetest.Start.Add(-time.Duration(i%50_000) * time.Minute)
	s := stargazer.Server{
		Host: stargazer.Host(fmt.Sprintf("social.server-%06d.test", i)), Status: stargazer.Up,
		FirstSeen: at.Add(-time.Hour), DescribedAt: at, LastVisit: at.Add(time.Second),
		Description: stargazer.Description{
			Software: fmt.Sprint("software-", i%150), Version: fmt.Sprint("4.4.", i%3000), Languages: fmt.Sprint("l", i%40),
			Accounts: stargazer.CountOf(int64(i)), MonthlyActive: stargazer.CountOf(int64(i%7 - 1)), Posts: stargazer.CountOf(int64(3 * i)),
			PeerCount: stargazer.CountOf(int64(i%5 - 1)), OpenRegistrations: stargazer.FlagOf(i%2 == 0),
		},
		Location: stargazer.Location{Country: string([]byte{'A' + byte(i%10), 'A' + byte(i%9)})},
	}
	if i%3 == 0 {
		s.Title = fmt.Sprint("The Friendly Server No. ", i)
		s.Location.City, s.Location.ASN, s.Location.Network = fmt.Sprint("City ", i%900), uint32(i%900), fmt.Sprint("Hosting ", i%900)
	}
	return s
}

func madeUpEntries(n int) []*entry {
	entries := make([]*entry, n)
	for i := range entries {
		entries[i] = entryOf(madeUp(i))
	}
	return entries
}

func TestTheCensusIsCompactAndLosesNothing(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	before := heap()
	entries := madeUpEntries(30_000)
	size := float64(heap()-before) / 1e6
	t.Logf("30,000 servers take %.1f MB", size)
	if size > 12 {
		t.Error("that is over 12 MB")
	}
	for i, e := range entries {
		if e.server() != madeUp(i) {
			t.Fatalf("%+v came back as %+v", madeUp(i), e.server())
		}
	}
}

func TestCensusesAreKeptUntilSomethingChanges(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 500))
		c := newCensuses(db.Store)
		get := func(at time.Time) *census {
			census, err := c.at(t.Context(), at)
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
		if len(c.past) != pastKept {
			t.Errorf("%d past censuses are kept", len(c.past))
		}
		c.present = newCensus(madeUpEntries(3), db.Clock.Now(), 1000)
		if entries := get(time.Time{}).entries; len(entries) != 1 {
			t.Errorf("%d servers after the store went back to an earlier revision", len(entries))
		}
	})
}

func TestTooManyPastDatesAreRefusedAndThePresentIsServed(t *testing.T) {
	db := storetest.SQLite.Open(t)
	f := serve(t, db)
	db.Must(f.site.censuses.building.take(t.Context()))
	answers := make(chan answer, pastWaiting+1)
	for day := range pastWaiting + 1 {
		go func() { answers <- f.fetch(fmt.Sprintf("/api/v1/stats?at=2029-01-%02d", day+1)) }()
	}
	if got := <-answers; got.status != http.StatusServiceUnavailable || got.header.Get("Retry-After") == "" {
		t.Errorf("one too many got %+v", got)
	}
	f.expect("/api/v1/stats", http.StatusOK)
	f.site.censuses.building.release()
	for range pastWaiting {
		if got := <-answers; got.status != http.StatusOK {
			t.Errorf("one that waited got %+v", got)
		}
	}
}

func TestReadersMissNoChange(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		var readers sync.WaitGroup
		for i := range 15 {
			readers.Go(func() { f.expect("/stargazing", http.StatusOK) })
			db.Visit(storetest.Described(stargazer.Host(fmt.Sprintf("s%d.test", i)), int64(100+i)))
		}
		readers.Wait()
		f.expect("/api/v1/stats", http.StatusOK, `Z","servers":15,`)
	})
}

// BenchmarkCensus measures the work in memory, without the database.
func BenchmarkCensus(b *testing.B) {
	for _, n := range []int{30_000, 300_000} {
		c := newCensus(madeUpEntries(n), storetest.Start, 1)
		b.Run(fmt.Sprint("one change and new totals/", n), func(b *testing.B) {
			for b.Loop() {
				changed := entryOf(madeUp(n / 2))
				newCensus(applied(c.entries, []change{{changed.host, changed}}), c.at, 2).summary()
			}
		})
		b.Run(fmt.Sprint("search that finds nothing/", n), func(b *testing.B) {
			for b.Loop() {
				c.find(filter{words: []string{"servers"}}, "", maxLimit)
			}
		})
	}
}
