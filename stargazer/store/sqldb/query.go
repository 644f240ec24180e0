package sqldb

import (
	"context"
	"database/sql"
	"slices"
	"strconv"
	"strings"
)

// Conn runs the statements of one call, in a transaction or outside.
type Conn struct {
	Ctx    context.Context
	pool   *pool
	Engine *Engine
	tx     *sql.Tx // or nil
	// statements, if not nil, keeps those of a transaction that may repeat one many times.
	statements map[string]*sql.Stmt
}

type runner interface {
	ExecContext(context.Context, string, ...any) (sql.Result, error)
	QueryContext(context.Context, string, ...any) (*sql.Rows, error)
	QueryRowContext(context.Context, string, ...any) *sql.Row
}

// prepared returns the query's statement if there is one, else what can run it.
func (c Conn) prepared(query string) (*sql.Stmt, runner) {
	if c.tx == nil {
		return c.pool.statement(query), c.pool
	}
	statement := c.statements[query]
	if statement != nil || !c.pool.sqlite {
		return statement, c.tx
	}
	if shared := c.pool.statement(query); shared != nil {
		statement = c.tx.StmtContext(c.Ctx, shared)
	} else if c.statements != nil {
		statement, _ = c.tx.PrepareContext(c.Ctx, query) // Running it unprepared gives the error.
	}
	if c.statements != nil {
		c.statements[query] = statement
	}
	return statement, c.tx
}

func (c Conn) result(query string, args ...any) (sql.Result, error) {
	statement, db := c.prepared(query)
	if statement != nil {
		return statement.ExecContext(c.Ctx, args...)
	}
	return db.ExecContext(c.Ctx, query, args...)
}

// Rows runs a query.
func (c Conn) Rows(query string, args ...any) (*sql.Rows, error) {
	statement, db := c.prepared(query)
	if statement != nil {
		return statement.QueryContext(c.Ctx, args...)
	}
	return db.QueryContext(c.Ctx, query, args...)
}

// Row runs a query for one row.
func (c Conn) Row(query string, args ...any) *sql.Row {
	statement, db := c.prepared(query)
	if statement != nil {
		return statement.QueryRowContext(c.Ctx, args...)
	}
	return db.QueryRowContext(c.Ctx, query, args...)
}

// Exec runs a statement.
func (c Conn) Exec(query string, args ...any) error {
	_, err := c.result(query, args...)
	return err
}

// Change is Exec that returns the number of rows changed.
func (c Conn) Change(query string, args ...any) (int64, error) {
	result, err := c.result(query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// ExecAll runs statements that take the same arguments.
func (c Conn) ExecAll(queries []string, args ...any) error {
	for _, query := range queries {
		if err := c.Exec(query, args...); err != nil {
			return err
		}
	}
	return nil
}

// Each scans every row into fields, and calls found after each.
func (c Conn) Each(fields []any, found func() error, query string, args ...any) error {
	rows, err := c.Rows(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := found(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// placeholders returns "($1, $2), ($3, $4)" for two rows of two.
func placeholders(rows, columns int) string {
	var b strings.Builder
	for i := range rows * columns {
		switch {
		case i == 0:
			b.WriteString("($")
		case i%columns == 0:
			b.WriteString("), ($")
		default:
			b.WriteString(", $")
		}
		b.WriteString(strconv.Itoa(i + 1))
	}
	return b.String() + ")"
}

// Upsert returns a statement that writes one row, given in the order of key
// and then columns.
func Upsert(table, key, columns string) string {
	all := key + ", " + columns
	return "INSERT INTO " + table + " (" + all + ") VALUES " + placeholders(1, strings.Count(all, ",")+1) + Replacing(key, columns)
}

// Replacing returns the clause that lets an insert overwrite those columns of a row with the same key.
func Replacing(key, columns string) string {
	names := strings.Split(columns, ", ")
	for i, name := range names {
		names[i] = name + " = excluded." + name
	}
	return " ON CONFLICT (" + key + ") DO UPDATE SET " + strings.Join(names, ", ")
}

// ValuesPerStatement bounds the kinds of statement that must be kept prepared. More gain little.
const ValuesPerStatement = 120

// InsertAll writes rows, given as one run of values, a few statements in all.
func (c Conn) InsertAll(table, columns string, values []any, onConflict string) error {
	width := strings.Count(columns, ",") + 1
	for chunk := range slices.Chunk(values, ValuesPerStatement/width*width) {
		if err := c.Exec(c.Insert(table, columns, len(chunk)/width, width)+onConflict, chunk...); err != nil {
			return err
		}
	}
	return nil
}

// Insert returns a statement that inserts that many rows of that many values.
func (c Conn) Insert(table, columns string, rows, width int) string {
	into := "INTO " + table + " (" + columns + ") VALUES "
	if !c.pool.sqlite {
		return "INSERT " + into + placeholders(rows, width)
	}
	// SQLite finds numbered parameters in quadratic time. OR FAIL spares it a journal
	// for undoing the one statement, since any error ends the whole transaction.
	row := "(?" + strings.Repeat(", ?", width-1) + ")"
	return "INSERT OR FAIL " + into + row + strings.Repeat(", "+row, rows-1)
}
