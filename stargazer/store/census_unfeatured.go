package store

import (
	"context"

	"example.org/stargazer/stargazer"
)

// Unfeature records that the site must not put a name forward, or with undo that it may again.
// The name need not be known yet. It reports whether anything changed.
func (s *Store) Unfeature(ctx context.Context, host stargazer.Host, undo bool) (changed bool, err error) {
	statement := "INSERT INTO unfeatured (host) VALUES ($1) ON CONFLICT DO NOTHING RETURNING host"
	if undo {
		statement = "DELETE FROM unfeatured WHERE host = $1 RETURNING host"
	}
	err = s.write(ctx, "unfeature "+string(host), func(t tx) error {
		hosts, err := list(t.conn, whole[stargazer.Host], statement, host)
		if changed = len(hosts) > 0; err != nil {
			return err
		}
		return t.Exec("UPDATE state SET revision = revision + 1")
	})
	return changed, err
}

// Unfeatured returns the names that the site must not put forward, with the other names of the same servers.
func (s *Store) Unfeatured(ctx context.Context) (map[stargazer.Host]bool, error) {
	hosts := map[stargazer.Host]bool{}
	var host stargazer.Host
	err := s.read(ctx).Each([]any{&host}, func() error { hosts[host] = true; return nil }, `SELECT host FROM unfeatured
		UNION SELECT s.host FROM unfeatured u CROSS JOIN servers s WHERE s.alias_of = u.host
		UNION SELECT s.alias_of FROM unfeatured u CROSS JOIN servers s WHERE s.host = u.host AND s.alias_of IS NOT NULL`)
	return hosts, failed("read the names that are not featured", err)
}
