package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl"
	"example.org/stargazer/stargazer/exchange"
	"example.org/stargazer/stargazer/lab"
	"example.org/stargazer/stargazer/store/storetest"
)

// playedVisitor answers for a made-up fediverse, with no network.
type playedVisitor struct {
	*lab.Fediverse
	clock stargazer.Clock
}

func (v playedVisitor) LookUp(_ context.Context, host stargazer.Host) ([]netip.Addr, error) {
	if _, exists := v.Site(host, v.clock.Now()); !exists {
		return nil, stargazer.ErrNoSuchName
	}
	sum := sha256.Sum256([]byte(host))
	return []netip.Addr{netip.AddrFrom4([4]byte{127, sum[0], sum[1], sum[2]})}, nil
}

// Visit leaves a third of the names out of every peer list, so that only exchange could find them.
func (v playedVisitor) Visit(_ context.Context, plan stargazer.Plan) stargazer.Report {
	report := v.Report(plan.Host, v.clock.Now(), plan.Memory)
	report.Peers = slices.DeleteFunc(slices.Clone(report.Peers), func(host stargazer.Host) bool { return len(host)%3 == 0 })
	return report
}

func TestWithCrawlAloneNoPublicAnswerDependsOnTheExchange(t *testing.T) {
	t.Parallel()
	answers := func(exchanged bool) []string {
		db, ctx := storetest.SQLite.Open(t), t.Context()
		world := lab.NewFediverse(1, storetest.Start)
		b := countTraffic(t, db)
		trade := func() {
			var events []exchange.Event
			for i, host := range world.Hosts() {
				if i%2 == 0 && exchanged {
					events = slices.Concat(events, received(host, "Like", 2), sent(host, 202+301*(i%4/2), 1, 10))
				}
			}
			b.count(events)
		}
		trade() // This comes before the crawler is first turned on.
		_, err := db.AdoptFlags(ctx, true, false)
		db.Must(err)
		crawler, err := crawl.New(ctx, crawl.Config{
			Store: db.Store, Visitor: playedVisitor{world, db.Clock}, Clock: db.Clock, Log: slog.New(slog.DiscardHandler), Discover: true,
		})
		db.Must(errors.Join(err, crawler.Seed(ctx, world.Seeds(), nil)))
		for range 9 {
			trade()
			for range 20 {
				db.Must(crawler.Step(ctx))
			}
			b.nextDay()
		}

		f := serve(t, db, withFlags(true, false), withRecord(false))
		asked := transcript{side: f.site.Public()}
		asked.readEverything(f, string(world.Seeds()[0]))
		for _, host := range world.Hosts() {
			for _, path := range []string{"/api/v1/servers/", "/operators?host="} {
				asked.ask(http.MethodGet, path+string(host), "")
			}
		}
		if visits := strings.Count(f.expect("/export/visits.csv", http.StatusOK), "\n"); visits < 50 {
			t.Errorf("only %d visits are public", visits)
		}
		if exchanged {
			f.private().expect("/partners", http.StatusOK, "a partner is found and visited like any other server")
			f.expect("/stargazing", http.StatusOK, "It has no effect on our visits")
		}
		return asked.answers
	}
	sameAnswers(t, answers(true), answers(false))
}
