package traffic

import (
	"math/bits"
	"time"

	"example.org/stargazer/stargazer"
)

const (
	// RecentDeliveries is how many of the latest deliveries decide whether a partner is failing.
	RecentDeliveries = 10
	// A spell of failures ends after recovery successes in a row, or with one success and no failure for calmFor.
	recovery = 3
	calmFor  = time.Hour
)

// Outcomes are the latest deliveries to a host. Each is a bit that is set for a
// failure, the newest lowest, below one more bit that marks how many there are.
type Outcomes uint16

func (o Outcomes) count() int { return max(bits.Len16(uint16(o))-1, 0) }

func (o Outcomes) failures() int { return max(bits.OnesCount16(uint16(o))-1, 0) }

// with adds a delivery, and drops the oldest if there are too many.
func (o Outcomes) with(failed bool) Outcomes {
	const marker = 1 << RecentDeliveries
	if o = max(o, 1) << 1; failed {
		o |= 1
	}
	if o.count() > RecentDeliveries {
		o = o&(marker-1) | marker
	}
	return o
}

func (o Outcomes) endsWithSuccesses(n int) bool { return o.count() >= n && o&(1<<n-1) == 0 }

// Contact is how our dealings with a partner stand. Times are those at which deliveries were stored.
type Contact struct {
	Host                        stargazer.Host
	FirstSeen                   time.Time
	LastReceived, LastDelivered time.Time
	DaysHeard                   int32 // on which it sent, since FirstSeen
	Outcomes                    Outcomes
	FailingSince                time.Time // zero unless it is failing
	Troubles
}

// Troubles are a partner's present spells. Their JSON form is stored.
type Troubles struct {
	Failures Spell `json:"failures,omitzero"` // of our deliveries to it
	Refusals Spell `json:"refusals,omitzero"` // by our server, since it last accepted one
	Refusing bool  `json:"refusing,omitempty"`
	// The last spell of failures that is over. It shows whether another partner's failures were our own outage.
	PastSince time.Time `json:"past_since,omitzero"`
	PastUntil time.Time `json:"past_until,omitzero"`
}

// NoLaterThan takes back the times that lie in the future.
func (t Troubles) NoLaterThan(now time.Time) Troubles {
	t.Failures, t.Refusals = t.Failures.noLaterThan(now), t.Refusals.noLaterThan(now)
	t.PastSince, t.PastUntil = earlier(t.PastSince, now), earlier(t.PastUntil, now)
	return t
}

// After returns the contact with more traffic, of which the latest deliveries are given.
func (c Contact) After(traffic Traffic, latest Latest, now time.Time) Contact {
	if c.FirstSeen.IsZero() || now.Before(c.FirstSeen) { // Counts that waited past their day arrive with its time.
		c.FirstSeen = now
	}
	if traffic.Received.Sum() > 0 {
		if stargazer.DayOf(now) > stargazer.DayOf(c.LastReceived) {
			c.DaysHeard++
		}
		c.LastReceived = stargazer.Later(c.LastReceived, now)
	}
	if traffic.Sent.Sum() > traffic.Failed.Sum() {
		c.LastDelivered = stargazer.Later(c.LastDelivered, now)
	}
	c = c.At(now)
	for _, outcome := range latest {
		switch {
		case !outcome.Inbound:
			c = c.afterSending(outcome.Failure, now.Add(-outcome.Age))
		case outcome.Failure == "":
			c.Refusals, c.Refusing, c.Failures.Alive = Spell{}, false, !c.Failures.IsZero()
		default:
			c.Refusals = c.Refusals.with(outcome.Failure, now.Add(-outcome.Age))
			c.Refusing = c.Refusing || c.Refusals.exceedsOneDelivery()
		}
	}
	return c
}

func (c Contact) afterSending(failure Failure, now time.Time) Contact {
	if c.Outcomes = c.Outcomes.with(failure != ""); failure != "" {
		c.Failures = c.Failures.with(failure, now)
		// A 404 or 410 from a server that has just sent to us is about one account.
		c.Failures.Alive = c.Failures.Alive || failure == InboxGone && now.Sub(c.LastReceived) < 24*time.Hour
	}
	// Where deliveries are rare, ten of them may take weeks.
	longUnbroken := c.LastDelivered.Before(c.Failures.Since) && c.Failures.Last.Sub(c.Failures.Since) > retriesLast
	switch mostFail := 2*c.Outcomes.failures() > c.Outcomes.count() || longUnbroken; {
	case c.Outcomes.endsWithSuccesses(recovery), !c.FailingSince.IsZero() && !longUnbroken && 3*c.Outcomes.failures() < c.Outcomes.count():
		return c.recovered()
	case mostFail && c.FailingSince.IsZero() && c.Failures.exceedsOneDelivery():
		c.FailingSince = c.Failures.Since
	}
	return c
}

// FailuresInARow counts how many of our last RecentDeliveries to it have failed since the last success.
func (c Contact) FailuresInARow() int {
	return min(bits.TrailingZeros16(^uint16(c.Outcomes)), c.Outcomes.count())
}

// LastFailed reports whether our last delivery to it failed.
func (c Contact) LastFailed() bool { return c.FailuresInARow() > 0 }

// FailedAround reports whether deliveries to it were failing at a time, or began to within the margin.
func (c Contact) FailedAround(t time.Time, margin time.Duration) bool {
	present := !c.Failures.IsZero() && c.Failures.Since.Before(t.Add(margin)) && (c.LastFailed() || !c.LastDelivered.Before(t))
	return present || c.PastSince.Before(t.Add(margin)) && !c.PastUntil.Before(t)
}

// recovered forgets the failures, so that the next one does not bring them back.
func (c Contact) recovered() Contact {
	if !c.Failures.IsZero() {
		c.PastSince, c.PastUntil = c.Failures.Since, c.LastDelivered
	}
	c.Outcomes, c.FailingSince, c.Failures = 1<<c.Outcomes.count(), time.Time{}, Spell{}
	return c
}

// At returns the contact as it stands once time has passed with no delivery.
func (c Contact) At(now time.Time) Contact {
	if !c.Failures.IsZero() && c.Outcomes.endsWithSuccesses(1) && now.Sub(c.Failures.Last) > calmFor {
		c = c.recovered()
	}
	if now.Sub(c.Refusals.Last) > WeekDays*24*time.Hour {
		c.Refusals, c.Refusing = Spell{}, false
	}
	return c
}

// Recalled judges a contact that was stored before spells were, given the failures since it began to fail.
func (c Contact) Recalled(failures stargazer.Counts[Failure], last time.Time) Contact {
	c.Failures = Spell{Since: c.FailingSince, Last: stargazer.Later(c.FailingSince, last), Kinds: failures}
	if c.Outcomes.failures() <= 2 {
		c.FailingSince = time.Time{}
	}
	return c
}
