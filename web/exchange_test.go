package web

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// exchanged is a real counter on a test's store, whose clock starts on 7 Jan 2030.
type exchanged struct {
	*storetest.DB
	t       testing.TB
	counter *exchange.Counter
}

func countTraffic(t testing.TB, db *storetest.DB) exchanged {
	counter, err := exchange.NewCounter(exchange.Config{Store: db.Store, Clock: db.Clock, Log: slog.Default(), KeyDir: t.TempDir()})
	db.Must(err)
	return exchanged{db, t, counter}
}

func (b exchanged) count(events ...[]exchange.Event) {
	b.Must(b.counter.Count(b.t.Context(), 0, slices.Concat(events...)))
}

func (b exchanged) nextDay() {
	b.Clock.Advance(24 * time.Hour)
	b.Must(b.counter.Flush(b.t.Context()))
}

func received(host stargazer.Host, kind traffic.ActivityType, accounts int) (events []exchange.Event) {
	for i := range accounts {
		events = append(events, exchange.Event{Host: host, Type: kind, Actor: fmt.Sprintf("https://%s/alice%d", host, i), Status: 202})
	}
	return events
}

func sent(host stargazer.Host, status, times int, ms int64) []exchange.Event {
	return slices.Repeat([]exchange.Event{{Outbound: true, Host: host, Type: "Follow", Status: status, DurationMS: stargazer.CountOf(ms)}}, times)
}

func (f fixture) private() fixture {
	f.server = httptest.NewServer(f.site.Private())
	f.Cleanup(f.server.Close)
	return f
}

func withEvents(c *Config) { c.EventsOn = true }

const nothingCounted = `"received":null,"sent":null,"failed":null,"mean_duration_ms":null,"accounts":null,"accounts_lower_bound":null,"types":[],"failures":[]`

func TestTheExchangeAnswer(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, f := countTraffic(t, db), serve(t, db, withEvents)
		db.Visit(storetest.Described("a.test", 500))
		db.Visit(storetest.Described("b.test", 500))
		b.count(received("a.test", "Like", 1), received("b.test", "Create", 3), received("b.test", "Like", 1), received("c.test", "Create", 2),
			sent("b.test", 202, 2, 100), sent("b.test", 503, 1, 400))
		b.nextDay()
		f.expect("/api/v1/exchange", http.StatusOK,
			`{"day":"2030-01-07","finished":true,"received":7,"sent":3,"failed":1,"mean_duration_ms":200,"accounts":6,"accounts_lower_bound":false,`+
				`"types":[{"type":"Create","received":5,"sent":0},{"type":"Follow","received":0,"sent":3},{"type":"Like","received":2,"sent":0}],`+
				`"failures":[{"kind":"server_error","failed":1}],"capped":false,"partial":true,"counted_minutes":0,"servers":[{"host":"b.test","received":4,"sent":3,"failed":1,"mean_duration_ms":200,"accounts":3,`,
			`{"host":"a.test","received":1,"sent":0,"failed":0,"mean_duration_ms":null,"accounts":1,`,
			`"others":{"received":2,"sent":0,"failed":0,"mean_duration_ms":null,"accounts":2,"accounts_lower_bound":true`)
		f.expect("/stargazing", http.StatusOK, "66.6%", "HMAC-SHA-256")
		f.expect("/exchange", http.StatusOK, "7 Jan 2030: 7 received", "7 Jan 2030: 3 sent", "7 Jan 2030: 1 failed", "66.6%", "Server error (5xx)", "≥&nbsp;2<", "200 ms")
		f.lacks("/stargazing", "ZgotmplZ", "style=", "private side", "fail most")
		f.expect("/api/v1/exchange?day=2029-01-01", http.StatusOK, `"finished":true,`+nothingCounted+`,"capped":null,"partial":null,"counted_minutes":null,"servers":[],"others":{"received":null,`)
		f.expect("/exchange?day=2029-01-01", http.StatusOK, "Nothing was counted")
		f.private().expect("/api/v1/exchange", http.StatusOK, `{"day":"2030-01-08","finished":false,"received":0,"sent":null`)
		for _, day := range []string{"today", "2030-1-8", "2030-02-30", "2030-01-08T00:00:00Z", "0000-01-01", "2030-01-07&day=2030-01-08"} {
			f.expect("/api/v1/exchange?day="+day, http.StatusBadRequest, `"parameter":"day"`)
			f.expect("/exchange?day="+day, http.StatusBadRequest, `name="day"`)
		}
	})
}

