package store

import (
	"context"
	"fmt"

	"example.org/stargazer/stargazer"
)

// LastVisit returns the latest visit to a host with its steps, or ErrNotFound
// if there was none or the host opted out.
func (s *Store) LastVisit(ctx context.Context, host stargazer.Host) (stargazer.Visit, error) {
	v := stargazer.Visit{Host: host}
	err := s.read(ctx).row(`SELECT started_at, ended_at, outcome, reason, steps FROM visits
		WHERE host = $1 AND NOT EXISTS (SELECT 1 FROM servers WHERE host = $1 AND status = 'opted_out')
		ORDER BY ended_at DESC LIMIT 1`, host).Scan(stamp{&v.StartedAt}, stamp{&v.EndedAt}, &v.Outcome, text(&v.Reason), asJSON(&v.Steps))
	if missing(err) {
		return v, ErrNotFound
	}
	if err != nil {
		return v, fmt.Errorf("read the last visit to %s: %w", host, err)
	}
	return v, nil
}

// LatestVisits returns the latest visits, newest first and without steps. Only
// listed servers are named: other names come from peer lists, or keep out.
func (s *Store) LatestVisits(ctx context.Context, limit int) ([]stargazer.Visit, error) {
	visits, err := list(s.read(ctx), func(v *stargazer.Visit) []any {
		return []any{text(&v.Host), stamp{&v.StartedAt}, stamp{&v.EndedAt}, &v.Outcome}
	}, `SELECT (SELECT host FROM servers s WHERE s.host = v.host AND `+isListed+`), started_at, ended_at, outcome
		FROM visits v WHERE outcome <> 'no_such_name' ORDER BY ended_at DESC LIMIT $1`, limit)
	if err != nil {
		return nil, fmt.Errorf("read the latest visits: %w", err)
	}
	return visits, nil
}

// Reach counts the names that the crawler knows.
type Reach struct {
	Known   int64
	Visited int64
}

// Reach counts names, which takes time in proportion to those visited.
func (s *Store) Reach(ctx context.Context) (reach Reach, err error) {
	err = s.read(ctx).row(`SELECT count(*) + (SELECT CAST(coalesce(sum(waiting), 0) AS BIGINT) FROM sources), count(last_visit)
		FROM hosts`).Scan(&reach.Known, &reach.Visited)
	if err != nil {
		return reach, fmt.Errorf("count names: %w", err)
	}
	return reach, nil
}

// LatelyReached returns hosts that were described last, newest first.
func (s *Store) LatelyReached(ctx context.Context, limit int) ([]stargazer.Host, error) {
	hosts, err := list(s.read(ctx), whole[stargazer.Host], "SELECT host FROM servers WHERE status = 'up' ORDER BY revision DESC LIMIT $1", limit)
	if err != nil {
		return nil, fmt.Errorf("read the servers described last: %w", err)
	}
	return hosts, nil
}
