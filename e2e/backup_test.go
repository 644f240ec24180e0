package e2e

import (
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func (s *service) reportAccount(actor string) {
	s.t.Helper()
	expect.Equal(s.t, "the answer", s.report(`{"direction": "in", "host": "early.test", "actor": "`+actor+`", "status": 202}`), http.StatusOK)
}

func TestBackupAndRestoreUnderTheRunningService(t *testing.T) {
	t.Parallel()
	onEachEngine(t, func(t *testing.T, w *world) {
		w.Handle("early.test", largeSite("The Harbour"))
		w.Handle("leaving.test", largeSite("The Lighthouse"))
		w.Handle("late.test", largeSite("The Pier"))
		w.Handle("last.test", largeSite("The Dunes"))
		s := w.counting("--crawl", "--seed", "early.test", "--seed", "leaving.test")
		s.await("early.test", stargazer.Up)
		s.await("leaving.test", stargazer.Up)
		s.reportAccount("a")
		s.reportAccount("b")
		file := filepath.Join(t.TempDir(), "backup.db")
		w.run("backup", file).succeeds()

		s.reportAccount("c")
		s.today(3)
		s.requestVisit("late.test")
		s.await("late.test", stargazer.Up)
		w.run("forget", "leaving.test").succeeds()

		answer := w.run("restore", file).succeeds().output()
		expect.Contains(t, "the answer", answer, "opt-outs kept from the database it replaced: 1")
		lacks(t, "the answer", answer, "pauses")
		s.until("the service to show the backup", func() bool { return s.stats().Servers == 1 })
		expect.Equal(t, "the title", s.server("early.test").Title, "The Harbour")
		s.showsOnlyOptOut("leaving.test")
		lacks(t, "the database", w.stored(), "The Lighthouse", "The Pier")

		// The digests are gone, so a returning account must not be added to the count.
		s.reportAccount("a")
		day := s.today(3)
		expect.Equal(t, "accounts", day.Accounts, 2)
		expect.Equal(t, "a lower bound", day.LowerBound, true)

		// The crawl goes on, and keeps the week of a server that the backup never knew.
		s.requestVisit("late.test")
		s.requestVisit("last.test")
		s.await("last.test", stargazer.Up)
		for _, host := range []string{"early.test", "leaving.test", "late.test"} {
			expect.Equal(t, "visits to "+host, w.visits(host), 1)
		}
	})
}

func (s *service) requestVisit(host string) {
	s.t.Helper()
	response, err := client.PostForm(s.url+"/visit-requests", url.Values{"host": {host}})
	expect.NoError(s.t, err)
	expect.NoError(s.t, response.Body.Close())
	expect.Equal(s.t, "the request for "+host+" is taken", response.StatusCode/100, 2)
}

func TestABackupMovesTheDataToPostgreSQL(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	target := storetest.Postgres.Config(t).URL
	w.Handle("early.test", largeSite("The Harbour"))
	w.Handle("late.test", largeSite("The Pier"))
	seeds := []string{"--crawl", "--seed", "early.test", "--seed", "leaving.test"}
	s := w.serve(seeds...)
	s.await("early.test", stargazer.Up)
	w.run("forget", "leaving.test").succeeds()
	census := s.page("/export/servers.csv")
	s.stop()
	file := filepath.Join(t.TempDir(), "move.db")
	w.run("backup", file).succeeds()

	w.env = append(w.env, "STARGAZER_DATA="+t.TempDir(), "STARGAZER_DATABASE_URL="+target)
	expect.Contains(t, "the answer", w.run("restore", file).succeeds().output(), "The crawl pauses for 1h")
	expect.Equal(t, "the census", w.run("export").succeeds().stdout.String(), census)

	lacks(t, "the answer", w.run("restore", file, "--no-visits-since").succeeds().output(), "pauses")
	s = w.serve(slices.Concat(seeds, []string{"--seed", "late.test"})...)
	s.await("late.test", stargazer.Up)
	s.showsOnlyOptOut("leaving.test")
	expect.Equal(t, "visits to the server that moved", w.visits("early.test"), 1)
}
