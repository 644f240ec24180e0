package stargazer

import "time"

// Rewind takes back the times that a clock set which was ahead by at least the
// given duration. A visit in the future is taken to have been just now, so its
// week starts again.
func (e *QueueEntry) Rewind(s Schedule, now time.Time, ahead time.Duration) bool {
	before := *e
	e.LastVisit, e.MissedAt = Earlier(e.LastVisit, now), Earlier(e.MissedAt, now)
	if week := now.Add(s.Revisit); e.NotBefore.After(week) {
		e.NotBefore = Later(week, e.NotBefore.Add(-ahead))
	}
	e.PartnerUntil = Earlier(e.PartnerUntil, PartnerUntil(DayOf(now)))
	soonest := Later(now, e.Earliest(s))
	if e.Due.After(Later(soonest, now.Add(time.Duration(e.Revisits)*s.Revisit))) {
		if e.Lane == TailLane {
			e.JoinTail(s, now)
		} else {
			e.Due = Later(soonest, now.Add(time.Duration(e.Revisits)*s.Revisit))
		}
	}
	e.PartnerDue, e.RequestedDue = Earlier(e.PartnerDue, Later(soonest, e.partnerDue(s))), Earlier(e.RequestedDue, soonest)
	return *e != before
}
