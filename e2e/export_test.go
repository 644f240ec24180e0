package e2e

import (
	"encoding/json"
	"fmt"
	"html"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/need"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

const awkwardTitle = `=مرحبا, "🌌" <b>`

// withPast gives a world a history with every kind of server that totals leave
// out, and returns a day on which the stale one still counted.
func withPast(t *testing.T, w *world) (*storetest.DB, stargazer.Day) {
	db := storetest.Engine{Config: func(testing.TB) store.Config { return store.Config{Dir: w.data, URL: w.databaseURL} }}.Open(t)
	today := stargazer.DayOf(time.Now())
	db.Clock.Set(today.Plus(-120).Start())
	db.Visit(storetest.Described("stale.test", 7000))
	db.Clock.Set(today.Plus(-40).Start())
	awkward, fronted := storetest.Described("awkward.test", 500), storetest.Described("fronted.test", 300)
	awkward.Description.Title, awkward.Description.PeerCount = awkwardTitle, stargazer.CountOf(12)
	fronted.Location.CDN, fronted.Description.Posts = "Edge", stargazer.Count{}
	for _, report := range []stargazer.Report{
		awkward, fronted, storetest.Described("liar.test", 90_000_000), storetest.Described("small.test", 5),
		storetest.Described("down.test", 900), storetest.Described("gone.test", 1100), {Host: "bare.test", Outcome: stargazer.Described},
	} {
		db.Visit(report)
	}
	counter, err := exchange.NewCounter(exchange.Config{Store: db.Store, Clock: db.Clock, Log: slog.Default(), KeyDir: t.TempDir()})
	expect.NoError(t, err)
	expect.NoError(t, counter.Count(t.Context(), 0, []exchange.Event{
		{Host: "awkward.test", Type: "Create", Actor: "https://awkward.test/a", Status: 202},
		{Host: "small.test", Type: "Like", Actor: "https://small.test/a", Status: 202},
		{Outbound: true, Host: "awkward.test", Type: "Follow", Status: 503, DurationMS: stargazer.CountOf(40)},
	}))
	db.Visit(stargazer.Report{Host: "down.test", Outcome: stargazer.Failed})
	db.Visit(stargazer.Report{Host: "gone.test", Outcome: stargazer.Ended})
	db.Visit(storetest.Described("small.test", 6))
	expect.NoError(t, counter.Flush(t.Context()))
	return db, today.Plus(-40)
}

// duck runs DuckDB in a folder: offline, and far from UTC.
type duck struct {
	t            *testing.T
	program, dir string
}

func (d duck) start(query string) *process {
	cmd := exec.Command(d.program, "-csv", "-noheader", "-c", "SET autoinstall_known_extensions = false; "+query)
	cmd.Dir, cmd.Env = d.dir, []string{"HOME=" + d.dir, "TZ=Pacific/Kiritimati"}
	return start(d.t, cmd)
}

func (d duck) ask(query string) string {
	d.t.Helper()
	return strings.TrimSpace(d.start(query).succeeds().stdout.String())
}

func (d duck) save(name, content string) {
	expect.NoError(d.t, os.WriteFile(filepath.Join(d.dir, name), []byte(content), 0o600))
}

// documentedQuery returns the first SQL under a heading of the manual.
func documentedQuery(t *testing.T, heading string) string {
	t.Helper()
	manual, err := os.ReadFile("../docs/api.md")
	expect.NoError(t, err)
	found := regexp.MustCompile("(?s)### " + heading + "\n[^#]*?```sql\n(.*?)```").FindSubmatch(manual)
	if found == nil {
		t.Fatalf("docs/api.md has no query under %q", heading)
	}
	return string(found[1])
}

type dataPackage struct {
	Resources []struct {
		Path, Format string
		Schema       struct {
			Fields     []struct{ Name, Type string }
			PrimaryKey []string
		}
	}
}

func TestDuckDBReadsEveryExportAndGetsTheTotals(t *testing.T) {
	t.Parallel()
	program := need.Program(t, "duckdb")
	manual, err := os.ReadFile("../docs/api.md")
	expect.NoError(t, err)
	timeFormat := regexp.MustCompile(`timestampformat = '.*?'`).Find(manual)
	types := map[string]string{"string": "VARCHAR", "integer": "BIGINT", "number": "DOUBLE", "boolean": "BOOLEAN", "date": "DATE", "datetime": "TIMESTAMP WITH TIME ZONE"}

	onEachEngine(t, func(t *testing.T, w *world) {
		_, past := withPast(t, w)
		w.env = append(w.env, "STARGAZER_DATA_LICENSE=CC0-1.0")
		s, d := w.serve("--public-url", ""), duck{t, program, t.TempDir()}
		for at, counted := range map[stargazer.Day]string{"": "4,806,", past: "7,9805,"} {
			var described dataPackage
			expect.NoError(t, json.Unmarshal([]byte(s.page("/export/datapackage.json?at="+string(at))), &described))
			expect.Equal(t, "files", len(described.Resources), 15)
			contents := map[string]string{}
			for i, resource := range described.Resources {
				if resource.Format == "Parquet" { // It is listed as a plain file, and must hold what the CSV does.
					expect.Equal(t, "the fields that are listed for "+resource.Path, len(resource.Schema.Fields), 0)
					resource.Format, resource.Schema = "parquet", described.Resources[i%5].Schema
				}
				name := strings.Replace(resource.Path, "-"+string(at), "", 1) // The manual's queries take names without a date.
				table, body := strings.TrimSuffix(name, "."+resource.Format), s.page("/export/"+resource.Path)
				d.save(name, body)
				args := []string{"export", "--table", table, "--format", resource.Format, "--publish-exchange"}
				if at != "" {
					args = append(args, "--at", string(at))
				}
				expect.Equal(t, "the command writes the bytes of "+resource.Path, w.run(args...).succeeds().stdout.String() == body, true)

				empty := strings.Fields(d.ask("SELECT column_name FROM (SUMMARIZE FROM '" + name + "') WHERE min IS NULL"))
				var wantTypes, values []string
				for _, field := range resource.Schema.Fields {
					kind, value := types[field.Type], `"`+field.Name+`"`
					switch {
					case resource.Format != "parquet" && slices.Contains(empty, field.Name): // there is nothing to guess from
						kind = map[string]string{"csv": "VARCHAR", "jsonl": "JSON"}[resource.Format]
						value = "NULL"
					case resource.Format == "jsonl" && field.Type == "datetime":
						kind = "TIMESTAMP"
					case resource.Format == "csv" && field.Name == "title":
						value = "ltrim(title, '''')"
					}
					if field.Type == "datetime" && value != "NULL" {
						value = "epoch_ms(" + value + ")"
					}
					wantTypes, values = append(wantTypes, field.Name+","+kind), append(values, value)
				}
				from := "'" + name + "'"
				if resource.Format == "jsonl" {
					from = fmt.Sprintf("read_json(%s, %s)", from, timeFormat)
				}
				expect.Equal(t, "the types of "+resource.Path, d.ask("SELECT column_name, column_type FROM (DESCRIBE FROM "+from+")"), strings.Join(wantTypes, "\n"))
				key := strings.Join(resource.Schema.PrimaryKey, ", ")
				rows := d.ask(fmt.Sprintf("SELECT %s FROM %s; SELECT count(*) = count(DISTINCT (%s)) FROM %[2]s", strings.Join(values, ", "), from, key))
				if contents[table] == "" {
					contents[table] = rows
				}
				expect.Equal(t, "the rows of "+resource.Path, rows, contents[table])
				expect.Equal(t, "the key of "+resource.Path+" is unique", strings.HasSuffix(rows, "\ntrue"), true)
			}
			expect.Contains(t, "servers", contents["servers"], strings.ReplaceAll(awkwardTitle, `"`, `""`), "bare.test,up,NULL,")
			expect.Contains(t, "snapshots", contents["snapshots"], fmt.Sprintf("stale.test,%d,up,", past.Plus(-80).Start().Add(time.Minute).UnixMilli()))
			expect.Contains(t, "exchange", contents["exchange"], string(past)+",awkward.test,1,1,1,40,1,false,2,", string(past)+",others,1,0,0,NULL,1,true,2,")
			expect.Contains(t, "visits", contents["visits"], fmt.Sprintf("stale.test,%d,described", past.Plus(-80).Start().Add(time.Minute).UnixMilli()))
			expect.Contains(t, "totals", contents["totals"], string(past)+",all,NULL,1,7,", string(past)+",cdn,Edge,1,1,")
			expect.Equal(t, "the day's types", d.ask(documentedQuery(t, "Types of activity")), fmt.Sprintf("%s,Create,1\n%[1]s,Like,1", past))

			var stats struct {
				Servers, Accounts, Posts int64
				MonthlyActive            int64 `json:"monthly_active"`
			}
			expect.NoError(t, json.Unmarshal([]byte(s.page("/api/v1/stats?at="+string(at))), &stats))
			totals := fmt.Sprintf("%d,%d,%d,%d", stats.Servers, stats.Accounts, stats.MonthlyActive, stats.Posts)
			expect.Contains(t, "the API's totals", totals, counted)
			onPage := regexp.MustCompile(`(?s)id="totals-query">(.*?)</code>`).FindStringSubmatch(s.page("/method?at=" + string(at)))[1]
			queries := []string{documentedQuery(t, "The totals")}
			if at != "" { // The page is always of a past date.
				expect.Contains(t, "the page's query", onPage, "servers-"+string(at)+".parquet")
				queries = append(queries, strings.Replace(html.UnescapeString(onPage), "-"+string(at), "", 1))
			}
			for _, query := range queries {
				for _, format := range []string{"csv", "jsonl", "parquet"} {
					expect.Equal(t, "the totals from "+format, d.ask(strings.Replace(query, "parquet", format, 1)), totals)
				}
			}
		}
		expect.Contains(t, "the metadata", d.ask("SELECT key, value FROM parquet_kv_metadata('servers.parquet')"), "license,CC0-1.0", "IP geolocation by DB-IP")
	})
}

func TestDuckDBGetsAdoptionSurvivalAndConcentrationFromTheExports(t *testing.T) {
	t.Parallel()
	d, w := duck{t, need.Program(t, "duckdb"), t.TempDir()}, newWorld(t, storetest.SQLite)
	db := storetest.Engine{Config: func(testing.TB) store.Config { return store.Config{Dir: w.data} }}.Open(t)
	first := stargazer.DayOf(time.Now()).Plus(-200)
	// Each server is visited every eight days for as long as it has a letter: o for the
	// old release, n for the new one, m for other software, and x for a failure.
	servers := []struct {
		host     stargazer.Host
		accounts int64
		visits   string
	}{
		{"steady.test", 500, "onnnnnnnnnnnnnnn"}, // it still counts at the end only because visits renew its reading
		{"stale.test", 250, "oo"},
		{"outage.test", 125, "oxnxx"},
		{"early.test", 100, "oxxx"},
		{"doubtful.test", 25, "mmmmx"},
		{"liar.test", 90_000_000, "n"},
	}
	for turn := range len(servers[0].visits) {
		for i, server := range servers {
			if turn >= len(server.visits) {
				continue
			}
			report := storetest.Described(server.host, server.accounts)
			switch server.visits[turn] {
			case 'n':
				report.Description.Version = "4.4.10+glitch"
			case 'm':
				report.Description.Software = "misskey"
			case 'x':
				report = stargazer.Report{Host: server.host, Outcome: stargazer.Failed}
			}
			db.Clock.Set(first.Plus(8 * turn).Start().Add(time.Duration(i) * time.Hour))
			db.Visit(report)
		}
	}
	for _, table := range []string{"servers", "snapshots", "visits", "totals"} {
		d.save(table+".parquet", w.run("export", "--table", table, "--format", "parquet", "--at", string(first.Plus(120))).succeeds().stdout.String())
	}

	adoption := d.ask(documentedQuery(t, "An adoption curve")) + "\n"
	for day, want := range map[int]string{
		0: "4.4.3,4,1.0 ", 7: "4.4.3,4,1.0 ", 8: "4.4.10,1,0.5 4.4.3,1,0.5 ", 16: "4.4.10,2,0.667 4.4.3,1,0.333 ",
		97: "4.4.10,1,0.5 4.4.3,1,0.5 ", 98: "4.4.10,1,1.0 ", 120: "4.4.10,1,1.0 ", 121: "",
	} {
		var got string
		for line := range strings.Lines(adoption) {
			if row, ok := strings.CutPrefix(line, string(first.Plus(day))+","); ok {
				got += strings.TrimSpace(row) + " "
			}
		}
		expect.Equal(t, fmt.Sprint("adoption on day ", day), got, want)
	}

	// One of five is lost after 8 days, and one of the three that were watched for so long after 24.
	expect.Equal(t, "survival", d.ask(documentedQuery(t, "A survival curve")), "0,6,0,1.0\n8,5,1,0.8\n24,3,1,0.533\n32,2,0,0.533\n120,1,0,0.533")

	// On the first day the shares are 0.5, 0.25, 0.125, 0.1 and 0.025.
	d.save("servers.parquet", w.run("export", "--format", "parquet", "--at", string(first)).succeeds().stdout.String())
	const indexes = "0.33875,1.27555787"
	expect.Equal(t, "the indexes", d.ask(documentedQuery(t, "Concentration")), indexes)
	expect.Equal(t, "the indexes in totals", d.ask("SELECT hhi, shannon FROM 'totals.parquet' LIMIT 1"), indexes)
}

func TestAnExportThatFailsSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	for _, args := range [][]string{{"--table", "people"}, {"--table", "exchange"}, {"--format", "xls"}, {"--at", "yesterday"}, {"--data", w.home}} {
		refused := w.run(append([]string{"export"}, args...)...)
		expect.Equal(t, "the exit code of "+args[0], refused.wait(), 2)
		expect.Contains(t, "the error", refused.stderr.String(), args[0])
		expect.Equal(t, "the output", refused.stdout.String(), "")
	}

	db, _ := withPast(t, w)
	binary, err := build()
	expect.NoError(t, err)
	readOnly, err := os.Open(w.file("read-only", nil))
	expect.NoError(t, err)
	defer readOnly.Close()
	unwritable := exec.Command(binary, "export")
	unwritable.Env, unwritable.Stdout = w.env, readOnly
	_ = unwritable.Run()
	expect.Equal(t, "the exit code of a failed write", unwritable.ProcessState.ExitCode(), 1)

	db.Exec("ALTER TABLE snapshots RENAME TO lost")
	for _, format := range []string{"csv", "jsonl", "parquet"} {
		failed := w.run("export", "--table", "snapshots", "--format", format)
		expect.Equal(t, "the exit code of a failed read", failed.wait(), 1)
		expect.Contains(t, "the output", failed.stdout.String(), "INCOMPLETE")
	}
}
