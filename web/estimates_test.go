package web

import (
	"net/http"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store/storetest"
)

func TestTheFirstScreenTellsTheCountFromTheEstimate(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		db.Visit(storetest.Described("a.test", 500))
		db.Visit(storetest.Described("b.test", 600))
		f := serve(t, db)
		survey := func(sample int64) {
			db.Clock.Advance(24 * time.Hour)
			stratum := stats.Stratum{Undrawn: 10_000, Sample: sample, Servers: 20, Of: stargazer.Counts[string]{"mastodon": 20}}
			db.Must(db.SaveSurvey(t.Context(), stats.SurveyOf([]stats.Stratum{stratum}, db.Clock.Now())))
		}
		survey(50)
		f.expect("/stargazing", http.StatusOK, "Servers counted", "still too small", "Accounts, at least", "1,100")
		survey(100)
		f.expect("/stargazing", http.StatusOK, ">2,002<", "95% interval: 1,332 to 2,896", "that we have not read yet")
		f.expect("/stargazing?at=2030-01-08", http.StatusOK, "was too small")
		db.Must(db.Forget(t.Context(), "b.test"))
		f.expect("/stargazing", http.StatusOK, ">2,001<")
	})
}
