package web

import (
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestTheAnswerToARemovalSaysWhatWasErasedAndWhatWasNot(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		for host, domain := range map[stargazer.Host]stargazer.Host{
			"social.split.test": "", "social.told.test": "told.test", "blog.told.test": "", "plain.test": "plain.test", "far.test": "",
		} {
			report := storetest.Described(host, 5)
			report.OwnDomain = domain
			db.Visit(report)
		}
		db.Visit(stargazer.Report{Host: "hidden.split.test", Outcome: stargazer.KeptOut})
		db.Visit(stargazer.Report{Host: "leads.test", Outcome: stargazer.PointsElsewhere, PointsTo: "far.test"})
		db.Visit(stargazer.Report{Host: "site.test", Outcome: stargazer.PointsElsewhere, PointsTo: "www.site.test"})
		f := serve(t, db, withRecord(true))
		for host, want := range map[string][]string{
			"split.test":   {"No server was listed under exactly this name", "still listed and visited: social.split.test.", "_stargazer.social.split.test"},
			"told.test":    {"erased too, with its history: social.told.test.", "still listed and visited: blog.told.test."},
			"leads.test":   {"still listed and visited: far.test."},
			"plain.test":   {"It is erased with its history"},
			"unknown.test": {"If your server is listed under another name, it is not removed"},
			"site.test":    {"1 other name that belonged to it", "it is not removed"},
		} {
			answer := f.post("/removal-requests", "host="+host)
			if f.answered(answer, http.StatusOK, want...); strings.Contains(answer.body, "It is erased") != (host == "plain.test") {
				t.Errorf("%s: %s", host, answer.body)
			}
		}
		f.expect("/api/v1/servers/social.split.test", http.StatusOK, `"up"`)
		f.expect("/operators?host=social.told.test", http.StatusOK, "Only our admin can undo a removal")
		f.lacks("/operators?host=social.told.test", "ask for a visit", "Request a visit")
	})
}

func TestTheLookUpNamesTheDomainThatKeepsAServerOut(t *testing.T) {
	t.Parallel()
	db, report := storetest.SQLite.Open(t), storetest.Described("social.split.test", 5)
	report.OwnDomain = "split.test"
	db.Visit(report)
	db.Visit(stargazer.Report{Host: "split.test", Outcome: stargazer.KeptOutByName})
	f := serve(t, db)
	f.expect("/operators?host=social.split.test", http.StatusOK, "lift the ban on <bdi>split.test</bdi>")
	f.expect("/api/v1/servers/social.split.test", http.StatusNotFound, "it gives split.test as its domain")
}

func TestAFirstVisitThatARestartCutShortIsCalledInterrupted(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(stargazer.Report{Host: "stopped.test", Outcome: stargazer.Interrupted})
		db.Clock.Advance(time.Hour)
		_, err := db.Claim(t.Context(), "killed.test")
		db.Must(err)
		f := serve(t, db)
		for _, host := range []string{"stopped.test", "killed.test"} {
			f.expect("/operators?host="+host, http.StatusOK, "was interrupted on our side", "Not before")
			f.expect("/api/v1/servers/"+host, http.StatusNotFound, "interrupted on our side")
			f.lacks("/operators?host="+host, "no record")
		}
		f.lacks("/operators?host=stopped.test", "still under way")
	})
}

func TestAfterARestoreThePartnersHaveNoDayThatIsGone(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		b, admin, file := countTraffic(t, db), serve(t, db).private(), filepath.Join(t.TempDir(), "backup.db")
		b.count(received("a.test", "Like", 2))
		db.Must(db.Backup(t.Context(), file))
		b.nextDay()
		b.count(received("a.test", "Like", 5))
		admin.expect("/api/v1/partners", http.StatusOK, `"total":{"received":7`)
		backup, err := store.OpenBackup(t.Context(), file)
		db.Must(err)
		_, err = db.Restore(t.Context(), backup, false)
		db.Must(errors.Join(err, backup.Close()))
		admin.expect("/api/v1/partners", http.StatusOK, `"total":{"received":2`)
	})
}
