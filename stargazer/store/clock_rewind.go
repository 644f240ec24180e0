package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/stats"
	"example.org/stargazer/stargazer/traffic"
)

// Future is what is stored with a time that has not come yet, by the database's clock.
type Future struct {
	Clock  time.Time
	Latest time.Time // the latest stored time; zero unless that is in the future

	Visits, Snapshots, ExchangeDays, Notices, Surveys int64
}

// Future returns what Rewind would change.
func (s *Store) Future(ctx context.Context) (f Future, err error) {
	err = s.write(ctx, "look for times in the future", func(t tx) error {
		f, err = t.future()
		return err
	})
	return f, err
}

func (t tx) future() (f Future, err error) {
	if f.Clock, err = t.wall(t.conn); err != nil {
		return f, err
	}
	err = t.Row(`SELECT (SELECT max(at) FROM (
				SELECT latest_time AS at FROM state UNION ALL SELECT last_claim FROM state UNION ALL SELECT blind_until FROM state
				UNION ALL SELECT max(ended_at) FROM visits
			) AS times WHERE at > $3),
			(SELECT count(*) FROM visits WHERE ended_at > $1), (SELECT count(*) FROM snapshots WHERE observed_at > $1),
			(SELECT count(*) FROM exchange_days WHERE day > $2), (SELECT count(*) FROM notices WHERE raised_at > $1),
			(SELECT count(*) FROM surveys WHERE made_at > $1)`,
		f.Clock.UnixMilli(), stargazer.DayOf(f.Clock), f.Clock.Add(stargazer.ClockTolerance).UnixMilli()).
		Scan(stamp{&f.Latest}, &f.Visits, &f.Snapshots, &f.ExchangeDays, &f.Notices, &f.Surveys)
	return f, err
}

// Rewind takes back the times that a clock which was ahead has left in the future, and returns
// what it found. It takes the clock to be right now, so only the admin may ask for it.
func (s *Store) Rewind(ctx context.Context) (f Future, err error) {
	err = s.write(ctx, "rewind", func(t tx) error {
		if f, err = t.future(); err != nil || f.Latest.IsZero() {
			return err
		}
		t.now = f.Clock
		for _, step := range []func() error{
			func() error { return t.rewindQueue(f.Latest) }, t.rewindHistory, t.rewindSurveys, t.rewindNotices, t.rewindExchange,
		} {
			if err := step(); err != nil {
				return err
			}
		}
		// A new revision has running services read every server again.
		return t.ExecAll([]string{"UPDATE state SET revision = revision + 1", "UPDATE servers SET revision = (SELECT revision FROM state)"})
	})
	return f, err
}

// noLaterThanNow sets the times in a table's columns to now, where they are later.
func (t tx) noLaterThanNow(table string, columns ...string) error {
	for _, column := range columns {
		if err := t.Exec(fmt.Sprintf("UPDATE %s SET %s = $1 WHERE %[2]s > $1", table, column), t.now.UnixMilli()); err != nil {
			return err
		}
	}
	return nil
}

