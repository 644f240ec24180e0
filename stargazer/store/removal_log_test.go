package store_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

// loseDatabase starts an empty database in the same folder, as an admin does after damage.
func loseDatabase(db *storetest.DB) {
	db.Must(db.Close())
	db.Must(os.Remove(filepath.Join(db.Config.Dir, store.FileName)))
	db.Reopen()
}

func TestARestoreOverDamageRepeatsWhatCameAfterTheBackup(t *testing.T) {
	t.Parallel()
	db, ctx := storetest.SQLite.Open(t), t.Context()
	db.StartAsService()
	// This one's erasure is older than the backup, and must not be repeated.
	db.Visit(outcome("early.test", stargazer.KeptOutByName))
	for i, host := range []stargazer.Host{"early.test", "forgotten.test", "banned.test", "shy.test", "back.test", "shy-back.test", "archive.test", "archive.test"} {
		db.Visit(storetest.Described(host, 500+int64(i)))
	}
	db.Must(db.Forget(ctx, "undone.test"))
	file := backUp(t, db)

	noHistory := storetest.Described("archive.test", 700)
	noHistory.NoHistory = true
	for _, report := range []stargazer.Report{
		noHistory, outcome("banned.test", stargazer.KeptOutByName), outcome("shy.test", stargazer.KeptOut), outcome("new.test", stargazer.KeptOutByName),
		outcome("back.test", stargazer.KeptOutByName), storetest.Described("back.test", 5),
		outcome("shy-back.test", stargazer.KeptOut), storetest.Described("shy-back.test", 5),
	} {
		db.Visit(report)
	}
	db.Must(errors.Join(db.Forget(ctx, "forgotten.test"), db.UndoForget(ctx, "undone.test")))

	for range 2 { // The log serves a second restore too.
		loseDatabase(db)
		if got := restore(t, db, file, false); got.RemovalsUnknown || got.Logged != 10 {
			t.Errorf("%+v", got)
		}
		if got := listed(t, db, present); !slices.Equal(got, []stargazer.Host{"archive.test", "early.test", "shy-back.test"}) {
			t.Errorf("listed are %v", got)
		}
		for host, snapshots := range map[stargazer.Host]int{"early.test": 1, "archive.test": 1, "back.test": 0} {
			if got := history(t, db, host); len(got) != snapshots {
				t.Errorf("%s has %d snapshots", host, len(got))
			}
		}
		for _, host := range []stargazer.Host{"forgotten.test", "banned.test", "shy.test", "new.test"} {
			if got := shown(t, db, host, present); got.Status != stargazer.OptedOut {
				t.Errorf("%s is %s", host, got.Status)
			}
		}
		for _, erased := range []string{"forgotten", "banned", "back"} {
			if filesHold(t, db.Config.Dir, "Title of "+erased) {
				t.Errorf("the title of %s is back", erased)
			}
		}
	}

	db.Clock.Advance(week)
	if _, err := db.Claim(ctx, "forgotten.test"); !refused(err) {
		t.Errorf("the removed server may be visited: %v", err)
	}
	if due, err := db.Due(ctx, queue.LeadLane, db.Clock.Now(), false, 9); err != nil || !slices.Contains(due, "new.test") {
		t.Errorf("a server that only the log knows cannot lift its ban: %v (%v)", due, err)
	}
	for _, host := range []stargazer.Host{"banned.test", "undone.test"} {
		if db.Visit(storetest.Described(host, 5)); !shown(t, db, host, present).Listed() {
			t.Errorf("%s does not come back", host)
		}
	}
}

func TestARestoreSaysWhenTheLogCannotTellAllRemovals(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		damage  func(log []byte) []byte
		removed bool
	}{
		"lost":                  {func([]byte) []byte { return nil }, false},
		"cut off in a name":     {func(log []byte) []byte { return log[:len(log)-len(".test .\n")] }, false},
		"without its beginning": {func(log []byte) []byte { return log[bytes.Index(log, []byte("start .")):][len("start ."):] }, true},
	} {
		t.Run(name, func(t *testing.T) {
			db := storetest.SQLite.Open(t)
			db.StartAsService()
			db.Visit(storetest.Described("a.test", 500))
			file, log := backUp(t, db), filepath.Join(db.Config.Dir, store.RemovalLogName)
			db.Must(db.Forget(t.Context(), "a.test"))
			text, err := os.ReadFile(log)
			db.Must(errors.Join(err, os.WriteFile(log, c.damage(text), 0o600)))
			loseDatabase(db)
			if got := restore(t, db, file, false); !got.RemovalsUnknown || shown(t, db, "a.test", present).Listed() == c.removed {
				t.Errorf("%+v; %+v", got, shown(t, db, "a.test", present))
			}
		})
	}
}

