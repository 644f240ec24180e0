package store

import (
	"context"

	"example.org/stargazer/stargazer"
)

// ExchangeSpan returns the first and the last day on which exchange was counted,
// among the days up to the given one. Both are empty if there is none.
func (s *Store) ExchangeSpan(ctx context.Context, until stargazer.Day) (first, last stargazer.Day, err error) {
	err = s.read(ctx).each([]any{text(&first), text(&last)}, func() error { return nil },
		"SELECT MIN(day), MAX(day) FROM exchange_days WHERE day <= $1", until)
	return first, last, failed("read the span of exchange", err)
}
