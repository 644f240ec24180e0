package store

import (
	"context"
	"embed"
	"fmt"
	"math/rand/v2"
)

// Migrations only append: a released file never changes. A format's number is the
// number of files applied.
//
//go:embed migrations/*.sql
var migrations embed.FS

// Format is the format that this release writes.
const Format = 5

// These formats brought what code that reads older ones must know of.
const (
	firstWithExchange      = 2
	firstWithDayNumbers    = 3
	firstWithSurveys       = 3
	firstWithRemovedWith   = 3
	firstWithSingleDigests = 5
	firstWithCrawled       = 5
)

// FormatError means that the database is not in this release's format.
type FormatError struct{ Found int }

func (e *FormatError) Error() string {
	if e.Found > Format {
		return fmt.Sprintf("a newer Stargazer wrote it (format %d; this one reads up to %d): upgrade Stargazer, and start it again", e.Found, Format)
	}
	return fmt.Sprintf("an older Stargazer wrote it (format %d; this one needs %d), and only serve upgrades it: "+
		"make a backup, stop the old service, and start this release's serve first", e.Found, Format)
}

// upgrade creates the tables or brings them to today's format, all at once or not at all.
func (s *Store) upgrade(ctx context.Context, config Config) error {
	return s.locked(ctx, "prepare its tables", func(t tx) error {
		found, err := t.StoredFormat()
		if err != nil {
			return err
		}
		if found > Format {
			return &FormatError{found}
		}
		history, err := s.crawlHistory(t.conn, found)
		if err != nil {
			return err
		}
		if config.Suits != nil && !config.Suits(history) {
			return ErrPartnersArePrivate
		}
		if err := t.Migrate(migrations, found, Format); err != nil {
			return err
		}
		if err := t.Exec("UPDATE state SET crawled = $1, origin = CASE WHEN origin = 0 THEN $2 ELSE origin END", history.Crawled, rand.Int64()|1); err != nil {
			return err
		}
		if err := s.load(t.conn, config); err != nil {
			return err
		}
		if t.now, err = t.begin(); err != nil {
			return err
		}
		if err := t.upgradeRows(found); err != nil {
			return err
		}
		if err := t.startRemovalLog(); err != nil {
			return err
		}
		return t.finish()
	})
}
