package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// clientOf returns the address that a request came from. Each proxy appends its
// peer to X-Forwarded-For, so the header is read from its right end, and only as
// far as trusted proxies wrote it.
//
// With no proxies named, a loopback or private peer is trusted for one step
// only: a private address in the header may be the client itself.
func clientOf(r *http.Request, proxies []netip.Prefix) netip.Addr {
	client := parseHop(r.RemoteAddr)
	trusted := func() bool {
		return slices.ContainsFunc(proxies, func(proxy netip.Prefix) bool { return proxy.Contains(client) })
	}
	rest := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for goOn := trusted() || len(proxies) == 0 && (client.IsLoopback() || client.IsPrivate()); goOn; goOn = trusted() {
		comma := strings.LastIndexByte(rest, ',')
		hop := parseHop(rest[comma+1:])
		if !hop.IsValid() {
			break
		}
		client, rest = hop, rest[:max(comma, 0)]
	}
	return client
}

// parseHop reads an address, with or without a port. Anything else is invalid.
func parseHop(text string) netip.Addr {
	text = strings.TrimSpace(text)
	address, err := netip.ParseAddr(text)
	if err != nil {
		withPort, _ := netip.ParseAddrPort(text)
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// networkOf returns an IPv4 address as it is, and the first bits of an IPv6 one.
func networkOf(address netip.Addr, bits int) string {
	return netip.PrefixFrom(address, min(bits, address.BitLen())).Masked().String()
}
