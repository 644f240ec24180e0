package crawl_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/store/storetest"
)

// hookedVisitor lets something happen between a claim and its visit.
type hookedVisitor struct {
	crawl.Visitor
	happen func()
}

func (e hookedVisitor) Visit(ctx context.Context, plan stargazer.Plan) stargazer.Report {
	e.happen()
	return e.Visitor.Visit(ctx, plan)
}

// A visit that waited for the database would start together with the next.
func TestAClaimedVisitStartsAtOnceThoughTheDatabaseIsAway(t *testing.T) {
	t.Parallel()
	db := storetest.SQLite.Open(t)
	r, network := newLabRig(t, db, "a.test")
	ctx, stop := context.WithTimeout(t.Context(), 30*time.Second)
	defer stop()
	network.Handle("a.test", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { stop() }))
	r.config.Visitor = hookedVisitor{r.config.Visitor, func() { db.Must(db.Close()) }}
	r.restart()
	db.Must(r.crawler.Step(ctx))
	if requests := network.Requests(); len(requests) != 1 || !requests[0].Time.Equal(storetest.Start) {
		t.Errorf("the server got %v, want one request at %s", requests, storetest.Start)
	}
}

func TestAClockSetBackHoldsUpTheCrawlUntilItHasCaughtUp(t *testing.T) {
	t.Parallel()
	storetest.Each(t, func(t *testing.T, db *storetest.DB) {
		r, network := newLabRig(t, db, "a.test", "b.test")
		network.Handle("a.test", site(5))
		network.Handle("b.test", site(6))
		r.steps(1)
		first := len(network.Requests())
		r.after(-10*time.Minute, 1)
		if later := network.Requests()[first:]; len(later) == 0 || later[0].Time.Sub(storetest.Start) < time.Minute {
			t.Errorf("after a visit at %s came %v", storetest.Start, later)
		}
		r.wantStatus(stargazer.Up, "a.test", "b.test")
		db.Must(r.crawler.Health())
	})
}
