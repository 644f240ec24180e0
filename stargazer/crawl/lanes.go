package crawl

import (
	"slices"

	"example.org/stargazer/stargazer"
)

// laneCycle gives each lane its least share of turns: which lane is asked first.
var laneCycle = []stargazer.Lane{
	stargazer.PartnerLane, stargazer.LargeLane, stargazer.TailLane, stargazer.DiscoveryLane, stargazer.NewPartnerLane,
	stargazer.TailLane, stargazer.RequestedLane, stargazer.DiscoveryLane, stargazer.PartnerLane, stargazer.LargeLane,
	stargazer.TailLane, stargazer.RetryLane, stargazer.DiscoveryLane, stargazer.NewPartnerLane, stargazer.TailLane,
	stargazer.LeadLane, stargazer.PartnerLane, stargazer.LargeLane, stargazer.TailLane, stargazer.DiscoveryLane,
	stargazer.PartnerLane, stargazer.TailLane, stargazer.DiscoveryLane, stargazer.DeadLane,
}

// precedence is who gets a turn that its own lane does not need.
var precedence = []stargazer.Lane{
	stargazer.RequestedLane, stargazer.PartnerLane, stargazer.NewPartnerLane, stargazer.LargeLane,
	stargazer.TailLane, stargazer.LeadLane, stargazer.DiscoveryLane, stargazer.RetryLane, stargazer.DeadLane,
}

// lanesWithoutCrawl are the lanes that are served with the crawl off.
var lanesWithoutCrawl = []stargazer.Lane{stargazer.RequestedLane, stargazer.PartnerLane, stargazer.NewPartnerLane}

// unspacedLanes are the lanes whose hosts are visited even if their domain or address is busy.
var unspacedLanes = []stargazer.Lane{stargazer.SeedLane, stargazer.RequestedLane, stargazer.SpareLane}

// unconfirmedLanes hold the hosts that are not known to be servers.
var unconfirmedLanes = []stargazer.Lane{stargazer.DiscoveryLane, stargazer.SurveyLane, stargazer.DeadLane, stargazer.LeadLane, stargazer.NewPartnerLane}

// headStart is how many partners in a row go before all others. Past it
// laneCycle applies, so that a flood of partners starves nobody.
const headStart = 50

// laneOrder decides which lanes are asked in a turn, and in what order.
type laneOrder struct {
	partnerRun int // visits to partners since none was waiting
}

func (o *laneOrder) lanes(turn int64, discover bool) []stargazer.Lane {
	wanted := []stargazer.Lane{stargazer.SeedLane, laneCycle[turn%int64(len(laneCycle))]}
	if o.partnerRun < headStart && wanted[1] != stargazer.RequestedLane {
		wanted = slices.Insert(wanted, 1, stargazer.PartnerLane, stargazer.NewPartnerLane)
	}
	var lanes []stargazer.Lane
	for _, lane := range append(wanted, precedence...) {
		if lane == stargazer.DiscoveryLane && discover && !slices.Contains(lanes, lane) {
			lanes = append(lanes, stargazer.SurveyLane) // It takes its share out of discovery's turns.
		}
		if !slices.Contains(lanes, lane) && (discover || slices.Contains(lanesWithoutCrawl, lane)) {
			lanes = append(lanes, lane)
		}
	}
	return lanes
}

// served notes which lane got a turn.
func (o *laneOrder) served(turn int64, lane stargazer.Lane) {
	if lane == stargazer.SurveyLane {
		lane = stargazer.DiscoveryLane
	}
	switch lane {
	case stargazer.PartnerLane, stargazer.NewPartnerLane:
		o.partnerRun++
	case laneCycle[turn%int64(len(laneCycle))], stargazer.SeedLane, stargazer.RequestedLane:
	default: // the partners were asked, and had nobody
		o.partnerRun = 0
	}
}
