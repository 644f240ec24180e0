package store

import (
	"cmp"
	"context"
	"embed"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"

	"example.org/stargazer/stargazer"
)

// Migrations only append: a released file never changes. The format's version
// is the number of files applied.
//
//go:embed migrations/*.sql
var migrations embed.FS

func (s *Store) migrate(ctx context.Context, config Config) error {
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
		if version == 0 && config.Existing {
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
		var revisit int64
		err := t.row("UPDATE state SET origin = CASE WHEN origin = 0 THEN $1 ELSE origin END RETURNING origin, revisit", rand.Int64()|1).
			Scan(&s.lotKey, number(&revisit))
		s.lotKey = cmp.Or(config.LotKey, s.lotKey)
		if s.schedule == (stargazer.Schedule{}) {
			s.schedule = stargazer.Schedule{Pace: stargazer.Promised.Pace, Revisit: cmp.Or(time.Duration(revisit)*time.Millisecond, stargazer.Promised.Revisit)}
		}
		if err == nil && opened > 0 && opened < rulesSince {
			err = failed("apply today's rules to what is stored", t.applyTodaysRules())
		}
		return err
	})
}
