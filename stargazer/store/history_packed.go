package store

import (
	"cmp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// runBytes is the size at which a row of packed_history ends. It bounds the work of
// reading one state, and SQLite keeps a row of under 1,000 bytes in one piece.
const runBytes = 600

// packHistory brings packed_history up to date, and ends every transaction. It relies
// on a server's revision, which any change to it, its snapshots or its visits must raise.
func (t tx) packHistory() error {
	hosts, err := list(t.conn, whole[stargazer.Host], "SELECT host FROM servers WHERE revision > (SELECT packed FROM state)")
	if err != nil || len(hosts) == 0 {
		return err
	}
	slices.Sort(hosts)
	for batch := range slices.Chunk(hosts, historiesAtOnce) {
		if err := t.packHistoryOf(keysOf(slices.Values(batch))); err != nil {
			return err
		}
	}
	return t.exec("UPDATE state SET packed = revision")
}

func (t tx) packHistoryOf(hosts string) error {
	among := " WHERE host " + t.amongKeys()
	snapshots, err := t.storedSnapshots(among+" ORDER BY host, observed_at", hosts)
	var visit stargazer.Visit
	visits := map[stargazer.Host][]time.Time{}
	err = cmp.Or(err, t.each([]any{text(&visit.Host), stamp{&visit.EndedAt}}, func() error {
		visits[visit.Host] = append(visits[visit.Host], visit.EndedAt)
		return nil
	}, "SELECT host, ended_at FROM visits"+among+" AND outcome <> 'beyond_reach' ORDER BY host, ended_at", hosts)) // Such a visit changed nothing.
	if err != nil {
		return err
	}
	masks, err := t.masks(hostSet{"host " + t.amongKeys(), []any{hosts}})
	if err != nil {
		return err
	}
	var rows []any
	for p := newStatePacker(); len(snapshots) > 0; {
		host := snapshots[0].Host
		var own []stargazer.Snapshot
		own, snapshots = leading(snapshots, func(s *stargazer.Snapshot) bool { return s.Host == host })
		rows = appendRuns(rows, p, masks[host].present, stargazer.StatesOf(own, visits[host]))
	}
	if err := t.exec("DELETE FROM packed_history"+among, hosts); err != nil {
		return err
	}
	return t.insertAll("packed_history", "host, since, until, first_seen, alias_of, states", rows, "")
}

// appendRuns adds the values of the rows that hold one server's states. A state that
// may not be shown is blank. The mask of an alias's original is applied on reading,
// since the original can change without raising the alias's revision.
func appendRuns(rows []any, p *statePacker, present stargazer.Server, states []stargazer.Snapshot) []any {
	own := mask{present: present}
	own.present.AliasOf = ""
	for len(states) > 0 {
		since, until := states[0].ObservedAt, endOfTime
		var run []byte
		for p.startRun(); len(states) > 0 && len(run) < runBytes; states = states[1:] {
			p.server = states[0].Server
			own.apply(&p.server)
			run = p.append(run, states[0].ObservedAt.UnixMilli())
		}
		if len(states) > 0 {
			until = states[0].ObservedAt
		}
		rows = append(rows, present.Host, since.UnixMilli(), until.UnixMilli(), stamp{&present.FirstSeen}, text(&present.AliasOf), run)
	}
	return rows
}
