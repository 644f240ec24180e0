package crawl_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func stepper(b *testing.B, db *storetest.DB, visitor crawl.Visitor) func() {
	crawler, err := crawl.New(b.Context(), crawl.Config{
		Store: db.Store, Visitor: visitor, Clock: db.Clock, Log: slog.New(slog.DiscardHandler), Discover: true,
	})
	db.Must(err)
	return func() { db.Must(crawler.Step(b.Context())) }
}

// stopwatch notes when a visit begins, which is when the choice and its claim are done.
type stopwatch struct {
	fakeVisitor
	began time.Time
}

func (s *stopwatch) Visit(ctx context.Context, plan stargazer.Plan) stargazer.Report {
	s.began = time.Now()
	return s.fakeVisitor.Visit(ctx, plan)
}

func BenchmarkChooseAndClaim(b *testing.B) {
	for _, engine := range storetest.Engines {
		for _, names := range []int{100_000, 1_000_000} {
			b.Run(fmt.Sprint(engine.Name, "/", names), func(b *testing.B) {
				db := engine.Open(b)
				for list := range names / 100_000 {
					hosts := slices.Concat(numbered(fmt.Sprintf("dead%%d-%d.test", list), 75_000), numbered(fmt.Sprintf("live%%d-%d.test", list), 25_000))
					db.Must(db.TakeIn(b.Context(), stargazer.Host(fmt.Sprint("source", list, ".test")), hosts))
				}
				db.Config.Disposable = false
				db.Reopen()
				watch := &stopwatch{}
				step := stepper(b, db, watch)
				var times []time.Duration
				for b.Loop() {
					start := time.Now()
					step()
					times = append(times, watch.began.Sub(start))
				}
				slices.Sort(times)
				b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
				b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
			})
		}
	}
}

func BenchmarkFloodOfAMillionNames(b *testing.B) {
	for _, format := range []string{"dead-flood%d.test", "big%d.flood.test", "herd-flood%d.test"} {
		b.Run(format, func(b *testing.B) {
			for b.Loop() {
				db := storetest.SQLite.Open(b)
				p := &fakeVisitor{lists: lists{"seed.test": shuffled(mixed(5000, 15_000)), "liar.test": numbered("any-"+format, 1_000_000)}}
				db.Must(db.Seed(b.Context(), []stargazer.Host{"seed.test", "liar.test"}))
				for step := stepper(b, db, p); len(p.visited) < 1440; {
					step()
				}
				reach, err := db.Reach(b.Context())
				db.Must(err)
				b.ReportMetric(100*float64(p.count("flood"))/1440, "%-of-a-day")
				b.ReportMetric(float64(reach.Known-20_002), "names-kept")
			}
		})
	}
}

// churn is a fediverse whose counts always change, beside a list that brings
// new made-up names every week.
type churn struct{ fakeVisitor }

func (c *churn) Visit(ctx context.Context, plan stargazer.Plan) stargazer.Report {
	report := c.fakeVisitor.Visit(ctx, plan)
	report.Description.Posts.N += int64(len(c.visited))
	if plan.Host == "big-liar.test" {
		report.Peers = numbered(fmt.Sprintf("absent%%d-%d.test", len(c.visited)), 200_000)
	}
	return report
}

// A tenth of the real pace and population keeps the year to a few minutes.
func BenchmarkAYearOfGrowth(b *testing.B) {
	for b.Loop() {
		db := storetest.SQLite.Open(b)
		db.Config.Schedule = stargazer.Schedule{Pace: 10 * time.Minute, Revisit: week}
		db.Reopen()
		db.Must(db.Seed(b.Context(), []stargazer.Host{"seed.test", "big-liar.test"}))
		step := stepper(b, db, &churn{fakeVisitor: fakeVisitor{lists: lists{"seed.test": shuffled(mixed(2900, 7700))}}})
		for quarter := 1; quarter <= 4; quarter++ {
			for db.Clock.Now().Sub(storetest.Start) < time.Duration(quarter)*13*week {
				step()
			}
			db.Must(db.Tidy(b.Context()))
			b.Logf("after quarter %d: %s", quarter, tableSizes(b, db))
		}
	}
}

func tableSizes(b *testing.B, db *storetest.DB) string {
	raw := db.Raw()
	defer raw.Close()
	var history, rest float64
	db.Must(raw.QueryRow(`SELECT total(pgsize) FILTER (WHERE history) / 1048576, total(pgsize) FILTER (WHERE NOT history) / 1048576
		FROM (SELECT pgsize, tbl_name IN ('snapshots', 'visits') AS history FROM dbstat JOIN sqlite_master USING (name))`).Scan(&history, &rest))
	file, err := os.Stat(filepath.Join(db.Config.Dir, store.FileName))
	if err != nil {
		b.Fatal(err)
	}
	return fmt.Sprintf("snapshots and visits %.1f MiB, all other tables %.1f MiB, the file %.1f MiB", history, rest, float64(file.Size())/(1<<20))
}
