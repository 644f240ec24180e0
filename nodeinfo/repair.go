package nodeinfo

import (
	"bufio"
	"io"
)

const (
	byteOrderMark = "\ufeff"
	// maxDepth is far below the depth at which the decoder refuses a whole
	// document, and far above that of any field that is read.
	maxDepth = 32
	// maxTextBytes is where a string, as written, or a run of digits is cut.
	maxTextBytes = 8 << 10
)

// repairer removes what would cost a whole document for the sake of one field: a
// byte order mark, raw line breaks in strings, and values nested too deep. It also
// shortens strings, numbers and white space, which the decoder would hold whole.
type repairer struct {
	r   io.Reader
	err error

	depth           int
	quoted, escaped bool
	hexLeft         int  // digits to come in a \u escape
	length          int  // of the present string or run of digits
	cutting         bool // the rest of the string is left out
	inSpace         bool
}

func newRepairer(r io.Reader) *repairer {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(len(byteOrderMark))
	if err != nil { // Peek hands the error over only once.
		return &repairer{r: io.MultiReader(io.LimitReader(buffered, int64(len(head))), failing{err})}
	}
	if string(head) == byteOrderMark {
		_, _ = buffered.Discard(len(head)) // cannot fail after Peek
	}
	return &repairer{r: buffered}
}

type failing struct{ err error }

func (f failing) Read([]byte) (int, error) { return 0, f.err }

func (r *repairer) Read(p []byte) (kept int, err error) {
	for kept == 0 && r.err == nil && len(p) > 0 {
		var n int
		n, r.err = r.r.Read(p)
		for _, c := range p[:n] {
			var keep bool
			if r.quoted {
				c, keep = r.inString(c)
			} else {
				c, keep = r.outside(c)
			}
			if keep && r.depth <= maxDepth {
				p[kept] = c
				kept++
			}
		}
	}
	return kept, r.err
}

func (r *repairer) inString(c byte) (_ byte, keep bool) {
	r.length++
	switch {
	case r.escaped:
		if r.escaped = false; c == 'u' {
			r.hexLeft = 4
		}
		return c, !r.cutting
	case c == '"':
		r.quoted, r.cutting, r.length, r.hexLeft = false, false, 0, 0
		return c, true
	case r.hexLeft > 0:
		r.hexLeft--
	case r.length > maxTextBytes:
		r.cutting = true
	}
	r.escaped = c == '\\'
	return max(c, ' '), !r.cutting
}

func (r *repairer) outside(c byte) (_ byte, keep bool) {
	wasInSpace := r.inSpace
	r.inSpace = c == ' ' || c == '\t' || c == '\r' || c == '\n'
	if '0' <= c && c <= '9' {
		r.length++
		return c, r.length <= maxTextBytes
	}
	r.length = 0
	switch c {
	case '"':
		r.quoted = true
	case '[', '{':
		r.depth++
	case ']', '}':
		if r.depth--; r.depth == maxDepth {
			c = '0' // stands in for the value left out
		}
	}
	return c, !wasInSpace || !r.inSpace
}
