package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// exportRow is a line of JSON Lines, with each value as it was written.
type exportRow map[string]json.RawMessage

func (r exportRow) text(name string) string { return strings.Trim(string(r[name]), `"`) }

func (f fixture) exportRows(table, at string) (rows []exportRow) {
	f.Helper()
	for line := range strings.Lines(f.expect("/export/"+table+".jsonl?at="+at, http.StatusOK)) {
		var row exportRow
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			f.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

// statsFigures is the whole of /api/v1/stats, or one of its groups.
type statsFigures struct {
	Name, Servers, Accounts, Posts      json.RawMessage
	MonthlyActive                       json.RawMessage `json:"monthly_active"`
	Basis                               map[string]exportRow
	Uncounted                           exportRow
	Software, Countries, CDNs, Networks []statsFigures
}

func (s statsFigures) asRow() exportRow {
	row := exportRow{"accounts": s.Accounts, "monthly_active": s.MonthlyActive, "posts": s.Posts}
	for figure, basis := range s.Basis {
		for name, value := range basis {
			row[strings.TrimPrefix(figure+"_"+name, "servers_")] = value
		}
	}
	for name, value := range s.Uncounted {
		row["uncounted_"+name] = value
	}
	if s.Name != nil {
		row["name"] = s.Name
	}
	return row
}

// totalsEqualStats compares the whole table with the API, from a day before the first visit to yesterday.
func totalsEqualStats(f fixture, first, today stargazer.Day) {
	f.Helper()
	rows := f.exportRows("totals", "")
	for day, begun := first, false; day < today; day = day.Plus(1) {
		var stats statsFigures
		if err := json.Unmarshal([]byte(f.expect("/api/v1/stats?at="+string(day), http.StatusOK)), &stats); err != nil {
			f.Fatal(err)
		}
		for _, n := range stats.Uncounted {
			begun = begun || string(n) != "0" || string(stats.Servers) != "0"
		}
		if !begun {
			continue
		}
		dimensions := []string{"all", "software", "country", "cdn", "network"}
		for d, groups := range [][]statsFigures{{stats}, stats.Software, stats.Countries, stats.CDNs, stats.Networks} {
			for i, group := range groups {
				key := fmt.Sprintln(day, dimensions[d], i+1)
				if len(rows) == 0 || fmt.Sprintln(rows[0].text("day"), rows[0].text("dimension"), rows[0].text("rank")) != key {
					f.Fatalf("the next row is not %s", key)
				}
				for name, want := range group.asRow() {
					if got := rows[0][name]; string(got) != string(want) {
						f.Fatalf("%s is %s, but %s in the API, in row %s", name, got, want, key)
					}
				}
				rows = rows[1:]
			}
		}
	}
	if len(rows) > 0 {
		f.Errorf("%d rows are left over, from %s", len(rows), rows[0]["day"])
	}
}

// eventfulPast visits a few servers for months, and lets everything happen to them that changes totals or masks.
func eventfulPast(db *storetest.DB) {
	random := rand.New(rand.NewPCG(3, 4))
	db.Visit(storetest.Described("stale.test", 700))
	reports := map[stargazer.Host]stargazer.Report{}
	for range 160 {
		host := stargazer.Host(fmt.Sprintf("s%d.test", random.IntN(20)))
		report := storetest.Described(host, []int64{5, 300, 400, 800}[random.IntN(4)])
		report.Description.Software = []string{"mastodon", "misskey", "one-persons-program", ""}[random.IntN(4)]
		report.Location.Country = []string{"DE", "JP", ""}[random.IntN(3)]
		switch event := random.IntN(20); event {
		case 0, 1, 2, 3:
			report = stargazer.Report{Host: host, Outcome: []stargazer.Outcome{stargazer.Failed, stargazer.Ended, stargazer.KeptOut, stargazer.BeyondReach}[event]}
		case 4:
			report = stargazer.Report{Host: host, Outcome: stargazer.PointsElsewhere, PointsTo: "s0.test"}
		case 5:
			report.Description.Accounts = stargazer.CountOf(90_000_000)
		case 6, 7:
			report.Location.CDN = "Edge"
		case 8:
			report.Description.MonthlyActive, report.Description.Posts = stargazer.Count{}, stargazer.Count{}
		case 9:
			report.NoHistory = host == "s1.test" || host == "s2.test"
		case 10, 11, 12, 13:
			if same, ok := reports[host]; ok {
				report = same
			}
		}
		reports[host] = report
		db.Visit(report)
	}
}

func TestADayOfTotalsEqualsTheStatsOfThatDay(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		first := stargazer.DayOf(db.Clock.Now())
		// These are read in the last moment of one day and the first of the next, and go stale likewise.
		for i, host := range []stargazer.Host{"late.test", "early.test"} {
			db.Clock.Set(first.Plus(1 + 2*i).Start().Add(time.Duration(i-1)*time.Millisecond - db.Schedule().Pace))
			db.Visit(storetest.Described(host, 200))
		}
		eventfulPast(db)
		db.Must(db.Forget(t.Context(), "s3.test"))
		totalsEqualStats(serve(t, db), first.Plus(-1), stargazer.DayOf(db.Clock.Now()))
	})
}

func TestTotalsBoundMadeUpSoftwareAsTheAPIDoes(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	db.Fill(stats.MaxGroups + 50)
	today := stargazer.DayOf(db.Clock.Now())
	db.Exec("DELETE FROM snapshots WHERE observed_at < (SELECT last_visit FROM servers WHERE host = snapshots.host)")
	db.Exec("UPDATE snapshots SET software = host, observed_at = $1", today.Plus(-2).Start().UnixMilli())
	f := serve(t, db)
	totalsEqualStats(f, today.Plus(-3), today)
	if got := strings.Count(f.expect("/export/totals.csv", http.StatusOK), ",software,"); got != 2*stats.MaxGroups {
		t.Errorf("two days have %d rows of software", got)
	}
}

