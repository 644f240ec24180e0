package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store/storetest"
)

func running(host stargazer.Host, software, version string) stargazer.Report {
	report := storetest.Described(host, 100)
	report.Description.Software, report.Description.Version = software, version
	return report
}

func TestReleasesAreCountedSortedAndLinked(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for i, version := range []string{"4.4.10", "4.4.10", "4.4.10", "4.4.10", "4.4.10+glitch", "4.4.9", "4.5.0-rc.1", "4.40.0", "4.3.1", "odd"} {
			db.Visit(running(stargazer.Host(fmt.Sprintf("s%d.test", i)), "mastodon", version))
		}
		db.Visit(running("other.test", "a/b%41", "1.0"))
		db.Visit(running("percent.test", "b%41", "1.0"))
		f := serve(t, db)
		const page = "/software?name=mastodon"
		f.reads(page, "branches-title", "4.5 1 10.0% 20 10.0% 10.0% 4.4 6 60.0% 120 60.0%")
		f.reads(page, "releases-title", "4.4.10 5 50.0% 100 50.0% 50.0% 4.4.9 behind 1 ", "Unknown 1 10.0%")
		f.reads(page, "adoption", "88.9% of the 9 servers whose release we know", "Behind: 1 server")
		f.expect(page, http.StatusOK, `href="./servers?counted=true&amp;software=mastodon&amp;version=4.4.10"`, "The curves will be drawn",
			`href="./servers?behind=true&amp;counted=true&amp;software=mastodon"`)
		f.expect("/servers?version=4.4.9", http.StatusOK, "1 of 12 servers", "behind 4.4.10", `value="4.4.9"`)
		f.lacks("/servers?version=4.4.10", "tag behind")
		f.expect("/api/v1/software/Mastodon", http.StatusOK,
			`{"release":"4.4.9","branch":"4.4","servers":1,"monthly_active":20,"recent":{"estimate":0.1,"low":0.1,"high":0.1},"behind":"4.4.10"}`, `{"release":null,"branch":null,`)
		f.expect("/api/v1/software/a%2Fb%2541", http.StatusOK, `"name":"a/b%41"`)
		f.expect("/api/v1/software/b%2541", http.StatusOK, `"name":"b%41"`)
		f.expect("/api/v1/software/mastodon?at=2030-01-06", http.StatusNotFound)
		for query, want := range map[string]string{
			"version=4.4":                "s0.test s1.test s2.test s3.test s4.test s5.test",
			"version=v4.4.9":             "s5.test",
			"version=4.5.0-RC.1":         "s6.test",
			"behind=true":                "s5.test",
			"behind=false&version=4.4.9": "",
			"software=B%2541,+a/b%2541":  "other.test percent.test",
			"version=4.5.0":              "",
			"version=4.4.1":              "",
		} {
			if got, _ := f.hosts(query); got != want {
				t.Errorf("%s: %q, want %q", query, got, want)
			}
		}
		f.expect("/api/v1/servers?version=4.4.x", http.StatusBadRequest, "version: must be a release")
	})
}

func TestRecentSharesWaitForASample(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Fill(queue.LargeServers + 300)
	db.Exec("DELETE FROM snapshots")
	db.Exec("UPDATE servers SET version = '4.4.' || (revision % 20)")
	f := serve(t, db)
	f.expect("/api/v1/software/mastodon", http.StatusOK, `"recent":null`)
	f.lacks("/api/v1/software/mastodon", `"estimate"`)
	f.reads("/software?name=mastodon", "releases-title", "the sample is too small", "more, with fewer servers")

	db.Exec("UPDATE visits SET in_rotation = TRUE WHERE host IN (SELECT host FROM servers WHERE revision > $1)", queue.LargeServers+150)
	f = serve(t, db)
	f.reads("/software?name=mastodon", "releases-title", "50 read at random, which also stand for 50 others")
	f.expect("/software?name=mastodon", http.StatusOK, `class="quiet range"`)
	f.lacks("/api/v1/software/mastodon", `"recent":null`)
}

