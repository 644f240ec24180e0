// Package crawl decides who is visited next, and when. The store's claim is
// what keeps the promises; this package only tries to spend each slot well.
//
// A slot is the time at which one visit may start, and a turn is the choosing
// that leads up to it. Start with crawler.go, which has the loop. choose.go makes
// the choice, and network.go tells our own outages from those of other servers.
package crawl

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl/rank"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store"
)

// Visitor looks up and visits hosts.
type Visitor interface {
	LookUp(context.Context, stargazer.Host) ([]netip.Addr, error)
	Visit(context.Context, stargazer.Plan) stargazer.Report
}

// Store is what the crawler uses of *store.Store, which documents each method.
type Store interface {
	// The pace.
	Schedule() stargazer.Schedule
	AdoptSchedule(context.Context) error
	CrawlState(context.Context) (queue.CrawlState, error)
	SetStalled(context.Context, bool) error
	TakeTurn(context.Context) error
	Admits(context.Context, stargazer.Host, time.Time) error
	Claim(context.Context, stargazer.Host) (store.Claim, error)

	// The hosts in lanes.
	Seed(context.Context, []stargazer.Host) error
	Reach(context.Context) (store.Reach, error)
	LatelyReached(ctx context.Context, limit int) ([]stargazer.Host, error)
	Due(ctx context.Context, lane queue.Lane, now time.Time, listedOnly bool, limit int) ([]stargazer.Host, error)
	Outgrown(context.Context, stargazer.Host) (bool, error)
	Postpone(context.Context, stargazer.Host, time.Time) error
	StepBack(context.Context, stargazer.Host) error

	// The names that were never visited.
	TakeInDirectory(context.Context, queue.Directory) error
	TakeInListings(ctx context.Context, from stargazer.Host, listings []stargazer.Listing) error
	SourceAfter(context.Context, queue.Source) (queue.Source, error)
	Names(ctx context.Context, source queue.Source, after stargazer.Host, now time.Time, limit int) ([]queue.Evidence, stargazer.Host, error)
	Waiting(context.Context, stargazer.Host, time.Time) (bool, error)
	Weights(context.Context) ([]byte, error)
	SaveWeights(context.Context, []byte) error

	// The survey.
	Strata(context.Context, time.Time) (strata []stats.Stratum, unsampled int64, err error)
	SaveSurvey(context.Context, stats.Survey) error
	Undrawn(ctx context.Context, stratum queue.Source, limit int) ([]stargazer.Host, error)
	ClaimDrawn(context.Context, stargazer.Host) (store.Claim, error)
	DrawnUnvisited(context.Context, stargazer.Host, queue.Draw) error
	Surveyed(context.Context, stargazer.Host) (stargazer.Server, bool, error)
	DropName(context.Context, stargazer.Host) error

	// A visit and its outcome.
	Arrived(context.Context, store.Claim) error
	Wanted(context.Context, store.Claim) (bool, error)
	SaveVisit(context.Context, store.Claim, stargazer.Report) error
	SaveAbsence(ctx context.Context, host stargazer.Host, reason string) error
}

// Config is what a Crawler needs.
type Config struct {
	Store   Store
	Visitor Visitor
	Clock   stargazer.Clock // the machine's; visits are dated by the store
	Log     *slog.Logger
	// Discover turns the crawl on. Without it only partners, and listed servers
	// on request, are visited, and no peer list is read.
	Discover bool
	// Observe, if set, is told of each visit that ended.
	Observe func(queue.Lane, stargazer.Report)
}

// Crawler visits one server a slot.
type Crawler struct {
	Config
	names    *rank.Shortlist
	scanner  scanner
	order    laneOrder
	survey   surveyor
	recent   recentVisits
	network  network
	progress progress
	underWay sync.Map   // of hosts
	longList sync.Mutex // held by the one visit that has a long peer list in memory, until it is recorded
}

const (
	// maxVisits bounds the visits under way. At the promised pace even
	// the longest Crawl-delay stays below it.
	maxVisits = 256
	// pollInterval is how soon new work, or a mended database, is noticed.
	pollInterval = 5 * time.Second
	// databaseTimeout ends a wait on a connection whose other end has vanished.
	databaseTimeout = 5 * time.Minute
	// maxAddressAge is how long past its slot a looked-up address is still dialled.
	maxAddressAge = 5 * time.Minute
	// stopGrace is how long a stop waits for the last writes.
	stopGrace = 5 * time.Second
)

