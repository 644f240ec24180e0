package store_test

import (
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.org/stargazer/internal/need"
	"example.org/stargazer/nodeinfo"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestEvidenceCountsEachDomainOnce(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		ctx := t.Context()
		db.Visit(storetest.Described("known.test", 5))
		list := []stargazer.Host{"known.test", "a.x.test", "b.x.test", "last.test"}
		for _, from := range []stargazer.Host{"one.first.test", "two.first.test", "one.first.test"} {
			db.Must(db.TakeIn(ctx, from, list))
		}
		db.Must(db.TakeIn(ctx, "second.test", []stargazer.Host{"last.test", "a.x.test"}))
		names, _, err := db.Names(ctx, queue.SourceOf("first.test"), "", db.Clock.Now(), 10)
		db.Must(err)
		got := ""
		for _, e := range names {
			got += fmt.Sprintln(e.Host, e.Votes(), e.Siblings, e.First.Place*8/stargazer.Places, e.Latest.Place*8/stargazer.Places)
		}
		if want := "a.x.test 2 2 3 6\nb.x.test 1 2 5 5\nlast.test 2 1 7 2\n"; got != want {
			t.Errorf("name, votes, siblings, first and latest place in eighths:\n%swant\n%s", got, want)
		}
	})
}

func BenchmarkTakeInARealList(b *testing.B) {
	file, err := os.Open(filepath.Join(need.Samples(b), "population", "peers", "mastodon.social.json.gz"))
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	for _, engine := range storetest.Engines {
		b.Run(engine.Name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				db := engine.Open(b)
				db.Config.Disposable = false
				db.Reopen()
				_, err := file.Seek(0, 0)
				db.Must(err)
				b.StartTimer()
				unpacked, err := gzip.NewReader(file)
				db.Must(err)
				var peers []stargazer.Host
				for name, err := range nodeinfo.Peers(unpacked) {
					db.Must(err)
					if host, err := (stargazer.Names{}).Parse(name); err == nil {
						peers = append(peers, host)
					}
				}
				db.Must(db.TakeIn(b.Context(), "seed.test", peers))
				reach, err := db.Reach(b.Context())
				db.Must(err)
				b.ReportMetric(float64(reach.Known), "names-queued")
			}
		})
	}
}

func TestOneSourceTakesBoundedRoom(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		added := func(from stargazer.Host, format string) int64 {
			names := make([]stargazer.Host, 1500)
			for i := range names {
				names[i] = stargazer.Host(fmt.Sprintf(format, i))
			}
			before, err := db.Reach(t.Context())
			db.Must(err)
			db.Must(db.TakeIn(t.Context(), from, names))
			after, err := db.Reach(t.Context())
			db.Must(err)
			return after.Known - before.Known
		}
		if got := added("a.test", "n%d.one.test"); got != 1000 {
			t.Errorf("%d names under one domain", got)
		}
		db.Exec("UPDATE sources SET waiting = 149900")
		if got := added("www.a.test", "a%d.test"); got != 100 {
			t.Errorf("%d names from a source with room for 100", got)
		}
		if last, err := db.Waiting(t.Context(), "a1499.test", db.Clock.Now()); !last {
			t.Errorf("the end of the list got no room: %v", err)
		}
		db.Exec("UPDATE sources SET waiting = 1000000")
		if got := added("b.test", "b%d.test"); got != 1000 {
			t.Errorf("%d names from a new source when the table is full", got)
		}
	})
}