func TestNoPublicAnswerHoldsASecret(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, public := countTraffic(t, db), serve(t, db, withEvents)
		private := public.private()
		for host, accounts := range map[stargazer.Host]int64{"large.test": 500, "small.test": 99, "barred.test": 500, "forgotten.test": 500, "today.test": 500} {
			db.Visit(storetest.Described(host, accounts))
		}
		for _, host := range []stargazer.Host{"large.test", "small.test", "barred.test", "forgotten.test", "undescribed.test"} {
			b.count(received(host, "Create", 2), sent(host, 0, 1, 5))
		}
		db.Clock.Advance(7 * 24 * time.Hour)
		b.count(received("barred.test", "Create", 1))
		db.Visit(stargazer.Report{Host: "barred.test", Outcome: stargazer.KeptOut})
		b.nextDay()
		b.count(received("today.test", "Travel", 777), sent("small.test", 410, 1, 5), sent("barred.test", 410, 1, 5))
		public.expect("/exchange?day=2030-01-07", http.StatusOK, "forgotten.test")
		private.expect("/exchange?day=2030-01-07", http.StatusOK, "forgotten.test")
		db.Must(db.Forget(t.Context(), "forgotten.test"))

		paths := []string{"/stargazing"}
		for _, query := range []string{"", "2030-01-07", "2030-01-14", "2030-01-15", "+2030-01-15%20", "2030%2d01-15", "2030-01-16", "9999-12-31"} {
			paths = append(paths, "/exchange?day="+query, "/api/v1/exchange?day="+query)
		}
		for _, path := range paths {
			private.lacks(path, "forgotten.test", "alice") // first, to fill its cache
			body := public.expect(path, http.StatusOK)
			for _, id := range []string{"sky", "visits"} { // where listed servers are named
				body = strings.Replace(body, sectionOf(body, id), "", 1)
			}
			for _, secret := range []string{"small.test", "barred.test", "forgotten.test", "undescribed.test", "today.test", "Travel", ">777<", ":777", "777 ", "alice"} {
				if strings.Contains(body, secret) {
					t.Errorf("%s holds %q", path, secret)
				}
			}
		}
		public.expect("/api/v1/exchange?day=2030-01-07", http.StatusOK, `"received":10,`, `"host":"large.test"`, `"others":{"received":8,`)
		public.expect("/api/v1/exchange?day=2030-01-15", http.StatusOK, `"finished":false,`+nothingCounted)
		public.expect("/exchange?day=2030-01-15", http.StatusOK, "This day is not over")
		private.expect("/exchange?day=2030-01-07", http.StatusOK, `servers/small.test?at=2030-01-07"><bdi>`, `servers/undescribed.test?at=2030-01-07"><bdi>`, "barred.test", "This is the private side")
		private.expect("/exchange", http.StatusOK, "so far", ">777<", "Travel", "Inbox gone")
		if got := private.fetch("/api/v1/exchange").header.Get("Cache-Control"); got != "private, no-store" {
			t.Errorf("the private side's Cache-Control is %q", got)
		}
	})
}

