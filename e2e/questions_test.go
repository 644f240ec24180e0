package e2e

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"hash/crc32"
	"html"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

var (
	seriesEvery = flag.Int("series.every", 80, "load one in this many servers of the real series")
	seriesKeep  = flag.String("series.keep", "", "a file to back the loaded series up to")
)

// loadSeries describes the servers of the real series on its dates, moved so that the last is two days ago.
// Their names end in .test, and their hosting is made up. It returns the day that stands for a real date.
func loadSeries(t *testing.T, w *world) func(stargazer.Day) stargazer.Day {
	files, _ := filepath.Glob(filepath.Join(need.Samples(t), "population/series/*.tsv.gz"))
	dateOf := func(file string) stargazer.Day {
		return stargazer.Day(strings.TrimSuffix(filepath.Base(file), ".tsv.gz"))
	}
	shift := stargazer.DayOf(time.Now()).Since(dateOf(files[len(files)-1])) - 2
	db := storetest.Engine{Config: func(testing.TB) store.Config {
		return store.Config{Dir: w.data, Disposable: true, Schedule: stargazer.Schedule{Pace: time.Second, Revisit: 24 * time.Hour}}
	}}.Open(t)
	known := map[stargazer.Host]bool{}
	for _, file := range files {
		db.Clock.Set(dateOf(file).Plus(shift).Start())
		missing := maps.Clone(known)
		for _, row := range rowsOf(t, file) {
			if lot := crc32.ChecksumIEEE([]byte(row[0])); int(lot)%*seriesEvery == 0 {
				if report := reportOf(row, lot/1000); len(report.Host) < 60 {
					db.Visit(report)
					known[report.Host] = true
					delete(missing, report.Host)
				}
			}
		}
		for _, host := range slices.Sorted(maps.Keys(missing)) {
			db.Visit(stargazer.Report{Host: host, Outcome: stargazer.Unreachable})
		}
	}
	expect.NoError(t, db.Close())
	if *seriesKeep != "" {
		w.run("backup", *seriesKeep).succeeds()
	}
	return func(real stargazer.Day) stargazer.Day { return real.Plus(shift) }
}

func rowsOf(t *testing.T, file string) (rows [][]string) {
	packed, err := os.ReadFile(file)
	expect.NoError(t, err)
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	expect.NoError(t, err)
	text, err := io.ReadAll(unpacked)
	expect.NoError(t, err)
	for line := range strings.Lines(string(text)) {
		rows = append(rows, strings.Split(line, "\t"))
	}
	return rows[1:]
}

func reportOf(row []string, lot uint32) stargazer.Report {
	count := func(text string) stargazer.Count {
		n, err := strconv.ParseInt(text, 10, 64)
		return stargazer.Count{N: max(n, 0), Known: err == nil && n >= 0}
	}
	host, network := stargazer.Host(strings.ReplaceAll(row[0], ".", "-")+".test"), 400/(lot%400+1)
	report := stargazer.Report{
		Host: host, Outcome: stargazer.Described, OwnDomain: host,
		Description: stargazer.Description{Software: row[1], Version: row[6], Accounts: count(row[2]), MonthlyActive: count(row[3]), Posts: count(row[4])},
		Location:    stargazer.Location{Country: "DEUSFRJPFINLGBCA"[network%8*2:][:2], ASN: 64500 + network, Network: fmt.Sprint("Made-up Hosting ", network)},
	}
	if lot%7 == 0 {
		report.Location = stargazer.Location{CDN: "Cloudflare"}
	}
	return report
}

// reading is a page of the service, which a reader came to by clicking.
type reading struct {
	*service
	t       *testing.T
	address *url.URL
}

func (r reading) markup() string { return r.page(r.address.RequestURI()) }

var tags = regexp.MustCompile(`<[^>]*>`)

func wordsIn(markup string) string {
	markup = strings.NewReplacer("</th>", " ", "</td>", " ", "<span", " <span").Replace(markup)
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(markup, ""))), " ")
}

func (r reading) text() string { return wordsIn(r.markup()) }

