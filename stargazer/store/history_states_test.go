package store

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.org/stargazer/stargazer"
)

func TestAChangeOfPackedColumnsNeedsAMigration(t *testing.T) {
	const packed = "status, software, version, title, languages, accounts, monthly_active, posts, open_registrations, country, city, asn, network, cdn, " +
		"peer_count, alias_of, suspicion, described_at, last_visit, half_year_active, comments, registration, protocols, down_since, down_reason"
	if got := stateColumns.list(""); got != packed {
		t.Errorf("the columns are now %s: set state.packed to 0 in the migration, and name them here", got)
	}
}

func changeSomeColumns(t *rapid.T, s *stargazer.Server, at int64) {
	for _, field := range rapid.SliceOf(rapid.SampledFrom(stateColumns)).Draw(t, "columns") {
		known := rapid.Bool().Draw(t, "known")
		switch member := field.Of(s).(type) {
		case *string:
			*member = rapid.String().Draw(t, "text")
		case *uint32:
			*member = rapid.Uint32().Draw(t, "number")
		case *stargazer.Count:
			*member = stargazer.CountOf(rapid.Int64Range(-1, math.MaxInt64).Draw(t, "count"))
		case *stargazer.Flag:
			*member = stargazer.Flag{Known: known, Yes: known && rapid.Bool().Draw(t, "yes")}
		case *time.Time:
			if *member = (time.Time{}); known {
				*member = time.UnixMilli(at + rapid.Int64Range(-1e12, 1e12).Draw(t, "time")).UTC()
			}
		default:
			t.Fatalf("%s is a %T, which cannot be packed", field.Column, member)
		}
	}
}

func TestEachPackedStateIsReadBackForAsLongAsItLasted(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		writer, reader := newStatePacker(), newStatePacker()
		var run []byte
		states, at := map[int64]stargazer.Server{}, int64(1.8e12)
		for range rapid.IntRange(1, 8).Draw(t, "states") {
			changeSomeColumns(t, &writer.server, at)
			run = writer.append(run, at)
			next := at + rapid.Int64Range(1, 1e11).Draw(t, "lasts")
			states[at], states[next-1], at = writer.server, writer.server, next
		}
		for at, want := range states {
			if err := reader.read(run, at); err != nil || reader.server != want {
				t.Fatalf("at %d: %+v, %v; want %+v", at, reader.server, err, want)
			}
		}
	})
}

func FuzzPackedStates(f *testing.F) {
	p := newStatePacker()
	p.server = stargazer.Server{Status: stargazer.Up, Description: stargazer.Description{Title: "A", Posts: stargazer.CountOf(7)}, LastVisit: time.UnixMilli(5)}
	f.Add(p.append(p.append(nil, 5), 9))
	f.Fuzz(func(t *testing.T, run []byte) {
		p := newStatePacker()
		if p.read(run, math.MaxInt32) != nil {
			return
		}
		first := p.server
		p.startRun()
		if err := p.read(p.append(nil, 0), 0); err != nil || p.server.Description != first.Description || p.server.Location != first.Location {
			t.Errorf("%+v became %+v, %v", first, p.server, err)
		}
	})
}
