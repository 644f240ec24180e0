package export

import (
	"io"
	"strconv"
	"time"
)

// pieceSize is the most that Linux writes to a pipe whole or not at all.
const pieceSize = 4096

// lines writes a text format in pieces that each end one byte into a row. So a
// process that is killed, and can append nothing, leaves a broken last row too.
type lines struct {
	w       io.Writer
	pending []byte
	row     func([]byte, []cell) []byte
}

func (l *lines) add(cells []cell) error {
	cut := len(l.pending) + 1
	if l.pending = l.row(l.pending, cells); len(l.pending) < pieceSize {
		return nil
	}
	_, err := l.w.Write(l.pending[:cut])
	l.pending = append(l.pending[:0], l.pending[cut:]...)
	return err
}

func (l *lines) finish() error {
	_, err := l.w.Write(l.pending)
	return err
}

// appendPlain appends a known value of any type but String.
func appendPlain(line []byte, kind Type, c cell) []byte {
	switch kind {
	case Integer:
		return strconv.AppendInt(line, c.integer, 10)
	case Number:
		return strconv.AppendFloat(line, c.number, 'f', decimals, 64)
	case Boolean:
		return strconv.AppendBool(line, c.yes)
	case Date:
		return c.time.AppendFormat(line, time.DateOnly)
	default:
		return c.time.AppendFormat(line, TimeFormat)
	}
}
