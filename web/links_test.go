package web

import (
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

var (
	countInTable = regexp.MustCompile(`(?s)<th scope="row"><a href="\.(/(?:servers|software)\?[^"]+)">.*?<td class="number">(\d+)`)
	countOnPage  = regexp.MustCompile(`(?:id="found-title">|Servers counted</dt>\s*<dd class="figure">)(\d+)`)
)

func TestACountLeadsToThatManyServers(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db)
	visit := func(host, version string, accounts int64, cdn string) {
		report := storetest.Described(stargazer.Host(host), accounts)
		report.Description.Version, report.Location.CDN = version, cdn
		db.Visit(report)
	}
	visit("stale.test", "6.8", 500, "")
	db.Clock.Advance(stargazer.FreshFor)
	for i, version := range []string{"6.8", "6.8.1", "6.8.1+glitch", "6.9.0-rc.1", "7", "2024.5.0", "2024-05-01", "20240501", "2024.08-dev"} {
		visit(fmt.Sprintf("s%d.test", i), version, 500, "")
	}
	visit("fronted.test", "6.8", 500, "Cloudflare")
	visit("liar.test", "6.8", 90_000_000, "")
	visit("down.test", "6.8", 500, "")
	db.Visit(stargazer.Report{Host: "down.test", Outcome: stargazer.Failed})
	noon := atText(db.Clock.Now())
	visit("later.test", "6.8", 500, "")

	for _, path := range []string{"/stargazing?", "/software?", "/software?name=mastodon&"} {
		for _, at := range []string{"", noon} {
			links := countInTable.FindAllStringSubmatch(f.expect(path+"at="+at, http.StatusOK), -1)
			if len(links) == 0 {
				t.Errorf("%s has no count that is a link", path)
			}
			for _, link := range links {
				address := html.UnescapeString(link[1])
				if found := countOnPage.FindStringSubmatch(f.expect(address, http.StatusOK)); found == nil || found[1] != link[2] {
					t.Errorf("%s counts %s, but %s has %q", path, link[2], address, found)
				}
			}
		}
	}
	if hosts, _ := f.hosts("counted=false"); hosts != "down.test liar.test stale.test" {
		t.Errorf("left out are %s", hosts)
	}
	f.expect("/servers?counted=true", http.StatusOK, `<option value="true" selected>Counted`)
	f.expect("/api/v1/servers?counted=maybe", http.StatusBadRequest, "counted")
}

func TestOldDataIsCalledOld(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db)
	db.Visit(storetest.Described("a.test", 500))
	db.Clock.Advance(stargazer.FreshFor + 48*time.Hour)
	f.expect("/servers", http.StatusOK, `"tag stale"`)
	for _, path := range []string{"/servers/a.test", "/operators?host=a.test"} {
		f.expect(path, http.StatusOK, "<strong>Stale.", "<dd>stale (up when last read)")
	}
	f.lacks("/servers?at=2030-01-20", `"tag stale"`)
	f.lacks("/servers/a.test?at=2030-01-20", "Stale.")
	for _, path := range []string{"/stargazing", "/software", "/servers"} {
		f.lacks(path, "described yet", "No visit has been made", "Growth is drawn from", "no server yet")
	}
}

func TestAPageAtATimeOfDayShowsItAndCarriesItOn(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db)
	db.Visit(storetest.Described("a.test", 500))
	db.Clock.Set(time.Date(2030, 1, 20, 18, 0, 0, 0, time.UTC))
	db.Visit(storetest.Described("evening.test", 7777))
	db.Clock.Advance(48 * time.Hour)
	for _, path := range []string{"/stargazing", "/servers", "/servers/a.test", "/software", "/method", "/exchange"} {
		path += "?at=2030-01-20T13:30:00%2B01:00"
		f.expect(path, http.StatusOK, "12:30:00 UTC", `stargazing?at=2030-01-20T12%3a30%3a00Z#promises`)
		f.lacks(path, `at=2030-01-20"`, "7,777", "8,277")
	}
	f.expect("/exchange?at=2030-01-20T12:30:00Z", http.StatusOK, "Exchange on 19 Jan 2030")
	f.expect("/exchange?at=2030-01-20", http.StatusOK, "Exchange on 20 Jan 2030")
	f.expect("/exchange?day=2030-01-20", http.StatusOK, `servers?at=2030-01-20">Servers`)
}

