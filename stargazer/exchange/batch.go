package exchange

import (
	"example.org/stargazer/stargazer"
)

// batch builds one day's tally, within the limits on a day's hosts and digests.
type batch struct {
	stargazer.Tally
	seen   map[accountOnHost]bool
	sealed bool // nothing more may be added
}

type accountOnHost struct {
	host   stargazer.Host
	digest stargazer.Digest
}

func newBatch(key *dayKey, id int64) *batch {
	return &batch{seen: map[accountOnHost]bool{}, Tally: stargazer.Tally{
		Day: key.day, ID: id, KeyTag: key.tag,
		Traffic: map[stargazer.Host]*stargazer.Traffic{}, Digests: map[stargazer.Host][]stargazer.Digest{},
		Outcomes: map[stargazer.Host]stargazer.Outcomes{}, Refused: map[stargazer.Host]stargazer.Counts[stargazer.Failure]{},
	}}
}

func (b *batch) add(key *dayKey, e Event) {
	accepted := stargazer.Accepted(e.Status)
	if !e.Outbound && !accepted {
		b.refuse(e)
		return
	}
	if b.Traffic[e.Host] == nil && len(b.Traffic) >= stargazer.HostsPerDay {
		e.Host, b.Capped = stargazer.Others, true
	}
	traffic := b.Traffic[e.Host]
	if traffic == nil {
		traffic = &stargazer.Traffic{}
		b.Traffic[e.Host] = traffic
	}
	if e.Outbound {
		traffic.Sent.Add(e.Type, 1)
		b.Outcomes[e.Host] = b.Outcomes[e.Host].With(!accepted)
		if !accepted {
			traffic.Failed.Add(stargazer.FailureOf(e.Status), 1)
		}
		if e.DurationMS.Known {
			traffic.Timed++
			traffic.DurationMS += e.DurationMS.N
		}
		return
	}
	traffic.Received.Add(e.Type, 1)
	if b.MissedAccounts = b.MissedAccounts || e.Unread; e.Actor == "" {
		return
	}
	switch account := (accountOnHost{e.Host, key.digest(e.Actor)}); {
	case b.seen[account]:
	case len(b.seen) < stargazer.DigestsPerDay:
		b.seen[account], b.Digests[e.Host] = true, append(b.Digests[e.Host], account.digest)
	default:
		b.Capped = true
	}
}

// refuse counts a delivery that our own server did not accept. Its bound does not
// mark the day as capped, since that mark is public.
func (b *batch) refuse(e Event) {
	if b.Refused[e.Host] == nil && len(b.Refused) >= stargazer.RefusedHostsPerTally {
		e.Host = stargazer.Others
	}
	counts := b.Refused[e.Host]
	counts.Add(stargazer.FailureOf(e.Status), 1)
	b.Refused[e.Host] = counts
}
