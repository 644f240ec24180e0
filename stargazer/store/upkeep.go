package store

import (
	"context"
	"database/sql"
	"errors"

	"example.org/stargazer/stargazer"
)

// FreeMemory empties the cache of SQLite's writer, which one large list fills.
func (s *Store) FreeMemory(ctx context.Context) error {
	if s.file == "" {
		return nil
	}
	_, err := s.writers.ExecContext(ctx, "PRAGMA shrink_memory")
	return failed("free the database's cache", err)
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
		err = t.execAll([]string{"DELETE FROM partners WHERE last_seen < $1", "DELETE FROM notices WHERE raised_at < $1 AND NOT lasts"},
			t.now.Add(-stargazer.PartnerFor).UnixMilli())
		if err != nil {
			return err
		}
		const idle = `FROM hosts WHERE last_visit IS NULL AND NOT forgotten AND partner_due IS NULL AND requested_due IS NULL
			AND (lane IS NULL OR lane = 'dead' AND (failures > $1 OR due < $2))`
		return t.execAll([]string{"DELETE FROM visits WHERE host IN (SELECT host " + idle + ")", "DELETE " + idle},
			absencesUntilDrop, t.now.Add(-absencesUntilDrop*s.schedule.Revisit).UnixMilli())
	})
}

// Scrub removes what was erased from SQLite's files. secure_delete is not
// enough: it misses copies left in a page when rows moved, and the log. Scrub
// does nothing when nothing was erased, and nothing on PostgreSQL, where
// autovacuum reclaims the room.
func (s *Store) Scrub(ctx context.Context) (err error) {
	if s.file == "" {
		return nil
	}
	defer func() { err = failed("clear erased text from the database files", err) }()
	var erasures, scrubbed int64
	if err := s.read(ctx).row("SELECT erasures, scrubbed FROM state").Scan(&erasures, &scrubbed); err != nil || erasures == scrubbed {
		return err
	}
	db, err := s.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	// Emptying the log first finds out cheaply whether a reader is in the way.
	if err := emptyLog(ctx, db); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "VACUUM"); err != nil {
		return err
	}
	if err := emptyLog(ctx, db); err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, "UPDATE state SET scrubbed = $1", erasures)
	return err
}

// emptyLog waits only briefly for readers, since all writers wait with it.
func emptyLog(ctx context.Context, db *sql.Conn) error {
	if _, err := db.ExecContext(ctx, "PRAGMA busy_timeout = 2000"); err != nil {
		return err
	}
	var busy, pages, moved int
	err := db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved)
	if err == nil && busy != 0 {
		err = errors.New("another program is reading the database; serve tries again each minute")
	}
	_, restored := db.ExecContext(context.WithoutCancel(ctx), "PRAGMA "+usualPatience)
	return errors.Join(err, restored)
}
