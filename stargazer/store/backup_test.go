package store_test

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/monitor"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

// populate puts something in every table.
func populate(t *testing.T, db *storetest.DB) {
	ctx := t.Context()
	first := storetest.Described("a.test", 500)
	first.Peers, first.Steps = []stargazer.Host{"waiting.test"}, []stargazer.Step{{Path: "/robots.txt", Status: 404}}
	first.Description.Title = "Sternwarte 天文台 🔭"
	for _, report := range []stargazer.Report{
		first, storetest.Described("small.test", 3), points("www.a.test", "a.test"), outcome("shy.test", stargazer.KeptOut),
		outcome("dead.test", stargazer.Failed), storetest.Described("a.test", 600),
	} {
		db.Visit(report)
	}
	db.Must(errors.Join(db.Forget(ctx, "forgotten.test"), db.SaveWeights(ctx, []byte{0, 1, 2}), db.AdoptSchedule(ctx)))
	for id := range int64(2) {
		db.Clock.Advance(24 * time.Hour)
		today := stargazer.DayOf(db.Clock.Now())
		_, err := db.AddExchange(ctx, traffic.Tally{
			Day: today, ID: id + 1, Digests: map[stargazer.Host][]traffic.Digest{"a.test": {0x4449474553544544, 2}},
			Traffic: map[stargazer.Host]*traffic.Traffic{"a.test": {Received: stargazer.Counts[traffic.ActivityType]{"Like": 3}}},
		})
		db.Must(errors.Join(err, db.CloseDays(ctx, today)))
	}
}

func backUp(t *testing.T, db *storetest.DB) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "my backup?.db")
	db.Must(db.Backup(t.Context(), file))
	return file
}

func restore(t *testing.T, db *storetest.DB, file string, nothingSince bool) store.Restored {
	t.Helper()
	backup, err := store.OpenBackup(t.Context(), file)
	db.Must(err)
	defer backup.Close()
	restored, err := db.Restore(t.Context(), backup, nothingSince)
	db.Must(errors.Join(err, db.Scrub(t.Context())))
	return restored
}

// rowsBesides returns the dump's lines in order, but for some tables.
func rowsBesides(db *storetest.DB, tables ...string) []string {
	return slices.DeleteFunc(slices.Sorted(strings.Lines(string(db.Dump()))), func(line string) bool {
		table, _, _ := strings.Cut(line, ":")
		return slices.Contains(tables, table)
	})
}

func TestABackupMovesBetweenEnginesWholeButForDigests(t *testing.T) {
	storetest.Each(t, func(t *testing.T, from *storetest.DB) {
		populate(t, from)
		file := backUp(t, from)
		if files, _ := os.ReadDir(filepath.Dir(file)); len(files) != 1 || filesHold(t, filepath.Dir(file), "DIGESTED") {
			t.Errorf("the backup holds a digest, or is not one file: %v", files)
		}
		storetest.Each(t, func(t *testing.T, to *storetest.DB) {
			to.Clock.Set(from.Clock.Now())
			restore(t, to, file, true)
			for _, db := range []*storetest.DB{from, to} {
				db.Exec("UPDATE servers SET revision = 0")
			}
			changed := []string{"state", "digests", "exchange", "exchange_days"}
			if diff := cmp.Diff(rowsBesides(from, changed...), rowsBesides(to, changed...)); diff != "" {
				t.Error(diff)
			}
			for ago := range 2 {
				day := stargazer.DayOf(to.Clock.Now()).Plus(-ago)
				want, err := from.PrivateExchange(t.Context(), day)
				from.Must(err)
				want.LowerBound = ago == 0
				got, err := to.PrivateExchange(t.Context(), day)
				if diff := cmp.Diff(want, got); diff != "" || err != nil || got.Accounts != 2 {
					t.Error(err, diff)
				}
			}
			to.Visit(storetest.Described("waiting.test", 5))
		})
	})
}

