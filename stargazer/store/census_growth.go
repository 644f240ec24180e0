package store

import (
	"context"
	"regexp"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/stats"
)

const growthColumns = "servers_found, servers_grown, servers_moved, accounts_found, accounts_grown, accounts_moved, " +
	"active_found, active_grown, active_moved"

var addingGrowth = " ON CONFLICT (day) DO UPDATE SET " + regexp.MustCompile(`\w+`).ReplaceAllString(growthColumns, "$0 = growth.$0 + excluded.$0")

func growthNumbers(g *stats.Growth) (numbers []*int64) {
	for _, change := range []*stats.Change{&g.Servers, &g.Accounts, &g.MonthlyActive} {
		numbers = append(numbers, &change.Found, &change.Grown, &change.Moved)
	}
	return numbers
}

func growthFields(g *stats.Growth) []any {
	fields := []any{&g.Day}
	for _, number := range growthNumbers(g) {
		fields = append(fields, number)
	}
	return fields
}

// Growth returns how the totals moved on each day up to the given one, oldest
// first; days with no change may be missing. Opt-outs reach back through it.
// Today's change includes the readings that will be too old by its end.
func (s *Store) Growth(ctx context.Context, last stargazer.Day) ([]stats.Growth, error) {
	days, err := list(s.read(ctx), growthFields, "SELECT day, "+growthColumns+" FROM growth WHERE day <= $1 ORDER BY day", last)
	return days, failed("read growth", err)
}

// growthSums returns today's totals.
func (t tx) growthSums() (sums notice.GrowthSums, err error) {
	sum := func(total string) string {
		return "CAST(coalesce(sum(" + total + "_found + " + total + "_grown + " + total + "_moved), 0) AS BIGINT)"
	}
	err = t.Row("SELECT "+sum("servers")+", "+sum("accounts")+", "+sum("active")+" FROM growth WHERE day <= $1", stargazer.DayOf(t.now)).
		Scan(&sums.Servers, &sums.Accounts, &sums.MonthlyActive)
	return sums, err
}

// beforeHistoryChanges must be called before a host's history is changed, so that
// the commit can correct the daily totals.
func (t tx) beforeHistoryChanges(host stargazer.Host) (err error) {
	if _, noted := t.touched[host]; !noted {
		t.touched[host], err = t.growthOf(host)
	}
	return err
}

func (c conn) growthOf(host stargazer.Host) (map[stargazer.Day]stats.Growth, error) {
	d := &directory{conn: c}
	present := d.RecordOf(host)
	if !present.HasPublicPast(d.RecordOf(present.AliasOf)) || present.FirstSeen.IsZero() || d.err != nil {
		return nil, d.err
	}
	var timeline stargazer.Timeline
	var err error
	timeline.Snapshots, err = list(c, func(s *stargazer.Snapshot) []any {
		s.FirstSeen = present.FirstSeen
		return []any{stamp{&s.ObservedAt}, text(&s.Status), &s.Accounts, &s.MonthlyActive, text(&s.Suspicion), stamp{&s.DescribedAt}}
	}, "SELECT observed_at, status, accounts, monthly_active, suspicion, described_at FROM snapshots WHERE host = $1 ORDER BY observed_at", host)
	if err != nil {
		return nil, err
	}
	timeline.Visits, err = list(c, func(v *stargazer.Visit) []any { return []any{stamp{&v.EndedAt}} },
		"SELECT ended_at FROM visits WHERE host = $1 AND "+changingVisit+" ORDER BY ended_at", host)
	return stats.GrowthOf(timeline), err
}

// settleGrowth replaces each touched host's old part with its new one.
func (t tx) settleGrowth() error {
	changes := map[stargazer.Day]*stats.Growth{}
	add := func(days map[stargazer.Day]stats.Growth, sign int64) {
		for day, growth := range days {
			if changes[day] == nil {
				changes[day] = &stats.Growth{Day: day}
			}
			sums := growthNumbers(changes[day])
			for i, number := range growthNumbers(&growth) {
				*sums[i] += sign * *number
			}
		}
	}
	for host, before := range t.touched {
		after, err := t.growthOf(host)
		if err != nil {
			return err
		}
		add(before, -1)
		add(after, 1)
	}
	var values []any
	for day, change := range changes {
		if *change != (stats.Growth{Day: day}) {
			values = append(values, growthFields(change)...)
		}
	}
	return t.InsertAll("growth", "day, "+growthColumns, values, addingGrowth)
}
