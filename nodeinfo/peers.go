package nodeinfo

import (
	"io"
	"iter"
)

// maxPeerBytes is room for any host name, even as a URL or escaped.
const maxPeerBytes = 2048

// peer takes a string of a sensible length. Other entries are empty.
type peer string

func (p *peer) UnmarshalJSON(value []byte) error {
	if *p = ""; value[0] == '"' && len(value) <= maxPeerBytes {
		*p = peer(scalar(value))
	}
	return nil
}

// Peers reads /api/v1/instance/peers as a stream, holding one entry at a time.
// It yields the names as written and skips entries that are not text. Unless
// the list is whole, the last pair has an error: r's own, ErrNotJSON or
// ErrWrongDocument. The caller limits the size of r.
func Peers(r io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		list := newStream(r)
		if list.PeekKind() != '[' {
			if list.token(); list.err == nil {
				yield("", ErrWrongDocument)
				return
			}
		}
		for list.token(); list.before(']'); {
			var name peer
			if list.read(&name); name != "" && !yield(string(name), nil) {
				return
			}
		}
		if list.token(); list.err != nil {
			yield("", list.failure())
		}
	}
}
