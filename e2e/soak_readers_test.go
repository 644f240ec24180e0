package e2e

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

var readersPaths = []string{
	"/stargazing", "/servers?q=s1", "/api/v1/servers?limit=500", "/api/v1/stats", "/api/v1/servers/s1.test/history",
	"/servers/s2.test", "/export/servers.csv", "/export/snapshots.jsonl",
}

// askAndNeverRead leaves an answer stuck in the server, if it outgrows the kernel's buffers.
func (s *service) askAndNeverRead(url, path string) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(url, "http://"))
	expect.NoError(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: observatory.test\r\n\r\n", path)
	expect.NoError(s.t, err)
}

// readWithoutPause reads until the context ends, and counts the pages that it got.
func readWithoutPause(ctx context.Context, url string, first int, pages *atomic.Int64) {
	for i := first; ctx.Err() == nil; i++ {
		request, _ := http.NewRequestWithContext(ctx, http.MethodGet, url+readersPaths[i%len(readersPaths)], nil)
		if response, err := client.Do(request); err == nil {
			if _, err := io.Copy(io.Discard, response.Body); err == nil && response.StatusCode == http.StatusOK {
				pages.Add(1)
			}
			_ = response.Body.Close()
		}
	}
}

// This test is not parallel with the others, because its readers take all the
// CPU that there is.
func TestSlowAndNumerousReadersStallNeitherTheCrawlNorTheTap(t *testing.T) {
	const partner, rounds, stuckExporters, stuckReaders, busyReaders = "north.test", 5, 2, 100, 50
	onEachEngine(t, func(t *testing.T, w *world) {
		db := storetest.Engine{Config: func(testing.TB) store.Config { return store.Config{Dir: w.data, URL: w.databaseURL} }}.Open(t)
		db.Clock.Set(time.Now())
		db.Fill(1200) // its snapshots are more than a socket holds
		w.Handle(partner, largeSite("The North"))
		s := w.counting("--tap-listen", "127.0.0.1:0", "--tap-upstream", accepting(t), "--revisit", "100ms")
		public, tap, delivered := s.urlOf("public"), s.urlOf("tap"), 0
		work := func() (took, slowest time.Duration) {
			began := time.Now()
			for range rounds {
				visits, sent := w.visits(partner), time.Now()
				expect.Equal(t, "the tap's answer", statusOf(client, claimed(t, tap+"/inbox", "https://"+partner+"/users/ann")), http.StatusAccepted)
				slowest = max(slowest, time.Since(sent))
				s.until("a visit", func() bool { return w.visits(partner) > visits })
			}
			delivered += rounds
			s.today(delivered)
			return time.Since(began).Round(time.Millisecond), slowest.Round(time.Millisecond)
		}
		took, slowest := work()
		t.Logf("alone: %d visits in %s, slowest delivery %s", rounds, took, slowest)

		var downloads []io.Reader
		for client := range 2 * stuckExporters {
			download := newReader(client%stuckExporters).ask(t.Context(), http.MethodGet, public+"/export/snapshots.jsonl", "", "identity")
			defer download.Body.Close()
			downloads = append(downloads, download.Body)
		}
		for range stuckReaders {
			s.askAndNeverRead(public, "/api/v1/servers?limit=500")
		}
		var pages atomic.Int64
		var readers sync.WaitGroup
		defer readers.Wait()
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		for i := range busyReaders {
			readers.Go(func() { readWithoutPause(ctx, public, i, &pages) })
		}
		s.until("the busy readers' first pages", func() bool { return pages.Load() >= busyReaders })
		took, slowest = work()
		t.Logf("beside %d stuck and %d busy readers, who got %d pages: %d visits in %s, slowest delivery %s",
			stuckReaders, busyReaders, pages.Load(), rounds, took, slowest)
		stop()
		_, err := io.Copy(io.Discard, downloads[0])
		expect.NoError(t, err) // so all was done while the stuck exports held their places
	})
}
