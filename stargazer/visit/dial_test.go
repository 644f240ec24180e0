package visit

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"code.dny.dev/ssrf"

	"example.org/stargazer/internal/expect"
	"example.org/stargazer/stargazer"
	"example.org/stargazer/stargazer/lab"
)

func TestNewChecksTheConfig(t *testing.T) {
	for network, ok := range map[string]bool{
		"127.0.0.0/8": true, "10.1.2.3/16": true, "fd00::/8": true, "::1/128": true,
		"0.0.0.0/0": false, "10.0.0.0/7": false, "192.0.2.0/24": false, "169.254.0.0/16": false, "::/0": false, "::ffff:10.0.0.0/104": false,
	} {
		_, err := New(Config{UserAgent: userAgent, Lab: netip.MustParsePrefix(network)})
		expect.Equal(t, network, err == nil, ok)
	}
	for cause, config := range map[string]Config{
		"User-Agent":  {},
		"one line":    {UserAgent: "a\r\nCookie: b"},
		"timeout":     {UserAgent: userAgent, RequestTimeout: -1},
		"lab network": {UserAgent: userAgent, LabPort: 8443},
		"65535":       {UserAgent: userAgent, LabPort: 65536, Lab: labNetworks[0]},
	} {
		_, err := New(config)
		expect.Equal(t, cause, strings.Contains(fmt.Sprint(err), cause), true)
	}
}

// The guard is asked directly, so no socket is opened.
func TestGuardOnTheSocket(t *testing.T) {
	public, _ := newGuard(netip.Prefix{}, 0)
	inLab, _ := newGuard(netip.MustParsePrefix("127.0.0.0/24"), 8443)
	for _, address := range []string{"127.0.0.1:443", "10.0.0.1:443", "100.64.0.1:443", "[::1]:443", "[::ffff:127.0.0.1]:443", "[64:ff9b::7f00:1]:443"} {
		expect.Equal(t, address, errors.Is(public.control("tcp4", address, nil), ssrf.ErrProhibitedIP), true)
	}
	const global = "[3000::1]" // global unicast, and given to nobody
	expect.Equal(t, "public", public.control("tcp6", global+":443", nil), nil)
	expect.Equal(t, "another port", errors.Is(public.control("tcp6", global+":80", nil), ssrf.ErrProhibitedPort), true)
	expect.Equal(t, "lab", inLab.control("tcp4", "127.0.0.1:8443", nil), nil)
	expect.Equal(t, "public from a lab", inLab.control("tcp6", global+":8443", nil), ssrf.ErrProhibitedIP)
}

func TestFewAddressesAreTriedAndIPv4First(t *testing.T) {
	g := guard{ssrf: ssrf.New(ssrf.WithAllowedV4Prefixes(labNetworks[0]), ssrf.WithAllowedV6Prefixes(netip.MustParsePrefix("::1/128")))}
	addresses := []netip.Addr{{}}
	for address := range strings.FieldsSeq("::1 10.0.0.1 ::ffff:127.0.0.1 127.0.0.2 127.0.0.3") {
		addresses = append(addresses, netip.MustParseAddr(address))
	}
	expect.Equal(t, "candidates", fmt.Sprint(g.candidates(addresses)), "[127.0.0.1 127.0.0.2 ::1]")
}

func TestForbiddenAddressIsNotDialled(t *testing.T) {
	w := newWorld(t, routes{})
	w.config.Lab = netip.MustParsePrefix("127.9.0.0/16")
	w.expect(stargazer.NoSuchName)

	// Outside a lab, but on the lab's port, so that a broken guard would show.
	visitor := w.visitor()
	visitor.guard = guard{port: w.Port(), ssrf: ssrf.New(ssrf.WithPorts(w.Port()))}
	expect.Equal(t, "outcome", visitor.Visit(t.Context(), w.plan).Outcome, stargazer.NoSuchName)
	expect.Equal(t, "requests", len(w.Requests()), 0)
}

func TestCertificatesAreVerified(t *testing.T) {
	for _, kind := range []lab.Certificate{lab.Expired, lab.WrongName, lab.SelfSigned} {
		w := newWorld(t, routes{})
		w.SetCertificate(host, kind)
		w.plan.Arrived = func() { t.Error("arrived without a request") }
		expect.Equal(t, "reason", w.expect(stargazer.Failed).Reason, string(errCertificate))
	}
}