func TestARestoreKeepsLaterRemovalsAndVisits(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		ctx := t.Context()
		for _, host := range []stargazer.Host{"forgotten.test", "named.test", "shy.test", "archive.test", "a.test", "archive.test"} {
			db.Visit(storetest.Described(host, 500+db.Clock.Now().Unix()%97))
		}
		file := backUp(t, db)
		db.Must(db.Forget(ctx, "forgotten.test"))
		noHistory := storetest.Described("archive.test", 700)
		noHistory.NoHistory = true
		for _, report := range []stargazer.Report{
			noHistory, outcome("named.test", stargazer.KeptOutByName), outcome("shy.test", stargazer.KeptOut),
			storetest.Described("a.test", 900), storetest.Described("new.test", 5),
		} {
			db.Visit(report)
		}
		revision, err := db.Revision(ctx)
		db.Must(err)
		if got := restore(t, db, file, false); got.Removals != 3 || got.Pause != 0 || got.RemovalsUnknown {
			t.Errorf("%+v", got)
		}
		if got := listed(t, db, present); !slices.Equal(got, []stargazer.Host{"a.test", "archive.test"}) || len(history(t, db, "archive.test")) != 1 {
			t.Errorf("listed are %v", got)
		}
		if filesHold(t, db.Config.Dir, "Title of forgotten") || strings.Contains(string(db.Dump()), "Title of named") {
			t.Error("an erased title is back")
		}
		changes := 0
		if db.Must(db.Changes(ctx, revision, func(stargazer.Server) { changes++ })); changes != 6 {
			t.Errorf("a running service would hear of %d of 6 servers", changes)
		}
		if _, err := db.Claim(ctx, "other.test"); !errors.Is(err, store.ErrTooSoon) {
			t.Errorf("within the minute: %v", err)
		}
		db.Clock.Advance(time.Hour)
		for _, host := range []stargazer.Host{"a.test", "new.test", "named.test", "forgotten.test"} {
			if _, err := db.Claim(ctx, host); !refused(err) {
				t.Errorf("%s: %v", host, err)
			}
		}
		db.Visit(storetest.Described("other.test", 5))
	})
}

func TestARestoreElsewherePausesTheCrawlForAWeek(t *testing.T) {
	lost := storetest.SQLite.Open(t)
	lost.Visit(storetest.Described("a.test", 5))
	file := backUp(t, lost)
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for range 2 {
			db.Clock.Advance(2 * week)
			restored := restore(t, db, file, false)
			db.Clock.Advance(week - time.Second)
			if _, err := db.Claim(t.Context(), "b.test"); !errors.Is(err, store.ErrTooSoon) || restored.Pause != week {
				t.Errorf("%v; %+v", err, restored)
			}
			db.Visit(storetest.Described("b.test", 5))
		}
	})
}

func TestBackupAndRestoreHarmNoOtherFile(t *testing.T) {
	db := storetest.SQLite.Open(t)
	populate(t, db)
	file := backUp(t, db)
	db.Must(db.Backup(t.Context(), file))
	whole, err := os.ReadFile(file)
	db.Must(err)
	for name, content := range map[string][]byte{"notes": []byte("my notes"), "cut off": whole[:len(whole)/2]} {
		db.Must(os.WriteFile(file, content, 0o600))
		if _, err := store.OpenBackup(t.Context(), file); err == nil {
			t.Errorf("%s passed for a backup", name)
		}
	}
	db.Must(os.WriteFile(file, []byte("my notes"), 0o600))
	for _, target := range []string{file, db.Config.Dir, filepath.Join(db.Config.Dir, store.FileName)} {
		if err := db.Backup(t.Context(), target); err == nil || !strings.Contains(err.Error(), "not an earlier backup") {
			t.Errorf("over %s: %v", target, err)
		}
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Exec("INSERT INTO migrations (version) VALUES (999)")
		if _, err := store.Open(t.Context(), db.Config); err == nil || !strings.Contains(err.Error(), "a newer Stargazer wrote it") {
			t.Error(err)
		}
		if _, newer := errors.AsType[*store.FormatError](db.Forget(t.Context(), "a.test")); !newer {
			t.Error("a running service writes to it")
		}
		answer := httptest.NewRecorder()
		monitor.New(db.Store, "").Before(http.NotFoundHandler()).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, "/healthz", nil))
		if answer.Code != http.StatusServiceUnavailable || !strings.Contains(answer.Body.String(), "a newer Stargazer wrote it") {
			t.Errorf("its health is %d: %s", answer.Code, answer.Body)
		}
	})
}

