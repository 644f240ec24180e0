package e2e

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// holding keeps back a site's answer to one path until release is called.
func holding(t *testing.T, path string, site http.Handler) (handler http.Handler, release func()) {
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == path {
			<-released
		}
		site.ServeHTTP(w, r)
	}), release
}

func TestForgetAndUndoWhileTheServiceRuns(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		const host, title = "leaving.test", "The Lighthouse"
		w.Handle(host, largeSite(title))
		w.Handle("staying.test", largeSite("The Harbour", host))
		flags := []string{"--crawl", "--seed", host, "--seed", "staying.test", "--revisit", "200ms"}
		s := w.serve(flags...)
		s.await(host, stargazer.Up)
		s.await("staying.test", stargazer.Up)
		expect.Contains(t, "what is published", s.published(), title)
		expect.Contains(t, "the database", w.stored(), title)

		expect.Contains(t, "the answer", w.run("forget", "https://Leaving.test/").succeeds().output(), host+" is erased")
		s.showsOnlyOptOut(host)
		lacks(t, "the database", w.stored(), title)
		expect.Contains(t, "what is published", s.published(), "The Harbour")

		// Neither a restart, a seed nor a peer list brings it back.
		s.stop()
		s = w.serve(flags...)
		rounds := func(n int) {
			goal := w.visits("staying.test") + n
			s.until("visits to the other server", func() bool { return w.visits("staying.test") >= goal })
		}
		rounds(1)
		asked := len(w.paths(host))
		rounds(4)
		expect.Equal(t, "requests to the forgotten server", len(w.paths(host)), asked)
		s.showsOnlyOptOut(host)

		w.Handle(host, largeSite("The New Light"))
		expect.Contains(t, "the answer", w.run("forget", "--undo", host).succeeds().output(), host+" may be visited again")
		expect.Equal(t, "the title", s.await(host, stargazer.Up).Title, "The New Light")
		lacks(t, "the database", w.stored(), title)

		again := w.run("forget", "--undo", host)
		expect.Equal(t, "the exit code of a second undo", again.wait(), 1)
		expect.Contains(t, "the answer", again.output(), "was not forgotten")
	})
}

func TestForgetEndsAVisitUnderWay(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		const host, title = "leaving.test", "The Lighthouse"
		site, release := holding(t, stargazer.RobotsPath, largeSite(title))
		w.Handle(host, site)
		s := w.serve("--crawl", "--seed", host)
		s.until("the first request", func() bool { return w.visits(host) > 0 })
		w.run("forget", host).succeeds()
		release()
		s.until("the visit's end", func() bool { return len(s.logged("msg=visit ")) > 0 })
		s.showsOnlyOptOut(host)
		s.stop()
		expect.Equal(t, "requests", len(w.paths(host)), 1)
		lacks(t, "the database", w.stored(), title)
	})
}

func TestAKillDuringTheScrubDamagesNothingAndTheNextOneFinishesIt(t *testing.T) {
	t.Parallel()
	const servers, kills = 1500, 6
	w := newWorld(t, storetest.SQLite)
	db := storetest.Engine{Config: func(testing.TB) store.Config { return store.Config{Dir: w.data} }}.Open(t)
	db.Fill(servers)
	expect.NoError(t, db.Close())
	ask := func(query string) (answer string) {
		raw := db.Raw()
		defer raw.Close()
		expect.NoError(t, raw.QueryRowContext(t.Context(), query).Scan(&answer))
		return answer
	}
	removed := 0
	for interrupted := 0; interrupted < kills; {
		if removed++; removed > 200 {
			t.Fatalf("only %d kills came during a scrub", interrupted)
		}
		erasures := ask("SELECT erasures FROM state")
		forget := w.run("forget", fmt.Sprintf("s%d.test", 1000+removed))
		for deadline := time.Now().Add(patience); ask("SELECT erasures FROM state") == erasures && time.Now().Before(deadline); {
			runtime.Gosched()
		}
		time.Sleep(time.Duration(removed%kills) * 4 * time.Millisecond) // to meet the scrub at different points
		if forget.kill(); ask("SELECT erasures > scrubbed FROM state") == "1" {
			interrupted++
		}
		expect.Equal(t, "SQLite's check", ask("PRAGMA integrity_check"), "ok")
	}
	w.run("forget", "s1000.test").succeeds()
	stored := w.stored()
	for i := range removed + 1 {
		lacks(t, "the files", stored, fmt.Sprint("The place of star ", 1000+i))
	}
	expect.Contains(t, "the files", stored, "The place of star 1499")
	expect.Equal(t, "the servers that are left", strings.Count(w.run("export").succeeds().stdout.String(), ".test,up,"), servers-removed-1)
}
