package store

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
)

// leap keeps the pace and every week across a jump forward.
func (t tx) leap(leap stargazer.Leap) error {
	by, weekBefore := leap.To.Sub(leap.From), leap.From.Add(-t.schedule.Revisit-t.schedule.Leeway()).UnixMilli()
	if by > stargazer.LongLeap {
		if err := t.exec("INSERT INTO leaps (leapt_from, leapt_to) VALUES ($1, $2)", leap.From.UnixMilli(), leap.To.UnixMilli()); err != nil {
			return err
		}
	}
	err := t.exec(`UPDATE state SET last_claim = last_claim + $1, last_turn = last_turn + $1,
		blind_until = CASE WHEN blind_until > $2 THEN blind_until + $1 ELSE blind_until END`, by.Milliseconds(), weekBefore)
	if err != nil {
		return err
	}
	return t.changeHosts(func(h *hostRow) bool { return h.Leap(t.schedule, leap) }, "last_visit > $1 OR not_before > $1", weekBefore)
}

// changeHosts differs from changeHost in that it changes forgotten hosts too, whose week outlives an undo.
func (t tx) changeHosts(change func(*hostRow) bool, filter string, args ...any) error {
	hosts, err := list(t.conn, whole[stargazer.Host], "SELECT host FROM hosts WHERE "+filter, args...)
	if err != nil {
		return err
	}
	for _, host := range hosts {
		h, err := t.hostRow(host)
		if h.Lot = stargazer.LotOf(t.lotKey, host); err == nil && change(&h) {
			err = t.saveHost(h)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rewindIfMisdated takes back the times that a clock which was ahead has left in the future.
func (t tx) rewindIfMisdated() (bool, error) {
	first, lastCrawled, err := t.futureCrawl()
	if err != nil {
		return false, err
	}
	last := lastCrawled
	days, err := list(t.conn, whole[stargazer.Day], "SELECT day FROM exchange_days WHERE day > $1", stargazer.DayOf(t.now))
	for _, day := range days {
		if first.IsZero() || day.Start().Before(first) {
			first = day.Start()
		}
		last = stargazer.Later(last, day.Start())
	}
	if err != nil || last.IsZero() {
		return false, err
	}
	leaps, err := list(t.conn, func(l *stargazer.Leap) []any { return []any{stamp{&l.From}, stamp{&l.To}} }, "SELECT leapt_from, leapt_to FROM leaps")
	if err != nil || !stargazer.Misdated(t.now, first, last, leaps) {
		return false, err
	}
	if !lastCrawled.IsZero() { // A late count in a future day must not rewind the queue a second time.
		if err := t.rewindQueue(last); err != nil {
			return false, err
		}
	}
	if err := t.rewindHistory(); err != nil {
		return false, err
	}
	return true, t.rewindExchange()
}

// futureCrawl returns the first and the last time after now at which the crawl seems to have run.
func (t tx) futureCrawl() (first, last time.Time, err error) {
	err = t.row(`SELECT min(at), max(at) FROM (
			SELECT min(ended_at) AS at FROM visits WHERE ended_at > $1 UNION ALL SELECT max(ended_at) FROM visits
			UNION ALL SELECT last_claim FROM state UNION ALL SELECT last_turn FROM state UNION ALL SELECT blind_until FROM state
		) AS times WHERE at > $1`, t.now.UnixMilli()).Scan(stamp{&first}, stamp{&last})
	return first, last, err
}

// noLaterThanNow sets the times in a table's columns to now, where they are later.
func (t tx) noLaterThanNow(table string, columns ...string) error {
	for _, column := range columns {
		if err := t.exec(fmt.Sprintf("UPDATE %s SET %s = $1 WHERE %[2]s > $1", table, column), t.now.UnixMilli()); err != nil {
			return err
		}
	}
	return nil
}

func (t tx) rewindQueue(last time.Time) error {
	now, ahead := t.now.UnixMilli(), last.Sub(t.now)
	return errors.Join(
		t.changeHosts(func(h *hostRow) bool { return h.Rewind(t.schedule, t.now, ahead) },
			"last_visit > $1 OR missed_at > $1 OR not_before > $1 OR due > $1 OR partner_until > $1 OR partner_due > $1 OR requested_due > $1", now),
		t.exec("UPDATE names SET due = due - $1 WHERE due > $2", ahead.Milliseconds(), last.UnixMilli()),
		t.noLaterThanNow("state", "last_claim", "last_turn", "blind_until", "stalled_since"),
		t.execAll([]string{"DELETE FROM surveys WHERE made_at > $1", "DELETE FROM notices WHERE raised_at > $1"}, now),
	)
}

// rewindHistory keeps each server's latest visit and snapshot, dated now. The true dates of the others are not known.
func (t tx) rewindHistory() error {
	now := t.now.UnixMilli()
	hosts, err := list(t.conn, whole[stargazer.Host], `SELECT host FROM visits WHERE ended_at > $1
		UNION SELECT host FROM snapshots WHERE observed_at > $1 UNION SELECT host FROM servers WHERE last_visit > $1`, now)
	for _, host := range hosts {
		if err == nil {
			err = t.beforeHistoryChanges(host)
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(
		t.execAll([]string{
			"DELETE FROM visits WHERE ended_at >= $1 AND ended_at < (SELECT max(ended_at) FROM visits v WHERE v.host = visits.host)",
			"DELETE FROM snapshots WHERE observed_at >= $1 AND observed_at < (SELECT max(observed_at) FROM snapshots s WHERE s.host = snapshots.host)",
			"UPDATE visits SET in_rotation = FALSE WHERE ended_at > $1",
		}, now),
		t.noLaterThanNow("visits", "ended_at", "started_at"),
		t.noLaterThanNow("snapshots", "observed_at", "described_at", "down_since"),
		t.noLaterThanNow("servers", "last_visit", "first_seen", "described_at", "down_since"),
		// A new revision has running services read every server again.
		t.execAll([]string{"UPDATE state SET revision = revision + 1", "UPDATE servers SET revision = (SELECT revision FROM state)"}),
	)
}

// rewindExchange drops the days that have not come yet, since their true dates are not known.
func (t tx) rewindExchange() error {
	return errors.Join(
		t.noLaterThanNow("partners", "first_seen", "last_seen", "last_received", "last_delivered", "failing_since"),
		t.exec("UPDATE hosts SET partner_until = $1 WHERE partner_until > $1", stargazer.PartnerUntil(stargazer.DayOf(t.now)).UnixMilli()),
		t.exec("DELETE FROM exchange WHERE day > $1", dayNumber(stargazer.DayOf(t.now))),
		t.execAll([]string{
			"DELETE FROM digests WHERE day > $1",
			"DELETE FROM exchange_days WHERE day > $1",
			"UPDATE tallies SET day = $1 WHERE day > $1",
			"UPDATE exchange_days SET lower_bound = TRUE WHERE day = $1 AND closed",
		}, stargazer.DayOf(t.now)),
	)
}

// redateDeliveries moves to today what was dated by a clock that was ahead when the machine
// started, and has been corrected. Those accounts had another key, so today's count is a lower bound.
func (t tx) redateDeliveries() error {
	t.now = t.likelyNow()
	today := stargazer.DayOf(t.now)
	rows, err := t.trafficRows("e.day > $1", dayNumber(today))
	if err != nil {
		return err
	}
	moved := stargazer.Tally{Day: today, Traffic: map[stargazer.Host]*stargazer.Traffic{}}
	for _, row := range rows {
		moved.Traffic[row.Host] = cmp.Or(moved.Traffic[row.Host], &stargazer.Traffic{})
		moved.Traffic[row.Host].Merge(row.Traffic)
	}
	if err := t.rewindExchange(); err != nil || len(rows) == 0 {
		return err
	}
	return errors.Join(t.addTally(moved), t.exec("UPDATE exchange_days SET lower_bound = TRUE WHERE day = $1", today))
}
