package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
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

// storedFormat is 0 for an empty database.
func (s *Store) storedFormat(db conn) (format int, err error) {
	var tables int
	if err := db.row(s.countTables, "migrations").Scan(&tables); err != nil || tables == 0 {
		return 0, err
	}
	err = db.row("SELECT coalesce(max(version), 0) FROM migrations").Scan(&format)
	return format, err
}

// upgrade creates the tables or brings them to today's format, all at once or not at all.
func (s *Store) upgrade(ctx context.Context, config Config) error {
	return s.locked(ctx, "prepare its tables", func(t tx) error {
		found, err := s.storedFormat(t.conn)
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
		if err := t.migrate(found, Format); err != nil {
			return err
		}
		if err := t.exec("UPDATE state SET crawled = $1, origin = CASE WHEN origin = 0 THEN $2 ELSE origin END", history.Crawled, rand.Int64()|1); err != nil {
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

// migrate applies the files that lead from one format to another.
func (t tx) migrate(from, to int) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	if err := t.exec("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)"); err != nil {
		return err
	}
	for i, file := range files[from:to] {
		statements, err := migrations.ReadFile(file)
		if err != nil {
			return err
		}
		if _, err := t.tx.ExecContext(t.ctx, t.types.Replace(string(statements))); err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		if err := t.exec("INSERT INTO migrations (version) VALUES ($1)", from+i+1); err != nil {
			return err
		}
	}
	return nil
}