func TestVisitsAreThoseThatThePastShows(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for host, outcomes := range map[stargazer.Host]string{
			"plain.test":    "failed described described beyond_reach failed gone described",
			"never.test":    "failed not_a_server",
			"hidden.test":   "described kept_out",
			"back.test":     "described kept_out failed described",
			"erased.test":   "described kept_out_by_name",
			"removed.test":  "described",
			"archiver.test": "described failed no_history no_history",
		} {
			for outcome := range strings.FieldsSeq(outcomes) {
				report := stargazer.Report{Host: host, Outcome: stargazer.Outcome(outcome)}
				if outcome == "described" || outcome == "no_history" {
					report = storetest.Described(host, 500)
				}
				report.NoHistory, report.Reason, report.Steps = outcome == "no_history", "A reason.", []stargazer.Step{{Path: "/robots.txt"}}
				db.Visit(report)
			}
		}
		db.Visit(storetest.Described("moved.test", 300))
		db.Visit(stargazer.Report{Host: "moved.test", Outcome: stargazer.PointsElsewhere, PointsTo: "plain.test"})
		db.Must(db.Forget(t.Context(), "removed.test"))
		f := serve(t, db)
		var got string
		for _, row := range f.exportRows("visits", "") {
			got += fmt.Sprintf("%s %s, ", strings.TrimSuffix(row.text("host"), ".test"), row.text("outcome"))
			f.expect("/api/v1/servers/"+row.text("host")+"?at="+row.text("ended_at"), http.StatusOK, `"last_visit":`+string(row["ended_at"]))
		}
		const want = "archiver described, back described, back described, moved described, " +
			"plain described, plain described, plain failed, plain gone, plain described, "
		if got != want {
			t.Errorf("the visits are %s", got)
		}
		f.lacks("/export/visits.csv", "A reason", "/robots.txt")
		db.Visit(stargazer.Report{Host: "plain.test", Outcome: stargazer.KeptOut})
		f.lacks("/export/visits.csv", "plain.test", "moved.test")
	})
}

func TestTimeAloneChangesAnExportAndItsTag(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		f := serve(t, db)
		db.Visit(storetest.Described("a.test", 500))
		read := db.Clock.Now()
		stale, midnight := read.Add(stargazer.FreshFor), stargazer.DayOf(read).Plus(1).Start()
		for _, change := range []struct {
			path string
			at   time.Time
		}{{"/export/totals.csv", midnight}, {"/export/servers.csv", stale}} {
			first := f.fetch(change.path)
			db.Clock.Set(change.at.Add(-time.Millisecond))
			if got := f.request(http.MethodGet, change.path, "If-None-Match", first.header.Get("ETag")); got.status != http.StatusNotModified || f.fetch(change.path).body != first.body {
				t.Errorf("%s changed early", change.path)
			}
			db.Clock.Set(change.at)
			if got := f.request(http.MethodGet, change.path, "If-None-Match", first.header.Get("ETag")); got.status != http.StatusOK || got.body == first.body {
				t.Errorf("%s did not change: status %d", change.path, got.status)
			}
		}
		for at, want := range map[string]string{"": "false", string(stargazer.DayOf(read)): "true"} {
			if got := f.exportRows("servers", at)[0].text("counted"); got != want {
				t.Errorf("counted is %s at %s", got, cmp.Or(at, "present"))
			}
		}
	})
}

func TestThePageAndTheTotalsGiveTheSameConcentration(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	f := serve(t, db)
	silent := storetest.Described("silent.test", 900)
	silent.Description.Software, silent.Description.MonthlyActive = "misskey", stargazer.Count{}
	db.Visit(silent)
	f.lacks("/hosting", "HHI", "NaN")
	for host, accounts := range map[stargazer.Host]int64{"a.test": 500, "b.test": 250, "c.test": 250, "idle.test": 1, "liar.test": 90_000_000} {
		db.Visit(storetest.Described(host, accounts))
	}
	db.Clock.Advance(24 * time.Hour)
	f.reads("/hosting", "concentration", "active accounts are on 1 of 4 servers", "1 server 100 50.0%", "(HHI) is 0.3750", "3 servers of equal size", "index is 1.04")
	var got string
	for _, row := range f.exportRows("totals", "")[:3] {
		got += fmt.Sprintln(row.text("name"), row.text("hhi"), row.text("shannon"))
	}
	if got != "null 0.37500000 1.03972077\nmastodon 0.37500000 1.03972077\nmisskey null null\n" {
		t.Errorf("the indexes are\n%s", got)
	}
}

func TestTheExchangeExportHasEveryKindOfFailure(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	b, f := countTraffic(t, db), serve(t, db)
	db.Visit(storetest.Described("large.test", 500))
	want := map[traffic.Failure]int{}
	for status := range 600 {
		if status == 0 || status >= 300 {
			b.count(sent("large.test", status, 1, 10))
			want[traffic.FailureOf(status)]++
		}
	}
	b.nextDay()
	row := f.exportRows("exchange", "")[0]
	for kind, n := range want {
		if got := row.text("failed_" + string(kind)); got != fmt.Sprint(n) {
			t.Errorf("%s is %q, want %d", kind, got, n)
		}
	}
}
