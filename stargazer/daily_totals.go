package stargazer

import (
	"cmp"
	"slices"
	"time"
)

// MaxGroups bounds the groups of one dimension that are shown for one time, since
// servers name their own software. It is above the number of countries.
const MaxGroups = 500

// Dimension is what the servers of a group have in common.
type Dimension string

// The dimensions. Each counted server is either in a country or behind a CDN.
const (
	InAll      Dimension = "all"
	BySoftware Dimension = "software"
	ByCountry  Dimension = "country"
	ByCDN      Dimension = "cdn"
)

// DayTotal is the figures of one group at the end of one day.
type DayTotal struct {
	Day       Day
	Dimension Dimension
	Name      string // empty for InAll, and for the servers of which it is unknown
	Rank      int64  // from 1, by servers and then by name
	Sums
	Uncounted Counts[Exclusion] // for InAll only
}

// DailyTotals adds up the census at the end of every day, from one pass over the
// servers' timelines. Its memory follows the days and groups, not the servers.
type DailyTotals struct {
	last      Day
	end       time.Time // the last moment of the last day
	groups    map[Dimension]map[string]*dailySums
	uncounted []Counts[Exclusion] // for each day, the last first
}

// NewDailyTotals returns empty totals for the days up to last.
func NewDailyTotals(last Day) *DailyTotals {
	return &DailyTotals{
		last: last, end: last.Plus(1).Start().Add(-time.Millisecond),
		groups: map[Dimension]map[string]*dailySums{InAll: {"": {}}, BySoftware: {}, ByCountry: {}, ByCDN: {}},
	}
}

// End is the last moment that the totals take in.
func (d *DailyTotals) End() time.Time { return d.end }

// Add takes in one server.
func (d *DailyTotals) Add(timeline Timeline) {
	var server Server
	var since time.Time
	for at, state := range timeline.states {
		if at.After(d.end) {
			break
		}
		d.addDays(&server, since, d.daysBack(at)+1)
		server, since = *state, at
	}
	d.addDays(&server, since, 0)
}

// daysBack numbers the day that holds a time. The last day is 0.
func (d *DailyTotals) daysBack(at time.Time) int { return int(d.end.Sub(at) / (24 * time.Hour)) }

// addDays takes in a state that stood from a time until the end of lastDay.
func (d *DailyTotals) addDays(s *Server, since time.Time, lastDay int) {
	firstDay := d.daysBack(since)
	if !s.Listed() || firstDay < lastDay {
		return
	}
	for len(d.uncounted) <= firstDay {
		d.uncounted = append(d.uncounted, Counts[Exclusion]{})
	}
	if exclusion := s.Uncounted(since); exclusion != "" {
		for day := lastDay; day <= firstDay; day++ {
			d.uncounted[day][exclusion]++
		}
		return
	}
	reading := countedReading{lastDay, firstDay, s.DescribedAt.UnixMilli(), s.Accounts, s.MonthlyActive, s.Posts, ConcentrationOf(s.MonthlyActive)}
	d.group(InAll, "").add(reading)
	d.group(BySoftware, s.Software).add(reading)
	if s.Location.CDN != "" {
		d.group(ByCDN, s.Location.CDN).add(reading)
	} else {
		d.group(ByCountry, s.Location.Country).add(reading)
	}
}

func (d *DailyTotals) group(dimension Dimension, name string) *dailySums {
	if d.groups[dimension][name] == nil {
		d.groups[dimension][name] = new(dailySums)
	}
	return d.groups[dimension][name]
}

// All yields each day from the first on which a server was listed: its total in
// all, and then the largest groups of each dimension.
func (d *DailyTotals) All(yield func(DayTotal) bool) {
	var ranked []DayTotal
	for back, uncounted := range slices.Backward(d.uncounted) {
		day := d.last.Plus(-back)
		if !yield(DayTotal{Day: day, Dimension: InAll, Rank: 1, Sums: d.group(InAll, "").on(back), Uncounted: uncounted}) {
			return
		}
		for _, dimension := range []Dimension{BySoftware, ByCountry, ByCDN} {
			ranked = ranked[:0]
			for name, group := range d.groups[dimension] {
				if sums := group.on(back); sums.Servers > 0 {
					ranked = append(ranked, DayTotal{Day: day, Dimension: dimension, Name: name, Sums: sums})
				}
			}
			slices.SortFunc(ranked, func(a, b DayTotal) int { return cmp.Or(cmp.Compare(b.Servers, a.Servers), cmp.Compare(a.Name, b.Name)) })
			for i, total := range ranked[:min(len(ranked), MaxGroups)] {
				if total.Rank = int64(i + 1); !yield(total) {
					return
				}
			}
		}
	}
}
