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
	stargazer.TailLane, stargazer.DiscoveryLane, stargazer.RetryLane, stargazer.LeadLane, stargazer.DeadLane,
}

// invited are the lanes that are served with the crawl off.
var invited = []stargazer.Lane{stargazer.RequestedLane, stargazer.PartnerLane, stargazer.NewPartnerLane}

// neverYield are the lanes whose hosts are visited even right after a neighbour.
var neverYield = []stargazer.Lane{stargazer.SeedLane, stargazer.RequestedLane, stargazer.SpareLane}

// lanesOf returns the order in which lanes are asked in a turn.
func lanesOf(turn int64, discover bool) []stargazer.Lane {
	first := wheel[turn%int64(len(wheel))]
	rest := slices.DeleteFunc(slices.Clone(precedence), func(lane stargazer.Lane) bool { return lane == first })
	lanes := append([]stargazer.Lane{stargazer.SeedLane, first}, rest...)
	return slices.DeleteFunc(lanes, func(lane stargazer.Lane) bool { return !discover && !slices.Contains(invited, lane) })
}
