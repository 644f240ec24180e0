package crawl

import (
	"context"
	"errors"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl/rank"
	"example.org/stargazer/stargazer/store"
)

const (
	// LookUpsPerSlot bounds the DNS look-ups between two visits. A name that
	// does not exist contacts nobody, so it need not cost a slot.
	LookUpsPerSlot = 20
	// lookUpsPerLane keeps a lane full of dead names from using all of them.
	lookUpsPerLane = 10
)

// A chooser holds the state of one turn.
type chooser struct {
	*Crawler
	state       stargazer.CrawlState
	busyDomains map[string]bool
	taken       bool // the store has given this process the turn
	lookUps     int
	faults      int  // look-ups that failed on our side
	checked     bool // a control name has resolved
	tried       map[stargazer.Host]bool
	passed      [reasons]*job // the first that was passed over for each reason
}

// The reasons to let others go first, mildest first.
const (
	busyAddress = iota
	busyDomain
	unlikelyAgain
	reasons
)

// choose returns the host for the next slot, looked up, or nil.
func (c *Crawler) choose(ctx context.Context, state stargazer.CrawlState) (*job, error) {
	c.network.noteSharedState(state)
	if c.Discover {
		if err := c.refreshShortlist(ctx, state.Now); err != nil {
			return nil, err
		}
	}
	turn := &chooser{Crawler: c, state: state, busyDomains: c.recent.busyDomains(), tried: map[stargazer.Host]bool{}}
	// The second round gives lanes that had more to offer the look-ups that are left.
	lanes := c.order.lanes(state.Turns, c.Discover)
	for round := 0; round < 2 && len(lanes) > 0; round++ {
		var again []stargazer.Lane
		for _, lane := range lanes {
			tried := len(turn.tried)
			if chosen, err := turn.tryLane(ctx, lane); chosen != nil || err != nil {
				return chosen, err
			}
			if len(turn.tried) > tried {
				again = append(again, lane)
			}
		}
		lanes = again
	}
	return turn.fallBack(ctx)
}

// fallBack gives the slot to a host that was passed over, or to one that is not
// due yet, rather than waste it.
func (c *chooser) fallBack(ctx context.Context) (*job, error) {
	if j := c.passed[busyAddress]; j != nil {
		return j, nil
	}
	j := c.passed[busyDomain]
	if j == nil && c.Discover {
		if chosen, err := c.tryLane(ctx, stargazer.SpareLane); chosen != nil || err != nil {
			return chosen, err
		}
		j = c.passed[unlikelyAgain]
	}
	if j == nil {
		return nil, nil
	}
	return c.lookUp(ctx, j)
}

// spent reports whether to stop trying lanes. Some look-ups stay in reserve for
// the fallback and for checks on our own DNS.
func (c *chooser) spent() bool { return c.lookUps >= LookUpsPerSlot-reservedLookUps || c.faults >= 3 }

func (c *chooser) tryLane(ctx context.Context, lane stargazer.Lane) (*job, error) {
	if c.spent() {
		return nil, nil
	}
	jobs, err := c.candidates(ctx, lane)
	if err != nil {
		return nil, err
	}
	limit := c.lookUps + lookUpsPerLane
	for _, j := range jobs {
		if c.lookUps >= limit || c.spent() || j.Unlikely && c.passed[unlikelyAgain] != nil {
			break
		}
		if _, underWay := c.underWay.Load(j.Host); underWay || c.tried[j.Host] {
			continue
		}
		c.tried[j.Host] = true
		if chosen, err := c.try(ctx, j); chosen != nil || err != nil {
			return chosen, err
		}
	}
	return nil, nil
}

func (c *chooser) candidates(ctx context.Context, lane stargazer.Lane) (jobs []*job, err error) {
	if lane == stargazer.DiscoveryLane {
		for _, name := range c.names.Best(2*LookUpsPerSlot, c.busyDomains) {
			jobs = append(jobs, &job{Candidate: name, lane: lane})
		}
		return jobs, nil
	}
	hosts, err := c.Store.Due(ctx, lane, c.state.Now, !c.Discover, LookUpsPerSlot)
	for _, host := range hosts {
		jobs = append(jobs, &job{Candidate: rank.Candidate{Host: host}, lane: lane})
	}
	return jobs, err
}

// try returns the job if it should have the slot.
func (c *chooser) try(ctx context.Context, j *job) (*job, error) {
	if ok, err := c.admitted(ctx, j); !ok {
		return nil, err
	}
	if j.Unlikely && c.recent.hasUnlikely() {
		return nil, c.passOver(ctx, j, unlikelyAgain)
	}
	spaced := !slices.Contains(unspacedLanes, j.lane)
	if spaced && c.busyDomains[j.Host.Domain()] {
		return nil, c.passOver(ctx, j, busyDomain)
	}
	if found, err := c.lookUp(ctx, j); found == nil {
		return nil, err
	}
	busy := spaced && c.recent.hasAddress(j.addresses)
	if j.lane == stargazer.DiscoveryLane {
		c.names.LearnAddress(j.Candidate, busy)
	}
	if busy {
		return nil, c.passOver(ctx, j, busyAddress)
	}
	return j, nil
}

func (c *chooser) admitted(ctx context.Context, j *job) (bool, error) {
	switch j.lane {
	case stargazer.LargeLane:
		if outgrown, err := c.Store.Outgrown(ctx, j.Host); outgrown || err != nil {
			return false, err
		}
	case stargazer.DiscoveryLane:
		if waiting, err := c.Store.Waiting(ctx, j.Host, c.state.Now); !waiting {
			c.names.Drop(j.Host)
			return false, err
		}
	}
	err := c.Store.Admits(ctx, j.Host, c.state.Now)
	notYet, refused := errors.AsType[*store.NotYetError](err)
	switch {
	case !refused:
		return err == nil, err
	case j.lane == stargazer.DiscoveryLane:
		c.names.Suspend(j.Host.Domain(), notYet.Until)
		return false, nil
	}
	return false, c.Store.Postpone(ctx, j.Host, notYet.Until)
}

// passOver lets others go first. The host gets the slot after all if nobody else wants it.
func (c *chooser) passOver(ctx context.Context, j *job, reason int) error {
	if c.passed[reason] == nil {
		c.passed[reason] = j
	}
	if j.lane == stargazer.DiscoveryLane {
		return nil
	}
	return c.Store.StepBack(ctx, j.Host)
}
