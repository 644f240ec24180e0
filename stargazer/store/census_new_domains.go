package store

import (
	"cmp"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
)

// pastFirstWeeks reports whether a crawl is on, and has run for so long that the names it learns now are new.
func (t tx) pastFirstWeeks() (past bool, err error) {
	err = t.Row("SELECT crawling AND coalesce(crawl_began <= $1, FALSE) FROM state", t.now.Add(-t.schedule.FirstWeeks()).UnixMilli()).Scan(&past)
	return past, err
}

// markNewHosts decides, for the rows that are about to be stored for the first time, whether their names are new.
func (t tx) markNewHosts(rows []hostRow) error {
	var hosts []stargazer.Host
	for _, h := range rows {
		if !h.isNew.Known {
			hosts = append(hosts, h.Host)
		}
	}
	if len(hosts) == 0 {
		return nil
	}
	late, err := t.pastFirstWeeks()
	var old []stargazer.Host
	if late {
		old, err = list(t.conn, whole[stargazer.Host], "SELECT host FROM names WHERE new_domain IS NULL AND host "+t.amongKeys(), keysOf(slices.Values(hosts)))
	}
	slices.Sort(old)
	for i := range rows {
		_, wasWaiting := slices.BinarySearch(old, rows[i].Host)
		rows[i].isNew = cmp.Or(rows[i].isNew, stargazer.FlagOf(late && !wasWaiting))
	}
	return err
}

// judgeNewDomain applies the rule on new domains to a server that is about to be saved. It returns
// that server, and changes the others under its domain to match.
func (t tx) judgeNewDomain(r stargazer.Record, before stargazer.Trust) (stargazer.Record, error) {
	h, err := t.hostRow(r.Host)
	if err != nil || !h.isNew.Yes || !r.Listed() {
		return r, err
	}
	domain, err := t.newDomainOf(r, before)
	if err != nil {
		return r, err
	}
	totals, err := t.growthSums()
	if err != nil {
		return r, err
	}
	out := domain.StaysOut(stargazer.Description{Accounts: stargazer.CountOf(totals.Accounts), MonthlyActive: stargazer.CountOf(totals.MonthlyActive)})
	if out && !r.Suspect() && r.FirstSeen.After(domain.Since) {
		r.Suspicion = stargazer.OnNewDomain
	}
	if out && !domain.Held {
		err = t.raise(notice.OfNewDomain(r.Host, domain, t.now))
	}
	if out && err == nil {
		err = t.Exec("INSERT INTO held_domains (domain, since) VALUES ($1, $2) ON CONFLICT (domain) DO UPDATE SET since = excluded.since", r.Host.Domain(), domain.Since.UnixMilli())
	}
	if err != nil || !out && !domain.Held {
		return r, err
	}
	return r, t.holdNeighbours(r.Host, domain.Since, out)
}

func (t tx) newDomainOf(r stargazer.Record, before stargazer.Trust) (d stargazer.NewDomain, err error) {
	sum := func(column string) string {
		return "CAST(sum(CASE WHEN first_seen > $3 AND status = 'up' AND (suspicion IS NULL OR suspicion = $4) THEN " + column + " END) AS BIGINT)"
	}
	knownBy := t.now.Add(-t.schedule.FirstWeeks())
	var heldSince int64
	err = t.Row(`SELECT count(CASE WHEN NOT is_new OR ruling = 'trusted' THEN 1 END) > 0, coalesce((SELECT since FROM held_domains WHERE domain = $1), 0),
			(SELECT count(*) FROM names WHERE new_domain = $1 AND draw IS NULL), count(CASE WHEN first_seen > $3 THEN 1 END),
			`+sum("accounts")+", "+sum("monthly_active")+", "+sum("posts")+`
		FROM servers s JOIN hosts h ON h.host = s.host WHERE s.domain = $1 AND s.host <> $2 AND first_seen IS NOT NULL`,
		r.Host.Domain(), r.Host, knownBy.UnixMilli(), stargazer.OnNewDomain).
		Scan(&d.Vouched, &heldSince, &d.Waiting, &d.Servers, &d.Sums.Accounts, &d.Sums.MonthlyActive, &d.Sums.Posts)
	if d.Held, d.Since = heldSince != 0, knownBy; d.Held {
		d.Since = time.UnixMilli(heldSince)
	}
	return d.With(r.Server, before), err
}

// holdNeighbours takes the other recent servers under a host's domain out of the totals, or lets them back in.
func (t tx) holdNeighbours(host stargazer.Host, since time.Time, out bool) error {
	from := stargazer.OnNewDomain
	if out {
		from = ""
	}
	d := &directory{conn: t.conn}
	for _, name := range d.hosts("SELECT host FROM servers WHERE domain = $1 AND host <> $2 AND coalesce(suspicion, '') = $3 AND first_seen > $4 ORDER BY host",
		host.Domain(), host, from, since.UnixMilli()) {
		before := d.RecordOf(name)
		after := before
		if after.Suspicion = stargazer.OnNewDomain; !out {
			after = before.Ruled(before.Ruling, d)
		}
		if before.Listed() && d.err == nil {
			d.note(t.saveServer(before, after, before.NextMoment(t.now)))
		}
	}
	return d.err
}
