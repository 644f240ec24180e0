package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

const (
	removedByAdmin  = "quit-admin.test"
	removedByRecord = "quit-record.test"
)

// leavers are the hosts that opt out, one in each way.
var leavers = []string{"quit-named.test", "quit-all.test", "quit-indexer.test", "quit-noindex.test", "quit-private.test", removedByAdmin, removedByRecord}

// formerlyPublic is shown until the servers change, and from then on at no date.
var formerlyPublic = append([]string{
	"Shrunktitle", "Shrunkcity", "Shrunknet", "4200000001",
	"Doubtedtitle", "Doubtedcity", "Doubtednet", "4200000002",
	"Movedcity", "Movednet", "4200000003", "Tuvalu", `"TV"`, ",TV,",
	"Unarchivedtitle", "Unarchivedcity", "Unarchivednet", "4200000004",
	"Quittitle", "Quitcity", "Quitnet", "4200000005", "quitware", "Nauru", `"NR"`, ",NR,", "76543", "76,543",
}, leavers...)

// neverPublic is in what visits read, or in the geolocation files.
var neverPublic = append([]string{"Smalltitle", placed.City, placed.Network, lab.Canary}, personal...)

// personal is in servers' own words, and may not be stored either.
var personal = []string{"203.0.113.77", "2001:db8", "7a7e:77", "171 555", "5550123", "jane at", "example dot", "jane-doe", "Elmwood"}

// plantPast describes large servers twice, a week apart, with exchange after each.
func plantPast(t *testing.T, db *storetest.DB, first stargazer.Day) (hosts []string) {
	large := func(host, word, country string, asn uint32, accounts int64) stargazer.Report {
		hosts = append(hosts, host)
		report := storetest.Described(stargazer.Host(host), accounts)
		report.Description.Title = word + "title of " + host
		report.Location = stargazer.Location{Country: country, City: word + "city", Network: word + "net", ASN: 4_200_000_000 + asn}
		return report
	}
	reports := []stargazer.Report{
		large("open.test", "Open", "DE", 0, 1000),
		large("shrunk.test", "Shrunk", "FR", 1, 2000),
		large("doubted.test", "Doubted", "FR", 2, 3000),
		large("moved.test", "Moved", "TV", 3, 3500),
		large("moved-too.test", "Moved", "DE", 3, 500),
		large("unarchived.test", "Unarchived", "DE", 4, 76_543),
	}
	for _, host := range leavers {
		report := large(host, "Quit", "NR", 5, 76_543)
		report.Description.Software = "quitware"
		reports = append(reports, report)
	}
	for week, day := range []stargazer.Day{first, first.Plus(8)} {
		db.Clock.Set(day.Start())
		for _, report := range reports {
			report.Description.Version = fmt.Sprint("4.", week)
			db.Visit(report)
		}
		exchangeOn(t, db, day.Plus(1), hosts...)
	}
	db.Clock.Set(time.Now().Add(-10 * time.Minute)) // so that it is not due, and keeps its place
	db.Visit(reports[0])
	return hosts
}

// turnSecretive has a second process meet the servers as they are now.
func turnSecretive(t *testing.T, w *world) *service {
	sites := map[string]lab.Site{}
	now := func(host string, accounts int64, change func(*lab.Site)) {
		site := largeSite("Smalltitle")
		site.Accounts, site.MonthlyActive = stargazer.CountOf(accounts), stargazer.CountOf(1)
		change(&site)
		sites[host] = site
	}
	asItIs := func(*lab.Site) {}
	fronted := func(s *lab.Site) {
		s.Title = "Fronted, by " + lab.Canary + "@mail.test @" + lab.Canary + " https://home.test/" + lab.Canary
		s.Header = http.Header{"Cf-Ray": {"0123456789abcdef-AKL"}, "Server": {"cloudflare"}}
	}
	barring := func(agent string) func(*lab.Site) {
		return func(s *lab.Site) { s.Robots = "User-agent: " + agent + "\nDisallow: /\n" }
	}
	now("small.test", stargazer.SmallBelow-1, asItIs)
	now("shrunk.test", 3, asItIs)
	now("doubted.test", 90_000_000, asItIs)
	now("unarchived.test", 4, barring("archiver"))
	now("fronted.test", 600, fronted)
	now("moved.test", 3500, fronted)
	now("moved-too.test", 500, fronted)
	for host, title := range map[string]string{
		"addressed.test": "Addressed box 203.0.113.77 and 2001:db8::7a7e:77",
		"called.test":    "Called box, call +49 171 5550123",
		"disguised.test": "Disguised box, by jane at example dot org",
	} {
		now(host, 700, func(s *lab.Site) { fronted(s); s.Title = title })
	}
	now("solo.test", 1, func(s *lab.Site) { s.Version = "4.4.3+jane-doe" })
	now("street.test", 2, func(s *lab.Site) { s.Software = "homeserver 12 Elmwood Street" })
	now("street-too.test", 800, func(s *lab.Site) { fronted(s); s.Software = "bigserver 12 Elmwood Street" })
	now("quit-named.test", 500, barring("Stargazer"))
	now("quit-all.test", 500, barring("*"))
	now("quit-indexer.test", 500, barring("indexer"))
	now("quit-noindex.test", 500, func(s *lab.Site) { s.Header = http.Header{"X-Robots-Tag": {"noindex"}} })
	now("quit-private.test", 500, func(s *lab.Site) { s.Private = true })

	flags := []string{"--crawl", "--geo", w.file("city.mmdb", cityFile(t)), "--geo", w.file("asn.mmdb", asnFile(t))}
	for host, site := range sites {
		w.Handle(host, site)
		flags = append(flags, "--seed", host)
	}
	w.run("forget", removedByAdmin).succeeds()
	w.SetTXT(stargazer.OptOutLabel+"."+removedByRecord, stargazer.OptOutValue)
	crawler := w.serve(flags...)
	expect.Contains(t, "the removal", crawler.submit("/removal-requests", removedByRecord), "is erased")
	for host := range sites {
		crawler.until("the visit to "+host, func() bool {
			found := crawler.server(host)
			return found.Status == stargazer.OptedOut || found.MonthlyActive == "1"
		})
	}
	return crawler
}

