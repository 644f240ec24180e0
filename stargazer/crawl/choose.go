package crawl

import (
	"context"
	"errors"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/crawl/rank"
	"example.org/stargazer/stargazer/queue"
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
	state       queue.CrawlState
	busyDomains map[string]bool
	taken       bool // the store has given this process the turn
	lookUps     int
	faults      int  // look-ups that failed on our side
	checked     bool // a control name has resolved
	metSurveyed bool
	tried       map[stargazer.Host]bool
	passed      [reasons][]*job // those that were passed over, by reason
}

// The reasons to let others go first, mildest first.
const (
	busyAddress = iota
	busyDomain
	unlikelyAgain
	reasons
)

// choose returns the host for the next slot, looked up, or nil.
func (c *Crawler) choose(ctx context.Context, state queue.CrawlState) (*job, error) {
	c.network.noteSharedState(state)
	if c.Discover {
		if err := errors.Join(c.refreshShortlist(ctx, state.Now), c.renewSurvey(ctx, state.Now)); err != nil {
			return nil, err
		}
	}
	turn := &chooser{Crawler: c, state: state, busyDomains: c.recent.busyDomains(), tried: map[stargazer.Host]bool{}}
	for {
		chosen, err := turn.pick(ctx)
		if chosen != nil || err != nil || !turn.metSurveyed {
			return chosen, err
		}
		// A name that the survey had visited came first, and so others may be on offer now.
		turn.metSurveyed, turn.passed = false, [reasons][]*job{}
	}
}

func (c *chooser) pick(ctx context.Context) (*job, error) {
	// The second round gives lanes that had more to offer the look-ups that are left.
	lanes := c.order.lanes(c.state.Turns, c.Discover)
	for round := 0; round < 2 && len(lanes) > 0; round++ {
		var again []queue.Lane
		for _, lane := range lanes {
			tried := len(c.tried)
			if chosen, err := c.tryLane(ctx, lane); chosen != nil || err != nil {
				return chosen, err
			}
			if len(c.tried) > tried {
				again = append(again, lane)
			}
		}
		lanes = again
	}
	return c.fallBack(ctx)
}

// fallBack gives the slot to a host that was passed over, or to one that is not
// due yet, rather than waste it.
func (c *chooser) fallBack(ctx context.Context) (*job, error) {
	for reason := range reasons {
		if reason == unlikelyAgain && c.Discover {
			if chosen, err := c.tryLane(ctx, queue.SpareLane); chosen != nil || err != nil {
				return chosen, err
			}
		}
		for _, j := range c.passed[reason] {
			switch j, err := c.unlessSurveyed(ctx, j); {
			case err != nil:
				return nil, err
			case j == nil:
			case reason == busyAddress: // It has been looked up.
				return j, nil
			default:
				return c.lookUp(ctx, j)
			}
		}
	}
	return nil, nil
}

// spent reports whether to stop trying lanes. Some look-ups stay in reserve for
// the fallback and for checks on our own DNS.
func (c *chooser) spent() bool { return c.lookUps >= LookUpsPerSlot-reservedLookUps || c.faults >= 3 }

func (c *chooser) tryLane(ctx context.Context, lane queue.Lane) (*job, error) {
	if c.spent() {
		return nil, nil
	}
	jobs, err := c.candidates(ctx, lane)
	if err != nil {
		return nil, err
	}
	limit := c.lookUps + lookUpsPerLane
	for _, j := range jobs {
		if c.lookUps >= limit || c.spent() || j.Unlikely && len(c.passed[unlikelyAgain]) > 0 {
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

func (c *chooser) candidates(ctx context.Context, lane queue.Lane) (jobs []*job, err error) {
	if lane == queue.SurveyLane {
		return c.draws(ctx)
	}
	if lane == queue.DiscoveryLane {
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
	if j.lane == queue.DiscoveryLane {
		c.names.LearnAddress(j.Candidate, busy)
	}
	if busy {
		return nil, c.passOver(ctx, j, busyAddress)
	}
	return c.unlessSurveyed(ctx, j)
}

func (c *chooser) admitted(ctx context.Context, j *job) (bool, error) {
	switch j.lane {
	case queue.LargeLane:
		if outgrown, err := c.Store.Outgrown(ctx, j.Host); outgrown || err != nil {
			return false, err
		}
	case queue.DiscoveryLane:
		if waiting, err := c.Store.Waiting(ctx, j.Host, c.state.Now); !waiting {
			c.names.Drop(j.Host)
			return false, err
		}
		if server, visited, err := c.Store.Surveyed(ctx, j.Host); visited || err != nil {
			j.surveyed = reportOf(j.Host, server)
			return err == nil, err
		}
	}
	err := c.Store.Admits(ctx, j.Host, c.state.Now)
	notYet, refused := errors.AsType[*store.NotYetError](err)
	switch {
	case !refused:
		return err == nil, err
	case j.lane == queue.DiscoveryLane:
		c.names.Suspend(j.Host.Domain(), notYet.Until)
		return false, nil
	case j.lane == queue.SurveyLane:
		return false, c.Store.DrawnUnvisited(ctx, j.Host, queue.DrawHeld)
	}
	return false, c.Store.Postpone(ctx, j.Host, notYet.Until)
}

// passOver lets others go first. The host gets the slot after all if nobody else wants it.
func (c *chooser) passOver(ctx context.Context, j *job, reason int) error {
	c.passed[reason] = append(c.passed[reason], j)
	if j.lane == queue.DiscoveryLane || j.lane == queue.SurveyLane {
		return nil
	}
	return c.Store.StepBack(ctx, j.Host)
}
