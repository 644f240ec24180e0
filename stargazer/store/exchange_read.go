package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.org/stargazer/stargazer"
)

// PublicExchange returns a finished day as anyone may see it. It returns
// ErrNotFound for a day that is not finished, or on which nothing was counting.
func (s *Store) PublicExchange(ctx context.Context, day stargazer.Day) (stargazer.ExchangeDay, error) {
	now, err := s.Now(ctx)
	if err == nil && day >= stargazer.DayOf(now) {
		err = ErrNotFound
	}
	if err != nil {
		return stargazer.ExchangeDay{}, err
	}
	return s.exchange(s.read(ctx), day, false)
}

// PrivateExchange is PublicExchange for the admin: it also has today, and rows
// for small and undescribed servers until they are folded.
func (s *Store) PrivateExchange(ctx context.Context, day stargazer.Day) (stargazer.ExchangeDay, error) {
	return s.exchange(s.read(ctx), day, true)
}

func (s *Store) exchange(db conn, date stargazer.Day, private bool) (stargazer.ExchangeDay, error) {
	days, err := db.dayRows("day = $1", date)
	if err != nil {
		return stargazer.ExchangeDay{}, fmt.Errorf("read the exchange of %s: %w", date, err)
	}
	if len(days) == 0 {
		return stargazer.ExchangeDay{}, ErrNotFound
	}
	day, named := days[0], trafficRow.Public
	if private && !day.folded {
		day.foldedAccounts, named = 0, trafficRow.Private
	}
	var rows []trafficRow
	if day.closed {
		rows, err = db.trafficRows("e.day = $1", date)
	} else {
		rows, err = db.countAccounts(&day, named)
	}
	if err != nil {
		return stargazer.ExchangeDay{}, fmt.Errorf("read the exchange of %s: %w", date, err)
	}
	if day.Others.Accounts = day.foldedAccounts; private {
		return day.WithRows(rows, named), nil
	}
	return day.WithPublicRows(rows), nil
}

// NamedOn reports whether a host has a row of its own in a closed day's public exchange.
func (s *Store) NamedOn(ctx context.Context, day stargazer.Day, host stargazer.Host) (bool, error) {
	rows, err := s.read(ctx).trafficRows("e.day = $1 AND e.host = $2", day, host)
	return len(rows) > 0 && rows[0].Public(), failed("read the exchange with "+string(host), err)
}

// ExchangeDays returns the totals of the closed days from first to last, oldest
// first, without their rows. They are public.
func (s *Store) ExchangeDays(ctx context.Context, first, last stargazer.Day) ([]stargazer.ExchangeDay, error) {
	rows, err := s.read(ctx).dayRows("day >= $1 AND day <= $2 AND closed", first, last)
	days := make([]stargazer.ExchangeDay, len(rows))
	for i, row := range rows {
		days[i] = row.ExchangeDay
	}
	return days, failed("read the days of exchange", err)
}

// FailingPartners returns the hosts to which most deliveries failed since a
// day, with their traffic in that time. It is for the private side.
func (s *Store) FailingPartners(ctx context.Context, since stargazer.Day, limit int) ([]stargazer.HostTraffic, error) {
	days := fmt.Sprintf(s.among, "SELECT day FROM exchange_days WHERE day >= $1")
	hosts := fmt.Sprintf(s.among, `SELECT host FROM exchange x WHERE day >= $1 AND failed > 0 AND host <> ''
		AND coalesce((SELECT status FROM servers WHERE host = x.host), '') <> 'opted_out'
		GROUP BY host ORDER BY sum(failed) DESC, host LIMIT $2`)
	rows, err := s.read(ctx).trafficRows("e.day "+days+" AND e.host "+hosts, since, limit)
	var partners []stargazer.HostTraffic
	for _, row := range rows {
		at := slices.IndexFunc(partners, func(p stargazer.HostTraffic) bool { return p.Host == row.Host })
		if at < 0 {
			at, partners = len(partners), append(partners, stargazer.HostTraffic{Host: row.Host})
		}
		partners[at].Fold(row.HostTraffic)
	}
	slices.SortFunc(partners, func(a, b stargazer.HostTraffic) int {
		return cmp.Or(cmp.Compare(b.Failed.Sum(), a.Failed.Sum()), cmp.Compare(a.Host, b.Host))
	})
	return partners, failed("read failing partners", err)
}
