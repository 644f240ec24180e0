package store

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"time"

	"example.org/stargazer/stargazer"
)

// stateColumns are what a packed state holds. A migration that changes them must set state.packed to 0.
var stateColumns = columnsWhere(func(f stargazer.Field) bool { return !f.PresentOnly || f.Column == "last_visit" })

// statePacker writes and reads a run of one server's states, oldest first.
//
// Each state is the milliseconds since the one before, a bit for each column that
// differs from that one, and then those columns. A text is its length and its bytes.
// Any other value is turned into a number, and is written as that number's change.
type statePacker struct {
	server  stargazer.Server // the state to write, or the one that was read
	members []any            // of server, in the order of stateColumns
	isText  uint64           // a bit for each member

	// The state that was written or read last.
	at      int64
	numbers []int64
	texts   [][]byte
}

func newStatePacker() *statePacker {
	p := &statePacker{numbers: make([]int64, len(stateColumns)), texts: make([][]byte, len(stateColumns))}
	for i, field := range stateColumns {
		p.members = append(p.members, field.Of(&p.server))
		if _, ok := p.members[i].(*string); ok {
			p.isText |= 1 << i
		}
	}
	return p
}

func (p *statePacker) startRun() {
	p.at = 0
	clear(p.numbers)
	clear(p.texts)
}

// append adds p.server to a run, as the state from a time on, in Unix milliseconds.
func (p *statePacker) append(run []byte, at int64) []byte {
	var changed uint64
	var values []byte
	for i, member := range p.members {
		if text, ok := member.(*string); !ok {
			if n := numberOf(member, at); n != p.numbers[i] {
				changed, values, p.numbers[i] = changed|1<<i, binary.AppendVarint(values, n-p.numbers[i]), n
			}
		} else if *text != string(p.texts[i]) {
			changed, p.texts[i] = changed|1<<i, []byte(*text)
			values = append(binary.AppendVarint(values, int64(len(*text))), *text...)
		}
	}
	run, p.at = binary.AppendVarint(run, at-p.at), at
	return append(binary.AppendUvarint(run, changed), values...)
}

var errDamagedHistory = errors.New("a row of packed history is damaged")

// read sets the stateColumns of p.server to the last state in a run that began by the given time.
func (p *statePacker) read(run []byte, at int64) error {
	for p.startRun(); len(run) > 0; {
		passed, size := binary.Varint(run)
		if size <= 0 {
			return errDamagedHistory
		}
		if p.at+passed > at {
			break
		}
		p.at, run = p.at+passed, run[size:]
		changed, size := binary.Uvarint(run)
		if size <= 0 || bits.Len64(changed) > len(p.members) {
			return errDamagedHistory
		}
		for run = run[size:]; changed != 0; changed &= changed - 1 {
			n, size := binary.Varint(run)
			i := bits.TrailingZeros64(changed)
			switch {
			case size <= 0:
				return errDamagedHistory
			case p.isText&(1<<i) == 0:
				p.numbers[i], run = p.numbers[i]+n, run[size:]
			case n < 0 || n > int64(len(run)-size):
				return errDamagedHistory
			default:
				p.texts[i], run = run[size:size+int(n)], run[size+int(n):]
			}
		}
	}
	for i, member := range p.members {
		if text, ok := member.(*string); !ok {
			setNumber(member, p.numbers[i], p.at)
		} else if *text != string(p.texts[i]) { // The comparison allocates nothing, and most texts repeat.
			*text = string(p.texts[i])
		}
	}
	return nil
}

// numberOf is 0 for an unknown value. A time counts back from that of its state,
// since most are the same as that and so never change.
func numberOf(member any, at int64) int64 {
	switch m := member.(type) {
	case *stargazer.Count:
		if m.Known {
			return m.N + 1
		}
	case *stargazer.Flag:
		if m.Yes {
			return 2
		} else if m.Known {
			return 1
		}
	case *uint32:
		return int64(*m)
	case *time.Time:
		if !m.IsZero() {
			return 2*(at-m.UnixMilli()) + 1
		}
	}
	return 0
}

func setNumber(member any, n, at int64) {
	switch m := member.(type) {
	case *stargazer.Count:
		*m = stargazer.CountOf(n - 1)
	case *stargazer.Flag:
		*m = stargazer.Flag{Known: n != 0, Yes: n == 2}
	case *uint32:
		*m = uint32(n)
	case *time.Time:
		if *m = (time.Time{}); n != 0 {
			*m = time.UnixMilli(at - n>>1).UTC()
		}
	}
}
