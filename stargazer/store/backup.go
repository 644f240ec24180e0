package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/store/sqldb"
)

// uncopiedTables are in no backup. No copy may hold digests, and the others tell
// of the place where a database runs, or last for minutes. Older formats have clock.
var uncopiedTables = []string{"migrations", "digests", "key_ages", "split_jobs", "clock"}

// Backup writes the database, as it stands at one moment and in its own format, to a
// SQLite file. An earlier backup there is replaced only once the new one is whole.
func (s *Store) Backup(ctx context.Context, file string) error {
	if err := s.mayReplace(ctx, file); err != nil {
		return err
	}
	dir, err := newScratchFolder(ctx, filepath.Dir(file), ".stargazer-backup-")
	if err != nil {
		return err
	}
	defer dir.remove()
	copied := &Store{}
	if copied.engine, err = openFolder(ctx, Config{Dir: dir.path}); err != nil {
		return err
	}
	err = s.inSnapshot(ctx, func(from conn) error {
		return copied.locked(ctx, "copy the database", func(to tx) error {
			format, err := from.StoredFormat()
			if err != nil {
				return err
			}
			if format > Format {
				return &FormatError{format}
			}
			if err := to.Migrate(migrations, 0, format); err != nil {
				return err
			}
			return to.replaceAll(from, to.conn, format)
		})
	})
	if err == nil {
		err = copied.engine.EndWriteAheadLog(ctx)
	}
	if err := errors.Join(err, copied.Close(), os.Chmod(copied.engine.File, 0o600)); err != nil {
		return err
	}
	return os.Rename(copied.engine.File, file)
}

func (s *Store) mayReplace(ctx context.Context, file string) error {
	existing, err := os.Stat(file)
	if errors.Is(err, os.ErrNotExist) || err == nil && existing.Mode().IsRegular() && existing.Size() == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	var journal string
	if existing.Mode().IsRegular() {
		err = inBackup(ctx, file, func(db *sql.DB) error { return db.QueryRowContext(ctx, "PRAGMA journal_mode").Scan(&journal) })
	}
	if err != nil || journal != "delete" { // a database in use has a write-ahead log
		return fmt.Errorf("%s exists and is not an earlier backup: choose another name", file)
	}
	return nil
}

// replaceAll makes this database a copy of another of the same format. The tables'
// names are read from whichever of the two is SQLite.
func (t tx) replaceAll(from, sqlite conn, format int) error {
	tables, err := list(sqlite, whole[string], "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
	if err != nil {
		return err
	}
	for _, table := range tables {
		ours, err := t.HasTable(table) // A plain copy of a database may have tables that its admin added.
		if err != nil {
			return err
		}
		if !ours || slices.Contains(uncopiedTables, table) {
			continue
		}
		if err := t.replaceTable(from, table); err != nil {
			return fmt.Errorf("table %s: %w", table, err)
		}
	}
	if format < firstWithExchange {
		return nil
	}
	open, err := list(from, whole[stargazer.Day], "SELECT day FROM exchange_days WHERE NOT closed AND digests > 0")
	for _, day := range open {
		if err == nil {
			err = t.keepAccounts(from, day, format)
		}
	}
	if err != nil {
		return err
	}
	return t.Exec("DELETE FROM digests")
}

// keepAccounts stores what another database's digests prove of a day, as a lower
// bound. It uses only columns that every format has.
func (t tx) keepAccounts(from conn, day stargazer.Day, format int) error {
	digests := from.digestsOf(day)
	if format < firstWithSingleDigests {
		digests.source = from.Engine.Types.Replace("{digests from runs}")
	}
	rows, err := list(from, func(r *trafficRow) []any {
		return []any{&r.Host, text(&r.Server.Status), stamp{&r.Server.FirstSeen}, &r.Server.Accounts, text(&r.Server.Suspicion)}
	}, `SELECT d.host, status, first_seen, accounts, suspicion
		FROM (SELECT DISTINCT host FROM digests WHERE day = $1) d LEFT JOIN servers s ON s.host = d.host`, day)
	var counts dayRow
	if err := cmp.Or(err, digests.count(&counts, rows, func(r trafficRow) bool { return r.Server.NamedInPublic() })); err != nil {
		return err
	}
	var key any = dayNumber(day)
	if format < firstWithDayNumbers {
		key = day
	}
	for _, row := range rows {
		if err := t.Exec("UPDATE exchange SET accounts = $3 WHERE day = $1 AND host = $2 AND accounts < $3", key, row.Host, row.Accounts); err != nil {
			return err
		}
	}
	return t.Exec(`UPDATE exchange_days SET lower_bound = TRUE, digests = 0, accounts = CASE WHEN accounts < $2 THEN $2 ELSE accounts END,
		folded_accounts = CASE WHEN folded_accounts < $3 THEN $3 ELSE folded_accounts END WHERE day = $1`, day, counts.Accounts, counts.foldedAccounts)
}

func (t tx) replaceTable(from conn, table string) error {
	if err := t.Exec("DELETE FROM " + table); err != nil {
		return err
	}
	rows, err := from.Rows("SELECT * FROM " + table)
	if err != nil {
		return err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return err
	}
	names, row, fields := make([]string, len(types)), make([]any, len(types)), make([]any, len(types))
	for i, column := range types {
		names[i], fields[i] = column.Name(), &row[i]
	}
	var values []any
	flush := func() error {
		defer func() { values = values[:0] }()
		return t.InsertAll(table, strings.Join(names, ", "), values, "")
	}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		for i, value := range row {
			if n, ok := value.(int64); ok && types[i].DatabaseTypeName() == "BOOLEAN" { // as SQLite keeps them
				value = n != 0
			}
			values = append(values, value)
		}
		if len(values) >= sqldb.ValuesPerStatement/len(row)*len(row) {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return errors.Join(rows.Err(), flush())
}
