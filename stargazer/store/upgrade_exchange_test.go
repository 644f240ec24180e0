package store_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.org/stargazer/internal/peak"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// format2WithExchange writes a database as format 2 did, with days of madeUpDay before storetest.Start.
func format2WithExchange(t testing.TB, engine storetest.Engine, days, partners int) store.Config {
	t.Helper()
	config := engine.Config(t)
	driver, source := "sqlite", filepath.Join(config.Dir, store.FileName)
	types := strings.NewReplacer("{key}", "TEXT", "{bytes}", "BLOB", "{clustered}", "WITHOUT ROWID")
	if config.URL != "" {
		driver, source = "pgx", config.URL
		types = strings.NewReplacer("{key}", `TEXT COLLATE "C"`, "{bytes}", "BYTEA", "{clustered}", "")
	}
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	raw, err := sql.Open(driver, source)
	must(nil, err)
	defer raw.Close()
	tx, err := raw.Begin()
	must(nil, err)
	must(tx.Exec("CREATE TABLE migrations (version INTEGER PRIMARY KEY); INSERT INTO migrations VALUES (1), (2)"))
	files, _ := filepath.Glob("migrations/00[12]*.sql")
	for _, file := range files {
		statements, err := os.ReadFile(file)
		must(nil, err)
		must(tx.Exec(types.Replace(string(statements))))
	}
	insert, err := tx.Prepare("INSERT INTO exchange VALUES ($1, $2, $3, $4, $5, $6)")
	must(nil, err)
	defer insert.Close()
	for ago := days; ago > 0; ago-- {
		day := stargazer.DayOf(storetest.Start).Plus(-ago)
		must(tx.Exec("INSERT INTO exchange_days VALUES ($1, '{}', 0, 0, FALSE, FALSE, 0, 0, TRUE, FALSE)", day))
		for _, row := range madeUpDay(day, partners) {
			traffic, _ := json.Marshal(row.Traffic)
			must(insert.Exec(day, row.Host, string(traffic), row.Failed.Sum(), row.Accounts, row.Host != madeUpPartner(1)))
		}
	}
	must(nil, tx.Commit())
	return config
}

func openAs(t testing.TB, config store.Config) *storetest.DB {
	return storetest.Engine{Config: func(testing.TB) store.Config { return config }}.Open(t)
}

func TestTheExchangeOfFormat2IsUpgradedWhole(t *testing.T) {
	const days, partners = 3, 300
	check := func(t *testing.T, db *storetest.DB) {
		for ago := days; ago > 0; ago-- {
			day := stargazer.DayOf(storetest.Start).Plus(-ago)
			want, got := map[stargazer.Host]traffic.Row{}, map[stargazer.Host]traffic.Row{}
			for _, row := range madeUpDay(day, partners) {
				want[row.Host] = row.Row
			}
			read, err := db.PrivateExchange(t.Context(), day)
			for _, row := range read.Servers {
				got[row.Host] = row
			}
			if diff := cmp.Diff(want, got); diff != "" || err != nil {
				t.Fatal(day, err, diff)
			}
		}
		for rank, want := range []bool{true, false} {
			db.Visit(storetest.Described(madeUpPartner(rank), 500))
			yesterday := stargazer.DayOf(storetest.Start).Plus(-1)
			days, err := db.ExchangeWith(t.Context(), madeUpPartner(rank), yesterday, yesterday, false)
			if named := len(days) > 0; named != want || err != nil {
				t.Errorf("partner %d is named in public: %t, %v", rank, named, err)
			}
		}
	}
	for _, engine := range storetest.Engines {
		t.Run(engine.Name+" in place", func(t *testing.T) { check(t, openAs(t, format2WithExchange(t, engine, days, partners))) })
		t.Run(engine.Name+" from a backup", func(t *testing.T) {
			db := engine.Open(t)
			restore(t, db, filepath.Join(format2WithExchange(t, storetest.SQLite, days, partners).Dir, store.FileName), true)
			check(t, db)
		})
	}
}

func TestTheFileShrinksAfterAnUpgradeAndIsThenLeftAlone(t *testing.T) {
	config := format2WithExchange(t, storetest.SQLite, 10, 500)
	before := fileMiB(t, config.Dir)
	db := openAs(t, config)
	if db.Must(db.Shrink(t.Context())); fileMiB(t, config.Dir) > before/2 {
		t.Errorf("from %.2f to %.2f MiB", before, fileMiB(t, config.Dir))
	}
	db.Exec("DELETE FROM exchange WHERE day = (SELECT min(day) FROM exchange)")
	before = databaseMiB(db)
	if db.Must(db.Shrink(t.Context())); databaseMiB(db) != before {
		t.Error("it was rewritten for the sake of one day's room")
	}
}

func BenchmarkUpgradeOfAYear(b *testing.B) {
	for _, engine := range storetest.Engines {
		b.Run(engine.Name, func(b *testing.B) {
			config := format2WithExchange(b, engine, 365, 5000)
			start, memory := time.Now(), peak.Watch(os.Getpid())
			db := openAs(b, config)
			upgraded := databaseMiB(db)
			db.Must(errors.Join(db.Shrink(b.Context()), db.Scrub(b.Context())))
			b.Logf("%v, at most %.0f MiB resident; %.0f MiB, then %.0f", time.Since(start), memory.Stop(), upgraded, databaseMiB(db))
		})
	}
}

func TestRunsOfDigestsAreCountedByABackupAndAfterTheUpgrade(t *testing.T) {
	t.Parallel()
	for _, engine := range storetest.Engines {
		config, today := format2WithExchange(t, engine, 1, 2), stargazer.DayOf(storetest.Start).Plus(-1)
		config.Existing, config.AnyFormat = true, true
		older := openAs(t, config)
		older.Exec("UPDATE exchange_days SET closed = FALSE, digests = 6")
		older.Exec("UPDATE exchange SET accounts = 0")
		for _, run := range []struct {
			rank    int
			digests string
		}{{0, "AAAAAAAABBBBBBBBCCCCCCCC"}, {0, "BBBBBBBB"}, {1, "CCCCCCCC\x00DDDDDDD"}} {
			older.Exec("INSERT INTO digests VALUES ($1, 7, $2, $3)", today, madeUpPartner(run.rank), []byte(run.digests))
		}
		restored := storetest.SQLite.Open(t)
		restore(t, restored, backUp(t, older), true)
		config.Existing = false
		for _, db := range []*storetest.DB{restored, openAs(t, config)} {
			day, err := db.PrivateExchange(t.Context(), today)
			if db.Must(err); day.Accounts != 4 || day.Servers[0].Accounts+day.Servers[1].Accounts != 5 || day.LowerBound != (db == restored) {
				t.Errorf("%s: %+v", engine.Name, day)
			}
		}
	}
}
