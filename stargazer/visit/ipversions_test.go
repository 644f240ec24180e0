package visit

import (
	"net/netip"
	"testing"
	"time"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
)

func TestSilenceInAFamilyThatNeverWorkedIsOurLimit(t *testing.T) {
	v4, v6, none := loopback, netip.IPv6Loopback(), netip.Addr{}
	for name, c := range map[string]struct {
		worked netip.Addr
		tried  []netip.Addr
		want   failure
	}{
		"IPv6 only, at the start":      {none, []netip.Addr{v6}, errNoIPv6},
		"IPv6 only, from IPv4":         {v4, []netip.Addr{v6}, errNoIPv6},
		"IPv6 only, where IPv6 worked": {v6, []netip.Addr{v6}, errNoAnswer},
		"IPv4 only, from IPv6":         {v6, []netip.Addr{v4}, errNoIPv4},
		"IPv4 only, at the start":      {none, []netip.Addr{v4}, errNoAnswer},
		"both":                         {v4, []netip.Addr{v4, v6}, errNoAnswer},
	} {
		var f ipVersions
		_ = f.explain("", c.worked, nil)
		expect.Equal(t, name, f.explain(errNoAnswer, none, c.tried), c.want)
	}
}

func TestAnIPv6OnlyServerThatWeCannotDialIsBeyondReach(t *testing.T) {
	w := newWorld(t, routes{})
	w.config.Lab, w.plan.Addresses = netip.MustParsePrefix("::1/128"), []netip.Addr{netip.IPv6Loopback()}
	w.config.RequestTimeout = time.Nanosecond // over before the attempt to connect, so that nothing answers it
	expect.Equal(t, "reason", w.expect(stargazer.BeyondReach).Reason, string(errNoIPv6))
}
