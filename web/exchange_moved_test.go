package web

import (
	"net/http"
	"strings"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestAPartnerThatMovesKeepsItsPastRows(t *testing.T) {
	t.Parallel()
	const day, export = "/api/v1/exchange?day=2030-01-07", "/export/exchange.csv?at=2030-01-07"
	barsArchivers := storetest.Described("new.test", 500)
	barsArchivers.NoHistory = true
	for name, c := range map[string]struct {
		next                stargazer.Report
		inPublic, inPrivate bool
	}{
		"it goes down":      {stargazer.Report{Host: "new.test", Outcome: stargazer.Failed}, true, true},
		"it bars archivers": {barsArchivers, true, true},
		"it turns small":    {storetest.Described("new.test", 99), false, true},
		"it bars everyone":  {stargazer.Report{Host: "new.test", Outcome: stargazer.KeptOut}, false, true},
		"it is erased":      {stargazer.Report{Host: "new.test", Outcome: stargazer.KeptOutByName}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			storetest.Each(t, func(t *testing.T, db *storetest.DB) {
				b, f := countTraffic(t, db), serve(t, db, withEvents)
				db.Visit(storetest.Described("old.test", 500))
				b.count(received("old.test", "Create", 3))
				b.nextDay()
				before := f.expect(export, http.StatusOK, "old.test")
				db.Visit(mirrorOf("old.test", "new.test"))
				db.Visit(storetest.Described("new.test", 500))
				f.expect("/servers/old.test", http.StatusOK, "<strong>alias</strong>")
				if after := f.expect(export, http.StatusOK); after != before {
					t.Errorf("the export changed from\n%s\nto\n%s", before, after)
				}
				f.expect(day, http.StatusOK, "old.test") // It is now in the cache.
				db.Visit(c.next)
				for _, path := range []string{day, export} {
					if named := strings.Contains(f.expect(path, http.StatusOK), "old.test"); named != c.inPublic {
						t.Errorf("%s names it: %v", path, named)
					}
				}
				if named := strings.Contains(f.private().expect(day, http.StatusOK), "old.test"); named != c.inPrivate {
					t.Errorf("the private side names it: %v", named)
				}
			})
		})
	}
}
