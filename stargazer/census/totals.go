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
	Networks        []stats.NamedSums // of the servers in Countries; small ones are in the group with no name
}

// Listed is the number of servers, counted or not.
func (s Summary) Listed() int64 {
	return s.Servers + s.Uncounted.Down + s.Uncounted.Gone + s.Uncounted.Suspect + s.Uncounted.Stale
}

// Summarize adds up the listed servers that count at the given time.
func Summarize(listed iter.Seq[stargazer.Server], at time.Time) Summary {
	summary := Summary{At: at}
	var grouper stats.Grouper
	sums := map[stats.Group]*stats.Sums{}
	for s := range listed {
		switch s.Uncounted(at) {
		case "":
			grouper.GroupsOf(&s, func(group stats.Group) {
				if sums[group] == nil {
					sums[group] = new(stats.Sums)
				}
				sums[group].Add(&s)
			})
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
	all := make(map[stats.Group]stats.Sums, len(sums))
	for group := range sums {
		all[group] = *sums[group]
	}
	summary.Sums, summary.Software = all[stats.Group{Dimension: stats.InAll}], grouper.Ranked(all, stats.BySoftware)
	summary.Countries, summary.CDNs = grouper.Ranked(all, stats.ByCountry), grouper.Ranked(all, stats.ByCDN)
	summary.Networks = grouper.Ranked(all, stats.ByNetwork)
	return summary
}

// Versions adds up the counted servers that run some programs, in all and by
// version, largest first.
func (c *Census) Versions(software []string) (stats.Sums, []stats.NamedSums) {
	var totals stats.Sums
	versions := groups{}
	for _, name := range software {
		for s := range c.Running(name) {
			if s.Counted(c.At) {
				totals.Add(&s)
				versions.add(s.Version, &s)
			}
		}
	}
	return totals, versions.ranked()
}
