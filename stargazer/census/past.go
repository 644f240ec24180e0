package census

import (
	"context"
	"slices"
	"time"

	"example.org/stargazer/stargazer"
)

// nearby is how far apart two times may be for one's census to be made from the
// other's. Beyond that, it is as quick to read all servers.
const nearby = 5 * 24 * time.Hour

// pastCensus builds the census at a past time. If one was built lately for a time
// nearby, or for the same time before a visit, only the servers that differ are read.
func (r *Reader) pastCensus(ctx context.Context, at time.Time) (*Census, error) {
	if err := r.building.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.building.Release(1)
	revision, err := r.store.Revision(ctx)
	if err != nil {
		return nil, err
	}
	r.built = slices.DeleteFunc(r.built, func(e Entry[*Census]) bool { return e.Revision > revision }) // an older backup was restored
	var nearest Entry[*Census]
	distance := nearby
	for _, e := range r.built {
		if d := e.Value.At.Sub(at).Abs(); d <= distance {
			nearest, distance = e, d
		}
	}
	census := &Census{At: at}
	if nearest.Value != nil {
		census.servers, err = r.pastServersFrom(ctx, at, nearest)
	} else {
		census.servers, err = r.pastServers(ctx, at)
	}
	if err != nil {
		return nil, err
	}
	r.built = append(slices.DeleteFunc(r.built, func(e Entry[*Census]) bool { return e.Value.At.Equal(at) }), Entry[*Census]{census, revision})
	r.built = slices.Delete(r.built, 0, max(len(r.built)-pastKept, 0))
	return census, nil
}

func (r *Reader) pastServers(ctx context.Context, at time.Time) ([]*packedServer, error) {
	present, err := r.At(ctx, time.Time{})
	if err != nil {
		return nil, err
	}
	servers, others := make([]*packedServer, 0, present.Len()), walk(present.servers)
	for server, err := range r.store.Servers(ctx, at) {
		if err != nil {
			return nil, err
		}
		servers = append(servers, packLike(server, others.to(server.Host)))
	}
	return servers, nil
}

func (r *Reader) pastServersFrom(ctx context.Context, at time.Time, base Entry[*Census]) ([]*packedServer, error) {
	var changes []change
	others := walk(base.Value.servers)
	err := r.store.PastChanges(ctx, at, base.Value.At, base.Revision, func(s stargazer.Server) {
		c := change{host: s.Host}
		if s.Listed() {
			c.server = packLike(s, others.to(s.Host))
		}
		changes = append(changes, c)
	})
	return applied(base.Value.servers, changes), err
}

// walk finds servers in a sorted list, for hosts that come in order.
type walk []*packedServer

// to returns a host's server, or nil.
func (w *walk) to(host stargazer.Host) *packedServer {
	for ; len(*w) > 0 && (*w)[0].host <= host; *w = (*w)[1:] {
		if (*w)[0].host == host {
			return (*w)[0]
		}
	}
	return nil
}
