package queue

import (
	"time"

	"example.org/stargazer/stargazer"
)

// Rewind corrects the times written by a clock that was ahead by at least the
// given duration. A visit in the future is taken to have been just now, so its
// week starts again.
func (e *Entry) Rewind(s stargazer.Schedule, now time.Time, ahead time.Duration) bool {
	before := *e
	e.LastVisit, e.MissedAt = stargazer.Earlier(e.LastVisit, now), stargazer.Earlier(e.MissedAt, now)
	if week := now.Add(s.Revisit); e.NotBefore.After(week) {
		e.NotBefore = stargazer.Later(week, e.NotBefore.Add(-ahead))
	}
	e.PartnerUntil = stargazer.Earlier(e.PartnerUntil, PartnerUntil(stargazer.DayOf(now)))
	soonest := stargazer.Later(now, e.Earliest(s))
	if e.Due.After(stargazer.Later(soonest, now.Add(time.Duration(e.Revisits)*s.Revisit))) {
		if e.Lane == TailLane {
			e.JoinTail(s, now)
		} else {
			e.Due = stargazer.Later(soonest, now.Add(time.Duration(e.Revisits)*s.Revisit))
		}
	}
	e.PartnerDue, e.RequestedDue = stargazer.Earlier(e.PartnerDue, stargazer.Later(soonest, e.partnerDue(s))), stargazer.Earlier(e.RequestedDue, soonest)
	return *e != before
}
