package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Open days' accounts are counted again after this long for each digest, which is
// many times what counting takes, and after recountLatest at the latest.
const (
	recountPerDigest = time.Millisecond
	recountLatest    = 3 * time.Minute
)

// Partners returns the hosts that had traffic in the last PartnerDays, for the
// private side. Given the previous reading, it reads only what has changed since.
// The accounts of days that are still open are counted only if asked for.
func (s *Store) Partners(ctx context.Context, previous PartnerReading, withAccounts bool) (r PartnerReading, err error) {
	// Rows are checked against their day's total, so all must be of one moment.
	err = s.inSnapshot(ctx, func(db conn) error {
		now, err := s.now(db)
		if err != nil {
			return err
		}
		r = previous.movedTo(now)
		r.ownDays = map[*earlierDays]bool{}
		return r.update(db, &s.engine, withAccounts)
	})
	r.ownDays = nil
	return r, failed("read the partners", err)
}

// update rests on one check: a day is as we hold it if our rows and the stored row
// of Others add up to its total. A delivery raises the total, and an erasure raises Others.
func (r *PartnerReading) update(db conn, e *engine, withAccounts bool) error {
	today := stargazer.DayOf(r.At)
	days, err := db.dayRows("day >= $1 AND day <= $2", r.first(), today)
	if err != nil {
		return err
	}
	var totals, others stargazer.Trend
	var closed [stargazer.PartnerDays]bool
	for _, day := range days {
		i := r.indexOf(day.Day)
		totals[i], closed[i] = numbersOf(day.Traffic, 0), day.closed
		accounts := max(r.All[i].Accounts, int32(day.Accounts))
		r.All[i], r.All[i].Accounts = totals[i], accounts
	}
	for i, total := range totals {
		if total == (stargazer.PartnerDay{}) { // A restore may have taken the day away.
			r.All[i] = total
		}
	}
	err = db.eachNumbers(func(day stargazer.Day, _ stargazer.Host, n stargazer.PartnerDay) {
		others[r.indexOf(day)] = withoutAccounts(n)
	},
		"exchange WHERE host = '' AND day "+e.amongDays(), r.first(), today)
	if err != nil {
		return err
	}
	stale := func(i int) bool {
		sum := others[i]
		sum.Add(r.days[i].named)
		sum.Add(r.days[i].strangers)
		return sum != totals[i] || r.days[i].closed != closed[i]
	}
	if r.lastSeen > 0 {
		if err := r.catchUp(db, e, func() bool { return stale(stargazer.PartnerDays - 1) }); err != nil {
			return err
		}
	}
	allContacts := false
	for i := 0; i < stargazer.PartnerDays; i++ {
		switch {
		case !stale(i):
		case !allContacts:
			err, allContacts = r.readContacts(db, 0), true
			i = -1 // A new partner can make an earlier day stale.
		default:
			err = r.readDay(db, i, closed[i])
		}
		if err != nil {
			return err
		}
	}
	if !r.shared {
		r.dropIdle()
	}
	for _, day := range days {
		if withAccounts && !day.closed {
			err = cmp.Or(err, r.countAccounts(db, day))
		}
	}
	return err
}

// catchUp reads those of today's rows that are likeliest to have changed, for as long as the day is stale.
func (r *PartnerReading) catchUp(db conn, e *engine, stale func() bool) error {
	if !stale() {
		return nil
	}
	today, since := stargazer.DayOf(r.At), r.lastSeen
	if err := r.readContacts(db, since); err != nil {
		return err
	}
	err := r.readRows(db, today, fmt.Sprintf(e.exchangeOf, "SELECT host AS key FROM partners WHERE last_seen >= $1"), since)
	if err != nil || !stale() {
		return err
	}
	var refused []stargazer.Host // A refusal leaves its contact alone, but tends to be repeated.
	for i := range r.List {
		if p := &r.List[i]; p.Week().Refused > 0 {
			refused = append(refused, p.Host)
		}
	}
	return r.readRows(db, today, fmt.Sprintf(e.exchangeOf, "SELECT key FROM "+e.pairs), keysOf(slices.Values(refused)))
}

