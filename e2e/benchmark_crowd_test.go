package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/internal/peak"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// reader is one client, as a reverse proxy on loopback would name it.
type reader struct {
	*http.Client
	address string
}

func newReader(n int) reader {
	return reader{&http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}, fmt.Sprintf("192.0.2.%d", n%256)}
}

// ask returns the answer, still encoded, or nil.
func (r reader) ask(ctx context.Context, method, url, body, encoding string) *http.Response {
	request, _ := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	request.Header = http.Header{"Accept-Encoding": {encoding}, "X-Forwarded-For": {r.address}, "Content-Type": {"application/activity+json"}}
	answer, _ := r.Do(request)
	return answer
}

func (r reader) succeeds(ctx context.Context, method, url, body string) bool {
	answer := r.ask(ctx, method, url, body, "gzip")
	if answer == nil {
		return false
	}
	defer answer.Body.Close()
	_, err := io.Copy(io.Discard, answer.Body)
	return err == nil && traffic.Accepted(answer.StatusCode)
}

// crowd keeps that many connections busy until stop, which returns their successes a second.
func crowd(b *testing.B, connections, clients int, url func(request int64) string) (stop func() float64) {
	ctx, cancel := context.WithCancel(b.Context())
	var asked, served atomic.Int64
	var readers sync.WaitGroup
	start := time.Now()
	for i := range connections {
		readers.Go(func() {
			r := newReader(1 + i%clients)
			defer r.CloseIdleConnections()
			for ctx.Err() == nil {
				if r.succeeds(ctx, http.MethodGet, url(asked.Add(1)), "") {
					served.Add(1)
				}
			}
		})
	}
	return func() float64 {
		rate := float64(served.Load()) / time.Since(start).Seconds()
		cancel()
		readers.Wait()
		return rate
	}
}

// BenchmarkCrowd measures the built program under many readers. Run it with -benchtime 1x.
func BenchmarkCrowd(b *testing.B) {
	for _, engine := range storetest.Engines {
		b.Run(engine.Name, func(b *testing.B) {
			w, _ := filled(b, engine, 30_000)
			inbox := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusAccepted) }))
			defer inbox.Close()
			s := w.counting("--crawl", "--pace", "1m", "--revisit", "168h", "--tap-listen", "127.0.0.1:0", "--tap-upstream", inbox.URL)
			s.url = s.urlOf("public")
			for b.Loop() {
				table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
				measureThroughput(b, table, s)
				measureBystanders(b, table, s)
				expect.NoError(b, table.Flush())
			}
		})
	}
}

func compressedAnswer(b *testing.B, url string) (contentType string, body []byte) {
	answer := newReader(0).ask(b.Context(), http.MethodGet, url, "", "gzip")
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	expect.NoError(b, err)
	return answer.Header.Get("Content-Type"), body
}

func measureThroughput(b *testing.B, out io.Writer, s *service) {
	fmt.Fprintln(out, "64 readers of\ta second\tbare handler\tshare")
	for _, path := range []string{"/stargazing", "/servers/s1.test", "/api/v1/stats"} {
		contentType, body := compressedAnswer(b, s.url+path)
		bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			w.Header().Set("Content-Length", fmt.Sprint(len(body)))
			_, _ = w.Write(body)
		}))
		var rates [2]float64
		const rounds = 3
		for i := range 2 * rounds { // by turns, so that both meet the same machine
			stop := crowd(b, 64, 64, func(int64) string { return []string{s.url, bare.URL}[i%2] + path })
			time.Sleep(time.Second)
			rates[i%2] += stop() / rounds
		}
		bare.Close()
		fmt.Fprintf(out, "%s\t%.0f\t%.0f\t%.0f%%\n", path, rates[0], rates[1], 100*rates[0]/rates[1])
	}
}

func measureBystanders(b *testing.B, out io.Writer, s *service) {
	day := func(n int64) string { return string(stargazer.DayOf(time.Now()).Plus(-1 - int(n%300))) }
	walk := func(connections, clients int, url func(int64) string) func() func() float64 {
		return func() func() float64 { return crowd(b, connections, clients, url) }
	}
	tap := s.urlOf("tap")
	fmt.Fprintln(out, "beside\tanother client asks for\tserved\tmedian\tp95 of the tap\tpeak memory")
	for _, load := range []struct {
		name, path string
		start      func() (stop func() float64)
	}{
		{"nobody", "/stargazing", walk(0, 1, nil)},
		{"200 readers of the front page", "/stargazing", walk(200, 200, func(int64) string { return s.url + "/stargazing" })},
		{"200 readers who search", "/stargazing", walk(200, 200, func(n int64) string { return fmt.Sprint(s.url, "/servers?q=", n) })},
		{"10 connections on past dates", "/servers?at=DAY", walk(10, 1, func(n int64) string { return s.url + "/stargazing?at=" + day(n) })},
		{"50 connections on /exchange?day=", "/stargazing", walk(50, 1, func(n int64) string { return s.url + "/exchange?day=" + day(n%3*n) })},
		{"6 exports that are not read", "/export/servers.csv", func() func() float64 {
			ctx, cancel := context.WithCancel(b.Context())
			for range 6 {
				go newReader(1).ask(ctx, http.MethodGet, s.url+"/export/snapshots.jsonl", "", "identity")
			}
			return func() float64 { cancel(); return 0 }
		}},
	} {
		stop, other, served, memory := load.start(), newReader(0), 0, 0.0
		var times []time.Duration
		const tries = 18
		for n := range int64(tries) {
			time.Sleep(50 * time.Millisecond)
			start := time.Now()
			if other.succeeds(b.Context(), http.MethodGet, s.url+strings.Replace(load.path, "DAY", day(299-n), 1), "") {
				served++
			}
			times, memory = append(times, time.Since(start)), max(memory, peak.ResidentMiB(s.cmd.Process.Pid))
		}
		slices.Sort(times)
		delivery := p95(100, func(int) time.Duration {
			time.Sleep(10 * time.Millisecond)
			start := time.Now()
			if !other.succeeds(b.Context(), http.MethodPost, tap+"/inbox", `{"type": "Like", "actor": "https://s1.test/users/a"}`) {
				b.Error("a delivery failed")
			}
			return time.Since(start)
		})
		stop()
		fmt.Fprintf(out, "%s\t%s\t%d of %d\t%s\t%s\t%.0f MiB\n", load.name, load.path, served, tries, times[tries/2].Round(100*time.Microsecond), delivery, memory)
	}
}
