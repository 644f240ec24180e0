// Package crawl decides who is visited next, and when. The store's claim is
// what keeps the promises; this package only tries to spend each slot well.
package crawl

import (
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// Visitor looks up and visits hosts.
type Visitor interface {
	LookUp(context.Context, stargazer.Host) ([]netip.Addr, error)
	Visit(context.Context, stargazer.Plan) stargazer.Report
}

// Config is what a Crawler needs.
type Config struct {
	Store   *store.Store
	Visitor Visitor
	Clock   stargazer.Clock // for waiting; the time is the store's
	Log     *slog.Logger
	// Discover turns the crawl on. Without it only partners, and listed servers
	// on request, are visited, and no peer list is read.
	Discover bool
	// Observe, if set, is told of each visit that ended.
	Observe func(stargazer.Lane, stargazer.Report)
}

// Crawler visits one server a slot.
type Crawler struct {
	Config
	names    *shortlist
	rota     rota
	recent   crowd
	network  network
	pulse    pulse
	underWay sync.Map // of hosts
}

const (
	// mostAtOnce bounds the visits under way. At the promised pace even
	// the longest Crawl-delay stays below it.
	mostAtOnce = 256
	// longestNap is how soon new work, or a mended database, is noticed.
	longestNap = 5 * time.Second
	// databasePatience ends a wait on a connection whose other end has vanished.
	databasePatience = 5 * time.Minute
	// stopGrace is how long a stop waits for the last writes.
	stopGrace = 5 * time.Second
)

// New returns a crawler that goes on where the store left off.
func New(ctx context.Context, config Config) (*Crawler, error) {
	if err := config.Store.AdoptSchedule(ctx); err != nil {
		return nil, err
	}
	c := &Crawler{Config: config, rota: rota{discover: config.Discover}}
	c.network.excused = map[stargazer.Host]int64{}
	var err error
	if c.network.latest, err = config.Store.LatelyReached(ctx, witnesses+1); err != nil || !config.Discover {
		return c, err
	}
	c.names, err = openShortlist(ctx, config.Store)
	return c, err
}

// Seed queues hosts ahead of all others, and warns if that leads nowhere soon.
func (c *Crawler) Seed(ctx context.Context, seeds []stargazer.Host) error {
	if !c.Discover {
		if len(seeds) > 0 {
			c.Log.Warn("seeds are visited only with --crawl")
		}
		return nil
	}
	if err := c.Store.Seed(ctx, seeds); err != nil {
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
	room := make(chan struct{}, mostAtOnce)
	for ctx.Err() == nil {
		room <- struct{}{}
		turn, cancel := context.WithTimeout(ctx, 2*c.Store.Schedule().Pace+databasePatience)
		job, err := c.next(turn)
		outlasted := turn.Err() != nil // a long wait for a slot ends this way too
		cancel()
		if job != nil {
			visits.Go(func() { c.visit(ctx, job); <-room })
			continue
		}
		<-room
		if err != nil && !outlasted {
			c.Log.Error("the crawl waits for the database", "error", err)
			c.nap(ctx)
		}
	}
	visits.Wait()
	if c.names != nil {
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
		defer cancel()
		if err := c.names.save(last); err != nil {
			c.Log.Error("the latest hints are lost", "error", err)
		}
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

func (c *Crawler) nap(ctx context.Context) {
	_ = c.Clock.Sleep(ctx, min(c.Store.Schedule().Pace, longestNap))
}

// next waits for a turn, chooses, waits for the slot and claims it. It returns
// nil if this turn leads to no visit.
func (c *Crawler) next(ctx context.Context) (*job, error) {
	state, err := c.await(ctx, func(s stargazer.CrawlState) time.Time { return s.NextTurn })
	if err != nil {
		return nil, err
	}
	chosen, err := c.choose(ctx, state)
	if errors.Is(err, store.ErrTooSoon) { // another process has this turn
		return nil, nil
	}
	if chosen == nil {
		if err == nil {
			c.nap(ctx)
		}
		return nil, err
	}
	for {
		latest, err := c.await(ctx, func(s stargazer.CrawlState) time.Time { return s.NextSlot })
		if err != nil || latest.Now.Sub(state.Now) > c.Store.Schedule().Pace+staleChoice {
			return nil, err
		}
		chosen.claim, err = c.Store.Claim(ctx, chosen.host)
		switch _, notYet := errors.AsType[*store.NotYetError](err); {
		case errors.Is(err, store.ErrTooSoon):
			continue
		case notYet:
			return nil, nil
		case err != nil:
			return nil, err
		}
		c.underWay.Store(chosen.host, nil)
		c.rota.served(state.Turns, chosen.lane)
		c.recent.add(chosen)
		return chosen, nil
	}
}

// staleChoice is how long past its slot a looked-up address is still dialled.
const staleChoice = 5 * time.Minute

// await sleeps until a time that other processes, or the clock, may move.
func (c *Crawler) await(ctx context.Context, due func(stargazer.CrawlState) time.Time) (stargazer.CrawlState, error) {
	for {
		state, err := c.Store.CrawlState(ctx)
		if err != nil {
			return state, err
		}
		c.pulse.beat.Store(c.Clock.Now().Unix())
		c.pulse.behind.Store(state.ClockBehind())
		c.pulse.stalled.Store(state.Stalled())
		if !due(state).After(state.Now) {
			return state, nil
		}
		if err := c.Clock.Sleep(ctx, min(due(state).Sub(state.Now), longestNap)); err != nil {
			return state, err
		}
	}
}
