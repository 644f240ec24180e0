package e2e

import (
	"net/http"
	"sync"
	"testing"

	"example.org/stargazer/stargazer"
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
		holds(t, "what is published", s.published(), title)
		holds(t, "the database", w.stored(), title)

		holds(t, "the answer", w.run("forget", "https://Leaving.test/").succeeds().output(), host+" is erased")
		s.showsOnlyOptOut(host)
		lacks(t, "the database", w.stored(), title)
		holds(t, "what is published", s.published(), "The Harbour")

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
		same(t, "requests to the forgotten server", len(w.paths(host)), asked)
		s.showsOnlyOptOut(host)

		w.Handle(host, largeSite("The New Light"))
		holds(t, "the answer", w.run("forget", "--undo", host).succeeds().output(), host+" may be visited again")
		same(t, "the title", s.await(host, stargazer.Up).Title, "The New Light")
		lacks(t, "the database", w.stored(), title)

		again := w.run("forget", "--undo", host)
		same(t, "the exit code of a second undo", again.wait(), 1)
		holds(t, "the answer", again.output(), "was not forgotten")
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
		same(t, "requests", len(w.paths(host)), 1)
		lacks(t, "the database", w.stored(), title)
	})
}
