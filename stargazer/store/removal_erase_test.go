package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestAnOptOutHidesEverythingAndOnlyANamedOneErases(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for host, c := range map[stargazer.Host]struct {
			how       stargazer.Outcome
			snapshots int // once it is back
		}{"all.test": {stargazer.KeptOut, 3}, "named.test": {stargazer.KeptOutByName, 1}} {
			db.Visit(storetest.Described(host, 500))
			then := db.Clock.Now()
			db.Visit(storetest.Described(host, 600))
			// Neither an unreadable robots.txt nor a redirect ends an opt-out.
			for _, o := range []stargazer.Outcome{c.how, stargazer.RobotsUnread, stargazer.PointsElsewhere, stargazer.Ended} {
				db.Visit(outcome(host, o))
				_, visitErr := db.LastVisit(t.Context(), host)
				for _, at := range []time.Time{present, then} {
					if got := shown(t, db, host, at); got != (stargazer.Server{Host: host, Status: stargazer.OptedOut}) {
						t.Errorf("%s after %s: %+v", host, o, got)
					}
					if strings.Contains(fmt.Sprint(listed(t, db, at)), string(host)) || history(t, db, host) != nil || !errors.Is(visitErr, store.ErrNotFound) {
						t.Errorf("%s after %s: it is listed, or has a history or a visit", host, o)
					}
				}
			}
			db.Visit(storetest.Described(host, 700))
			if got := len(history(t, db, host)); got != c.snapshots {
				t.Errorf("%s is back with %d snapshots, want %d", host, got, c.snapshots)
			}
		}
	})
}

func TestAnArchiverRuleKeepsThePresentOnly(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 500))
		for _, accounts := range []int64{500, 600} {
			then := db.Clock.Now()
			report := storetest.Described("a.test", accounts)
			report.NoHistory = true
			db.Visit(report)
			if got := history(t, db, "a.test"); len(got) != 1 || got[0].Accounts.N != accounts || listed(t, db, then) != nil {
				t.Errorf("history is %+v; last week lists %v", got, listed(t, db, then))
			}
		}
	})
}

func TestForgettingEndsAVisitUnderWayAndAllLaterOnes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		ctx := t.Context()
		claim, err := db.Claim(ctx, "a.test")
		db.Must(err)
		db.Must(db.Forget(ctx, "a.test", "unknown.test"))
		db.Must(db.SaveVisit(ctx, claim, storetest.Described("a.test", 500)))
		if wanted, _ := db.Wanted(ctx, claim); wanted || shown(t, db, "a.test", present).Status != stargazer.OptedOut {
			t.Error("the visit under way went on")
		}
		db.Must(db.Seed(ctx, []stargazer.Host{"unknown.test"}))
		db.Must(db.UndoForget(ctx, "a.test"))
		db.Clock.Advance(time.Hour)
		if _, err := db.Claim(ctx, "a.test"); !refused(err) {
			t.Errorf("an undo broke the week: %v", err)
		}
		db.Clock.Advance(100 * week)
		if _, err := db.Claim(ctx, "unknown.test"); !refused(err) {
			t.Errorf("a forgotten host was claimed: %v", err)
		}
		db.Visit(storetest.Described("a.test", 500))
		if err := db.UndoForget(ctx, "a.test"); !errors.Is(err, store.ErrNotFound) || len(listed(t, db, present)) != 1 {
			t.Errorf("after the undo: %v, %v", err, listed(t, db, present))
		}
	})
}

func filesHold(t *testing.T, dir, secret string) bool {
	t.Helper()
	if dir == "" { // PostgreSQL
		return false
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(content, []byte(secret)) {
			return true
		}
	}
	return false
}

// Rows of many sizes in a random order make SQLite move them between pages,
// which with this seed leaves copies that secure_delete alone misses.
func TestErasedTextLeavesTheSQLiteFiles(t *testing.T) {
	db := storetest.SQLite.Open(t)
	random := rand.New(rand.NewPCG(1, 2))
	var secretive []stargazer.Host
	for round := range 3 {
		for _, i := range random.Perm(400) {
			report := storetest.Described(stargazer.Host(fmt.Sprintf("s%d.test", i)), 500+int64(i+round))
			if i%2 == 0 {
				report.Description.Title = strings.Repeat("Secret", 1+random.IntN(15))
				secretive = append(secretive, report.Host)
			}
			db.Visit(report)
		}
	}
	if !filesHold(t, db.Config.Dir, "Secret") {
		t.Fatal("the titles were never stored")
	}
	db.Must(db.Forget(t.Context(), secretive...))
	db.Must(db.Scrub(t.Context()))
	if filesHold(t, db.Config.Dir, "Secret") || len(listed(t, db, present)) != 200 {
		t.Error("erased titles are still in the files, or others are lost")
	}
}

