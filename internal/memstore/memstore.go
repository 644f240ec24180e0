// Package memstore is the crawler's store in memory, for simulated weeks and
// statistical tests. It applies the same rules as package store, and a test checks
// that both lead to the same visits. It has no partners, requests, aliases or
// history, and is for one goroutine. Start with memstore.go.
package memstore

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/store"
)

type host struct {
	queue.Entry
	domain     string
	record     stargazer.Record
	inRotation bool      // of the visit under way
	randomAt   time.Time // when the rotation last described it
}

// Store implements crawl.Store. Its methods are documented in package store.
type Store struct {
	clock  stargazer.Clock
	lotKey int64

	state           queue.CrawlState
	began, lastTurn time.Time
	hosts           map[stargazer.Host]*host
	domains         map[string][]*host
	lanes           map[queue.Lane][]*host // by due time
	up              []*host                // the most active first
	waitingNames
}

// New returns an empty store, whose lots follow from the key.
func New(clock stargazer.Clock, lotKey int64) *Store {
	return &Store{
		clock: clock, began: clock.Now(), lotKey: lotKey, hosts: map[stargazer.Host]*host{}, domains: map[string][]*host{}, lanes: map[queue.Lane][]*host{},
		waitingNames: waitingNames{names: map[stargazer.Host]*name{}, sources: map[queue.Source][]*name{}, strata: map[queue.Source][]*name{}},
	}
}

var schedule = stargazer.Promised

func byDue(a, b *host) int { return cmp.Or(a.Due.Compare(b.Due), cmp.Compare(a.Host, b.Host)) }

func byActivity(a, b *host) int {
	return cmp.Or(cmp.Compare(b.record.Activity(), a.record.Activity()), cmp.Compare(a.Host, b.Host))
}

func without(sorted []*host, h *host, order func(a, b *host) int) []*host {
	if at, found := slices.BinarySearchFunc(sorted, h, order); found {
		return slices.Delete(sorted, at, at+1)
	}
	return sorted
}

func with(sorted []*host, h *host, order func(a, b *host) int) []*host {
	at, _ := slices.BinarySearchFunc(sorted, h, order)
	return slices.Insert(sorted, at, h)
}

// change edits a host, which is added if it is new, and keeps the indexes in step.
func (s *Store) change(name stargazer.Host, edit func(*host)) error {
	h := s.hosts[name]
	if h == nil {
		h = &host{domain: name.Domain(), Entry: queue.Entry{Host: name, Due: queue.AtOnce, Lot: queue.LotOf(s.lotKey, name)}}
		h.record.Host, s.hosts[name], s.domains[h.domain] = name, h, append(s.domains[h.domain], h)
	}
	s.lanes[h.Lane], s.up = without(s.lanes[h.Lane], h, byDue), without(s.up, h, byActivity)
	edit(h)
	if s.lanes[h.Lane] = with(s.lanes[h.Lane], h, byDue); h.record.Status == stargazer.Up {
		s.up = with(s.up, h, byActivity)
	}
	return nil
}

func (s *Store) weekly(r stargazer.Record) bool {
	larger := map[string]bool{}
	for _, h := range s.up {
		if h.record.Activity() <= r.Activity() || len(larger) == queue.LargeServers {
			break
		}
		larger[h.domain] = true
	}
	return queue.Weekly(r, len(larger))
}

func (s *Store) misses(name stargazer.Host, now time.Time) (misses queue.DomainMisses) {
	for _, h := range s.domains[name.Domain()] {
		if h.record.Status == stargazer.Up {
			misses.LiveServers++
		}
		if h.MissedAt.After(now.Add(-schedule.Revisit)) {
			if misses.Count++; misses.Oldest.IsZero() || h.MissedAt.Before(misses.Oldest) {
				misses.Oldest = h.MissedAt
			}
		}
	}
	return misses
}

func (*Store) Schedule() stargazer.Schedule                                 { return schedule }
func (*Store) AdoptSchedule(context.Context) error                          { return nil }
func (*Store) SetStalled(context.Context, bool) error                       { return nil }
func (*Store) Arrived(context.Context, store.Claim) error                   { return nil }
func (*Store) Wanted(context.Context, store.Claim) (bool, error)            { return true, nil }
func (*Store) Weights(context.Context) ([]byte, error)                      { return nil, nil }
func (*Store) SaveWeights(context.Context, []byte) error                    { return nil }
func (*Store) LatelyReached(context.Context, int) ([]stargazer.Host, error) { return nil, nil }

func (s *Store) Reach(context.Context) (store.Reach, error) {
	return store.Reach{Known: int64(len(s.hosts) + len(s.names))}, nil
}

func (s *Store) CrawlState(context.Context) (queue.CrawlState, error) {
	s.state.Now = s.clock.Now()
	return s.state.Paced(schedule, s.state.LastVisit, s.lastTurn, time.Time{}), nil
}

func (s *Store) TakeTurn(context.Context) error {
	s.lastTurn = s.clock.Now()
	s.state.Turns++
	return nil
}

