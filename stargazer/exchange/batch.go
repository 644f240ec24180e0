package exchange

import (
	"context"
	"hash/maphash"
	"slices"
	"sync"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// batch builds one day's tally, within the limits on a day's hosts and digests.
type batch struct {
	stargazer.Tally
	seen   digestSet
	sealed bool // nothing more may be added
}

// digestSet holds pairs of a host and an account's digest, each hashed into one number.
// The numbers are kept in sorted buckets, which take a third of the memory of a map.
type digestSet struct {
	buckets map[uint16][]uint64 // by the number's first 12 bits
	size    int
}

var hostSeed = maphash.MakeSeed()

func (s *digestSet) find(host stargazer.Host, digest stargazer.Digest) (number uint64, bucket uint16, at int, found bool) {
	number = maphash.String(hostSeed, string(host)) ^ uint64(digest)
	bucket = uint16(number >> 52)
	at, found = slices.BinarySearch(s.buckets[bucket], number)
	return number, bucket, at, found
}

func (s *digestSet) has(host stargazer.Host, digest stargazer.Digest) bool {
	_, _, _, found := s.find(host, digest)
	return found
}

// add reports false, and adds nothing, if the set is full.
func (s *digestSet) add(host stargazer.Host, digest stargazer.Digest) bool {
	if s.size >= stargazer.DigestsPerDay {
		return false
	}
	if s.buckets == nil {
		s.buckets = map[uint16][]uint64{}
	}
	if number, bucket, at, found := s.find(host, digest); !found {
		numbers := s.buckets[bucket]
		if len(numbers) == cap(numbers) { // append would double it
			numbers = append(make([]uint64, 0, len(numbers)+len(numbers)/8+4), numbers...)
		}
		s.buckets[bucket] = slices.Insert(numbers, at, number)
		s.size++
	}
	return true
}

func newBatch(key *dayKey, id int64) *batch {
	return &batch{Tally: stargazer.Tally{
		Day: key.day, ID: id, KeyTag: key.tag,
		Traffic: map[stargazer.Host]*stargazer.Traffic{}, Digests: map[stargazer.Host][]stargazer.Digest{},
		Outcomes: map[stargazer.Host]stargazer.Outcomes{}, Refused: map[stargazer.Host]stargazer.Counts[stargazer.Failure]{},
	}}
}

func (b *batch) add(key *dayKey, e Event) {
	accepted := stargazer.Accepted(e.Status)
	if !e.Outbound && !accepted {
		b.refuse(e)
		return
	}
	if b.Traffic[e.Host] == nil && len(b.Traffic) >= stargazer.HostsPerDay {
		e.Host, b.Capped = stargazer.Others, true
	}
	traffic := b.Traffic[e.Host]
	if traffic == nil {
		traffic = &stargazer.Traffic{}
		b.Traffic[e.Host] = traffic
	}
	if e.Outbound {
		traffic.Sent.Add(e.Type, 1)
		b.Outcomes[e.Host] = b.Outcomes[e.Host].With(!accepted)
		if !accepted {
			traffic.Failed.Add(stargazer.FailureOf(e.Status), 1)
		}
		if e.DurationMS.Known {
			traffic.Timed++
			traffic.DurationMS += e.DurationMS.N
		}
		return
	}
	traffic.Received.Add(e.Type, 1)
	if e.Actor == "" {
		return
	}
	switch digest := key.digest(e.Actor); {
	case b.seen.has(e.Host, digest):
	case b.seen.add(e.Host, digest):
		b.Digests[e.Host] = append(b.Digests[e.Host], digest)
	default:
		b.Capped = true
	}
}

// refuse counts a delivery that our own server did not accept. Its bound does not
// mark the day as capped, since that mark is public.
func (b *batch) refuse(e Event) {
	if b.Refused[e.Host] == nil && len(b.Refused) >= stargazer.RefusedHostsPerTally {
		e.Host = stargazer.Others
	}
	counts := b.Refused[e.Host]
	counts.Add(stargazer.FailureOf(e.Status), 1)
	b.Refused[e.Host] = counts
}

// storedDigests remembers today's digests in the database, so that none is written
// twice. That only saves space: the counts would be right with repeats too.
type storedDigests struct {
	mu     sync.Mutex
	day    stargazer.Day
	keyTag int64
	set    digestSet
}

// without returns the batch's tally without the digests that are already stored.
func (s *storedDigests) without(ctx context.Context, db *store.Store, b *batch) (stargazer.Tally, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tally := b.Tally
	if len(tally.Digests) == 0 {
		return tally, nil
	}
	if tally.Day != s.day || tally.KeyTag != s.keyTag {
		stored, err := db.Digests(ctx, tally.Day, tally.KeyTag)
		if err != nil {
			return tally, err
		}
		s.day, s.keyTag, s.set = tally.Day, tally.KeyTag, digestSet{}
		s.remember(stored)
	}
	tally.Digests = map[stargazer.Host][]stargazer.Digest{}
	for host, digests := range b.Digests {
		for _, digest := range digests {
			if !s.set.has(host, digest) {
				tally.Digests[host] = append(tally.Digests[host], digest)
			}
		}
	}
	return tally, nil
}

func (s *storedDigests) add(tally stargazer.Tally) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if tally.Day == s.day && tally.KeyTag == s.keyTag {
		s.remember(tally.Digests)
	}
}

func (s *storedDigests) remember(byHost map[stargazer.Host][]stargazer.Digest) {
	for host, digests := range byHost {
		for _, digest := range digests {
			s.set.add(host, digest)
		}
	}
}

// keepOnly forgets any other day.
func (s *storedDigests) keepOnly(day stargazer.Day) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.day != day {
		s.day, s.set = "", digestSet{}
	}
}
