package exchange

import (
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/traffic"
)

// batch builds one day's tally, within the limits on a day's hosts and digests.
type batch struct {
	traffic.Tally
	seen   map[accountOnHost]bool
	isOwn  func(stargazer.Host) bool
	sealed bool // nothing more may be added
}

type accountOnHost struct {
	host   stargazer.Host
	digest traffic.Digest
}

func newBatch(key *dayKey, id int64, isOwn func(stargazer.Host) bool) *batch {
	return &batch{isOwn: isOwn, seen: map[accountOnHost]bool{}, Tally: traffic.Tally{
		Day: key.day, ID: id, KeyTag: key.tag,
		Traffic: map[stargazer.Host]*traffic.Traffic{}, Digests: map[stargazer.Host][]traffic.Digest{},
		Latest: map[stargazer.Host]traffic.Latest{}, Refused: map[stargazer.Host]stargazer.Counts[traffic.Failure]{},
	}}
}

func (b *batch) add(key *dayKey, e Event) {
	if b.isOwn(e.Host) { // snac delivers to itself.
		return
	}
	accepted := traffic.Accepted(e.Status)
	if !e.Outbound && !accepted {
		b.refuse(e)
		return
	}
	if b.Traffic[e.Host] == nil && len(b.Traffic) >= traffic.HostsPerDay {
		e.Host, b.Capped = traffic.Others, true
	}
	b.noteOutcome(e)
	exchanged := b.Traffic[e.Host]
	if exchanged == nil {
		exchanged = &traffic.Traffic{}
		b.Traffic[e.Host] = exchanged
	}
	if e.Outbound {
		exchanged.Sent.Add(e.Type, 1)
		if !accepted {
			exchanged.Failed.Add(traffic.FailureOf(e.Status), 1)
		}
		if e.DurationMS.Known {
			exchanged.Timed++
			exchanged.DurationMS += e.DurationMS.N
		}
		return
	}
	exchanged.Received.Add(e.Type, 1)
	if b.MissedAccounts = b.MissedAccounts || e.Unread; e.Actor == "" {
		return
	}
	switch account := (accountOnHost{e.Host, key.digest(e.Actor)}); {
	case b.seen[account]:
	case len(b.seen) < traffic.DigestsPerDay:
		b.seen[account], b.Digests[e.Host] = true, append(b.Digests[e.Host], account.digest)
	default:
		b.Capped = true
	}
}

// refuse counts a delivery that our own server did not accept. Its bound does not
// mark the day as capped, since that mark is public.
func (b *batch) refuse(e Event) {
	if b.Refused[e.Host] == nil && len(b.Refused) >= traffic.RefusedHostsPerTally {
		e.Host = traffic.Others
	}
	b.noteOutcome(e)
	counts := b.Refused[e.Host]
	counts.Add(traffic.FailureOf(e.Status), 1)
	b.Refused[e.Host] = counts
}

func (b *batch) noteOutcome(e Event) {
	outcome := traffic.Outcome{Host: e.Host, Inbound: !e.Outbound, Age: e.Age}
	if !traffic.Accepted(e.Status) {
		outcome.Failure = traffic.FailureOf(e.Status)
	}
	if b.Latest[e.Host] = b.Latest[e.Host].With(outcome); outcome.Inbound {
		b.Inbound = b.Inbound.With(outcome)
	}
}
