package store

import (
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// directory answers the rules' questions from the database. The rules take no
// errors, so it keeps the first one, and whoever applied a rule must check err.
type directory struct {
	conn
	err error
}

func (d *directory) note(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *directory) RecordOf(host stargazer.Host) stargazer.Record {
	r, err := d.record(host)
	d.note(err)
	return r
}

func (d *directory) entry(host stargazer.Host) queue.Entry {
	h, err := d.hostRow(host)
	d.note(err)
	return h.Entry
}

func (d *directory) CountsAt(host stargazer.Host, at time.Time) stargazer.Description {
	s, err := d.snapshotAt(host, at)
	d.note(err)
	return s.Description
}

// inSizeIndex is the condition of the index servers_by_size, which holds every
// server that can be a twin. A query must repeat it for the index to be used.
const inSizeIndex = "accounts >= 900"

func (d *directory) Lookalikes(r stargazer.Record) []stargazer.Host {
	leastAccounts, mostAccounts := stargazer.TwinRange(r.Accounts)
	leastPosts, mostPosts := stargazer.TwinRange(r.Posts)
	return d.hosts(`SELECT host FROM (
			SELECT host, first_seen FROM servers WHERE fingerprint = $1
			UNION SELECT host, first_seen FROM servers WHERE own_domain = $2
			UNION SELECT host, first_seen FROM servers WHERE host = $3
			UNION SELECT host, first_seen FROM servers WHERE `+inSizeIndex+` AND accounts BETWEEN $4 AND $5 AND posts BETWEEN $6 AND $7 AND software = $8
		) AS alike ORDER BY first_seen IS NULL, first_seen LIMIT 20`,
		r.Fingerprint, r.OwnDomain, r.AliasOf, leastAccounts, mostAccounts, leastPosts, mostPosts, r.Software)
}

func (d *directory) Neighbours(host stargazer.Host) (sums stargazer.Description) {
	d.note(d.Row(`SELECT CAST(sum(accounts) AS BIGINT), CAST(sum(monthly_active) AS BIGINT), CAST(sum(posts) AS BIGINT) FROM servers
		WHERE domain = $1 AND activity IS NOT NULL AND suspicion IS NULL AND ruling IS NULL AND host <> $2`, host.Domain(), host).
		Scan(&sums.Accounts, &sums.MonthlyActive, &sums.Posts))
	return sums
}

func (d *directory) aliasesOf(original stargazer.Host) []stargazer.Host {
	return d.hosts("SELECT host FROM servers WHERE alias_of = $1", original)
}

func (d *directory) hosts(query string, args ...any) []stargazer.Host {
	hosts, err := list(d.conn, whole[stargazer.Host], query, args...)
	d.note(err)
	return hosts
}

func (d *directory) PointsTo(host stargazer.Host) stargazer.Host { return d.entry(host).PointsTo }
