package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.org/stargazer/stargazer"
)

// historiesAtOnce keeps a query near pageSize rows.
const historiesAtOnce = 100

// HostsThatRan returns every name whose history may show a software, to be passed
// to Histories. They are not to be shown, since some of them keep out.
func (s *Store) HostsThatRan(ctx context.Context, software string) ([]stargazer.Host, error) {
	// A server that has turned small shows only the start of a longer name.
	hosts, err := list(s.read(ctx), whole[stargazer.Host],
		"SELECT DISTINCT host FROM snapshots WHERE substr(software, 1, length($1)) = $1", software)
	return hosts, failed("find the servers that ran a software", err)
}

// Histories calls visit for each snapshot that History gives of the hosts, each host's oldest first.
func (s *Store) Histories(ctx context.Context, hosts []stargazer.Host, visit func(*stargazer.Snapshot)) error {
	for batch := range slices.Chunk(hosts, historiesAtOnce) {
		places, args := make([]string, len(batch)), make([]any, len(batch))
		for i, host := range batch {
			places[i], args[i] = fmt.Sprint("$", i+1), host
		}
		page, _, err := s.read(ctx).snapshots("p.host IN ("+strings.Join(places, ", ")+") ORDER BY p.host, p.observed_at", args...)
		if err != nil {
			return err
		}
		for i := range page {
			visit(&page[i])
		}
	}
	return nil
}
