package crawl

import (
	"net/netip"
	"slices"
)

const (
	// spacing is how many visits pass before one domain or one address is visited
	// again, while other work waits. That holds a flood to 3% of visits, and still
	// covers a hosting domain's 300 servers in a week.
	spacing = 32
	// unlikelySpacing is the same for names that are hardly ever servers.
	unlikelySpacing = 2*spacing - 1
)

// recentVisits are the latest visits, newest first. The domains and addresses of
// the first few count as busy. The addresses never leave memory.
type recentVisits []*job

func (r recentVisits) latest(n int) recentVisits { return r[:min(len(r), n)] }

func (r recentVisits) with(j *job) recentVisits {
	return slices.Insert(r.latest(unlikelySpacing-1), 0, j)
}

func (r recentVisits) hasUnlikely() bool {
	return slices.ContainsFunc(r, func(j *job) bool { return j.Unlikely })
}

func (r recentVisits) busyDomains() map[string]bool {
	domains := map[string]bool{}
	for _, j := range r.latest(spacing) {
		domains[j.Host.Domain()] = true
	}
	return domains
}

func (r recentVisits) hasAddress(addresses []netip.Addr) bool {
	for _, j := range r.latest(spacing) {
		for _, visited := range j.addresses {
			// One IPv6 machine usually has a whole /64.
			if slices.ContainsFunc(addresses, netip.PrefixFrom(visited, min(visited.BitLen(), 64)).Contains) {
				return true
			}
		}
	}
	return false
}
