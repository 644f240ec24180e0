package store

import (
	"context"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// Partners returns the hosts that had traffic in the last PartnerDays, for the private
// side. The accounts of days that are still open are counted only if asked for.
func (s *Store) Partners(ctx context.Context, withAccounts bool) (partners *traffic.Partners, err error) {
	partners = &traffic.Partners{}
	// The rows must add up to their days' totals, so all are of one moment.
	err = s.inSnapshot(ctx, func(db conn) error {
		if partners.At, err = s.now(db); err != nil {
			return err
		}
		return db.readPartners(partners, withAccounts)
	})
	return partners, failed("read the partners", err)
}

func (c conn) readPartners(all *traffic.Partners, withAccounts bool) error {
	contacts, err := list(c, contactFields, "SELECT host, "+contactColumns+" FROM partners ORDER BY host")
	if err != nil {
		return err
	}
	all.List = make([]traffic.Partner, len(contacts))
	byHost := make(map[stargazer.Host]*traffic.Partner, len(contacts))
	for i, contact := range contacts {
		all.List[i].Contact, byHost[contact.Host] = contact, &all.List[i]
	}
	first := stargazer.DayOf(all.At).Plus(1 - traffic.PartnerDays)
	days, err := c.dayRows("day >= $1 AND day <= $2", first, stargazer.DayOf(all.At))
	if err != nil {
		return err
	}
	for _, day := range days {
		var open map[stargazer.Host]int64
		if withAccounts && !day.closed {
			if open, _, err = c.digestsOf(day.Day).accountsByHost(); err != nil {
				return err
			}
		}
		i := day.Day.Since(first)
		all.All[i] = numbersOf(day.Traffic, day.Accounts)
		var row traffic.Row
		err := c.Each([]any{text(&row.Host), packedTraffic{&row.Traffic}, &row.Accounts}, func() error {
			if p := byHost[row.Host]; p != nil {
				p.Trend[i] = numbersOf(row.Traffic, max(row.Accounts, open[row.Host]))
			}
			return nil
		}, "SELECT host, traffic, accounts FROM exchange WHERE day = $1", dayNumber(day.Day))
		if err != nil {
			return err
		}
	}
	all.List = slices.DeleteFunc(all.List, func(p traffic.Partner) bool { return p.Trend.Deliveries() == 0 }) // Refusals alone keep no partner.
	return nil
}

func numbersOf(t traffic.Traffic, accounts int64) traffic.PartnerDay {
	return traffic.PartnerDay{
		Received: int32(t.Received.Sum()), Refused: int32(t.Refused.Sum()), Sent: int32(t.Sent.Sum()), Failed: int32(t.Failed.Sum()), Accounts: int32(accounts),
	}
}

// RecentTotals returns a text that changes with every delivery that Partners would read.
func (s *Store) RecentTotals(ctx context.Context, today stargazer.Day) (string, error) {
	totals, err := list(s.read(ctx), whole[string], "SELECT day || traffic FROM exchange_days WHERE day > $1 ORDER BY day", today.Plus(-traffic.PartnerDays))
	return string(today) + strings.Join(totals, ""), failed("read the days of exchange", err)
}
