package store

import (
	"context"
	"iter"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

func hostAndServerFields(s *stargazer.Server) []any {
	return serverColumns.of(s, text(&s.Host))
}

// Revision returns a number that rises whenever a server changes.
func (s *Store) Revision(ctx context.Context) (revision int64, err error) {
	err = s.read(ctx).Row("SELECT revision FROM state").Scan(&revision)
	return revision, failed("read the revision", err)
}

// Changes calls changed for each server that changed after a revision, be it
// listed or not, as Server.Shown gives it. An alias among them may lead to a
// server that is not listed, and must then not be shown.
func (s *Store) Changes(ctx context.Context, since int64, changed func(stargazer.Server)) error {
	var server stargazer.Server
	err := s.read(ctx).Each(hostAndServerFields(&server), func() error { changed(server.Shown()); return nil },
		"SELECT "+serverColumns.list("")+", host FROM servers WHERE revision > $1", since)
	return failed("read changed servers", err)
}

// Server returns a server that is listed, an alias of one, or opted out, as it
// stood at a time; the zero time is the present. Otherwise it returns ErrNotFound.
func (s *Store) Server(ctx context.Context, host stargazer.Host, at time.Time) (stargazer.Server, error) {
	d := &directory{conn: s.read(ctx)}
	server := d.RecordOf(host).Server
	if !at.IsZero() && server.Status != stargazer.OptedOut {
		past, err := serversAt(d.conn, nil, at, oneHost(host))
		d.note(err)
		server = append(past, stargazer.Server{})[0]
	}
	if server.Listed() || server.Status == stargazer.OptedOut || d.RecordOf(server.AliasOf).Listed() || d.err != nil {
		return server.Shown(), failed("read "+string(host), d.err)
	}
	return stargazer.Server{}, ErrNotFound
}

// Servers yields the servers that were listed at a time, by name; the zero
// time is the present. It ends after yielding an error.
func (s *Store) Servers(ctx context.Context, at time.Time) iter.Seq2[stargazer.Server, error] {
	return inPages(ctx, s, pageSize, func(db conn, page []stargazer.Server, after, last stargazer.Host) (_ []stargazer.Server, err error) {
		if page == nil && last != lastName {
			page = make([]stargazer.Server, 0, pageSize)
		}
		if at.IsZero() {
			var server stargazer.Server
			err = db.Each(hostAndServerFields(&server), func() error { page = append(page, server); return nil },
				"SELECT "+serverColumns.list("")+", host FROM servers WHERE host > $1 AND host <= $2 ORDER BY host", after, last)
		} else {
			page, err = serversAt(db, page, at, hostsBetween(after, last))
		}
		return slices.DeleteFunc(page, func(s stargazer.Server) bool { return !s.Listed() }), failed("read servers", err)
	})
}

// ConfirmedAliases returns the aliases that a server names as its own.
func (s *Store) ConfirmedAliases(ctx context.Context, host stargazer.Host) ([]stargazer.Host, error) {
	aliases, err := list(s.read(ctx), whole[stargazer.Host],
		"SELECT a.host FROM servers s JOIN servers a ON a.host = s.own_domain AND a.alias_of = s.host WHERE s.host = $1", host)
	return aliases, failed("read the aliases of "+string(host), err)
}

// ServerOfDomain returns the listed server that gives a name as the domain of its
// accounts, or nothing. Anyone may claim a domain, so one under the same registrable
// domain goes first, and only such a one may claim a name that is listed itself.
func (s *Store) ServerOfDomain(ctx context.Context, domain stargazer.Host) (stargazer.Host, error) {
	d := &directory{conn: s.read(ctx)}
	for _, host := range d.hosts("SELECT host FROM servers WHERE own_domain = $1 AND host <> $1 ORDER BY alias_of IS NOT NULL, domain <> $2, first_seen LIMIT 20",
		domain, domain.Domain()) {
		if d.RecordOf(host).Listed() && (host.Domain() == domain.Domain() || !d.RecordOf(domain).Listed()) {
			return host, nil
		}
	}
	return "", failed("look for the server of "+string(domain), d.err)
}

// Unlisted returns the names that have a status but no place in the census. An alias
// leads to its original, and a server that opted out to nothing. It is for the private side.
func (s *Store) Unlisted(ctx context.Context) (map[stargazer.Host]stargazer.Host, error) {
	names := map[stargazer.Host]stargazer.Host{}
	var name, original stargazer.Host
	err := s.read(ctx).Each([]any{&name, text(&original)}, func() error { names[name] = original; return nil },
		"SELECT host, NULL FROM servers WHERE status = 'opted_out' UNION ALL SELECT host, alias_of FROM servers WHERE alias_of IS NOT NULL")
	return names, failed("read the names that are not listed", err)
}
