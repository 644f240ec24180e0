package store

import (
	"cmp"
	"context"
	"time"

	"example.org/stargazer/stargazer"
)

// Record stores what a claimed visit found, but for its peers. It does nothing
// if the outcome is recorded already, or the host was forgotten meanwhile.
func (s *Store) Record(ctx context.Context, claim Claim, report stargazer.Report) error {
	return s.write(ctx, "record the visit to "+string(claim.Host), func(t tx) error {
		if err := t.wentOut(claim, t.now); err != nil {
			return err
		}
		h, err := t.hostRow(claim.Host)
		if err != nil || h.openSlot != claim.slot {
			return err
		}
		if h.openSlot = 0; report.RetryAfter > 0 {
			h.notBefore = t.now.Add(report.RetryAfter)
		}
		if report.Outcome == stargazer.Interrupted {
			return t.saveHost(h)
		}
		h.memory = report.Memory
		if domain, err := t.hostRow(report.OwnDomain); err != nil {
			return err
		} else if domain.forgotten { // the server's accounts are at a name that was removed
			return t.forget(h.host, cmp.Or(domain.forgottenWith, domain.host))
		}
		return t.record(h, report, h.lastVisit)
	})
}

// RecordAbsent stores that DNS has no address for the host. Nobody was
// contacted, so it needs no claim.
func (s *Store) RecordAbsent(ctx context.Context, host stargazer.Host, reason string) error {
	return s.write(ctx, "record the absence of "+string(host), func(t tx) error {
		h, err := t.hostRow(host)
		switch {
		case err != nil || h.forgotten:
			return err
		case !h.stored:
			return t.nameAbsent(host)
		}
		h.requestedDue = time.Time{}
		if h.failures > 0 && h.due.After(t.now) { // a look-up on request must not lengthen a back-off
			return t.saveHost(h)
		}
		return t.record(h, stargazer.Report{Host: host, Outcome: stargazer.NoSuchName, Reason: reason}, later(t.now, h.lastVisit))
	})
}

func (t tx) record(h hostRow, report stargazer.Report, started time.Time) error {
	before, err := t.serverRow(h.host)
	if err != nil {
		return err
	}
	// A server's history runs forward even if the clock does not.
	ended := later(later(t.now, started), before.LastVisit.Add(time.Millisecond))
	pointed := h.pointsTo
	switch report.Outcome {
	case stargazer.PointsElsewhere:
		h.pointsTo = report.PointsTo
	case stargazer.Described, stargazer.KeptOut, stargazer.KeptOutByName:
		h.pointsTo = ""
	case stargazer.Ended:
		if before.Status != stargazer.Alias {
			h.pointsTo = ""
		}
	default:
	}
	after, err := t.judge(before, h, report, ended)
	if err != nil {
		return err
	}
	if err := t.requeue(h, before, after, report.Outcome, started); err != nil {
		return err
	}
	if report.Outcome == stargazer.KeptOutByName || after.erased {
		return t.erase(before)
	}
	if err := t.saveVisit(report, started, ended); err != nil {
		return err
	}
	if before.Status != "" || after.Status == stargazer.Alias || after.Status == stargazer.OptedOut || after.Listed() {
		if err := t.saveServer(before, after, ended); err != nil {
			return err
		}
	}
	for _, target := range []stargazer.Host{report.PointsTo, report.OwnDomain} {
		if target != "" && target != h.host {
			if err := t.lead(target); err != nil {
				return err
			}
		}
	}
	if after.Status == before.Status && after.AliasOf == before.AliasOf && h.pointsTo == pointed {
		return nil
	}
	return t.settleAliases(h.host)
}

// judge applies the rules to a report, and returns what may be stored.
func (t tx) judge(before serverRow, h hostRow, report stargazer.Report, at time.Time) (serverRow, error) {
	after := before
	after.Server = before.After(report, at)
	after.noHistory = report.NoHistory || before.noHistory && report.Outcome != stargazer.Described
	switch {
	case report.Outcome == stargazer.Described:
		after.erased = false
		after.Suspicion, after.trust = before.trust.Weigh(before.Server, after.Server)
		after.identity = stargazer.IdentityOf(report)
		neighbours, err := t.neighbours(h.host)
		if err != nil {
			return after, err
		}
		after.Server = after.Judged(neighbours).Kept()
		original, err := t.originalOf(before, after)
		if err != nil || original == "" {
			return after, err
		}
		copied := before
		copied.LastVisit, copied.identity, copied.noHistory, copied.erased = at, after.identity, after.noHistory, false
		return copied.aliasOf(original), nil
	case report.Outcome == stargazer.PointsElsewhere && after.Status != stargazer.OptedOut:
		target, err := t.target(h, before.AliasOf)
		return after.aliasOf(target), err
	}
	return after, nil
}

// strangerHandicap starts the back-off of a name that nobody vouches for at a month.
const strangerHandicap = 2

// requeue gives the host its next turn.
func (t tx) requeue(h hostRow, before, after serverRow, outcome stargazer.Outcome, started time.Time) error {
	if outcome == stargazer.Described {
		h.missedAt = time.Time{}
	}
	if after.Status == stargazer.Up {
		large, err := t.large(after)
		if err != nil {
			return err
		}
		h.failures, h.lane = 0, stargazer.LargeLane
		t.rest(&h, started, 1)
		if !large {
			h.lane = stargazer.TailLane
			t.rest(&h, started, stargazer.TailRest)
		}
		return t.saveHost(h)
	}
	h.failures++
	switch {
	case h.lane == stargazer.LargeLane && before.Status == stargazer.Up && after.Status == stargazer.Down:
		// One bad minute must not keep a giant out of the totals for long.
	case !after.FirstSeen.IsZero() || after.Status == stargazer.OptedOut || after.Status == stargazer.Alias:
		h.lane = stargazer.RetryLane
	default:
		if h.lane == stargazer.LeadLane && h.partnerUntil.IsZero() {
			h.failures += strangerHandicap
		}
		h.lane = stargazer.DeadLane
	}
	t.rest(&h, started, stargazer.Rest(h.failures))
	return t.saveHost(h)
}

// large reports whether a server is refreshed weekly: it is among the largest,
// or a leap in its counts waits to be confirmed. A domain takes only one place,
// so that made-up servers under it cannot push others out.
func (c conn) large(r serverRow) (bool, error) {
	var larger int
	err := c.row("SELECT count(*) FROM (SELECT DISTINCT domain FROM servers WHERE activity > $1 LIMIT $2) AS larger",
		r.Activity(), stargazer.LargeServers).Scan(&larger)
	return larger < stargazer.LargeServers || r.trust.LeapReadings > 0, err
}

func (t tx) saveVisit(report stargazer.Report, started, ended time.Time) error {
	if err := t.touch(report.Host); err != nil {
		return err
	}
	if err := t.exec("UPDATE visits SET steps = NULL WHERE host = $1 AND steps IS NOT NULL", report.Host); err != nil {
		return err
	}
	return t.exec(upsert("visits", "host, ended_at", "started_at, outcome, reason, steps"),
		report.Host, ended.UnixMilli(), started.UnixMilli(), report.Outcome, text(&report.Reason), asJSON(&report.Steps))
}
