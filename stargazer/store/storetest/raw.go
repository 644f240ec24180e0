package storetest

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"testing"

	"example.org/stargazer/stargazer/store"
)

// Engine returns the cluster's one database as an engine.
func (c *Cluster) Engine() Engine {
	return Engine{"postgres", func(testing.TB) store.Config { return store.Config{URL: c.URL} }}
}

// Raw opens the database behind the store's back. The caller closes it.
func (db *DB) Raw() *sql.DB {
	db.t.Helper()
	driver, source := "pgx", db.Config.URL
	if source == "" {
		driver, source = "sqlite", filepath.Join(db.Config.Dir, store.FileName)+"?_pragma=busy_timeout(60000)"
	}
	raw, err := sql.Open(driver, source)
	db.Must(err)
	return raw
}

// Exec runs a statement behind the store's back.
func (db *DB) Exec(query string, args ...any) {
	db.t.Helper()
	raw := db.Raw()
	defer raw.Close()
	_, err := raw.Exec(query, args...)
	db.Must(err)
}

// Dump returns every row of every table, a line each, as "table: value value …".
// Both engines give the same lines for the same data, in any order.
func (db *DB) Dump() []byte {
	db.t.Helper()
	raw := db.Raw()
	defer raw.Close()
	tables := "SELECT name FROM sqlite_master WHERE type = 'table'"
	if db.Config.URL != "" {
		tables = "SELECT CAST(tablename AS TEXT) FROM pg_tables WHERE schemaname = current_schema()"
	}
	dump := []byte("\n")
	for _, table := range db.rows(raw, tables) {
		for _, row := range db.rows(raw, "SELECT * FROM "+table[0]) {
			dump = append(dump, table[0]+":"...)
			for _, value := range row {
				dump = append(append(dump, ' '), value...)
			}
			dump = append(dump, '\n')
		}
	}
	return dump
}

func (db *DB) rows(raw *sql.DB, query string) (all [][]string) {
	db.t.Helper()
	rows, err := raw.Query(query)
	db.Must(err)
	defer rows.Close()
	columns, err := rows.Columns()
	db.Must(err)
	for rows.Next() {
		fields := make([]any, len(columns))
		for i := range fields {
			fields[i] = new(any)
		}
		db.Must(rows.Scan(fields...))
		row := make([]string, len(fields))
		for i, field := range fields {
			switch value := (*field.(*any)).(type) {
			case []byte:
				row[i] = fmt.Sprintf("%x", value)
			case bool:
				row[i] = map[bool]string{false: "0", true: "1"}[value]
			default:
				row[i] = fmt.Sprint(value)
			}
		}
		all = append(all, row)
	}
	db.Must(rows.Err())
	return all
}
