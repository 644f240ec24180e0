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

// Of returns how one total moved.
func (c Changes) Of(m Measure) Change { return [...]Change{c.Servers, c.Accounts, c.MonthlyActive}[m] }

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
	for step := range stepsOf(timeline) {
		if step.Changes != (Changes{}) {
			day := stargazer.DayOf(step.at)
			days[day] = Growth{day, days[day].Plus(step.Changes)}
		}
	}
	return days
}

// step is a state of a server, and how it moved the totals.
type step struct {
	at      time.Time
	server  *stargazer.Server // valid until the next step
	counted bool
	Changes
}

// stepsOf yields a server's steps, oldest first.
func stepsOf(timeline stargazer.Timeline) iter.Seq[step] {
	return func(yield func(step) bool) {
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
			if everCounted = everCounted || one.Known; !yield(step{at, state, one.Known, changes}) {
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
