package e2e

import (
	"os"
	"testing"

	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestTheDemoFillsItsPageSaysItIsSimulatedAndLeavesNothing(t *testing.T) {
	w := newWorld(t, storetest.SQLite)
	s := listening(w.run("demo", "--listen", "127.0.0.1:0"))
	holds(t, "the greeting", s.stdout.String(), "simulated", s.url+"/stargazing")
	var totals stats
	s.until("a varied census", func() bool {
		totals = s.stats()
		return totals.Servers >= 50 && len(totals.Software) >= 5 && len(totals.Countries) >= 5
	})
	same(t, "the API says that it is simulated", totals.Simulated, true)
	holds(t, "the page", s.page("/stargazing"), "This is a simulation.", "The crawler is on.", totals.Software[0].Name)
	_, notFound := s.get("/nothing-here")
	holds(t, "the error page", notFound, "This is a simulation.")
	lacks(t, "the answers and the files", s.published()+w.stored(), lab.Canary)

	s.stop()
	lacks(t, "the log", s.output(), lab.Canary, "level=ERROR")
	for _, dir := range []string{w.home, w.data} {
		left, err := os.ReadDir(dir)
		must(t, err)
		if len(left) > 0 {
			t.Errorf("left behind in %s: %v", dir, left)
		}
	}
}
