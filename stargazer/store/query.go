package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"
)

// conn runs the statements of one call, in a transaction or outside.
type conn struct {
	ctx    context.Context
	pool   *pool
	engine *engine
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
func (c conn) prepared(query string) (*sql.Stmt, runner) {
	if c.tx == nil {
		return c.pool.statement(query), c.pool
	}
	statement := c.statements[query]
	if statement != nil || !c.pool.sqlite {
		return statement, c.tx
	}
	if shared := c.pool.statement(query); shared != nil {
		statement = c.tx.StmtContext(c.ctx, shared)
	} else if c.statements != nil {
		statement, _ = c.tx.PrepareContext(c.ctx, query) // Running it unprepared gives the error.
	}
	if c.statements != nil {
		c.statements[query] = statement
	}
	return statement, c.tx
}

func (c conn) result(query string, args ...any) (sql.Result, error) {
	statement, db := c.prepared(query)
	if statement != nil {
		return statement.ExecContext(c.ctx, args...)
	}
	return db.ExecContext(c.ctx, query, args...)
}

func (c conn) rows(query string, args ...any) (*sql.Rows, error) {
	statement, db := c.prepared(query)
	if statement != nil {
		return statement.QueryContext(c.ctx, args...)
	}
	return db.QueryContext(c.ctx, query, args...)
}

func (c conn) row(query string, args ...any) *sql.Row {
	statement, db := c.prepared(query)
	if statement != nil {
		return statement.QueryRowContext(c.ctx, args...)
	}
	return db.QueryRowContext(c.ctx, query, args...)
}

func (c conn) exec(query string, args ...any) error {
	_, err := c.result(query, args...)
	return err
}

// change is exec that returns the number of rows changed.
func (c conn) change(query string, args ...any) (int64, error) {
	result, err := c.result(query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// execAll runs statements that take the same arguments.
func (c conn) execAll(queries []string, args ...any) error {
	for _, query := range queries {
		if err := c.exec(query, args...); err != nil {
			return err
		}
	}
	return nil
}

// each scans every row into fields, and calls found after each.
func (c conn) each(fields []any, found func() error, query string, args ...any) error {
	rows, err := c.rows(query, args...)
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

// list returns every row as a T, scanned into the fields that fields names.
func list[T any](c conn, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var item T
	var all []T
	err := c.each(fields(&item), func() error { all = append(all, item); return nil }, query, args...)
	return all, err
}

// whole is the fields of a row with one column.
func whole[T any](value *T) []any { return []any{value} }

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

// upsert returns a statement that writes one row, given in the order of key
// and then columns.
func upsert(table, key, columns string) string {
	all := key + ", " + columns
	return "INSERT INTO " + table + " (" + all + ") VALUES " + placeholders(1, strings.Count(all, ",")+1) + replacing(key, columns)
}

func replacing(key, columns string) string {
	names := strings.Split(columns, ", ")
	for i, name := range names {
		names[i] = name + " = excluded." + name
	}
	return " ON CONFLICT (" + key + ") DO UPDATE SET " + strings.Join(names, ", ")
}

// valuesPerStatement bounds the kinds of statement that must be kept prepared. More gain little.
const valuesPerStatement = 120

// insertAll writes rows, given as one run of values, a few statements in all.
func (c conn) insertAll(table, columns string, values []any, onConflict string) error {
	width := strings.Count(columns, ",") + 1
	for chunk := range slices.Chunk(values, valuesPerStatement/width*width) {
		if err := c.exec(c.insert(table, columns, len(chunk)/width, width)+onConflict, chunk...); err != nil {
			return err
		}
	}
	return nil
}

func (c conn) insert(table, columns string, rows, width int) string {
	into := "INTO " + table + " (" + columns + ") VALUES "
	if !c.pool.sqlite {
		return "INSERT " + into + placeholders(rows, width)
	}
	// SQLite finds numbered parameters in quadratic time. OR FAIL spares it a journal
	// for undoing the one statement, since any error ends the whole transaction.
	row := "(?" + strings.Repeat(", ?", width-1) + ")"
	return "INSERT OR FAIL " + into + row + strings.Repeat(", "+row, rows-1)
}

// The types below bind a field both ways, with NULL for its zero value.

type stamp struct{ at *time.Time }

func (s stamp) Value() (driver.Value, error) {
	if s.at.IsZero() {
		return nil, nil
	}
	return s.at.UnixMilli(), nil
}

func (s stamp) Scan(src any) error {
	*s.at = time.Time{}
	if ms, ok := src.(int64); ok {
		*s.at = time.UnixMilli(ms).UTC()
	}
	return nil
}

type textField[T ~string] struct{ text *T }

func text[T ~string](field *T) textField[T] { return textField[T]{field} }

func (f textField[T]) Value() (driver.Value, error) {
	if *f.text == "" {
		return nil, nil
	}
	return string(*f.text), nil
}

func (f textField[T]) Scan(src any) error {
	value, _ := src.(string)
	*f.text = T(value)
	return nil
}

type numberField[T ~int | ~int64 | ~uint32] struct{ number *T }

func number[T ~int | ~int64 | ~uint32](field *T) numberField[T] { return numberField[T]{field} }

func (f numberField[T]) Value() (driver.Value, error) {
	if *f.number == 0 {
		return nil, nil
	}
	return int64(*f.number), nil
}

func (f numberField[T]) Scan(src any) error {
	value, _ := src.(int64)
	*f.number = T(value)
	return nil
}

type jsonField[T any] struct{ value *T }

func asJSON[T any](field *T) jsonField[T] { return jsonField[T]{field} }

func (f jsonField[T]) Value() (driver.Value, error) {
	encoded, err := json.Marshal(f.value)
	return string(encoded), err
}

func (f jsonField[T]) Scan(src any) error {
	*f.value = *new(T)
	if encoded, ok := src.(string); ok {
		return json.Unmarshal([]byte(encoded), f.value)
	}
	return nil
}
