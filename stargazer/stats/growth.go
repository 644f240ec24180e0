package stats

import (
	"iter"
	"time"

	"example.org/stargazer/stargazer"
)

// Change is how a total moved, by cause. The three add up to the whole.
type Change struct {
	Found int64 // servers that were counted for the first time
	Grown int64 // real growth, or decline: the change since a server was last counted
	Moved int64 // servers that left the totals or came back, at the size at which they left
}

// Sum is the whole change.
func (c Change) Sum() int64 { return c.Found + c.Grown + c.Moved }

func (c Change) plus(other Change) Change {
	return Change{c.Found + other.Found, c.Grown + other.Grown, c.Moved + other.Moved}
}

// Changes are how the three totals moved.
type Changes struct{ Servers, Accounts, MonthlyActive Change }

// Plus adds other changes.
func (c Changes) Plus(other Changes) Changes {
	return Changes{c.Servers.plus(other.Servers), c.Accounts.plus(other.Accounts), c.MonthlyActive.plus(other.MonthlyActive)}
}

// Growth is how the totals moved on one day. Added up from the first day, the
// changes give the totals at the end of each.
type Growth struct {
	Day stargazer.Day
	Changes
}

// GrowthOf returns one server's part in growth, by day. Its last part lies in the
// future: the day when its latest reading will be too old.
func GrowthOf(timeline stargazer.Timeline) map[stargazer.Day]Growth {
	days := map[stargazer.Day]Growth{}
	for step := range StepsOf(timeline) {
		day := days[stargazer.DayOf(step.At)]
		day.Day, day.Changes = stargazer.DayOf(step.At), day.Plus(step.Changes)
		days[day.Day] = day
	}
	return days
}

// GrowthStep is a moment at which a server moved the totals.
type GrowthStep struct {
	At time.Time
	Changes
}

// StepsOf yields a server's steps, oldest first.
func StepsOf(timeline stargazer.Timeline) iter.Seq[GrowthStep] {
	return func(yield func(GrowthStep) bool) {
		if len(timeline.Snapshots) == 0 {
			return
		}
		// A server whose earlier history was erased is not found again: it comes back.
		first := timeline.Snapshots[0]
		everCounted := first.FirstSeen.Before(first.ObservedAt)
		var servers, accounts, active part
		for at, state := range timeline.States {
			var one, ownAccounts, ownActive stargazer.Count
			if state.Counted(at) {
				one, ownAccounts, ownActive = stargazer.CountOf(1), state.Accounts, state.MonthlyActive
			}
			changes := Changes{servers.become(one, everCounted), accounts.become(ownAccounts, everCounted), active.become(ownActive, everCounted)}
			if everCounted = everCounted || one.Known; changes != (Changes{}) && !yield(GrowthStep{at, changes}) {
				return
			}
		}
	}
}

// part is one server's part in one total.
type part struct {
	now  stargazer.Count // unknown while it is out of the total
	last stargazer.Count // as it last stood in the total
}

func (p *part) become(next stargazer.Count, everCounted bool) (change Change) {
	switch {
	case !everCounted:
		change.Found = next.N
	case p.last.Known && next.Known:
		// A rise while it was out of the totals is growth too, or a later fall would have nothing to cancel.
		change.Moved, change.Grown = p.last.N-p.now.N, next.N-p.last.N
	default:
		change.Moved = next.N - p.now.N
	}
	if p.now = next; next.Known {
		p.last = next
	}
	return change
}