func (s *Store) Admits(_ context.Context, name stargazer.Host, now time.Time) error {
	h := cmp.Or(s.hosts[name], &host{})
	if until := h.HeldUntil(schedule, !h.record.FirstSeen.IsZero(), s.misses(name, now), now); until.After(now) {
		return &store.NotYetError{Until: until}
	}
	return nil
}

func (s *Store) Claim(ctx context.Context, name stargazer.Host) (store.Claim, error) {
	if s.hosts[name] == nil {
		defer s.drop(name)
	}
	return s.claim(ctx, name)
}

func (s *Store) claim(ctx context.Context, name stargazer.Host) (store.Claim, error) {
	now := s.clock.Now()
	if err := s.Admits(ctx, name, now); err != nil {
		return store.Claim{}, err
	}
	s.state.LastVisit, s.state.Slots = now, s.state.Slots+1
	return store.Claim{Host: name, At: now}, s.change(name, func(h *host) {
		h.inRotation = h.InRotation(schedule, now)
		h.Claim(schedule, s.state.Slots, !h.record.FirstSeen.IsZero(), now)
	})
}

func (s *Store) SaveVisit(_ context.Context, claim store.Claim, report stargazer.Report) error {
	return s.record(report, claim.At)
}

func (s *Store) SaveAbsence(_ context.Context, name stargazer.Host, _ string) error {
	if s.hosts[name] == nil {
		s.nameAbsent(name, s.clock.Now())
		return nil
	}
	return s.record(stargazer.Report{Host: name, Outcome: stargazer.NoSuchName}, s.clock.Now())
}

func (s *Store) record(report stargazer.Report, now time.Time) error {
	before := s.hosts[report.Host].record
	after := before.AfterVisit(report, now, noOtherNames{})
	weekly := after.Status == stargazer.Up && s.weekly(after)
	return s.change(report.Host, func(h *host) {
		if h.inRotation && report.Outcome == stargazer.Described {
			h.randomAt = now
		}
		h.Note(report, before.Status, now)
		h.Requeue(schedule, before.Server, after.Server, weekly, now)
		h.record, h.OpenSlot, h.inRotation = after, 0, false
	})
}

// noOtherNames lets every server stand by itself.
type noOtherNames struct{}

func (noOtherNames) RecordOf(stargazer.Host) (r stargazer.Record)                 { return r }
func (noOtherNames) PointsTo(stargazer.Host) stargazer.Host                       { return "" }
func (noOtherNames) Lookalikes(stargazer.Record) []stargazer.Host                 { return nil }
func (noOtherNames) CountsAt(stargazer.Host, time.Time) (d stargazer.Description) { return d }
func (noOtherNames) Neighbours(stargazer.Host) (d stargazer.Description)          { return d }

func (s *Store) Seed(_ context.Context, seeds []stargazer.Host) error {
	for rank, seed := range seeds {
		s.drop(seed)
		_ = s.change(seed, func(h *host) { h.Seed(schedule, rank) })
	}
	return nil
}

func (s *Store) Due(_ context.Context, lane queue.Lane, now time.Time, _ bool, limit int) (due []stargazer.Host, err error) {
	waiting, ready := s.lanes[lane], func(h *host) bool { return !h.Due.After(now) }
	if lane == queue.SpareLane {
		waiting = slices.DeleteFunc(slices.Clone(s.lanes[queue.TailLane]), func(h *host) bool { return h.InRotation(schedule, now) })
		slices.SortFunc(waiting, func(a, b *host) int { return a.LastVisit.Compare(b.LastVisit) })
		ready = func(h *host) bool { return !h.Earliest(schedule).After(now) }
	}
	for i := 0; i < min(limit, len(waiting)) && ready(waiting[i]); i++ {
		due = append(due, waiting[i].Host)
	}
	return due, nil
}

func (s *Store) Outgrown(_ context.Context, name stargazer.Host) (bool, error) {
	if s.weekly(s.hosts[name].record) {
		return false, nil
	}
	return true, s.change(name, func(h *host) { h.JoinTail(schedule, h.LastVisit) })
}

func (s *Store) Postpone(_ context.Context, name stargazer.Host, until time.Time) error {
	return s.change(name, func(h *host) { h.Postpone(until) })
}

func (s *Store) StepBack(_ context.Context, name stargazer.Host) error {
	return s.change(name, func(h *host) { h.StepBack(s.clock.Now()) })
}

// Listed yields the listed servers, in no order.
func (s *Store) Listed(yield func(stargazer.Server) bool) {
	for _, h := range s.hosts {
		if h.record.Listed() && !yield(h.record.Server) {
			return
		}
	}
}

// Recent returns what is needed to estimate recent shares now.
func (s *Store) Recent() stats.Recent {
	var readAtRandom []stargazer.Host
	for name, h := range s.hosts {
		if s.clock.Now().Sub(h.randomAt) < stats.RecentWindow(schedule) {
			readAtRandom = append(readAtRandom, name)
		}
	}
	return stats.RecentOf(s.Listed, readAtRandom, schedule, s.clock.Now())
}
