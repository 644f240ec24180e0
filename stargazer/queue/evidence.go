package queue

import (
	"crypto/sha256"
	"encoding/binary"
	"math/bits"

	"example.org/stargazer/stargazer"
)

// Source stands for the registrable domain that served a peer list. It is a
// hash, so the queue does not record whose peer a name is in readable form.
type Source uint32

// SourceOf returns the source of a host's peer list.
func SourceOf(h stargazer.Host) Source {
	sum := sha256.Sum256([]byte(h.Domain()))
	return Source(binary.BigEndian.Uint32(sum[:]))
}

// Vote is the source's bit in Evidence.Voters. A directory has none.
func (s Source) Vote() int64 {
	if s == DirectorySource {
		return 0
	}
	return 1 << (s % 63)
}

// Mention is a name's place in one list.
type Mention struct {
	Source Source
	Place  int // from 0 to Places-1
}

// Evidence is what peer lists say of a name that was never visited. It takes
// the same room however many lists name it.
type Evidence struct {
	Host          stargazer.Host
	Voters        int64 // one bit per source; two may share a bit, none counts twice
	First, Latest Mention
	PlaceSum      int // over all votes
	Siblings      int // names under its registrable domain in the first list, itself included
	Absences      int // look-ups that found no such name
}

// Votes is about how many registrable domains name the host.
func (e Evidence) Votes() int { return bits.OnesCount64(uint64(e.Voters)) }
