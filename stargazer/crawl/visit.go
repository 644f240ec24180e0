package crawl

import (
	"context"
	"net/netip"
	"slices"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl/rank"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store"
)

// job is a host on its way from being chosen to being recorded.
type job struct {
	rank.Candidate // outside the discovery lane, only its Host is set
	lane           queue.Lane
	addresses      []netip.Addr
	claim          store.Claim
	surveyed       *stargazer.Report // what the survey found, if it has visited a name that the ranking now offers
}

// unconfirmed reports whether nothing says that the host is a server.
func (j *job) unconfirmed() bool { return slices.Contains(unconfirmedLanes, j.lane) }

// certificateMargin is how far the machine's clock, by which certificates are checked,
// may be from the database's before a bad certificate says nothing of a server.
const certificateMargin = 24 * time.Hour

func (c *Crawler) visit(ctx context.Context, j *job) {
	defer c.underWay.Delete(j.Host)
	var noting sync.WaitGroup
	arrived, endListTurn := false, func() {}
	defer func() { endListTurn() }()
	report := c.Visitor.Visit(ctx, stargazer.Plan{
		Host: j.Host, Addresses: j.addresses, ReadPeers: c.Discover, Memory: j.claim.Memory, Wishes: j.claim.Wishes,
		Arrived: func() {
			arrived = true
			// If this fails, the claim's own time stands.
			noting.Go(func() { _ = c.Store.Arrived(ctx, j.claim) })
		},
		AwaitListTurn: func() {
			c.longList.Lock() // When the context ends, so does the visit that holds it.
			endListTurn = c.longList.Unlock
		},
		Wanted: func(ctx context.Context) bool {
			// The claim has just checked this. A wait for the database here would
			// move the first request closer to that of the next visit.
			if !arrived {
				return true
			}
			for ctx.Err() == nil {
				if wanted, err := c.Store.Wanted(ctx, j.claim); err == nil {
					return wanted
				}
				c.idle(ctx) // with the database away, a removal cannot be ruled out
			}
			return false
		},
	})
	noting.Wait()
	if report.Fault == stargazer.DownCertificate && c.Clock.Now().Sub(j.claim.At).Abs() > certificateMargin {
		report = stargazer.Report{Host: j.Host, Outcome: stargazer.Interrupted, Reason: "Our machine's clock differs from the database's, so we cannot check certificates."}
	}
	c.Log.Info("visit", "host", j.Host, "outcome", report.Outcome, "reason", report.Reason, "lane", j.lane, "peers", len(report.Peers)+len(report.LongList))
	if c.Observe != nil {
		c.Observe(j.lane, report)
	}
	for _, done := range c.judgeSilence(ctx, finished{j, report}) {
		c.record(ctx, done)
	}
}

// finished is a visit that waits to be recorded.
type finished struct {
	*job
	report stargazer.Report
}

// record tries until the database takes the visit, which cannot be made again
// for a week.
func (c *Crawler) record(ctx context.Context, f finished) {
	if f.lane == queue.DiscoveryLane && f.report.Outcome != stargazer.Interrupted {
		c.names.Learn(f.Candidate, f.report)
	}
	writing, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopGrace, cancel) })()
	err := c.write(writing, f)
	if err == nil {
		return
	}
	c.Log.Error("a visit is not recorded yet", "host", f.Host, "error", err)
	c.progress.unrecorded.Add(1)
	defer c.progress.unrecorded.Add(-1)
	for ; err != nil && ctx.Err() == nil; err = c.write(writing, f) {
		c.idle(ctx)
	}
}

func (c *Crawler) write(ctx context.Context, f finished) error {
	ctx, cancel := context.WithTimeout(ctx, databaseTimeout)
	defer cancel()
	// Peers go first: a crash between the two must not leave a seed described
	// and the queue empty for a week.
	if err := c.Store.TakeInListings(ctx, f.Host, f.report.Listings()); err != nil {
		return err
	}
	return c.Store.SaveVisit(ctx, f.claim, f.report)
}
