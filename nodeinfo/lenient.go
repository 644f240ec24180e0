package nodeinfo

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"unicode"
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
	// maxItems bounds the lists of links, languages and protocols.
	maxItems = 64
	// maxWordBytes is room for any language tag or protocol name.
	maxWordBytes = 64
	// maxCount is the largest number that every JSON reader holds exactly.
	maxCount = 1<<53 - 1
)

// scalar spells out a string, a number or a boolean. Other values are empty.
func scalar(value []byte) string {
	switch value[0] {
	case '{', '[', 'n':
		return ""
	case '"':
		var s string
		_ = json.Unmarshal(value, &s) // the decoder has checked it
		if space := strings.LastIndexFunc(s, unicode.IsSpace); len(value) >= maxTextBytes && space >= 0 {
			s = s[:space] // The text was cut, and half of an address would not be recognised as one.
		}
		return strings.Clone(strings.TrimSpace(s))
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

// word is an item of a list. A long one is left out.
type word text

func (w *word) UnmarshalJSON(value []byte) error {
	if len(value) > maxWordBytes {
		return nil
	}
	return (*text)(w).UnmarshalJSON(value)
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
