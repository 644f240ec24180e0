package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// partnersInEveryState plays 20 days, which end on 27 Jan 2030.
func partnersInEveryState(t *testing.T, db *storetest.DB) exchanged {
	b := countTraffic(t, db)
	odd := storetest.Described("quiet.test", 500)
	odd.Description.Software = "=sum(1)"
	for _, report := range []stargazer.Report{
		storetest.Described("busy.test", 500), odd, storetest.Described("dead.test", 5), storetest.Described("hidden.test", 500),
		{Host: "mirror.test", Outcome: stargazer.PointsElsewhere, PointsTo: "busy.test"},
	} {
		db.Visit(report)
	}
	for day := range 20 {
		b.count(received("busy.test", "Block", 9), sent("busy.test", 500, 2, 40), sent("busy.test", 202, 98, 40),
			received("hidden.test", "Like", 2), received("mirror.test", "Like", 1), sent("dead.test", 0, 1, 9))
		if day < 14 {
			b.count(received("quiet.test", "Like", 1))
		} else {
			b.count(sent("broken.test", 502, 20, 9), sent("flaky.test", 202, 1, 9), sent("flaky.test", 502, 9, 9))
		}
		b.nextDay()
	}
	db.Visit(stargazer.Report{Host: "hidden.test", Outcome: stargazer.KeptOut})
	b.count(received("fresh.test", "Follow", 1))
	return b
}

func (f fixture) partners(query string) string {
	f.Helper()
	var list struct {
		Partners []struct{ Host, State string }
	}
	if err := json.Unmarshal([]byte(f.expect("/api/v1/partners?"+query, http.StatusOK)), &list); err != nil {
		f.Fatal(err)
	}
	var words []string
	for _, p := range list.Partners {
		words = append(words, strings.TrimSuffix(p.Host, ".test")+":"+p.State)
	}
	return strings.Join(words, " ")
}

func TestPartnersAreJudgedSortedAndFiltered(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		partnersInEveryState(t, db)
		f := serve(t, db).private()
		for query, want := range map[string]string{
			"":                         "broken:failing flaky:failing dead:failing quiet:silent fresh:new busy:ok hidden:ok",
			"limit=3&page=2":           "quiet:silent fresh:new busy:ok",
			"limit=3&page=9":           "hidden:ok",
			"state=failing&sort=host":  "broken:failing dead:failing flaky:failing",
			"sort=received&limit=1":    "busy:ok",
			"software=Mastodon":        "dead:failing busy:ok",
			"status=opted_out":         "hidden:ok",
			"q=mirror":                 "busy:ok",
			"cause=no_answer":          "dead:failing",
			"answers=true&state=ok":    "busy:ok hidden:ok",
			"status=unknown&state=new": "fresh:new",
			"q=@alice@Busy.test":       "busy:ok",
			"behind=true":              "",
			"registration=closed":      "",
		} {
			if got := f.partners(query); got != want {
				t.Errorf("%q gives %q, want %q", query, got, want)
			}
		}
		f.expect("/api/v1/partners?q=busy", http.StatusOK, `"other_names":["mirror.test"]`, `"received":60,"refused":0,"sent":600,"failed":12,`, `"software":"mastodon"`)
		f.expect("/api/v1/partners?q=hidden", http.StatusOK, `"server":{"host":"hidden.test","status":"opted_out"},`)
		f.expect("/api/v1/partners?q=fresh", http.StatusOK, `"server":null`)
		f.expect("/api/v1/partners.csv", http.StatusOK, "host,state,received,refused,sent,failed,", "\ndead.test,failing,0,0,6,6,", ",'=sum(1),")
		f.expect("/partners", http.StatusOK, "7 partners", "it gives no answer", "It may be down", "failing</span> for 20 days", "silent</span> for 7 days", "Each delivery is listed under its server")
		f.lacks("/partners?q=@alice@busy.test", "alice", "dead.test")
		f.expect("/partners?state=bad", http.StatusBadRequest)
	})
}

func TestPartnersShowADeliveryAndAnErasureAtOnce(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, f := countTraffic(t, db), serve(t, db).private()
		f.expect("/partners", http.StatusOK, "There has been no partner in the last 30 days")
		b.count(received("a.test", "Like", 3), received("b.test", "Like", 1))
		b.nextDay()
		f.expect("/api/v1/partners?q=a.test", http.StatusOK, `"received":3,"refused":0,"sent":null,"failed":null`)
		f.expect("/partners", http.StatusOK, "no outbound delivery was reported")
		b.count(sent("a.test", 500, 3, 1))
		f.expect("/api/v1/partners?q=a.test", http.StatusOK, `"state":"failing","cause":"server_error",`, `"received":3,"refused":0,"sent":3,"failed":3`)
		db.Must(db.Forget(t.Context(), "a.test"))
		for _, path := range []string{"/partners", "/api/v1/partners", "/api/v1/partners.csv"} {
			f.lacks(path, "a.test")
		}
		f.expect("/partners", http.StatusOK, "b.test", "Some deliveries have no name here: 3 received, 0 refused, 3 sent, 3 failed")
	})
}

func TestAPartnerThatIsBehindSaysSo(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b, old := countTraffic(t, db), storetest.Described("old.test", 500)
	b.trade(stats.WideUseDomains, 0)
	old.Description.Version, old.Description.Registration = "4.4.1", stargazer.ApprovalRegistration
	db.Visit(old)
	b.count(received("old.test", "Like", 1))
	f := serve(t, db).private()
	for _, query := range []string{"behind=true", "registration=approval"} {
		if got := f.partners(query); got != "old:new" {
			t.Errorf("%s gives %q", query, got)
		}
	}
	f.expect("/partners?q=old", http.StatusOK, "behind 4.4.3", "registrations on approval")
}

