// Package stats is the arithmetic of the census: totals, growth, concentration,
// estimates and who is behind. It does no I/O.
package stats

import (
	"time"

	"example.org/stargazer/stargazer"
)

// Coverage is how many servers stand behind a figure, and when they were read.
type Coverage struct {
	Servers        int64
	oldest, newest int64 // Unix milliseconds, which take a third of the room of a time.Time
}

func (c *Coverage) add(readAt int64) {
	if c.Servers++; c.Servers == 1 {
		c.oldest, c.newest = readAt, readAt
	}
	c.oldest, c.newest = min(c.oldest, readAt), max(c.newest, readAt)
}

// Oldest is the time of the oldest reading, or zero with no server.
func (c Coverage) Oldest() time.Time { return c.timeOf(c.oldest) }

// Newest is the time of the newest reading, or zero with no server.
func (c Coverage) Newest() time.Time { return c.timeOf(c.newest) }

func (c Coverage) timeOf(ms int64) time.Time {
	if c.Servers == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms).UTC()
}

// CoveredSum is a sum over the servers that report a count.
type CoveredSum struct {
	sum int64
	Coverage
}

// Sum is unknown if no server reports the count.
func (s CoveredSum) Sum() stargazer.Count { return stargazer.Count{N: s.sum, Known: s.Servers > 0} }

func (s *CoveredSum) add(count stargazer.Count, readAt int64) {
	if count.Known {
		s.sum += count.N
		s.Coverage.add(readAt)
	}
}

// Sums are the figures of a set of counted servers.
type Sums struct {
	Coverage
	Accounts, MonthlyActive, Posts CoveredSum
	Concentration                  Concentration // of active accounts
}

// Add takes in a server that counts.
func (s *Sums) Add(server *stargazer.Server) { s.add(new(readingOf(server))) }

func (s *Sums) add(r *reading) {
	s.Coverage.add(r.readAt)
	s.Accounts.add(r.accounts, r.readAt)
	s.MonthlyActive.add(r.monthlyActive, r.readAt)
	s.Posts.add(r.posts, r.readAt)
	s.Concentration = s.Concentration.Plus(r.concentration)
}

// reading is what a server adds to Sums.
type reading struct {
	readAt                         int64
	accounts, monthlyActive, posts stargazer.Count
	concentration                  Concentration
}

func readingOf(s *stargazer.Server) reading {
	return reading{s.DescribedAt.UnixMilli(), s.Accounts, s.MonthlyActive, s.Posts, ConcentrationOf(s.MonthlyActive)}
}
