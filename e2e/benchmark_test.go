package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"
	"text/tabwriter"
	"time"

	"example.org/stargazer/internal/peak"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

// filled returns a world with a year of made-up history, and a day of exchange
// with 5,000 of its servers.
func filled(b *testing.B, engine storetest.Engine, servers int) (*world, *storetest.DB) {
	w := newWorld(b, engine)
	db := w.database()
	db.Clock.Set(time.Now().Add(-6 * time.Hour))
	db.Fill(servers)
	today := stargazer.DayOf(time.Now())
	tally := stargazer.Tally{Day: today.Plus(-1), Traffic: map[stargazer.Host]*stargazer.Traffic{}}
	for i := range int64(5000) {
		tally.Traffic[stargazer.Host(fmt.Sprintf("s%d.test", i+1))] = &stargazer.Traffic{
			Received: stargazer.Counts[stargazer.ActivityType]{"Create": 9000 - i, "Like": 20}, Sent: stargazer.Counts[stargazer.ActivityType]{"Create": 50},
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
	must(b, err)
	request.Header.Set("Accept-Encoding", "gzip")
	start := time.Now()
	answer, err := client.Do(request)
	must(b, err)
	defer answer.Body.Close()
	size, err := io.Copy(io.Discard, answer.Body)
	if must(b, err); answer.StatusCode != http.StatusOK {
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

// BenchmarkSite measures the built program over HTTP. Run it with -benchtime 1x.
func BenchmarkSite(b *testing.B) {
	for _, servers := range []int{30_000, 300_000} {
		for _, engine := range storetest.Engines {
			b.Run(fmt.Sprint(servers, "/", engine.Name), func(b *testing.B) {
				w, db := filled(b, engine, servers)
				_, err := build()
				must(b, err)
				for b.Loop() {
					table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
					s := measureStart(b, table, w)
					measurePages(b, table, s, db)
					s.stop()
					measureExports(b, table, w)
					must(b, table.Flush())
				}
			})
		}
	}
}

func measureStart(b *testing.B, out io.Writer, w *world) *service {
	start := time.Now()
	s := w.serve("--crawl", "--pace", "1m", "--revisit", "168h")
	_, weight := fetch(b, s.url+"/stargazing")
	fmt.Fprintf(out, "start to first page\t%s\n", time.Since(start).Round(time.Millisecond))
	assets := regexp.MustCompile(`static/[^"#]+`).FindAllString(s.page("/stargazing"), -1)
	for _, asset := range slices.Compact(slices.Sorted(slices.Values(assets))) {
		_, size := fetch(b, s.url+"/"+asset)
		weight += size
	}
	fmt.Fprintf(out, "front page with its files\t%d KiB\n", weight>>10)
	fmt.Fprintf(out, "memory after that\t%.0f MiB\n", peak.ResidentMiB(s.cmd.Process.Pid))
	for minute := 1; minute <= 2; minute++ {
		time.Sleep(62 * time.Second) // past a turn of the crawl and of upkeep
		fmt.Fprintf(out, "memory after idle minute %d\t%.0f MiB\n", minute, peak.ResidentMiB(s.cmd.Process.Pid))
	}
	return s
}

func measurePages(b *testing.B, out io.Writer, s *service, db *storetest.DB) {
	changes := 0
	fmt.Fprintln(out, "p95 of\tusual\teach just after a visit")
	for _, path := range []string{
		"/stargazing", "/servers", "/servers?q=star+12", "/servers?software=mastodon&sort=posts&page=40", "/servers/s1.test",
		"/exchange", "/method", "/operators?host=s1.test", "/api/v1/servers?limit=500", "/api/v1/stats", "/api/v1/exchange",
	} {
		usual := p95(60, func(int) time.Duration { took, _ := fetch(b, s.url+path); return took })
		afterVisit := p95(20, func(int) time.Duration {
			changes++
			db.Visit(storetest.Described(stargazer.Host(fmt.Sprintf("new%d.test", changes)), 500))
			took, _ := fetch(b, s.url+path)
			return took
		})
		fmt.Fprintf(out, "%s\t%s\t%s\n", path, usual, afterVisit)
	}
	for i, path := range []string{"/stargazing", "/servers", "/api/v1/stats", "/servers/s1.test"} {
		fmt.Fprintf(out, "%s, each at a new date\t%s\n", path, p95(20, func(sample int) time.Duration {
			took, _ := fetch(b, fmt.Sprint(s.url, path, "?at=", stargazer.DayOf(time.Now()).Plus(-2-sample*15-i)))
			return took
		}))
	}
	fmt.Fprintf(out, "memory after all those\t%.0f MiB\n", peak.ResidentMiB(s.cmd.Process.Pid))
}

func measureExports(b *testing.B, out io.Writer, w *world) {
	for _, export := range [][2]string{{"servers", "csv"}, {"servers", "jsonl"}, {"servers", "parquet"}, {"snapshots", "parquet"}, {"visits", "parquet"}, {"totals", "parquet"}} {
		binary, _ := build()
		cmd := exec.Command(binary, "export", "--table", export[0], "--format", export[1])
		cmd.Env = w.env
		start := time.Now()
		must(b, cmd.Start())
		memory := peak.Watch(cmd.Process.Pid)
		err := cmd.Wait()
		highest := memory.Stop()
		must(b, err)
		fmt.Fprintf(out, "export %s.%s\t%s\t%.0f MiB\n", export[0], export[1], time.Since(start).Round(time.Millisecond), highest)
	}
}