// click follows the first link whose text holds some words.
func (r reading) click(words string) reading {
	r.t.Helper()
	for _, link := range regexp.MustCompile(`(?s)<a [^>]*?href="([^"]*)"[^>]*>(.*?)</a>`).FindAllStringSubmatch(r.markup(), -1) {
		if address, err := r.address.Parse(html.UnescapeString(link[1])); err == nil && strings.Contains(wordsIn(link[2]), words) {
			return reading{r.service, r.t, address}
		}
	}
	r.t.Fatalf("%s has no link with %q", r.address, words)
	return r
}

func TestAJournalistsQuestionsAreAnsweredInThreeClicksAsTheExportsDo(t *testing.T) {
	t.Parallel()
	w, d := newWorld(t, storetest.SQLite), duck{t, need.Program(t, "duckdb"), t.TempDir()}
	dayFor, today := loadSeries(t, w), stargazer.DayOf(time.Now())
	s := w.serve("--public-url", "")
	weekAfter := dayFor("2025-09-17").Plus(7) // Mastodon 4.4.4 is first seen on that date.
	for _, name := range []string{"servers", "snapshots", "totals", "servers-" + string(weekAfter)} {
		d.save(name+".parquet", s.page("/export/"+name+".parquet"))
	}
	number := func(text string) string {
		n, err := strconv.ParseInt(text, 10, 64)
		expect.NoError(t, err)
		return strings.Replace(humanize.Comma(n), "-", "−", 1)
	}
	front := reading{s, t, &url.URL{Path: "/stargazing"}}

	growth := strings.NewReplacer("2026-12-01", string(today.Plus(-30)), ";", "").Replace(documentedQuery(t, "Real growth"))
	grown, changes := number(d.ask("SELECT sum(grown) FROM ("+growth+")")), front.click("real change").text()
	host, own, _ := strings.Cut(d.ask(growth+" LIMIT 1"), ",")
	expect.Contains(t, "the front page", front.text(), grown+" real change in 30 days")
	expect.Contains(t, "the month's change", changes, " by "+strings.TrimPrefix(grown, "−")+" (")
	expect.Equal(t, host+" is named with "+own, regexp.MustCompile(host+` [^0-9+−]*\+?`+number(own)+` `).MatchString(changes), true)

	row := dayFor("2025-09-15").Start().Format("2 Jan 2006")
	for active := range strings.FieldsSeq(d.ask(fmt.Sprintf(`SELECT monthly_active FROM 'totals.parquet' WHERE day = '%s'
		AND dimension = 'software' AND name IN ('lemmy', 'piefed', 'mbin') ORDER BY list_position(['lemmy', 'piefed', 'mbin'], name)`, dayFor("2025-09-15")))) {
		row += " " + number(active)
	}
	expect.Contains(t, "three programs' growth", front.click("Software").click("Lemmy").text(), row)

	var hosts []string
	for line := range strings.Lines(d.ask(`SELECT network, count(*), sum(monthly_active) FROM 'servers.parquet' WHERE counted AND asn IS NOT NULL
		GROUP BY 1 ORDER BY 3 DESC, 2 DESC, 1 LIMIT 5`)) {
		fields := strings.Split(strings.TrimSpace(line), ",")
		hosts = append(hosts, fields[0]+" "+number(fields[1])+` \S+% `+number(fields[2])+` \S+% `)
	}
	expect.Equal(t, fmt.Sprint("the front page ranks ", hosts), len(hosts) == 5 && regexp.MustCompile(strings.Join(hosts, "")).MatchString(front.text()), true)

	d.save("mastodon.json", s.page("/api/v1/software/mastodon?at="+string(weekAfter)))
	share := d.ask(fmt.Sprintf(`SELECT printf('%%.1f%%%%', 100 * avg((r.behind IS NULL)::INT)) FROM 'servers-%s.parquet' s
		JOIN (SELECT unnest(releases, max_depth := 2) FROM 'mastodon.json') r USING (release) WHERE counted AND software = 'mastodon'`, weekAfter))
	expect.Contains(t, "the share that was up to date", front.click("Software").click("Mastodon").text(), weekAfter.Start().Format("2 Jan 2006 ")+share)
}
