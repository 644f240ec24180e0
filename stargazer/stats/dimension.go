package stats

import (
	"cmp"
	"slices"

	"example.org/stargazer/stargazer"
)

// MaxGroups bounds the groups of one dimension that are shown for one time, since
// servers name their own software. It is above the number of countries.
const MaxGroups = 500

// Dimension is what the servers of a group have in common.
type Dimension string

// The dimensions. Each counted server is either in a country or behind a CDN.
const (
	InAll      Dimension = "all"
	BySoftware Dimension = "software"
	ByCountry  Dimension = "country"
	ByCDN      Dimension = "cdn"
)

// Group is the servers that have one name in a dimension. The name is empty for InAll,
// and for the servers of which it is unknown.
type Group struct {
	Dimension Dimension
	Name      string
}

// GroupsOf passes on each group that a server is in.
func GroupsOf(s *stargazer.Server, in func(Group)) {
	in(Group{Dimension: InAll})
	in(Group{BySoftware, s.Software})
	if s.Location.CDN != "" {
		in(Group{ByCDN, s.Location.CDN})
	} else {
		in(Group{ByCountry, s.Location.Country})
	}
}

// NamedSums are the figures of the servers that have something in common.
type NamedSums struct {
	Name string // empty for those of which it is unknown
	Sums
}

// ByServers orders groups from the largest, and then by name.
func ByServers(a, b NamedSums) int {
	return cmp.Or(cmp.Compare(b.Servers, a.Servers), cmp.Compare(a.Name, b.Name))
}

// Ranked returns the groups of one dimension, largest first.
func Ranked(groups map[Group]Sums, dimension Dimension) []NamedSums {
	ranked := []NamedSums{}
	for group, sums := range groups {
		if group.Dimension == dimension {
			ranked = append(ranked, NamedSums{group.Name, sums})
		}
	}
	slices.SortFunc(ranked, ByServers)
	return ranked
}
