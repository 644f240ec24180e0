package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
	"time"

	"github.com/go-chi/chi/v5"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/peak"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/export"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
	"example.org/stargazer/web"
)

// filled returns a world with a year of made-up history, and a day of exchange
// with 5,000 partners.
func filled(b *testing.B, engine storetest.Engine, servers int) (*world, *storetest.DB) {
	w := newWorld(b, engine)
	db := w.database()
	db.Clock.Set(time.Now().Add(-6 * time.Hour))
	db.Fill(servers)
	today := stargazer.DayOf(time.Now())
	tally := traffic.Tally{Day: today.Plus(-1), Traffic: map[stargazer.Host]*traffic.Traffic{}}
	for i := range int64(5000) {
		tally.Traffic[stargazer.Host(fmt.Sprintf("s%d.test", i+1))] = &traffic.Traffic{
			Received: stargazer.Counts[traffic.ActivityType]{"Create": 9000 - i, "Like": 20}, Sent: stargazer.Counts[traffic.ActivityType]{"Create": 50},
		}
	}
	_, err := db.AddExchange(b.Context(), tally)
	db.Must(err)
	db.Must(db.CloseDays(b.Context(), today))
	return w, db
}

// fetch returns how long a compressed answer took, and its size.
func fetch(b *testing.B, url string) (time.Duration, int64) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	expect.NoError(b, err)
	request.Header.Set("Accept-Encoding", "gzip")
	start := time.Now()
	answer, err := client.Do(request)
	expect.NoError(b, err)
	defer answer.Body.Close()
	size, err := io.Copy(io.Discard, answer.Body)
	// A made-up history need not look healthy.
	if expect.NoError(b, err); answer.StatusCode != http.StatusOK && !strings.HasSuffix(url, "/healthz") {
		b.Fatalf("%s gives %s", url, answer.Status)
	}
	return time.Since(start), size
}

func p95(samples int, take func(i int) time.Duration) time.Duration {
	times := make([]time.Duration, samples)
	for i := range times {
		times[i] = take(i)
	}
	slices.Sort(times)
	return times[(samples*95+99)/100-1].Round(100 * time.Microsecond)
}

// onEachSize runs a measurement once on each size and engine, and prints its table.
func onEachSize(b *testing.B, measure func(*testing.B, io.Writer, *world, *storetest.DB)) {
	for _, thousands := range []int{1, 30, 300} {
		for _, engine := range storetest.Engines {
			b.Run(fmt.Sprint(thousands, "k/", engine.Name), func(b *testing.B) {
				w, db := filled(b, engine, thousands*1000)
				_, err := build()
				expect.NoError(b, err)
				for b.Loop() {
					table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
					measure(b, table, w, db)
					expect.NoError(b, table.Flush())
				}
			})
		}
	}
}

// BenchmarkSite times every page, API route, export and command of the built program.
// The sizes are 1k, 30k and 300k servers. For one size and engine:
//
//	go test ./e2e -run '^$' -bench Site/30k/sqlite -benchtime 1x -timeout 1h
func BenchmarkSite(b *testing.B) {
	onEachSize(b, func(b *testing.B, out io.Writer, w *world, db *storetest.DB) {
		s := measureStart(b, out, w)
		measurePages(b, out, s, db)
		measurePast(b, out, s)
		s.stop()
		measureCommands(b, out, w)
	})
}

// BenchmarkIdleMemory takes over two minutes for each size and engine. Run it like BenchmarkSite.
func BenchmarkIdleMemory(b *testing.B) {
	onEachSize(b, func(b *testing.B, out io.Writer, w *world, _ *storetest.DB) {
		s := measureStart(b, out, w)
		for minute := 1; minute <= 2; minute++ {
			time.Sleep(62 * time.Second) // past a turn of the crawl and of upkeep
			fmt.Fprintf(out, "memory after idle minute %d\t%.0f MiB\n", minute, peak.ResidentMiB(s.cmd.Process.Pid))
		}
		s.stop()
	})
}

func measureStart(b *testing.B, out io.Writer, w *world) *service {
	start := time.Now()
	s := w.serve("--crawl", "--pace", "1m", "--revisit", "168h", "--admin-listen", "127.0.0.1:0")
	_, weight := fetch(b, s.url+"/stargazing")
	fmt.Fprintf(out, "start to first page\t%s\n", time.Since(start).Round(time.Millisecond))
	assets := regexp.MustCompile(`static/[^"#]+`).FindAllString(s.page("/stargazing"), -1)
	for _, asset := range slices.Compact(slices.Sorted(slices.Values(assets))) {
		if !strings.HasSuffix(asset, "preview.png") { // Only other servers fetch that, for a link's preview.
			_, size := fetch(b, s.url+"/"+asset)
			weight += size
		}
	}
	fmt.Fprintf(out, "front page with its files\t%d KiB\n", weight>>10)
	fmt.Fprintf(out, "memory after that\t%.0f MiB\n", peak.ResidentMiB(s.cmd.Process.Pid))
	return s
}

