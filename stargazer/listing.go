package stargazer

import "iter"

// Places is the number of steps from the start of a list to its end.
const Places = 4096

// Room in one list. The longest honest list known has about 106,000 names, and
// the largest hosting domain about 300 servers.
const (
	NamesPerList   = 300_000 // the last ones of a longer list
	NamesPerDomain = 1_000   // under one registrable domain
)

// Listing is a name's place in a peer list, and how many names there share its domain.
type Listing struct {
	Host            Host
	Place, Siblings int
}

// ListingsOf returns the names of a peer list that may get room, last first.
func ListingsOf(peers []Host) []Listing {
	return ListingsFromEnd(len(peers), func(yield func(Host) bool) {
		for i := len(peers) - 1; i >= 0 && yield(peers[i]); {
			i--
		}
	})
}

// ListingsFromEnd is ListingsOf for a list of the given length that is read backwards.
func ListingsFromEnd(length int, backward iter.Seq[Host]) []Listing {
	siblings := map[string]int{}
	kept := make([]Listing, 0, min(length, NamesPerList))
	i := int64(length)
	for host := range backward {
		if i--; len(kept) == NamesPerList {
			break
		}
		if domain := host.Domain(); siblings[domain] < NamesPerDomain {
			siblings[domain]++
			kept = append(kept, Listing{Host: host, Place: int((2*i + 1) * Places / (2 * int64(length)))})
		}
	}
	for i := range kept {
		kept[i].Siblings = siblings[kept[i].Host.Domain()]
	}
	return kept
}
