package web

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestThePageStatesThePromises(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db, func(c *Config) { c.Contact, c.DataLicense = "admin@sky.example", "CC0-1.0" })
		f.expect("/stargazing", http.StatusOK, "Servers, never people", "The crawler is on.", "as soon as a server is due",
			"Stargazer/1.2.3 (&#43;https://sky.example/stargazing)", "<strong>1 minute</strong>", "<strong>7 days</strong>",
			"User-agent: Stargazer\nDisallow: /", "/robots.txt", "/.well-known/nodeinfo", "/api/v2/instance", "/api/v1/instance<", "/api/v1/instance/peers",
			"512 KiB", "Under 100 accounts", "If we cannot read your robots.txt, we stay out", "admin@sky.example", "CC0-1.0",
			`<a href="https://db-ip.com">IP geolocation by DB-IP</a>`, "CC BY 4.0", "No visit yet", "The sky is still dark", "Growth will be drawn", "Countries will be mapped", "Networks will be ranked",
			`_stargazer.<var>your.host</var>. TXT "opt-out"`, `href="./operators"`, `href="./method"`, ">unknown<")
		f.lacks("/stargazing", "simulation", "stalled", "No geolocation file")
	})
}

func TestThePageFollowsTheSettings(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Config.Schedule = stargazer.Schedule{Pace: 90 * time.Second, Revisit: 200 * time.Hour}
	db.Reopen()
	serve(t, db, func(c *Config) { c.Crawl, c.Located, c.Simulated = false, nil, true }).expect("/stargazing", http.StatusOK,
		"<strong>90 seconds</strong>", "<strong>200 hours</strong>", "The crawler is off.", "not read while", "locations are unknown", "This is a simulation")

	nameless := serve(t, db, func(c *Config) { c.PublicURL = "" })
	nameless.expect("/stargazing", http.StatusOK, "No visits are made.")
	nameless.lacks("/stargazing", "crawler is on", "next visit is", "Stargazer/1.2.3")
}

func TestThePageSaysHowTheCrawlStands(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		db.Visit(storetest.Described("a.test", 500))
		db.Clock.Advance(20 * time.Second)
		f.expect("/stargazing", http.StatusOK, ">40 seconds</time> at the earliest", "from 1 server, read 20 seconds ago")
		db.Must(db.SetStalled(t.Context(), true))
		f.expect("/stargazing", http.StatusOK, "The crawl is stalled.", "7 Jan 2030, 12:01:20 UTC")
		db.Must(db.SetStalled(t.Context(), false))
		db.Clock.Set(storetest.Start)
		f.expect("/stargazing", http.StatusOK, "The crawl is stalled.", "clock was set back")
	})
}

func TestRankingsAddUpAndOthersTextStaysText(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for i := range rankedRows + 2 {
			report := storetest.Described(stargazer.Host(fmt.Sprintf("s%d.test", i)), int64(1000+i))
			report.Description.Software = fmt.Sprintf("<script>%d", i)
			if i < 3 {
				report.Location.CDN = "Edge"
			}
			db.Visit(report)
		}
		f := serve(t, db)
		f.expect("/stargazing", http.StatusOK, ">12,066<", "<bdi>&lt;script&gt;0</bdi>", "<bdi>Germany</bdi>", "75.0%",
			`2 others</th><td class="number">2<`, `Behind a CDN</th><td class="number">3<`, "<bdi>s11.test</bdi>")
		f.lacks("/stargazing", "<script", "<style", "style=", "ZgotmplZ")
	})
}
