package web

import (
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// serverHistory is a server's history, for its page. Both lists are newest first.
type serverHistory struct {
	Readings []serverView
	Events   []historyEvent
}

// historyEvent is what one visit found changed, other than counts.
type historyEvent struct {
	At    time.Time
	First bool
	Edits []historyEdit
}

// historyOf returns the history up to a time, at which the server stood as given.
// The zero time is the present.
func historyOf(history []stargazer.Snapshot, server stargazer.Server, until time.Time) serverHistory {
	var h serverHistory
	var before serverView
	known := lastKnown{}
	for i, snapshot := range history {
		if !until.IsZero() && snapshot.ObservedAt.After(until) {
			break
		}
		after := serverView{Server: snapshot.Server}
		if after.Status == stargazer.Alias { // an alias has no description, and that must not show as an edit
			after = before
			after.Status = stargazer.Alias
		}
		if edits := known.update(after); i == 0 {
			h.Events = append(h.Events, historyEvent{At: snapshot.ObservedAt, First: true})
		} else if len(edits) > 0 {
			h.Events = append(h.Events, historyEvent{At: snapshot.ObservedAt, Edits: edits})
		}
		h.addReading(after.Server)
		before = after
	}
	h.addReading(server) // a visit that finds no change leaves no snapshot
	slices.Reverse(h.Readings)
	slices.Reverse(h.Events)
	return h
}

// addReading skips a server that is down, since that only repeats its last reading.
func (h *serverHistory) addReading(server stargazer.Server) {
	if n := len(h.Readings); !server.DescribedAt.IsZero() && (n == 0 || server.DescribedAt.After(h.Readings[n-1].DescribedAt)) {
		h.Readings = append(h.Readings, serverView{Server: server})
	}
}
