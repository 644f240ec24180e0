package queue

import (
	"time"

	"example.org/stargazer/stargazer"
)

// Entry is a host's place in the queue of visits. Its methods are the rules
// of when a host is due. Those that return a bool say whether they changed it.
type Entry struct {
	Host     stargazer.Host
	Lot      int64 // its place in the tail's rotation; it follows from the name and is not stored
	Lane     Lane
	Due      time.Time // its turn in that lane
	Revisits int       // how many Revisits the wait until Due is made of
	Failures int       // visits in a row that did not find it up

	LastVisit time.Time // the latest claim
	OpenSlot  int64     // that claim's number, until its outcome is recorded
	MissedAt  time.Time // that claim, if the host was never described
	NotBefore time.Time // the end of its Retry-After

	// A host can also wait as a partner, or on request, beside its own lane.
	PartnerUntil, PartnerDue, RequestedDue time.Time

	Forgotten     bool
	ForgottenWith stargazer.Host   // the name whose removal took it along, if one did
	OptOutBefore  stargazer.OptOut // how it had opted out before it was forgotten
	OptOutInDoubt bool             // an upgrade found that we may have misread its opt-out
	Memory        stargazer.Memory
	PointsTo      stargazer.Host // where its documents lead
}

// AtOnce is a due time that has always passed.
var AtOnce = time.UnixMilli(0).UTC()

// Earliest is when the host's week, and any Retry-After, is over.
func (e Entry) Earliest(s stargazer.Schedule) time.Time {
	switch {
	case e.LastVisit.IsZero():
		return AtOnce
	case e.OpenSlot != 0: // The visit may never have said when it arrived.
		return stargazer.Later(e.LastVisit.Add(s.Leeway()+s.Revisit), e.NotBefore)
	}
	return stargazer.Later(e.LastVisit.Add(s.Revisit), e.NotBefore)
}

// DomainMisses are the last Revisit's visits to a registrable domain's names that
// were never described.
type DomainMisses struct {
	Count, UnderWay int
	Oldest          time.Time
	LiveServers     int // under that domain
}

// Chance estimates whether a name is a server, when the domain's limit on failed visits prevents a visit.
func (m DomainMisses) Chance() float64 {
	return float64(m.LiveServers) / float64(max(m.LiveServers+m.Count, 1))
}

// HeldUntil returns the time before which a promise forbids a visit to the host.
// It is not after now if a visit is allowed.
func (e Entry) HeldUntil(s stargazer.Schedule, everDescribed bool, misses DomainMisses, now time.Time) time.Time {
	switch earliest := e.Earliest(s); {
	case e.Forgotten:
		return now.Add(LongestRest * s.Revisit)
	case earliest.After(now), everDescribed, misses.Count < stargazer.MissesPerDomain+stargazer.MissesPerLiveServer*misses.LiveServers:
		return earliest
	case misses.UnderWay > 0: // One of them may yet find a server.
		return now.Add(10 * s.Pace)
	}
	return misses.Oldest.Add(s.Revisit)
}

// Wait makes the host due that many Revisits after the given time.
func (e *Entry) Wait(s stargazer.Schedule, from time.Time, revisits int) {
	e.Revisits, e.Due = revisits, from.Add(time.Duration(revisits)*s.Revisit)
	e.PartnerDue = e.partnerDue(s)
}

// partnerDue is weekly while a partner answers, and otherwise follows its back-off.
func (e Entry) partnerDue(s stargazer.Schedule) time.Time {
	switch {
	case e.PartnerUntil.IsZero():
		return time.Time{}
	case e.Failures > 0:
		return e.Due
	}
	return e.Earliest(s)
}

// MoveUp puts the host in a lane, due as soon as its week allows.
func (e *Entry) MoveUp(s stargazer.Schedule, lane Lane, notBefore time.Time) {
	e.Lane, e.Revisits, e.Due = lane, 0, notBefore
	if !e.LastVisit.IsZero() {
		e.Wait(s, e.LastVisit, 1)
	}
}

// Seed makes the host the seed of that rank. One that has a status keeps its own turn.
func (e *Entry) Seed(s stargazer.Schedule, rank int) bool {
	unknown := e.Lane == "" || e.Lane == SeedLane || e.Lane == LeadLane || e.Lane == DeadLane
	if unknown {
		e.MoveUp(s, SeedLane, AtOnce.Add(time.Duration(rank)*time.Millisecond))
	}
	return unknown
}

// Lead queues a host that another name points to. A known one is moved up only
// if it is an alias, since the two may have changed places.
func (e *Entry) Lead(s stargazer.Schedule, status stargazer.Status, now time.Time) bool {
	moves := e.Lane == "" || status == stargazer.Alias
	if moves {
		e.MoveUp(s, LeadLane, now)
	}
	return moves
}

// Request moves the host up to as soon as its week allows.
func (e *Entry) Request(s stargazer.Schedule, now time.Time) bool {
	first := e.RequestedDue.IsZero()
	if first {
		e.RequestedDue = stargazer.Later(now, e.Earliest(s))
	}
	return first
}

// PartnerFor is how long after its last exchange a server is a partner.
const PartnerFor = 30 * 24 * time.Hour

// PartnerUntil is until when an exchange on a day makes a host a partner.
func PartnerUntil(day stargazer.Day) time.Time { return day.Plus(1).Start().Add(PartnerFor) }

