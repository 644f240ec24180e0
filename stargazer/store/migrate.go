package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
)

// Migrations only append: a released file never changes. The format's version
// is the number of files applied.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate(ctx context.Context, mustExist bool) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	return s.write(ctx, "prepare its tables", func(t tx) error {
		if err := t.exec("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)"); err != nil {
			return err
		}
		var version int
		if err := t.row("SELECT coalesce(max(version), 0) FROM migrations").Scan(&version); err != nil {
			return err
		}
		if version == 0 && mustExist {
			return ErrNoDatabase
		}
		if version > len(files) {
			return fmt.Errorf("a newer Stargazer wrote it (format %d; this one reads up to %d): upgrade Stargazer", version, len(files))
		}
		opened := version
		for ; version < len(files); version++ {
			statements, err := migrations.ReadFile(files[version])
			if err != nil {
				return err
			}
			if _, err := t.tx.ExecContext(ctx, s.types.Replace(string(statements))); err != nil {
				return fmt.Errorf("%s: %w", files[version], err)
			}
			if err := t.exec("INSERT INTO migrations (version) VALUES ($1)", version+1); err != nil {
				return err
			}
		}
		if opened > 0 && opened < rulesSince {
			if err := t.applyTodaysRules(); err != nil {
				return fmt.Errorf("apply today's rules to what is stored: %w", err)
			}
		}
		return t.exec("UPDATE state SET origin = $1 WHERE origin = 0", rand.Int64()|1)
	})
}
