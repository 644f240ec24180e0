package stargazer

import "time"

// Timeline is the public past of one name. Both lists are oldest first.
type Timeline struct {
	// Snapshots are masked as any past is. One that is not Listed only ends the one before.
	Snapshots []Snapshot
	// Visits have a host, an end and an outcome, and nothing else.
	Visits []Visit
}

// ListedVisits yields the visits after which the server was listed. The others
// would tell when it kept us out, or that we knew its name before it described itself.
func (t Timeline) ListedVisits(yield func(Visit) bool) {
	later, listed := t.Snapshots, false
	for _, visit := range t.Visits {
		for ; len(later) > 0 && !later[0].ObservedAt.After(visit.EndedAt); later = later[1:] {
			listed = later[0].Listed()
		}
		if listed && !yield(visit) {
			return
		}
	}
}

// VisitedAt returns a snapshot's server as it stood after its latest visit. A visit that
// found no change left no snapshot, but it still renewed the description of a server that was up.
func (s Server) VisitedAt(lastVisit time.Time) Server {
	if s.LastVisit = lastVisit; s.Status == Up {
		s.DescribedAt = Later(s.DescribedAt, lastVisit)
	}
	return s
}

// States replays the timeline. It yields the server as it stood from each moment at which
// that changed: by a snapshot, by a visit, or by its reading going stale. That last moment
// may lie in the future. The server is valid until the next one is asked for.
func (t Timeline) States(yield func(time.Time, *Server) bool) {
	var state Server
	var lastVisit, at time.Time
	for snapshots, visits := t.Snapshots, t.Visits; ; {
		var next time.Time
		consider := func(moment time.Time) {
			if next.IsZero() || moment.Before(next) {
				next = moment
			}
		}
		if len(snapshots) > 0 {
			consider(snapshots[0].ObservedAt)
		}
		if len(visits) > 0 {
			consider(visits[0].EndedAt)
		}
		if state.Counted(at) {
			consider(state.DescribedAt.Add(FreshFor))
		}
		if at = next; at.IsZero() {
			return
		}
		if len(snapshots) > 0 && snapshots[0].ObservedAt.Equal(at) {
			state, snapshots = snapshots[0].Server, snapshots[1:]
		}
		if len(visits) > 0 && visits[0].EndedAt.Equal(at) {
			lastVisit, visits = at, visits[1:]
		}
		if state = state.VisitedAt(lastVisit); !yield(at, &state) {
			return
		}
	}
}
