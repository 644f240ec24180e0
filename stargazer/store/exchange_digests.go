package store

import (
	"context"
	"encoding/binary"
	"iter"
	"maps"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/sqldb"
	"example.org/stargazer/stargazer/traffic"
)

// saveDigests stores those of a tally's digests that are new, for as long as the day has room.
// A host's digests go to Others unless it has one of the rows.
func (t tx) saveDigests(day *dayRow, tally traffic.Tally, rows map[stargazer.Host]*trafficRow) error {
	const columns, width = "day, host, key_tag, digest", 4
	var values []any
	for host := range tally.Traffic {
		digests := tally.Digests[host]
		if rows[host] == nil {
			host = traffic.Others
		}
		for _, digest := range slices.Compact(slices.Sorted(slices.Values(digests))) {
			values = append(values, day.Day, host, tally.KeyTag, binary.BigEndian.AppendUint64(nil, uint64(digest)))
		}
	}
	for len(values) > 0 {
		n := min(len(values), sqldb.ValuesPerStatement) / width
		if n = min(n, traffic.DigestsPerDay-day.digests); n <= 0 {
			day.Capped = true
			return nil
		}
		added, err := t.Change(t.Insert("digests", columns, n, width)+" ON CONFLICT DO NOTHING", values[:n*width]...)
		if err != nil {
			return err
		}
		day.digests, values = day.digests+int(added), values[n*width:]
	}
	return nil
}

// digestTable is where a day's digests are counted.
type digestTable struct {
	conn
	source string // a table, or a subquery
	day    stargazer.Day
}

func (c conn) digestsOf(day stargazer.Day) digestTable { return digestTable{c, "digests", day} }

// accountsByHost returns each host's count under the key that gives the largest. Counts
// under two keys are never added, since the same accounts may be in both.
func (d digestTable) accountsByHost() (accounts map[stargazer.Host]int64, twoKeys bool, err error) {
	accounts, keys := map[stargazer.Host]int64{}, map[int64]bool{}
	var host stargazer.Host
	var keyTag, n int64
	err = d.Each([]any{&host, &keyTag, &n}, func() error {
		accounts[host], keys[keyTag] = max(accounts[host], n), true
		return nil
	}, "SELECT host, key_tag, count(DISTINCT digest) FROM "+d.source+" WHERE day = $1 GROUP BY host, key_tag", d.day)
	return accounts, len(keys) > 1, err
}

// accountsOf counts the accounts of some hosts together.
func (d digestTable) accountsOf(hosts iter.Seq[stargazer.Host]) (accounts int64, err error) {
	err = d.Row(`SELECT coalesce(max(n), 0) FROM (SELECT count(DISTINCT digest) AS n FROM `+d.source+
		" WHERE day = $2 AND host "+d.amongKeys()+" GROUP BY key_tag) AS by_key", keysOf(hosts), d.day).Scan(&accounts)
	return accounts, err
}

// count raises the accounts of a day and its rows to what the digests prove. The
// rows that are not named are counted together too.
func (d digestTable) count(day *dayRow, rows []trafficRow, named func(trafficRow) bool) error {
	byHost, twoKeys, err := d.accountsByHost()
	if err != nil || len(byHost) == 0 {
		return err
	}
	var unnamed []stargazer.Host
	for i, row := range rows {
		if rows[i].Accounts = max(row.Accounts, byHost[row.Host]); !named(row) {
			unnamed = append(unnamed, row.Host)
		}
	}
	all, err := d.accountsOf(maps.Keys(byHost))
	if err != nil {
		return err
	}
	folded, err := d.accountsOf(slices.Values(unnamed))
	day.Accounts, day.foldedAccounts = max(day.Accounts, all), max(day.foldedAccounts, folded)
	day.LowerBound = day.LowerBound || twoKeys
	return err
}

// countAccounts returns an open day's rows with their accounts counted, and counts the day's.
func (c conn) countAccounts(day *dayRow, named func(trafficRow) bool) ([]trafficRow, error) {
	rows, err := c.trafficOn(day.Day)
	if err != nil {
		return nil, err
	}
	for i := range rows {
		rows[i].WasPublic = rows[i].Server.NamedInPublic() && !rows[i].OnlyRefused()
	}
	return rows, c.digestsOf(day.Day).count(day, rows, named)
}

// saveAccounts stores what a day's digests prove, with the day as it is given.
func (t tx) saveAccounts(day dayRow) error {
	rows, err := t.countAccounts(&day, trafficRow.Public)
	if err == nil {
		err = t.saveTraffic(rows)
	}
	if err != nil {
		return err
	}
	return t.saveDay(day)
}

// NoteKeyAge stores for how long a day key has been in use while a service ran. It returns
// that age, or the greater one that another process or an earlier run stored.
func (s *Store) NoteKeyAge(ctx context.Context, day stargazer.Day, keyTag int64, age time.Duration) (time.Duration, error) {
	var ms int64
	err := s.write(ctx, "note the age of the day key", func(t tx) error {
		return t.Row(`INSERT INTO key_ages (key_tag, day, age) VALUES ($1, $2, $3) ON CONFLICT (key_tag)
			DO UPDATE SET age = CASE WHEN excluded.age > key_ages.age THEN excluded.age ELSE key_ages.age END RETURNING age`,
			keyTag, day, age.Milliseconds()).Scan(&ms)
	})
	return time.Duration(ms) * time.Millisecond, err
}

// DestroyDigests deletes the digests of a key that expired early, and keeps their count as a lower bound.
func (s *Store) DestroyDigests(ctx context.Context, day stargazer.Day, keyTag int64) error {
	return s.write(ctx, "destroy the digests of an old key", func(t tx) error {
		open, err := t.dayRows("day = $1 AND NOT closed", day)
		if err == nil && len(open) > 0 {
			open[0].LowerBound = true
			err = t.saveAccounts(open[0])
		}
		if err != nil {
			return err
		}
		return t.Exec("DELETE FROM digests WHERE day = $1 AND key_tag = $2", day, keyTag)
	})
}
