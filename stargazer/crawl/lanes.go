package crawl

import (
	"slices"

	"example.org/stargazer/stargazer/queue"
)

// laneCycle gives each lane its least share of turns: which lane is asked first.
var laneCycle = []queue.Lane{
	queue.PartnerLane, queue.LargeLane, queue.TailLane, queue.DiscoveryLane, queue.NewPartnerLane,
	queue.TailLane, queue.RequestedLane, queue.DiscoveryLane, queue.PartnerLane, queue.LargeLane,
	queue.TailLane, queue.RetryLane, queue.DiscoveryLane, queue.NewPartnerLane, queue.TailLane,
	queue.LeadLane, queue.PartnerLane, queue.LargeLane, queue.TailLane, queue.DiscoveryLane,
	queue.PartnerLane, queue.TailLane, queue.DiscoveryLane, queue.DeadLane,
}

// precedence is who gets a turn that its own lane does not need.
var precedence = []queue.Lane{
	queue.RequestedLane, queue.PartnerLane, queue.NewPartnerLane, queue.LargeLane,
	queue.TailLane, queue.LeadLane, queue.DiscoveryLane, queue.RetryLane, queue.DeadLane,
}

// lanesWithoutCrawl are the lanes that are served with the crawl off.
var lanesWithoutCrawl = []queue.Lane{queue.RequestedLane, queue.PartnerLane, queue.NewPartnerLane}

// unspacedLanes are the lanes whose hosts are visited even if their domain or address is busy.
var unspacedLanes = []queue.Lane{queue.SeedLane, queue.RequestedLane, queue.SpareLane}

// unconfirmedLanes hold the hosts that are not known to be servers.
var unconfirmedLanes = []queue.Lane{queue.DiscoveryLane, queue.SurveyLane, queue.DeadLane, queue.LeadLane, queue.NewPartnerLane}

// headStart is how many partners in a row go before all others. Past it
// laneCycle applies, so that a flood of partners starves nobody.
const headStart = 50

// laneOrder decides which lanes are asked in a turn, and in what order.
type laneOrder struct {
	partnerRun int // visits to partners since none was waiting
}

func (o *laneOrder) lanes(turn int64, discover bool) []queue.Lane {
	wanted := []queue.Lane{queue.SeedLane, laneCycle[turn%int64(len(laneCycle))]}
	if o.partnerRun < headStart && wanted[1] != queue.RequestedLane {
		wanted = slices.Insert(wanted, 1, queue.PartnerLane, queue.NewPartnerLane)
	}
	var lanes []queue.Lane
	for _, lane := range append(wanted, precedence...) {
		if lane == queue.DiscoveryLane && discover && !slices.Contains(lanes, lane) {
			lanes = append(lanes, queue.SurveyLane) // It takes its share out of discovery's turns.
		}
		if !slices.Contains(lanes, lane) && (discover || slices.Contains(lanesWithoutCrawl, lane)) {
			lanes = append(lanes, lane)
		}
	}
	return lanes
}

// served notes which lane got a turn.
func (o *laneOrder) served(turn int64, lane queue.Lane) {
	if lane == queue.SurveyLane {
		lane = queue.DiscoveryLane
	}
	switch lane {
	case queue.PartnerLane, queue.NewPartnerLane:
		o.partnerRun++
	case laneCycle[turn%int64(len(laneCycle))], queue.SeedLane, queue.RequestedLane:
	default: // the partners were asked, and had nobody
		o.partnerRun = 0
	}
}
