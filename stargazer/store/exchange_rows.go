package store

import (
	"fmt"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/sqldb"
	"example.org/stargazer/stargazer/traffic"
)

// dayRow is a day of exchange, without its hosts.
type dayRow struct {
	traffic.ExchangeDay
	foldedAccounts int64
	hosts, digests int
	closed, folded bool
}

const dayColumns = "traffic, accounts, folded_accounts, lower_bound, capped, hosts, digests, closed, folded, uptime"

func (d *dayRow) fields() []any {
	return []any{
		&d.Day, asJSON(&d.Traffic), &d.Accounts, &d.foldedAccounts, &d.LowerBound, &d.Capped, &d.hosts, &d.digests, &d.closed, &d.folded,
		asJSON(&d.Uptime),
	}
}

func (c conn) dayRows(filter string, args ...any) ([]dayRow, error) {
	return list(c, (*dayRow).fields, "SELECT day, "+dayColumns+" FROM exchange_days WHERE "+filter+" ORDER BY day", args...)
}

func (c conn) saveDay(d dayRow) error {
	return c.Exec(sqldb.Upsert("exchange_days", "day", dayColumns), d.fields()...)
}

// trafficRow is a row of the table exchange. Of its Server and Original, only what NamedInPublic needs is read.
type trafficRow = traffic.StoredRow

// amongDays is the condition that a dayNumber is one of the days from $1 to $2. Unlike a range, it lets a host's rows be looked up by their key.
func (c conn) amongDays() string {
	return fmt.Sprintf(c.Engine.Among, "SELECT "+c.Engine.DayNumber+" FROM exchange_days WHERE day >= $1 AND day <= $2")
}

func (c conn) trafficOn(day stargazer.Day) ([]trafficRow, error) {
	return c.trafficRows("e.day = $1", dayNumber(day))
}

// trafficRows reads from exchange, as e. Its days are dayNumbers.
func (c conn) trafficRows(filter string, args ...any) ([]trafficRow, error) {
	return c.trafficFrom("exchange e", filter, args...)
}

// trafficOf returns a day's rows for the keys that keysOf has listed.
func (t tx) trafficOf(day stargazer.Day, keys string) ([]trafficRow, error) {
	return t.trafficFrom(fmt.Sprintf(t.Engine.ExchangeOf, "SELECT key FROM "+t.Engine.Pairs), "TRUE", keys, dayNumber(day))
}

func (c conn) trafficFrom(source, filter string, args ...any) ([]trafficRow, error) {
	return list(c, func(r *trafficRow) []any {
		return []any{
			&numberedDay{day: &r.Day}, text(&r.Host), packedTraffic{&r.Traffic}, &r.Accounts, &r.WasPublic,
			text(&r.Server.Status), stamp{&r.Server.FirstSeen}, &r.Server.Accounts, text(&r.Server.Suspicion),
			text(&r.Original.Status), stamp{&r.Original.FirstSeen}, &r.Original.Accounts, text(&r.Original.Suspicion), &r.Erased,
		}
	}, `SELECT e.day, e.host, e.traffic, e.accounts, e.named, s.status, s.first_seen, s.accounts, s.suspicion,
		o.status, o.first_seen, o.accounts, o.suspicion, coalesce(s.erased OR o.erased, FALSE)
		FROM `+source+` LEFT JOIN servers s ON s.host = e.host LEFT JOIN servers o ON o.host = s.alias_of
		WHERE `+filter+" ORDER BY e.day, e.host", args...)
}

func (c conn) saveTraffic(rows []trafficRow) error {
	const columns = "traffic, accounts, named"
	var values []any
	for i := range rows {
		r := &rows[i]
		values = append(values, dayNumber(r.Day), r.Host, packedTraffic{&r.Traffic}, r.Accounts, r.WasPublic)
	}
	return c.InsertAll("exchange", "day, host, "+columns, values, sqldb.Replacing("day, host", columns))
}
