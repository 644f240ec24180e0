package crawl

import (
	"net/netip"
	"slices"
)

// spacing is how many visits pass before one domain or one address is visited
// again, while other work waits. That holds a flood to 3% of visits, and still
// covers a hosting domain's 300 servers in a week.
const spacing = 32

// crowd remembers the latest visits. The addresses never leave memory.
type crowd struct {
	visits [spacing]struct {
		domain   string
		networks []netip.Prefix
	}
	next          int
	longShotsFrom int // the visit from which one is allowed again
}

func (c *crowd) add(j *job) {
	if j.longShot {
		c.longShotsFrom = c.next + 2*spacing
	}
	visit := &c.visits[c.next%spacing]
	c.next++
	visit.domain, visit.networks = j.host.Domain(), nil
	for _, address := range j.addresses {
		// One IPv6 machine usually has a whole /64.
		visit.networks = append(visit.networks, netip.PrefixFrom(address, min(address.BitLen(), 64)))
	}
}

func (c *crowd) hasLongShot() bool { return c.next < c.longShotsFrom }

func (c *crowd) hasDomain(domain string) bool {
	for i := range c.visits {
		if c.visits[i].domain == domain {
			return true
		}
	}
	return false
}

func (c *crowd) hasAddress(addresses []netip.Addr) bool {
	for i := range c.visits {
		for _, network := range c.visits[i].networks {
			if slices.ContainsFunc(addresses, network.Contains) {
				return true
			}
		}
	}
	return false
}
