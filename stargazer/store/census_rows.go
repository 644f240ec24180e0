package store

import (
	"strings"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/sqldb"
)

// columns are some of a server's stored fields.
type columns []stargazer.Field

var (
	serverColumns   = columnsWhere(func(stargazer.Field) bool { return true })
	snapshotColumns = columnsWhere(func(f stargazer.Field) bool { return !f.PresentOnly })
	recordColumns   = serverColumns.list("") + ", erased, no_history, own_domain, fingerprint, trusted_accounts, trusted_active, leap_readings, instance_lapses, peers_lapses, swings"

	loadRecordQuery   = "SELECT " + recordColumns + " FROM servers WHERE host = $1"
	loadSnapshotQuery = "SELECT " + snapshotColumns.list("") + " FROM snapshots WHERE host = $1 AND observed_at <= $2 ORDER BY observed_at DESC LIMIT 1"
	saveRecordQuery   = sqldb.Upsert("servers", "host", "domain, revision, activity, "+recordColumns)
	saveSnapshotQuery = sqldb.Upsert("snapshots", "host, observed_at", snapshotColumns.list(""))
)

func columnsWhere(wanted func(stargazer.Field) bool) (c columns) {
	for _, field := range stargazer.Fields {
		if field.Column != "" && wanted(field) {
			c = append(c, field)
		}
	}
	return c
}

// list returns the names for a query, each after a prefix such as "s.".
func (c columns) list(prefix string) string {
	names := make([]string, len(c))
	for i, field := range c {
		names[i] = prefix + field.Column
	}
	return strings.Join(names, ", ")
}

// of binds the columns to a server, and adds more fields after them.
func (c columns) of(s *stargazer.Server, more ...any) []any {
	fields := make([]any, len(c), len(c)+len(more))
	for i, field := range c {
		switch member := field.Of(s).(type) {
		case *string:
			fields[i] = text(member)
		case *uint32:
			fields[i] = number(member)
		case *time.Time:
			fields[i] = stamp{member}
		default:
			fields[i] = member
		}
	}
	return append(fields, more...)
}

func recordFields(r *stargazer.Record) []any {
	return serverColumns.of(&r.Server, &r.Erased, &r.NoHistory, text(&r.OwnDomain), number(&r.Fingerprint),
		&r.Trust.Accounts, &r.Trust.MonthlyActive, &r.Trust.LeapReadings, &r.Lapses.Instance, &r.Lapses.Peers, asJSON(&r.Trust.Swings))
}

// record returns the host's row in servers, or one with no status.
func (c conn) record(host stargazer.Host) (r stargazer.Record, err error) {
	if r.Host = host; host != "" {
		err = c.Row(loadRecordQuery, host).Scan(recordFields(&r)...)
	}
	return r, unlessMissing(err)
}

// snapshotAt returns the host's state at a time, unmasked, or one with no status.
func (c conn) snapshotAt(host stargazer.Host, at time.Time) (s stargazer.Server, err error) {
	err = c.Row(loadSnapshotQuery, host, at.UnixMilli()).Scan(snapshotColumns.of(&s)...)
	return s, unlessMissing(err)
}

// storedSnapshots returns whole rows, unmasked. The clauses follow the table's name.
func (c conn) storedSnapshots(clauses string, args ...any) ([]stargazer.Snapshot, error) {
	return list(c, func(s *stargazer.Snapshot) []any {
		return snapshotColumns.of(&s.Server, text(&s.Host), stamp{&s.ObservedAt})
	}, "SELECT "+snapshotColumns.list("")+", host, observed_at FROM snapshots"+clauses, args...)
}

// saveServer writes the present state, and a snapshot if it differs from before.
func (t tx) saveServer(before, r stargazer.Record, at time.Time) error {
	if r.AliasOf != "" && !r.FirstSeen.IsZero() { // It is an earlier name, with a past of its own.
		original, err := t.record(r.AliasOf)
		if err != nil {
			return err
		}
		if original.Erased || original.NoHistory {
			before.Identity = r.Identity
			return t.eraseAlias(before, r.AliasOf)
		}
	}
	if err := t.beforeHistoryChanges(r.Host); err != nil {
		return err
	}
	t.noteWishes(before, r)
	if err := t.takeAliasesAlong(before, r); err != nil {
		return err
	}
	if before.NamedInPublic() != r.NamedInPublic() {
		if err := t.reviseAliases(r.Host); err != nil {
			return err
		}
	}
	if err := t.saveRecord(r); err != nil || r.FirstSeen.IsZero() || r.SameAs(before.Server) && !r.NoHistory {
		return err
	}
	if r.NoHistory {
		if err := t.eraseHistory(r.Host, at); err != nil {
			return err
		}
	}
	return t.saveSnapshot(stargazer.Snapshot{Server: r.Server, ObservedAt: at})
}

func (t tx) saveRecord(r stargazer.Record) error {
	var revision int64
	if err := t.Row("UPDATE state SET revision = revision + 1 RETURNING revision").Scan(&revision); err != nil {
		return err
	}
	activity := stargazer.Count{N: r.Activity(), Known: r.Status == stargazer.Up}
	return t.Exec(saveRecordQuery, append([]any{r.Host, r.Host.Domain(), revision, activity}, recordFields(&r)...)...)
}

func (t tx) saveSnapshot(s stargazer.Snapshot) error {
	return t.Exec(saveSnapshotQuery, append([]any{s.Host, s.ObservedAt.UnixMilli()}, snapshotColumns.of(&s.Server)...)...)
}
