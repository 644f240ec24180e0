package store_test

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

type share struct {
	kind traffic.ActivityType
	part float64
}

var activityShares = []share{
	{"Create", .34}, {"Announce", .2}, {"Delete", .2}, {"Like", .12}, {"Update", .08}, {"Undo", .02}, {"Follow", .015}, {"Accept", .008},
	{"EmojiReact", .007}, {"Add", .003}, {"Remove", .002}, {"other", .002}, {"Block", .001}, {"Reject", .001}, {"Flag", .0005}, {"Move", .0005},
}

// madeUpPartner returns a name of 19 characters on average, which says nothing of the partner's rank.
func madeUpPartner(rank int) stargazer.Host {
	return stargazer.Host(fmt.Sprintf("%04d%s.test", rank*7919%10007, strings.Repeat("x", 2+rank%17)))
}

// madeUpDay returns a day's rows. The partner of rank n delivers about 50,000/n activities, and is sent 20 and 10,000/n.
func madeUpDay(day stargazer.Day, partners int) []traffic.StoredRow {
	random := rand.New(rand.NewPCG(uint64(day.Start().Unix()), 1))
	about := func(mean float64) int64 { return int64(mean*math.Exp(random.NormFloat64()*.8-.32) + random.Float64()) }
	spread := func(total float64) (counts stargazer.Counts[traffic.ActivityType]) {
		for _, s := range activityShares {
			if n := about(total * s.part); n > 0 {
				counts.Add(s.kind, n)
			}
		}
		return counts
	}
	rows := make([]traffic.StoredRow, partners)
	for i := range rows {
		row, rank := &rows[i], float64(i+1)
		row.Day, row.Host, row.WasPublic = day, madeUpPartner(i), true
		row.Received, row.Sent = spread(50_000/rank), spread(20+10_000/rank)
		row.Accounts, row.Timed = (row.Received.Sum()+3)/4, row.Sent.Sum()
		row.DurationMS = row.Timed * about(400)
		if random.IntN(5) == 0 {
			row.Failed.Add(traffic.Failures[random.IntN(len(traffic.Failures))], 1+random.Int64N(row.Timed+1))
		}
		if random.IntN(20) == 0 {
			row.Refused.Add(traffic.Refused, 1+about(3))
		}
	}
	return rows
}

// fillExchange writes each day's rows in a random order, first with their received
// counts alone and then whole, since rows that arrive and grow leave pages part empty.
func fillExchange(t testing.TB, db *storetest.DB, days, partners int) {
	random := rand.New(rand.NewPCG(1, 2))
	for ago := days; ago > 0; ago-- {
		rows := madeUpDay(stargazer.DayOf(db.Clock.Now()).Plus(-ago), partners)
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		early := append([]traffic.StoredRow(nil), rows...)
		for i := range early {
			early[i].Traffic = traffic.Traffic{Received: early[i].Received}
		}
		db.Must(errors.Join(db.SaveRows(t.Context(), early), db.SaveRows(t.Context(), rows)))
	}
}

func databaseMiB(db *storetest.DB) float64 {
	query := "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
	if db.Config.URL != "" {
		db.Exec("VACUUM") // as autovacuum would have
		query = "SELECT pg_total_relation_size('exchange')"
	}
	raw := db.Raw()
	defer raw.Close()
	var size float64
	db.Must(raw.QueryRow(query).Scan(&size))
	return size / (1 << 20)
}

func fileMiB(t testing.TB, dir string) float64 {
	info, err := os.Stat(filepath.Join(dir, store.FileName))
	if err != nil {
		t.Fatal(err)
	}
	return float64(info.Size()) / (1 << 20)
}

func TestAYearOf5000PartnersTakesUnder100MiB(t *testing.T) {
	const days = 5
	db := storetest.SQLite.Open(t)
	empty := databaseMiB(db)
	fillExchange(t, db, days, 5000)
	if year := (databaseMiB(db) - empty) / days * 365; year >= 100 {
		t.Errorf("it would take %.0f MiB", year)
	}
}

// writtenMiB is what this process has written so far, or 0 where that cannot be read.
func writtenMiB() float64 {
	var read, written float64
	text, _ := os.ReadFile("/proc/self/io")
	_, _ = fmt.Sscanf(string(text), "rchar: %f\nwchar: %f", &read, &written)
	return written / (1 << 20)
}

// longestEvent posts an event every 50 ms during work, and returns the longest wait for an answer.
func longestEvent(b *testing.B, db *storetest.DB, work func()) (longest time.Duration) {
	counter, err := exchange.NewCounter(exchange.Config{
		Store: db.Store, Clock: db.Clock, KeyDir: b.TempDir(), Names: stargazer.Names{Lab: true}, Log: slog.New(slog.DiscardHandler),
	})
	db.Must(err)
	var posting sync.WaitGroup
	done := make(chan struct{})
	posting.Go(func() {
		for {
			request := httptest.NewRequest(http.MethodPost, "/events", strings.NewReader(`{"direction":"out","host":"a.test","type":"Like","status":202}`))
			request.Header.Set("Authorization", "Bearer token")
			answer, start := httptest.NewRecorder(), time.Now()
			counter.Events("token").ServeHTTP(answer, request)
			if longest = max(longest, time.Since(start)); answer.Code/100 != 2 {
				b.Error(answer.Code, answer.Body)
			}
			select {
			case <-done:
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
	})
	work()
	close(done)
	posting.Wait()
	return longest
}

func BenchmarkAYearOfExchange(b *testing.B) {
	for _, engine := range storetest.Engines {
		b.Run(engine.Name, func(b *testing.B) {
			db := engine.Open(b)
			fillExchange(b, db, 365, 5000)
			b.ReportMetric(databaseMiB(db), "MiB")
			if db.Config.URL != "" {
				return
			}
			db.Fill(30_000)
			db.Config.Disposable = false
			db.Reopen()
			b.Logf("with a year's census: %.0f MiB", fileMiB(b, db.Config.Dir))
			measure := func(name string, work func()) {
				start, written := time.Now(), writtenMiB()
				longest := longestEvent(b, db, work)
				b.Logf("%s: %v, %.1f MiB written, /events waited up to %v", name, time.Since(start), writtenMiB()-written, longest)
			}
			measure("no removal", func() { time.Sleep(2 * time.Second) })
			for i := range 3 {
				measure(fmt.Sprint("removal ", i+1), func() {
					db.Must(errors.Join(db.Forget(b.Context(), stargazer.Host(fmt.Sprintf("s%d.test", i+1)), madeUpPartner(i)), db.Scrub(b.Context())))
				})
			}
		})
	}
}
