package traffic

import (
	"math/bits"
	"time"

	"example.org/stargazer/stargazer"
)

const (
	// PartnerDays is how many days of a partner's traffic are looked at, today included.
	PartnerDays = 30
	// WeekDays is how many of them its figures cover.
	WeekDays = 7
	// RecentDeliveries is how many of the latest deliveries decide whether a partner is failing.
	RecentDeliveries = 10
	// recovery is how many successes in a row end that at once.
	recovery = 3
	// A partner is silent if it sent on at least regularDays, and a pause as long
	// as its present one has no more than silenceChance.
	regularDays   = 5
	silenceChance = 0.003
)

// Outcomes are the latest deliveries to a host. Each is a bit that is set for a
// failure, the newest lowest, below one more bit that marks how many there are.
type Outcomes uint16

func (o Outcomes) count() int { return max(bits.Len16(uint16(o))-1, 0) }

func (o Outcomes) failures() int { return max(bits.OnesCount16(uint16(o))-1, 0) }

// With adds a delivery, and drops the oldest if there are too many.
func (o Outcomes) With(failed bool) Outcomes {
	const marker = 1 << RecentDeliveries
	if o = max(o, 1) << 1; failed {
		o |= 1
	}
	if o.count() > RecentDeliveries {
		o = o&(marker-1) | marker
	}
	return o
}

// Then adds later deliveries.
func (o Outcomes) Then(later Outcomes) Outcomes {
	for i := later.count() - 1; i >= 0; i-- {
		o = o.With(later>>i&1 == 1)
	}
	return o
}

// Failing reports whether most of them failed, unless the last few succeeded.
func (o Outcomes) Failing() bool { return 2*o.failures() > o.count() && o&(1<<recovery-1) != 0 }

// Contact is how our dealings with a partner stand. Times are those at which deliveries were stored.
type Contact struct {
	Host                        stargazer.Host
	FirstSeen                   time.Time
	LastReceived, LastDelivered time.Time
	DaysHeard                   int32 // on which it sent, since FirstSeen
	Outcomes                    Outcomes
	FailingSince                time.Time // zero unless it is failing
}

// After returns the contact with more traffic, and the outcomes of what was sent in it.
func (c Contact) After(traffic Traffic, outcomes Outcomes, now time.Time) Contact {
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
	if c.Outcomes = c.Outcomes.Then(outcomes); !c.Outcomes.Failing() {
		c.FailingSince = time.Time{}
	} else if c.FailingSince.IsZero() {
		c.FailingSince = now
	}
	return c
}

// PartnerDay is the bare numbers of one day's traffic.
type PartnerDay struct{ Received, Refused, Sent, Failed, Accounts int32 }

// Add adds another day. Accounts cannot be added across days, so the larger count stays.
func (d *PartnerDay) Add(other PartnerDay) {
	*d = PartnerDay{d.Received + other.Received, d.Refused + other.Refused, d.Sent + other.Sent, d.Failed + other.Failed, max(d.Accounts, other.Accounts)}
}

// Trend is PartnerDays days of traffic, the last of which is today.
type Trend [PartnerDays]PartnerDay

// Today is the day that is still being counted.
func (t *Trend) Today() PartnerDay { return t[PartnerDays-1] }

// Week sums the last WeekDays.
func (t *Trend) Week() (sum PartnerDay) {
	for _, day := range t[PartnerDays-WeekDays:] {
		sum.Add(day)
	}
	return sum
}

// Partner is a server that our own has lately exchanged with.
type Partner struct {
	Contact
	Trend Trend
}

// PartnerState is how a partner stands.
type PartnerState string

// The states, worst first.
const (
	FailingPartner PartnerState = "failing" // most recent deliveries to it fail
	SilentPartner  PartnerState = "silent"  // it used to send regularly, and has stopped
	NewPartner     PartnerState = "new"     // it was first seen this week
	OKPartner      PartnerState = "ok"
)

// State judges a partner beside the traffic of all partners together.
func (p *Partner) State(all *Trend, now time.Time) PartnerState {
	switch {
	case !p.FailingSince.IsZero():
		return FailingPartner
	case p.silent(all):
		return SilentPartner
	case stargazer.DayOf(p.FirstSeen) > stargazer.DayOf(now).Plus(-WeekDays):
		return NewPartner
	}
	return OKPartner
}

// silent weighs the present pause against how often the partner used to skip a
// day. A day on which nobody was heard is our own outage, and today is not over.
func (p *Partner) silent(all *Trend) bool {
	var active, skipped, pause int
	for i, day := range p.Trend {
		switch {
		case day.Received > 0 && active == 0:
			active, pause = 1, 0
		case day.Received > 0:
			active, skipped, pause = active+1, skipped+pause, 0
		case all[i].Received > 0 && i < PartnerDays-1:
			pause++
		}
	}
	if active < regularDays && pause >= WeekDays && p.DaysHeard >= regularDays { // It sent regularly before these 30 days.
		active = int(p.DaysHeard)
		skipped = max(int(p.LastReceived.Sub(p.FirstSeen).Hours()/24)+1-active, 0)
	}
	chance := 1.0
	for i := range pause { // Laplace's rule of succession, day after day
		chance *= float64(skipped+1+i) / float64(active+skipped+2+i)
	}
	return active >= regularDays && chance <= silenceChance
}

// Partners is all that is known of our partners at one moment.
type Partners struct {
	At   time.Time
	List []Partner // by host
	All  Trend     // of all traffic, named or not
}

// Deliveries is all that was received and sent.
func (t *Trend) Deliveries() (sum int64) {
	for _, day := range t {
		sum += int64(day.Received) + int64(day.Sent)
	}
	return sum
}