// timedPaths are the addresses that BenchmarkSite asks of each side.
var timedPaths = map[string][]string{
	"public": {
		"/stargazing", "/servers", "/servers?q=star+12", "/servers?software=mastodon&sort=posts&page=4", "/servers/s1.test",
		"/changes", "/api/v1/changes", "/api/v1/series", "/api/v1/series?software=mastodon", "/charts/accounts.svg", "/hosting", "/crawl",
		"/export/hosts.json", "/api/v1/servers?sort=monthly_active&behind=true", "/software?name=software1,software2,software4",
		"/software", "/software?name=mastodon", "/exchange", "/method", "/operators?host=s1.test", "/robots.txt", "/api/v1/", "/export/",
		"/api/v1/openapi.json", "/api/v1/servers?limit=500", "/api/v1/servers/s1.test", "/api/v1/servers/s1.test/history",
		"/api/v1/stats", "/api/v1/estimates", "/api/v1/software/mastodon", "/api/v1/exchange", "/export/datapackage.json",
	},
	"private": {"/stargazing", "/exchange", "/partners", "/api/v1/partners", "/api/v1/partners.csv", "/healthz", "/metrics"},
}

func TestTheBenchmarkTimesEveryRoute(t *testing.T) {
	t.Parallel()
	site, err := web.New(web.Config{Store: storetest.SQLite.Open(t).Store, PublishExchange: true})
	expect.NoError(t, err)
	router := site.Private().(chi.Routes)
	// Files are timed apart from the pages. The rest are other addresses of pages that are timed.
	timed := []string{"/static/{name}", "/export/{table}.{format}", "/", "/api/v1", "/export"}
	for _, path := range slices.Concat(timedPaths["public"], timedPaths["private"]) {
		path, _, _ = strings.Cut(path, "?")
		timed = append(timed, router.Find(chi.NewRouteContext(), http.MethodGet, path))
	}
	expect.NoError(t, chi.Walk(router, func(_, route string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		if !slices.Contains(timed, route) && !router.Match(chi.NewRouteContext(), http.MethodPost, route) {
			t.Errorf("timedPaths lacks %s", route)
		}
		return nil
	}))
}

func measurePages(b *testing.B, out io.Writer, s *service, db *storetest.DB) {
	changes := 0
	fmt.Fprintln(out, "address\tfirst\tusual, p95\tjust after a visit, p95")
	for _, side := range []string{"public", "private"} {
		base := s.urlOf(side)
		for _, path := range timedPaths[side] {
			get := func(int) time.Duration { took, _ := fetch(b, base+path); return took }
			first, usual := p95(1, get), p95(20, get)
			afterVisit := p95(20, func(int) time.Duration {
				changes++
				db.Visit(storetest.Described(stargazer.Host(fmt.Sprintf("new%d.test", changes)), 500))
				return get(0)
			})
			fmt.Fprintf(out, "%s %s\t%s\t%s\t%s\n", side, path, first, usual, afterVisit)
		}
	}
}

// measurePast asks for dates that nobody has asked for. One near the last is quicker than one far from it.
func measurePast(b *testing.B, out io.Writer, s *service) {
	fmt.Fprintln(out, "slowest of 5 new dates\ta day apart\ta week apart\ttwo months apart")
	for i, path := range []string{"/stargazing?", "/servers?", "/software?name=mastodon&", "/api/v1/stats?", "/servers/s1.test?"} {
		fmt.Fprint(out, path, "at=")
		for j, step := range []int{1, 7, 60} {
			get := func(steps int) time.Duration {
				at := stargazer.DayOf(time.Now()).Plus(-2 - steps*step).Start().Add(time.Duration(3*i+j) * time.Minute)
				took, _ := fetch(b, s.url+path+"at="+at.Format(time.RFC3339))
				return took
			}
			get(0)
			fmt.Fprint(out, "\t", p95(5, func(sample int) time.Duration { return get(sample + 1) }))
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintf(out, "memory after all those\t%.0f MiB\n", peak.ResidentMiB(s.cmd.Process.Pid))
}

func measureCommands(b *testing.B, out io.Writer, w *world) {
	fmt.Fprintln(out, "command\ttime\tCPU\tpeak memory")
	measure := func(args ...string) {
		binary, _ := build()
		cmd := exec.Command(binary, args...)
		var complaint strings.Builder
		cmd.Dir, cmd.Env, cmd.Stderr = w.home, append(slices.Clip(w.env), "STARGAZER_PUBLISH_EXCHANGE=true"), &complaint
		start := time.Now()
		expect.NoError(b, cmd.Start())
		memory := peak.Watch(cmd.Process.Pid)
		if err := cmd.Wait(); err != nil {
			b.Fatalf("%s: %v: %s", args, err, &complaint)
		}
		took, cpu := time.Since(start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
		fmt.Fprintf(out, "%s\t%s\t%s\t%.0f MiB\n", strings.Join(args, " "), took.Round(time.Millisecond), cpu.Round(time.Millisecond), memory.Stop())
	}
	for _, table := range (export.Edition{Exchange: true}).Tables() {
		for _, format := range export.Formats {
			measure("export", "--table", table.Name, "--format", format.Name)
		}
	}
	measure("doubt", "s2.test")
	measure("trust", "s2.test")
	measure("forget", "s3.test")
	if w.databaseURL == "" { // PostgreSQL has its own tools for backups.
		measure("backup", "copy.db")
		measure("restore", "copy.db")
	}
}
