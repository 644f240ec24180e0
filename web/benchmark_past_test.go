package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

// BenchmarkNewPastDate reports the CPU time of the front page at a date that nobody has asked for.
func BenchmarkNewPastDate(b *testing.B) {
	db := storetest.SQLite.Open(b)
	db.Fill(30_000)
	for _, daysApart := range []int{1, 7, 127} {
		b.Run(fmt.Sprint(daysApart, "-days-apart"), func(b *testing.B) {
			site, err := New(Config{Store: db.Store, Crawl: true, Names: stargazer.Names{Lab: true}})
			db.Must(err)
			public, dates := site.Public(), 0
			next := func() {
				day := stargazer.DayOf(db.Clock.Now()).Plus(-2 - dates*daysApart%300)
				w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/stargazing?at="+string(day), nil)
				r.Header.Set("Accept-Encoding", "gzip")
				if public.ServeHTTP(w, r); w.Code != http.StatusOK {
					b.Fatal(w.Code)
				}
				dates++
			}
			next()
			before := cpuTime()
			for b.Loop() {
				next()
			}
			b.ReportMetric((cpuTime()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
		})
	}
}
