package store

import (
	"context"

	"example.org/stargazer/stargazer/queue"
)

// Tidy folds old rows of exchange, ends partnerships that have lapsed, and drops hosts
// that were only ever claimed to exist, so that made-up names take bounded room. It
// cannot be undone, so it does nothing until the clock has run steadily for an hour.
func (s *Store) Tidy(ctx context.Context) error {
	return s.write(ctx, "tidy old rows away", func(t tx) error {
		if !s.clock.trusted && !s.clock.current().Settled() {
			return nil
		}
		if err := t.tidyExchange(); err != nil {
			return err
		}
		err := t.Exec("UPDATE hosts SET partner_until = NULL, partner_due = NULL WHERE partner_due IS NOT NULL AND partner_until <= $1",
			t.now.UnixMilli())
		if err != nil {
			return err
		}
		err = t.ExecAll([]string{"DELETE FROM partners WHERE last_seen < $1", "DELETE FROM notices WHERE raised_at < $1 AND NOT lasts"},
			t.now.Add(-queue.PartnerFor).UnixMilli())
		if err != nil {
			return err
		}
		const idle = `FROM hosts WHERE last_visit IS NULL AND NOT forgotten AND partner_due IS NULL AND requested_due IS NULL
			AND (lane IS NULL OR lane = 'dead' AND (failures > $1 OR due < $2))`
		return t.ExecAll([]string{"DELETE FROM visits WHERE host IN (SELECT host " + idle + ")", "DELETE " + idle},
			absencesUntilDrop, t.now.Add(-absencesUntilDrop*s.schedule.Revisit).UnixMilli())
	})
}
