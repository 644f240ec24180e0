package store

import (
	"context"
	"fmt"
)

// FreeMemory empties the cache of SQLite's writer, which one large list fills.
func (s *Store) FreeMemory(ctx context.Context) error {
	if s.file == "" {
		return nil
	}
	if _, err := s.writers.ExecContext(ctx, "PRAGMA shrink_memory"); err != nil {
		return fmt.Errorf("free the database's cache: %w", err)
	}
	return nil
}

// Tidy ends partnerships that have lapsed, and drops hosts that were only ever
// claimed to exist, so that made-up names take bounded room.
func (s *Store) Tidy(ctx context.Context) error {
	return s.write(ctx, "tidy the queue", func(t tx) error {
		err := t.exec("UPDATE hosts SET partner_until = NULL, partner_due = NULL WHERE partner_due IS NOT NULL AND partner_until <= $1",
			t.now.UnixMilli())
		if err != nil {
			return err
		}
		const idle = `FROM hosts WHERE last_visit IS NULL AND NOT forgotten AND partner_due IS NULL AND requested_due IS NULL
			AND (lane IS NULL OR lane = 'dead' AND (failures > $1 OR due < $2))`
		return t.execAll([]string{"DELETE FROM visits WHERE host IN (SELECT host " + idle + ")", "DELETE " + idle},
			absencesUntilDrop, t.now.Add(-absencesUntilDrop*s.schedule.Revisit).UnixMilli())
	})
}
