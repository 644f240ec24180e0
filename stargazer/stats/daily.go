package stats

import (
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Daily adds up groups of servers at the end of every day, from one pass over their
// timelines. Its memory follows the days and groups, not the servers.
type Daily[Group comparable] struct {
	last      stargazer.Day
	end       time.Time // the moment for which the last day stands
	midnight  time.Time // the last moment of that day
	groupsOf  func(*stargazer.Server, func(Group))
	groups    map[Group]*dailySums
	uncounted []stargazer.Counts[stargazer.Exclusion] // for each day, the last first
	mostDays  int
}

// NewDaily returns empty totals for the days from first, which may be empty, up to
// a moment. GroupsOf passes each group of a counted server to its second argument.
func NewDaily[Group comparable](first stargazer.Day, end time.Time, groupsOf func(*stargazer.Server, func(Group))) *Daily[Group] {
	last := stargazer.DayOf(end)
	return &Daily[Group]{
		last: last, end: end, midnight: last.End(), groupsOf: groupsOf, groups: map[Group]*dailySums{},
		mostDays: last.Since(max(first, "1970-01-01")) + 1,
	}
}

// Add takes in one server.
func (d *Daily[Group]) Add(timeline stargazer.Timeline) {
	var server stargazer.Server
	var since time.Time
	for at, state := range timeline.States {
		if at.After(d.end) {
			break
		}
		d.addDays(&server, since, d.daysBack(at)+1)
		server, since = *state, at
	}
	d.addDays(&server, since, 0)
}

// daysBack numbers the day that holds a time. The last day is 0.
func (d *Daily[Group]) daysBack(at time.Time) int { return int(d.midnight.Sub(at) / (24 * time.Hour)) }

// addDays takes in a state that stood from a time until the end of lastDay.
func (d *Daily[Group]) addDays(s *stargazer.Server, since time.Time, lastDay int) {
	firstDay := min(d.daysBack(since), d.mostDays-1)
	if !s.Listed() || firstDay < lastDay {
		return
	}
	for len(d.uncounted) <= firstDay {
		d.uncounted = append(d.uncounted, stargazer.Counts[stargazer.Exclusion]{})
	}
	if exclusion := s.Uncounted(since); exclusion != "" {
		for day := lastDay; day <= firstDay; day++ {
			d.uncounted[day][exclusion]++
		}
		return
	}
	counted := countedReading{lastDay, firstDay, readingOf(s)}
	d.groupsOf(s, func(group Group) {
		if d.groups[group] == nil {
			d.groups[group] = new(dailySums)
		}
		d.groups[group].add(counted)
	})
}

// DaySums are the figures at the end of one day.
type DaySums[Group comparable] struct {
	Day       stargazer.Day
	Groups    map[Group]Sums                        // those that had a server
	Uncounted stargazer.Counts[stargazer.Exclusion] // of all servers, whatever their groups
}

// Days yields each day from the first on which a server was listed, oldest first.
func (d *Daily[Group]) Days(yield func(DaySums[Group]) bool) {
	for back, uncounted := range slices.Backward(d.uncounted) {
		day := DaySums[Group]{d.last.Plus(-back), map[Group]Sums{}, uncounted}
		for group, daily := range d.groups {
			if sums := daily.on(back); sums.Servers > 0 {
				day.Groups[group] = sums
			}
		}
		if !yield(day) {
			return
		}
	}
}

// countedReading is a reading that counted at the end of some days in a row.
// Days are numbered backwards, so that 0 is the last day of the table.
type countedReading struct {
	lastDay, firstDay int
	reading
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
			d.byDay[day].add(&r.reading)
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
			sums.add(&r.reading)
		}
	}
	return sums
}