func TestAnOlderFormatIsBackedUpAsItIs(t *testing.T) {
	t.Parallel()
	for _, format := range []int{2, 3, 4} {
		config := olderDatabase(t, format, "PRAGMA journal_mode = WAL")
		config.Existing = true
		live := filepath.Join(config.Dir, store.FileName)
		before, _ := os.ReadFile(live)
		if _, err := store.Open(t.Context(), config); !strings.Contains(fmt.Sprint(err), "only serve upgrades it") {
			t.Errorf("a command on format %d: %v", format, err)
		}

		db := storetest.SQLite.Open(t)
		config.AnyFormat = true
		older, err := store.Open(t.Context(), config)
		db.Must(err)
		config.Dir, config.AnyFormat = t.TempDir(), false
		file := filepath.Join(config.Dir, store.FileName)
		db.Must(errors.Join(older.Backup(t.Context(), file), older.Close()))
		if after, _ := os.ReadFile(live); !bytes.Equal(before, after) || filesHold(t, config.Dir, "DIGESTED") {
			t.Errorf("format %d: the database has changed, or its backup holds a digest", format)
		}

		db.Clock.Set(fixtureTime)
		restore(t, db, file, true)
		want, err := os.ReadFile(fmt.Sprintf("testdata/format-%d.jsonl", format))
		db.Must(err)
		if diff := cmp.Diff(decoded(t, string(want)), decoded(t, contents(t, db)), blankFields); diff != "" {
			t.Errorf("format %d: %s", format, diff)
		}
		if _, err := store.Open(t.Context(), config); !strings.Contains(fmt.Sprint(err), fmt.Sprint("format ", format)) {
			t.Errorf("the backup of format %d: %v", format, err)
		}
	}
}

func TestFormat2OnPostgreSQLIsBackedUpAsItIs(t *testing.T) {
	t.Parallel()
	config, db := format2WithExchange(t, storetest.Postgres, 2, 5), storetest.SQLite.Open(t)
	config.Existing, config.AnyFormat = true, true
	older, err := store.Open(t.Context(), config)
	db.Must(err)
	file := filepath.Join(t.TempDir(), "backup.db")
	db.Must(errors.Join(older.Backup(t.Context(), file), older.Close()))
	restore(t, db, file, true)
	if day, err := db.PrivateExchange(t.Context(), stargazer.DayOf(storetest.Start).Plus(-1)); err != nil || len(day.Servers) != 5 {
		t.Errorf("%+v (%v)", day, err)
	}
	config.AnyFormat = false
	if _, err := store.Open(t.Context(), config); !strings.Contains(fmt.Sprint(err), "format 2") {
		t.Errorf("the database was upgraded: %v", err)
	}
}

func TestABackupClearsWhatAKilledOneLeftButNotOneUnderWay(t *testing.T) {
	db, dir := storetest.SQLite.Open(t), t.TempDir()
	for _, name := range []string{
		".stargazer-backup-1/stargazer.db", ".stargazer-backup-2/lock", ".stargazer-backup-3/lock",
		".mine/lock", ".stargazer-backup-2026/mine.db", ".stargazer-backup-mine/stargazer.db",
	} {
		db.Must(errors.Join(os.Mkdir(filepath.Dir(filepath.Join(dir, name)), 0o700), os.WriteFile(filepath.Join(dir, name), nil, 0o600)))
	}
	underWay, err := sql.Open("sqlite", filepath.Join(dir, ".stargazer-backup-3/lock"))
	db.Must(err)
	defer underWay.Close()
	_, err = underWay.Exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
	folders, _ := filepath.Glob(filepath.Join(dir, ".*"))
	for _, folder := range folders {
		db.Must(os.Chtimes(folder, time.Time{}, time.Now().Add(-time.Hour)))
	}
	db.Must(os.Mkdir(filepath.Join(dir, ".stargazer-backup-4"), 0o700)) // Its owner has yet to take the lock.
	db.Must(errors.Join(err, db.Backup(t.Context(), filepath.Join(dir, "backup.db"))))
	if left, _ := fs.Glob(os.DirFS(dir), "*"); !slices.Equal(left, []string{".mine", ".stargazer-backup-2026", ".stargazer-backup-3", ".stargazer-backup-4", ".stargazer-backup-mine", "backup.db"}) {
		t.Errorf("left: %v", left)
	}
}
