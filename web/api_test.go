package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestAServerHasTheDocumentedFields(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 500))
		f := serve(t, db)
		const at = `"2030-01-07T12:01:00.000Z"`
		const server = `{"host":"a.test","status":"up","software":"mastodon","version":"4.4.3","title":"Title of a.test","languages":["en"],` +
			`"accounts":500,"monthly_active":100,"posts":50000,"open_registrations":true,` +
			`"location":{"country":"DE","city":"Falkenstein","asn":64500,"network":"Plain Hosting","cdn":null},` +
			`"peer_count":null,"alias_of":null,"suspect":false,"suspect_reason":null,` +
			`"first_seen":` + at + `,"described_at":` + at + `,"last_visit":` + at
		for _, path := range []string{"", "?at=2030-01-07T12:01:00Z", "/a.test", "/A.Test.", "/a.test?at=2030-01-07", "/https:%2F%2Fa.test%2Fabout"} {
			f.expect("/api/v1/servers"+path, http.StatusOK, server, "IP geolocation by DB-IP")
		}
		f.expect("/export/servers.csv", http.StatusOK, "\na.test,up,mastodon,4.4.3,Title of a.test,en,500,100,50000,true,DE,")
	})
}

func TestSearchAndPaging(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		greek := storetest.Described("c.test", 300)
		greek.Description.Title, greek.Description.Software, greek.Location.Country = "Κόσμος Straße", "Lemmy", "GR"
		for _, report := range []stargazer.Report{greek, storetest.Described("b.test", 200), storetest.Described("xn--bcher-kva.test", 5), storetest.Described("a.test", 100)} {
			db.Visit(report)
		}
		f := serve(t, db)
		for query, want := range map[string]string{
			"q=&country=":                    "a.test b.test c.test xn--bcher-kva.test",
			"q=" + url.QueryEscape("ΚΌΣΜΟΣ"): "c.test",
			"q=strasse+lemmy":                "c.test",
			"q=" + url.QueryEscape("BÜCH"):   "xn--bcher-kva.test",
			"q=@someone@B.test":              "b.test",
			"q=%25":                          "",
			"software=LEMMY":                 "c.test",
			"country=de&q=title":             "a.test b.test",
			"country=gr&software=mastodon":   "",
			"limit=1&software=lemmy":         "c.test",
		} {
			if got, next := f.hosts(query); got != want || next != "" {
				t.Errorf("%s: %q, next %q; want %q", query, got, next, want)
			}
		}
		f.expect("/api/v1/servers?q=nothing", http.StatusOK, `{"servers":[],"next":null`)
		f.expect("/api/v1/servers/B%C3%9Ccher.test", http.StatusOK, `"host":"xn--bcher-kva.test"`)

		first, next := f.hosts("limit=2")
		db.Must(db.Forget(t.Context(), "b.test"))
		if second, last := f.hosts("limit=2&cursor=" + next); first != "a.test b.test" || second != "c.test xn--bcher-kva.test" || last != "" {
			t.Errorf("pages %q and %q, then %q", first, second, last)
		}
	})
}

func TestBadParametersAreNamed(t *testing.T) {
	t.Parallel()
	f := serve(t, storetest.SQLite.Open(t))
	for path, name := range map[string]string{
		"/api/v1/servers?limit=0":                       "limit",
		"/api/v1/servers?limit=501":                     "limit",
		"/api/v1/servers?limit=many":                    "limit",
		"/api/v1/servers?limit=1&limit=2":               "limit",
		"/api/v1/servers?country=Germany":               "country",
		"/api/v1/servers?country=1A":                    "country",
		"/api/v1/servers?cursor=!":                      "cursor",
		"/api/v1/servers?q=%ff":                         "q",
		"/api/v1/servers?q=" + strings.Repeat("a", 301): "q",
		"/api/v1/servers?q=%zz":                         "query",
		"/api/v1/servers?contry=DE":                     "contry",
		"/api/v1/servers/localhost":                     "host",
		"/api/v1/servers/a.test?at=2030-02-30":          "at",
		"/api/v1/stats?at=0001-01-01T00:00:00Z":         "at",
		"/export/servers.csv?at=yesterday":              "at",
	} {
		f.expect(path, http.StatusBadRequest, `{"error":"`+name+": ", `"parameter":"`+name+`"`)
	}
}

