package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

// oddTitles must all be shown as the text that they are.
var oddTitles = map[string]string{
	"markup.test":         `</title></bdi><script>alert(1)</script><img src=x onerror=alert(2)>"'&amp;`,
	"xn--mgbh0fb.test":    "مرحبا بالعالم! שלום עולם 123",
	"emoji.test":          "🌌 Sternwarte 👩‍🔬 星空 🏳️‍🌈",
	longestName + ".test": strings.Repeat("W", 100),
}

const longestName = "a-name-that-is-as-long-as-a-label-may-be.wwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwwww"

// fillSky gives a database more than a page of servers, of every kind. All were
// visited within hours, so that the service leaves them alone.
func fillSky(t *testing.T, db *storetest.DB, today stargazer.Day) {
	round := func(version string, accounts int64) {
		for host, title := range oddTitles {
			report := storetest.Described(stargazer.Host(host), accounts)
			report.Description.Title, report.Description.Version = title, version
			switch host {
			case "markup.test":
				report.Description.Software, report.Description.MonthlyActive = `<svg onload=alert(3)>`, stargazer.CountOf(accounts)
			case longestName + ".test":
				report.Description.Software, report.Description.Version = title, title
				report.Location.City, report.Location.Network = title[:40], title[:60]
			}
			db.Visit(report)
		}
	}
	db.Clock.Set(today.Plus(-40).Start())
	round("1.0", 4000)
	for _, host := range []stargazer.Host{"down.test", "gone.test", "shy.test"} {
		db.Visit(storetest.Described(host, 700))
	}
	db.Clock.Set(today.Plus(-20).Start())
	round("2.0", 4500)
	exchangeOn(t, db, today.Plus(-2), "markup.test", "down.test", longestName+".test", "stranger.test")

	db.Clock.Set(time.Now().Add(-3 * time.Hour))
	round("2.0", 5000)
	for i := range 52 {
		report := storetest.Described(stargazer.Host(fmt.Sprintf("star%02d.test", i)), int64(10+60*i))
		report.Description.Software = []string{"mastodon", "misskey", "lemmy", "akkoma", "peertube", "pixelfed", "sharkey", "friendica"}[i%8]
		report.Location.Country = []string{"JP", "FR", "US", "BR", "SG", "FI", "CA", "AU", "IN", "ZA", "NL", "GB", "DE"}[i%13]
		report.Description.OpenRegistrations = stargazer.FlagOf(i%2 == 0)
		db.Visit(report)
	}
	fronted := storetest.Described("fronted.test", 300)
	fronted.Location.CDN = "Cloudflare"
	for _, report := range []stargazer.Report{
		fronted, storetest.Described("liar.test", 90_000_000), storetest.Described("leaving.test", 800),
		{Host: "down.test", Outcome: stargazer.Failed}, {Host: "gone.test", Outcome: stargazer.Ended}, {Host: "shy.test", Outcome: stargazer.KeptOut},
		{Host: "mirror.test", Outcome: stargazer.PointsElsewhere, PointsTo: "emoji.test"},
	} {
		db.Visit(report)
	}
}

// fullSky serves more servers than the sky has stars, a few bright and most faint, and returns its URL.
func fullSky(t *testing.T) string {
	w := newWorld(t, storetest.SQLite)
	db := w.database()
	db.Clock.Set(time.Now().Add(-6 * time.Hour))
	for i := range 220 {
		report := storetest.Described(stargazer.Host(fmt.Sprintf("star%03d.test", i)), int64(900-i))
		report.Description.Software = []string{"mastodon", "misskey", "lemmy", "akkoma", "peertube", "pixelfed", "sharkey"}[i%7]
		report.Description.MonthlyActive = stargazer.CountOf(int64(480 / (i + 1)))
		db.Visit(report)
	}
	return w.serve("--public-url", "").url
}

// walkSettings is what testdata/browser/walks.js is told.
type walkSettings struct {
	Chromium                       string
	Public, Private, Empty         string // URLs
	Closed                         string // the URL of a public side that names no server
	Starry                         string // and of one with a full sky
	Pages                          []string
	Titles                         map[string]string
	Past, Exchanged, AfterExchange stargazer.Day
}

func TestEachUsersPathInChromium(t *testing.T) {
	t.Parallel()
	node, today := need.Program(t, "node"), stargazer.DayOf(time.Now())
	settings := walkSettings{Chromium: need.Program(t, "chromium"), Titles: oddTitles, Past: today.Plus(-30), Exchanged: today.Plus(-2), AfterExchange: today.Plus(-1)}
	if _, err := os.Stat("testdata/node_modules/playwright-core"); err != nil {
		need.Missing(t, "Playwright: run npm ci --ignore-scripts in e2e/testdata")
	}
	w := newWorld(t, storetest.SQLite)
	db := w.database()
	fillSky(t, db, today)
	w.Handle("newcomer.test", largeSite("The Newcomer"))
	w.Handle("leaving.test", largeSite("Leaving"))
	w.Handle("emoji.test", largeSite("Staying"))
	w.SetTXT(stargazer.OptOutLabel+".leaving.test", stargazer.OptOutValue)

	private := w.counting("--crawl", "--revisit", "168h", "--data-license", "CC0-1.0", "--contact", "<b>admin</b> at observatory.test")
	expect.Equal(t, "the events", private.report(`{"direction": "out", "host": "stranger.test", "type": "Follow", "status": 503}`), http.StatusOK)
	private.today(1)
	public := &service{process: private.process, url: private.urlOf("public")}
	settings.Public, settings.Private, settings.Empty = public.url, private.url, newWorld(t, storetest.SQLite).serve("--public-url", "").url
	settings.Closed = newWorld(t, storetest.SQLite).serve("--publish-exchange=false").url
	settings.Starry = fullSky(t)
	forms := publicPaths(t, db, http.MethodPost)
	for _, path := range publicPaths(t, db, http.MethodGet, "markup.test") {
		redirects := path == "/" || slices.Contains(forms, path)
		if status, body := public.get(path); !redirects && status == http.StatusOK && strings.HasPrefix(body, "<!doctype html>") {
			settings.Pages = append(settings.Pages, path)
		}
	}

	content, err := json.Marshal(settings)
	expect.NoError(t, err)
	cmd := exec.Command(node, "--test-reporter=spec", "testdata/browser/walks.js", w.file("settings.json", content))
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir())
	walks := start(t, cmd)
	<-walks.exited // each step has a time limit of its own
	t.Log(walks.output())
	walks.succeeds()

	expect.Equal(t, "visits to the server that asked for one", w.visits("newcomer.test"), 1)
	expect.Equal(t, "requests to servers inside their week", len(w.paths("emoji.test"))+len(w.paths("leaving.test")), 0)
	public.showsOnlyOptOut("leaving.test")
	lacks(t, "the log and the database", public.log()+w.stored(), "alice")
}
