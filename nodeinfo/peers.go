package nodeinfo

import (
	"bufio"
	"encoding/json"
	"errors"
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
		err := readPeers(r, func(name string) bool { return yield(name, nil) })
		if _, syntax := errors.AsType[*json.SyntaxError](err); syntax || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = ErrNotJSON
		}
		if err != nil {
			yield("", err)
		}
	}
}

func readPeers(r io.Reader, take func(string) bool) error {
	buffered := bufio.NewReader(r)
	if head, _ := buffered.Peek(len(byteOrderMark)); string(head) == byteOrderMark {
		_, _ = buffered.Discard(len(head)) // cannot fail after Peek
	}
	list := json.NewDecoder(&spaceCollapser{r: buffered})
	if start, err := list.Token(); start != json.Delim('[') {
		if _, number := errors.AsType[*json.UnmarshalTypeError](err); err == nil || number {
			return ErrWrongDocument
		}
		return err
	}
	var name peer
	for list.More() {
		if err := list.Decode(&name); err != nil {
			return err
		}
		if name != "" && !take(string(name)) {
			return nil
		}
	}
	_, err := list.Token()
	return err
}

// spaceCollapser turns each run of white space into one space. json.Decoder scans
// such a run anew after every read, which takes quadratic time.
type spaceCollapser struct {
	r       io.Reader
	inSpace bool
}

func (s *spaceCollapser) Read(p []byte) (kept int, err error) {
	for kept == 0 && err == nil {
		var n int
		n, err = s.r.Read(p)
		for _, c := range p[:n] {
			c = max(c, ' ')
			if c != ' ' || !s.inSpace {
				p[kept] = c
				kept++
			}
			s.inSpace = c == ' '
		}
	}
	return kept, err
}
