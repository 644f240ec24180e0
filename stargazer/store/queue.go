package store

import (
	"context"
	"fmt"
	"time"

	"example.org/stargazer/stargazer"
)

// Seed puts hosts at the front of the queue, in order. Those that already have
// a status keep their own turn.
func (s *Store) Seed(ctx context.Context, hosts []stargazer.Host) error {
	const batch = 500
	for start := 0; start < len(hosts); start += batch {
		err := s.write(ctx, "queue the seeds", func(t tx) error {
			for i, host := range hosts[start:min(start+batch, len(hosts))] {
				err := t.changeHost(host, func(h *hostRow) bool {
					switch h.lane {
					case "", stargazer.SeedLane, stargazer.LeadLane, stargazer.DeadLane:
						s.moveUp(h, stargazer.SeedLane, atOnce.Add(time.Duration(start+i)*time.Millisecond))
						return true
					default:
						return false
					}
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// lead queues a host that another name points to. A known one is moved up only
// if it is an alias, since the two may have changed places.
func (t tx) lead(host stargazer.Host) error {
	target, err := t.serverRow(host)
	if err != nil {
		return err
	}
	return t.changeHost(host, func(h *hostRow) bool {
		if h.lane != "" && target.Status != stargazer.Alias {
			return false
		}
		t.moveUp(h, stargazer.LeadLane, t.now)
		return true
	})
}

// Due returns the hosts whose turn in a lane has come, longest waiting first.
// With listedOnly, requests for other hosts are passed over.
func (s *Store) Due(ctx context.Context, lane stargazer.Lane, now time.Time, listedOnly bool, limit int) ([]stargazer.Host, error) {
	filter, args := "lane = $3 AND due <= $1 ORDER BY due", []any{now.UnixMilli(), limit}
	switch lane {
	case stargazer.PartnerLane:
		filter = "partner_due > 0 AND partner_due <= $1 ORDER BY partner_due"
	case stargazer.NewPartnerLane:
		filter = "partner_due = 0 AND partner_until > $1"
	case stargazer.RequestedLane:
		filter = "requested_due <= $1 ORDER BY requested_due"
		if listedOnly {
			filter = "EXISTS (SELECT 1 FROM servers s WHERE s.host = hosts.host AND " + isListed + ") AND " + filter
		}
	case stargazer.SpareLane:
		args = []any{now.Add((stargazer.TailRest - 1) * s.schedule.Revisit).UnixMilli(), limit, stargazer.TailLane}
	default:
		args = append(args, lane)
	}
	hosts, err := list(s.read(ctx), whole[stargazer.Host], "SELECT host FROM hosts WHERE "+filter+" LIMIT $2", args...)
	if err != nil {
		return nil, fmt.Errorf("read the %s lane: %w", lane, err)
	}
	return hosts, nil
}

// Postpone keeps a host from its lanes until the given time. It is no back-off.
func (s *Store) Postpone(ctx context.Context, host stargazer.Host, until time.Time) error {
	return s.moveDue(ctx, host, func(due, _ time.Time) time.Time { return later(due, until) })
}

// StepBack lets a quarter of those who wait behind a host pass it. It stays due.
func (s *Store) StepBack(ctx context.Context, host stargazer.Host) error {
	return s.moveDue(ctx, host, func(due, now time.Time) time.Time {
		if due.Equal(atOnce) {
			return now
		}
		return later(due, due.Add(now.Sub(due)/4))
	})
}

func (s *Store) moveDue(ctx context.Context, host stargazer.Host, move func(due, now time.Time) time.Time) error {
	return s.write(ctx, "postpone "+string(host), func(t tx) error {
		return t.changeHost(host, func(h *hostRow) bool {
			for _, due := range []*time.Time{&h.due, &h.partnerDue, &h.requestedDue} {
				if !due.IsZero() {
					*due = move(*due, t.now)
				}
			}
			return h.stored
		})
	})
}

// Outgrown moves a host from the large lane to the tail if larger servers were
// found since its last visit, and reports whether it did.
func (s *Store) Outgrown(ctx context.Context, host stargazer.Host) (bool, error) {
	db := s.read(ctx)
	r, err := db.serverRow(host)
	if err != nil {
		return false, fmt.Errorf("read %s: %w", host, err)
	}
	if large, err := db.large(r); err != nil || large {
		return false, err
	}
	return true, s.write(ctx, "move "+string(host)+" to the tail", func(t tx) error {
		return t.changeHost(host, func(h *hostRow) bool {
			h.lane = stargazer.TailLane
			s.rest(h, h.lastVisit, stargazer.TailRest)
			return true
		})
	})
}

// Queued returns a host's place in the queue. Whether a peer list names it is
// not told.
func (s *Store) Queued(ctx context.Context, host stargazer.Host) (stargazer.Queued, error) {
	h, err := s.read(ctx).hostRow(host)
	if err != nil {
		return stargazer.Queued{}, fmt.Errorf("read the turn of %s: %w", host, err)
	}
	queued := stargazer.Queued{LastVisit: h.lastVisit, Requested: !h.requestedDue.IsZero()}
	if !h.lastVisit.IsZero() {
		queued.Earliest, queued.Due = s.earliest(h), h.due
	}
	return queued, nil
}

// AdoptSchedule moves due times to the store's Revisit, if they were set by
// another.
func (s *Store) AdoptSchedule(ctx context.Context) error {
	return s.write(ctx, "adopt the schedule", func(t tx) error {
		var before int64
		if err := t.row("SELECT revisit FROM state").Scan(number(&before)); err != nil {
			return err
		}
		revisit := s.schedule.Revisit.Milliseconds()
		if before != 0 && before != revisit {
			if err := t.exec("UPDATE hosts SET due = due + rest * CAST($1 AS BIGINT) WHERE rest > 0", revisit-before); err != nil {
				return err
			}
			if err := t.execAll([]string{
				"UPDATE hosts SET partner_due = CASE WHEN failures > 0 THEN due ELSE last_visit + $1 END WHERE partner_due > 0 AND last_visit IS NOT NULL",
				"UPDATE hosts SET requested_due = last_visit + $1 WHERE requested_due IS NOT NULL AND last_visit IS NOT NULL",
			}, revisit); err != nil {
				return err
			}
		}
		return t.exec("UPDATE state SET revisit = $1", revisit)
	})
}

func (s *Store) recallSchedule(ctx context.Context) error {
	s.schedule = stargazer.Promised
	var revisit int64
	if err := s.read(ctx).row("SELECT revisit FROM state").Scan(number(&revisit)); err != nil || revisit == 0 {
		return err
	}
	s.schedule.Revisit = time.Duration(revisit) * time.Millisecond
	return nil
}
