package web

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestChangesTellDiscoveryFromRealGrowthAndNameTheCause(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		f.expect("/changes", http.StatusOK, "No server counted from 8 Dec 2029 to 7 Jan 2030")
		db.Visit(storetest.Described("a.test", 900))
		db.Visit(storetest.Described("b.test", 200))
		db.Visit(storetest.Described("d.test", 100))
		f.expect("/changes", http.StatusOK, "we read no server for a second time")
		f.lacks("/stargazing", "real change")
		db.Visit(storetest.Described("a.test", 700))
		db.Visit(storetest.Described("d.test", 105))
		db.Visit(running("c.test", "lemmy", "1.0"))
		db.Visit(stargazer.Report{Host: "b.test", Outcome: stargazer.Ended})
		const week = "/changes?from=2030-01-07"
		f.reads(week, "main", "From 7 Jan 2030 to 14 Jan 2030", "monthly active accounts fell by 39 (19.5%), and accounts fell by 195 (19.5%)",
			"went from 3 to 3: we found 1 and lost 1.", "We read 2 of the 3 servers again in this time; they hold 89.0%",
			"One server, a.test , makes up much of the real change in accounts: −200 , against +5 for all others")
		f.reads(week, "totals-title", "Accounts −195 19.5% +100 −200 1,200 905", "14 Jan 2030 −195 13 Jan 2030 0")
		f.reads(week, "risers", "d.test Mastodon +1 +5")
		f.reads(week, "fallers", "a.test Mastodon −40 −200")
		f.reads(week, "found", "c.test Lemmy 100 14 Jan 2030")
		f.reads(week, "lost", "b.test Mastodon 200 14 Jan 2030 closed")
		f.reads("/stargazing", "totals", "+4 found, −1 left or came back since 7 Jan", "905 −195 real change since 7 Jan")
		f.reads("/software?name=mastodon", "main", "805 −195 real change")
		f.expect("/software?name=mastodon", http.StatusOK, `href="./changes?software=mastodon"`)
		f.expect("/api/v1"+week+"&software=Lemmy", http.StatusOK, `"accounts":{"before":0,"found":100,"grown":0,"moved":0,"after":100}`, `"risers":[]`)
		f.expect("/api/v1/changes?from=2030-01-10&at=2030-01-09", http.StatusBadRequest, `"parameter":"from"`)
		f.expect("/changes?from=2030-01-14", http.StatusOK, "From 13 Jan 2030")
		f.expect("/api/v1/series?software=a,b,c,d,e,f,g,h,i", http.StatusBadRequest, "at most 8 names")
		f.lacks("/changes?software=made+up", "<bdi>made up", "s made up")
	})
}

type (
	balanceAnswer struct{ Before, Found, Grown, Moved, After int64 }
	totalsAnswer  struct {
		Name, Day         string
		Servers, Accounts int64
		MonthlyActive     int64 `json:"monthly_active"`
	}
	balancesAnswer struct {
		Name              string
		Servers, Accounts balanceAnswer
		MonthlyActive     balanceAnswer `json:"monthly_active"`
	}
	statsAnswer struct {
		totalsAnswer
		Software []totalsAnswer
	}
)

func decoded[Answer any](f fixture, path string) (answer Answer) {
	f.Helper()
	expect.NoError(f, json.Unmarshal([]byte(f.expect(path, http.StatusOK)), &answer))
	return answer
}

func (s statsAnswer) of(software string) totalsAnswer {
	if i := slices.IndexFunc(s.Software, func(t totalsAnswer) bool { return t.Name == software }); i >= 0 {
		return s.Software[i]
	}
	return totalsAnswer{Name: software}
}

func (b balancesAnswer) holdsTo(t *rapid.T, before, after totalsAnswer) {
	for _, c := range []struct {
		balanceAnswer
		before, after int64
	}{{b.Servers, before.Servers, after.Servers}, {b.Accounts, before.Accounts, after.Accounts}, {b.MonthlyActive, before.MonthlyActive, after.MonthlyActive}} {
		if c.Before != c.before || c.After != c.after || c.Before+c.Found+c.Grown+c.Moved != c.After {
			t.Fatalf("%q: %+v", b.Name, c)
		}
	}
}

