package traffic

import (
	"iter"
	"maps"
	"slices"

	"example.org/stargazer/stargazer"
)

// Inbound names are claims, so a day has room for only so many. The whole
// fediverse has about 30,000 servers and a million monthly active accounts.
const (
	HostsPerDay   = 50_000
	DigestsPerDay = 3_000_000
	// RefusedHostsPerTally bounds the names of refused senders that wait in memory.
	RefusedHostsPerTally = 10_000
)

// Digest is the first 64 bits of an account's HMAC-SHA-256 under the day's key.
// Two of a million accounts share one on about one day in 37 million.
type Digest uint64

// Tally is traffic on its way to the store.
type Tally struct {
	Day     stargazer.Day
	ID      int64 // if not 0, a tally with an ID that was stored already is dropped
	KeyTag  int64 // tells one key's digests from another's
	Traffic map[stargazer.Host]*Traffic
	Digests map[stargazer.Host][]Digest
	Latest  map[stargazer.Host]Latest // in both directions, refusals included
	Inbound Latest                    // from all hosts
	Capped  bool                      // a bound was hit
	// MissedAccounts is set if a delivery was accepted whose account we had no room to read.
	MissedAccounts bool
	// Refused is by the sender's claimed name. It is apart from Traffic, whose hosts become partners.
	Refused map[stargazer.Host]stargazer.Counts[Failure]
	Minutes Minutes // in which the counter ran
}

// Parts yields the tally with at most that many hosts' traffic at a time, in the order of
// their names. Refusals come last, since they go to the rows that traffic has made.
func (t Tally) Parts(hosts int) iter.Seq[Tally] {
	return func(yield func(Tally) bool) {
		if len(t.Traffic) <= hosts {
			yield(t)
			return
		}
		part := t
		part.Refused = nil
		for names := range slices.Chunk(slices.Sorted(maps.Keys(t.Traffic)), hosts) {
			part.Traffic = make(map[stargazer.Host]*Traffic, len(names))
			for _, name := range names {
				part.Traffic[name] = t.Traffic[name]
			}
			if !yield(part) {
				return
			}
		}
		part.Traffic, part.Refused, part.Latest = nil, t.Refused, maps.Clone(t.Latest)
		maps.DeleteFunc(part.Latest, func(host stargazer.Host, _ Latest) bool { return t.Traffic[host] != nil })
		yield(part)
	}
}
