package e2e

import (
	"strings"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestTimesInTheFutureHoldTheServiceUntilTheAdminRewinds(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		db := storetest.Engine{Config: func(testing.TB) store.Config { return store.Config{Dir: w.data, URL: w.databaseURL} }}.Open(t)
		db.Clock.Set(time.Now().AddDate(1, 0, 0))
		db.StartAsService()
		db.Visit(storetest.Described("early.test", 500))
		db.Visit(storetest.Described("early.test", 600))
		expect.NoError(t, db.Close())

		w.Handle("late.test", largeSite("The Pier"))
		s := w.counting("--crawl", "--seed", "late.test")
		private := service{process: s.process, url: s.urlOf("private")}
		_, health := private.get("/healthz")
		expect.Contains(t, "the health", health, "The clock is behind", "stargazer rewind")
		s.until("the notice", func() bool { return strings.Contains(private.page("/stargazing"), "stargazer rewind") })
		s.reportAccount("a")

		expect.Contains(t, "the answer", w.run("rewind").succeeds().output(), "The clock says", "snapshots:        2", "Nothing was changed")
		expect.Equal(t, "visits before the rewind", w.visits("late.test"), 0)
		w.run("rewind", "--yes").succeeds()
		s.await("late.test", stargazer.Up)
		s.today(1)
		expect.Equal(t, "the health", private.page("/healthz"), "ok\n")
		expect.Equal(t, "snapshots", strings.Count(s.page("/export/snapshots.csv"), "early.test,20"), 2)
		expect.Contains(t, "the answer", w.run("rewind", "--yes").succeeds().output(), "nothing to rewind")
	})
}
