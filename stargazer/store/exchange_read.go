package store

import (
	"context"
	"fmt"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// PublicExchange returns a finished day as anyone may see it. It returns
// ErrNotFound for a day that is not finished, or on which nothing was counting.
func (s *Store) PublicExchange(ctx context.Context, day stargazer.Day) (traffic.ExchangeDay, error) {
	now, err := s.Now(ctx)
	if err == nil && day >= stargazer.DayOf(now) {
		err = ErrNotFound
	}
	if err != nil {
		return traffic.ExchangeDay{}, err
	}
	return s.exchange(s.read(ctx), day, false)
}

// PrivateExchange is PublicExchange for the admin: it also has today, refusals, and rows
// for small, undescribed and hidden servers until they are folded.
func (s *Store) PrivateExchange(ctx context.Context, day stargazer.Day) (traffic.ExchangeDay, error) {
	return s.exchange(s.read(ctx), day, true)
}

func (s *Store) exchange(db conn, date stargazer.Day, private bool) (traffic.ExchangeDay, error) {
	days, err := db.dayRows("day = $1", date)
	if err != nil {
		return traffic.ExchangeDay{}, fmt.Errorf("read the exchange of %s: %w", date, err)
	}
	if len(days) == 0 {
		return traffic.ExchangeDay{}, ErrNotFound
	}
	day, named := days[0], trafficRow.Public
	if private && !day.folded {
		day.foldedAccounts, named = 0, trafficRow.Private
	}
	var rows []trafficRow
	if day.closed {
		rows, err = db.trafficOn(date)
	} else {
		rows, err = db.countAccounts(&day, named)
	}
	if err != nil {
		return traffic.ExchangeDay{}, fmt.Errorf("read the exchange of %s: %w", date, err)
	}
	if day.Others.Accounts = day.foldedAccounts; private {
		return day.WithRows(rows, named), nil
	}
	return day.WithPublicRows(rows), nil
}

// ExchangeDays returns the totals of the closed days from first to last, oldest
// first, without their rows. They are public.
func (s *Store) ExchangeDays(ctx context.Context, first, last stargazer.Day) ([]traffic.ExchangeDay, error) {
	days, err := s.PrivateExchangeDays(ctx, first, last)
	for i, day := range days {
		days[i] = day.WithoutRefusals()
	}
	return days, err
}

// PrivateExchangeDays is ExchangeDays for the admin: it also has refusals.
func (s *Store) PrivateExchangeDays(ctx context.Context, first, last stargazer.Day) ([]traffic.ExchangeDay, error) {
	rows, err := s.read(ctx).dayRows("day >= $1 AND day <= $2 AND closed", first, last)
	days := make([]traffic.ExchangeDay, len(rows))
	for i, row := range rows {
		days[i] = row.ExchangeDay
	}
	return days, failed("read the days of exchange", err)
}

// ExchangeWith returns the days from first to last on which a host has a row, oldest
// first, each with that row alone. In public, those are the closed days on which it may be named.
func (s *Store) ExchangeWith(ctx context.Context, host stargazer.Host, first, last stargazer.Day, private bool) ([]traffic.ExchangeDay, error) {
	db, action := s.read(ctx), "read the exchange with "+string(host)
	rows, err := db.trafficRows("e.host = $3 AND e.day "+db.amongDays(), first, last, host)
	if err != nil || len(rows) == 0 {
		return nil, failed(action, err)
	}
	totals, err := db.dayRows("day >= $1 AND day <= $2", first, last)
	var days []traffic.ExchangeDay
	for _, day := range totals {
		for _, row := range rows {
			if row.Day == day.Day && (private || day.closed && row.Public()) {
				day.Servers = []traffic.Row{row.Row}
				days = append(days, day.ExchangeDay)
			}
		}
	}
	return days, failed(action, err)
}

// ExchangeSpan returns the first and the last day on which exchange was counted,
// among the days up to the given one. Both are empty if there is none.
func (s *Store) ExchangeSpan(ctx context.Context, until stargazer.Day) (first, last stargazer.Day, err error) {
	err = s.read(ctx).Each([]any{text(&first), text(&last)}, func() error { return nil },
		"SELECT MIN(day), MAX(day) FROM exchange_days WHERE day <= $1", until)
	return first, last, failed("read the span of exchange", err)
}
