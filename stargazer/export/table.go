// Package export writes the public tables. Each table is defined once, with
// its fields' names, types and definitions, for every format. Start with table.go.
package export

import (
	"context"
	"iter"
	"math"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// TimeFormat is RFC 3339 at the store's precision. Its width is fixed, since
// readers guess a column's format from the first rows.
const TimeFormat = "2006-01-02T15:04:05.000Z07:00"

// Source is the public part of the store. Exports can reach no other.
type Source interface {
	Now(context.Context) (time.Time, error)
	Revision(context.Context) (int64, error)
	StaleReadings(context.Context) (int64, error)
	Timelines(ctx context.Context, until time.Time, columns ...string) iter.Seq2[stargazer.Timeline, error]
	Visits(ctx context.Context, until time.Time) iter.Seq2[stargazer.Visit, error]
	Servers(ctx context.Context, at time.Time) iter.Seq2[stargazer.Server, error]
	Snapshots(ctx context.Context, until time.Time) iter.Seq2[stargazer.Snapshot, error]
	ExchangeDays(ctx context.Context, first, last stargazer.Day) ([]traffic.ExchangeDay, error)
	PublicExchange(context.Context, stargazer.Day) (traffic.ExchangeDay, error)
}

// Type is a field's type, by its name in Frictionless Table Schema.
type Type string

// The types.
const (
	String   Type = "string"
	Integer  Type = "integer"
	Number   Type = "number"
	Boolean  Type = "boolean"
	Date     Type = "date"
	Datetime Type = "datetime"
)

// Field is a column of a table.
type Field struct {
	Name       string `json:"name"`
	Type       Type   `json:"type"`
	Definition string `json:"description"`
}

// Table is a flat table.
type Table struct {
	Name, Definition string
	Key              []string
	Fields           []Field

	rows func(context.Context, Source, time.Time) iter.Seq2[[]cell, error]
	// state returns what the rows depend on beside the store's revision. It may be nil.
	state func(context.Context, Source, time.Time) (any, error)
}

// Tables are the tables of the edition.
func (e Edition) Tables() []Table {
	tables := []Table{Servers, Snapshots, Visits, Totals}
	if e.Exchange {
		tables = append(tables, Exchange)
	}
	return tables
}

// TableNamed looks up a table of the edition.
func (e Edition) TableNamed(name string) (Table, bool) {
	tables := e.Tables()
	if i := slices.IndexFunc(tables, func(t Table) bool { return t.Name == name }); i >= 0 {
		return tables[i], true
	}
	return Table{}, false
}

// cell is one value, held in the member that suits its field's type. The zero
// cell is unknown.
type cell struct {
	known   bool
	text    string
	integer int64
	number  float64
	yes     bool
	time    time.Time
}

// column is a field with the way to read it from a Row.
type column[Row any] struct {
	Field
	read func(*Row) cell
}

// withRows completes a table. Its rows share one slice of cells.
func withRows[Row any](t Table, rows func(Source, context.Context, time.Time) iter.Seq2[Row, error], columns []column[Row]) Table {
	for _, c := range columns {
		t.Fields = append(t.Fields, c.Field)
	}
	t.rows = func(ctx context.Context, source Source, at time.Time) iter.Seq2[[]cell, error] {
		return func(yield func([]cell, error) bool) {
			cells := make([]cell, len(columns))
			var row Row
			var err error
			for row, err = range rows(source, ctx, at) {
				for i := 0; i < len(columns) && err == nil; i++ {
					cells[i] = columns[i].read(&row)
				}
				if !yield(cells, err) {
					return
				}
			}
		}
	}
	return t
}

func text[Row any](name, definition string, get func(*Row) string) column[Row] {
	return column[Row]{Field{name, String, definition}, func(row *Row) cell {
		value := get(row)
		return cell{known: value != "", text: value}
	}}
}

func count[Row any](name, definition string, get func(*Row) stargazer.Count) column[Row] {
	return column[Row]{Field{name, Integer, definition}, func(row *Row) cell {
		value := get(row)
		return cell{known: value.Known, integer: value.N}
	}}
}

// decimals is how many a Number has in every format. Rounding hides the last bits,
// which differ between processors, and a fixed point lets readers guess the type.
const decimals = 8

func number[Row any](name, definition string, get func(*Row) (value float64, known bool)) column[Row] {
	scale := math.Pow10(decimals)
	return column[Row]{Field{name, Number, definition}, func(row *Row) cell {
		value, known := get(row)
		return cell{known: known, number: math.Round(value*scale) / scale}
	}}
}

func flag[Row any](name, definition string, get func(*Row) stargazer.Flag) column[Row] {
	return column[Row]{Field{name, Boolean, definition}, func(row *Row) cell {
		value := get(row)
		return cell{known: value.Known, yes: value.Yes}
	}}
}

func date[Row any](name, definition string, get func(*Row) stargazer.Day) column[Row] {
	return column[Row]{Field{name, Date, definition}, func(row *Row) cell {
		return cell{known: true, time: get(row).Start()}
	}}
}

func instant[Row any](name, definition string, get func(*Row) time.Time) column[Row] {
	return column[Row]{Field{name, Datetime, definition}, func(row *Row) cell {
		value := get(row)
		return cell{known: !value.IsZero(), time: value.UTC()}
	}}
}
