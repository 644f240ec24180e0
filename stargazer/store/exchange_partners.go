package store

import (
	"context"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// Partners returns the hosts that had traffic in the last PartnerDays, for the private side.
// A server with several names is one partner, and our own is none.
func (s *Store) Partners(ctx context.Context) (partners *traffic.Partners, err error) {
	partners = &traffic.Partners{}
	// The rows must add up to their days' totals, so all are of one moment.
	err = s.inSnapshot(ctx, func(db conn) error {
		if partners.At, err = s.now(db); err != nil {
			return err
		}
		if err := db.readPartners(partners); err != nil {
			return err
		}
		links, err := db.partnerLinks()
		// Refusals alone keep no partner.
		partners.List = slices.DeleteFunc(partners.List, func(p traffic.Partner) bool { return p.Trend.Deliveries() == 0 || s.IsOwnHost(p.Host) })
		partners.List = traffic.Joined(partners.List, links)
		return err
	})
	return partners.AsOf(partners.At), failed("read the partners", err)
}

func (c conn) readPartners(all *traffic.Partners) error {
	contacts, err := c.contacts("TRUE ORDER BY host")
	if err == nil {
		all.Inbox, err = c.inbox()
	}
	if err != nil {
		return err
	}
	all.List = make([]traffic.Partner, len(contacts))
	byHost := make(map[stargazer.Host]*traffic.Partner, len(contacts))
	for i, contact := range contacts {
		all.List[i].Contact, byHost[contact.Host] = contact, &all.List[i]
		all.Inbox.LastReceived = stargazer.Later(all.Inbox.LastReceived, contact.LastReceived)
	}
	first := stargazer.DayOf(all.At).Plus(1 - traffic.PartnerDays)
	days, err := c.dayRows("day >= $1 AND day <= $2", first, stargazer.DayOf(all.At))
	if err != nil {
		return err
	}
	for _, day := range days {
		var open map[stargazer.Host]int64
		if !day.closed {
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
	return nil
}

// partnerLinks returns where the names of partners lead. A name's own redirect goes before another server's claim to it.
func (c conn) partnerLinks() (map[stargazer.Host]traffic.Link, error) {
	links := map[stargazer.Host]traffic.Link{}
	var name stargazer.Host
	var link traffic.Link
	return links, c.Each([]any{&name, &link.To, &link.Claimed, &link.ToServer}, func() error { links[name] = link; return nil }, `
		SELECT l.name, l.target, l.rank = 0, coalesce(s.status <> 'opted_out' AND s.first_seen IS NOT NULL, FALSE) FROM (
			SELECT s.own_domain AS name, s.host AS target, 0 AS rank FROM partners p CROSS JOIN servers s
				WHERE s.host = p.host AND s.own_domain <> s.host AND s.alias_of IS NULL
					AND NOT EXISTS (SELECT 1 FROM servers WHERE host = s.own_domain AND status = 'up')
			UNION ALL SELECT h.host, h.points_to, 1 FROM partners p CROSS JOIN hosts h WHERE h.host = p.host AND h.points_to IS NOT NULL
			UNION ALL SELECT s.host, s.alias_of, 2 FROM partners p CROSS JOIN servers s WHERE s.host = p.host AND s.alias_of IS NOT NULL
		) l LEFT JOIN servers s ON s.host = l.target ORDER BY l.rank, l.target DESC`)
}

// UnlistedVisits returns how the last visit ended, for each partner that keeps us out or was never described.
func (s *Store) UnlistedVisits(ctx context.Context) (map[stargazer.Host]stargazer.Outcome, error) {
	outcomes := map[stargazer.Host]stargazer.Outcome{}
	var host stargazer.Host
	var outcome stargazer.Outcome
	err := s.read(ctx).Each([]any{&host, text(&outcome)}, func() error { outcomes[host] = outcome; return nil },
		`SELECT p.host, (SELECT outcome FROM visits WHERE host = p.host AND outcome <> 'interrupted' AND `+changingVisit+` ORDER BY ended_at DESC LIMIT 1)
		FROM partners p LEFT JOIN servers s ON s.host = p.host WHERE s.status = 'opted_out' OR s.first_seen IS NULL`)
	return outcomes, failed("read the visits to unlisted partners", err)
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
