package crawl

import (
	"context"
	"errors"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

const (
	// LookUpsPerSlot bounds the DNS look-ups between two visits. A name that
	// does not exist contacts nobody, so it need not cost a slot.
	LookUpsPerSlot = 20
	// lookUpsPerLane keeps a lane full of dead names from using all of them.
	lookUpsPerLane = 10
)

// A turn is one round of choosing.
type turn struct {
	*Crawler
	state   stargazer.CrawlState
	taken   bool
	lookUps int
	faults  int // look-ups that failed on our side
	checked bool
	tried   map[stargazer.Host]bool
	passed  [reasons]*job // the first that was passed over for each reason
}

// The reasons to let others go first, mildest first.
const (
	crowdedAddress = iota
	crowdedDomain
	anotherLongShot
	reasons
)

// choose returns the host for the next slot, looked up, or nil.
func (c *Crawler) choose(ctx context.Context, state stargazer.CrawlState) (*job, error) {
	t := &turn{Crawler: c, state: state, tried: map[stargazer.Host]bool{}}
	c.network.heard(state)
	if c.Discover {
		if err := c.names.refresh(ctx, state.Now); err != nil {
			return nil, err
		}
	}
	// The second round gives lanes that had more to offer the look-ups that are left.
	lanes := c.rota.lanes(state.Turns)
	for round := 0; round < 2 && len(lanes) > 0; round++ {
		var busy []stargazer.Lane
		for _, lane := range lanes {
			tried := len(t.tried)
			if chosen, err := t.tryLane(ctx, lane); chosen != nil || err != nil {
				return chosen, err
			}
			if len(t.tried) > tried {
				busy = append(busy, lane)
			}
		}
		lanes = busy
	}
	return t.fallBack(ctx)
}

// fallBack gives the slot to a host that was passed over, or to one that is not
// due yet, rather than waste it.
func (t *turn) fallBack(ctx context.Context) (*job, error) {
	if j := t.passed[crowdedAddress]; j != nil {
		return j, nil
	}
	j := t.passed[crowdedDomain]
	if j == nil && t.Discover {
		if chosen, err := t.tryLane(ctx, stargazer.SpareLane); chosen != nil || err != nil {
			return chosen, err
		}
		j = t.passed[anotherLongShot]
	}
	if j == nil {
		return nil, nil
	}
	return t.lookUp(ctx, j)
}

// spent keeps look-ups in reserve for the fallback and for checks on our own DNS.
func (t *turn) spent() bool { return t.lookUps >= LookUpsPerSlot-reservedLookUps || t.faults >= 3 }

func (t *turn) tryLane(ctx context.Context, lane stargazer.Lane) (*job, error) {
	if t.spent() {
		return nil, nil
	}
	jobs, err := t.candidates(ctx, lane)
	if err != nil {
		return nil, err
	}
	limit := t.lookUps + lookUpsPerLane
	for _, j := range jobs {
		if t.lookUps >= limit || t.spent() || j.longShot && t.passed[anotherLongShot] != nil {
			break
		}
		if _, underWay := t.underWay.Load(j.host); underWay || t.tried[j.host] {
			continue
		}
		t.tried[j.host] = true
		if chosen, err := t.try(ctx, j); chosen != nil || err != nil {
			return chosen, err
		}
	}
	return nil, nil
}

func (t *turn) candidates(ctx context.Context, lane stargazer.Lane) ([]*job, error) {
	if lane == stargazer.DiscoveryLane {
		return t.names.best(2*LookUpsPerSlot, t.recent.hasDomain), nil
	}
	hosts, err := t.Store.Due(ctx, lane, t.state.Now, !t.Discover, LookUpsPerSlot)
	jobs := make([]*job, len(hosts))
	for i, host := range hosts {
		jobs[i] = &job{host: host, lane: lane}
	}
	return jobs, err
}

// try returns the job if it should have the slot.
func (t *turn) try(ctx context.Context, j *job) (*job, error) {
	if ok, err := t.admitted(ctx, j); !ok {
		return nil, err
	}
	if j.longShot && t.recent.hasLongShot() {
		return nil, t.passOver(ctx, j, anotherLongShot)
	}
	yields := !slices.Contains(neverYield, j.lane)
	if yields && t.recent.hasDomain(j.host.Domain()) {
		return nil, t.passOver(ctx, j, crowdedDomain)
	}
	if found, err := t.lookUp(ctx, j); found == nil {
		return nil, err
	}
	crowded := yields && t.recent.hasAddress(j.addresses)
	if j.lane == stargazer.DiscoveryLane {
		t.names.learnCrowding(j.hints, crowded)
	}
	if crowded {
		return nil, t.passOver(ctx, j, crowdedAddress)
	}
	return j, nil
}

func (t *turn) admitted(ctx context.Context, j *job) (bool, error) {
	switch j.lane {
	case stargazer.LargeLane:
		if outgrown, err := t.Store.Outgrown(ctx, j.host); outgrown || err != nil {
			return false, err
		}
	case stargazer.DiscoveryLane:
		if waiting, err := t.Store.Waiting(ctx, j.host, t.state.Now); !waiting {
			t.names.drop(j.host)
			return false, err
		}
	default:
	}
	err := t.Store.Admits(ctx, j.host, t.state.Now)
	notYet, refused := errors.AsType[*store.NotYetError](err)
	switch {
	case !refused:
		return err == nil, err
	case j.lane == stargazer.DiscoveryLane:
		t.names.shelve(j.host.Domain(), notYet.Until)
		return false, nil
	}
	return false, t.Store.Postpone(ctx, j.host, notYet.Until)
}

// passOver lets others go first. The host gets the slot after all if nobody else wants it.
func (t *turn) passOver(ctx context.Context, j *job, reason int) error {
	if t.passed[reason] == nil {
		t.passed[reason] = j
	}
	if j.lane == stargazer.DiscoveryLane {
		return nil
	}
	return t.Store.StepBack(ctx, j.host)
}
