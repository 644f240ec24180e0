// Package export writes the public tables. Each table is defined once, with
// its fields' names, types and definitions, for every format.
package export

import (
	"time"

	"example.org/stargazer/stargazer"
)

// TimeFormat is RFC 3339 at the store's precision. Its width is fixed, since
// readers guess a column's format from the first rows.
const TimeFormat = "2006-01-02T15:04:05.000Z07:00"

// Type is a field's type, by its name in Frictionless Table Schema.
type Type string

// The types.
const (
	String   Type = "string"
	Integer  Type = "integer"
	Boolean  Type = "boolean"
	Datetime Type = "datetime"
)

// Cell is one value, held in the member that its field's type names. The zero
// Cell is unknown.
type Cell struct {
	Known    bool
	String   string
	Integer  int64
	Boolean  bool
	Datetime time.Time
}

// Field is a column of a table of Rows.
type Field[Row any] struct {
	Name       string
	Type       Type
	Definition string
	Cell       func(*Row) Cell
}

// Table is a flat table of Rows.
type Table[Row any] struct {
	Name   string
	Fields []Field[Row]
}

func text[Row any](name, definition string, get func(*Row) string) Field[Row] {
	return Field[Row]{name, String, definition, func(row *Row) Cell {
		value := get(row)
		return Cell{Known: value != "", String: value}
	}}
}

func count[Row any](name, definition string, get func(*Row) stargazer.Count) Field[Row] {
	return Field[Row]{name, Integer, definition, func(row *Row) Cell {
		value := get(row)
		return Cell{Known: value.Known, Integer: value.N}
	}}
}

func flag[Row any](name, definition string, get func(*Row) stargazer.Flag) Field[Row] {
	return Field[Row]{name, Boolean, definition, func(row *Row) Cell {
		value := get(row)
		return Cell{Known: value.Known, Boolean: value.Yes}
	}}
}

func instant[Row any](name, definition string, get func(*Row) time.Time) Field[Row] {
	return Field[Row]{name, Datetime, definition, func(row *Row) Cell {
		value := get(row)
		return Cell{Known: !value.IsZero(), Datetime: value.UTC()}
	}}
}
