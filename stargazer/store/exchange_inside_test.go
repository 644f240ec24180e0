package store

import (
	"context"

	"example.org/stargazer/stargazer/traffic"
)

// SaveRows writes rows of exchange as AddExchange does, without the rest of its work, so that a year fits in a benchmark.
func (s *Store) SaveRows(ctx context.Context, rows []traffic.StoredRow) error {
	return s.write(ctx, "save rows", func(t tx) error {
		if err := t.saveTraffic(rows); err != nil {
			return err
		}
		return t.saveDay(dayRow{ExchangeDay: traffic.ExchangeDay{Day: rows[0].Day}, closed: true, folded: true})
	})
}
