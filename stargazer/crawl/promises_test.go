package crawl_test

import (
	"context"
	"math/rand/v2"
	"net/http"
	"slices"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/storetest"
)

// The servers' own logs are the evidence, so the promised figures are spelt out here.
func TestTheServersLogsShowThePromisesKeptOverWeeks(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		plain := numbered("s%d.test", 12)
		odd := []stargazer.Host{"shy.test", "moved.test", "broken.test", "patient.test", "lure.test", "nowhere.test", "crash.test"}
		r, network := newLabRig(t, db, "s0.test")
		for i, host := range plain {
			network.Handle(string(host), site(int64(100+i), slices.Concat(plain, odd)...))
		}
		network.Handle("shy.test", lab.Site{Robots: stargazer.OptOutRules})
		network.Handle("moved.test", lab.Site{RedirectTo: "s1.test"})
		network.Handle("broken.test", lab.Site{Status: http.StatusServiceUnavailable})
		network.Handle("patient.test", lab.Site{Software: "lemmy"})
		network.Handle("lure.test", http.RedirectHandler("/@ann", http.StatusFound))
		crashes := make(chan context.CancelFunc, 1)
		network.Handle("crash.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { (<-crashes)() }))

		random := rand.New(rand.NewPCG(3, 4))
		for db.Clock.Now().Before(storetest.Start.Add(5 * week)) {
			switch random.IntN(12) {
			case 0:
				r.restart()
				db.Must(db.Seed(t.Context(), []stargazer.Host{"s0.test", "broken.test"}))
			case 1:
				db.Clock.Advance(time.Duration(random.Int64N(int64(2 * day))))
			}
			ctx, stop := context.WithCancel(t.Context())
			crashes <- stop
			db.Must(r.crawler.Step(ctx))
			if stop(); len(crashes) > 0 {
				<-crashes
			}
		}

		allowed := []string{"/robots.txt", "/.well-known/nodeinfo", lab.NodeInfoPath, "/nodeinfo/2.1", "/api/v2/instance", "/api/v1/instance", "/api/v1/instance/peers"}
		var current lab.Request
		visits := map[string][]time.Time{}
		for _, request := range network.Requests() {
			if request.Method != http.MethodGet || !slices.Contains(allowed, request.Path) || request.Host == "shy.test" && request.Path != allowed[0] {
				t.Errorf("%s got %s %s", request.Host, request.Method, request.Path)
			}
			if request.Path != allowed[0] {
				if request.Host != current.Host {
					t.Errorf("%s got %s before robots.txt", request.Host, request.Path)
				}
				continue
			}
			if gap := request.Time.Sub(current.Time); gap < time.Minute {
				t.Errorf("%s was visited %s after %s", request.Host, gap, current.Host)
			}
			if earlier := visits[request.Host]; earlier != nil && request.Time.Sub(earlier[len(earlier)-1]) < 168*time.Hour {
				t.Errorf("%s was visited at %s and %s", request.Host, earlier[len(earlier)-1], request.Time)
			}
			current, visits[request.Host] = request, append(visits[request.Host], request.Time)
		}
		if len(visits) != 18 || len(visits["s5.test"]) < 4 || len(visits["crash.test"]) < 2 {
			t.Errorf("too few visits to prove anything: %v", visits)
		}
		r.wantStatus(stargazer.Up, append(plain, "patient.test")...)
		r.wantStatus(stargazer.Alias, "moved.test")
		r.wantStatus(stargazer.OptedOut, "shy.test")
	})
}

func TestASlowVisitDoesNotHoldUpTheNext(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	r, network := newLabRig(t, db, "slow.test", "quick.test")
	network.Handle("slow.test", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	network.Handle("quick.test", site(5))
	ctx, stop := context.WithCancel(t.Context())
	var order []stargazer.Outcome
	ended := make(chan stargazer.Outcome, 100)
	r.config.Observe = func(_ queue.Lane, report stargazer.Report) { ended <- report.Outcome; stop() }
	r.restart()
	r.crawler.Run(ctx)
	for len(ended) > 0 {
		order = append(order, <-ended)
	}
	if !slices.Equal(order, []stargazer.Outcome{stargazer.Described, stargazer.Interrupted}) {
		t.Errorf("visits ended as %v", order)
	}
	r.wantStatus(stargazer.Up, "quick.test") // recorded although the stop came first
}

func TestNamesThatDoNotExistCostLookUpsButNoSlot(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	r, network := newLabRig(t, db, "seed.test")
	network.Handle("seed.test", site(5, append(numbered("dead%d.test", 100), "live.test")...))
	network.Handle("live.test", site(5))
	r.steps(10)
	r.wantStatus(stargazer.Up, "live.test")
	perTurn := map[time.Time]int{}
	for _, query := range network.Queries() {
		if query.Type == "A" {
			perTurn[query.Time]++
		}
	}
	var last time.Time
	for _, query := range network.Queries() {
		if gap := query.Time.Sub(last); perTurn[query.Time] > crawl.LookUpsPerSlot || gap != 0 && gap < time.Minute {
			t.Fatalf("%d look-ups, %s after the last ones", perTurn[query.Time], gap)
		}
		last = query.Time
	}
}
