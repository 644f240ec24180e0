package monitor_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/monitor"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
	"example.org/stargazer/stargazer/traffic"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func get(m *monitor.Monitor, path string) (int, string) {
	answer := httptest.NewRecorder()
	m.Before(http.NotFoundHandler()).ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
	return answer.Code, answer.Body.String()
}

func TestHealthFollowsTheDatabaseAndTheChecks(t *testing.T) {
	cluster := storetest.StartCluster(t)
	m := monitor.New(cluster.Engine().Open(t).Store, "1.0")
	var stuck error
	m.Watch(func() error { return stuck })
	expect := func(status int, text, metric string) {
		t.Helper()
		_, metrics := get(m, "/metrics")
		if got, body := get(m, "/healthz"); got != status || !strings.Contains(body, text) || !strings.Contains(metrics, metric) {
			t.Errorf("%d %q, want %d %q and %q in\n%s", got, body, status, text, metric, metrics)
		}
	}
	expect(http.StatusOK, "ok", "stargazer_healthy 1")
	stuck = errors.New("the crawl is stuck")
	expect(http.StatusServiceUnavailable, "the crawl is stuck", "stargazer_healthy 0")
	stuck = nil
	cluster.Stop()
	expect(http.StatusServiceUnavailable, "the database", "stargazer_database_up 0")
	cluster.Start()
	expect(http.StatusOK, "ok", "stargazer_database_up 1")
}

func TestMetricsCountWithoutNamingAHost(t *testing.T) {
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		m := monitor.New(db.Store, "1.0")
		for _, report := range []stargazer.Report{storetest.Described("a.test", 5), storetest.Described("b.test", 5), {Host: "c.test", Outcome: stargazer.KeptOut}} {
			db.Visit(report)
			m.Visited(queue.SeedLane, report)
		}
		_, err := db.AddExchange(t.Context(), traffic.Tally{
			Day: stargazer.DayOf(db.Clock.Now()), Refused: map[stargazer.Host]stargazer.Counts[traffic.Failure]{"a.test": {traffic.Refused: 40}},
		})
		db.Must(err)
		_, text := get(m, "/metrics")
		for _, want := range []string{
			`stargazer_exchange_today{kind="refused"} 40`, `stargazer_refusals_today{kind="refused"} 40`, `stargazer_refusals_today{kind="gone"} 0`,
			`stargazer_visits_total{lane="seed",outcome="described"} 2`, `stargazer_servers{status="up"} 2`,
			`stargazer_servers{status="opted_out"} 1`, "stargazer_names_visited 3", "# TYPE stargazer_visits_total counter",
		} {
			if !strings.Contains(text, want+"\n") || strings.Contains(text, ".test") {
				t.Errorf("want %s and no host in\n%s", want, text)
			}
		}
	})
}