func TestEachChangeAddsUpToTheTotalsOfItsTwoDates(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		first := stargazer.DayOf(db.Clock.Now())
		db.Visit(running("erased.test", "erasedware", "1.0"))
		for _, ruling := range []stargazer.Ruling{stargazer.Doubted, stargazer.Trusted} {
			db.Visit(storetest.Described("ruled.test", 700))
			db.Clock.Advance(30 * time.Hour)
			_, err := db.Rule(t.Context(), "ruled.test", ruling)
			db.Must(err)
			eventfulPast(db)
		}
		db.Must(db.Forget(t.Context(), "erased.test", "s3.test"))
		f, days := serve(t, db), stargazer.DayOf(db.Clock.Now()).Since(first)
		growth, err := db.Growth(t.Context(), first.Plus(days))
		db.Must(err)
		expect.Property(t, func(t *rapid.T) {
			start := rapid.IntRange(-1, days-1).Draw(t, "from")
			from, at := first.Plus(start), first.Plus(rapid.IntRange(start, days-1).Draw(t, "at"))
			before, after := decoded[statsAnswer](f, "/api/v1/stats?at="+string(from)), decoded[statsAnswer](f, "/api/v1/stats?at="+string(at))
			period := fmt.Sprintf("?from=%s&at=%s", from, at)
			changes := decoded[struct {
				Totals   balancesAnswer
				Software []balancesAnswer
			}](f, "/api/v1/changes"+period)
			changes.Totals.holdsTo(t, before.totalsAnswer, after.totalsAnswer)
			for _, software := range changes.Software {
				software.holdsTo(t, before.of(software.Name), after.of(software.Name))
			}
			decoded[struct{ Totals balancesAnswer }](f, "/api/v1/changes"+period+"&software=misskey").Totals.holdsTo(t, before.of("misskey"), after.of("misskey"))
			var stored stats.Changes
			for _, day := range growth {
				if from < day.Day && day.Day <= at {
					stored = stored.Plus(day.Changes)
				}
			}
			if got := changes.Totals.MonthlyActive; stored.MonthlyActive != (stats.Change{Found: got.Found, Grown: got.Grown, Moved: got.Moved}) {
				t.Fatalf("the stored growth is %+v, and the change %+v", stored.MonthlyActive, got)
			}
			series, want := decoded[struct{ Days []totalsAnswer }](f, "/api/v1/series"+period+"&software=misskey").Days, after.of("misskey")
			if want.Name, want.Day = "", string(at); want.Servers > 0 && series[len(series)-1] != want {
				t.Fatalf("the series ends with %+v, want %+v", series[len(series)-1], want)
			}
		})
		all := "from=" + string(first.Plus(-1))
		for _, path := range []string{"/changes?", "/api/v1/changes?", "/api/v1/series?software=erasedware,mastodon&", "/charts/accounts.svg?name=erasedware,mastodon&"} {
			f.lacks(path+all, "erased.test", "s3.test", `"erasedware"`, ">erasedware")
		}
		f.expect("/charts/server-accounts.svg?host=s3.test", http.StatusNotFound)
	})
}

func TestAServerThatKeptUsOutIsNotNamedAsLost(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("shy.test", 500))
	db.Visit(stargazer.Report{Host: "shy.test", Outcome: stargazer.KeptOut})
	hidden := stargazer.DayOf(db.Clock.Now())
	db.Visit(storetest.Described("shy.test", 500))
	serve(t, db).lacks("/api/v1/changes?from=2030-01-07&at="+string(hidden), "shy.test")
}

