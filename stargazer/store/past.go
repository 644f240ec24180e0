package store

import (
	"context"
	"iter"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// selectPast begins a query for conn.past, over snapshots p and servers s. The
// query adds one more column: the last visit at the time of the snapshot.
var selectPast = "SELECT " + snapshotColumns.list("p.") + ", s.host, s.first_seen, s.status, s.alias_of, s.accounts, s.suspicion, s.cdn, "

// serversAt returns servers as they stood at a time, which is $1. A visit that was beyond our reach changed nothing.
func (s *Store) serversAt(db conn, at time.Time, filter string, args ...any) ([]stargazer.Server, error) {
	servers, _, err := db.past(selectPast+`(SELECT ended_at FROM visits v
		WHERE v.host = s.host AND ended_at <= $1 AND outcome <> 'beyond_reach' ORDER BY ended_at DESC LIMIT 1)
		FROM servers s `+s.joinSnapshot+" WHERE "+filter, append([]any{at.UnixMilli()}, args...)...)
	for i := range servers {
		if server := &servers[i]; server.Status == stargazer.Up { // Later visits that found no change left no snapshot.
			server.DescribedAt = stargazer.Later(server.DescribedAt, server.LastVisit)
		}
	}
	return servers, err
}

// past runs a query that begins with selectPast, and returns what may be shown of
// its rows. It is the only way in which history leaves the store. It also returns
// the last row as it was stored, from which a next page can go on.
func (c conn) past(query string, args ...any) (shown []stargazer.Server, last stargazer.Server, err error) {
	var present stargazer.Server
	aliases := map[int]stargazer.Server{} // the present of the rows that must wait for their original's
	mask := func(row, present stargazer.Server, original stargazer.Record) stargazer.Server {
		if row.Status == stargazer.OptedOut || !present.HasPublicPast(original) {
			return stargazer.Server{}
		}
		return row.ShownOfPast(present, original)
	}
	err = c.each(snapshotColumns.of(&last, text(&last.Host), stamp{&last.FirstSeen}, text(&present.Status), text(&present.AliasOf),
		&present.Accounts, text(&present.Suspicion), text(&present.Location.CDN), stamp{&last.LastVisit}), func() error {
		if present.AliasOf != "" {
			aliases[len(shown)], shown = present, append(shown, last)
		} else if row := mask(last, present, stargazer.Record{}); row.Host != "" {
			shown = append(shown, row)
		}
		return nil
	}, query, args...)
	d := &directory{conn: c, err: err}
	for i, present := range aliases {
		shown[i] = mask(shown[i], present, d.RecordOf(present.AliasOf))
	}
	if d.err != nil {
		return nil, last, d.err
	}
	return slices.DeleteFunc(shown, func(s stargazer.Server) bool { return s.Host == "" }), last, nil
}

// snapshots reads a page of history, in which each snapshot has its own time as its last visit.
func (c conn) snapshots(filter string, args ...any) ([]stargazer.Snapshot, stargazer.Server, error) {
	servers, last, err := c.past(selectPast+"p.observed_at FROM snapshots p CROSS JOIN servers s WHERE s.host = p.host AND "+filter, args...)
	var page []stargazer.Snapshot
	for _, server := range servers {
		shown := server.Shown()
		shown.AliasOf = "" // The original may have opted out since.
		page = append(page, stargazer.Snapshot{Server: shown, ObservedAt: server.LastVisit})
	}
	return page, last, failed("read snapshots", err)
}

// History returns a server's snapshots, oldest first.
func (s *Store) History(ctx context.Context, host stargazer.Host) ([]stargazer.Snapshot, error) {
	history, _, err := s.read(ctx).snapshots("p.host = $1 ORDER BY p.observed_at", host)
	return history, err
}

// Snapshots yields all snapshots up to a time, by name and then oldest first;
// the zero time is the present. It ends after yielding an error.
func (s *Store) Snapshots(ctx context.Context, until time.Time) iter.Seq2[stargazer.Snapshot, error] {
	if until.IsZero() {
		until = endOfTime
	}
	return func(yield func(stargazer.Snapshot, error) bool) {
		for after := (stargazer.Server{}); ; {
			page, last, err := s.read(ctx).snapshots(`(p.host, p.observed_at) > ($1, $2) AND s.host >= $1 AND p.observed_at <= $3
				ORDER BY p.host, p.observed_at LIMIT $4`, after.Host, after.LastVisit.UnixMilli(), until.UnixMilli(), pageSize)
			if err != nil {
				yield(stargazer.Snapshot{}, err)
			}
			for _, snapshot := range page {
				if !yield(snapshot, nil) {
					return
				}
			}
			if after = last; err != nil || last.Host == "" {
				return
			}
		}
	}
}
