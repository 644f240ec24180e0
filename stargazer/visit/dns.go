package visit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"example.org/stargazer/stargazer"
)

const lookUpTimeout = 10 * time.Second

func newResolver(server netip.AddrPort) *net.Resolver {
	resolver := &net.Resolver{PreferGo: true}
	if server.IsValid() {
		resolver.Dial = func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, server.String())
		}
	}
	return resolver
}

// LookUp returns the host's addresses that a visit may dial. With none, the
// error is stargazer.ErrNoSuchName, unless DNS itself failed.
func (v *Visitor) LookUp(ctx context.Context, host stargazer.Host) ([]netip.Addr, error) {
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	// Asked together, one family's "no such record" can hide the other's failure.
	var v4, v6 []netip.Addr
	var err4, err6 error
	var both sync.WaitGroup
	both.Go(func() { v4, err4 = v.resolver.LookupNetIP(ctx, "ip4", absolute(host)) })
	both.Go(func() { v6, err6 = v.resolver.LookupNetIP(ctx, "ip6", absolute(host)) })
	both.Wait()
	if addresses := v.guard.candidates(slices.Concat(v4, v6)); len(addresses) > 0 {
		return addresses, nil
	}
	if err := cmp.Or(dnsFailure(ctx, err4), dnsFailure(ctx, err6)); err != nil {
		return nil, fmt.Errorf("look up %s: %w", host, err)
	}
	return nil, stargazer.ErrNoSuchName
}

// AsksRemoval reports whether the host's DNS has the opt-out TXT record.
func (v *Visitor) AsksRemoval(ctx context.Context, host stargazer.Host) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, lookUpTimeout)
	defer cancel()
	records, err := v.resolver.LookupTXT(ctx, stargazer.OptOutLabel+"."+absolute(host))
	if err := dnsFailure(ctx, err); err != nil {
		return false, fmt.Errorf("look up the TXT record of %s: %w", host, err)
	}
	return slices.ContainsFunc(records, func(record string) bool {
		// Some DNS panels store the quotes that were typed into them.
		return strings.EqualFold(strings.Trim(record, `" `), stargazer.OptOutValue)
	}), nil
}

// absolute keeps the machine's search domains from being tried.
func absolute(host stargazer.Host) string { return string(host) + "." }

// dnsFailure is nil if DNS gave an answer, even an empty one. It replaces the
// resolver's errors, which name addresses.
func dnsFailure(ctx context.Context, err error) error {
	dns, ok := errors.AsType[*net.DNSError](err)
	_, otherFamily := errors.AsType[*net.AddrError](err)
	switch {
	case err == nil, otherFamily, ok && dns.IsNotFound:
		return nil
	case errors.Is(ctx.Err(), context.Canceled):
		return ctx.Err()
	case ok && dns.IsTimeout:
		return errors.New("DNS did not answer in time")
	}
	return errors.New("the DNS server failed or could not be reached")
}
