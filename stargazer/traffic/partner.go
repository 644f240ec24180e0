package traffic

import (
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

const (
	// PartnerDays is how many days of a partner's traffic are looked at, today included.
	PartnerDays = 30
	// WeekDays is how many of them its figures cover.
	WeekDays = 7
	// A partner is silent if it sent on at least regularDays, and a pause as long
	// as its present one has no more than silenceChance.
	regularDays   = 5
	silenceChance = 0.003
)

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
func (t *Trend) Week() PartnerDay { return sumOf(t[PartnerDays-WeekDays:]) }

// Month sums all days.
func (t *Trend) Month() PartnerDay { return sumOf(t[:]) }

func sumOf(days []PartnerDay) (sum PartnerDay) {
	for _, day := range days {
		sum.Add(day)
	}
	return sum
}

// Partner is a server that our own has lately exchanged with.
type Partner struct {
	Contact
	Trend      Trend
	OtherNames []stargazer.Host // under which it was counted too
}

// PartnerState is how a partner stands.
type PartnerState string

// The states, worst first.
const (
	FailingPartner PartnerState = "failing" // most recent deliveries to it fail
	RefusedPartner PartnerState = "refused" // our own server refuses all that it sends
	SilentPartner  PartnerState = "silent"  // it used to send regularly, and has stopped
	NewPartner     PartnerState = "new"     // it was first seen this week
	OKPartner      PartnerState = "ok"
)

// State judges a partner beside the traffic of all partners together.
func (p *Partner) State(all *Trend, now time.Time) PartnerState {
	switch {
	case !p.FailingSince.IsZero():
		return FailingPartner
	case p.Refusing:
		return RefusedPartner
	case p.silent(all):
		return SilentPartner
	case stargazer.DayOf(p.FirstSeen) > stargazer.DayOf(now).Plus(-WeekDays):
		return NewPartner
	}
	return OKPartner
}

// Trouble returns since when the partner has been in a state, and the commonest kind of failure behind it. Either may be zero.
func (p *Partner) Trouble(state PartnerState) (since time.Time, cause Failure) {
	switch state {
	case FailingPartner:
		return p.FailingSince, Commonest(p.Failures.Kinds)
	case RefusedPartner:
		return p.Refusals.Since, Commonest(p.Refusals.Kinds)
	case SilentPartner:
		return p.LastReceived, ""
	}
	return since, ""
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
	return active >= regularDays && chance <= silenceChance && p.Refusals.IsZero()
}

// Partners is all that is known of our partners at one moment.
type Partners struct {
	At    time.Time
	List  []Partner // by host
	All   Trend     // of all traffic, named or not
	Inbox Inbox
}

// AsOf returns the partners as they stand at a later time with no further delivery.
func (ps Partners) AsOf(now time.Time) *Partners {
	ps.At, ps.List = stargazer.Later(ps.At, now), slices.Clone(ps.List)
	for i := range ps.List {
		ps.List[i].Contact = ps.List[i].At(ps.At)
	}
	return &ps
}

// Deliveries is all that was received and sent.
func (t *Trend) Deliveries() (sum int64) {
	for _, day := range t {
		sum += int64(day.Received) + int64(day.Sent)
	}
	return sum
}
