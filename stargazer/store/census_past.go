package store

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/stats"
)

// mask is what decides how much of a name's past may be shown. Every row of
// history passes through one before it leaves the store.
type mask struct {
	present  stargazer.Server
	original stargazer.Record // blank unless the name is now an alias
}

// maskColumns are all that a mask needs of the present.
var maskColumns = columnsNamed("first_seen", "upgraded_at", "status", "alias_of", "accounts", "suspicion", "cdn")

func (m *mask) fields() []any { return maskColumns.of(&m.present, text(&m.present.Host)) }

// apply turns a stored row into what may be shown of it. That is the zero Server if nothing may be.
func (m *mask) apply(row *stargazer.Server) {
	if row.Status == stargazer.OptedOut || !m.present.HasPublicPast(m.original) {
		*row = stargazer.Server{}
		return
	}
	row.Host, row.FirstSeen, row.UpgradedAt = m.present.Host, m.present.FirstSeen, m.present.UpgradedAt
	*row = row.ShownOfPast(m.present, m.original)
}

// serversAt returns servers as they stood at a time, by name. It fills the given buffer, which may be nil.
func serversAt(db conn, buffer []stargazer.Server, at time.Time, hosts hostSet) ([]stargazer.Server, error) {
	var row stargazer.Server
	var m mask
	servers, aliases := buffer[:0], map[int]mask{} // An alias's row must wait until its original has been read.
	d := &directory{conn: db}
	d.note(db.Each(snapshotColumns.of(&row, append(m.fields(), stamp{&row.LastVisit})...), func() error {
		server := row.VisitedAt(row.LastVisit)
		if m.present.AliasOf != "" {
			aliases[len(servers)] = m
		} else {
			m.apply(&server)
		}
		servers = append(servers, server)
		return nil
	}, fmt.Sprintf(`SELECT %s, %s, p.host,
			(SELECT ended_at FROM visits WHERE host = p.host AND ended_at <= $%[4]d AND `+changingVisit+` ORDER BY ended_at DESC LIMIT 1)
		FROM (SELECT * FROM servers WHERE %[3]s) p CROSS JOIN snapshots s
		WHERE s.host = p.host AND s.observed_at = (SELECT max(observed_at) FROM snapshots WHERE host = p.host AND observed_at <= $%[4]d)
		ORDER BY p.host`, snapshotColumns.list("s."), maskColumns.list("p."), hosts.condition, len(hosts.args)+1), hosts.and(at.UnixMilli())...))
	for i, m := range aliases {
		m.original = d.RecordOf(m.present.AliasOf)
		m.apply(&servers[i])
	}
	if d.err != nil {
		return nil, d.err
	}
	return slices.DeleteFunc(servers, func(s stargazer.Server) bool { return s.Host == "" }), nil
}

// changingVisit leaves out the visits that said nothing of a server.
const changingVisit = "outcome <> 'beyond_reach'"

// masks returns the masks of some names.
func (c conn) masks(hosts hostSet) (map[stargazer.Host]*mask, error) {
	all, err := list(c, (*mask).fields, "SELECT "+maskColumns.list("")+", host FROM servers WHERE "+hosts.condition, hosts.args...)
	d, masks := &directory{conn: c, err: err}, make(map[stargazer.Host]*mask, len(all))
	for i := range all {
		if m := &all[i]; m.present.AliasOf != "" {
			m.original = d.RecordOf(m.present.AliasOf)
		}
		masks[all[i].present.Host] = &all[i]
	}
	return masks, d.err
}

// snapshots reads the history of some names for a period, by name and then oldest
// first, into a buffer that may be nil. It reads only the given columns, which must
// include the status. Each snapshot has its own time as its last visit.
//
// A time at which a server kept us out comes as a snapshot with a host and no
// status. Such a gap ends the snapshot before it, and is not to be shown.
func (c conn) snapshots(buffer []stargazer.Snapshot, wanted columns, hosts hostSet, period stats.Period) ([]stargazer.Snapshot, error) {
	page := buffer[:0]
	var row stargazer.Snapshot
	rows, args := rowsOf("snapshots", "observed_at", hosts, period)
	err := c.Each(wanted.of(&row.Server, text(&row.Host), stamp{&row.ObservedAt}), func() error { page = append(page, row); return nil },
		"SELECT "+wanted.list("")+", host, observed_at FROM "+rows+" ORDER BY host, observed_at", args...)
	if err != nil {
		return nil, failed("read snapshots", err)
	}
	masks, err := c.masks(hosts) // They are read last, so that an opt-out between the two queries counts.
	if err != nil {
		return nil, failed("read snapshots", err)
	}
	for i := range page {
		switch s, m := &page[i], masks[page[i].Host]; {
		case m == nil || !m.present.HasPublicPast(m.original):
			s.Host = ""
		case s.Status == stargazer.OptedOut:
			s.Server = stargazer.Server{Host: s.Host}
		default:
			m.apply(&s.Server)
			s.LastVisit = s.ObservedAt
			s.Server = s.Shown()
			s.AliasOf = "" // The original may have opted out since.
		}
	}
	return slices.DeleteFunc(page, func(s stargazer.Snapshot) bool { return s.Host == "" }), nil
}

// columnsNamed returns some columns of servers or snapshots.
func columnsNamed(names ...string) columns {
	return columnsWhere(func(f stargazer.Field) bool { return slices.Contains(names, f.Column) })
}

func withoutGaps(page []stargazer.Snapshot, err error) ([]stargazer.Snapshot, error) {
	return slices.DeleteFunc(page, func(s stargazer.Snapshot) bool { return s.Status == "" }), err
}

// History returns a server's snapshots, oldest first.
func (s *Store) History(ctx context.Context, host stargazer.Host) ([]stargazer.Snapshot, error) {
	history, err := withoutGaps(s.read(ctx).snapshots(nil, snapshotColumns, oneHost(host), stats.Period{At: endOfTime}))
	if len(history) == 0 {
		return nil, err // A hidden history looks just like none.
	}
	return history, err
}

// Snapshots yields all snapshots up to a time, by name and then oldest first;
// the zero time is the present. It ends after yielding an error.
func (s *Store) Snapshots(ctx context.Context, until time.Time) iter.Seq2[stargazer.Snapshot, error] {
	if until.IsZero() {
		until = endOfTime
	}
	return inPages(ctx, s, historiesAtOnce, func(db conn, buffer []stargazer.Snapshot, after, last stargazer.Host) ([]stargazer.Snapshot, error) {
		return withoutGaps(db.snapshots(buffer, snapshotColumns, hostsBetween(after, last), stats.Period{At: until}))
	})
}
