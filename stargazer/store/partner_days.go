package store

import (
	"context"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// ExchangeWith returns the days from first to last on which a host has a row, oldest
// first, each with that row alone. In public, those are the closed days on which it may be named.
func (s *Store) ExchangeWith(ctx context.Context, host stargazer.Host, first, last stargazer.Day, private bool) ([]traffic.ExchangeDay, error) {
	db, action := s.read(ctx), "read the exchange with "+string(host)
	rows, err := db.trafficRows("e.host = $3 AND e.day "+s.amongDays(), first, last, host)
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