func TestADayIsKeptOnlyAsLongAsAnswersMayLag(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, public := countTraffic(t, db), serve(t, db, withEvents)
		private := public.private()
		shows := func(f fixture, after time.Duration, received int) {
			t.Helper()
			db.Clock.Advance(after)
			f.expect("/api/v1/exchange?day=2030-01-07", http.StatusOK, fmt.Sprintf(`,"received":%d,"sent":null,"failed"`, received))
		}
		b.count(received("a.test", "Like", 1))
		shows(private, 0, 1)
		b.count(received("a.test", "Like", 70_000))
		shows(private, 999*time.Millisecond, 1)
		shows(private, time.Millisecond, 70_001)
		b.count(received("b.test", "Like", 1))
		shows(private, 59*time.Second, 70_001)
		shows(private, time.Second, 70_002)

		b.nextDay()
		shows(public, 0, 70_002)
		_, err := db.AddExchange(t.Context(), traffic.Tally{Day: "2030-01-07", Traffic: map[stargazer.Host]*traffic.Traffic{
			"late.test": {Received: stargazer.Counts[traffic.ActivityType]{"Like": 1}},
		}})
		db.Must(err)
		shows(public, 50*time.Second, 70_002)
		shows(public, 10*time.Second, 70_003)
		db.Clock.Set(storetest.Start)
		public.expect("/api/v1/exchange?day=2030-01-07", http.StatusOK, `"finished":false,`+nothingCounted)
	})
}

func TestTheSectionFollowsWhatCanBeSeen(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, off := countTraffic(t, db), serve(t, db)
		tap := serve(t, db, func(c *Config) { c.Tap, c.Crawl = true, false })
		off.expect("/exchange", http.StatusOK, "counts no server’s exchange")
		tap.expect("/exchange", http.StatusOK, "first day will appear")
		off.lacks("/stargazing", "By day", "first day will appear")
		tap.expect("/stargazing", http.StatusOK, "first day will appear", "sent traffic cannot be seen")

		b.count(received("a.test", "Like", 3))
		countTraffic(t, db).count(received("a.test", "Like", 2)) // under a second key
		b.nextDay()
		tap.expect("/stargazing", http.StatusOK, "sent traffic cannot be seen", `"figure">≥&nbsp;3<`, "Accounts are a lower bound")
		tap.lacks("/stargazing", "Delivered", ">Sent</th>", "capped")
		tap.expect("/api/v1/exchange", http.StatusOK, `"received":5,"sent":null,"failed":null,"mean_duration_ms":null,"accounts":3,"accounts_lower_bound":true`)

		_, err := db.AddExchange(t.Context(), traffic.Tally{Day: "2030-01-08", Capped: true})
		db.Must(err)
		b.nextDay()
		tap.expect("/exchange", http.StatusOK, "This day is capped", `<span class="mark">capped`)
		tap.expect("/api/v1/exchange", http.StatusOK, `"capped":true`)

		db.Clock.Advance(400 * 24 * time.Hour)
		off.expect("/stargazing", http.StatusOK, "Nothing is being counted now")
		off.expect("/exchange", http.StatusOK, "7 Jan 2030: 5 received")
	})
}

// trade counts a day with that many partners, all of them named in public.
func (b exchanged) trade(partners, days int) {
	var events []exchange.Event
	for i := range partners {
		host := stargazer.Host(fmt.Sprintf("s%04d.test", i))
		report := storetest.Described(host, 100)
		report.Description.Posts = stargazer.CountOf(int64(i))
		b.Visit(report)
		events = append(events, slices.Concat(received(host, "Create", 5), received(host, "Like", 2), sent(host, 202, 2, 80), sent(host, 503, i%2, 80))...)
	}
	for range days {
		b.count(events)
		b.nextDay()
	}
	b.count(events)
}

