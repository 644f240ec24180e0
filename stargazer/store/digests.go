package store

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// keyDigests are the digests made under one key, by host, with repeats.
type keyDigests map[stargazer.Host][]stargazer.Digest

func (c conn) saveDigests(day stargazer.Day, keyTag int64, digests keyDigests) error {
	var values []any
	for host, run := range digests {
		packed := make([]byte, 0, 8*len(run))
		for _, digest := range run {
			packed = binary.BigEndian.AppendUint64(packed, uint64(digest))
		}
		values = append(values, day, keyTag, host, packed)
	}
	return c.insertAll("digests", "day, key_tag, host, digests", values, "")
}

// digests returns a day's digests by the tag of their key.
func (c conn) digests(day stargazer.Day) (map[int64]keyDigests, error) {
	byKey := map[int64]keyDigests{}
	var keyTag int64
	var host stargazer.Host
	var packed []byte
	err := c.each([]any{&keyTag, text(&host), &packed}, func() error {
		if byKey[keyTag] == nil {
			byKey[keyTag] = keyDigests{}
		}
		run := byKey[keyTag][host]
		for digest := range slices.Chunk(packed, 8) {
			run = append(run, stargazer.Digest(binary.BigEndian.Uint64(digest)))
		}
		byKey[keyTag][host] = run
		return nil
	}, "SELECT key_tag, host, digests FROM digests WHERE day = $1", day)
	return byKey, err
}

// Digests returns what is stored of a day under one key, so that a process
// need not store it again after a restart.
func (s *Store) Digests(ctx context.Context, day stargazer.Day, keyTag int64) (map[stargazer.Host][]stargazer.Digest, error) {
	byKey, err := s.read(ctx).digests(day)
	return byKey[keyTag], failed("read the digests of "+string(day), err)
}

// accountCounts are the distinct accounts that a day's digests prove.
type accountCounts struct {
	byHost       map[stargazer.Host]int64
	all, unnamed int64
	keys         int
}

// add takes in the digests of one more key. Counts under two keys are never added,
// since the same accounts may be in both.
func (a *accountCounts) add(digests keyDigests, named func(stargazer.Host) bool) {
	if a.keys++; a.byHost == nil {
		a.byHost = map[stargazer.Host]int64{}
	}
	var all, unnamed []stargazer.Digest
	for host, run := range digests {
		own := distinct(run)
		a.byHost[host] = max(a.byHost[host], int64(len(own)))
		if all = append(all, own...); !named(host) {
			unnamed = append(unnamed, own...)
		}
	}
	a.all, a.unnamed = max(a.all, int64(len(distinct(all)))), max(a.unnamed, int64(len(distinct(unnamed))))
}

func distinct(digests []stargazer.Digest) []stargazer.Digest {
	slices.Sort(digests)
	return slices.Compact(digests)
}

// raise lifts the accounts of a day and its rows to these counts.
func (a accountCounts) raise(day *dayRow, rows []trafficRow) {
	for i, row := range rows {
		rows[i].Accounts = max(row.Accounts, a.byHost[row.Host])
	}
	day.Accounts, day.foldedAccounts = max(day.Accounts, a.all), max(day.foldedAccounts, a.unnamed)
	day.LowerBound = day.LowerBound || a.keys > 1
}

// countDigests counts a day's accounts. Those of the hosts that are not named are counted together too.
func (c conn) countDigests(day stargazer.Day, named func(stargazer.Host) bool) (counts accountCounts, err error) {
	byKey, err := c.digests(day)
	for _, digests := range byKey {
		counts.add(digests, named)
	}
	return counts, err
}

// namedAmong returns the test of whether a host has one of the rows that pass another test.
func namedAmong(rows []trafficRow, named func(trafficRow) bool) func(stargazer.Host) bool {
	hosts := make(map[stargazer.Host]bool, len(rows))
	for _, row := range rows {
		hosts[row.Host] = named(row)
	}
	return func(host stargazer.Host) bool { return hosts[host] }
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
	counts, err := c.countDigests(day.Day, namedAmong(rows, named))
	counts.raise(day, rows)
	return rows, err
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
		return t.row(`INSERT INTO key_ages (key_tag, day, age) VALUES ($1, $2, $3) ON CONFLICT (key_tag)
			DO UPDATE SET age = CASE WHEN excluded.age > key_ages.age THEN excluded.age ELSE key_ages.age END RETURNING age`,
			keyTag, day, age.Milliseconds()).Scan(&ms)
	})
	return time.Duration(ms) * time.Millisecond, err
}

// DestroyDigests turns the digests under a key that ended before its day did into a lower bound.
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
		return t.exec("DELETE FROM digests WHERE day = $1 AND key_tag = $2", day, keyTag)
	})
}
