package store

import (
	"context"
	"fmt"

	"example.org/stargazer/stargazer"
)

// NamedOn reports whether a host has a row of its own in a closed day's public exchange.
func (s *Store) NamedOn(ctx context.Context, day stargazer.Day, host stargazer.Host) (bool, error) {
	rows, err := s.read(ctx).trafficRows("e.day = $1 AND e.host = $2", day, host)
	if err != nil {
		return false, fmt.Errorf("read the exchange of %s with %s: %w", day, host, err)
	}
	return len(rows) > 0 && !foldedInPublic(rows[0]), nil
}