func TestALongDayIsPaged(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	countTraffic(t, db).trade(rowsPerPage+1, 1)
	f := serve(t, db, withEvents)
	f.expect("/stargazing", http.StatusOK, `exchange?day=2030-01-07">By day`)
	f.expect("/exchange", http.StatusOK, "Page 1 of 2", "page=2", "s0001.test", "s0498.test")
	f.lacks("/exchange", "s0500.test", `rel="next"`)
	f.expect("/exchange?page=3", http.StatusOK, "Page 2 of 2", "s0500.test", "1 of 501")
	f.reads("/exchange", "servers", "1 more named server 7 ≥&nbsp;5 2 100% 80 ms", "In all 3,507")
	f.reads("/exchange?page=2", "servers", "500 more named servers 3,500 ≥&nbsp;5 1,250", "In all 3,507")
}

func TestAnInboxThatRefusesIsNoQuietDay(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b, public := countTraffic(t, db), serve(t, db, withEvents)
	private := public.private()
	refused := slices.Repeat([]exchange.Event{{Host: "a.test", Status: http.StatusUnauthorized}}, 40)
	b.count(received("a.test", "Like", 1), refused)
	private.reads("/exchange", "totals-title", "refused 40 of the 41 deliveries")
	private.reads("/exchange", "totals-title", "Refused (401, 403) 40 In all 40")
	private.reads("/exchange", "servers", "a.test 40 1 1", "In all 40 1 1")
	private.expect("/api/v1/exchange", http.StatusOK, `"refused":40,"refusals":[{"kind":"refused","refused":40}]`)
	b.nextDay()
	b.count(refused)
	private.expect("/exchange", http.StatusOK, "7 Jan 2030: 40 refused", "refused 40 of the 40")
	private.lacks("/exchange", "Nothing was exchanged")
	public.lacks("/stargazing", "40 refused", "refused 40", ">Refused")
	public.lacks("/exchange", "refused", "Refused")
	public.lacks("/charts/exchange.svg", "refused", "Refused")
	public.lacks("/api/v1/exchange", "refus")
}

func TestOnlyADayCountedInPartIsMarked(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b, f := countTraffic(t, db), serve(t, db, withEvents)
	countFrom := func(start time.Duration) {
		day := stargazer.DayOf(db.Clock.Now())
		_, err := db.AddExchange(t.Context(), traffic.Tally{Day: day, Minutes: traffic.MinutesOf(day, day.Start().Add(start), day.Plus(1).Start())})
		db.Must(err)
		b.nextDay()
	}
	countFrom(0)
	f.lacks("/exchange", "in part", ">partial<")
	f.expect("/api/v1/exchange", http.StatusOK, `"partial":false,"counted_minutes":1440`)
	countFrom(12 * time.Hour)
	f.expect("/exchange", http.StatusOK, "This day was counted only in part", "A faint bar", ">partial<")
	f.expect("/exchange", http.StatusOK, "of its 1,440 minutes")
	f.expect("/api/v1/exchange", http.StatusOK, `"partial":true`)
}

func BenchmarkExchangeWith5000Partners(b *testing.B) {
	for _, engine := range storetest.Engines {
		b.Run(engine.Name, func(b *testing.B) {
			db := engine.Open(b)
			countTraffic(b, db).trade(5000, traffic.WeekDays)
			site, err := New(Config{Store: db.Store, EventsOn: true, PublishExchange: true})
			db.Must(err)
			public, private := site.Public(), site.Private()
			for _, c := range []struct {
				name, path string
				side       http.Handler
				pause      time.Duration
			}{
				{"front", "/stargazing", public, 0},
				{"front unkept", "/stargazing", public, time.Minute},
				{"day", "/exchange", public, 0},
				{"api", "/api/v1/exchange", public, 0},
				{"private day", "/exchange", private, 0},
			} {
				b.Run(c.name, func(b *testing.B) {
					for b.Loop() {
						db.Clock.Advance(c.pause)
						got := httptest.NewRecorder()
						c.side.ServeHTTP(got, httptest.NewRequest(http.MethodGet, c.path, nil))
						if !strings.Contains(got.Body.String(), "s0001.test") {
							b.Fatalf("status %d without the busiest server", got.Code)
						}
					}
				})
			}
		})
	}
}
