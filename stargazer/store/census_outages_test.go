package store_test

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// outages gives each snapshot as its status, its reason, and the snapshot with which its outage began.
func outages(t *testing.T, db *storetest.DB, host stargazer.Host) (states []string) {
	snapshots := history(t, db, host)
	for _, s := range snapshots {
		began := slices.IndexFunc(snapshots, func(other stargazer.Snapshot) bool { return other.ObservedAt.Equal(s.DownSince) })
		states = append(states, fmt.Sprintf("%s %s %d", s.Status, s.DownReason, began))
	}
	if now, last := shown(t, db, host, present), snapshots[len(snapshots)-1]; now.DownReason != last.DownReason || !now.DownSince.Equal(last.DownSince) {
		t.Errorf("the present differs from the last snapshot: %+v", now)
	}
	return states
}

func TestAnOutageKeepsItsStartAndGetsASnapshotForEachReason(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		up, refused := storetest.Described("a.test", 500), stargazer.Report{Host: "a.test", Outcome: stargazer.Failed, Fault: stargazer.DownRefused}
		db.Visit(storetest.Described("b.test", 300))
		for _, report := range []stargazer.Report{
			up, refused, refused, outcome("a.test", stargazer.NoSuchName), outcome("a.test", stargazer.Ended), up,
			points("a.test", "parked.test"), points("a.test", "b.test"),
		} {
			db.Visit(report)
		}
		want := []string{"up  -1", "down refused 1", "down dns 1", "gone gone 1", "up  -1", "down elsewhere 5", "alias  -1"}
		if got := outages(t, db, "a.test"); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}

func TestTheUpgradeFillsWhatFormat2Proves(t *testing.T) {
	fixture, err := os.ReadFile("testdata/faults-of-format-2.db")
	config := store.Config{Dir: t.TempDir()}
	if err != nil || os.WriteFile(filepath.Join(config.Dir, store.FileName), fixture, 0o600) != nil {
		t.Fatal(err)
	}
	// The rows that format 2 would have written for three failed visits, with growth that no history explains.
	old, err := sql.Open("sqlite", filepath.Join(config.Dir, store.FileName))
	if err != nil {
		t.Fatal(err)
	}
	at := storetest.Start.Add(3 * week).UnixMilli()
	_, err = old.ExecContext(t.Context(), fmt.Sprintf(`
		UPDATE servers SET status = 'down', activity = NULL, open_registrations = FALSE WHERE host = 'box.test';
		INSERT INTO snapshots (host, observed_at, status, accounts, open_registrations, described_at)
			SELECT host, %[1]d, status, accounts, FALSE, described_at FROM servers WHERE host = 'box.test';
		INSERT INTO visits (host, ended_at, started_at, outcome, reason) VALUES
			('box.test', %[1]d, 0, 'failed', 'The TLS certificate could not be verified.'),
			('box.test', %[1]d + 1, 0, 'failed', 'The TLS certificate could not be verified.'),
			('box.test', %[1]d + 2, 0, 'robots_unreadable', 'robots.txt: The server reported an error.');
		UPDATE growth SET accounts_grown = accounts_grown - 7500`, at))
	if err := errors.Join(err, old.Close()); err != nil {
		t.Fatal(err)
	}
	db := storetest.Engine{Config: func(testing.TB) store.Config { return config }}.Open(t)
	db.Clock.Set(storetest.Start.Add(4 * week))

	if got := outages(t, db, "box.test"); !slices.Equal(got[3:], []string{"down certificate 3", "down server_error 3"}) {
		t.Errorf("got %q", got)
	}
	if box := history(t, db, "box.test"); box[0].Registration != "" || box[4].Registration != "closed" || shown(t, db, "box.test", present).Registration != "closed" {
		t.Errorf("registration: %+v", box)
	}
	if accounts, _ := totals(t, db); accountGrowth(t, db).Sum() != accounts || accountGrowth(t, db).Grown != 2 {
		t.Errorf("growth %+v for %d accounts", accountGrowth(t, db), accounts)
	}
}
