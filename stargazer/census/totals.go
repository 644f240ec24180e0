package census

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Basis is what stands behind a figure: how many servers, and when they were read.
type Basis struct {
	Servers        int64
	Oldest, Newest time.Time // zero with no server
}

func (b *Basis) add(describedAt time.Time) {
	if b.Servers == 0 || describedAt.Before(b.Oldest) {
		b.Oldest = describedAt
	}
	if describedAt.After(b.Newest) {
		b.Newest = describedAt
	}
	b.Servers++
}

// Total is a sum over the servers that report a count. With none it is unknown.
type Total struct {
	Sum stargazer.Count
	Basis
}

func (t *Total) add(count stargazer.Count, describedAt time.Time) {
	if count.Known {
		t.Sum = stargazer.CountOf(t.Sum.N + count.N)
		t.Basis.add(describedAt)
	}
}

// Totals are the sums over a set of servers.
type Totals struct {
	Basis
	Accounts, MonthlyActive, Posts Total
}

func (t *Totals) add(s *stargazer.Server) {
	t.Basis.add(s.DescribedAt)
	t.Accounts.add(s.Accounts, s.DescribedAt)
	t.MonthlyActive.add(s.MonthlyActive, s.DescribedAt)
	t.Posts.add(s.Posts, s.DescribedAt)
}

// Group is the servers that have something in common.
type Group struct {
	Name string // empty for those of which it is unknown
	Totals
}

type groups map[string]*Group

func (g groups) add(name string, s *stargazer.Server) {
	group := g[name]
	if group == nil {
		group = &Group{Name: name}
		g[name] = group
	}
	group.add(s)
}

func (g groups) ranked() []Group {
	ranked := make([]Group, 0, len(g))
	for _, group := range g {
		ranked = append(ranked, *group)
	}
	slices.SortFunc(ranked, func(a, b Group) int {
		return cmp.Or(cmp.Compare(b.Servers, a.Servers), cmp.Compare(a.Name, b.Name))
	})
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
	Totals
	Uncounted Uncounted
	Software  []Group
	// Each counted server is either in Countries or in CDNs.
	Countries, CDNs []Group
	Networks        []Group // of the servers in Countries; small ones have none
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
			summary.add(&s)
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
func Versions(listed iter.Seq[stargazer.Server], software string, at time.Time) (Totals, []Group) {
	var totals Totals
	versions := groups{}
	for s := range listed {
		if s.Software == software && s.Counted(at) {
			totals.add(&s)
			versions.add(s.Version, &s)
		}
	}
	return totals, versions.ranked()
}
