// Package lab simulates a fediverse on loopback, with real DNS and real TLS,
// for the demo, tests and benchmarks. A Lab is the network (read lab.go first), a
// Site is one server on it, and a Fediverse is a few hundred that change over time.
package lab

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/miekg/dns"

	"example.org/stargazer/stargazer"
)

var localhost = netip.MustParseAddr("127.0.0.1")

// Lab is a DNS server and one HTTPS port that serves many hosts. Its methods
// are safe for concurrent use.
type Lab struct {
	clock   stargazer.Clock
	ca      *authority
	web     *http.Server
	dns     *dns.Server
	port    uint16
	running sync.WaitGroup

	mu        sync.Mutex
	hosts     map[string]host
	txt       map[string][]string
	listening map[netip.Addr]bool
	outage    Outage
	logsOff   bool
	requests  []Request
	queries   []Query
}

type host struct {
	handler     http.Handler
	addresses   []netip.Addr
	rebound     []netip.Addr // if set, swapped with addresses after each A query
	certificate Certificate
	exists      func(time.Time) bool // nil for always
}

// Request is an HTTP request as a host saw it.
type Request struct {
	Time   time.Time // by the lab's clock
	Host   string
	Method string
	Path   string // with the query, if there is one
	Header http.Header
}

// Start opens the lab's ports. The clock dates its logs.
func Start(clock stargazer.Clock) (*Lab, error) {
	ca, err := newAuthority()
	if err != nil {
		return nil, fmt.Errorf("make the lab's certificate authority: %w", err)
	}
	l := &Lab{
		clock:     clock,
		ca:        ca,
		hosts:     map[string]host{},
		txt:       map[string][]string{},
		listening: map[netip.Addr]bool{},
	}
	l.web = &http.Server{
		Handler:   http.HandlerFunc(l.serveHTTP),
		TLSConfig: &tls.Config{GetCertificate: l.certificate},
		// Failed handshakes are part of the simulation.
		ErrorLog: slog.NewLogLogger(slog.DiscardHandler, slog.LevelError),
	}
	if err := l.startDNS(); err != nil {
		return nil, fmt.Errorf("start the lab's DNS server: %w", err)
	}
	if err := l.listen(localhost); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// listen opens the HTTPS port on an address, unless it is open. The first call picks the port.
func (l *Lab) listen(addr netip.Addr) error {
	if !addr.IsLoopback() {
		return fmt.Errorf("the lab takes loopback addresses only, not %s", addr)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.listening[addr] {
		return nil
	}
	listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(addr, l.port)))
	if err != nil {
		return fmt.Errorf("open the lab's HTTPS port: %w", err)
	}
	if l.port == 0 {
		l.port = listener.Addr().(*net.TCPAddr).AddrPort().Port()
	}
	l.listening[addr] = true
	l.Serve(listener)
	return nil
}

// Serve serves every host on one more listener, until the lab is closed.
func (l *Lab) Serve(listener net.Listener) {
	l.running.Go(func() { _ = l.web.ServeTLS(listener, "", "") })
}

// Close stops the servers and drops their connections.
func (l *Lab) Close() error {
	defer l.running.Wait()
	return errors.Join(l.web.Close(), l.dns.Shutdown())
}

// Port stands in for 443 on every host.
func (l *Lab) Port() uint16 { return l.port }

// Network holds the hosts' IPv4 addresses.
func (l *Lab) Network() netip.Prefix { return netip.PrefixFrom(localhost, 8).Masked() }

// Handle serves a host, in place of any earlier handler. A new host is at
// 127.0.0.1 and has a valid certificate. Names are given in ASCII.
func (l *Lab) Handle(name string, handler http.Handler) {
	l.change(name, func(h *host) { h.handler, h.exists = handler, nil })
}

// Remove takes a host out of DNS and off the HTTPS port.
func (l *Lab) Remove(name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.hosts, canonical(name))
}

// SetAddress moves a host to other loopback addresses, ::1 included, and
// listens on them. With none, the name exists but has no address.
func (l *Lab) SetAddress(name string, addresses ...netip.Addr) error {
	for _, addr := range addresses {
		if err := l.listen(addr); err != nil {
			return err
		}
	}
	l.change(name, func(h *host) { h.addresses = slices.Clone(addresses) })
	return nil
}

// Rebind makes every second look-up of a host give another address, at which
// the lab does not listen.
func (l *Lab) Rebind(name string, other netip.Addr) {
	l.change(name, func(h *host) { h.rebound = []netip.Addr{other} })
}

func (l *Lab) change(name string, edit func(*host)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	h, known := l.hosts[canonical(name)]
	if !known {
		h = host{handler: http.NotFoundHandler(), addresses: []netip.Addr{localhost}}
	}
	edit(&h)
	l.hosts[canonical(name)] = h
}

// find returns a host that exists now. The caller holds the lock.
func (l *Lab) find(name string) (host, bool) {
	h, known := l.hosts[canonical(name)]
	if h.exists != nil && !h.exists(l.clock.Now()) {
		return host{}, false
	}
	return h, known
}

// Requests returns every HTTP request so far, oldest first.
func (l *Lab) Requests() []Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.requests)
}

// StopLogging ends the logs of requests and queries, which otherwise grow for
// as long as the lab runs.
func (l *Lab) StopLogging() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.logsOff = true
}

func (l *Lab) serveHTTP(w http.ResponseWriter, r *http.Request) {
	name := hostOf(r)
	l.mu.Lock()
	if !l.logsOff {
		l.requests = append(l.requests, Request{l.clock.Now(), name, r.Method, r.URL.RequestURI(), r.Header.Clone()})
	}
	h, known := l.find(name)
	l.mu.Unlock()
	if !known {
		w.WriteHeader(http.StatusMisdirectedRequest)
		return
	}
	h.handler.ServeHTTP(w, r)
}

func hostOf(r *http.Request) string {
	name, _, _ := strings.Cut(r.Host, ":")
	return canonical(name)
}

func canonical(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }
