package export

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Servers is the census: one row for each listed server.
var Servers = withRows(Table{
	Name: "servers", Key: []string{"host"},
	Definition: "The census: one row for each server that was described at least once, without aliases and opt-outs.",
	state: func(ctx context.Context, source Source, at time.Time) (any, error) {
		if !at.IsZero() {
			return nil, nil
		}
		return source.StaleReadings(ctx)
	},
}, serverRows, withCounted(serverColumns(func(r *serverRow) *stargazer.Server { return &r.Server })))

type serverRow struct {
	stargazer.Server
	at time.Time // of the export
}

func serverRows(source Source, ctx context.Context, at time.Time) iter.Seq2[serverRow, error] {
	return func(yield func(serverRow, error) bool) {
		row, err := serverRow{at: at}, error(nil)
		if at.IsZero() {
			if row.at, err = source.Now(ctx); err != nil {
				yield(row, err)
				return
			}
		}
		for row.Server, err = range source.Servers(ctx, at) {
			if !yield(row, err) {
				return
			}
		}
	}
}

// withCounted gives the column a fixed place, so that a new field of servers does not move it.
func withCounted(columns []column[serverRow]) []column[serverRow] {
	place := 1 + slices.IndexFunc(columns, func(c column[serverRow]) bool { return c.Name == "release" })
	return slices.Insert(columns, place,
		flag("counted", "Whether it is in the totals at the time of the export: it is up, not suspect, and its reading is not stale.",
			func(r *serverRow) stargazer.Flag { return stargazer.FlagOf(r.Counted(r.at)) }))
}

// Snapshots is the history of the census.
var Snapshots = withRows(Table{
	Name: "snapshots", Key: []string{"host", "observed_at"},
	Definition: "The history: one row for each time that something about a server changed. A visit that found no change leaves none. " +
		"A row with the status alias holds no description, and marks when a server proved to be another's mirror and left the census.",
}, Source.Snapshots, slices.Insert(ofSnapshots(serverColumns(func(s *stargazer.Snapshot) *stargazer.Server { return &s.Server })), 1,
	instant("observed_at", "When this state was first seen. It holds until the server's next row.",
		func(s *stargazer.Snapshot) time.Time { return s.ObservedAt })))

// ofSnapshots redefines the fields that mean something else in a snapshot.
func ofSnapshots(columns []column[stargazer.Snapshot]) []column[stargazer.Snapshot] {
	definitions := map[string]string{
		"status": "up; down if the last visit failed, when the last description stays; gone; or alias if the server had proved to be another's mirror.",
		"described_at": "When this description had last been read at observed_at. A later visit that finds no change renews it, " +
			"and leaves a row only in visits. So it is not enough to tell whether a reading is stale.",
		"last_visit": "The same as observed_at. The table visits has every visit.",
	}
	for i := range columns {
		columns[i].Definition = cmp.Or(definitions[columns[i].Name], columns[i].Definition)
	}
	return columns
}

// serverColumns returns a column for each public field of the server in a row.
func serverColumns[Row any](server func(*Row) *stargazer.Server) (columns []column[Row]) {
	for _, f := range stargazer.Fields {
		if f.Name == "" {
			continue
		}
		var c column[Row]
		switch f.Of(new(stargazer.Server)).(type) {
		case *string:
			c = text(f.Name, f.Definition, func(r *Row) string { return *f.Of(server(r)).(*string) })
		case *stargazer.Count:
			c = count(f.Name, f.Definition, func(r *Row) stargazer.Count { return *f.Of(server(r)).(*stargazer.Count) })
		case *stargazer.Flag:
			c = flag(f.Name, f.Definition, func(r *Row) stargazer.Flag { return *f.Of(server(r)).(*stargazer.Flag) })
		case *time.Time:
			c = instant(f.Name, f.Definition, func(r *Row) time.Time { return *f.Of(server(r)).(*time.Time) })
		default:
			c = count(f.Name, f.Definition, func(r *Row) stargazer.Count {
				n := *f.Of(server(r)).(*uint32)
				return stargazer.Count{N: int64(n), Known: n != 0}
			})
		}
		columns = append(columns, c)
	}
	return columns
}
