package exchange

import (
	"context"
	"hash/maphash"
	"math/rand/v2"
	"sync"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store"
)

// batch is a tally being built, within a day's bounds.
type batch struct {
	stargazer.Tally
	pairs  map[pair]struct{}
	sealed bool
}

// pair stands for an account at a host.
type pair uint64

var pairSeed = maphash.MakeSeed()

func pairOf(host stargazer.Host, digest stargazer.Digest) pair {
	return pair(maphash.String(pairSeed, string(host)) ^ uint64(digest))
}

func randomID() int64 { return rand.Int64() | 1 }

func newBatch(key *dayKey, id int64) *batch {
	return &batch{pairs: map[pair]struct{}{}, Tally: stargazer.Tally{
		Day: key.day, ID: id, KeyTag: key.tag,
		Traffic: map[stargazer.Host]*stargazer.Traffic{}, Digests: map[stargazer.Host][]stargazer.Digest{},
	}}
}

func (b *batch) add(key *dayKey, e Event) {
	accepted := stargazer.Accepted(e.Status)
	if !e.Outbound && !accepted {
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
	digest := key.digest(e.Actor)
	if _, seen := b.pairs[pairOf(e.Host, digest)]; seen {
		return
	}
	if len(b.pairs) >= stargazer.DigestsPerDay {
		b.Capped = true
		return
	}
	b.pairs[pairOf(e.Host, digest)] = struct{}{}
	b.Digests[e.Host] = append(b.Digests[e.Host], digest)
}

// storedDigests remembers what the store has of today. It only saves room
// there: the store's counts are right with repeats too.
type storedDigests struct {
	mu    sync.Mutex
	day   stargazer.Day
	pairs map[pair]struct{}
}

// without returns the batch's tally less the digests that are stored.
func (s *storedDigests) without(ctx context.Context, db *store.Store, b *batch) (stargazer.Tally, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	tally := b.Tally
	if len(tally.Digests) == 0 || tally.Day < s.day {
		return tally, nil
	}
	if tally.Day > s.day {
		stored, err := db.Digests(ctx, tally.Day, tally.KeyTag)
		if err != nil {
			return tally, err
		}
		s.day, s.pairs = tally.Day, map[pair]struct{}{}
		s.remember(stored)
	}
	tally.Digests = map[stargazer.Host][]stargazer.Digest{}
	for host, digests := range b.Digests {
		for _, digest := range digests {
			if _, stored := s.pairs[pairOf(host, digest)]; !stored {
				tally.Digests[host] = append(tally.Digests[host], digest)
			}
		}
	}
	return tally, nil
}

func (s *storedDigests) add(tally stargazer.Tally) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if tally.Day == s.day {
		s.remember(tally.Digests)
	}
}

func (s *storedDigests) remember(byHost map[stargazer.Host][]stargazer.Digest) {
	for host, digests := range byHost {
		for _, digest := range digests {
			if len(s.pairs) < stargazer.DigestsPerDay {
				s.pairs[pairOf(host, digest)] = struct{}{}
			}
		}
	}
}

// keepOnly forgets any other day.
func (s *storedDigests) keepOnly(day stargazer.Day) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.day != day {
		s.day, s.pairs = "", nil
	}
}
