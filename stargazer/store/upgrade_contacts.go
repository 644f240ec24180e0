package store

import (
	"cmp"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// recallContacts fills the table from the days that an older format stored. Those
// hold no order or times, so a day's failures count as its latest deliveries only
// if they were most, and all happened at the day's start.
func (t tx) recallContacts() error {
	days, err := t.dayRows("day >= $1", stargazer.DayOf(t.now).Plus(-traffic.PrivateDays))
	for _, day := range days {
		rows, readErr := t.trafficOn(day.Day)
		tally := traffic.Tally{Traffic: map[stargazer.Host]*traffic.Traffic{}, Latest: map[stargazer.Host]traffic.Latest{}}
		for _, row := range rows {
			tally.Traffic[row.Host] = &row.Traffic
			var outcome traffic.Outcome
			if 2*row.Failed.Sum() > row.Sent.Sum() {
				outcome.Failure = traffic.Commonest(row.Failed)
			}
			for range min(row.Sent.Sum(), traffic.RecentDeliveries) {
				tally.Latest[row.Host] = tally.Latest[row.Host].With(outcome)
			}
		}
		if err = cmp.Or(err, readErr); err == nil {
			err = t.noteContacts(tally, func(stargazer.Host) bool { return true }, day.Day.Start())
		}
	}
	return err
}

// recallTroubles gives the partners that were failing a cause, from the days since.
func (t tx) recallTroubles() error {
	return t.changeContacts(func(c traffic.Contact) (traffic.Contact, error) {
		rows, err := t.trafficRows("e.host = $3 AND e.day "+t.amongDays(), stargazer.DayOf(c.FailingSince), stargazer.DayOf(t.now), c.Host)
		var failures stargazer.Counts[traffic.Failure]
		var last time.Time
		for _, row := range rows {
			if failures.Merge(row.Failed); len(row.Failed) > 0 {
				last = row.Day.Start()
			}
		}
		return c.Recalled(failures, last), err
	}, "failing_since IS NOT NULL AND troubles IS NULL")
}
