package store

import (
	"context"
	"fmt"
)

// KeptOut counts the names that have opted out, which is all that may be said
// of them.
func (s *Store) KeptOut(ctx context.Context) (count int64, err error) {
	if err = s.read(ctx).row("SELECT count(*) FROM servers WHERE status = 'opted_out'").Scan(&count); err != nil {
		return 0, fmt.Errorf("count those that keep out: %w", err)
	}
	return count, nil
}
