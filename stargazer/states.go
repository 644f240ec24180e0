package stargazer

import "time"

// StatesOf returns how a server stood from each of its snapshots and visits on. Both
// come oldest first. A visit that found no change left no snapshot, but it still
// renewed the description of a server that was up.
func StatesOf(snapshots []Snapshot, visits []time.Time) []Snapshot {
	states := make([]Snapshot, 0, max(len(snapshots), len(visits)))
	var state Snapshot
	var lastVisit time.Time
	for len(snapshots) > 0 || len(visits) > 0 {
		if len(snapshots) > 0 && (len(visits) == 0 || !visits[0].Before(snapshots[0].ObservedAt)) {
			state, snapshots = snapshots[0], snapshots[1:]
		} else {
			state.ObservedAt = visits[0]
		}
		if len(visits) > 0 && visits[0].Equal(state.ObservedAt) {
			lastVisit, visits = visits[0], visits[1:]
		}
		if state.LastVisit = lastVisit; state.Status == Up {
			state.DescribedAt = Later(state.DescribedAt, lastVisit)
		}
		if state.Status != "" { // Visits before the first snapshot found no server.
			states = append(states, state)
		}
	}
	return states
}