func TestEachChartOfAPageStandsAlone(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b := countTraffic(t, db)
	for round := range int64(2) {
		for i, software := range []string{"lemmy", "lemmy", "lemmy", "lemmy", "lemmy", "piefed", `<a>&"b`} {
			report := running(stargazer.Host(fmt.Sprintf("s%d.test", i)), software, "1.0.0")
			report.Description.Accounts = stargazer.CountOf(500 + 200*round)
			db.Visit(report)
		}
	}
	b.count(received("s0.test", "Like", 3))
	b.nextDay()
	f := serve(t, db, withEvents, func(c *Config) { c.SiteName = "Sky & Co" })
	for page, want := range map[string]int{
		"/changes": 5, "/changes?software=piefed&from=2030-01-10": 5, "/software?name=lemmy&at=2030-01-14": 7,
		"/software?name=Lemmy,+PieFed," + url.QueryEscape(`<a>&"b`): 5, "/servers/s0.test": 3, "/exchange": 1,
	} {
		links := regexp.MustCompile(`href="[./]*(/charts/[^"]+)"`).FindAllStringSubmatch(f.expect(page, http.StatusOK), -1)
		expect.Equal(t, "the charts of "+page, len(links), want)
		for _, link := range links {
			address := html.UnescapeString(link[1])
			file := f.expect(address, http.StatusOK, "Source: Sky &amp; Co", "As of 1", " Jan<", "https://sky.example"+strings.Split(page, "?")[0])
			expect.NoError(t, xml.Unmarshal([]byte(file), &struct{}{}))
			expect.Contains(t, address, f.fetch(address).header.Get("Content-Type"), "image/svg+xml")
		}
	}
	f.expect("/charts/accounts.svg?name=lemmy,piefed", http.StatusOK, "Lemmy and PieFed: accounts", ">4,000<", ">PieFed<")
	f.expect("/software?name=lemmy,nothing", http.StatusOK, "We left out 1 name", "software?name=lemmy%2Cpiefed")
	f.expect("/charts/nothing.svg", http.StatusNotFound)
	f.expect("/stargazing", http.StatusOK, "Stargazing · Sky &amp; Co</title>", `og:site_name" content="Sky &amp; Co"`, "<bdi>Sky &amp; Co</bdi></a>")
	f.expect("/method", http.StatusOK, `"citation"><bdi>Sky &amp; Co`)
	serve(t, db, withFlags(true, false)).expect("/charts/exchange.svg", http.StatusNotFound)
}

func TestAnUnfeaturedServerIsCountedButNeverPutForward(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for _, accounts := range []int64{600, 900} {
			db.Visit(storetest.Described("loud.test", accounts))
			db.Visit(storetest.Described("plain.test", accounts/3))
		}
		db.Visit(stargazer.Report{Host: "other-name.test", Outcome: stargazer.PointsElsewhere, PointsTo: "loud.test"})
		f := serve(t, db)
		forward := []string{"/stargazing", "/stargazing?at=2030-01-08", "/changes", "/api/v1/changes", "/crawl", "/api/v1/servers?sort=accounts&limit=1"}
		for _, undo := range []bool{false, true} {
			changed, err := db.Unfeature(t.Context(), "other-name.test", undo)
			db.Must(err)
			expect.Equal(t, "whether it changed", changed, true)
			for _, path := range forward {
				expect.Equal(t, path+" names it", strings.Contains(f.expect(path, http.StatusOK), "loud.test"), undo)
			}
			f.expect("/api/v1/stats", http.StatusOK, `"accounts":1200`)
			f.expect("/changes", http.StatusOK, "makes up much of")
			f.expect("/servers/loud.test", http.StatusOK, "900")
			f.expect("/export/hosts.json", http.StatusOK, `["loud.test","plain.test"]`)
		}
	})
}

func TestACursorWalksEachOrderOnce(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	for i, accounts := range []int64{50, 90_000_000, 70, 50, -1, 50} {
		db.Visit(storetest.Described(stargazer.Host(fmt.Sprintf("s%d.test", i)), accounts))
	}
	f := serve(t, db)
	for order, want := range map[string]string{"host": "012345", "accounts": "203541", "first_seen": "543210"} {
		var got string
		for cursor, more := "", true; more; more = cursor != "" {
			var hosts string
			hosts, cursor = f.hosts("limit=2&sort=" + order + "&cursor=" + cursor)
			got += strings.NewReplacer(".test", "", "s", "", " ", "").Replace(hosts)
		}
		expect.Equal(t, "by "+order, got, want)
	}
	f.expect("/api/v1/servers?sort=accounts&cursor=s0.test", http.StatusBadRequest, "same sort")
}

func TestTheShareOfGrowthIsOfTheServersThatWereReadAgain(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	silent := storetest.Described("late.test", 1500)
	silent.Description.Accounts = stargazer.Count{}
	for _, report := range []stargazer.Report{
		silent, storetest.Described("late.test", 1500),
		storetest.Described("a.test", 1000), storetest.Described("b.test", 2000), storetest.Described("c.test", 3000),
		storetest.Described("a.test", 1500), storetest.Described("b.test", 1600), storetest.Described("c.test", 2600), storetest.Described("once.test", 50_000),
	} {
		db.Visit(report)
	}
	f := serve(t, db)
	f.expect("/changes", http.StatusOK, "<strong>fell by 300</strong> (5.0%)", "a.test</bdi></a>, offsets much of")
	f.expect("/changes?from="+string(stargazer.DayOf(db.Clock.Now())), http.StatusOK, "we found 1")
}
