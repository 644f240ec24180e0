package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
)

// SQLite overwrites a row when it is deleted (secure_delete). Two places can still hold
// erased text: the write-ahead log, until a checkpoint empties it, and now and then the
// unused room of a page from which the row once moved, until VACUUM rewrites the file.

const (
	// vacuumEvery is the least time between two rewrites by a service, since writers wait for them.
	vacuumEvery = time.Hour
	// lastScrubTimeout bounds how long a scrub delays a stop.
	lastScrubTimeout = 3 * time.Second
	// logPatience is the longest that writers are held up for the readers of the log to finish.
	logPatience = 1600 * time.Millisecond
)

// Scrub removes what was erased from SQLite's files. It does nothing when nothing
// was erased, and nothing on PostgreSQL, where autovacuum reclaims the room.
func (s *Store) Scrub(ctx context.Context) (err error) {
	defer func() { err = failed("clear erased text from the database files", err) }()
	erasures, pending, err := s.erasures(ctx)
	if !pending {
		return err
	}
	if err := s.rewriteFile(ctx); err != nil {
		return err
	}
	return s.write(ctx, "note that it is done", func(t tx) error {
		return t.exec("UPDATE state SET scrubbed = $1 WHERE scrubbed < $1", erasures)
	})
}

// erasures counts the erasures so far, and reports whether the files may hold traces of some.
func (s *Store) erasures(ctx context.Context) (count int64, pending bool, err error) {
	if s.file != "" {
		err = s.read(ctx).row("SELECT erasures, erasures > scrubbed FROM state").Scan(&count, &pending)
	}
	return count, pending, err
}

// KeepScrubbed empties the log within a second of each erasure, by any process. It
// scrubs at most once in vacuumEvery, and a last time when the context ends.
func (s *Store) KeepScrubbed(ctx context.Context, clock stargazer.Clock, report func(error)) {
	var outOfLog int64 // the erasures that have left the log
	for nextVacuum, wait := clock.Steady(), time.Duration(0); s.file != "" && clock.Sleep(ctx, wait) == nil; {
		erasures, pending, err := s.erasures(ctx)
		if pending && erasures != outOfLog {
			if err = s.emptyLog(ctx); err == nil {
				outOfLog = erasures
			}
		}
		if pending && err == nil && clock.Steady() >= nextVacuum {
			err, nextVacuum = s.Scrub(ctx), clock.Steady()+vacuumEvery
		}
		if wait = time.Second; err != nil && ctx.Err() == nil {
			report(err)
			outOfLog, wait = 0, time.Minute
		}
	}
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastScrubTimeout)
	defer cancel()
	if err := s.Scrub(last); err != nil {
		report(err)
	}
}

// Shrink rewrites SQLite's file if over a quarter of it is free, as it is after an
// upgrade. That holds up all writers, so call it before there are any.
func (s *Store) Shrink(ctx context.Context) (err error) {
	if s.file == "" {
		return nil
	}
	defer func() { err = failed("give back the database's free room", err) }()
	var roomy bool
	if err := s.read(ctx).row("SELECT 4 * freelist_count > page_count FROM pragma_freelist_count, pragma_page_count").Scan(&roomy); err != nil || !roomy {
		return err
	}
	return s.rewriteFile(ctx)
}

func (s *Store) rewriteFile(ctx context.Context) error {
	if _, err := s.writers.ExecContext(ctx, "VACUUM"); err != nil {
		return err
	}
	return s.emptyLog(ctx)
}

var errLogInUse = errors.New("another program is reading the database; serve tries again each minute")

func (s *Store) emptyLog(ctx context.Context) error {
	db, err := s.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", logPatience.Milliseconds())); err != nil {
		return err
	}
	var busy, pages, moved int
	err = db.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &pages, &moved)
	if err == nil && busy != 0 {
		err = errLogInUse
	}
	_, restored := db.ExecContext(context.WithoutCancel(ctx), "PRAGMA "+usualPatience)
	return errors.Join(err, restored)
}
