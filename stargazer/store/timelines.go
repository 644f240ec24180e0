package store

import (
	"context"
	"iter"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/stargazer/stargazer"
)

// timelinesPerPage is small, since each server brings its whole history.
const timelinesPerPage = 100

// Timelines yields the public past of each name that has one, by name and up to a
// time; the zero time is the present. It ends after yielding an error.
func (s *Store) Timelines(ctx context.Context, until time.Time) iter.Seq2[stargazer.Timeline, error] {
	if until.IsZero() {
		until = endOfTime
	}
	return func(yield func(stargazer.Timeline, error) bool) {
		for after := stargazer.Host(""); after != lastName; {
			var pages [pagesAtOnce][]stargazer.Timeline
			var reading errgroup.Group
			for i := 0; i < pagesAtOnce && after != lastName; i++ {
				first, last := after, lastName
				err := s.read(ctx).row("SELECT host FROM servers WHERE host > $1 ORDER BY host LIMIT 1 OFFSET $2", after, timelinesPerPage-1).Scan(&last)
				reading.Go(func() error {
					if err == nil || missing(err) {
						pages[i], err = s.read(ctx).timelinesBetween(first, last, until)
					}
					return err
				})
				after = last
			}
			if err := reading.Wait(); err != nil {
				yield(stargazer.Timeline{}, failed("read history", err))
				return
			}
			for _, timeline := range slices.Concat(pages[:]...) {
				if !yield(timeline, nil) {
					return
				}
			}
		}
	}
}

// timelinesBetween returns the timelines after one name, up to another. Only a
// name with snapshots that may be shown gets one. Those are read last, so an
// opt-out that comes between the queries hides the visits too.
func (c conn) timelinesBetween(after, last stargazer.Host, until time.Time) ([]stargazer.Timeline, error) {
	args := []any{after, last, until.UnixMilli()}
	visits := map[stargazer.Host][]stargazer.Visit{}
	var v stargazer.Visit
	err := c.each([]any{text(&v.Host), stamp{&v.EndedAt}, text(&v.Outcome)}, func() error {
		visits[v.Host] = append(visits[v.Host], v)
		return nil
	}, `SELECT host, ended_at, outcome FROM visits
		WHERE host > $1 AND host <= $2 AND ended_at + 0 <= $3 AND outcome <> 'beyond_reach' ORDER BY host, ended_at`, args...) // + 0 avoids the index by time
	if err != nil {
		return nil, err
	}
	// The past has no row for a time when a server kept us out, but that time ends the row before.
	hidden := map[stargazer.Host][]stargazer.Snapshot{}
	var gap stargazer.Snapshot
	err = c.each([]any{text(&gap.Host), stamp{&gap.ObservedAt}}, func() error {
		hidden[gap.Host] = append(hidden[gap.Host], gap)
		return nil
	}, "SELECT host, observed_at FROM snapshots WHERE host > $1 AND host <= $2 AND observed_at <= $3 AND status = 'opted_out'", args...)
	if err != nil {
		return nil, err
	}
	snapshots, _, err := c.snapshots("p.host > $1 AND p.host <= $2 AND s.host > $1 AND s.host <= $2 AND p.observed_at <= $3 ORDER BY p.host, p.observed_at", args...)
	var page []stargazer.Timeline
	for len(snapshots) > 0 {
		host, own := snapshots[0].Host, 1
		for own < len(snapshots) && snapshots[own].Host == host {
			own++
		}
		timeline := stargazer.Timeline{Snapshots: snapshots[:own:own], Visits: visits[host]}
		if gaps := hidden[host]; gaps != nil {
			timeline.Snapshots = append(timeline.Snapshots, gaps...)
			slices.SortFunc(timeline.Snapshots, func(a, b stargazer.Snapshot) int { return a.ObservedAt.Compare(b.ObservedAt) })
		}
		page, snapshots = append(page, timeline), snapshots[own:]
	}
	return page, err
}

// StaleReadings counts the servers that are up, but whose reading is too old to count
// by now. That number changes with time alone, and so with no new revision.
func (s *Store) StaleReadings(ctx context.Context) (count int64, err error) {
	now, err := s.Now(ctx)
	if err != nil {
		return 0, err
	}
	err = s.read(ctx).row("SELECT count(*) FROM servers WHERE status = 'up' AND described_at <= $1", now.Add(-stargazer.FreshFor).UnixMilli()).Scan(&count)
	return count, failed("count stale readings", err)
}
