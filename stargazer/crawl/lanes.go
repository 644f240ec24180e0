package crawl

import (
	"slices"

	"example.org/stargazer/stargazer"
)

// wheel gives each lane its least share of turns: which lane is asked first.
var wheel = []stargazer.Lane{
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

// invited are the lanes that are served with the crawl off.
var invited = []stargazer.Lane{stargazer.RequestedLane, stargazer.PartnerLane, stargazer.NewPartnerLane}

// neverYield are the lanes whose hosts are visited even right after a neighbour.
var neverYield = []stargazer.Lane{stargazer.SeedLane, stargazer.RequestedLane, stargazer.SpareLane}

// headStart is how many partners in a row go before all others. Past it the
// wheel applies, so that a flood of partners starves nobody.
const headStart = 50

// rota decides which lanes are asked in a turn, and in what order.
type rota struct {
	discover   bool
	partnerRun int // visits to partners since none was waiting
}

func (r *rota) lanes(turn int64) []stargazer.Lane {
	wanted := []stargazer.Lane{stargazer.SeedLane, wheel[turn%int64(len(wheel))]}
	if r.partnerRun < headStart && wanted[1] != stargazer.RequestedLane {
		wanted = slices.Insert(wanted, 1, stargazer.PartnerLane, stargazer.NewPartnerLane)
	}
	var lanes []stargazer.Lane
	for _, lane := range append(wanted, precedence...) {
		if !slices.Contains(lanes, lane) && (r.discover || slices.Contains(invited, lane)) {
			lanes = append(lanes, lane)
		}
	}
	return lanes
}

// served notes which lane got a turn.
func (r *rota) served(turn int64, lane stargazer.Lane) {
	switch lane {
	case stargazer.PartnerLane, stargazer.NewPartnerLane:
		r.partnerRun++
	case wheel[turn%int64(len(wheel))], stargazer.SeedLane, stargazer.RequestedLane:
	default: // the partners were asked, and had nobody
		r.partnerRun = 0
	}
}
