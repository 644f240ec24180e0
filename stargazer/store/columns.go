package store

import (
	"database/sql/driver"
	"encoding/json"
	"time"
)

// list returns every row as a T, scanned into the fields that fields names.
func list[T any](c conn, fields func(*T) []any, query string, args ...any) ([]T, error) {
	var item T
	var all []T
	err := c.Each(fields(&item), func() error { all = append(all, item); return nil }, query, args...)
	return all, err
}

// whole is the fields of a row with one column.
func whole[T any](value *T) []any { return []any{value} }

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
