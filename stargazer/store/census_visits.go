package store

import (
	"context"

	"example.org/stargazer/stargazer"
)

// LastVisit returns the latest visit to a host with its steps, or ErrNotFound if there
// was none or the host opted out. A first visit that has left no outcome comes as
// Interrupted, and has no end for as long as it may still be under way.
func (s *Store) LastVisit(ctx context.Context, host stargazer.Host) (stargazer.Visit, error) {
	db, v := s.read(ctx), stargazer.Visit{Host: host}
	err := db.Row(`SELECT started_at, ended_at, outcome, reason, steps FROM visits
		WHERE host = $1 AND NOT EXISTS (SELECT 1 FROM servers WHERE host = $1 AND status = 'opted_out')
		ORDER BY ended_at DESC LIMIT 1`, host).Scan(stamp{&v.StartedAt}, stamp{&v.EndedAt}, &v.Outcome, text(&v.Reason), asJSON(&v.Steps))
	if missing(err) {
		err = db.Row(`SELECT last_visit, CASE WHEN open_slot IS NULL THEN last_visit END, 'interrupted' FROM hosts
			WHERE host = $1 AND last_visit IS NOT NULL AND NOT EXISTS (SELECT 1 FROM servers WHERE host = $1)`, host).
			Scan(stamp{&v.StartedAt}, stamp{&v.EndedAt}, &v.Outcome)
	}
	if missing(err) {
		return v, ErrNotFound
	}
	return v, failed("read the last visit to "+string(host), err)
}

// LatestVisits returns the latest visits, newest first and without steps. Only
// listed servers are named: other names come from peer lists, or keep out.
func (s *Store) LatestVisits(ctx context.Context, limit int) ([]stargazer.Visit, error) {
	var visits []stargazer.Visit
	var v stargazer.Visit
	var server stargazer.Server
	err := s.read(ctx).Each([]any{text(&v.Host), stamp{&v.StartedAt}, stamp{&v.EndedAt}, &v.Outcome, text(&server.Status), stamp{&server.FirstSeen}}, func() error {
		if !server.Listed() {
			v.Host = ""
		}
		visits = append(visits, v)
		return nil
	}, `SELECT v.host, started_at, ended_at, outcome, s.status, s.first_seen FROM visits v LEFT JOIN servers s ON s.host = v.host
		WHERE outcome <> 'no_such_name' ORDER BY ended_at DESC LIMIT $1`, limit)
	return visits, failed("read the latest visits", err)
}

// Reach counts the names that the crawler knows.
type Reach struct {
	Known   int64
	Visited int64
}

// Reach counts names, which takes time in proportion to those visited.
func (s *Store) Reach(ctx context.Context) (reach Reach, err error) {
	err = s.read(ctx).Row(`SELECT count(*) + (SELECT CAST(coalesce(sum(waiting), 0) AS BIGINT) FROM sources)
		- (SELECT count(*) FROM names WHERE draw = 'visited'), count(last_visit)
		FROM hosts`).Scan(&reach.Known, &reach.Visited)
	return reach, failed("count names", err)
}

// LatelyReached returns hosts that were described last, newest first.
func (s *Store) LatelyReached(ctx context.Context, limit int) ([]stargazer.Host, error) {
	hosts, err := list(s.read(ctx), whole[stargazer.Host], "SELECT host FROM servers WHERE status = 'up' ORDER BY revision DESC LIMIT $1", limit)
	return hosts, failed("read the servers described last", err)
}

// KeptOut counts the names that have opted out, which is all that may be said
// of them.
func (s *Store) KeptOut(ctx context.Context) (count int64, err error) {
	err = s.read(ctx).Row("SELECT count(*) FROM servers WHERE status = 'opted_out'").Scan(&count)
	return count, failed("count those that keep out", err)
}