func TestASmallServersTitleAndCityAreNeverWritten(t *testing.T) {
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("a.test", 99))
	for text, want := range map[string]bool{"mastodon": true, "Title of": false, "Falkenstein": false, "Plain Hosting": false} {
		if filesHold(t, db.Config.Dir, text) != want {
			t.Errorf("%q is in the files: %t", text, !want)
		}
	}
}

func TestForgettingReachesAServersEarlierName(t *testing.T) {
	db := storetest.SQLite.Open(t)
	db.Visit(storetest.Described("old.test", 500))
	then := db.Clock.Now()
	db.Visit(points("old.test", "new.test"))
	db.Visit(storetest.Described("new.test", 600))
	db.Must(db.Forget(t.Context(), "new.test"))
	db.Must(db.Scrub(t.Context()))
	if listed(t, db, present) != nil || listed(t, db, then) != nil || filesHold(t, db.Config.Dir, "Title of") {
		t.Error("it is still listed or stored under its earlier name")
	}
}

func TestScrubbingGivesWayToAnOutsideReaderAndIsRepeated(t *testing.T) {
	db, stopReading := erasedWhileRead(t)
	if db.Scrub(t.Context()) == nil {
		t.Error("it claims to have cleared files that are being read")
	}
	stopReading()
	if db.Must(db.Scrub(t.Context())); filesHold(t, db.Config.Dir, "Title of") {
		t.Error("the title is still in the files")
	}
}

func TestAnEarlierNameIsShownNoFinerThanItsServer(t *testing.T) {
	cdn, archiver := storetest.Described("new.test", 600), storetest.Described("new.test", 600)
	cdn.Location.CDN, archiver.NoHistory = "Fastly", true
	for _, c := range []struct {
		later  stargazer.Report
		secret string
	}{
		{storetest.Described("new.test", 5), "Title of old"}, {cdn, "Falkenstein"}, {archiver, "old.test"}, {outcome("new.test", stargazer.KeptOut), "old.test"},
	} {
		storetest.Each(t, func(t *testing.T, db *storetest.DB) {
			db.Visit(storetest.Described("old.test", 500))
			then := db.Clock.Now()
			past := func() string {
				return fmt.Sprint(shown(t, db, "old.test", then), history(t, db, "old.test"), listed(t, db, then))
			}
			db.Visit(points("old.test", "new.test"))
			db.Visit(storetest.Described("new.test", 600))
			before := past()
			if db.Visit(c.later); !strings.Contains(before, c.secret) || strings.Contains(past(), c.secret) {
				t.Errorf("%q, from %s to %s", c.secret, before, past())
			}
			for _, retired := range []stargazer.Outcome{stargazer.Failed, stargazer.Ended} {
				if db.Visit(outcome("old.test", retired)); strings.Contains(past(), c.secret) {
					t.Errorf("%q shows again once the name is %s: %s", c.secret, retired, past())
				}
			}
		})
	}
}

func TestErasureReachesAnEarlierNameInEitherOrder(t *testing.T) {
	archiver := storetest.Described("new.test", 600)
	archiver.NoHistory = true
	for _, erasing := range []stargazer.Report{archiver, outcome("new.test", stargazer.KeptOutByName)} {
		moved, described := points("old.test", "new.test"), storetest.Described("new.test", 600)
		for _, order := range [][]stargazer.Report{{moved, described, erasing}, {moved, erasing}, {erasing, moved}} {
			storetest.Each(t, func(t *testing.T, db *storetest.DB) {
				db.Visit(storetest.Described("old.test", 500))
				then := db.Clock.Now()
				for _, report := range order {
					db.Visit(report)
				}
				db.Visit(described) // nothing is hidden any more
				if past := fmt.Sprint(history(t, db, "old.test"), listed(t, db, then)); strings.Contains(past, "old.test") {
					t.Errorf("%s in %d visits left %s", erasing.Outcome, len(order), past)
				}
			})
		}
	}
}
