package census

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

// samePast compares the reader's census with a plain reading of the store.
func samePast(t *testing.T, db *storetest.DB, r *Reader, at time.Time) *Census {
	t.Helper()
	var want []stargazer.Server
	for server, err := range db.Servers(t.Context(), at) {
		db.Must(err)
		want = append(want, server)
	}
	got, err := r.At(t.Context(), at)
	db.Must(err)
	if diff := cmp.Diff(want, slices.Collect(got.All)); diff != "" {
		t.Fatalf("at %s (-plain +got):\n%s", at, diff)
	}
	return got
}

// changeAtRandom does one of the things that add to a name's past, hide it or erase it.
func changeAtRandom(t *testing.T, db *storetest.DB, random *rand.Rand) {
	name := func() stargazer.Host { return stargazer.Host(fmt.Sprintf("s%d.test", random.IntN(8))) }
	host := name()
	report := storetest.Described(host, []int64{5, 500, 500, 600}[random.IntN(4)])
	switch kind := random.IntN(24); kind {
	case 0:
		db.Must(db.Forget(t.Context(), host))
		db.Must(db.UndoForget(t.Context(), host))
		return
	case 1, 2, 3:
		if server, _ := db.Server(t.Context(), host, time.Time{}); server.Listed() {
			_, err := db.Rule(t.Context(), host, []stargazer.Ruling{stargazer.Doubted, stargazer.Trusted, ""}[kind-1])
			db.Must(err)
		}
		return
	case 4, 5, 6, 7:
		report = stargazer.Report{Host: host, Outcome: []stargazer.Outcome{stargazer.KeptOut, stargazer.Failed, stargazer.Failed, stargazer.BeyondReach}[kind-4]}
	case 8, 9, 10:
		if target := name(); target != host {
			report = stargazer.Report{Host: host, Outcome: stargazer.PointsElsewhere, PointsTo: target}
		}
	case 11, 12, 13:
		report.Location.CDN = "Fastly"
	case 14:
		report.NoHistory = true
	case 15:
		report.Description.Software, report.Description.Title = "misskey", "Renamed"
	}
	db.Visit(report)
}

func TestAPastCensusIsWhatTheStoreHoldsAfterEveryChange(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r, random := NewReader(db.Store), rand.New(rand.NewPCG(1, 2))
		times := []time.Time{storetest.Start}
		early := storetest.Start
		for step := range 300 {
			db.Clock.Advance(time.Hour)
			changeAtRandom(t, db, random)
			times = append(times, db.Clock.Now(), db.Clock.Now().Add(-time.Millisecond))
			db.Clock.Advance(time.Hour)
			if step%10 == 0 {
				early = times[max(len(times)-30, 0)]
			}
			samePast(t, db, r, early) // the same time again, across a change
			samePast(t, db, r, times[len(times)-1-random.IntN(min(len(times), 6))])
		}
	})
}

// Each step's present is the truth about that time, but for what later changes hide.
func TestAPastDateShowsWhatWasThenThePresent(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r, random := NewReader(db.Store), rand.New(rand.NewPCG(3, 4))
		seen := map[time.Time][]stargazer.Server{}
		for step := range 240 {
			report := storetest.Described(stargazer.Host(fmt.Sprintf("s%d.test", step%2)), 500+random.Int64N(2))
			report.Description.Title = fmt.Sprint("A title that takes up room ", step/8)
			if kind := random.IntN(8); kind < 3 {
				report = stargazer.Report{Host: report.Host, Outcome: []stargazer.Outcome{stargazer.Failed, stargazer.Failed, stargazer.BeyondReach}[kind]}
			}
			before := db.Clock.Now()
			db.Visit(report)
			present, err := r.At(t.Context(), time.Time{})
			db.Must(err)
			seen[db.Clock.Now().Add(-time.Millisecond)], seen[db.Clock.Now()] = seen[before], slices.Collect(present.All)
		}
		db.Clock.Advance(time.Hour)
		for at, want := range seen {
			if diff := cmp.Diff(want, slices.Collect(samePast(t, db, r, at).All)); diff != "" {
				t.Fatalf("at %s (-then +now):\n%s", at, diff)
			}
		}
	})
}

// A server's history and a past date are read by different queries, and both must be masked.
func TestAPastDateShowsJustWhatTheHistoryDoes(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		random, compared := rand.New(rand.NewPCG(7, 8)), 0
		for step := range 300 {
			db.Clock.Advance(time.Hour)
			if changeAtRandom(t, db, random); step%15 > 0 {
				continue
			}
			histories := map[stargazer.Host][]stargazer.Snapshot{}
			var times []time.Time
			for snapshot, err := range db.Snapshots(t.Context(), time.Time{}) {
				db.Must(err)
				histories[snapshot.Host], times = append(histories[snapshot.Host], snapshot), append(times, snapshot.ObservedAt)
			}
			for _, at := range times {
				shown := map[stargazer.Host]stargazer.Server{}
				for server, err := range db.Servers(t.Context(), at) {
					db.Must(err)
					if shown[server.Host] = server; len(histories[server.Host]) == 0 {
						t.Fatalf("step %d: %s has a past but no history", step, server.Host)
					}
				}
				for host, history := range histories {
					for _, want := range history {
						if !want.ObservedAt.Equal(at) || !want.Listed() {
							continue
						}
						if diff := cmp.Diff(want.Server, shown[host], cmpopts.IgnoreFields(stargazer.Server{}, "LastVisit")); diff != "" {
							t.Fatalf("step %d (-history +past):\n%s", step, diff)
						}
						compared++
					}
				}
			}
		}
		if compared < 100 {
			t.Errorf("only %d states were compared", compared)
		}
	})
}