func TestThePartnersPageLeadsThroughAll(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	countTraffic(t, db).trade(partnersPerPage+1, 0)
	f := serve(t, db).private()
	f.expect("/partners?sort=host&state=", http.StatusOK, "s0049.test", `href="./partners?page=2&amp;sort=host"`)
	f.expect("/partners?sort=host&page=2", http.StatusOK, "s0050.test", "Page 2 of 2", `href="./api/v1/partners.csv?sort=host"`)
}

func TestWhoSeesOurExchangeWithAServer(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b := partnersInEveryState(t, db)
	b.count(received("busy.test", "Block", 777))
	published, unpublished := serve(t, db), serve(t, db, withFlags(true, false))
	const section = "Exchange with our own server"
	for _, host := range []string{"busy.test", "dead.test", "hidden.test", "fresh.test"} {
		path := "/servers/" + host
		unpublished.private().expect(path, http.StatusOK, section, "Refused")
		if strings.Contains(unpublished.fetch(path).body, section) || strings.Contains(published.fetch(path).body, section) != (host == "busy.test") {
			t.Errorf("the wrong side shows the exchange with %s", host)
		}
	}
	published.private().expect("/servers/busy.test", http.StatusOK, ">777<", `7 Jan 2030</a> <span class="mark">partial`)
	published.lacks("/servers/busy.test", "777", "Block", "Refused", "/partners")
	published.lacks("/servers/busy.test?at=2030-01-10", "day=2030-01-11")
	published.expect("/servers/busy.test?at=2030-01-10", http.StatusOK, "day=2030-01-10")
	published.lacks("/api/v1/openapi.json", "/partners")
	for _, path := range []string{"/partners", "/api/v1/partners", "/api/v1/partners.csv", "/servers/fresh.test"} {
		published.expect(path, http.StatusNotFound)
	}
}

func TestThePartnersAndTheirDescriptionAgree(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	partnersInEveryState(t, db)
	f := serve(t, db).private()
	description, err := openapi3.NewLoader().LoadFromData([]byte(f.expect("/api/v1/openapi.json", http.StatusOK)))
	db.Must(err)
	db.Must(description.Validate(t.Context()))
	c := contract{f, description, map[*openapi3.SchemaRef]bool{}}
	c.tryParameters("/api/v1/partners")
	c.tryParameters("/api/v1/partners.csv")
	c.everyFieldWasMet("Partner", description.Components.Schemas["Partner"].Value)
}

// fillPartners gives that many partners traffic on each of 30 days. The census has the first 5,000.
func fillPartners(b *testing.B, db *storetest.DB, partners int) {
	db.Fill(5000)
	db.Clock.Set(storetest.Start)
	_, err := db.AddExchange(b.Context(), tallyOf(0, partners))
	db.Must(err)
	today := stargazer.DayOf(storetest.Start)
	for ago := 1; ago < traffic.PartnerDays; ago++ {
		for table, earlier := range map[string]string{"exchange_days": fmt.Sprintf("'%s'", today.Plus(-ago)), "exchange": fmt.Sprint("day - ", ago)} {
			db.Exec("CREATE TABLE copied AS SELECT * FROM " + table + " WHERE day = (SELECT max(day) FROM " + table + ")")
			db.Exec("UPDATE copied SET day = " + earlier)
			db.Exec("INSERT INTO " + table + " SELECT * FROM copied")
			db.Exec("DROP TABLE copied")
		}
	}
}

func tallyOf(first, hosts int) traffic.Tally {
	tally := traffic.Tally{Day: stargazer.DayOf(storetest.Start), Traffic: map[stargazer.Host]*traffic.Traffic{}}
	for i := first; i < first+hosts; i++ {
		tally.Traffic[stargazer.Host(fmt.Sprintf("s%d.test", i+1))] = &traffic.Traffic{
			Received: stargazer.Counts[traffic.ActivityType]{"Create": int64(1 + i%97), "Like": 2},
			Sent:     stargazer.Counts[traffic.ActivityType]{"Create": 20}, Failed: stargazer.Counts[traffic.Failure]{traffic.NoAnswer: int64(i % 7)},
		}
	}
	return tally
}

// Deliveries from 100 partners and one refusal are stored before each request, outside its time.
func BenchmarkPartners(b *testing.B) {
	for _, engine := range storetest.Engines {
		for _, partners := range []int{5000, 50_000} {
			b.Run(fmt.Sprintf("%s/%d", engine.Name, partners), func(b *testing.B) {
				db := engine.Open(b)
				fillPartners(b, db, partners)
				site, err := New(Config{Store: db.Store})
				db.Must(err)
				private, turn := site.Private(), 0
				deliver := func() {
					db.Clock.Advance(time.Second)
					turn++
					tally := tallyOf(turn*100%partners, 100)
					tally.Refused = map[stargazer.Host]stargazer.Counts[traffic.Failure]{"s77.test": {traffic.Refused: 1}}
					_, err := db.AddExchange(b.Context(), tally)
					db.Must(err)
				}
				ask := func() {
					got := httptest.NewRecorder()
					if private.ServeHTTP(got, httptest.NewRequest(http.MethodGet, "/partners", nil)); !strings.Contains(got.Body.String(), "Page 1 of") {
						b.Fatalf("status %d without a list", got.Code)
					}
				}
				deliver()
				start := time.Now()
				ask()
				first := time.Since(start)
				for b.Loop() {
					b.StopTimer()
					deliver()
					b.StartTimer()
					ask()
				}
				b.ReportMetric(float64(first.Milliseconds()), "first-ms")
			})
		}
	}
}