func TestAnUnlistedNameGetsItsReason(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		report := storetest.Described("a.test", 500)
		report.Peers = []stargazer.Host{"queued.test"}
		db.Visit(report)
		db.Visit(stargazer.Report{Host: "shop.test", Outcome: stargazer.NotAServer, Reason: "NodeInfo gave 404"})
		db.Visit(stargazer.Report{Host: "mirror.test", Outcome: stargazer.PointsElsewhere, PointsTo: "a.test"})
		f := serve(t, db)
		f.expect("/api/v1/servers/shop.test", http.StatusNotFound, "no description offered (NodeInfo gave 404)")
		f.expect("/api/v1/servers/a.test?at=2030-01-06", http.StatusNotFound, "at that time")
		f.expect("/api/v1/servers/mirror.test", http.StatusOK, `"status":"alias"`, `"alias_of":"a.test"`, `"accounts":null`)
		if f.expect("/api/v1/servers/queued.test", http.StatusNotFound, "not been visited") != f.fetch("/api/v1/servers/other.test").body {
			t.Error("the answer tells a name from a peer list from any other")
		}
		for _, path := range append([]string{"/stargazing"}, dataRoutes...) {
			f.lacks(path, "shop.test", "queued.test", "mirror.test")
		}
	})
}

func TestStatsSayWhatStandsBehindThem(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		const none = `"servers":0,"accounts":null,"monthly_active":null,"posts":null`
		f.expect("/api/v1/stats", http.StatusOK, none, `"software":[]`, "DB-IP")

		db.Visit(storetest.Described("a.test", 500))
		db.Clock.Advance(24 * time.Hour)
		shy := storetest.Described("b.test", 200)
		shy.Description.Posts = stargazer.Count{}
		db.Visit(shy)
		db.Visit(storetest.Described("liar.test", 90_000_000))
		f.expect("/api/v1/stats", http.StatusOK, `Z","servers":2,"accounts":700,"monthly_active":140,"posts":50000`,
			`"accounts":{"servers":2,"oldest_reading":"2030-01-07T12:01:00.000Z","newest_reading":"2030-01-08T12:02:00.000Z"}`,
			`"posts":{"servers":1,`, `"suspect":1`, `{"name":"DE","servers":2,`)
		f.expect("/api/v1/servers/liar.test", http.StatusOK, `"suspect":true,"suspect_reason":"its counts`)
		f.expect("/api/v1/stats?at=2030-01-07", http.StatusOK, `"at":"2030-01-07T23:59:59.999Z","servers":1,"accounts":500`)
		f.expect("/api/v1/stats?at=2030-01-06", http.StatusOK, none)
		f.expect("/api/v1/stats?at=2099-01-01", http.StatusOK, `"at":"2030-01-08T12:03:00.000Z","servers":2`)

		db.Clock.Advance(stargazer.FreshFor)
		f.expect("/api/v1/stats", http.StatusOK, none, `"stale":2`)
	})
}

func TestAnOptOutShowsAtOnceAndReachesBack(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for _, host := range []stargazer.Host{"a.test", "forgotten.test", "private.test"} {
			db.Visit(storetest.Described(host, 500))
		}
		db.Clock.Advance(24 * time.Hour)
		f := serve(t, db)
		gone := func(host, servers string) {
			t.Helper()
			f.lacks("/stargazing", host)
			for _, at := range []string{"", "?at=2030-01-07"} {
				f.expect("/api/v1/stats"+at, http.StatusOK, `Z","servers":`+servers)
				for _, path := range dataRoutes {
					f.lacks(path+at, host)
				}
				if got := f.fetch("/api/v1/servers/" + host + at).body; got != `{"host":"`+host+`","status":"opted_out"}`+"\n" {
					t.Errorf("%s%s: %s", host, at, got)
				}
			}
		}
		f.expect("/stargazing", http.StatusOK, "forgotten.test", "private.test")
		f.expect("/api/v1/servers?at=2030-01-07", http.StatusOK, "forgotten.test", "private.test")

		other, err := store.Open(t.Context(), db.Config) // as another process would
		db.Must(err)
		defer other.Close()
		_, err = other.Forget(t.Context(), "forgotten.test")
		db.Must(err)
		gone("forgotten.test", "2")

		db.Visit(stargazer.Report{Host: "private.test", Outcome: stargazer.KeptOut})
		gone("private.test", "1")
	})
}
