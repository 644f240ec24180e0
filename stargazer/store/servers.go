package store

import (
	"time"

	"example.org/stargazer/stargazer"
)

// serverRow is a server with what only the store needs of it.
type serverRow struct {
	stargazer.Server
	identity  stargazer.Identity
	trust     stargazer.Trust
	erased    bool // it opted out by name or on request
	noHistory bool
}

const (
	// stateColumns are those that servers and snapshots share.
	stateColumns = "status, software, version, title, languages, accounts, monthly_active, posts, open_registrations, " +
		"peer_count, country, city, asn, network, cdn, alias_of, suspicion, described_at"
	serverColumns = stateColumns + ", first_seen, last_visit, ruling"
	rowColumns    = serverColumns + ", erased, no_history, own_domain, fingerprint, trusted_accounts, trusted_active, leap_readings"

	// isListed is Server.Listed for the table servers, as s.
	isListed = "s.first_seen IS NOT NULL AND s.status NOT IN ('alias', 'opted_out')"
)

var (
	saveServerQuery   = upsert("servers", "host", "domain, revision, activity, "+rowColumns)
	saveSnapshotQuery = upsert("snapshots", "host, observed_at", stateColumns)
)

func stateFields(s *stargazer.Server) []any {
	return []any{
		text(&s.Status), text(&s.Software), text(&s.Version), text(&s.Title), text(&s.Languages),
		&s.Accounts, &s.MonthlyActive, &s.Posts, &s.OpenRegistrations, &s.PeerCount,
		text(&s.Location.Country), text(&s.Location.City), number(&s.Location.ASN), text(&s.Location.Network), text(&s.Location.CDN),
		text(&s.AliasOf), text(&s.Suspicion), stamp{&s.DescribedAt},
	}
}

func serverFields(s *stargazer.Server) []any {
	return append(stateFields(s), stamp{&s.FirstSeen}, stamp{&s.LastVisit}, text(&s.Ruling))
}

func (r *serverRow) fields() []any {
	return append(serverFields(&r.Server), &r.erased, &r.noHistory, text(&r.identity.OwnDomain), number(&r.identity.Fingerprint),
		&r.trust.Accounts, &r.trust.MonthlyActive, &r.trust.LeapReadings)
}

// serverRow returns the host's row, or one with no status.
func (c conn) serverRow(host stargazer.Host) (serverRow, error) {
	r := serverRow{Server: stargazer.Server{Host: host}}
	err := c.row("SELECT "+rowColumns+" FROM servers WHERE host = $1", host).Scan(r.fields()...)
	if missing(err) {
		return r, nil
	}
	return r, err
}

// saveServer writes the present state, and a snapshot if it differs from before.
func (t tx) saveServer(before, r serverRow, at time.Time) error {
	if r.AliasOf != "" && !r.FirstSeen.IsZero() { // an earlier name, with a past of its own
		original, err := t.serverRow(r.AliasOf)
		if err != nil {
			return err
		}
		if original.erased || original.noHistory {
			return t.eraseAlias(before, r.AliasOf)
		}
	}
	if err := t.touch(r.Host); err != nil {
		return err
	}
	if err := t.takeAliasesAlong(before, r); err != nil {
		return err
	}
	if err := t.saveRow(r); err != nil {
		return err
	}
	if r.FirstSeen.IsZero() || r.SameAs(before.Server) && !r.noHistory {
		return nil
	}
	if r.noHistory {
		if err := t.eraseHistory(r.Host, at); err != nil {
			return err
		}
	}
	return t.saveSnapshot(stargazer.Snapshot{Server: r.Server, ObservedAt: at})
}

func (t tx) saveRow(r serverRow) error {
	var revision int64
	if err := t.row("UPDATE state SET revision = revision + 1 RETURNING revision").Scan(&revision); err != nil {
		return err
	}
	activity := stargazer.Count{N: r.Activity(), Known: r.Status == stargazer.Up}
	return t.exec(saveServerQuery, append([]any{r.Host, r.Host.Domain(), revision, activity}, r.fields()...)...)
}

func (t tx) saveSnapshot(s stargazer.Snapshot) error {
	return t.exec(saveSnapshotQuery, append([]any{s.Host, s.ObservedAt.UnixMilli()}, stateFields(&s.Server)...)...)
}
