package web

import (
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/census"
	"example.org/stargazer/stargazer/store/storetest"
)

var catalogueRow = regexp.MustCompile(`<th scope="row"><a href="\./servers/([^"?]+)`)

// catalogue returns the names on a page of the list, in order.
func (f fixture) catalogue(query string) string {
	f.Helper()
	var hosts []string
	for _, row := range catalogueRow.FindAllStringSubmatch(f.expect("/servers?"+query, http.StatusOK), -1) {
		hosts = append(hosts, row[1])
	}
	return strings.Join(hosts, " ")
}

func visitAs(db *storetest.DB, host stargazer.Host, accounts int64, change func(*stargazer.Report)) {
	report := storetest.Described(host, accounts)
	change(&report)
	db.Visit(report)
}

func mirrorOf(name, original stargazer.Host) stargazer.Report {
	return stargazer.Report{Host: name, Outcome: stargazer.PointsElsewhere, PointsTo: original}
}

func TestTheCatalogueFindsFiltersAndSorts(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		const munich = "xn--mnchen-3ya.test"
		visitAs(db, munich, 500, func(r *stargazer.Report) {
			r.Description.Title, r.Description.Languages, r.Description.Posts = "Café Straße", "de pt-br", stargazer.CountOf(900_000)
		})
		visitAs(db, "b.test", 900, func(r *stargazer.Report) {
			r.Description.Title, r.Description.Software, r.Location.Country = "ネコの星 ΟΔΟΣ", "Misskey", "JP"
			r.Description.MonthlyActive, r.Description.OpenRegistrations = stargazer.Count{}, stargazer.FlagOf(false)
			r.Description.Registration = stargazer.ClosedRegistration
		})
		db.Visit(storetest.Described("liar.test", 90_000_000))
		db.Visit(storetest.Described("down.test", 200))
		db.Visit(mirrorOf("mirror.test", "b.test"))
		db.Visit(stargazer.Report{Host: "down.test", Outcome: stargazer.Failed})
		f := serve(t, db)
		for query, want := range map[string]string{
			"":                         "b.test " + munich + " down.test liar.test",
			"sort=monthly_active":      munich + " down.test b.test liar.test",
			"sort=posts":               munich + " b.test down.test liar.test",
			"sort=first_seen":          "down.test liar.test b.test " + munich,
			"sort=host":                "b.test down.test liar.test " + munich,
			"software=MissKey":         "b.test",
			"country=jp":               "b.test",
			"language=pt":              munich,
			"language=pt-PT":           "",
			"open_registrations=false": "b.test",
			"status=down":              "down.test",
			"status=up&country=DE":     munich + " liar.test",
		} {
			if got := f.catalogue(query); got != want {
				t.Errorf("%s: %q, want %q", query, got, want)
			}
		}
		for want, searches := range map[string][]string{
			munich:   {"MÜNCHEN", "munchen", "XN--MNCHEN", "strasse cafe", "ＣＡＦＥ", "cafe\u0301", "https://München.test/@alice/1"},
			"b.test": {"ﾈｺ", "ねこ", "οδός", "missk", "MIRROR.test", "@alice@mirror.test", "alice＠b.test", "b.test/users/alice"},
			"":       {"mirror", "cafe misskey", "%"},
		} {
			for _, search := range searches {
				query := "q=" + url.QueryEscape(search)
				if got := f.catalogue(query); got != want {
					t.Errorf("%s: %q, want %q", search, got, want)
				}
				if got, _ := f.hosts(query); got != want {
					t.Errorf("%s in the API: %q, want %q", search, got, want)
				}
				f.lacks("/servers?"+query, "alice")
			}
		}
		f.expect("/servers?q=mirror.test", http.StatusOK, "leads to")
		f.expect("/servers?country=jp&open_registrations=false", http.StatusOK, `"JP" selected>Japan`, `"closed" selected`, `"pt">Portuguese`)
		for _, query := range []string{"q=@alice", "sort=size", "status=opted_out", "language=english", "open_registrations=1", "page=0"} {
			name, _, _ := strings.Cut(query, "=")
			if body := f.expect("/servers?"+query, http.StatusBadRequest, `name="`+name+`"`); strings.Contains(body, "alice") {
				t.Errorf("%s is quoted", query)
			}
		}
	})
}

func TestPagesOfTheCatalogueHoldEachServerOnce(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Fill(2*census.ServersPerPage + 7)
	f := serve(t, db)
	next := regexp.MustCompile(`rel="next" href="\./servers\?([^"]+)`)
	var hosts []string
	for query := "sort=posts&q=test&at=2030-01-06"; ; {
		hosts = append(hosts, strings.Fields(f.catalogue(query))...)
		link := next.FindStringSubmatch(f.fetch("/servers?" + query).body)
		if link == nil {
			break
		}
		if query = html.UnescapeString(link[1]); !strings.Contains(query, "at=2030-01-06") {
			t.Fatalf("the next page is %s", query)
		}
	}
	for i, host := range hosts {
		if want := fmt.Sprintf("s%d.test", i+1); host != want {
			t.Fatalf("place %d has %s", i+1, host)
		}
	}
	if len(hosts) != 2*census.ServersPerPage+7 {
		t.Errorf("%d servers", len(hosts))
	}
	f.expect("/servers?page=2147483647", http.StatusOK, "Page 3 of 3")
}

