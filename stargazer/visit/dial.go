package visit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"code.dny.dev/ssrf"
)

const (
	httpsPort = 443
	// perFamily bounds the IPv4 and the IPv6 addresses tried, so that one name
	// cannot make us connect to many machines.
	perFamily = 2
)

var labNetworks = []netip.Prefix{
	netip.MustParsePrefix("127.0.0.0/8"),
	netip.MustParsePrefix("10.0.0.0/8"),
	netip.MustParsePrefix("172.16.0.0/12"),
	netip.MustParsePrefix("192.168.0.0/16"),
	netip.MustParsePrefix("::1/128"),
	netip.MustParsePrefix("fc00::/7"),
}

// guard decides what may be dialled: public addresses, or else the lab alone.
type guard struct {
	lab  netip.Prefix
	port uint16
	ssrf *ssrf.Guardian
}

func newGuard(lab netip.Prefix, labPort int) (guard, error) {
	holdsLab := func(network netip.Prefix) bool { return network.Bits() <= lab.Bits() && network.Contains(lab.Addr()) }
	switch {
	case lab == netip.Prefix{} && labPort != 0:
		return guard{}, errors.New("a lab port needs a lab network")
	case lab != netip.Prefix{} && !slices.ContainsFunc(labNetworks, holdsLab):
		return guard{}, fmt.Errorf("the lab network %s is not wholly loopback or private", lab)
	case labPort < 0 || labPort > math.MaxUint16:
		return guard{}, fmt.Errorf("the lab port %d is not between 1 and 65535", labPort)
	}
	port := uint16(cmp.Or(labPort, httpsPort))
	return guard{lab, port, ssrf.New(ssrf.WithPorts(port), ssrf.WithAllowedV4Prefixes(lab), ssrf.WithAllowedV6Prefixes(lab))}, nil
}

func (g guard) allows(address netip.Addr) bool {
	return address.IsValid() && g.ssrf.SafeAddr(address) == nil && (!g.lab.IsValid() || g.lab.Contains(address))
}

// control checks the address that the socket is about to connect to.
func (g guard) control(network, address string, conn syscall.RawConn) error {
	if target, err := netip.ParseAddrPort(address); err != nil || !g.allows(target.Addr()) {
		return ssrf.ErrProhibitedIP
	}
	return g.ssrf.Safe(network, address, conn)
}

// candidates picks the addresses to try, IPv4 first: many machines have an
// IPv6 address that leads nowhere.
func (g guard) candidates(addresses []netip.Addr) []netip.Addr {
	var v4, v6 []netip.Addr
	for _, address := range addresses {
		switch address = address.Unmap(); {
		case !g.allows(address):
		case address.Is4():
			v4 = append(v4, address)
		default:
			v6 = append(v6, address)
		}
	}
	return slices.Concat(v4[:min(len(v4), perFamily)], v6[:min(len(v6), perFamily)])
}

// dial connects to the first address that answers. Each but the last gets only
// a share of the timeout. After a failure, the address is the last that refused.
func (g guard) dial(ctx context.Context, addresses []netip.Addr, timeout time.Duration) (net.Conn, netip.Addr, error) {
	addresses = g.candidates(addresses)
	if len(addresses) == 0 {
		return nil, netip.Addr{}, errNoAddress
	}
	why, refuser := errNoAnswer, netip.Addr{}
	for i, address := range addresses {
		dialer := net.Dialer{Control: g.control, Timeout: timeout}
		if i < len(addresses)-1 {
			dialer.Timeout = timeout / (2*perFamily + 1)
		}
		conn, err := dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(address, g.port).String())
		if err == nil {
			return conn, address, nil
		}
		if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ECONNRESET) {
			why, refuser = errRefused, address
		}
	}
	return nil, refuser, why
}

// ipVersions remembers whether IPv4 and IPv6 have been seen to work from this
// machine. Having an address or a route is no proof: many lead nowhere.
type ipVersions struct{ v4, v6 atomic.Bool }

// explain takes the result of dialling, and the address that answered if one
// did. It blames our own machine for silence in a family that has never worked.
// Where neither has, silence over IPv4 is left to the crawler's check for an outage.
func (f *ipVersions) explain(result failure, answered netip.Addr, tried []netip.Addr) failure {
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
