package lab

import (
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/miekg/dns"
)

// Outage is a way for the DNS server to fail.
type Outage int

// The outages.
const (
	NoOutage Outage = iota
	ServFail        // every query gets SERVFAIL
	Silence         // no query is answered
)

// Query is a question put to the DNS server.
type Query struct {
	Time time.Time // by the lab's clock
	Name string    // in lower case, without the final dot
	Type string    // such as A, AAAA or TXT
}

// Resolver is the DNS server's UDP address.
func (l *Lab) Resolver() netip.AddrPort {
	return l.dns.PacketConn.LocalAddr().(*net.UDPAddr).AddrPort()
}

// SetTXT replaces a name's TXT records. With no values, it removes them.
func (l *Lab) SetTXT(name string, values ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.txt[canonical(name)] = slices.Clone(values)
}

// SetOutage makes the DNS server fail, or with NoOutage work again.
func (l *Lab) SetOutage(outage Outage) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outage = outage
}

// Queries returns every DNS query so far, oldest first.
func (l *Lab) Queries() []Query {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.queries)
}

func (l *Lab) startDNS() error {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.AddrPortFrom(localhost, 0)))
	if err != nil {
		return err
	}
	// Shutdown fails on a server that has not started yet, so wait for that.
	started := make(chan error, 2)
	l.dns = &dns.Server{PacketConn: conn, Handler: dns.HandlerFunc(l.serveDNS), NotifyStartedFunc: func() { started <- nil }}
	l.running.Go(func() { started <- l.dns.ActivateAndServe() })
	return <-started
}

func (l *Lab) serveDNS(w dns.ResponseWriter, query *dns.Msg) {
	if reply := l.answer(query); reply != nil {
		_ = w.WriteMsg(reply)
	}
}

func (l *Lab) answer(query *dns.Msg) *dns.Msg {
	reply := new(dns.Msg).SetReply(query)
	reply.Authoritative, reply.RecursionAvailable = true, true
	if len(query.Question) != 1 {
		return reply.SetRcode(query, dns.RcodeFormatError)
	}
	question := query.Question[0]
	name := canonical(question.Name)

	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.logsOff {
		l.queries = append(l.queries, Query{l.clock.Now(), name, dns.TypeToString[question.Qtype]})
	}
	h, known := l.find(name)
	switch {
	case l.outage == Silence:
		return nil
	case l.outage == ServFail:
		return reply.SetRcode(query, dns.RcodeServerFailure)
	case !known && len(l.txt[name]) == 0:
		return reply.SetRcode(query, dns.RcodeNameError)
	}

	header := dns.RR_Header{Name: question.Name, Rrtype: question.Qtype, Class: dns.ClassINET}
	for _, addr := range h.addresses {
		switch {
		case question.Qtype == dns.TypeA && addr.Is4():
			reply.Answer = append(reply.Answer, &dns.A{Hdr: header, A: addr.AsSlice()})
		case question.Qtype == dns.TypeAAAA && addr.Is6():
			reply.Answer = append(reply.Answer, &dns.AAAA{Hdr: header, AAAA: addr.AsSlice()})
		}
	}
	if question.Qtype == dns.TypeA && h.rebound != nil {
		h.addresses, h.rebound = h.rebound, h.addresses
		l.hosts[name] = h
	}
	if question.Qtype == dns.TypeTXT {
		for _, value := range l.txt[name] {
			reply.Answer = append(reply.Answer, &dns.TXT{Hdr: header, Txt: []string{value}})
		}
	}
	return reply
}