func TestPlantedSecretsAreInNoPublicAnswer(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		db, today := w.database(), stargazer.DayOf(time.Now())
		first := today.Plus(-30)
		hosts := append(plantPast(t, db, first), "small.test", "fronted.test",
			"addressed.test", "called.test", "disguised.test", "solo.test", "street.test", "street-too.test")
		past := []string{string(first), string(first.Plus(1)), string(first.Plus(9)), today.Plus(-2).Start().Format(time.RFC3339)}

		// It makes no visits, so only the database can tell it of the changes.
		site := w.serve("--public-url", "")
		addresses := site.addresses(publicPaths(t, db, http.MethodGet, hosts...), map[string][]string{
			"at":      append([]string{string(first.Plus(-1)), string(today), string(today.Plus(400))}, past...),
			"counted": {"true", "false"}, "behind": {"false"}, "network": {"64500"}, "from": {string(first.Plus(-1)), string(first.Plus(1))},
			"day":  {string(first.Plus(1)), string(first.Plus(9)), string(today)},
			"host": hosts, "q": {"test"}, "name": {"mastodon"}, "software": {"mastodon"}, "country": {"DE", "FR", placed.Country},
			"version": {"4.4"}, "registration": {"open"}, "protocol": {"activitypub"},
			"language": {"en"}, "open_registrations": {"true"}, "status": {"up", "down", "gone"},
			"sort": {"monthly_active"}, "page": {"2"}, "limit": {"1"}, "cursor": {"open.test"},
		})

		for _, host := range hosts {
			addresses = append(addresses, "/charts/server-accounts.svg?host="+host)
		}

		// The first reading fills the caches, and shows that a secret would be seen.
		before := site.readAll(addresses, nil)
		expect.Equal(t, "what is not seen while it is public", strings.Join(before.unseen(formerlyPublic), " "), "")
		expect.Contains(t, "Parquet, decoded", before["/export/snapshots.parquet"].text, "Shrunkcity", ",TV,", leavers[0])
		expect.Equal(t, "the countries at first", site.countries(past[0]), "DE 3 78043, FR 2 5000, NR 7 535801, TV 1 3500")

		crawler := turnSecretive(t, w)

		// Few past dates are cached, so the one that was asked for last comes first.
		const countriesThen = " 2 4000, DE 1 1000, FR 2 5000"
		expect.Equal(t, "the countries of the cached date", site.countries(past[0]), countriesThen)
		secrets := slices.Concat(formerlyPublic, neverPublic)
		after := site.readAll(addresses, before)
		expect.Equal(t, "what is missing of the open server", strings.Join(after.unseen([]string{"Opentitle", "Opencity", "Opennet", "Fronted, by", "Addressed box", "Called box", "Disguised box"}), " "), "")
		for address, answer := range after {
			lacks(t, address, answer.text, unasked(address, secrets)...)
			if strings.Contains(address, "exchange") {
				lacks(t, address, answer.text, "shrunk.test", "doubted.test", "unarchived.test")
			}
		}
		for _, path := range publicPaths(t, db, http.MethodPost) {
			for _, host := range append([]string{"shrunk.test", "moved.test"}, leavers...) {
				lacks(t, path+" for "+host, crawler.submit(path, host), unasked(host, secrets)...)
			}
		}
		for _, host := range leavers {
			site.showsOnlyOptOut(host)
		}

		for _, at := range append(past, "") {
			searches := []string{"country=TV", "country=NR", "software=quitware"}
			for _, secret := range secrets {
				searches = append(searches, "q="+url.QueryEscape(strings.Trim(secret, `",`)))
			}
			for _, search := range searches {
				query := "?" + search + "&at=" + at
				expect.Equal(t, "the servers of "+query, site.found(query), "")
				expect.Contains(t, "the page of "+query, site.page("/servers"+query), "No server matches")
			}
			expect.Contains(t, "software that only leavers ran", site.page("/software?name=quitware&at="+at), "No counted server")
			expect.Equal(t, "the servers in Germany at "+at, site.found("?country=DE&at="+at), "open.test")
		}
		// No server behind a CDN adds to a country, though others are there.
		expect.Equal(t, "the countries now", site.countries(""), "DE 1 1000, NZ 5 109")
		for _, at := range past {
			expect.Equal(t, "the countries at "+at, site.countries(at), countriesThen)
			expect.Contains(t, "growth at "+at, site.page("/api/v1/changes?from=2001-01-01&at="+at), `"before":0,"found":5,`, `"before":0,"found":10000,`)
		}

		expect.Equal(t, "what is not seen of the published exchange", strings.Join(after.unseen(signsOfExchange), " "), "")
		expect.Equal(t, "the one-account server's version", site.server("solo.test").Version, "4.4.3")
		crawler.stop()
		lacks(t, "the database and the log", w.stored()+crawler.log(), personal...)
		secrets = append(secrets, signsOfExchange...)
		census := w.serve("--publish-exchange=false", "--crawl", "--pace", "1h")
		census.keeps(secrets, addresses, after, publicPaths(t, db, http.MethodPost))
		expect.Contains(t, "the census", census.published(), "Opentitle")
		expect.Contains(t, "the log", census.log(), "Public side: It shows the census, but no exchange. --publish-exchange")

		promises := w.serve("--publish-exchange=false")
		secrets = slices.Concat(secrets, hosts, []string{"Opentitle", "Fronted, by", "mastodon", "opted_out"})
		promises.keeps(secrets, addresses, after, []string{"/robots-checks", "/visit-requests", "/removal-requests"})
		expect.Contains(t, "the front page", promises.page("/stargazing"), "Our promises", publicURL+"/stargazing)")
		expect.Contains(t, "the log", promises.log(), "names no server. --publish-exchange")
	})
}

