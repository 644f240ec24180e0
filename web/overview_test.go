package web

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

var markup = regexp.MustCompile(`(\s*<[^>]*>\s*)+|\s+`)

// reads checks the words of a section, with a space in place of any markup.
func (f fixture) reads(path, id string, texts ...string) {
	f.Helper()
	words := markup.ReplaceAllString(sectionOf(f.expect(path, http.StatusOK), id), " ")
	for _, text := range texts {
		if words = strings.ReplaceAll(words, "&#43;", "+"); !strings.Contains(words, text) {
			f.Errorf("%s#%s lacks %q: %s", path, id, text, words)
		}
	}
}

func TestThePlacesAndSharesOfACensus(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		placed := func(host stargazer.Host, accounts int64, location stargazer.Location) {
			report := storetest.Described(host, accounts)
			report.Location = location
			db.Visit(report)
		}
		placed("old.test", 400, stargazer.Location{Country: "SG", ASN: 64501, Network: "Island Racks"})
		db.Clock.Advance(8 * 24 * time.Hour)
		placed("large.test", 450, stargazer.Location{Country: "DE", ASN: 64500, Network: "Plain Hosting"})
		placed("small.test", 50, stargazer.Location{Country: "DE", ASN: 64502, Network: "Home Line"})
		placed("hidden.test", 100, stargazer.Location{Country: "NZ", CDN: "Edge"})
		placed("liar.test", 90_000_000, stargazer.Location{Country: "PE"})
		db.Visit(stargazer.Report{Host: "shy.test", Outcome: stargazer.KeptOut})
		f := serve(t, db)
		f.reads("/hosting", "countries", "Germany: 2 servers Singapore: 1 server", "Natural Earth", "Germany 2 50.0% 100 50.0% Singapore 1 25.0% 80 40.0% Behind a CDN 1 25.0% 20 10.0%")
		f.expect("/hosting", http.StatusOK, `<a href="./servers?counted=true&amp;country=SG" tabindex="-1"><title>Singapore`, "servers?counted=true&amp;network=64501")
		for _, page := range []string{"/stargazing", "/hosting"} {
			f.reads(page, "networks", "Plain Hosting 1 25.0% 90 45.0% Island Racks 1 25.0% 80 40.0% Small or unknown 1 25.0% 10 5.0% Behind a CDN 1 25.0% 20 10.0%",
				"covers 50.0% of the counted servers, which hold 85.0% of the active accounts")
			f.reads(page, "cdns", "Edge 1 25.0% 20 10.0% No CDN seen 3 75.0% 180 90.0%")
		}
		f.reads("/hosting?sort=servers", "networks", "Island Racks 1 25.0% 80 40.0% Plain Hosting")
		f.reads("/hosting", "concentration", "on 2 of 4 servers", "1 server 450 45.0% 4 servers 1,000 100.0%")
		f.reads("/crawl", "health", "Names known 6", "Visited 6", "Listed 5", "Keep us out 1", "Under 1 day 3 75.0%", "7 days to 30 days 1 25.0%")
		for _, path := range []string{"/stargazing", "/hosting", "/crawl", "/servers", "/api/v1/stats", "/export/totals.csv"} {
			f.lacks(path, "Home Line", "64502", "New Zealand", "shy.test")
		}
		f.lacks("/hosting", "Peru")
		for network, want := range map[string]string{"64500": "large.test", "as64501": "old.test", "64502": ""} {
			if got, _ := f.hosts("network=" + network); got != want {
				t.Errorf("network %s has %q", network, got)
			}
		}
		f.expect("/api/v1/servers?network=Hetzner", http.StatusBadRequest, "ASN")
		f.expect("/stargazing?at=2030-01-08", http.StatusOK, `href="./servers?at=2030-01-08&amp;counted=true&amp;country=SG"`, "read 36 hours before")

		db.Must(db.Forget(t.Context(), "large.test"))
		f.reads("/crawl", "health", "Keep us out 2")
	})
}

func TestSoftwareHasAPageOfVersions(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		f.expect("/software", http.StatusOK, "No server has been described yet. This page will rank")
		for i, version := range []string{"1.0", "<2>", "<2>", "", "suspect"} {
			report := storetest.Described(stargazer.Host(fmt.Sprintf("s%d.test", i)), 100)
			report.Description.Software, report.Description.Version = "../a&b", version
			if version == "suspect" {
				report.Description.Accounts = stargazer.CountOf(90_000_000)
			}
			db.Visit(report)
		}
		db.Visit(storetest.Described("other.test", 100))
		const address = "/software?name=..%2Fa%26b"
		f.expect("/stargazing", http.StatusOK, `href=".`+address+`"`)
		f.reads("/software", "ranking-title", "../a&amp;b 4 80.0% 80 80.0% 400 80.0% Mastodon 1 20.0% 20 20.0% 100 20.0%")
		f.reads(address, "ranking-title", "&lt;2&gt; 2 50.0% 40 50.0% 200 50.0% 1.0 1 25.0% 20 25.0% 100 25.0% Unknown 1 25.0%")
		f.expect(address+"&at=2030-01-06", http.StatusOK, "No counted server ran")
		f.lacks("/software?name=made+up", "<bdi>made up")
		f.expect("/software?at=soon", http.StatusBadRequest, "That is not a date")
	})
}

func TestTheTimeMachineKeepsThePageAndItsParameters(t *testing.T) {
	t.Parallel()
	now := time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC)
	query := url.Values{"q": {"a&b"}, "page": {"3"}, "at": {"2030-02-20"}}
	past := whenOf("/servers/a.test", query, stargazer.Day("2030-02-20").End(), time.Unix(0, 0), now)
	if want := []whenStep{{"7 days", "./../servers/a.test?at=2030-02-27&q=a%26b"}}; !slices.Equal(past.Later, want) ||
		len(past.Earlier) != 2 || past.Present != "./../servers/a.test?q=a%26b" || past.At != "2030-02-20" {
		t.Errorf("in the past: %+v", past)
	}
	if future := whenOf("/servers/a.test", query, now.Add(time.Hour), time.Unix(0, 0), now); future.Past || future.Later != nil || future.At != "" {
		t.Errorf("in the future: %+v", future)
	}
	f := serve(t, storetest.SQLite.Open(t))
	f.expect("/stargazing?at=yesterday", http.StatusBadRequest, "That is not a date")
	f.expect("/stargazing?utm_source=mail", http.StatusOK, "Our promises")
}
