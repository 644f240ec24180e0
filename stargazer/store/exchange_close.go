package store

import (
	"context"
	"slices"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// tallyIDDays is for how many days after its own an idempotency key is known.
const tallyIDDays = 2

// CloseDays turns the digests of all days before today into counts and destroys
// them.
func (s *Store) CloseDays(ctx context.Context, today stargazer.Day) error {
	closed := false
	err := s.write(ctx, "close the days before "+string(today), func(t tx) error {
		today := t.notInFuture(today)
		open, err := t.dayRows("day < $1 AND NOT closed", today)
		if err != nil {
			return err
		}
		for _, day := range open {
			day.closed, closed = true, true
			if err := t.saveAccounts(day); err != nil {
				return err
			}
		}
		return t.Exec("DELETE FROM digests WHERE day < $1", today)
	})
	if err != nil || !closed || s.engine.File == "" {
		return err
	}
	// SQLite's log still holds the digests. Should a reader be in the way, they
	// are soon overwritten, and without their key they are only random numbers.
	_ = s.engine.EmptyLog(ctx)
	return nil
}

// tidyExchange merges old private rows into Others, and deletes expired request ids and key ages.
func (t tx) tidyExchange() error {
	today := stargazer.DayOf(t.now)
	if err := t.ExecAll([]string{"DELETE FROM tallies WHERE day < $1", "DELETE FROM key_ages WHERE day < $1"}, today.Plus(-tallyIDDays)); err != nil {
		return err
	}
	return t.foldOldDays(today.Plus(-traffic.PrivateDays))
}

func (t tx) foldOldDays(before stargazer.Day) error {
	old, err := t.dayRows("day < $1 AND closed AND NOT folded", before)
	if err != nil {
		return err
	}
	for _, day := range old {
		if err := t.fold(day.Day, "NOT named"); err != nil {
			return err
		}
		day.folded = true
		if err := t.saveDay(day); err != nil {
			return err
		}
	}
	return nil
}

// fold moves a day's rows that match a filter into Others.
func (t tx) fold(day stargazer.Day, filter string, args ...any) error {
	args = slices.Insert(args, 0, any(dayNumber(day)))
	filter = "e.day = $1 AND (e.host = '' OR " + filter + ")"
	rows, err := t.trafficRows(filter, args...)
	if err != nil {
		return err
	}
	others := trafficRow{Day: day}
	for _, row := range rows {
		others.Fold(row.Row)
	}
	if err := t.Exec("DELETE FROM exchange AS e WHERE "+filter, args...); err != nil {
		return err
	}
	return t.saveTraffic([]trafficRow{others})
}

// foldHost takes a host's name off all exchange. The totals stay.
func (t tx) foldHost(host stargazer.Host) error {
	days, err := list(t.conn, whole[stargazer.Day],
		"SELECT day FROM (SELECT day, "+t.Engine.DayNumber+" AS number FROM exchange_days) d WHERE EXISTS (SELECT 1 FROM exchange WHERE day = d.number AND host = $1)", host)
	if err != nil {
		return err
	}
	for _, day := range days {
		if err := t.fold(day, "e.host = $2", host); err != nil {
			return err
		}
	}
	const own = " FROM digests WHERE day IN (SELECT day FROM exchange_days WHERE NOT closed) AND host = $1"
	return t.ExecAll([]string{"INSERT INTO digests SELECT day, '', key_tag, digest" + own + " ON CONFLICT DO NOTHING", "DELETE" + own}, host)
}
