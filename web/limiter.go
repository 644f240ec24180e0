package web

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// rate allows a burst at once, and then one more each interval.
type rate struct {
	burst    int
	interval time.Duration
}

// allowance is the rate that applies to one key, such as one client of one form.
type allowance struct {
	key string
	rate
}

// limiter keeps allowances under a keyed hash, so that it holds no client's
// address. It remembers an allowance only from a granted request until it has
// refilled, so an allowance that all clients share also bounds its memory.
type limiter struct {
	secret []byte

	mu       sync.Mutex
	refilled map[[sha256.Size]byte]time.Duration // when each allowance will have refilled, by the steady clock
}

func newLimiter() *limiter {
	return &limiter{secret: []byte(rand.Text()), refilled: map[[sha256.Size]byte]time.Duration{}}
}

// take uses all of the allowances or none, so that a refused client uses up
// nothing that it shares with others. It returns zero, or how long to wait.
func (l *limiter) take(now time.Duration, allowances ...allowance) (wait time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	granted := map[[sha256.Size]byte]time.Duration{}
	for _, a := range allowances {
		mac := hmac.New(sha256.New, l.secret)
		mac.Write([]byte(a.key))
		key := [sha256.Size]byte(mac.Sum(nil))
		owed := max(l.refilled[key]-now, 0) + a.interval
		granted[key] = now + owed
		wait = max(wait, owed-time.Duration(a.burst)*a.interval)
	}
	if wait == 0 {
		maps.DeleteFunc(l.refilled, func(_ [sha256.Size]byte, refilled time.Duration) bool { return refilled <= now })
		maps.Copy(l.refilled, granted)
	}
	return wait
}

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
