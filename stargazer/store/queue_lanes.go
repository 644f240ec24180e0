package store

import (
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/queue"
)

// Seed puts hosts at the front of the queue, in order. Those that already have
// a status keep their own turn.
func (s *Store) Seed(ctx context.Context, hosts []stargazer.Host) error {
	const batch = 500
	for start := 0; start < len(hosts); start += batch {
		err := s.write(ctx, "queue the seeds", func(t tx) error {
			for i, host := range hosts[start:min(start+batch, len(hosts))] {
				if err := t.changeHost(host, func(h *hostRow) bool {
					h.isNew = stargazer.FlagOf(false)
					return h.Seed(s.schedule, start+i)
				}); err != nil {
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

// dueQueries select the hosts that are due at $1 in the lanes that are not a column's value.
var dueQueries = map[queue.Lane]string{
	queue.PartnerLane:    "SELECT host FROM hosts WHERE partner_due > 0 AND partner_due <= $1 ORDER BY partner_due LIMIT $2",
	queue.NewPartnerLane: "SELECT host FROM hosts WHERE partner_due = 0 AND partner_until > $1 LIMIT $2",
	queue.RequestedLane:  "SELECT host FROM hosts WHERE requested_due <= $1 ORDER BY requested_due LIMIT $2",
}

// Due returns the hosts whose turn in a lane has come, longest waiting first.
// With listedOnly, requests for other hosts are passed over.
func (s *Store) Due(ctx context.Context, lane queue.Lane, now time.Time, listedOnly bool, limit int) (hosts []stargazer.Host, err error) {
	d := &directory{conn: s.read(ctx)}
	switch query := dueQueries[lane]; {
	case lane == queue.SpareLane: // It spares the servers whose turn in the rotation is near, or they would miss it.
		hosts = d.hosts("SELECT host FROM hosts WHERE lane = 'tail' AND last_visit <= $1 AND due + 0 >= $2 ORDER BY last_visit LIMIT $3",
			now.Add(-s.schedule.Revisit).UnixMilli(), now.Add(s.schedule.Revisit).UnixMilli(), limit)
	case query == "":
		hosts = d.hosts("SELECT host FROM hosts WHERE lane = $3 AND due <= $1 ORDER BY due LIMIT $2", now.UnixMilli(), limit, lane)
	case listedOnly && lane == queue.RequestedLane:
		hosts = slices.DeleteFunc(d.hosts(query, now.UnixMilli(), requestsWaiting), func(h stargazer.Host) bool { return !d.RecordOf(h).Listed() })
	default:
		hosts = d.hosts(query, now.UnixMilli(), limit)
	}
	return hosts[:min(len(hosts), limit)], failed("read the "+string(lane)+" lane", d.err)
}

// Postpone keeps a host from its lanes until the given time. It is no back-off.
func (s *Store) Postpone(ctx context.Context, host stargazer.Host, until time.Time) error {
	return s.write(ctx, "postpone "+string(host), func(t tx) error {
		return t.changeHost(host, func(h *hostRow) bool { h.Postpone(until); return h.stored })
	})
}

// StepBack lets a quarter of those who wait behind a host pass it. It stays due.
func (s *Store) StepBack(ctx context.Context, host stargazer.Host) error {
	return s.write(ctx, "postpone "+string(host), func(t tx) error {
		return t.changeHost(host, func(h *hostRow) bool { h.StepBack(t.now); return h.stored })
	})
}

// Outgrown moves a host from the large lane to the tail if larger servers were
// found since its last visit, and reports whether it did.
func (s *Store) Outgrown(ctx context.Context, host stargazer.Host) (bool, error) {
	if d := (&directory{conn: s.read(ctx)}); d.weekly(d.RecordOf(host)) || d.err != nil {
		return false, failed("rank "+string(host), d.err)
	}
	return true, s.write(ctx, "move "+string(host)+" to the tail", func(t tx) error { return t.joinTail(host) })
}

func (t tx) joinTail(host stargazer.Host) error {
	return t.changeHost(host, func(h *hostRow) bool {
		h.Lot = queue.LotOf(t.lotKey, host)
		h.JoinTail(t.schedule, h.LastVisit)
		return true
	})
}

// Queued returns a host's place in the queue. Whether a peer list names it is
// not told.
func (s *Store) Queued(ctx context.Context, host stargazer.Host) (queue.Place, error) {
	h, err := s.read(ctx).hostRow(host)
	queued := queue.Place{LastVisit: h.LastVisit, Requested: !h.RequestedDue.IsZero()}
	if !h.LastVisit.IsZero() {
		queued.Earliest, queued.Due = h.Earliest(s.schedule), h.Due
	}
	return queued, failed("read the turn of "+string(host), err)
}

// AdoptSchedule moves due times to the store's Revisit, if they were set by
// another.
func (s *Store) AdoptSchedule(ctx context.Context) error {
	return s.write(ctx, "adopt the schedule", func(t tx) error {
		var before int64
		if err := t.Row("SELECT revisit FROM state").Scan(number(&before)); err != nil {
			return err
		}
		revisit := s.schedule.Revisit.Milliseconds()
		if before != 0 && before != revisit {
			if err := t.Exec("UPDATE hosts SET due = due + rest * CAST($1 AS BIGINT) WHERE rest > 0", revisit-before); err != nil {
				return err
			}
			if err := t.ExecAll([]string{
				"UPDATE hosts SET partner_due = CASE WHEN failures > 0 THEN due ELSE last_visit + $1 END WHERE partner_due > 0 AND last_visit IS NOT NULL",
				"UPDATE hosts SET requested_due = last_visit + $1 WHERE requested_due IS NOT NULL AND last_visit IS NOT NULL",
			}, revisit); err != nil {
				return err
			}
		}
		return t.Exec("UPDATE state SET revisit = $1", revisit)
	})
}