// rewindQueue changes forgotten hosts too, whose week outlives an undo.
func (t tx) rewindQueue(latest time.Time) error {
	ahead := latest.Sub(t.now)
	hosts, err := list(t.conn, whole[stargazer.Host], `SELECT host FROM hosts WHERE last_visit > $1 OR missed_at > $1
		OR not_before > $1 OR due > $1 OR partner_until > $1 OR partner_due > $1 OR requested_due > $1`, t.now.UnixMilli())
	if err != nil {
		return err
	}
	for _, host := range hosts {
		h, err := t.hostRow(host)
		if h.Lot = queue.LotOf(t.lotKey, host); err == nil && h.Rewind(t.schedule, t.now, ahead) {
			err = t.saveHost(h)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(
		t.Exec("UPDATE held_domains SET since = $1 WHERE since > $1", t.now.Add(-t.schedule.FirstWeeks()).UnixMilli()),
		t.Exec("UPDATE names SET due = due - $1 WHERE due > $2", ahead.Milliseconds(), latest.UnixMilli()),
		t.noLaterThanNow("state", "latest_time", "last_claim", "last_turn", "blind_until", "stalled_since", "crawl_began"),
		t.noLaterThanNow("servers", "upgraded_at"),
	)
}

// historyTimes are the columns that date a server's history, by table.
var historyTimes = map[string][]string{
	"visits":    {"ended_at", "started_at"},
	"snapshots": {"observed_at", "described_at", "down_since"},
	"servers":   {"last_visit", "first_seen", "described_at", "down_since"},
}

// rewindHistory keeps every visit and snapshot, in order.
func (t tx) rewindHistory() error {
	if err := t.Exec("UPDATE visits SET in_rotation = FALSE WHERE ended_at > $1", t.now.UnixMilli()); err != nil {
		return err
	}
	hosts, err := list(t.conn, whole[stargazer.Host], `SELECT host FROM visits WHERE ended_at > $1
		UNION SELECT host FROM snapshots WHERE observed_at > $1 UNION SELECT host FROM servers WHERE last_visit > $1`, t.now.UnixMilli())
	for _, host := range hosts {
		if err == nil {
			err = t.beforeHistoryChanges(host)
		}
		if err == nil {
			err = t.redate(host, historyTimes)
		}
	}
	return err
}

func (t tx) rewindNotices() error {
	hosts, err := list(t.conn, whole[stargazer.Host], "SELECT DISTINCT host FROM notices WHERE raised_at > $1", t.now.UnixMilli())
	for _, host := range hosts {
		if err == nil {
			err = t.redate(host, map[string][]string{"notices": {"raised_at"}})
		}
	}
	return err
}

// redate moves a host's times in some columns to now or just before. Equal times stay
// equal, and others keep their order, so no two rows come to share a key.
func (t tx) redate(host stargazer.Host, columns map[string][]string) error {
	var times []int64
	for table, names := range columns {
		for _, name := range names {
			found, err := list(t.conn, whole[int64], fmt.Sprintf("SELECT %s FROM %s WHERE host = $1 AND %[1]s IS NOT NULL", name, table), host)
			if err != nil {
				return err
			}
			times = append(times, found...)
		}
	}
	times = slices.Compact(slices.Sorted(slices.Values(times)))
	for i, old := range times {
		moved := t.now.UnixMilli() - int64(len(times)-1-i)
		if moved >= old {
			continue
		}
		for table, names := range columns {
			for _, name := range names {
				if err := t.Exec(fmt.Sprintf("UPDATE %s SET %s = $3 WHERE host = $1 AND %[2]s = $2", table, name), host, old, moved); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// rewindSurveys keeps the latest as today's, since a day has room for only one.
func (t tx) rewindSurveys() error {
	var latest stats.Survey
	err := t.Row("SELECT survey FROM surveys WHERE made_at > $1 ORDER BY made_at DESC LIMIT 1", t.now.UnixMilli()).Scan(asJSON(&latest))
	if err != nil {
		return unlessMissing(err)
	}
	latest.At = t.now
	return t.saveSurvey(latest)
}

// rewindExchange adds the days that have not come yet to today, and opens today again.
func (t tx) rewindExchange() error {
	today := stargazer.DayOf(t.now)
	err := errors.Join(
		t.noLaterThanNow("partners", "first_seen", "last_seen", "last_received", "last_delivered", "failing_since"),
		t.noLaterThanNow("split_jobs", "since"),
		t.changeContacts(func(c traffic.Contact) (traffic.Contact, error) { c.Troubles = c.NoLaterThan(t.now); return c, nil }, "troubles <> '{}'"),
		t.changeInbox(func(inbox traffic.Inbox) traffic.Inbox { return inbox.NoLaterThan(t.now) }),
		t.ExecAll([]string{"UPDATE tallies SET day = $1 WHERE day > $1", "UPDATE key_ages SET day = $1 WHERE day > $1"}, today),
	)
	days, readErr := t.dayRows("day >= $1", today)
	if err := cmp.Or(err, readErr); err != nil || len(days) == 0 || days[len(days)-1].Day == today && !days[0].closed {
		return err
	}

	merged, rows := dayRow{ExchangeDay: traffic.ExchangeDay{Day: today, LowerBound: true}}, map[stargazer.Host]trafficRow{}
	for _, day := range days {
		own, err := t.countAccounts(&day, trafficRow.Public)
		if err != nil {
			return err
		}
		for _, row := range own {
			sum := rows[row.Host]
			sum.Day, sum.Host = today, row.Host
			sum.Fold(row.Row)
			rows[row.Host] = sum
		}
		if merged.Merge(day.Traffic); day.Day == today {
			merged.Uptime = day.Uptime
		}
		merged.Accounts, merged.foldedAccounts = max(merged.Accounts, day.Accounts), max(merged.foldedAccounts, day.foldedAccounts)
		merged.Capped = merged.Capped || day.Capped
	}
	merged.hosts, merged.Uptime.Misdated = len(rows), true
	return errors.Join(
		t.Exec("DELETE FROM exchange WHERE day >= $1", dayNumber(today)),
		t.ExecAll([]string{"DELETE FROM digests WHERE day >= $1", "DELETE FROM exchange_days WHERE day >= $1"}, today),
		t.saveTraffic(slices.Collect(maps.Values(rows))), t.saveDay(merged),
	)
}
