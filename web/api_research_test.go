package web

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func TestTheHistoryOfAServer(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		const path = "/api/v1/servers/a.test/history"
		snapshots := func(query string, want int, texts ...string) {
			t.Helper()
			if body := f.expect(path+query, http.StatusOK, texts...); strings.Count(body, "observed_at") != want {
				t.Errorf("%q: want %d snapshots in %s", query, want, body)
			}
		}
		f.expect(path, http.StatusNotFound, "not been visited")
		for _, accounts := range []int64{500, 500, 600} {
			db.Visit(storetest.Described("a.test", accounts))
		}
		snapshots("", 2, `"snapshots":[{"observed_at":"2030-01-07T12:01:00.000Z","host":"a.test","status":"up"`, `"accounts":600`, "Falkenstein")
		snapshots("?at=2030-01-07T12:01:00Z", 1, `"accounts":500`)
		f.expect(path+"?at=2030-01-06", http.StatusNotFound, "at that time")

		db.Visit(storetest.Described("a.test", 5))
		f.lacks(path, "Falkenstein", "Title of")
		db.Visit(stargazer.Report{Host: "a.test", Outcome: stargazer.KeptOut})
		for _, query := range []string{"", "?at=2030-01-07"} {
			snapshots(query, 0, `{"host":"a.test","status":"opted_out","snapshots":[]`)
		}
	})
}

func TestOnlyThePrivateSideHasTypesByServer(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b, f := countTraffic(t, db), serve(t, db)
	db.Visit(storetest.Described("a.test", 500))
	b.count(received("a.test", "Block", 1), received("c.test", "Flag", 1))
	b.nextDay()
	for side, want := range map[fixture]int{f: 1, f.private(): 2} {
		body := side.expect("/api/v1/exchange?day=2030-01-07", http.StatusOK, `"host":"a.test"`)
		if strings.Count(body, "Block") != want || strings.Count(body, "Flag") != want {
			t.Errorf("want each type %d times: %s", want, body)
		}
	}
}

func TestOnlyThePublicSideIsOpenToOtherSites(t *testing.T) {
	t.Parallel()
	public := serve(t, storetest.SQLite.Open(t))
	private := public.private()
	for _, path := range append(exportPaths(), "/export/datapackage.json", "/export/no.csv", "/api/v1/exchange", "/api/v1/servers/a.test/history", "/api/v1/stats?at=x") {
		for method, opening := range map[string]string{http.MethodGet: "Expose-Headers", http.MethodHead: "Expose-Headers", http.MethodOptions: "Allow-Headers"} {
			asked := []string{"Origin", "https://notebook.example", "Access-Control-Request-Method", "GET", "Access-Control-Request-Headers", "if-none-match"}
			got := public.request(method, path, asked...)
			if got.header.Get("Access-Control-Allow-Origin") != "*" || got.header.Get("Access-Control-"+opening) == "" ||
				(method == http.MethodOptions) != (got.status == http.StatusNoContent) || got.status == http.StatusMethodNotAllowed {
				t.Errorf("%s %s: status %d, headers %v", method, path, got.status, got.header)
			}
			for name := range private.request(method, path, asked...).header {
				if strings.HasPrefix(name, "Access-Control") {
					t.Errorf("%s %s on the private side has %s", method, path, name)
				}
			}
		}
	}
}

func TestAnETagHoldsUntilTheAnswerChanges(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, f := countTraffic(t, db), serve(t, db)
		db.Visit(storetest.Described("a.test", 500))
		b.count(received("a.test", "Like", 1))
		b.nextDay()
		endedBy := func(change func(), paths ...string) {
			t.Helper()
			tags := map[string]string{}
			for _, path := range paths {
				tag := f.fetch(path).header.Get("ETag")
				tags[path] = tag
				for _, held := range []string{tag, `"other", ` + strings.TrimPrefix(tag, "W/")} {
					if got := f.request(http.MethodGet, path, "If-None-Match", held); got.status != http.StatusNotModified || got.header.Get("ETag") != tag {
						t.Errorf("%s with %s: status %d, headers %v", path, held, got.status, got.header)
					}
				}
			}
			change()
			for path, tag := range tags {
				if got := f.request(http.MethodGet, path, "If-None-Match", tag); got.status != http.StatusOK {
					t.Errorf("%s after a change: status %d", path, got.status)
				}
			}
		}
		endedBy(func() { b.count(received("a.test", "Like", 1)); b.nextDay() }, "/export/exchange.csv")
		endedBy(func() {
			_, err := db.AddExchange(t.Context(), traffic.Tally{Day: "2030-01-07", Traffic: map[stargazer.Host]*traffic.Traffic{
				"late.test": {Received: stargazer.Counts[traffic.ActivityType]{"Like": 1}},
			}})
			db.Must(err)
			db.Clock.Advance(time.Minute)
		}, "/export/exchange.csv?at=2030-01-07")
		endedBy(func() { db.Must(db.Forget(t.Context(), "a.test")) }, append(exportPaths(), "/export/servers.csv?at=2030-01-07",
			"/api/v1/servers", "/api/v1/servers/a.test", "/api/v1/servers/a.test/history", "/api/v1/stats?at=2030-01-07", "/api/v1/exchange")...)
	})
}
