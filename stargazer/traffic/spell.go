package traffic

import (
	"maps"
	"math/bits"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// Outcome is how one delivery ended.
type Outcome struct {
	Host    stargazer.Host
	Inbound bool
	Failure Failure       // empty for a success
	Age     time.Duration // how long its report waited, which must not make retries look like a burst
}

// Latest is the last deliveries of a tally, oldest first.
type Latest []Outcome

// mostLatest is more deliveries than any rule looks back on.
const mostLatest = 48

// With adds a delivery. Accepted ones that come in a long row tell nothing new, and would push the others out.
func (l Latest) With(o Outcome) Latest {
	accepted := func(o Outcome) bool { return o.Inbound && o.Failure == "" }
	if n := len(l); accepted(o) && n >= recovery && !slices.ContainsFunc(l[n-recovery:], func(o Outcome) bool { return !accepted(o) }) {
		return l
	}
	return append(l[max(len(l)+1-mostLatest, 0):], o)
}

// Spell is the failed deliveries since things last went well. Its JSON form is stored.
type Spell struct {
	Since time.Time                 `json:"since"`
	Last  time.Time                 `json:"last"`
	Kinds stargazer.Counts[Failure] `json:"kinds"`
	Alive bool                      `json:"alive,omitempty"` // the other server has sent to us meanwhile
}

// IsZero reports whether nothing has failed.
func (s Spell) IsZero() bool { return len(s.Kinds) == 0 }

func (s Spell) with(failure Failure, now time.Time) Spell {
	if s.IsZero() {
		s.Since = now
	}
	s.Last, s.Kinds = stargazer.Later(s.Last, now), maps.Clone(s.Kinds)
	s.Kinds.Add(failure, 1)
	return s
}

func (s Spell) noLaterThan(now time.Time) Spell {
	s.Since, s.Last = earlier(s.Since, now), earlier(s.Last, now)
	return s
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Commonest returns the commonest kind of failure, or none.
func Commonest(kinds stargazer.Counts[Failure]) (commonest Failure) {
	for _, kind := range Failures {
		if kinds[kind] > kinds[commonest] {
			commonest = kind
		}
	}
	return commonest
}

// Mastodon, which tries hardest, makes mostAttempts at one delivery, and is done within retriesLast.
const (
	mostAttempts = 17
	retriesLast  = 4 * 24 * time.Hour
)

// exceedsOneDelivery reports whether the failures of one kind are more than one delivery and its retries explain.
// Nothing says which attempt is a retry, but every sender at least doubles its wait between them, or waits for minutes.
func (s Spell) exceedsOneDelivery() bool {
	cause := Commonest(s.Kinds)
	failures, lasted := s.Kinds[cause], s.Last.Sub(s.Since)
	switch {
	case failures <= 2:
		return false
	case failures > mostAttempts, lasted > retriesLast:
		return true
	case s.Alive && cause != Refused: // A server that blocks us may go on sending.
		return false
	}
	return failures > 2+int64(bits.Len64(uint64(lasted/time.Second)))
}