// MakePartner notes an exchange with the host on a day.
func (e *Entry) MakePartner(s stargazer.Schedule, day stargazer.Day) bool {
	until := PartnerUntil(day)
	if !until.After(e.PartnerUntil) {
		return false
	}
	if e.PartnerUntil = until; e.PartnerDue.IsZero() {
		e.PartnerDue = e.partnerDue(s)
	}
	return true
}

// Postpone keeps the host out of its lanes until the given time. It is no back-off.
func (e *Entry) Postpone(until time.Time) {
	e.moveDue(func(due time.Time) time.Time { return stargazer.Later(due, until) })
}

// StepBack lets a quarter of those who wait behind the host pass it. It stays due.
func (e *Entry) StepBack(now time.Time) {
	e.moveDue(func(due time.Time) time.Time {
		if due.Equal(AtOnce) {
			return now
		}
		return stargazer.Later(due, due.Add(now.Sub(due)/4))
	})
}

func (e *Entry) moveDue(move func(time.Time) time.Time) {
	for _, due := range []*time.Time{&e.Due, &e.PartnerDue, &e.RequestedDue} {
		if !due.IsZero() {
			*due = move(*due)
		}
	}
}

// Claim notes that a visit is about to start. If its outcome is never recorded,
// the host is due again in a week.
func (e *Entry) Claim(s stargazer.Schedule, slot int64, everDescribed bool, now time.Time) {
	e.LastVisit, e.OpenSlot, e.RequestedDue = now, slot, time.Time{}
	if !everDescribed {
		e.MissedAt = now
	}
	if e.Lane == "" {
		e.Lane = LeadLane
	}
	e.Wait(s, now, 1)
}

// Note keeps what a visit learnt of the name itself. The status is the one before the visit.
func (e *Entry) Note(r stargazer.Report, status stargazer.Status, now time.Time) {
	if r.RetryAfter > 0 {
		e.NotBefore = now.Add(r.RetryAfter)
	}
	switch r.Outcome {
	case stargazer.PointsElsewhere:
		e.PointsTo = r.PointsTo
	case stargazer.Described:
		e.PointsTo, e.MissedAt, e.OptOutInDoubt = "", time.Time{}, false
	case stargazer.KeptOut, stargazer.KeptOutByName:
		e.PointsTo, e.OptOutInDoubt = "", false
	default:
		if r.Outcome == stargazer.Ended && stargazer.StatusAfter(status, stargazer.Ended) != stargazer.Alias {
			e.PointsTo = ""
		}
	}
}

// Requeue gives the host its next turn, after a visit that started at the given
// time. A server that is up is due weekly if it is large.
func (e *Entry) Requeue(s stargazer.Schedule, before, after stargazer.Server, large bool, started time.Time) {
	if after.Status == stargazer.Up {
		if e.Failures = 0; large {
			e.Lane = LargeLane
			e.Wait(s, started, 1)
		} else {
			e.JoinTail(s, started)
		}
		return
	}
	e.Failures++
	switch {
	case e.Lane == LargeLane && before.Status == stargazer.Up && after.Status == stargazer.Down:
		// It stays in its lane, so that one bad minute does not keep a giant out of the totals for long.
	case after.HasStatus():
		e.Lane = RetryLane
	default:
		if e.Lane == LeadLane && e.PartnerUntil.IsZero() {
			e.Failures += unvouchedFailures
		}
		e.Lane = DeadLane
	}
	e.Wait(s, started, Rest(e.Failures))
}

// JoinTail puts a server that is up among those that are not refreshed weekly. It
// is due at its fixed random place in the rotation, a week later at least, so the servers that are
// read on any day are a random sample of the tail.
func (e *Entry) JoinTail(s stargazer.Schedule, lastVisit time.Time) {
	rotation := (TailRest * s.Revisit).Milliseconds()
	offset := int64(float64(e.Lot) / Lots * float64(rotation))
	beyondWeek := time.Duration(((offset-lastVisit.Add(s.Revisit).UnixMilli())%rotation+rotation)%rotation) * time.Millisecond
	e.Lane = TailLane
	e.Wait(s, lastVisit.Add(beyondWeek), 1)
	e.Revisits += int((beyondWeek + s.Revisit - 1) / s.Revisit)
}

// InRotation reports whether a visit that starts now is the server's reading in this
// rotation of the tail: its lot has come round, or will before its week is over.
func (e Entry) InRotation(s stargazer.Schedule, now time.Time) bool {
	return e.Lane == TailLane && e.Due.Before(now.Add(s.Revisit))
}

// Forget keeps only what an undo needs: the times of its week,
// and an opt-out that stands. With is the name whose removal takes it along, if any.
func (e *Entry) Forget(with stargazer.Host, standing stargazer.OptOut) {
	if e.Forgotten {
		standing = e.OptOutBefore
	}
	left := Entry{
		Host: e.Host, Due: AtOnce, LastVisit: e.LastVisit, MissedAt: e.MissedAt, NotBefore: e.NotBefore,
		Forgotten: true, ForgottenWith: with, OptOutBefore: standing,
	}
	if standing != "" {
		left.Memory = e.Memory
	}
	*e = left
}

// Unforget makes a forgotten host due as soon as its week allows.
func (e *Entry) Unforget(s stargazer.Schedule, now time.Time) {
	e.Forgotten, e.ForgottenWith, e.OptOutBefore = false, "", ""
	e.MoveUp(s, LeadLane, now)
}
