package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/notice"
	"example.org/stargazer/stargazer/traffic"
)

// hostsAtOnce bounds the rows that are in memory while a tally is stored.
const hostsAtOnce = 1000

// AddExchange stores all of a tally or none. It returns false if a tally with
// that ID was stored before. The hosts of its Traffic become partners.
func (s *Store) AddExchange(ctx context.Context, tally traffic.Tally) (added bool, err error) {
	err = s.write(ctx, "store exchange", func(t tx) error {
		if tally.ID != 0 {
			if first, err := t.firstTimeOn(tally.Day)([]int64{tally.ID}); err != nil || len(first) == 0 {
				return err
			}
		}
		added = true
		return t.addTally(tally)
	})
	return added && err == nil, err
}

func (t tx) addTally(tally traffic.Tally) error {
	tally.Day = t.notInFuture(tally.Day)
	for part := range tally.Parts(hostsAtOnce) {
		if err := t.addExchange(part); err != nil {
			return err
		}
	}
	if len(tally.Inbound) == 0 {
		return nil
	}
	return t.changeInbox(func(inbox traffic.Inbox) traffic.Inbox {
		return inbox.After(tally, t.timeOn(tally.Day), notice.Patience(t.schedule))
	})
}

// timeOn is the present, or the day's last moment for a tally that waited past it.
func (t tx) timeOn(day stargazer.Day) time.Time {
	if t.now.After(day.End()) {
		return day.End()
	}
	return t.now
}

func (t tx) addExchange(tally traffic.Tally) error {
	days, err := t.dayRows("day = $1", tally.Day)
	if err != nil {
		return err
	}
	day := append(days, dayRow{ExchangeDay: traffic.ExchangeDay{Day: tally.Day}})[0]
	day.Capped, day.Uptime = day.Capped || tally.Capped, day.Uptime.With(tally.Minutes)
	if t.ClockState().FarBehind() && len(tally.Traffic)+len(tally.Refused) > 0 {
		day.Uptime.Misdated = true
	}
	rows, err := t.rowsFor(&day, tally)
	if err != nil {
		return err
	}
	if err := t.noteContacts(tally, func(host stargazer.Host) bool { return rows[host] != nil }, t.timeOn(day.Day)); err != nil {
		return err
	}
	for host, exchanged := range tally.Traffic {
		row := rows[host]
		if row == nil {
			row = rows[traffic.Others]
		}
		row.Merge(*exchanged)
		day.Merge(*exchanged)
	}
	if err := t.addRefusals(&day, rows, tally); err != nil {
		return err
	}
	changed := make([]trafficRow, 0, len(rows))
	for _, row := range rows {
		changed = append(changed, *row)
	}
	held := day.digests
	if err := t.saveDigests(&day, tally, rows); err != nil {
		return err
	}
	if day.closed && day.digests > held { // They came too late to be set beside the day's other digests.
		day.LowerBound = true
		err := t.digestsOf(day.Day).count(&day, changed, func(r trafficRow) bool { return r.WasPublic })
		if err := errors.Join(err, t.Exec("DELETE FROM digests WHERE day = $1", day.Day)); err != nil {
			return err
		}
	}
	day.LowerBound, day.folded = day.LowerBound || day.Capped || tally.MissedAccounts, false
	if err := t.saveTraffic(changed); err != nil {
		return err
	}
	return t.saveDay(day)
}

// rowsFor returns the day's rows for Others and for those of the tally's hosts
// that may have one, new rows included.
func (t tx) rowsFor(day *dayRow, tally traffic.Tally) (map[stargazer.Host]*trafficRow, error) {
	hosts := slices.Sorted(maps.Keys(tally.Traffic))
	stored, err := t.trafficOf(day.Day, keysOf(slices.Values(append(hosts, traffic.Others))))
	if err != nil {
		return nil, err
	}
	rows := map[stargazer.Host]*trafficRow{traffic.Others: {Day: day.Day}}
	// A row that holds only refusals does not yet count towards HostsPerDay, or renew a partnership.
	onlyRefused := map[stargazer.Host]trafficRow{}
	for i, row := range stored {
		if row.Host != traffic.Others && row.OnlyRefused() {
			onlyRefused[row.Host] = row
		} else {
			rows[row.Host] = &stored[i]
		}
	}
	fresh := slices.DeleteFunc(hosts, func(host stargazer.Host) bool { return rows[host] != nil })
	erased, err := t.erasedAmong(fresh)
	if err != nil {
		return nil, err
	}
	for i, host := range fresh {
		if day.hosts >= traffic.HostsPerDay {
			day.Capped, fresh = true, fresh[:i]
			break
		}
		if !erased[host] {
			day.hosts++
			row := onlyRefused[host]
			row.Day, row.Host = day.Day, host
			rows[host] = &row
		}
	}
	return rows, t.queueAsPartners(fresh, day.Day)
}
