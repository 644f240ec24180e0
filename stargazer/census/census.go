package census

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
)

// Census is the listed servers at one time. It never changes, so requests read
// it without a lock.
type Census struct {
	At         time.Time
	schedule   stargazer.Schedule
	servers    []*packedServer // by host
	unfeatured map[stargazer.Host]bool
	derived    sync.Map // the figures made by Once and keptWith
}

// Once returns a function that calls compute only once for each census, and
// keeps the result for as long as that census lives.
func Once[T any](compute func(*Census) T) func(*Census) T {
	return func(c *Census) T {
		figure, _ := c.derived.LoadOrStore(&compute, sync.OnceValue(func() T { return compute(c) }))
		return figure.(func() T)()
	}
}

// keptWith is Once for a figure that needs the store. It keeps the first reading that succeeds.
func keptWith[T any](c *Census, key any, read func() (T, error)) (T, error) {
	if figure, found := c.derived.Load(key); found {
		return figure.(T), nil
	}
	figure, err := read()
	if err == nil {
		c.derived.Store(key, figure)
	}
	return figure, err
}

// Featured reports whether the site may put a name forward, as in a list of the largest servers.
func (c *Census) Featured(host stargazer.Host) bool { return !c.unfeatured[host] }

// Len is the number of listed servers.
func (c *Census) Len() int { return len(c.servers) }

// All yields the servers by host.
func (c *Census) All(yield func(stargazer.Server) bool) {
	for _, p := range c.servers {
		if !yield(p.unpack()) {
			return
		}
	}
}

var summaryOf = Once(func(c *Census) Summary { return Summarize(c.All, c.At) })

// Summary returns the totals of the census.
func (c *Census) Summary() Summary { return summaryOf(c) }

// splitAt splits sorted servers at a host, which is left out.
func splitAt(servers []*packedServer, host stargazer.Host) (before, after []*packedServer) {
	i, found := slices.BinarySearchFunc(servers, host, func(p *packedServer, host stargazer.Host) int { return cmp.Compare(p.host, host) })
	if found {
		return servers[:i], servers[i+1:]
	}
	return servers[:i], servers[i:]
}

// change gives a host's new state, which is nil if it is no longer listed.
type change struct {
	host   stargazer.Host
	server *packedServer
}

// applied returns a copy of the servers with the changes, at most one a host.
func applied(servers []*packedServer, changes []change) []*packedServer {
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.host, b.host) })
	merged := make([]*packedServer, 0, len(servers)+len(changes))
	for _, change := range changes {
		var before []*packedServer
		before, servers = splitAt(servers, change.host)
		if merged = append(merged, before...); change.server != nil {
			merged = append(merged, change.server)
		}
	}
	return append(merged, servers...)
}

// Server returns a listed server by its name.
func (c *Census) Server(host stargazer.Host) (server stargazer.Server, listed bool) {
	if before, after := splitAt(c.servers, host); len(before)+len(after) < len(c.servers) {
		return c.servers[len(before)].unpack(), true
	}
	return server, false
}
