package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/sqldb"
	"example.org/stargazer/stargazer/traffic"
)

const contactColumns = "first_seen, last_received, last_delivered, days_heard, outcomes, failing_since"

func contactFields(c *traffic.Contact) []any {
	return []any{text(&c.Host), stamp{&c.FirstSeen}, stamp{&c.LastReceived}, stamp{&c.LastDelivered}, &c.DaysHeard, &c.Outcomes, stamp{&c.FailingSince}}
}

// noteContacts takes in a tally's traffic with the hosts that have a row of their own.
func (t tx) noteContacts(tally traffic.Tally, hasRow func(stargazer.Host) bool, at time.Time) error {
	var wanted []stargazer.Host
	for host, exchanged := range tally.Traffic {
		if host != traffic.Others && hasRow(host) && len(exchanged.Received)+len(exchanged.Sent) > 0 {
			wanted = append(wanted, host)
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	stored, err := list(t.conn, contactFields, "SELECT host, "+contactColumns+" FROM partners WHERE host "+t.amongKeys(), keysOf(slices.Values(wanted)))
	if err != nil {
		return err
	}
	known := make(map[stargazer.Host]traffic.Contact, len(stored))
	for _, contact := range stored {
		known[contact.Host] = contact
	}
	var values []any
	for _, host := range wanted {
		contact := known[host].After(*tally.Traffic[host], tally.Outcomes[host], at)
		contact.Host = host
		values = append(append(values, contactFields(&contact)...), at.UnixMilli())
	}
	return t.InsertAll("partners", "host, "+contactColumns+", last_seen", values, sqldb.Replacing("host", contactColumns)+
		", last_seen = CASE WHEN excluded.last_seen > partners.last_seen THEN excluded.last_seen ELSE partners.last_seen END")
}

// recallContacts fills the table from the days that an older format stored. Those
// hold no order or times, so a day's failures count as its latest deliveries only
// if they were most, and all happened at the day's start.
func (t tx) recallContacts() error {
	days, err := t.dayRows("day >= $1", stargazer.DayOf(t.now).Plus(-traffic.PrivateDays))
	for _, day := range days {
		rows, readErr := t.trafficOn(day.Day)
		tally := traffic.Tally{Traffic: map[stargazer.Host]*traffic.Traffic{}, Outcomes: map[stargazer.Host]traffic.Outcomes{}}
		for _, row := range rows {
			tally.Traffic[row.Host] = &row.Traffic
			for range min(row.Sent.Sum(), traffic.RecentDeliveries) {
				tally.Outcomes[row.Host] = tally.Outcomes[row.Host].With(2*row.Failed.Sum() > row.Sent.Sum())
			}
		}
		if err = cmp.Or(err, readErr); err == nil {
			err = t.noteContacts(tally, func(stargazer.Host) bool { return true }, day.Day.Start())
		}
	}
	return err
}

// IsPartner reports whether our own server has lately exchanged with a host.
func (s *Store) IsPartner(ctx context.Context, host stargazer.Host) (partner bool, err error) {
	err = s.read(ctx).Row("SELECT EXISTS (SELECT 1 FROM partners WHERE host = $1)", host).Scan(&partner)
	return partner, failed("look among the partners for "+string(host), err)
}
