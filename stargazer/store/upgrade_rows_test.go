package store_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// The fixture was written by the release of format 2. testdata/README.md lists what it was shown.
func TestFormat2IsBroughtUnderTodaysRules(t *testing.T) {
	fixture, err := os.ReadFile("testdata/faults-of-format-2.db")
	config := store.Config{Dir: t.TempDir()}
	if err != nil || os.WriteFile(filepath.Join(config.Dir, store.FileName), fixture, 0o600) != nil {
		t.Fatal(err)
	}
	secrets := []string{"203.0.113.77", "5550123", "jane-doe", "jane at", "elm street"}
	for _, secret := range secrets {
		if !filesHold(t, config.Dir, secret) {
			t.Fatalf("the fixture lacks %q", secret)
		}
	}
	db := storetest.Engine{Config: func(testing.TB) store.Config { return config }}.Open(t)
	db.Clock.Set(storetest.Start.Add(3 * week))
	db.Must(db.Scrub(t.Context()))
	for _, secret := range secrets {
		if filesHold(t, config.Dir, secret) {
			t.Errorf("the files still hold %q", secret)
		}
	}
	history, err := db.History(t.Context(), "box.test")
	if db.Must(err); len(history) != 3 || history[0].Title != "Home box" && !strings.HasPrefix(history[0].Title, "Home box,") {
		t.Errorf("the history of box.test: %+v", history)
	}
	// What counts: box.test, solo.test, odd.test, the first twin and the first of the herd.
	if accounts, active := totals(t, db); accounts != 502+1+1+24_000+500_000 || active != 100+4800+499_000 {
		t.Errorf("%d accounts, %d active", accounts, active)
	}
	firstDay := storetest.Start.Add(time.Hour)
	if !shown(t, db, "bots.test", firstDay).Suspect() || slices.Contains(listed(t, db, firstDay), "twin2.test") {
		t.Error("the past is not judged anew")
	}
	if !hold(t, db, "social.split.test").Removed {
		t.Error("the server of a removed domain may still be visited")
	}
	db.Clock.Set(storetest.Start.Add(3*week + time.Hour))
	due, err := db.Due(t.Context(), queue.LeadLane, db.Clock.Now(), false, 100)
	if db.Must(err); !slices.Contains(due, "blog.test") || slices.Contains(due, "shy.test") {
		t.Errorf("due for a new visit: %v", due)
	}
	for host, optedOut := range map[stargazer.Host]bool{"blog.test": false, "shy.test": true} {
		db.Clock.Advance(time.Hour)
		if claim, err := db.Claim(t.Context(), host); err != nil || claim.Wishes.OptedOut != optedOut {
			t.Errorf("a visit to %s starts with %+v, %v", host, claim.Wishes, err)
		}
	}
}
