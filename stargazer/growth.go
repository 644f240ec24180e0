package stargazer

import "time"

// Change is how a total moved, by cause. The three add up to the whole.
type Change struct {
	Found int64 // servers that were counted for the first time
	Grown int64 // real growth, or decline: the change since a server was last counted
	Moved int64 // servers that left the totals or came back, at the size at which they left
}

// Sum is the whole change.
func (c Change) Sum() int64 { return c.Found + c.Grown + c.Moved }

// Growth is how the totals moved on one day. Added up from the first day, the
// changes give the totals at the end of each.
type Growth struct {
	Day                              Day
	Servers, Accounts, MonthlyActive Change
}

// GrowthOf returns one server's part in growth, given when it was first seen, its
// snapshots and the times at which it was described, both oldest first. Its last
// part lies in the future: the day when its latest reading will be too old.
func GrowthOf(firstSeen time.Time, snapshots []Snapshot, described []time.Time) map[Day]Growth {
	h := growthHistory{days: map[Day]Growth{}}
	// A server whose earlier history was erased is not found again: it comes back.
	h.everCounted = len(snapshots) > 0 && firstSeen.Before(snapshots[0].ObservedAt)
	for i, snapshot := range snapshots {
		until := snapshot.ObservedAt.AddDate(1000, 0, 0)
		if i+1 < len(snapshots) {
			until = snapshots[i+1].ObservedAt
		}
		state := snapshot.Server
		h.become(state, snapshot.ObservedAt)
		for ; len(described) > 0 && described[0].Before(until); described = described[1:] {
			if described[0].After(state.DescribedAt) {
				state.DescribedAt = described[0]
				h.become(state, described[0])
			}
		}
	}
	h.expire()
	return h.days
}

type growthHistory struct {
	days        map[Day]Growth
	counted     Server // blank while it is out of the totals
	everCounted bool
	// The counts as they last stood in the totals.
	lastServers, lastAccounts, lastActive Count
}

func (h *growthHistory) expire() {
	if h.counted.Status == Up {
		h.move(Server{}, h.counted.DescribedAt.Add(FreshFor))
	}
}

func (h *growthHistory) become(state Server, at time.Time) {
	if !h.counted.Fresh(at) {
		h.expire()
	}
	if !state.Counted(at) {
		state = Server{}
	}
	h.move(state, at)
}

func (h *growthHistory) move(to Server, at time.Time) {
	add := func(change *Change, last *Count, from, to Count) {
		switch {
		case !h.everCounted:
			change.Found += to.N
		case last.Known && to.Known:
			// A rise while it was out of the totals is growth too, or a later fall would have nothing to cancel.
			change.Moved += last.N - from.N
			change.Grown += to.N - last.N
		default:
			change.Moved += to.N - from.N
		}
		if to.Known {
			*last = to
		}
	}
	one := map[Status]Count{Up: CountOf(1)}
	growth := h.days[DayOf(at)]
	add(&growth.Servers, &h.lastServers, one[h.counted.Status], one[to.Status])
	add(&growth.Accounts, &h.lastAccounts, h.counted.Accounts, to.Accounts)
	add(&growth.MonthlyActive, &h.lastActive, h.counted.MonthlyActive, to.MonthlyActive)
	growth.Day = DayOf(at)
	h.days[growth.Day], h.counted, h.everCounted = growth, to, h.everCounted || to.Status == Up
}
