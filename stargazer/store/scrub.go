package store

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"example.org/stargazer/stargazer"
)

const (
	// scrubDelay is the least time between two scrubs, so that a burst of removals shares one.
	scrubDelay = 5 * time.Second
	// scrubEvery finds what another process left, and repeats a scrub that failed.
	scrubEvery = time.Minute
	// lastScrubTimeout bounds how long a scrub delays a stop.
	lastScrubTimeout = 3 * time.Second
	// pagesPerTurn is how many pages are cleared before other writers get a turn.
	pagesPerTurn = 256
	// scrubRounds is how often the file is read before all that is left is cleared in one turn.
	scrubRounds = 4
)

// scrubber is how Scrub reaches KeepScrubbed.
type scrubber struct {
	running, wanted atomic.Bool
}

// Scrub removes what was erased from SQLite's files. While KeepScrubbed runs, it
// only asks for that, and returns at once. It does nothing when nothing was erased,
// and nothing on PostgreSQL, where autovacuum reclaims the room.
func (s *Store) Scrub(ctx context.Context) error {
	if s.file == "" {
		return nil
	}
	if !s.scrubber.running.Load() {
		return s.scrub(ctx)
	}
	s.scrubber.wanted.Store(true)
	return nil
}

// KeepScrubbed scrubs at once, each minute, soon after a call of Scrub, and a last time when the context ends.
func (s *Store) KeepScrubbed(ctx context.Context, clock stargazer.Clock, report func(error)) {
	if s.file == "" {
		return
	}
	s.scrubber.running.Store(true)
	for waited := scrubEvery; ; waited += scrubDelay {
		if s.scrubber.wanted.Swap(false) || waited >= scrubEvery {
			if err := s.scrub(ctx); err != nil && ctx.Err() == nil {
				report(err)
			}
			waited = 0
		}
		if clock.Sleep(ctx, scrubDelay) != nil {
			break
		}
	}
	s.scrubber.running.Store(false)
	last, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastScrubTimeout)
	defer cancel()
	if err := s.scrub(last); err != nil {
		report(err)
	}
}

// scrub clears the two places that secure_delete misses: the copies that rows leave
// in a page's unused room when they move, and the log. An erasure counts as
// scrubbed only after both, so a crash in between is made up for at the next start.
func (s *Store) scrub(ctx context.Context) (err error) {
	defer func() { err = failed("clear erased text from the database files", err) }()
	var erasures, scrubbed int64
	if err := s.read(ctx).row("SELECT erasures, scrubbed FROM state").Scan(&erasures, &scrubbed); err != nil || erasures == scrubbed {
		return err
	}
	if err := s.clearUnusedRoom(ctx); err != nil {
		return err
	}
	if err := s.emptyLogGently(ctx); err != nil {
		return err
	}
	return s.write(ctx, "note that it is done", func(t tx) error {
		return t.exec("UPDATE state SET scrubbed = $1 WHERE scrubbed < $1", erasures)
	})
}

// clearUnusedRoom reads the file without the writer's lock, and writes only the pages that need it.
func (s *Store) clearUnusedRoom(ctx context.Context) error {
	var plain bool
	err := s.read(ctx).row("SELECT auto_vacuum = 0 AND page_count < $1 FROM pragma_auto_vacuum, pragma_page_count", maxPlainPages).Scan(&plain)
	if err != nil {
		return err
	}
	if !plain { // Its pages cannot be told apart by their first byte.
		return s.vacuum(ctx)
	}
	for round := 1; ; round++ {
		var pages []uint32
		done := false
		err := s.inSnapshot(ctx, func(view conn) (err error) {
			pages, err = view.pagesToClear()
			if done = len(pages) <= pagesPerTurn || round == scrubRounds; err == nil && done {
				err = s.clearLastPages(ctx, pages)
			}
			return err
		})
		if err != nil || done {
			return err
		}
		for turn := range slices.Chunk(pages, pagesPerTurn) {
			if err := s.write(ctx, "clear pages", func(t tx) error { return t.clearPages(turn) }); err != nil {
				return err
			}
		}
	}
}

// clearLastPages must run within the snapshot in which the pages were found. SQLite
// may have renumbered some since, unused room and all. The snapshot keeps every
// later write in the log, so those pages and the log's together are all that can hold a copy.
func (s *Store) clearLastPages(ctx context.Context, pages []uint32) error {
	return s.write(ctx, "clear pages", func(t tx) error {
		logged, err := t.pagesInLog()
		if err != nil {
			return err
		}
		return t.clearPages(slices.Compact(slices.Sorted(slices.Values(append(logged, pages...)))))
	})
}

// maxLogPatience is the longest that writers are held up for the readers of the log to finish.
const maxLogPatience = 1600 * time.Millisecond

var errLogInUse = errors.New("another program is reading the database; serve tries again each minute")

// emptyLogGently starts with little patience, and lets other writers in between its tries.
func (s *Store) emptyLogGently(ctx context.Context) error {
	for patience := maxLogPatience / 64; ; patience *= 2 {
		if err := s.emptyLog(ctx, patience); !errors.Is(err, errLogInUse) || patience >= maxLogPatience {
			return err
		}
		if err := (stargazer.SystemClock{}).Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
}

func (s *Store) emptyLog(ctx context.Context, patience time.Duration) error {
	db, err := s.writers.Conn(ctx)
	if err != nil {
		return err
	}
	defer db.Close()
	if _, err := db.ExecContext(ctx, fmt.Sprint("PRAGMA busy_timeout = ", patience.Milliseconds())); err != nil {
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
