package visit

import (
	"context"
	"io"
	"slices"

	"example.org/stargazer/nodeinfo"
	"example.org/stargazer/stargazer"
)

// shortListBytes is how much of a peer list is held without waiting for a turn: about 1,500 names.
const shortListBytes = 32 << 10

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
	var peers nameList
	var itself int64 // 1 if the server lists itself
	long := false
	defer func() {
		if long {
			peers.dropIndex()
			v.report.LongList = stargazer.ListingsFromEnd(peers.count, peers.backward())
		} else {
			v.report.Peers = slices.Collect(peers.backward())
			slices.Reverse(v.report.Peers)
		}
	}()
	for name, err := range nodeinfo.Peers(list) {
		if err != nil {
			return err
		}
		switch host, err := v.names.Parse(name); {
		case err != nil:
		case host == v.plan.Host:
			itself = 1
		case !peers.add(host):
			return errTooLarge
		}
		if !long && peers.size > shortListBytes {
			if long = true; v.plan.AwaitListTurn != nil {
				v.timer.without(v.plan.AwaitListTurn)
			}
		}
	}
	v.report.Description.PeerCount = stargazer.CountOf(int64(peers.count) + itself)
	return nil
}
