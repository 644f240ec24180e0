package e2e

import (
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestTheAdminNamesTheSiteAndKeepsAServerOffItsFrontPage(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	db := w.database()
	db.Clock.Set(time.Now().Add(-time.Hour))
	db.Visit(storetest.Described("loud.test", 900))
	s := w.serve("--public-url", "", "--site-name", "Night Watch")
	expect.Contains(t, "the front page", s.page("/stargazing"), "loud.test", "Night Watch")
	expect.Contains(t, "the answer", w.run("unfeature", "https://Loud.test/", "later.test").succeeds().output(), "loud.test stays counted", "later.test is not listed")
	lacks(t, "the front page", s.page("/stargazing"), "loud.test")
	expect.Equal(t, "the server", s.server("loud.test").Status, stargazer.Up)
	w.run("unfeature", "--undo", "loud.test").succeeds()
	expect.Contains(t, "the front page", s.page("/stargazing"), "loud.test")
	for _, args := range [][]string{{"export"}, w.serveArgs()} {
		refused := w.run(append(args, "--data-license", "CC BY 4.0")...)
		<-refused.exited
		expect.Contains(t, "the refusal", refused.output(), "--data-license must be an SPDX id", "CC-BY-4.0")
	}
}
