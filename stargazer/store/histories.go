package store

import (
	"context"
	"slices"

	"example.org/stargazer/stargazer"
)

// HostsThatRan returns every name whose history may show a software, to be passed
// to ReleaseHistories. They are not to be shown, since some of them keep out.
func (s *Store) HostsThatRan(ctx context.Context, software string) ([]stargazer.Host, error) {
	// A server that has turned small shows only the start of a longer name.
	hosts, err := list(s.read(ctx), whole[stargazer.Host],
		"SELECT DISTINCT host FROM snapshots WHERE substr(software, 1, length($1)) = $1", software)
	return hosts, failed("find the servers that ran a software", err)
}

var releaseColumns = columnsNamed("status", "software", "version", "suspicion", "described_at")

// ReleaseHistories calls visit for each snapshot that History gives of the hosts, each host's
// oldest first. They hold only what is needed to tell their release and whether they count.
func (s *Store) ReleaseHistories(ctx context.Context, hosts []stargazer.Host, visit func(*stargazer.Snapshot)) (err error) {
	var page []stargazer.Snapshot
	for batch := range slices.Chunk(hosts, historiesAtOnce) {
		if page, err = withoutGaps(s.read(ctx).snapshots(page, releaseColumns, hostsAmong(batch), endOfTime)); err != nil {
			return err
		}
		for i := range page {
			visit(&page[i])
		}
	}
	return nil
}