func TestAServersPageTellsItsHistoryAtAnyDate(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 1000)) // 7 January, and then weekly
		visitAs(db, "a.test", 1500, func(r *stargazer.Report) { r.Description.Version, r.Description.Title = "5.0", "<b>שלום</b>" })
		visitAs(db, "a.test", 2000, func(r *stargazer.Report) { r.Description.Version = "6.0" })
		db.Visit(stargazer.Report{Host: "a.test", Outcome: stargazer.Ended})
		f := serve(t, db)
		f.expect("/servers/a.test", http.StatusOK, "Gone.", `d="M0 500L0 500L500 250L1000 0"`, `<td class="number">1,500</td>`,
			"<bdi>Mastodon 4.4.3</bdi>", "<bdi>&lt;b&gt;שלום&lt;/b&gt;</bdi>", "Falkenstein, Germany", "AS64500", "servers/a.test?at=2030-01-14")
		f.expect("/servers/a.test?at=2030-01-14", http.StatusOK, `d="M0 333L0 333L1000 0"`, "a.test?at=2030-01-07", "a.test?at=2030-01-21")
		f.lacks("/servers/a.test?at=2030-01-14", "Gone", "Mastodon 6.0", `"number">2,000<`, "<b>")
		f.expect("/servers/a.test?at=2030-01-01", http.StatusNotFound, "It is listed now", "a.test?at=2030-01-08")
		f.lacks("/servers/@alice@a.test", "alice")
		if got := f.catalogue("status=up&at=2030-01-14") + "|" + f.catalogue("status=up"); got != "a.test|" {
			t.Errorf("up then and now: %s", got)
		}

		db.Visit(storetest.Described("a.test", 90_000_000))
		f.expect("/servers/a.test", http.StatusOK, "beyond any known server", `d="M0 500L0 500L500 250L1000 0"`, "90,000,000")
		f.lacks("/servers/a.test", "Falkenstein", "שלום", "Plain Hosting")
	})
}

func TestAliasesLeadToTheirServerAndOnlyConfirmedOnesAreOnItsPage(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		visitAs(db, "web.a.test", 1000, func(r *stargazer.Report) { r.OwnDomain = "own.test" })
		db.Visit(storetest.Described("rude.test", 777))
		db.Visit(mirrorOf("own.test", "web.a.test"))
		db.Visit(mirrorOf("rude.test", "web.a.test"))
		f := serve(t, db)
		f.expect("/servers/web.a.test", http.StatusOK, "servers/own.test")
		f.lacks("/servers/web.a.test", "rude.test")
		f.expect("/servers/rude.test", http.StatusOK, "another name of", "servers/web.a.test")
		f.lacks("/servers/rude.test", "777", "1,000")
		f.expect("/servers/rude.test?at=2030-01-07", http.StatusOK, "777")
		f.expect("/operators?host=rude.test", http.StatusOK, "is an alias", "servers/web.a.test")
	})
}

func TestAnOptedOutServerShowsThatAndNothingElse(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for _, outcome := range []stargazer.Outcome{stargazer.KeptOut, stargazer.KeptOutByName} {
			host := stargazer.Host(strings.ReplaceAll(string(outcome), "_", "-") + ".test")
			db.Visit(storetest.Described(host, 4321))
			db.Visit(stargazer.Report{Host: host, Outcome: outcome})
			f := serve(t, db)
			for _, path := range []string{"/servers/%s", "/servers/%s?at=2030-01-15", "/operators?host=%s"} {
				path = fmt.Sprintf(path, host)
				f.expect(path, http.StatusOK, "opted_out")
				f.lacks(path, "<time", "Jan 2030", "4,321", "mastodon", "Title of")
			}
			if got := f.catalogue("q="+string(host)) + f.catalogue("at=2030-01-15"); got != "" {
				t.Errorf("listed: %s", got)
			}
			if got := f.post("/visit-requests", "host="+string(host)); got.status != http.StatusAccepted || strings.Contains(got.body, "2030") {
				t.Errorf("its visit request: %+v", got)
			}
		}
	})
}

func TestWithNoDataThePagesPromiseNothing(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db)
	f.expect("/servers", http.StatusOK, "No server has been described yet")
	f.expect("/servers/a.test", http.StatusNotFound, "once a visit has described it")
	f = serve(t, db, func(c *Config) { c.PublicURL = "" })
	f.expect("/operators?host=a.test", http.StatusOK, "makes no visits")
}

// BenchmarkCatalogue serves whole pages, compressed, from 30,000 servers with a
// year of history.
func BenchmarkCatalogue(b *testing.B) {
	db := storetest.SQLite.Open(b)
	db.Fill(30_000)
	site, err := New(Config{Store: db.Store, Crawl: true, Names: stargazer.Names{Lab: true}})
	db.Must(err)
	handler := site.Public()
	for _, path := range []string{
		"/servers", "/servers?sort=first_seen&page=600", "/servers?sort=host&page=300", "/servers?q=STÄR+place&language=de&sort=posts",
		"/servers?at=2029-10-01&sort=monthly_active&page=200", "/servers/s1.test", "/operators?host=s1.test",
	} {
		get := func() time.Duration {
			request, recorder, start := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder(), time.Now()
			request.Header.Set("Accept-Encoding", "gzip")
			if handler.ServeHTTP(recorder, request); recorder.Code != http.StatusOK {
				b.Fatalf("%s: status %d", path, recorder.Code)
			}
			return time.Since(start)
		}
		get() // loads the census
		b.Run(path[1:], func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				times = append(times, get())
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