// readContacts takes in the contacts that changed at or after a time.
func (r *PartnerReading) readContacts(db conn, since int64) error {
	r.own()
	var contact stargazer.Contact
	var lastSeen int64
	var fresh []stargazer.Contact
	err := db.each(append(contactFields(&contact), &lastSeen), func() error {
		r.lastSeen = max(r.lastSeen, lastSeen)
		if p := findPartner(r.List, contact.Host); p != nil {
			p.Contact = contact
		} else {
			fresh = append(fresh, contact)
		}
		return nil
	}, "SELECT host, "+contactColumns+", last_seen FROM partners WHERE last_seen >= $1 ORDER BY host", since)
	if len(fresh) == 0 {
		return err
	}
	old, merged := r.List, make([]stargazer.Partner, 0, len(r.List)+len(fresh))
	for _, contact := range fresh {
		for len(old) > 0 && old[0].Host < contact.Host {
			merged, old = append(merged, old[0]), old[1:]
		}
		merged = append(merged, stargazer.Partner{Contact: contact})
	}
	r.List = append(merged, old...)
	for i := range r.days { // The new partners may have been among them.
		r.days[i].strangers = stargazer.PartnerDay{}
	}
	return err
}

// readDay replaces all that is held of a day.
func (r *PartnerReading) readDay(db conn, i int, closed bool) error {
	r.days[i] = dayAsRead{closed: closed}
	for at := range r.List {
		r.setDay(&r.List[at], i, stargazer.PartnerDay{})
	}
	return r.readRows(db, r.first().Plus(i), "exchange WHERE host <> $1 AND day = $2", stargazer.Others)
}

// readRows takes in some rows of a day. The source may use the argument as $1, and the day as $2.
func (r *PartnerReading) readRows(db conn, day stargazer.Day, source string, argument any) error {
	i := r.indexOf(day)
	sums := &r.days[i]
	return db.eachNumbers(func(_ stargazer.Day, host stargazer.Host, n stargazer.PartnerDay) {
		p := findPartner(r.List, host)
		if p == nil {
			sums.strangers.Add(withoutAccounts(n))
			return
		}
		old := dayOf(p, i)
		sums.named.Add(stargazer.PartnerDay{
			Received: n.Received - old.Received, Refused: n.Refused - old.Refused, Sent: n.Sent - old.Sent, Failed: n.Failed - old.Failed,
		})
		n.Accounts = max(n.Accounts, old.Accounts)
		r.setDay(p, i, n)
	}, source, argument, dayNumber(day))
}

// countAccounts counts those of an open day, unless that was done lately.
func (r *PartnerReading) countAccounts(db conn, day dayRow) error {
	i := r.indexOf(day.Day)
	held := &r.days[i]
	if held.digests == day.digests || r.At.Sub(held.countedAt).Abs() < min(time.Duration(held.digests)*recountPerDigest, recountLatest) {
		return nil
	}
	rows, err := db.countAccounts(&day, trafficRow.Private)
	r.own()
	for _, row := range rows {
		if p := findPartner(r.List, row.Host); p != nil {
			n := dayOf(p, i)
			n.Accounts = int32(row.Accounts)
			r.setDay(p, i, n)
		}
	}
	r.All[i].Accounts, held.digests, held.countedAt = int32(day.Accounts), day.digests, r.At
	return err
}

// eachNumbers reads rows of the table exchange, as bare numbers.
func (c conn) eachNumbers(found func(stargazer.Day, stargazer.Host, stargazer.PartnerDay), source string, args ...any) error {
	var row trafficRow
	return c.each([]any{&numberedDay{day: &row.Day}, text(&row.Host), packedTraffic{&row.Traffic}, &row.Accounts}, func() error {
		found(row.Day, row.Host, numbersOf(row.Traffic, row.Accounts))
		return nil
	}, "SELECT day, host, traffic, accounts FROM "+source, args...)
}

func numbersOf(t stargazer.Traffic, accounts int64) stargazer.PartnerDay {
	return stargazer.PartnerDay{
		Received: int32(t.Received.Sum()), Refused: int32(t.Refused.Sum()), Sent: int32(t.Sent.Sum()), Failed: int32(t.Failed.Sum()), Accounts: int32(accounts),
	}
}

func withoutAccounts(n stargazer.PartnerDay) stargazer.PartnerDay {
	n.Accounts = 0
	return n
}