// New returns a crawler that goes on where the store left off.
func New(ctx context.Context, config Config) (c *Crawler, err error) {
	if err := config.Store.AdoptSchedule(ctx); err != nil {
		return nil, err
	}
	c = &Crawler{Config: config}
	c.network.excused, c.scanner.cursors = map[stargazer.Host]int64{}, map[queue.Source]stargazer.Host{}
	if c.network.latest, err = config.Store.LatelyReached(ctx, controlNames+1); err != nil {
		return nil, err
	}
	weights, err := config.Store.Weights(ctx)
	c.names = rank.New(weights)
	return c, err
}

// Seed queues the seeds ahead of all others, and the directory among the waiting names.
// It warns if that leads nowhere soon.
func (c *Crawler) Seed(ctx context.Context, seeds []stargazer.Host, directory queue.Directory) error {
	if !c.Discover {
		if len(seeds)+len(directory) > 0 {
			c.Log.Warn("seeds are visited only with --crawl")
		}
		return nil
	}
	if err := errors.Join(c.Store.Seed(ctx, seeds), c.Store.TakeInDirectory(ctx, directory)); err != nil {
		return err
	}
	reach, err := c.Store.Reach(ctx)
	switch {
	case err != nil:
		return err
	case reach.Known == 0:
		c.Log.Warn("the crawl has nowhere to start: give --seed HOST")
	case reach.Known == reach.Visited:
		c.Log.Info("every known name has had its visit, and waits out its week; another --seed may lead further")
	}
	return nil
}

// Run visits until the context ends, and then waits for the visits under way.
func (c *Crawler) Run(ctx context.Context) {
	var visits sync.WaitGroup
	room := semaphore.NewWeighted(maxVisits)
	for room.Acquire(ctx, 1) == nil {
		turn, cancel := context.WithTimeout(ctx, 2*c.Store.Schedule().Pace+databaseTimeout)
		job, err := c.next(turn)
		timedOut := turn.Err() != nil // a long wait for a slot ends this way too
		cancel()
		if job != nil {
			visits.Go(func() { c.visit(ctx, job); room.Release(1) })
			continue
		}
		room.Release(1)
		if err != nil && !timedOut {
			c.Log.Error("the crawl waits for the database", "error", err)
			c.idle(ctx)
		}
	}
	visits.Wait()
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	if err := c.saveWeights(last, 1); err != nil {
		c.Log.Error("the latest hints are lost", "error", err)
	}
}

// Step waits for the next slot and makes its visit, if there is one, before it
// returns. It is Run for a simulated clock.
func (c *Crawler) Step(ctx context.Context) error {
	job, err := c.next(ctx)
	if job != nil {
		c.visit(ctx, job)
	}
	return err
}

func (c *Crawler) idle(ctx context.Context) {
	_ = c.Clock.Sleep(ctx, min(c.Store.Schedule().Pace, pollInterval))
}

// next waits for a turn, chooses, waits for the slot and claims it. It returns
// nil if this turn leads to no visit.
func (c *Crawler) next(ctx context.Context) (*job, error) {
	state, err := c.await(ctx, func(s queue.CrawlState) time.Time { return s.NextTurn })
	if err != nil {
		return nil, err
	}
	chosen, err := c.choose(ctx, state)
	switch {
	case errors.Is(err, store.ErrTooSoon): // another process has this turn
		return nil, nil
	case chosen == nil && err == nil:
		c.idle(ctx)
		return nil, nil
	case chosen == nil:
		return nil, err
	}
	for {
		latest, err := c.await(ctx, func(s queue.CrawlState) time.Time { return s.NextSlot })
		if err != nil || latest.Now.Sub(state.Now) > c.Store.Schedule().Pace+maxAddressAge {
			return nil, err
		}
		claim := c.Store.Claim
		if chosen.lane == queue.SurveyLane {
			claim = c.Store.ClaimDrawn
		}
		chosen.claim, err = claim(ctx, chosen.Host)
		switch _, notYet := errors.AsType[*store.NotYetError](err); {
		case errors.Is(err, store.ErrTooSoon):
			continue
		case notYet:
			return nil, nil
		case err != nil:
			return nil, err
		}
		c.underWay.Store(chosen.Host, nil)
		c.order.served(state.Turns, chosen.lane)
		c.survey.served(chosen.lane)
		c.recent = c.recent.with(chosen)
		return chosen, nil
	}
}

// await sleeps until a time that other processes, or the clock, may move.
func (c *Crawler) await(ctx context.Context, due func(queue.CrawlState) time.Time) (queue.CrawlState, error) {
	for {
		state, err := c.Store.CrawlState(ctx)
		if err != nil {
			return state, err
		}
		c.progress.lastLoop.Store(int64(c.Clock.Steady()))
		c.progress.state.Store(&state)
		if !due(state).After(state.Now) {
			return state, nil
		}
		if err := c.Clock.Sleep(ctx, min(due(state).Sub(state.Now), pollInterval)); err != nil {
			return state, err
		}
	}
}
