package e2e

import (
	"cmp"
	"path/filepath"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestADatabaseOfPrivatePartnersDoesNotCrawlUnasked(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		for _, host := range []string{"early.test", "leaving.test", "seed.test"} {
			w.Handle(host, largeSite("The Harbour"))
		}
		s := w.counting("--publish-exchange=false")
		s.reportAccount("a")
		s.until("the partner's visit", func() bool { return len(s.logged("outcome=described")) > 0 })
		w.run("forget", "leaving.test").succeeds()
		s.stop()
		file := filepath.Join(t.TempDir(), "private.db")
		w.run("backup", file).succeeds()

		crawl := []string{"--crawl", "--publish-exchange=false", "--seed", "leaving.test", "--seed", "seed.test"}
		refused := w.run(w.serveArgs(crawl...)...)
		expect.Equal(t, "the exit code", refused.wait(), 2)
		expect.Contains(t, "the answer", refused.output(), "--publish-exchange, which also publishes the exchange of past days", "a new --data", "stargazer forget --from")

		w.env = append(w.env, "STARGAZER_DATA="+filepath.Join(t.TempDir(), "crawl"), "STARGAZER_DATABASE_URL=")
		expect.Contains(t, "the answer", w.run("forget", "--from", cmp.Or(w.databaseURL, w.data)).succeeds().output(), "removals carried over", ": 1")
		s = w.serve(crawl...)
		s.await("seed.test", stargazer.Up)
		s.showsOnlyOptOut("leaving.test")
		expect.Equal(t, "visits to the removed server", w.visits("leaving.test"), 0)

		refused = w.run("restore", file)
		expect.Equal(t, "the exit code of the restore", refused.wait(), 2)
		expect.Contains(t, "the answer", refused.output(), "nothing was changed", "--publish-exchange", "stargazer forget --from")
		expect.Equal(t, "the partner's status", s.server("early.test").Status, "")
	})
}
