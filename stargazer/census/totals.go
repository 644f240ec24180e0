package census

import (
	"iter"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

type groups map[string]*stats.NamedSums

func (g groups) add(name string, s *stargazer.Server) {
	if g[name] == nil {
		g[name] = &stats.NamedSums{Name: name}
	}
	g[name].Add(s)
}

func (g groups) ranked() []stats.NamedSums {
	ranked := make([]stats.NamedSums, 0, len(g))
	for _, group := range g {
		ranked = append(ranked, *group)
	}
	slices.SortFunc(ranked, stats.ByServers)
	return ranked
}

// Uncounted is the listed servers that stay out of the totals, each under the
// first reason that applies.
type Uncounted struct {
	Down    int64 `json:"down"`
	Gone    int64 `json:"gone"`
	Suspect int64 `json:"suspect"`
	Stale   int64 `json:"stale"`
}

// Summary is the figures of a census. Its groups come largest first.
type Summary struct {
	At time.Time
	stats.Sums
	Uncounted Uncounted
	Software  []stats.NamedSums
	// Each counted server is either in Countries or in CDNs.
	Countries, CDNs []stats.NamedSums
	Networks        []stats.NamedSums // of the servers in Countries; small ones have none
}

// Listed is the number of servers, counted or not.
func (s Summary) Listed() int64 {
	return s.Servers + s.Uncounted.Down + s.Uncounted.Gone + s.Uncounted.Suspect + s.Uncounted.Stale
}

// Summarize adds up the listed servers that count at the given time.
func Summarize(listed iter.Seq[stargazer.Server], at time.Time) Summary {
	summary := Summary{At: at}
	software, countries, cdns, networks := groups{}, groups{}, groups{}, groups{}
	for s := range listed {
		switch s.Uncounted(at) {
		case "":
			summary.Add(&s)
			software.add(s.Software, &s)
			if s.Location.CDN != "" {
				cdns.add(s.Location.CDN, &s)
			} else {
				countries.add(s.Location.Country, &s)
				networks.add(s.Location.Network, &s)
			}
		case stargazer.IsDown:
			summary.Uncounted.Down++
		case stargazer.IsGone:
			summary.Uncounted.Gone++
		case stargazer.IsSuspect:
			summary.Uncounted.Suspect++
		case stargazer.IsStale:
			summary.Uncounted.Stale++
		}
	}
	summary.Software, summary.Countries, summary.CDNs = software.ranked(), countries.ranked(), cdns.ranked()
	summary.Networks = networks.ranked()
	return summary
}

// Versions adds up the counted servers that run one software, in all and by
// version, largest first.
func (c *Census) Versions(software string) (stats.Sums, []stats.NamedSums) {
	var totals stats.Sums
	versions := groups{}
	for s := range c.Running(software) {
		if s.Counted(c.At) {
			totals.Add(&s)
			versions.add(s.Version, &s)
		}
	}
	return totals, versions.ranked()
}
