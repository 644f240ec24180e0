package store

import (
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/sqldb"
	"example.org/stargazer/stargazer/traffic"
)

const contactColumns = "first_seen, last_received, last_delivered, days_heard, outcomes, failing_since, troubles"

func contactFields(c *traffic.Contact) []any {
	return []any{text(&c.Host), stamp{&c.FirstSeen}, stamp{&c.LastReceived}, stamp{&c.LastDelivered}, &c.DaysHeard, &c.Outcomes, stamp{&c.FailingSince}, asJSON(&c.Troubles)}
}

func (c conn) contacts(condition string, args ...any) ([]traffic.Contact, error) {
	return list(c, contactFields, "SELECT host, "+contactColumns+" FROM partners WHERE "+condition, args...)
}

// changeContacts changes the stored contacts that meet a condition, and does not count that as an exchange with them.
func (t tx) changeContacts(change func(traffic.Contact) (traffic.Contact, error), condition string, args ...any) error {
	contacts, err := t.contacts(condition, args...)
	var values []any
	for i := 0; i < len(contacts) && err == nil; i++ {
		contacts[i], err = change(contacts[i])
		values = append(append(values, contactFields(&contacts[i])...), 0)
	}
	if err != nil {
		return err
	}
	return t.InsertAll("partners", "host, "+contactColumns+", last_seen", values, sqldb.Replacing("host", contactColumns))
}

func (c conn) inbox() (inbox traffic.Inbox, err error) {
	err = c.Row("SELECT inbox FROM state").Scan(asJSON(&inbox))
	return inbox, err
}

func (t tx) changeInbox(change func(traffic.Inbox) traffic.Inbox) error {
	inbox, err := t.inbox()
	if err != nil {
		return err
	}
	return t.Exec("UPDATE state SET inbox = $1", asJSON(new(change(inbox))))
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
	stored, err := t.contacts("host "+t.amongKeys(), keysOf(slices.Values(wanted)))
	if err != nil {
		return err
	}
	known := make(map[stargazer.Host]traffic.Contact, len(stored))
	for _, contact := range stored {
		known[contact.Host] = contact
	}
	var values []any
	for _, host := range wanted {
		contact := known[host].After(*tally.Traffic[host], tally.Latest[host], at)
		contact.Host = host
		values = append(append(values, contactFields(&contact)...), at.UnixMilli())
	}
	return t.InsertAll("partners", "host, "+contactColumns+", last_seen", values, sqldb.Replacing("host", contactColumns)+
		", last_seen = CASE WHEN excluded.last_seen > partners.last_seen THEN excluded.last_seen ELSE partners.last_seen END")
}

// IsPartner reports whether our own server has lately exchanged with a host.
func (s *Store) IsPartner(ctx context.Context, host stargazer.Host) (partner bool, err error) {
	err = s.read(ctx).Row("SELECT EXISTS (SELECT 1 FROM partners WHERE host = $1)", host).Scan(&partner)
	return partner, failed("look among the partners for "+string(host), err)
}
