package stargazer

import (
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"math/bits"
)

// Source stands for the registrable domain that served a peer list. It is a
// hash, so the queue does not record whose peer a name is in readable form.
type Source uint32

// SourceOf returns the source of a host's peer list.
func SourceOf(h Host) Source {
	sum := sha256.Sum256([]byte(h.Domain()))
	return Source(binary.BigEndian.Uint32(sum[:]))
}

// Vote is the source's bit in Evidence.Voters.
func (s Source) Vote() int64 { return 1 << (s % 63) }

// Places is the number of steps from the start of a list to its end.
const Places = 4096

// Mention is a name's place in one list.
type Mention struct {
	Source Source
	Place  int // from 0 to Places-1
}

// Evidence is what peer lists say of a name that was never visited. It takes
// the same room however many lists name it.
type Evidence struct {
	Host          Host
	Voters        int64 // one bit per source; two may share a bit, none counts twice
	First, Latest Mention
	PlaceSum      int // over all votes
	Siblings      int // names under its registrable domain in the first list, itself included
	Absences      int // look-ups that found no such name
}

// Votes is about how many registrable domains name the host.
func (e Evidence) Votes() int { return bits.OnesCount64(uint64(e.Voters)) }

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
