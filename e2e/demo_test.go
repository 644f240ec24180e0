package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestTheDemoFillsItsPageSaysItIsSimulatedAndLeavesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.SQLite)
	s := &service{process: w.run("demo", "--listen", "127.0.0.1:0")}
	greeting := regexp.MustCompile(`simulated fediverse is at (http://\S+)/stargazing`)
	s.until("the greeting", func() bool { return greeting.MatchString(s.stdout.String()) })
	s.url = greeting.FindStringSubmatch(s.stdout.String())[1]
	var totals stats
	s.until("a varied census", func() bool {
		totals = s.stats()
		return totals.Servers >= 50 && len(totals.Software) >= 5 && len(totals.Countries) >= 5
	})
	expect.Equal(t, "the API says that it is simulated", totals.Simulated, true)
	expect.Contains(t, "the page", s.page("/stargazing"), "This is a simulation.", "The crawler is on.", totals.Software[0].Name)
	_, notFound := s.get("/nothing-here")
	expect.Contains(t, "the error page", notFound, "This is a simulation.")
	lacks(t, "what is published", s.published(), lab.Canary)

	s.stop()
	lacks(t, "the log", s.output(), lab.Canary, "level=ERROR")
	for _, dir := range []string{w.home, filepath.Dir(w.data)} {
		left, err := os.ReadDir(dir)
		expect.NoError(t, err)
		if len(left) > 0 {
			t.Errorf("left behind in %s: %v", dir, left)
		}
	}
}
