package web

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func TestThePageStatesThePromises(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db, func(c *Config) { c.Contact, c.DataLicense = "admin@sky.example", "CC0-1.0" })
		f.expect("/stargazing", http.StatusOK, "Servers, never people", "The crawler is on.", "We know of no server yet, so no visit is planned.",
			"Stargazer/1.2.3 (&#43;https://sky.example/stargazing)", "<strong>1 minute</strong>", "<strong>7 days</strong>",
			"User-agent: Stargazer\nDisallow: /", "/robots.txt", "/.well-known/nodeinfo", "/api/v2/instance", "/api/v1/instance<", "/api/v1/instance/peers",
			"512 KiB", "Under 100 accounts", "If we cannot read your robots.txt, we stay out", "admin@sky.example", "CC0-1.0",
			`<a href="https://db-ip.com">IP geolocation by DB-IP</a>`, "CC BY 4.0", "The sky is dark. No server has been described yet.",
			`_stargazer.<var>your.host</var>. TXT "opt-out"`, `href="./operators"`, `href="./method"`, ">unknown<")
		f.expect("/crawl", http.StatusOK, "No visit has been made")
		f.lacks("/stargazing", "simulation", "stalled", "No geolocation file", "The next visit", "will be", "will appear", "Notices", "--")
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
		db.StartAsService()
		db.Clock.Jump(-time.Hour)
		serve(t, db).expect("/stargazing", http.StatusOK, "The crawl is stalled.", "Our clock is behind")
	})
}

func TestRankingsAddUpAndOthersTextStaysText(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for i := range topRows + 2 {
			report := storetest.Described(stargazer.Host(fmt.Sprintf("s%d.test", i)), int64(1000+i))
			report.Description.Software = fmt.Sprintf("<script>%d", i)
			if i < 3 {
				report.Location.CDN = "Edge"
			}
			db.Visit(report)
		}
		f := serve(t, db)
		f.expect("/stargazing", http.StatusOK, ">7,021<", "<bdi>&lt;script&gt;0</bdi>", "<bdi>Germany</bdi>", "57.1%",
			`2 others</th><td class="number">2 `, `Behind a CDN</th><td class="number">3 `, ">s6.test</a>")
		f.lacks("/stargazing", "<script", "<style", "style=", "ZgotmplZ")
	})
}

func TestThePrivatePageNamesTheFlagForEachMissingPart(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		private := func(change func(*Config)) fixture {
			f := serve(t, db, change)
			f.server = httptest.NewServer(f.site.Private())
			t.Cleanup(f.server.Close)
			return f
		}
		private(func(c *Config) { c.PublicURL, c.Crawl, c.Located = "", false, nil }).expect("/stargazing", http.StatusOK, `<details id="setup" open>`,
			"6 parts", "no <code>--public-url</code>. Give the address", "Give <code>--crawl", "Give <code>--geo-update", "Give <code>--tap-listen", "STARGAZER_EVENTS_TOKEN", "Give <code>--notify-url")
		ready := private(func(c *Config) { c.Tap, c.EventsOn, c.Notifies = true, true, true })
		ready.expect("/stargazing", http.StatusOK, "3 parts", "no seed", "no delivery has been seen yet", "no sent delivery has been seen yet")

		exchanged := &traffic.Traffic{Received: stargazer.Counts[traffic.ActivityType]{"Like": 1}, Sent: stargazer.Counts[traffic.ActivityType]{"Like": 1}}
		_, err := db.AddExchange(t.Context(), traffic.Tally{Day: stargazer.DayOf(db.Clock.Now()), Traffic: map[stargazer.Host]*traffic.Traffic{"a.test": exchanged}})
		db.Must(err)
		db.Must(db.UpdateNotices(t.Context(), func([]notice.Notice) []notice.Finding {
			return []notice.Finding{{Cause: notice.Cause{Kind: notice.SpamWave, Host: "a.test"}, Holds: true, Ripe: true, Words: "A wave."}}
		}))
		ready.lacks("/stargazing", "off or waiting")
		ready.expect("/stargazing", http.StatusOK, "A wave.", `href="./servers/a.test"`, "It has not taken a message yet.")
		serve(t, db).lacks("/stargazing", "A wave.", "What is set up")
	})
}

func TestAPageWithOnlyOldReadingsSaysSo(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 500))
	db.Clock.Advance(stargazer.FreshFor + time.Hour)
	for _, path := range []string{"/stargazing", "/software"} {
		serve(t, db).expect(path, http.StatusOK, "No server counts at present.")
		serve(t, db).lacks(path, "No server has been described")
	}
}

func TestOnlyThePrivatePageSaysHowFarTheFirstCensusHasCome(t *testing.T) {
	t.Parallel()
	db, directory := storetest.SQLite.Open(t), queue.Directory{}
	for i := range 3000 {
		directory[stargazer.Host(fmt.Sprint("s", i, ".test"))] = stargazer.CountOf(987_654)
	}
	db.Must(db.TakeInDirectory(t.Context(), directory))
	db.Visit(storetest.Described("s1.test", 500))
	f := serve(t, db)
	f.lacks("/stargazing", "first census", "987")
	f.private().expect("/stargazing", http.StatusOK, "We have tried 1 of the 3,000 names in your directory", "complete around 9 Jan 2030")
}