func TestAnUndoLeavesTheServersOwnWishStanding(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for host, how := range map[stargazer.Host]stargazer.Outcome{"named.test": stargazer.KeptOutByName, "shy.test": stargazer.KeptOut} {
			report := outcome(host, how)
			report.Memory.BarredPath = "/nodeinfo/2.0"
			db.Visit(stargazer.Report{Host: host, Outcome: stargazer.KeptOut, NoHistory: true})
			db.Visit(report)
			db.Must(db.Forget(t.Context(), host, host))
			if keepOut, err := db.Store.UndoForget(t.Context(), host); err != nil || len(keepOut) != 1 || shown(t, db, host, present).Status != stargazer.OptedOut {
				t.Errorf("%s: %v keep out (%v)", host, keepOut, err)
			}
			db.Clock.Advance(2 * week)
			claim, err := db.Claim(t.Context(), host)
			if db.Must(err); claim.Wishes != (stargazer.Wishes{OptedOut: true, NoHistory: true}) || claim.Memory != report.Memory {
				t.Errorf("%s: %+v", host, claim)
			}
			db.Clock.Advance(time.Hour)
		}
	})
}

func TestForgettingAPartnerThatWasNeverDescribedClearsItsNotices(t *testing.T) {
	t.Parallel()
	db, words := storetest.SQLite.Open(t), "Deliveries to stranger.test fail"
	deliver(t, db, "stranger.test")
	db.Must(db.UpdateNotices(t.Context(), func([]notice.Notice) []notice.Finding {
		return []notice.Finding{{Cause: notice.Cause{Kind: notice.PartnerFails, Host: "stranger.test"}, Holds: true, Ripe: true, Words: words}}
	}))
	if !filesHold(t, db.Config.Dir, words) {
		t.Fatal("the notice was not stored")
	}
	if db.Must(errors.Join(db.Forget(t.Context(), "stranger.test"), db.Scrub(t.Context()))); filesHold(t, db.Config.Dir, words) {
		t.Error("the notice is still in the files")
	}
}

func FuzzRemovalLog(f *testing.F) {
	f.Add("2030-01-07T12:00:00Z 5 forget a.test b.test .\n2030-01-07T12:00:00Z 7 undo b.test .\n2031-01-07T12:00:00Z 9 return a.test .")
	db := storetest.SQLite.Open(f)
	file := filepath.Join(f.TempDir(), "backup.db")
	db.Must(db.Backup(f.Context(), file))
	f.Fuzz(func(t *testing.T, text string) {
		db := storetest.SQLite.Open(t)
		db.Must(os.WriteFile(filepath.Join(db.Config.Dir, store.RemovalLogName), []byte(text), 0o600))
		if got := restore(t, db, file, false); !got.RemovalsUnknown || len(listed(t, db, present)) > 0 {
			t.Errorf("%+v", got)
		}
	})
}

func TestARestoreErasesTheEarlierNameOfARemovedServer(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(*storetest.DB){
		"the database is lost": loseDatabase,
		"the log is lost":      func(db *storetest.DB) { db.Must(os.Remove(filepath.Join(db.Config.Dir, store.RemovalLogName))) },
	} {
		db := storetest.SQLite.Open(t)
		db.Visit(storetest.Described("old.test", 500))
		file := backUp(t, db)
		db.Visit(storetest.Described("new.test", 700))
		db.Visit(points("old.test", "new.test"))
		db.Must(db.Forget(t.Context(), "new.test"))
		damage(db)
		if restore(t, db, file, false); len(listed(t, db, present)) > 0 || filesHold(t, db.Config.Dir, "Title of old") {
			t.Errorf("%s: the earlier name is back", name)
		}
	}
}

func TestTheBanOfAnAccountDomainOutlastsAnUndoAndAnUpgrade(t *testing.T) {
	t.Parallel()
	for name, meanwhile := range map[string]func(*storetest.DB){
		"an undo": func(db *storetest.DB) {
			db.Must(errors.Join(db.Forget(t.Context(), "split.test"), db.UndoForget(t.Context(), "split.test")))
		},
		"an upgrade": func(db *storetest.DB) { db.Exec("UPDATE servers SET own_domain = NULL") }, // Format 4 did not keep it.
	} {
		db := storetest.SQLite.Open(t)
		db.Visit(serves("social.split.test", "split.test", 5))
		db.Visit(outcome("split.test", stargazer.KeptOutByName))
		meanwhile(db)
		db.Visit(serves("social.split.test", "", 5))
		if domain, err := db.KeptOutBy(t.Context(), "social.split.test"); err != nil || domain != "split.test" || len(listed(t, db, present)) > 0 {
			t.Errorf("after %s, it is kept out by %q (%v)", name, domain, err)
		}
	}
}

func TestAHiddenServerThatMovesToItsAliasStaysHidden(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	for _, report := range []stargazer.Report{
		storetest.Described("shy.test", 500), points("www.shy.test", "shy.test"), outcome("shy.test", stargazer.KeptOut), points("shy.test", "www.shy.test"),
	} {
		db.Visit(report)
	}
	if got := shown(t, db, "shy.test", present); got.Status != stargazer.OptedOut || len(history(t, db, "shy.test")) > 0 {
		t.Errorf("%+v", got)
	}
}
