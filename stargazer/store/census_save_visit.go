package store

import (
	"cmp"
	"context"
	"errors"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
	"example.org/stargazer/stargazer/store/sqldb"
)

// SaveVisit stores what a claimed visit found, but for its peers. It does nothing
// if the outcome is recorded already, or the host was forgotten meanwhile.
func (s *Store) SaveVisit(ctx context.Context, claim Claim, report stargazer.Report) error {
	return s.write(ctx, "record the visit to "+string(claim.Host), func(t tx) error {
		if err := t.wentOut(claim, t.nowAfter(claim)); err != nil {
			return err
		}
		h, err := t.hostRow(claim.Host)
		if err != nil || h.OpenSlot != claim.slot {
			return err
		}
		if h.OpenSlot = 0; report.Outcome == stargazer.Interrupted {
			return t.saveHost(h)
		}
		h.Memory = report.Memory
		if domain, err := t.hostRow(report.OwnDomain); err != nil {
			return err
		} else if domain.Forgotten { // The server's accounts are at a name that was removed.
			return t.forget(h.Host, cmp.Or(domain.ForgottenWith, domain.Host))
		}
		if err := t.saveOutcome(h, report, h.LastVisit); err != nil || !claim.inRotation {
			return err
		}
		return t.Exec("UPDATE visits SET in_rotation = TRUE WHERE host = $1 AND started_at = $2", h.Host, h.LastVisit.UnixMilli())
	})
}

// SaveAbsence stores that DNS has no address for the host. Nobody was
// contacted, so it needs no claim.
func (s *Store) SaveAbsence(ctx context.Context, host stargazer.Host, reason string) error {
	return s.write(ctx, "record the absence of "+string(host), func(t tx) error {
		h, err := t.hostRow(host)
		switch {
		case err != nil || h.Forgotten:
			return err
		case !h.stored:
			return t.nameAbsent(host)
		}
		h.RequestedDue = time.Time{}
		if h.Failures > 0 && h.Due.After(t.now) { // A look-up on request must not lengthen a back-off.
			return t.saveHost(h)
		}
		return t.saveOutcome(h, stargazer.Report{Host: host, Outcome: stargazer.NoSuchName, Reason: reason}, stargazer.Later(t.now, h.LastVisit))
	})
}

func (t tx) saveOutcome(h hostRow, report stargazer.Report, started time.Time) error {
	d := &directory{conn: t.conn}
	before, pointed := d.RecordOf(h.Host), h.PointsTo
	ended := before.NextMoment(stargazer.Later(t.now, started))
	after := before.AfterVisit(report, ended, d)
	if report.Outcome == stargazer.Described && d.err == nil {
		after, d.err = t.judgeNewDomain(after, before.Trust)
	}
	h.Lot = queue.LotOf(t.lotKey, h.Host)
	h.Note(report, before.Status, t.now)
	h.Requeue(t.schedule, before.Server, after.Server, after.Status == stargazer.Up && d.weekly(after), started)
	if d.note(t.saveHost(h)); d.err != nil {
		return d.err
	}
	if after.Erased {
		return t.erase(before)
	}
	if err := t.saveVisit(report, started, ended); err != nil {
		return err
	}
	if before.Status != "" || after.HasStatus() {
		if err := errors.Join(t.noticeMove(before.Server, after.Server), t.saveServer(before, after, ended)); err != nil {
			return err
		}
	}
	for _, target := range []stargazer.Host{report.PointsTo, report.OwnDomain} {
		if target != "" && target != h.Host {
			status := d.RecordOf(target).Status
			d.note(t.changeHost(target, func(h *hostRow) bool { return h.Lead(t.schedule, status, t.now) }))
		}
	}
	if report.Outcome == stargazer.Described && after.CanBeTwin() { // A younger twin's counts may match only this reading.
		for _, name := range d.Lookalikes(after) {
			d.note(t.settleAlias(name, d))
		}
	}
	if d.err != nil || after.Status == before.Status && after.AliasOf == before.AliasOf && h.PointsTo == pointed {
		return d.err
	}
	return t.settleAliases(h.Host)
}

func (d *directory) weekly(r stargazer.Record) bool {
	var larger int
	d.note(d.Row("SELECT count(*) FROM (SELECT DISTINCT domain FROM servers WHERE activity > $1 LIMIT $2) AS larger",
		r.Activity(), queue.LargeServers).Scan(&larger))
	return queue.Weekly(r, larger)
}

func (t tx) saveVisit(report stargazer.Report, started, ended time.Time) error {
	if err := t.beforeHistoryChanges(report.Host); err != nil {
		return err
	}
	if err := t.Exec("UPDATE visits SET steps = NULL WHERE host = $1 AND steps IS NOT NULL", report.Host); err != nil {
		return err
	}
	return t.Exec(sqldb.Upsert("visits", "host, ended_at", "started_at, outcome, reason, steps"),
		report.Host, ended.UnixMilli(), started.UnixMilli(), report.Outcome, text(&report.Reason), asJSON(&report.Steps))
}