func TestAdoptionFollowsHistoryAndForgetsAtOnce(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for _, host := range []stargazer.Host{"a.test", "b.test", "moves.test"} {
			db.Visit(running(host, "mastodon", "4.4.3"))
		}
		db.Visit(storetest.Described("renamed.test", 50))
		db.Visit(running("a.test", "mastodon", "4.4.5"))
		const page, id = "/software?name=mastodon", "adoption-title"
		f := serve(t, db)
		f.reads(page, id, "so they lag", "4.4.5 4.4.3 Of servers 14 Jan 2030 25.0% 75.0% 4 13 Jan 2030 0.0% 100.0% 4")
		f.expect(page, http.StatusOK, `d="M0 1000L0 1000L154 1000`, `L1000 750"`)

		db.Visit(running("moves.test", "akkoma", "3.15.2"))
		successor := storetest.Described("new.test", 50)
		successor.Description.Software = "akkoma"
		db.Visit(successor) // Its alias is not saved again when so small a server keeps out.
		db.Visit(stargazer.Report{Host: "renamed.test", Outcome: stargazer.PointsElsewhere, PointsTo: "new.test"})
		fresh := serve(t, db)
		both := func(want string) {
			t.Helper()
			f.reads(page, id, want)
			fresh.reads(page, id, want)
		}
		both("14 Jan 2030 50.0% 50.0% 2 13 Jan 2030 0.0% 100.0% 4 ")
		f.reads(page+"&at=2030-01-10", id, "4.4.3 Of servers 10 Jan 2030 100.0% 4")
		db.Must(db.Forget(t.Context(), "moves.test"))
		both("13 Jan 2030 0.0% 100.0% 3 ")
		db.Visit(stargazer.Report{Host: "new.test", Outcome: stargazer.KeptOut}) // which hides its earlier name too
		both("13 Jan 2030 0.0% 100.0% 2 ")

		db.Clock.Advance(80 * 24 * time.Hour)
		db.Visit(running("a.test", "mastodon", "4.4.5"))
		f.reads(page+"&from=2030-01-01", id, "11 Apr 2030 100.0% 0.0% 1 4 Apr 2030 50.0% 50.0% 2")
	})
}

func TestServersAreFoundByRegistrationAndProtocol(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	open, asks := storetest.Described("open.test", 500), storetest.Described("asks.test", 500)
	open.Description.Registration, open.Description.Protocols = stargazer.OpenRegistration, "activitypub"
	asks.Description.Registration, asks.Description.Protocols = stargazer.ApprovalRegistration, "activitypub diaspora"
	db.Visit(open)
	db.Visit(asks)
	db.Visit(storetest.Described("unsaid.test", 500))
	f := serve(t, db)
	f.expect("/servers?registration=open", http.StatusOK, "2 of 3 servers", "servers/open.test", "servers/unsaid.test", `value="open" selected`)
	for _, query := range []string{"registration=open_or_approval", "open_registrations=true"} {
		f.expect("/servers?"+query, http.StatusOK, ">3 servers<", `value="open_or_approval" selected`)
	}
	for query, want := range map[string]string{
		"registration=approval": "asks.test", "registration=open": "open.test", "registration=closed": "", "open_registrations=true": "asks.test open.test unsaid.test",
		"protocol=ActivityPub": "asks.test open.test", "protocol=diaspora": "asks.test", "protocol=activity": "",
	} {
		if got, _ := f.hosts(query); got != want {
			t.Errorf("%s: %q, want %q", query, got, want)
		}
	}
	f.expect("/servers?registration=approval&protocol=diaspora&open_registrations=true", http.StatusOK,
		"1 of 3 servers", `value="approval" selected`, `value="diaspora" selected`)
	f.expect("/api/v1/servers?registration=maybe", http.StatusBadRequest, "registration: must be one of")
}

func TestTheAPIGivesNoEstimateFromASmallSample(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db)
	f.expect("/api/v1/estimates", http.StatusOK, `"servers":null,"counted":0,"sample":0,"unvisited":null,"software":null`)
	db.Visit(storetest.Described("a.test", 500))
	for _, sample := range []int64{50, 100} {
		db.Clock.Advance(24 * time.Hour)
		stratum := stats.Stratum{Undrawn: 10_000, Sample: sample, Servers: 20, Of: stargazer.Counts[string]{"mastodon": 20}}
		db.Must(db.SaveSurvey(t.Context(), stats.SurveyOf([]stats.Stratum{stratum}, db.Clock.Now())))
	}
	f.expect("/api/v1/estimates?at=2030-01-08", http.StatusOK, `"servers":null,"counted":1,"sample":50,"unvisited":10000,"software":null`)
	f.expect("/api/v1/estimates", http.StatusOK, `"servers":{"estimate":2001,"low":1331,"high":2895}`, `"software":[{"name":"mastodon","counted":1,"estimate":2001,`)
}

func TestTheNewestReleaseShowsWhileItStartsToSpread(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	for i := range 5 * (openRows + 1) {
		db.Visit(running(stargazer.Host(fmt.Sprintf("s%d.test", i)), "mastodon", fmt.Sprint("4.", i/5%7, ".", i/35)))
	}
	db.Visit(running("s64.test", "mastodon", "4.6.1"))
	f := serve(t, db)
	open, _, _ := strings.Cut(sectionOf(f.expect("/software?name=mastodon", http.StatusOK), "releases-title"), "<details>")
	expect.Contains(t, "the open table", open, ">4.6.1<")
	f.expect("/charts/adoption.svg?name=mastodon", http.StatusOK, ">4.6.1<")
	f.reads("/software?name=mastodon", "chart-up-to-date", "14 Jan 2030 ", "13 Jan 2030 23.1% 65")
}
