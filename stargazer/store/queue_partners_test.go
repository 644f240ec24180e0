package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// olderDatabase returns a copy of a released format's fixture, after some statements.
func olderDatabase(t *testing.T, format int, statements ...string) store.Config {
	t.Helper()
	config := store.Config{Dir: t.TempDir(), Clock: lab.NewClock(fixtureTime)}
	file := filepath.Join(config.Dir, store.FileName)
	content, err := os.ReadFile(fmt.Sprintf("testdata/format-%d.db", format))
	raw, _ := sql.Open("sqlite", file)
	defer raw.Close()
	err = errors.Join(err, os.WriteFile(file, content, 0o600))
	if _, failed := raw.Exec(strings.Join(append(statements, "SELECT 1"), ";")); errors.Join(err, failed) != nil {
		t.Fatal(err, failed)
	}
	return config
}

func TestAnySignOfACrawlCountsAtTheUpgrade(t *testing.T) {
	t.Parallel()
	for _, format := range []int{2, 4} {
		const onlyPartners = `DELETE FROM names; DELETE FROM sources; DELETE FROM hints; UPDATE snapshots SET peer_count = NULL;
			UPDATE hosts SET partner_until = 1`
		for sign, crawled := range map[string]bool{
			"SELECT 1":                            false,
			"INSERT INTO sources VALUES (1, 0)":   true,
			"INSERT INTO hints VALUES (1, x'00')": true,
			"UPDATE hosts SET lane = 'seed'":      true,
			"UPDATE snapshots SET peer_count = 0": true,
			`UPDATE visits SET steps = '[{"path":"/api/v1/instance/peers","status":404}]'`: true,
			"UPDATE hosts SET partner_until = NULL":                                        true,
			// A partnership can lapse once the exchange is a month old.
			"UPDATE hosts SET partner_until = NULL; UPDATE exchange_days SET day = '2029' || substr(day, 5)": false,
		} {
			config := olderDatabase(t, format, onlyPartners, sign)
			config.Suits = func(h queue.CrawlHistory) bool { return h.MayCrawl(false) }
			s, err := store.Open(t.Context(), config)
			if err == nil {
				_, err = s.AdoptFlags(t.Context(), true, false)
				err = errors.Join(err, s.Close())
			}
			if crawled && err != nil || !crawled && !errors.Is(err, store.ErrPartnersArePrivate) {
				t.Errorf("format %d with %s: %v", format, sign, err)
			}
			if config.Existing = true; !crawled {
				if _, err := store.Open(t.Context(), config); !strings.Contains(fmt.Sprint(err), fmt.Sprint("format ", format)) {
					t.Errorf("the refused database was upgraded: %v", err)
				}
			}
		}
	}
}

func TestPartnersAreQueuedOnlyWhileThatRevealsNothing(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for i, step := range []struct{ crawl, publish, queued bool }{
			{false, false, true}, {true, false, false}, {false, false, false}, {true, true, true}, {false, true, true}, {true, false, false},
		} {
			_, err := db.AdoptFlags(t.Context(), step.crawl, step.publish)
			db.Must(err)
			deliver(t, db, stargazer.Host(fmt.Sprintf("p%d.test", i)))
			want := map[bool]int{true: i + 1}[step.queued]
			due, err := db.Due(t.Context(), queue.NewPartnerLane, db.Clock.Now(), false, 9)
			reach, failed := db.Reach(t.Context())
			if db.Must(errors.Join(err, failed)); len(due) != want || reach.Known != int64(want) {
				t.Errorf("%+v: %v are due, of %d names", step, due, reach.Known)
			}
		}
	})
}

func TestARestoreNeverMixesPrivatePartnersIntoACensus(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, census *storetest.DB) {
		_, err := census.AdoptFlags(t.Context(), true, false)
		census.Must(err)
		private := storetest.SQLite.Open(t)
		private.Visit(storetest.Described("partner.test", 5))
		for from, to := range map[*storetest.DB]*storetest.DB{private: census, census: private} {
			backup, err := store.OpenBackup(t.Context(), backUp(t, from))
			from.Must(err)
			if _, err := to.Restore(t.Context(), backup, true); !errors.Is(errors.Join(err, backup.Close()), store.ErrPartnersArePrivate) {
				t.Errorf("the restore: %v", err)
			}
		}

		// A backup from before the crawl must not let partners into the queue of a service that crawls.
		unvisited := storetest.SQLite.Open(t)
		deliver(t, unvisited, "partner.test")
		restore(t, census, backUp(t, unvisited), true)
		deliver(t, census, "later.test")
		if reach, err := census.Reach(t.Context()); err != nil || reach.Known != 0 {
			t.Errorf("%+v (%v)", reach, err)
		}
	})
}

func TestAnyTraceOfAVisitToAPartnerBarsTheCrawl(t *testing.T) {
	t.Parallel()
	for name, leaveTrace := range map[string]func(*storetest.DB, string){
		"it was removed since": func(db *storetest.DB, _ string) { db.Must(db.Forget(t.Context(), "partner.test")) },
		"only the log of removals knew it": func(db *storetest.DB, backup string) {
			loseDatabase(db)
			restore(t, db, backup, false)
		},
	} {
		db := storetest.SQLite.Open(t)
		backup := backUp(t, db)
		db.Visit(outcome("partner.test", stargazer.KeptOut))
		leaveTrace(db, backup)
		if _, err := db.AdoptFlags(t.Context(), true, false); !errors.Is(err, store.ErrPartnersArePrivate) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
