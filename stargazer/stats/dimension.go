package stats

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// MaxGroups bounds the groups of one dimension that are shown for one time, since
// servers name their own software. It is above the number of countries.
const MaxGroups = 500

// Dimension is what the servers of a group have in common.
type Dimension string

// The dimensions. Each counted server is either behind a CDN, or in a country and a network.
const (
	InAll      Dimension = "all"
	BySoftware Dimension = "software"
	ByCountry  Dimension = "country"
	ByCDN      Dimension = "cdn"
	ByNetwork  Dimension = "network"
)

// Group is the servers that have one name in a dimension. The name is empty for InAll,
// and for the servers of which it is unknown.
type Group struct {
	Dimension Dimension
	Name      string
	ASN       uint32 // of a network, in place of its name, which may change
}

// Grouper sorts servers into groups. It knows each network by the name in its latest reading.
type Grouper struct{ networks map[uint32]networkName }

type networkName struct {
	name   string
	readAt time.Time
}

// GroupsOf passes on each group that a server is in.
func (g *Grouper) GroupsOf(s *stargazer.Server, in func(Group)) {
	in(Group{Dimension: InAll})
	in(Group{Dimension: BySoftware, Name: s.Software})
	if s.Location.CDN != "" {
		in(Group{Dimension: ByCDN, Name: s.Location.CDN})
		return
	}
	in(Group{Dimension: ByCountry, Name: s.Location.Country})
	in(Group{Dimension: ByNetwork, ASN: s.Location.ASN})
	if g.networks == nil {
		g.networks = map[uint32]networkName{}
	}
	if asn := s.Location.ASN; asn != 0 && s.DescribedAt.After(g.networks[asn].readAt) {
		g.networks[asn] = networkName{cmp.Or(s.Location.Network, fmt.Sprint("AS", asn)), s.DescribedAt}
	}
}

// NamedSums are the figures of the servers that have something in common.
type NamedSums struct {
	Name string // empty for those of which it is unknown
	ASN  uint32 // of a network
	Sums
}

// ByServers orders groups from the largest, and then by name.
func ByServers(a, b NamedSums) int {
	return cmp.Or(cmp.Compare(b.Servers, a.Servers), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ASN, b.ASN))
}

// Ranked returns the groups of one dimension, largest first.
func (g *Grouper) Ranked(groups map[Group]Sums, dimension Dimension) []NamedSums {
	ranked := []NamedSums{}
	for group, sums := range groups {
		if group.Dimension == dimension {
			ranked = append(ranked, NamedSums{cmp.Or(group.Name, g.networks[group.ASN].name), group.ASN, sums})
		}
	}
	slices.SortFunc(ranked, ByServers)
	return ranked
}
