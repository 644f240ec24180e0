package visit

import (
	"net/netip"
	"slices"
	"sync/atomic"
)

// families remembers whether IPv4 and IPv6 have been seen to work from this
// machine. Having an address or a route is no proof: many lead nowhere.
type families struct{ v4, v6 atomic.Bool }

// explain takes the result of dialling, and the address that answered if one
// did. It blames our own machine for silence in a family that has never worked.
// Where neither has, silence over IPv4 is left to the crawler's check for an outage.
func (f *families) explain(result trouble, answered netip.Addr, tried []netip.Addr) trouble {
	switch {
	case answered.Is4():
		f.v4.Store(true)
	case answered.Is6():
		f.v6.Store(true)
	case result != errNoAnswer:
	case !f.v6.Load() && !slices.ContainsFunc(tried, netip.Addr.Is4):
		return errNoIPv6
	case !f.v4.Load() && f.v6.Load() && !slices.ContainsFunc(tried, netip.Addr.Is6):
		return errNoIPv4
	}
	return result
}
