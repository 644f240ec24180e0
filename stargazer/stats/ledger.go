package stats

import (
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Period is the time after From, up to and including At.
type Period struct{ From, At time.Time }

// UsualDays is the length of a period for which no start is given.
const UsualDays = 30

// DaysBefore returns the period that starts at the end of the day some days before a time.
func DaysBefore(at time.Time, days int) Period {
	return Period{stargazer.DayOf(at).Plus(-days).End(), at}
}

// Ledger is how the totals of some servers moved in a period.
type Ledger struct {
	Software string // empty in the ledger of all, and of the servers that name none
	Before   Totals
	// Compared is the earlier size of the servers whose real growth is known.
	Compared Totals
	Changes
	Days     map[stargazer.Day]Changes // the same changes, by day
	reported [3]bool
}

// Balance is how one total moved.
type Balance struct {
	Before int64
	Change
}

// After is the total at the period's end.
func (b Balance) After() int64 { return b.Before + b.Sum() }

// Balance returns nil if none of the servers reported the count.
func (l *Ledger) Balance(m Measure) *Balance {
	if m != Servers && !l.reported[m] {
		return nil
	}
	return &Balance{l.Before[m], l.Of(m)}
}

// Since adds up the changes after a day.
func (l *Ledger) Since(day stargazer.Day) (sum Changes) {
	for later, changes := range l.Days {
		if later > day {
			sum = sum.Plus(changes)
		}
	}
	return sum
}

func (l *Ledger) book(at time.Time, changes Changes) {
	if changes == (Changes{}) {
		return
	}
	if l.Days == nil {
		l.Days = map[stargazer.Day]Changes{}
	}
	day := stargazer.DayOf(at)
	l.Changes, l.Days[day] = l.Plus(changes), l.Days[day].Plus(changes)
}

// open takes in a server that counted when the period began.
func (l *Ledger) open(size Totals) { l.Before = l.Before.After(size.moving(1)) }

func (l *Ledger) noteReports(m *Mover) {
	l.reported[Accounts] = l.reported[Accounts] || m.Accounts.Known
	l.reported[MonthlyActive] = l.reported[MonthlyActive] || m.MonthlyActive.Known
}

// mostPoints keeps a point a day for a quarter of a year.
const mostPoints = 93

// Points returns the moments at which a chart shows the period, oldest first: its end, and
// before that the ends of days, or of whole weeks if the days are too many.
func (p Period) Points() []time.Time {
	last, step := stargazer.DayOf(p.At), 1
	if days := last.Since(stargazer.DayOf(p.From)); days >= mostPoints {
		step = 7 * (days/(7*mostPoints) + 1)
	}
	points := []time.Time{p.At}
	for day := last.Plus(-step); !day.End().Before(p.From); day = day.Plus(-step) {
		points = append(points, day.End())
	}
	slices.Reverse(points)
	return points
}
