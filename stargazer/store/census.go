package store

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.org/stargazer/stargazer"
)

// Everything that this file returns may be shown in public.

const (
	// pageSize bounds one query, so that a slow consumer holds no connection.
	pageSize    = 2000
	pagesAtOnce = 2
	// lastName sorts after every host.
	lastName stargazer.Host = "~"
)

func hostAndServerFields(s *stargazer.Server) []any {
	return append([]any{text(&s.Host)}, serverFields(s)...)
}

// Revision returns a number that rises whenever a server changes.
func (s *Store) Revision(ctx context.Context) (revision int64, err error) {
	if err := s.read(ctx).row("SELECT revision FROM state").Scan(&revision); err != nil {
		return 0, fmt.Errorf("read the revision: %w", err)
	}
	return revision, nil
}

// Changes calls changed for each server that changed after a revision, be it
// listed or not, as Server.Shown gives it. An alias among them may lead to a
// server that is not listed, and must then not be shown.
func (s *Store) Changes(ctx context.Context, since int64, changed func(stargazer.Server)) error {
	var server stargazer.Server
	err := s.read(ctx).each(hostAndServerFields(&server), func() error { changed(server.Shown()); return nil },
		"SELECT host, "+serverColumns+" FROM servers WHERE revision > $1", since)
	if err != nil {
		return fmt.Errorf("read changed servers: %w", err)
	}
	return nil
}

// Server returns a server that is listed, an alias of one, or opted out, as it
// stood at a time; the zero time is the present. Otherwise it returns ErrNotFound.
func (s *Store) Server(ctx context.Context, host stargazer.Host, at time.Time) (stargazer.Server, error) {
	db := s.read(ctx)
	present, err := db.serverRow(host)
	server := present.Server
	if err == nil && !at.IsZero() && present.Status != stargazer.OptedOut {
		var past pastRow
		if err = db.row(s.pastQuery()+" AND s.host = $2", at.UnixMilli(), host).Scan(past.fields()...); missing(err) {
			return stargazer.Server{}, ErrNotFound
		}
		server = past.shown()
	}
	original := serverRow{Server: server}
	if err == nil && server.Status == stargazer.Alias {
		original, err = db.serverRow(server.AliasOf)
	}
	switch {
	case err != nil:
		return stargazer.Server{}, fmt.Errorf("read %s: %w", host, err)
	case server.Status != stargazer.OptedOut && !original.Listed():
		return stargazer.Server{}, ErrNotFound
	}
	return server.Shown(), nil
}

// Servers yields the servers that were listed at a time, by name; the zero
// time is the present. It ends after yielding an error.
func (s *Store) Servers(ctx context.Context, at time.Time) iter.Seq2[stargazer.Server, error] {
	return func(yield func(stargazer.Server, error) bool) {
		for after := stargazer.Host(""); after != lastName; {
			var pages [pagesAtOnce][]stargazer.Server
			var reading errgroup.Group
			for i := 0; i < pagesAtOnce && after != lastName; i++ {
				first, last := after, lastName
				err := s.read(ctx).row("SELECT host FROM servers WHERE host > $1 ORDER BY host LIMIT 1 OFFSET $2", after, pageSize-1).Scan(&last)
				reading.Go(func() error {
					if err == nil || missing(err) {
						pages[i], err = s.serversBetween(s.read(ctx), at, first, last)
					}
					return err
				})
				after = last
			}
			if err := reading.Wait(); err != nil {
				yield(stargazer.Server{}, fmt.Errorf("read servers: %w", err))
				return
			}
			for _, page := range pages {
				for _, server := range page {
					if !yield(server, nil) {
						return
					}
				}
			}
		}
	}
}

// serversBetween returns the listed servers after one name, up to another.
func (s *Store) serversBetween(db conn, at time.Time, after, last stargazer.Host) ([]stargazer.Server, error) {
	if at.IsZero() {
		return list(db, hostAndServerFields, "SELECT host, "+serverColumns+" FROM servers s WHERE host > $1 AND host <= $2 AND "+isListed+
			" ORDER BY host", after, last)
	}
	var past pastRow
	page := make([]stargazer.Server, 0, pageSize)
	err := db.each(past.fields(), func() error {
		if past.then.Listed() {
			page = append(page, past.shown())
		}
		return nil
	}, s.pastQuery()+" AND s.host > $2 AND s.host <= $3 ORDER BY s.host", at.UnixMilli(), after, last)
	return page, err
}

// pastRow is a snapshot beside what decides how finely it may be shown.
type pastRow struct{ then, present stargazer.Server }

// pastColumns selects a pastRow from snapshots p and servers s, but for its last
// visit. A server's earlier name is shown no finer than the server is now.
var pastColumns = "s.host, p." + strings.ReplaceAll(stateColumns, ", ", ", p.") + ", s.first_seen, " +
	withOriginal("accounts", "CASE WHEN s.accounts IS NULL OR s.accounts < o.accounts THEN s.accounts ELSE o.accounts END") + ", " +
	withOriginal("suspicion", "coalesce(s.suspicion, o.suspicion)") + ", " + withOriginal("cdn", "coalesce(s.cdn, o.cdn)")

