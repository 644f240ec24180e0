package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// copiedTables are all but digests, which no copy may hold, migrations, clock, which
// tells of the place where a database runs, and split_jobs, which last for minutes.
var copiedTables = []string{
	"state", "names", "sources", "hints", "surveys", "partners", "notices", "hosts", "servers", "snapshots", "visits", "growth", "exchange_days", "exchange", "tallies",
	"leaps", "packed_history",
}

// Backup writes the database, as it stands at one moment, to a SQLite file. An
// earlier backup there is replaced only once the new one is whole.
func (s *Store) Backup(ctx context.Context, file string) error {
	if err := s.mayReplace(ctx, file); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Dir(file), ".stargazer-backup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	copied, err := Open(ctx, Config{Dir: dir})
	if err != nil {
		return err
	}
	err = s.inSnapshot(ctx, func(from conn) error {
		return copied.write(ctx, "copy the database", func(to tx) error { return to.replaceAll(from) })
	})
	if err == nil { // so that it is one file, which can be read from a read-only place
		err = errors.Join(copied.readers.Close(), conn{ctx: ctx, pool: copied.writers}.exec("PRAGMA journal_mode = DELETE"))
	}
	if err := errors.Join(err, copied.Close(), os.Chmod(copied.file, 0o600)); err != nil {
		return err
	}
	return os.Rename(copied.file, file)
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

// inSnapshot gives work a view that others' writes do not change.
func (s *Store) inSnapshot(ctx context.Context, work func(conn) error) error {
	options := &sql.TxOptions{ReadOnly: true}
	if s.file == "" {
		options.Isolation = sql.LevelRepeatableRead
	}
	view := s.read(ctx)
	var err error
	if view.tx, err = view.pool.BeginTx(ctx, options); err != nil {
		return err
	}
	defer func() { _ = view.tx.Rollback() }()
	return work(view)
}

// replaceAll makes this database a copy of another. What the other's digests
// prove so far is kept as a lower bound.
func (t tx) replaceAll(from conn) error {
	if err := t.exec("DELETE FROM digests"); err != nil {
		return err
	}
	for _, table := range copiedTables {
		if err := t.replaceTable(from, table); err != nil {
			return fmt.Errorf("table %s: %w", table, err)
		}
	}
	open, err := from.dayRows("NOT closed AND digests > 0")
	if err != nil {
		return err
	}
	for _, day := range open {
		rows, err := from.countAccounts(&day, trafficRow.Public)
		if err != nil {
			return err
		}
		day.LowerBound, day.digests = true, 0
		if err := errors.Join(t.saveTraffic(rows), t.saveDay(day)); err != nil {
			return err
		}
	}
	return nil
}

func (t tx) replaceTable(from conn, table string) error {
	if err := t.exec("DELETE FROM " + table); err != nil {
		return err
	}
	rows, err := from.rows("SELECT * FROM " + table)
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
		return t.insertAll(table, strings.Join(names, ", "), values, "")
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
		if len(values) >= valuesPerStatement/len(row)*len(row) {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return errors.Join(rows.Err(), flush())
}