func TestAnErrorPageCarriesAValidDateOn(t *testing.T) {
	f := serve(t, storetest.SQLite.Open(t))
	for path, link := range map[string]string{"/nowhere?at=2030-01-02": "servers?at=2030-01-02", "/servers?page=x&at=2030-01-02": "servers?at=2030-01-02", "/servers?at=soon": "servers"} {
		if body := f.request(http.MethodGet, path).body; strings.Count(body, `href="./`+link+`"`) != 2 {
			t.Errorf("%s does not lead to %s from its header and its text", path, link)
		}
	}
}

func TestDateLinksEndWhereTheDataBegins(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		count := func() {
			_, err := db.AddExchange(t.Context(), traffic.Tally{Day: stargazer.DayOf(db.Clock.Now())})
			db.Must(err)
		}
		db.Visit(storetest.Described("shy.test", 500))
		db.Visit(stargazer.Report{Host: "shy.test", Outcome: stargazer.KeptOut})
		db.Clock.Set(time.Date(2030, 2, 1, 12, 0, 0, 0, time.UTC))
		db.Visit(storetest.Described("a.test", 500))
		count()
		f.lacks("/exchange?day=2030-01-20", `rel="prev"`, `rel="next"`, "2030-02-01") // Today is private.
		f.lacks("/exchange?day=2030-03-01", `rel="prev"`, "2030-02-01")

		db.Clock.Set(time.Date(2030, 2, 10, 12, 0, 0, 0, time.UTC))
		db.Visit(storetest.Described("b.test", 500))
		db.Clock.Advance(48 * time.Hour)
		for _, path := range []string{"/stargazing", "/servers", "/software", "/method", "/servers/a.test"} {
			f.expect(path, http.StatusOK, `min="2030-02-01"`, `?at=2030-02-05">← 7 days`, `?at=2030-02-01">The first day`)
			f.lacks(path, "← 30 days")
		}
		f.lacks("/servers/b.test", "← 7 days")
		f.lacks("/servers?at=1999-01-01", "?at=1999-01-08", "?at=1998")
		f.lacks("/exchange?day=2030-02-01", `rel="prev"`)
		f.expect("/exchange?day=1999-01-01", http.StatusOK, `rel="next" href="./exchange?day=2030-02-01"`)
		f.expect("/exchange", http.StatusOK, `rel="prev" href="./exchange?day=2030-02-01"`, "There are counts of earlier days")
	})
}

func TestEachPageHasItsOwnPreview(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db, func(c *Config) { c.PublicURL = "https://sky.example/under/" })
	db.Visit(storetest.Described("a.test", 500))
	db.Clock.Advance(48 * time.Hour)
	tag := func(page, name string) string {
		_, rest, _ := strings.Cut(page, `property="og:`+name+`" content="`)
		content, _, _ := strings.Cut(rest, `"`)
		return html.UnescapeString(content)
	}
	seen := map[string]bool{"": true}
	for path, address := range map[string]string{
		"/stargazing?fbclid=1": "/stargazing", "/stargazing?at=2030-01-07": "/stargazing?at=2030-01-07",
		"/servers?q=@alice@a.test": "/servers?q=a.test", "/servers/@alice@a.test": "/servers/a.test",
		"/software": "/software", "/software?name=mastodon": "/software?name=mastodon",
		"/method": "/method", "/exchange?day=2030-01-07": "/exchange?at=2030-01-07", "/operators?host=a.test": "/operators",
	} {
		page := f.expect(path, http.StatusOK)
		description := tag(page, "description")
		if tag(page, "url") != "https://sky.example/under"+address || tag(page, "title") == "" || seen[description] {
			t.Errorf("%s has the address %q and the description %q", path, tag(page, "url"), description)
		}
		seen[description] = true
		f.expect(strings.TrimPrefix(tag(page, "image"), "https://sky.example/under"), http.StatusOK, "\x89PNG")
	}
	if page := f.expect("/alice", http.StatusNotFound); tag(page, "url") != "" {
		t.Error("a wrong address is repeated")
	}
	serve(t, db, func(c *Config) { c.PublicURL = "" }).lacks("/stargazing", "og:url", "og:image")

	closed := serve(t, db, withFlags(false, false))
	closed.expect("/stargazing?at=2030-01-07", http.StatusOK, `og:url" content="https://sky.example/stargazing"`)
	closed.lacks("/stargazing?at=2030-01-07", "a.test", "2030", ">Software<", ">Exchange<")
	serve(t, db, withFlags(true, false)).lacks("/servers", ">Exchange<")
}

func TestTheLastDateOfAllIsThePresent(t *testing.T) {
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 500))
	serve(t, db).expect("/api/v1/servers/a.test?at=9999-12-31", http.StatusOK, `"accounts":500`)
}