func withOriginal(column, combined string) string {
	return "CASE WHEN s.alias_of IS NULL THEN s." + column + " ELSE (SELECT " + combined + " FROM servers o WHERE o.host = s.alias_of) END"
}

// hasPublicPast holds for one of servers s unless it opted out, under this name or a later one.
const hasPublicPast = `s.status <> 'opted_out' AND
	(s.alias_of IS NULL OR (SELECT o.status <> 'opted_out' AND NOT o.no_history FROM servers o WHERE o.host = s.alias_of))`

// pastQuery selects each server as it stood at $1. An opt-out reaches back.
func (s *Store) pastQuery() string {
	return "SELECT " + pastColumns + `, (SELECT ended_at FROM visits v
			WHERE v.host = s.host AND ended_at <= $1 AND outcome <> 'beyond_reach' ORDER BY ended_at DESC LIMIT 1)
		FROM servers s ` + s.snapshotAt + " WHERE p.status <> 'opted_out' AND " + hasPublicPast
}

func (r *pastRow) fields() []any {
	return append(append([]any{text(&r.then.Host)}, stateFields(&r.then)...), stamp{&r.then.FirstSeen},
		&r.present.Accounts, text(&r.present.Suspicion), text(&r.present.Location.CDN), stamp{&r.then.LastVisit})
}

func (r pastRow) shown() stargazer.Server {
	if r.then.Status == stargazer.Up { // later visits that found no change left no snapshot
		r.then.DescribedAt = later(r.then.DescribedAt, r.then.LastVisit)
	}
	return r.then.NoFinerThan(r.present)
}

// snapshotQuery selects snapshots that may be shown; each has its own time as its last visit.
var snapshotQuery = "SELECT " + pastColumns + `, p.observed_at FROM snapshots p CROSS JOIN servers s
	WHERE s.host = p.host AND p.status <> 'opted_out' AND ` + hasPublicPast

func (c conn) snapshots(filter string, args ...any) ([]stargazer.Snapshot, error) {
	var past pastRow
	var all []stargazer.Snapshot
	err := c.each(past.fields(), func() error {
		server := past.shown().Shown()
		server.AliasOf = "" // the original may have opted out since
		all = append(all, stargazer.Snapshot{Server: server, ObservedAt: server.LastVisit})
		return nil
	}, snapshotQuery+filter, args...)
	if err != nil {
		return nil, fmt.Errorf("read snapshots: %w", err)
	}
	return all, nil
}

// History returns a server's snapshots, oldest first.
func (s *Store) History(ctx context.Context, host stargazer.Host) ([]stargazer.Snapshot, error) {
	return s.read(ctx).snapshots(" AND p.host = $1 ORDER BY p.observed_at", host)
}

// Snapshots yields all snapshots up to a time, by name and then oldest first;
// the zero time is the present. It ends after yielding an error.
func (s *Store) Snapshots(ctx context.Context, until time.Time) iter.Seq2[stargazer.Snapshot, error] {
	if until.IsZero() {
		until = endOfTime
	}
	return func(yield func(stargazer.Snapshot, error) bool) {
		for last := (stargazer.Snapshot{}); ; {
			page, err := s.read(ctx).snapshots(` AND (p.host, p.observed_at) > ($1, $2) AND s.host >= $1 AND p.observed_at <= $3
				ORDER BY p.host, p.observed_at LIMIT $4`, last.Host, last.ObservedAt.UnixMilli(), until.UnixMilli(), pageSize)
			if err != nil {
				yield(stargazer.Snapshot{}, err)
				return
			}
			for _, last = range page {
				if !yield(last, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
		}
	}
}

// ConfirmedAliases returns the aliases that a server names as its own.
func (s *Store) ConfirmedAliases(ctx context.Context, host stargazer.Host) ([]stargazer.Host, error) {
	aliases, err := list(s.read(ctx), whole[stargazer.Host],
		"SELECT a.host FROM servers s JOIN servers a ON a.host = s.own_domain AND a.alias_of = s.host WHERE s.host = $1", host)
	if err != nil {
		return nil, fmt.Errorf("read the aliases of %s: %w", host, err)
	}
	return aliases, nil
}

// ServerOfDomain returns the listed server that gives a name as the domain of its
// accounts, or nothing. Anyone may claim a domain, so one under that name goes first.
func (s *Store) ServerOfDomain(ctx context.Context, domain stargazer.Host) (stargazer.Host, error) {
	claimants, err := list(s.read(ctx), whole[stargazer.Host],
		"SELECT host FROM servers s WHERE own_domain = $1 AND host <> $1 AND "+isListed+" ORDER BY domain <> $2, first_seen LIMIT 1", domain, domain.Domain())
	if err != nil {
		return "", fmt.Errorf("look for the server of %s: %w", domain, err)
	}
	return append(claimants, "")[0], nil
}
