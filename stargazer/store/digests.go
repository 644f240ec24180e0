package store

import (
	"context"
	"encoding/binary"
	"slices"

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

// count raises the accounts of a day and its rows to what these digests prove.
// Counts under two keys are never added: the same accounts may be in both.
func (k keyDigests) count(day *dayRow, rows []trafficRow, named func(trafficRow) bool) {
	var all, others []stargazer.Digest
	for i, row := range rows {
		own := distinct(k[row.Host])
		rows[i].Accounts = max(row.Accounts, int64(len(own)))
		if all = append(all, own...); !named(row) {
			others = append(others, own...)
		}
	}
	day.Accounts = max(day.Accounts, int64(len(distinct(all))))
	day.foldedAccounts = max(day.foldedAccounts, int64(len(distinct(others))))
}

func distinct(digests []stargazer.Digest) []stargazer.Digest {
	slices.Sort(digests)
	return slices.Compact(digests)
}

// countAccounts returns an open day's rows with their accounts counted, and
// counts the day's. The rows that are not named are counted together too.
func (c conn) countAccounts(day *dayRow, named func(trafficRow) bool) ([]trafficRow, error) {
	byKey, err := c.digests(day.Day)
	if err != nil {
		return nil, err
	}
	rows, err := c.trafficOn(day.Day)
	for i := range rows {
		rows[i].WasPublic = rows[i].Server.NamedInPublic() && !rows[i].OnlyRefused()
	}
	for _, digests := range byKey {
		digests.count(day, rows, named)
	}
	day.LowerBound = day.LowerBound || len(byKey) > 1
	return rows, err
}
