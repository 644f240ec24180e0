package store

import (
	"context"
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
)

// Scrub removes what was erased from SQLite's files. It does nothing when nothing
// was erased, and nothing on PostgreSQL, where autovacuum reclaims the room.
func (s *Store) Scrub(ctx context.Context) (err error) {
	defer func() { err = failed("clear erased text from the database files", err) }()
	erasures, pending, err := s.erasures(ctx)
	if !pending {
		return err
	}
	if err := s.engine.RewriteFile(ctx); err != nil {
		return err
	}
	return s.write(ctx, "note that it is done", func(t tx) error {
		return t.Exec("UPDATE state SET scrubbed = $1 WHERE scrubbed < $1", erasures)
	})
}

// erasures counts the erasures so far, and reports whether the files may hold traces of some.
func (s *Store) erasures(ctx context.Context) (count int64, pending bool, err error) {
	if s.engine.File != "" {
		err = s.read(ctx).Row("SELECT erasures, erasures > scrubbed FROM state").Scan(&count, &pending)
	}
	return count, pending, err
}

// KeepScrubbed empties the log within a second of each erasure, by any process. It
// scrubs at most once in vacuumEvery, and a last time when the context ends.
func (s *Store) KeepScrubbed(ctx context.Context, clock stargazer.Clock, report func(error)) {
	var outOfLog int64 // the erasures that have left the log
	for nextVacuum, wait := clock.Steady(), time.Duration(0); s.engine.File != "" && clock.Sleep(ctx, wait) == nil; {
		erasures, pending, err := s.erasures(ctx)
		if pending && erasures != outOfLog {
			if err = s.engine.EmptyLog(ctx); err == nil {
				outOfLog = erasures
			}
		}
		if pending && err == nil && clock.Steady() >= nextVacuum {
			if err = s.Scrub(ctx); err == nil {
				nextVacuum = clock.Steady() + vacuumEvery
			}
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
	if s.engine.File == "" {
		return nil
	}
	defer func() { err = failed("give back the database's free room", err) }()
	var roomy bool
	if err := s.read(ctx).Row("SELECT 4 * freelist_count > page_count FROM pragma_freelist_count, pragma_page_count").Scan(&roomy); err != nil || !roomy {
		return err
	}
	return s.engine.RewriteFile(ctx)
}
