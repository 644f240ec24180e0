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
	"strings"
	"testing"
	"time"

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
	must(t, err)
	must(t, counter.Count(t.Context(), 0, []exchange.Event{
		{Host: "awkward.test", Type: "Create", Actor: "https://awkward.test/a", Status: 202},
		{Host: "small.test", Type: "Like", Actor: "https://small.test/a", Status: 202},
		{Outbound: true, Host: "awkward.test", Type: "Follow", Status: 503, DurationMS: stargazer.CountOf(40)},
	}))
	db.Visit(stargazer.Report{Host: "down.test", Outcome: stargazer.Failed})
	db.Visit(stargazer.Report{Host: "gone.test", Outcome: stargazer.Ended})
	db.Visit(storetest.Described("small.test", 6))
	must(t, counter.Flush(t.Context()))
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
	must(d.t, os.WriteFile(filepath.Join(d.dir, name), []byte(content), 0o600))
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
	must(t, err)
	documented := regexp.MustCompile("(?s)```sql\n(.*?)```").FindStringSubmatch(string(manual))[1]
	timeFormat := regexp.MustCompile(`timestampformat = '.*?'`).Find(manual)
	types := map[string]string{"string": "VARCHAR", "integer": "BIGINT", "boolean": "BOOLEAN", "date": "DATE", "datetime": "TIMESTAMP WITH TIME ZONE"}

	onEachEngine(t, func(t *testing.T, w *world) {
		_, past := withPast(t, w)
		w.env = append(w.env, "STARGAZER_DATA_LICENSE=CC0-1.0")
		s, d := w.serve("--public-url", ""), duck{t, program, t.TempDir()}
		for at, counted := range map[stargazer.Day]string{"": "4,806,", past: "7,9805,"} {
			var described dataPackage
			must(t, json.Unmarshal([]byte(s.page("/export/datapackage.json?at="+string(at))), &described))
			same(t, "files", len(described.Resources), 9)
			contents := map[string]string{}
			for _, resource := range described.Resources {
				name, _, _ := strings.Cut(resource.Path, "?")
				table, body := strings.TrimSuffix(name, "."+resource.Format), s.page("/export/"+resource.Path)
				d.save(name, body)
				args := []string{"export", "--table", table, "--format", resource.Format, "--publish-exchange"}
				if at != "" {
					args = append(args, "--at", string(at))
				}
				same(t, "the command writes the bytes of "+resource.Path, w.run(args...).succeeds().stdout.String() == body, true)

				var wantTypes, values []string
				for _, field := range resource.Schema.Fields {
					kind, value := types[field.Type], `"`+field.Name+`"`
					switch {
					case resource.Format == "jsonl" && field.Name == "alias_of": // always null, so there is nothing to guess from
						kind = "JSON"
					case resource.Format == "jsonl" && field.Type == "datetime":
						kind = "TIMESTAMP"
					case resource.Format == "csv" && field.Name == "title":
						value = "ltrim(title, '''')"
					}
					if field.Type == "datetime" {
						value = "epoch_ms(" + value + ")"
					}
					wantTypes, values = append(wantTypes, field.Name+","+kind), append(values, value)
				}
				from := "'" + name + "'"
				if resource.Format == "jsonl" {
					from = fmt.Sprintf("read_json(%s, %s)", from, timeFormat)
				}
				same(t, "the types of "+resource.Path, d.ask("SELECT column_name, column_type FROM (DESCRIBE FROM "+from+")"), strings.Join(wantTypes, "\n"))
				key := strings.Join(resource.Schema.PrimaryKey, ", ")
				rows := d.ask(fmt.Sprintf("SELECT %s FROM %s; SELECT count(*) = count(DISTINCT (%s)) FROM %[2]s", strings.Join(values, ", "), from, key))
				if contents[table] == "" {
					contents[table] = rows
				}
				same(t, "the rows of "+resource.Path, rows, contents[table])
				same(t, "the key of "+resource.Path+" is unique", strings.HasSuffix(rows, "\ntrue"), true)
			}
			holds(t, "servers", contents["servers"], strings.ReplaceAll(awkwardTitle, `"`, `""`), "bare.test,up,NULL,")
			holds(t, "snapshots", contents["snapshots"], fmt.Sprintf("stale.test,%d,up,", past.Plus(-80).Start().Add(time.Minute).UnixMilli()))
			holds(t, "exchange", contents["exchange"], string(past)+",awkward.test,1,1,1,40,1,false,2,", string(past)+",others,1,0,0,NULL,1,true,2,")

			var stats struct {
				At                       time.Time
				Servers, Accounts, Posts int64
				MonthlyActive            int64 `json:"monthly_active"`
			}
			must(t, json.Unmarshal([]byte(s.page("/api/v1/stats?at="+string(at))), &stats))
			totals := fmt.Sprintf("%d,%d,%d,%d", stats.Servers, stats.Accounts, stats.MonthlyActive, stats.Posts)
			holds(t, "the API's totals", totals, counted)
			onPage := regexp.MustCompile(`(?s)id="totals-query">(.*?)</code>`).FindStringSubmatch(s.page("/method?at=" + string(at)))[1]
			inManual := strings.Replace(documented, "2026-12-31 23:59:59.999", stats.At.Format(time.DateTime+".000"), 1)
			for _, query := range []string{html.UnescapeString(onPage), inManual} {
				for _, format := range []string{"csv", "jsonl", "parquet"} {
					same(t, "the totals from "+format, d.ask(strings.Replace(query, "parquet", format, 1)), totals)
				}
			}
		}
		holds(t, "the metadata", d.ask("SELECT key, value FROM parquet_kv_metadata('servers.parquet')"), "license,CC0-1.0", "IP geolocation by DB-IP")
	})
}

func TestAnExportThatFailsSaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	for _, args := range [][]string{{"--table", "visits"}, {"--table", "exchange"}, {"--format", "xls"}, {"--at", "yesterday"}, {"--data", w.home}} {
		refused := w.run(append([]string{"export"}, args...)...)
		same(t, "the exit code of "+args[0], refused.wait(), 2)
		holds(t, "the error", refused.stderr.String(), args[0])
		same(t, "the output", refused.stdout.String(), "")
	}

	db, _ := withPast(t, w)
	binary, err := build()
	must(t, err)
	readOnly, err := os.Open(w.file("read-only", nil))
	must(t, err)
	defer readOnly.Close()
	unwritable := exec.Command(binary, "export")
	unwritable.Env, unwritable.Stdout = w.env, readOnly
	_ = unwritable.Run()
	same(t, "the exit code of a failed write", unwritable.ProcessState.ExitCode(), 1)

	db.Exec("ALTER TABLE snapshots RENAME TO lost")
	for _, format := range []string{"csv", "jsonl", "parquet"} {
		failed := w.run("export", "--table", "snapshots", "--format", format)
		same(t, "the exit code of a failed read", failed.wait(), 1)
		holds(t, "the output", failed.stdout.String(), "INCOMPLETE")
	}
}