// signsOfExchange are in the pages, API and files of a published exchange.
var signsOfExchange = []string{`id="exchange"`, "Received", `"received"`, "day_accounts", "exchange.csv", "/exchange?day=", "getExchange"}

// keeps checks that no secret is at an address, even for a reader who holds an
// earlier copy, nor in the answer to a form.
func (s *service) keeps(secrets, addresses []string, earlier copyOfSite, forms []string) {
	s.t.Helper()
	for address, answer := range s.readAll(addresses, earlier) {
		lacks(s.t, address, answer.text, unasked(address, secrets)...)
	}
	for _, path := range forms {
		for _, host := range []string{"open.test", leavers[0], removedByRecord} {
			lacks(s.t, path+" for "+host, s.submit(path, host), unasked(host, secrets)...)
		}
	}
}

// unasked leaves out the secrets that a request holds, which its answer may repeat.
func unasked(request string, secrets []string) []string {
	return slices.DeleteFunc(slices.Clone(secrets), func(secret string) bool { return strings.Contains(request, secret) })
}

// found returns the names that a query of the API gives.
func (s *service) found(query string) string {
	s.t.Helper()
	var list struct{ Servers []struct{ Host string } }
	expect.NoError(s.t, json.Unmarshal([]byte(s.page("/api/v1/servers"+query)), &list))
	var hosts []string
	for _, server := range list.Servers {
		hosts = append(hosts, server.Host)
	}
	return strings.Join(hosts, " ")
}

// countries returns each country with its servers and accounts. The unknown one has no name.
func (s *service) countries(at string) string {
	s.t.Helper()
	var totals struct {
		Countries []struct {
			Name              string
			Servers, Accounts int
		}
	}
	expect.NoError(s.t, json.Unmarshal([]byte(s.page("/api/v1/stats?at="+at)), &totals))
	var rows []string
	for _, country := range totals.Countries {
		rows = append(rows, fmt.Sprintf("%s %d %d", country.Name, country.Servers, country.Accounts))
	}
	slices.Sort(rows)
	return strings.Join(rows, ", ")
}
