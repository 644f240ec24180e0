package stats

import (
	"cmp"
	"slices"

	"example.org/stargazer/stargazer"
)

// Cause is one of the three parts of a Change, by its name in the API.
type Cause string

// The causes.
const (
	Found Cause = "found"
	Grown Cause = "grown"
	Moved Cause = "moved"
)

// By returns one part of the change.
func (c Change) By(cause Cause) int64 {
	switch cause {
	case Found:
		return c.Found
	case Grown:
		return c.Grown
	}
	return c.Moved
}

// Outsized is a server that makes up much of one part of a change.
type Outsized struct {
	Measure Measure
	Cause   Cause
	Host    stargazer.Host // empty if it may not be put forward
	Own     int64
	Rest    int64 // of all other servers
}

// Against reports whether the server went one way and the sum the other.
func (o Outsized) Against() bool { return (o.Own > 0) != (o.Own+o.Rest > 0) && o.Own+o.Rest != 0 }

// outsized reports whether one server has a quarter of a cause's sum, and enough of the total to be worth a word.
func (o Outsized) outsized(total int64) bool {
	least := total / 100
	if o.Cause == Grown {
		least = total / 1000
	}
	return abs(o.Own)*4 >= abs(o.Own+o.Rest) && abs(o.Own) >= max(least, 10)
}

// movers picks the servers that a Comparison names.
type movers struct {
	risers, fallers [2]Leaders[Mover] // for each of counts
	found, lost     Leaders[Mover]
	largest         []Outsized
}

var counts = [2]Measure{MonthlyActive, Accounts}

func newMovers(limit int) (m movers) {
	leaders := func(weight func(Mover) int64) Leaders[Mover] {
		return Leaders[Mover]{Limit: limit, Order: heaviestFirst(weight)}
	}
	for i, measure := range counts {
		m.risers[i] = leaders(func(s Mover) int64 { return s.Changes.Of(measure).Grown })
		m.fallers[i] = leaders(func(s Mover) int64 { return -s.Changes.Of(measure).Grown })
		for _, cause := range []Cause{Grown, Moved, Found} {
			m.largest = append(m.largest, Outsized{Measure: measure, Cause: cause})
		}
	}
	m.found = leaders(func(s Mover) int64 {
		return stargazer.Server{Description: stargazer.Description{Accounts: s.Accounts, MonthlyActive: s.MonthlyActive}}.Activity()
	})
	m.lost = m.found
	return m
}

func heaviestFirst[Weight cmp.Ordered](weight func(Mover) Weight) func(a, b Mover) int {
	return func(a, b Mover) int { return cmp.Or(cmp.Compare(weight(b), weight(a)), cmp.Compare(a.Host, b.Host)) }
}

func (m *movers) add(s Mover) {
	for i := range m.largest {
		largest := &m.largest[i]
		if own := s.Changes.Of(largest.Measure).By(largest.Cause); abs(own) > abs(largest.Own) {
			largest.Host, largest.Own = s.Host, own
		}
	}
	if s.Host == "" {
		return
	}
	for i, measure := range counts {
		if grown := s.Changes.Of(measure).Grown; grown > 0 {
			m.risers[i].Add(s)
		} else if grown < 0 {
			m.fallers[i].Add(s)
		}
	}
	if !s.FoundAt.IsZero() {
		m.found.Add(s)
	}
	if !s.LostAt.IsZero() {
		m.lost.Add(s)
	}
}

func (m *movers) fill(c *Comparison) {
	after := c.Total.Before.After(c.Total.Changes)
	sizeOf := func(measure Measure) int64 { return max(c.Total.Before[measure], after[measure], 1) }
	// One list serves both counts, each change weighed as a share of its total.
	merged := func(lists *[2]Leaders[Mover], sign float64) []Mover {
		share := func(s Mover, of Measure) float64 { return sign * float64(s.Changes.Of(of).Grown) / float64(sizeOf(of)) }
		both := slices.Concat(lists[0].Sorted(), lists[1].Sorted())
		slices.SortFunc(both, heaviestFirst(func(s Mover) float64 { return max(share(s, Accounts), share(s, MonthlyActive)) }))
		both = slices.Compact(both)
		return both[:min(len(both), lists[0].Limit)]
	}
	c.Risers, c.Fallers, c.Found, c.Lost = merged(&m.risers, 1), merged(&m.fallers, -1), m.found.Sorted(), m.lost.Sorted()
	for _, o := range m.largest {
		if o.Rest = c.Total.Of(o.Measure).By(o.Cause) - o.Own; o.outsized(sizeOf(o.Measure)) {
			c.Outsized = append(c.Outsized, o)
		}
	}
}

func abs(n int64) int64 { return max(n, -n) }
