package nodeinfo

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"strings"
)

// Count is a number that a document may have left out.
type Count struct {
	N     int64
	Known bool
}

// Flag is a yes or no that a document may have left out.
type Flag struct {
	Yes   bool
	Known bool
}

const (
	byteOrderMark = "\ufeff"
	// maxDepth is far below the depth at which encoding/json refuses a whole
	// document, and far above that of any field that is read.
	maxDepth = 32
	// maxItems bounds the lists of links, languages and protocols.
	maxItems = 64
	// maxCount is the largest number that every JSON reader holds exactly.
	maxCount = 1<<53 - 1
)

// decode fills doc, leaving fields of the wrong type empty.
func decode(data []byte, doc any) error {
	err := json.Unmarshal(repair(data), doc)
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !odd {
		return ErrNotJSON
	}
	return nil
}

// repair removes what would cost a whole document for the sake of one field: a
// byte order mark, raw line breaks in strings, and values nested too deep.
func repair(data []byte) []byte {
	repaired := make([]byte, 0, len(data))
	var depth int
	var quoted, escaped bool
	for _, c := range bytes.TrimPrefix(data, []byte(byteOrderMark)) {
		switch {
		case escaped:
			escaped = false
		case c == '"':
			quoted = !quoted
		case quoted:
			escaped = c == '\\'
			c = max(c, ' ')
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			if depth--; depth == maxDepth {
				c = '0' // stands in for the value left out
			}
		}
		if depth <= maxDepth {
			repaired = append(repaired, c)
		}
	}
	return repaired
}

// scalar spells out a string, a number or a boolean. Other values are empty.
func scalar(value []byte) string {
	switch value[0] {
	case '{', '[', 'n':
		return ""
	case '"':
		var s string
		_ = json.Unmarshal(value, &s) // the decoder has checked it
		return strings.TrimSpace(s)
	}
	return string(value)
}

// text takes a string or a number, as in "version": 2.1.
type text string

func (t *text) UnmarshalJSON(value []byte) error {
	if value[0] != 't' && value[0] != 'f' {
		*t = text(scalar(value))
	}
	return nil
}

// UnmarshalJSON takes a whole number that is not negative, quoted or not.
func (c *Count) UnmarshalJSON(value []byte) error {
	n, err := strconv.ParseFloat(scalar(value), 64)
	if err == nil && n >= 0 && n <= maxCount && n == math.Trunc(n) {
		*c = Count{N: int64(n), Known: true}
	}
	return nil
}

// UnmarshalJSON takes true, false, 1 and 0, quoted or not.
func (f *Flag) UnmarshalJSON(value []byte) error {
	if yes, err := strconv.ParseBool(scalar(value)); err == nil {
		*f = Flag{Yes: yes, Known: true}
	}
	return nil
}
