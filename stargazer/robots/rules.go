package robots

import (
	"cmp"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/temoto/robotstxt"
)

const (
	// anchor goes before both pattern and path, because the library lets a
	// wildcard pattern match anywhere. No canonical path holds it.
	anchor = "/\x01"
	// maxCompiled bounds the patterns compiled for one path. No honest file
	// comes near it; past it, the path counts as barred.
	maxCompiled = 64
)

type rule struct {
	pattern string // canonical
	length  int    // ranks the rule
	allow   bool
	group   int // the number of the group that it stands in
}

type rules []rule

func newRule(written string, allow bool, group int) rule {
	body, toEnd := strings.CutSuffix(written, "$")
	pattern := canonical(body, "$")
	if toEnd {
		pattern += "$"
	}
	length := len(pattern)
	if pattern[0] != '/' && pattern[0] != '*' {
		pattern = "/" + pattern
	}
	for strings.Contains(pattern, "**") {
		pattern = strings.ReplaceAll(pattern, "**", "*")
	}
	return rule{pattern, length, allow, group}
}

// sorted orders the rules by length, longest first. Rules of one length come
// group by group, and within a group Allow comes first. The library would rank
// them by the length of its regular expressions.
func (r rules) sorted() rules {
	slices.SortFunc(r, func(a, b rule) int {
		switch {
		case a.length != b.length || a.group != b.group:
			return cmp.Or(b.length-a.length, a.group-b.group)
		case a.allow == b.allow:
			return strings.Compare(a.pattern, b.pattern)
		case a.allow:
			return -1
		}
		return 1
	})
	return slices.Compact(r)
}

// allow lets the longest rule that matches decide. Within a group a tie goes to
// Allow, as in RFC 9309. Between groups it goes to Disallow, since a CDN may put
// a group of its own that allows everything above the operator's file.
func (r rules) allow(path string) bool {
	path = canonical(path, "*$")
	var allowedBy rule
	compiled := 0
	for _, rule := range r {
		if rule.length < allowedBy.length {
			break
		}
		if allowedBy.allow && rule.group == allowedBy.group || !rule.mayMatch(path) {
			continue
		}
		if compiled++; compiled > maxCompiled {
			return false
		}
		if rule.matches(path) {
			if !rule.allow {
				return false
			}
			allowedBy = rule
		}
	}
	return true
}

// mayMatch is a cheap test that every matching rule passes: the path has room
// for the pattern and holds each of its literal parts.
func (r rule) mayMatch(path string) bool {
	if len(r.pattern) > 2*len(path)+2 {
		return false
	}
	for part := range strings.SplitSeq(strings.TrimSuffix(r.pattern, "$"), "*") {
		if !strings.Contains(path, part) {
			return false
		}
	}
	return true
}

func (r rule) matches(path string) bool {
	file, err := robotstxt.FromString("User-agent: *\nDisallow: " + anchor + r.pattern + "\n")
	if err != nil {
		return !r.allow // when in doubt, stay out
	}
	return !file.TestAgent(anchor+path, "*")
}

// canonical spells a path as RFC 9309 compares it: unreserved characters bare,
// other escapes in upper case, and all but printable ASCII escaped, as are the
// characters in literal. In a query, %2F and a slash are the same.
func canonical(path, literal string) string {
	const digits = "0123456789ABCDEF"
	spelled := make([]byte, 0, len(path))
	for i, inQuery := 0, false; i < len(path); i++ {
		c := path[i]
		inQuery = inQuery || c == '?'
		escape := c <= ' ' || c > '~' || c == '#' || strings.IndexByte(literal, c) >= 0
		if c == '%' && i+2 < len(path) {
			if decoded, err := hex.DecodeString(path[i+1 : i+3]); err == nil {
				c, escape = decoded[0], !unreserved(decoded[0]) && (decoded[0] != '/' || !inQuery)
				i += 2
			}
		}
		if escape {
			spelled = append(spelled, '%', digits[c>>4], digits[c&15])
		} else {
			spelled = append(spelled, c)
		}
	}
	return string(spelled)
}

func unreserved(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte("-._~", c) >= 0
}
