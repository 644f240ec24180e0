package stargazer

import (
	"database/sql/driver"
	"fmt"
	"strconv"
)

// Count is a number that a server may have left out. The zero value is
// unknown, which is null in SQL and JSON.
type Count struct {
	N     int64
	Known bool
}

// CountOf takes a reported number. A negative one is unknown.
func CountOf(n int64) Count {
	if n < 0 {
		return Count{}
	}
	return Count{N: n, Known: true}
}

// MarshalJSON writes the number or null.
func (c Count) MarshalJSON() ([]byte, error) {
	if !c.Known {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, c.N, 10), nil
}

// Value implements driver.Valuer.
func (c Count) Value() (driver.Value, error) {
	if !c.Known {
		return nil, nil
	}
	return c.N, nil
}

// Scan implements sql.Scanner.
func (c *Count) Scan(src any) error {
	if c.N, c.Known = src.(int64); !c.Known && src != nil {
		return fmt.Errorf("a count cannot be a %T", src)
	}
	return nil
}

// Flag is a yes or no that a server may have left out.
type Flag struct {
	Yes   bool
	Known bool
}

// FlagOf takes a reported yes or no.
func FlagOf(yes bool) Flag { return Flag{Yes: yes, Known: true} }

// MarshalJSON writes true, false or null.
func (f Flag) MarshalJSON() ([]byte, error) {
	if !f.Known {
		return []byte("null"), nil
	}
	return strconv.AppendBool(nil, f.Yes), nil
}

// Value implements driver.Valuer.
func (f Flag) Value() (driver.Value, error) {
	if !f.Known {
		return nil, nil
	}
	return f.Yes, nil
}

// Scan implements sql.Scanner. SQLite gives a number, PostgreSQL a boolean.
func (f *Flag) Scan(src any) error {
	*f = Flag{Known: src != nil, Yes: src == true || src == int64(1)}
	return nil
}
