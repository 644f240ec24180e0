package stargazer

import "time"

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
func (s CoveredSum) Sum() Count { return Count{N: s.sum, Known: s.Servers > 0} }

func (s *CoveredSum) add(count Count, readAt int64) {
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

func (s *Sums) add(r *countedReading) {
	s.Coverage.add(r.readAt)
	s.Accounts.add(r.accounts, r.readAt)
	s.MonthlyActive.add(r.monthlyActive, r.readAt)
	s.Posts.add(r.posts, r.readAt)
	s.Concentration = s.Concentration.Plus(r.concentration)
}

// countedReading is a reading that counted at the end of some days in a row.
// Days are numbered backwards, so that 0 is the last day of the table.
type countedReading struct {
	lastDay, firstDay              int
	readAt                         int64
	accounts, monthlyActive, posts Count
	concentration                  Concentration
}

// dailySums are one group's sums on each day. It keeps readings as they are
// until they outnumber its days, so that a made-up software name, which has few,
// does not cost memory for every day. Either way, a day's readings are added in
// the order in which they came, so rounding gives the same result.
type dailySums struct {
	byDay    []Sums
	readings []countedReading // not yet in byDay
	days     int
}

func (d *dailySums) add(r countedReading) {
	d.readings, d.days = append(d.readings, r), max(d.days, r.firstDay+1)
	if len(d.readings)+len(d.byDay) < d.days {
		return
	}
	d.byDay = append(d.byDay, make([]Sums, d.days-len(d.byDay))...)
	for i := range d.readings {
		r := &d.readings[i]
		for day := r.lastDay; day <= r.firstDay; day++ {
			d.byDay[day].add(r)
		}
	}
	if d.readings = d.readings[:0]; cap(d.readings) > 1 {
		d.readings = nil
	}
}

func (d *dailySums) on(day int) (sums Sums) {
	if day < len(d.byDay) {
		sums = d.byDay[day]
	}
	for i := range d.readings {
		if r := &d.readings[i]; r.lastDay <= day && day <= r.firstDay {
			sums.add(r)
		}
	}
	return sums
}
