package visit

import (
	"context"
	"io"

	"example.org/stargazer/nodeinfo"
	"example.org/stargazer/stargazer"
)

// maxPeers bounds the memory that a list of very short names can take. Names
// of a usual length reach the size limit first.
const maxPeers = 2_000_000

func (v *visit) readPeers(ctx context.Context) *result {
	if !v.plan.ReadPeers {
		return nil
	}
	got := v.fetch(ctx, v.urlOf(stargazer.PeersPath), peerList, v.takePeers)
	v.report.Unread.Peers = got.failure.temporary()
	return v.endsVisit("The peer list", got.failure)
}

// takePeers keeps the names that it could read, but counts only a whole list.
func (v *visit) takePeers(list io.Reader) error {
	seen := map[stargazer.Host]struct{}{}
	for name, err := range nodeinfo.Peers(list) {
		if err != nil {
			return err
		}
		host, err := v.names.Parse(name)
		if _, again := seen[host]; again || err != nil {
			continue
		}
		if len(seen) == maxPeers {
			return errTooLarge
		}
		seen[host] = struct{}{}
		if host != v.plan.Host {
			v.report.Peers = append(v.report.Peers, host)
		}
	}
	v.report.Description.PeerCount = stargazer.CountOf(int64(len(seen)))
	return nil
}
