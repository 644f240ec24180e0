package export

import (
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

type snapshot = stargazer.Snapshot

// Snapshots is the history of the census.
var Snapshots = withRows(Table{
	Name: "snapshots", Key: []string{"host", "observed_at"},
	Definition: "The history: one row for each time that something about a server changed. A visit that found no change leaves none. " +
		"A row with the status alias holds no description, and marks when a server proved to be another's mirror and left the census.",
}, Source.Snapshots, snapshotColumns())

func snapshotColumns() []column[snapshot] {
	var columns []column[snapshot]
	for _, c := range serverColumns {
		columns = append(columns, column[snapshot]{c.Field, func(s *snapshot) cell { return c.read(&s.Server) }})
	}
	return slices.Insert(columns, 1, instant("observed_at", "When this state was first seen. It holds until the server's next row.",
		func(s *snapshot) time.Time { return s.ObservedAt }))
}
